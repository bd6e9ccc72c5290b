import numpy as np
import pytest

from alignment_engine.candidates.bands import lowest_tick
from alignment_engine.candidates.search import Plan, combine, score_part
from alignment_engine.candidates.svsm import SvsmStrips
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import Method
from alignment_engine.scoring.weights import count_terms, weigh
from benchmarks.svsm import generate


@pytest.mark.parametrize(
    ("weight", "threshold", "cap"),
    [("tf", 0.8, None), ("logtf*gfidf", 0.85, 2), ("bintf*entropy", 0.85, None), ("tf", 1.0, None)],
)
def test_the_bound_loses_no_pair_and_changes_no_digit(weight, threshold, cap):
    texts = generate(2200, terms=8, vocabulary=3000, seed=len(weight))
    # Twins of rare words alone, which the projection cannot see, and texts with no terms.
    texts += [*texts[:30], "zebra quagga", "quagga zebra", "", "the"]
    assert SvsmStrips(weigh(count_terms(texts), weight), floor=lowest_tick(threshold)).bounds is not None
    segments = [Segment(str(i), text, str(i // 3)) for i, text in enumerate(texts)]
    plan = Plan(Method("svsm", weight), "all", threshold, cap)
    screened = combine(score_part(segments, plan), plan)
    whole = combine(score_part(segments, plan, histogram=np.zeros(100, dtype=np.int64)), plan)
    assert len(whole.a) > 10
    for ours, theirs in zip(screened, whole, strict=True):
        np.testing.assert_array_equal(ours, theirs)
