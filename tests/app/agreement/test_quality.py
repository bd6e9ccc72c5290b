from collections import Counter
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from annotation.models import Assignment, Campaign, Judgment, Pair, Prediction, Scheme
from annotation.services.agreement import annotators, matrices
from annotation.services.campaigns import campaigns
from annotation.services.evaluations import predictions
from tests.cast import E, N, S, X

EXAMPLE = {"left": "<script>a</script>", "right": "b", "label": S, "reason": "Both say so."}


def outcomes():
    return list(Pair.objects.order_by("pk").values_list("status", "label"))


def test_each_edit_of_the_guidelines_is_a_version_that_judgments_record(campaign, admin, ann):
    ann.label(campaign, X)
    assert (
        admin.post("campaigns/pilot/guidelines", text="Be **strict**.", examples=[EXAMPLE]).status_code == 201
    )
    assert admin.post("campaigns/pilot/guidelines", text="Be **strict**.").status_code == 200
    ann.label(campaign, X)
    assert [j.guidelines_version for j in Judgment.objects.order_by("pk")] == [1, 2]
    assert ann.get("campaigns/pilot/guidelines").json()["examples"] == [EXAMPLE]
    page = ann.page("/campaigns/pilot/guidelines").text
    assert "<strong>strict</strong>" in page and "&lt;script&gt;a" in page and "Publish" not in page
    assert "strict" not in ann.page("/campaigns/pilot/guidelines?version=1").text
    assert ann.page("/campaigns/pilot/guidelines?version=99999999999").status_code == 404


def test_guidelines_refuse_a_stale_edit_a_strange_label_and_an_annotator(campaign, admin, ann):
    admin.post("campaigns/pilot/guidelines", text="One", replaces=1)
    assert admin.post("campaigns/pilot/guidelines", text="Two", replaces=1).status_code == 409
    assert admin.post("campaigns/pilot/guidelines", examples=[{**EXAMPLE, "label": "so"}]).status_code == 400
    assert ann.post("campaigns/pilot/guidelines", text="Mine").status_code == 403
    assert [v["text"] for v in ann.get("campaigns/pilot/guidelines/versions").json()["results"]] == [
        "",
        "One",
    ]


def test_a_profile_has_pace_mix_agreement_and_drift(campaign, admin, ann, bob, monkeypatch):
    monkeypatch.setattr(annotators, "_STRETCH", 2)
    for pair, label, seconds in zip(ann.claim(campaign, 4), (S, X, S, S), (9, 7, 2, 2), strict=True):
        ann.judge(campaign, pair, label, seconds=seconds)
    bob.label(campaign, S, X, X, X)
    profile = admin.get("campaigns/pilot/annotators/ann").json()
    assert profile["seconds_per_judgment"] == 5
    assert profile["agreement"]["kappa"] == pytest.approx(0.2)
    assert [(row["share"], row["others_on_shared"]) for row in profile["mix"] if row["label"] == S] == [
        (0.75, 0.25)
    ]
    assert [(d["median_seconds"], d["agreement"], d["leaning"]) for d in profile["drift"]] == [
        (8, 1, 0),
        (2, 0, 1),
    ]
    assert "+100%" in admin.page("/campaigns/pilot/annotators/ann").text
    assert admin.get("campaigns/pilot/annotators/nobody").status_code == 404


def test_setting_aside_reopens_pairs_and_bringing_back_restores_them(campaign, admin, ann, bob):
    ann.label(campaign, E, S)
    bob.label(campaign, E, X)
    before = outcomes()
    assert admin.patch("campaigns/pilot/annotators/bob", is_set_aside=True).status_code == 200
    assert outcomes() == [("open", "")] * 2 and bob.claim(campaign) == []
    call_command("verify", stdout=StringIO())
    assert admin.patch("campaigns/pilot/annotators/bob", is_set_aside=False).status_code == 200
    assert outcomes() == before and Judgment.objects.count() == 4
    call_command("verify", stdout=StringIO())


def test_a_label_brought_back_to_a_full_pair_is_an_extra(campaign, admin, ann, bob, cat):
    ann.label(campaign, S)
    bob.label(campaign, X)
    admin.patch("campaigns/pilot/annotators/bob", is_set_aside=True)
    cat.label(campaign, S)
    admin.patch("campaigns/pilot/annotators/bob", is_set_aside=False)
    assert outcomes() == [("gold", S)]
    assert Assignment.objects.get(annotator=bob.user).label == X


