import math

import pytest

from alignment_engine.scoring.weights import count_terms, weigh


@pytest.mark.parametrize(
    ("weight", "expected"),
    [
        ("tf", 2),
        ("logtf", math.log(3)),
        ("bintf", 1),
        ("tf*idf", 2 * (1 + math.log(3 / 2))),
        ("bintf*gfidf", 3 / 2),
        ("logtf*norm", math.log(3) / math.hypot(math.log(3), math.log(2))),
        ("tf*entropy", 2 * (1 + (2 / 3 * math.log(2 / 3) + 1 / 3 * math.log(1 / 3)) / math.log(3))),
    ],
)
def test_weights_follow_their_formulas(weight, expected):
    assert weigh(count_terms(["fox fox hen", "fox", "hen"]), weight)[0, 0] == pytest.approx(expected)
