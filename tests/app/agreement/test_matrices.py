from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from annotation.services.agreement import matrices


@pytest.mark.parametrize("seed", range(5))
def test_kappa_matches_scikit_learn(seed):
    first, second = np.random.default_rng(seed).integers(4, size=(2, 60)).tolist()
    found = matrices.agreement(Counter(zip(first, second, strict=True)), range(4))
    assert found["kappa_linear"] == pytest.approx(cohen_kappa_score(first, second, weights="linear"))
