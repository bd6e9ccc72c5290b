from collections import Counter

import numpy as np
import pytest
from scipy.stats import ttest_ind
from sklearn.metrics import cohen_kappa_score

from alignment_engine.agreement.models import EPSILON, Item, against_each, alternative_annotator_test

BINARY = [False, True]


def study(model_error, *, people=3, error=0.02, size=2000, seed=0):
    """A twentieth of the items are aligned. A `model_error` of None always says that they are not."""
    rng = np.random.default_rng(seed)
    truth = rng.random(size) < 0.05
    given = (truth ^ (rng.random((people, size)) < error)).astype(int)
    model = np.zeros(size, int) if model_error is None else truth ^ (rng.random(size) < model_error)
    rows = zip(model.astype(int).tolist(), given.T.tolist(), strict=True)
    return Counter(Item(own, tuple(zip("abc", labels, strict=False))) for own, labels in rows), model, given


@pytest.mark.parametrize("people", [2, 3])
@pytest.mark.parametrize("error", [0, 0.02, 0.1, 0.4])
def test_always_saying_not_aligned_fails_however_noisy_the_people(people, error):
    for seed in range(3):
        items, *_ = study(None, people=people, error=error, seed=seed)
        assert alternative_annotator_test(items, BINARY)["passed"] is False


@pytest.mark.parametrize(("error", "passed"), [(0.02, True), (0.3, False)])
def test_a_model_as_good_as_the_people_passes_and_a_poor_one_fails(error, passed):
    assert alternative_annotator_test(study(error)[0], BINARY)["passed"] is passed


def test_too_few_aligned_items_give_no_verdict():
    result = alternative_annotator_test(study(0, size=60)[0], BINARY)
    assert result["passed"] is None and "at least 10" in result["reason"]


def test_the_figures_match_other_libraries():
    items, model, (a, b) = study(0.15, people=2)
    row = against_each(items, BINARY)[0]
    assert row["kappa"]["value"] == pytest.approx(cohen_kappa_score(model, a))
    assert row["people_kappa"]["value"] == pytest.approx(cohen_kappa_score(a, b))
    lead = (a == b).astype(int) - (model == b)
    welch = ttest_ind(lead[b == 1], 2 * EPSILON - lead[b == 0], equal_var=False, alternative="less")
    assert alternative_annotator_test(items, BINARY)["annotators"][0]["p"] == pytest.approx(welch.pvalue)
