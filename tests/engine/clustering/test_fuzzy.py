import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from alignment_engine.clustering.fuzzy import c_means, fanny, within_delta

IRIS = load_iris().data


def test_fanny_reaches_the_objective_of_r_on_iris():
    # cluster::fanny(iris[, 1:4], 3)$objective
    result = fanny(cdist(IRIS, IRIS), 3, exponent=2)
    assert result.objective == pytest.approx(45.07716, abs=1e-5)
    assert result.memberships.sum(axis=1) == pytest.approx(1)


def test_c_means_from_distances_is_a_fixed_point_of_bezdeks_updates():
    result = c_means(cdist(IRIS, IRIS), 3, exponent=2)
    weights = result.memberships**2
    squares = cdist(IRIS, weights.T @ IRIS / weights.sum(axis=0)[:, None], "sqeuclidean")
    assert result.objective == pytest.approx((weights * squares).sum())
    assert result.memberships == pytest.approx(1 / squares / (1 / squares).sum(axis=1)[:, None], abs=1e-5)


def test_high_dimensions_collapse_unless_the_exponent_is_chosen():
    rng = np.random.default_rng(0)
    labels = np.arange(90) % 3
    points = rng.normal(size=(90, 300)) + 0.5 * rng.normal(size=(3, 300))[labels]
    assert fanny(cdist(points, points), 3, exponent=2).collapsed
    chosen = fanny(cdist(points, points), 3)
    assert chosen.exponent < 1.5
    assert adjusted_rand_score(labels, chosen.memberships.argmax(axis=1)) == 1


def test_the_threshold_keeps_clusters_near_the_highest():
    inside = within_delta(np.array([[0.45, 0.44, 0.11], [0.2, 0.7, 0.1]]), 0.02)
    assert inside.tolist() == [[True, True, False], [False, True, False]]
