import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from alignment_engine.clustering.hard import agglomerate, spectral


@pytest.mark.parametrize("link", ["single", "complete", "average"])
def test_links_match_scikit_learn(link):
    points = np.random.default_rng(0).random((40, 3))
    expected = AgglomerativeClustering(5, metric="cosine", linkage=link).fit_predict(points)
    assert adjusted_rand_score(expected, agglomerate(1 - cdist(points, points, "cosine"), 5, link)) == 1


@pytest.mark.parametrize("k", range(1, 7))
def test_ties_still_give_k_clusters(k):
    assert set(agglomerate(np.eye(6), k, "complete")) == set(range(k))


def test_spectral_survives_affinities_that_underflow():
    labels = np.arange(60) % 3
    scores = (
        (labels[:, None] == labels) + np.random.default_rng(0).normal(0, 0.01, (60, 60)) + 30 * np.eye(60)
    )
    assert adjusted_rand_score(labels, spectral(scores, 3, 0.5, 0)) == 1
