import io
import json
import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.demo import talk
from annotation.models import Campaign, Document, Judgment, Segment
from annotation.services.agreement import agreement
from tests.cast import make_sources_campaign, make_topics_campaign, run_jobs


@pytest.fixture
def sources(corpus):
    return make_sources_campaign(corpus)


@pytest.fixture
def topics(corpus):
    return make_topics_campaign(corpus)


def gold_file(person, campaign):
    response = person.get("corpora/storm/export", table="gold", campaign=campaign.name, format="csv")
    return SimpleUploadedFile("gold.csv", b"".join(response))


def result_of(person, what, **form):
    response = person.client.post(f"/api/v1/corpora/storm/{what}", form)
    assert response.status_code == 202, response.content
    run_jobs()
    return person.get(f"evaluations/{response.json()['id']}").json()["result"]


def test_regions_come_in_reading_order_with_their_surroundings_and_possible_sources(sources, ann):
    pairs = ann.claim(sources, 9)
    assert [pair["left"]["segment_id"] for pair in pairs] == ["radio:1", "radio:2", "radio:3"]
    question = ann.get(f"campaigns/origins/questions/{pairs[1]['id']}").json()
    assert [side["segment_id"] for side in question["surroundings"]] == ["radio:1", "radio:2", "radio:3"]
    offered = ann.get("campaigns/origins/sources", group=question["group"]).json()["results"]
    assert [side["modality"] for side in offered] == ["written"] * 8


def test_sources_become_gold_that_scores_aligners(sources, ann, bob, judge, researcher):
    ann.label(sources, ["herald:1", "post:1"], ["herald:2"], [])
    bob.label(sources, ["post:1", "herald:1", "post:1"], ["post:2"], [])
    [case] = judge.get("campaigns/origins/adjudications").json()["results"]
    ruling = {"pair": case["id"], "label": ["post:2", "herald:2"], "request_id": str(uuid.uuid4())}
    assert judge.post("campaigns/origins/adjudications", **ruling).status_code == 201

    direct = result_of(researcher, "slide-evaluations", campaign="origins", aligners="best")
    assert [row["gold"] for row in direct["regions"]] == [["herald:1", "post:1"], ["herald:2", "post:2"], []]
    form = {"gold": gold_file(researcher, sources), "aligners": "best", "source": "speech"}
    assert result_of(researcher, "slide-evaluations", **form)["aligners"] == direct["aligners"]
    swept = result_of(researcher, "sweeps", campaign="origins", methods="vsm", weights="tf")
    assert (swept["pairs"], swept["aligned"]) == (3 * 8, 4)


@pytest.mark.parametrize("label", ["herald:1", [1], ["radio:2"], ["nobody"], ["far:1"], {"herald:1": 1}])
def test_a_source_must_be_of_another_modality_in_the_group(corpus, sources, ann, label):
    far = Document.objects.create(corpus=corpus, name="far", group="other", modality="written")
    Segment.objects.create(corpus=corpus, document=far, key="far:1", position=0, text="Elsewhere.")
    assert ann.judge(sources, ann.claim(sources)[0], label).status_code == 400
    assert not Judgment.objects.exists()


def test_a_source_that_was_excluded_meanwhile_is_still_taken(sources, ann):
    [pair] = ann.claim(sources)
    Segment.objects.filter(key="post:1").update(state="excluded")
    assert ann.judge(sources, pair, ["post:1"]).json()["label"] == ["post:1"]


def test_topics_are_checked_and_can_be_added(corpus, admin, ann):
    body = {"name": "one", "topics": ["a", "b"], "several": False, "modalities": ["speech"]}
    assert ann.post("corpora/storm/topics-campaigns", **body).status_code == 403
    assert admin.post("corpora/storm/topics-campaigns", **{**body, "topics": ["a", "a"]}).status_code == 400
    assert admin.post("corpora/storm/topics-campaigns", **body).status_code == 201
    campaign = Campaign.objects.get()
    pair, *others = ann.claim(campaign, 9)
    assert len(others) == 2
    assert [ann.judge(campaign, pair, label).status_code for label in ([], ["a", "b"], ["c"])] == [400] * 3
    assert admin.post("campaigns/one/topics", topics=["c", "a"]).json() == {"topics": ["a", "b", "c"]}
    assert ann.judge(campaign, pair, ["c"]).status_code == 201


def test_topics_have_kappa_and_score_clusters(topics, ann, bob, researcher):
    assert researcher.page("/campaigns/themes/agreement").status_code == 200
    ann.label(topics, ["storm"], ["rescue"], ["money"], ["storm", "money"])
    bob.label(topics, ["storm"], ["rescue"], ["money"], ["storm"])
    report = agreement.report(topics)
    # Observed 3/4. By chance (1 x 2 + 1 + 1) / 16.
    assert report["pairs"][0]["kappa"]["value"] == pytest.approx((3 / 4 - 1 / 4) / (1 - 1 / 4))
    assert [row["raw_agreement"]["value"] for row in report["choices"]] == [1, 1, 0.75]
    assert report["partial_agreement"] == 1
    call_command("agreement", "themes", stdout=(out := io.StringIO()))
    assert "ann and bob" in out.getvalue() and "0.667" in out.getvalue()
    assert b"0.67" in researcher.page("/campaigns/themes/agreement").content

    direct = result_of(researcher, "clusterings", campaign="themes", algorithm="average")
    assert (direct["k"], direct["scores"]["n"]) == (3, 3)
    from_file = result_of(researcher, "clusterings", gold=gold_file(researcher, topics), algorithm="average")
    assert from_file["scores"] == direct["scores"]
    assert "pairs or sources" in researcher.post("corpora/storm/sweeps", campaign="themes").json()["message"]


def test_the_command_opens_either_kind(corpus):
    for name, option, count in (("s", "--sources-of=speech", 3), ("t", "--topics=a, b", 11)):
        call_command(
            "ask", "storm", name, option, "--json", stdout=(out := io.StringIO()), stderr=io.StringIO()
        )
        assert json.loads(out.getvalue())["segments"] == count


def test_an_unknown_modality_opens_nothing(admin):
    response = admin.post("corpora/storm/sources-campaigns", name="s")
    assert "speech, written" in response.json()["message"]
    assert not Campaign.objects.exists()


def test_the_demo_has_gold_disputes_and_work_left(db):
    talk.load()
    talk.load()
    assert Campaign.objects.count() == 2
    for campaign in Campaign.objects.all():
        assert set(campaign.pairs.values_list("status", flat=True)) == {"gold", "disputed", "open"}
        assert not campaign.participants.filter(annotator__is_model=False).exists()