@pytest.fixture
def screening(corpus, run):
    return campaigns.create(
        corpus=corpus, name="screen", run=run, scheme=Scheme.of_scale(["no", "yes"]), overlap=1
    )


def test_a_screening_feeds_each_yes_once_and_the_two_compare(screening, admin, ann, bob):
    ann.label(screening, "yes", "no", "yes")
    assert admin.post("campaigns/screen/feed", target="grade").json()["added"] == 2
    grading = Campaign.objects.get(name="grade")
    bob.label(grading, E)
    ann.label(screening, "yes")
    fed = admin.post("campaigns/screen/feed", target="grade").json()
    assert (fed["is_new"], fed["added"], fed["present"]) == (False, 1, 2)
    bob.label(grading, X, N)
    assert bob.claim(grading) == []
    assert [p.score for p in grading.pairs.order_by("pk")] == [
        p.score for p in screening.pairs.filter(label="yes").order_by("pk")
    ]
    compared = admin.get("campaigns/screen/compare/grade").json()
    assert (compared["shared"], compared["alignment"]["only_first"], compared["labels"]) == (3, 1, None)
    assert compared["matrix"]["rows"][1] == {"label": "yes", "counts": [1, 1, 0, 1]}
    (differing,) = admin.get("campaigns/screen/compare/grade/pairs").json()["results"]
    assert (differing["label"], differing["other"]) == ("yes", X)
    assert "Gold in both" in admin.page("/campaigns/screen/other-campaigns?with=grade").text


def test_undecided_yeses_are_fed_only_when_asked(campaign, admin, ann):
    ann.label(campaign, S, X)
    assert admin.post("campaigns/pilot/feed", target="next").json()["added"] == 0
    out = StringIO()
    call_command("feed", "pilot", "next", "--yeses", "any", stdout=out)
    assert "Queued 1 " in out.getvalue()
    assert admin.post("campaigns/pilot/feed", target="pilot").status_code == 400


def test_campaigns_on_one_scale_compare_by_label(corpus, run, admin, ann):
    for name, labels in (("a", (E, S, N, X)), ("b", (S, E, X, N))):
        ann.label(campaigns.create(corpus=corpus, name=name, run=run, overlap=1), *labels)
    assert admin.get("campaigns/a/compare/b").json()["labels"]["kappa_linear"] == pytest.approx(0.2)
    assert len(admin.get("campaigns/a/compare/b/pairs").json()["results"]) == 4


def test_predictions_are_scored_on_gold_and_never_counted(campaign, admin, ann, bob):
    ann.label(campaign, S, S, X, S)
    bob.label(campaign, S, S, X)
    before = outcomes()
    for pair, label, score in zip(
        Pair.objects.order_by("pk"), (S, X, X, S), (0.9, 0.1, 0.2, 0.5), strict=True
    ):
        Prediction.objects.create(
            campaign=campaign,
            model="m",
            segment_a=pair.segment_a,
            segment_b=pair.segment_b,
            label=label,
            score=score,
        )
    (scored,) = admin.get("campaigns/pilot/predictions/scores").json()["results"]
    assert [scored[key] for key in ("with_gold", "precision", "recall", "auc")] == [3, 1, 0.5, 0.5]
    assert outcomes() == before
    assert "0.67" in admin.page("/campaigns/pilot/predictions").text
    assert admin.post("campaigns/pilot/predictions/remove", model="m").status_code == 204
    assert not Prediction.objects.exists()


@pytest.mark.parametrize("seed", range(5))
def test_kappa_and_auc_match_scikit_learn(seed):
    first, second = np.random.default_rng(seed).integers(4, size=(2, 60)).tolist()
    found = matrices.agreement(Counter(zip(first, second, strict=True)), range(4))
    assert found["kappa_linear"] == pytest.approx(cohen_kappa_score(first, second, weights="linear"))
    aligned = [grade > 0 for grade in first]
    assert predictions._auc(list(zip(second, aligned, strict=True))) == pytest.approx(
        roc_auc_score(aligned, second)
    )
