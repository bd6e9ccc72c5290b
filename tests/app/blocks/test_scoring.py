"""Methods are scored on the passages that have gold, against the documents that those face."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.services.corpora import segments
from annotation.services.evaluations import references
from tests.cast import make_documents_campaign, run_jobs


@pytest.fixture
def later(corpus, ann):
    """Only the middle document has gold: `post` faces `radio`, and not the earlier `herald`."""
    campaign = make_documents_campaign(corpus, left="", overlap=1)
    first, second = ann.claim_documents(campaign, 2)
    ann.post_blocks(campaign, first, ("herald:1", "post:1"))
    blocks = ("post:1", "radio:1"), ("post:2", "radio:2 radio:3"), ("post:3 post:4", "")
    ann.post_blocks(campaign, second, *blocks, finished=True)
    return campaign


def test_negatives_are_implied_only_in_the_documents_that_a_passage_faces(later, ann):
    def implied(key):
        records = list(segments.records(later.corpus.segments.all()).values())
        reference = references.of_campaign(later, {record.segment_id for record in records})
        return {b.partition(":")[0] for a, b in reference.with_negatives(records) if a == key}

    assert (implied("post:3"), implied("herald:1")) == ({"radio"}, set())
    ann.post("campaigns/whole/give-back")
    assert implied("herald:1") == {"post", "radio"}


def test_an_export_of_the_gold_scores_as_the_campaign_does(later, admin):
    def result(**gold):
        response = admin.client.post(
            "/api/v1/corpora/storm/alignments", {"method": "vsm", "threshold": 0.01, **gold}
        )
        assert response.status_code == 202, response.content
        run_jobs()
        assert b"Strict" in admin.page(f"/evaluations/{response.json()['id']}").content
        return admin.get(f"evaluations/{response.json()['id']}").json()["result"]

    def exported(name, format):
        data = b"".join(admin.get("corpora/storm/export", table=name, format=format))
        return SimpleUploadedFile(f"{name}.{format}", data)

    own = result(campaign="whole")
    assert own["blocks"]["links"]["f1"] == pytest.approx(own["scores"]["f"]) and 0 < own["scores"]["f"] < 1
    assert own["blocks"]["strict"]["f1"] < own["blocks"]["lax"]["f1"]
    for format in ("csv", "jsonl", "xlsx"):
        assert result(gold=exported("blocks", format)) == own
    links = result(gold=exported("gold", "jsonl"))
    assert links["scores"]["recall"] == own["scores"]["recall"] and "table blocks" in links["warnings"][0]
