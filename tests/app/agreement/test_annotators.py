import pytest

from annotation.services.agreement import annotators
from tests.cast import S, X


def test_a_profile_has_pace_mix_agreement_and_drift(campaign, admin, ann, bob, monkeypatch):
    monkeypatch.setattr(annotators, "_MIN_PERIOD_LABELS", 2)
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
