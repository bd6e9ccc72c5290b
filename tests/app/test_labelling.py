from annotation.models import Pair
from tests.cast import E, S, X


def test_two_equal_labels_make_gold_and_two_different_ones_a_dispute(campaign, ann, bob):
    ann.label(campaign, E, S)
    bob.label(campaign, E, X)
    assert list(Pair.objects.order_by("pk").values_list("status", "label", "decided_by")) == [
        ("gold", E, "agreement"),
        ("disputed", "", ""),
    ]
