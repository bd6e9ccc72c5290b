from annotation.models import Pair, Prediction
from tests.cast import S, X, outcomes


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
