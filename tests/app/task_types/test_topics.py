import io

import pytest
from django.core.management import call_command

from annotation.models import Campaign
from annotation.services.agreement import agreement
from tests.app.task_types.evaluating import gold_file, result_of
from tests.cast import make_topics_campaign


@pytest.fixture
def topics(corpus):
    return make_topics_campaign(corpus)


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
