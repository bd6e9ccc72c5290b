import numpy as np
import pytest
from scipy.stats import entropy
from sklearn import metrics

from alignment_engine import InputError
from alignment_engine.clustering.scores import SCORES, maximum_average_f, score_clusters

# The thesis's table 6.12: F of each class (rows) with each cluster.
SINGLE = [[0.17, 0, 0.36, 0], [0, 0, 0.5, 0], [0, 0, 0.39, 0], [0, 0.17, 0.32, 0.17]]
COMPLETE = [[0.11, 0.29, 0.36, 0.12], [0, 0.56, 0.15, 0.19], [0, 0.29, 0.45, 0.12], [0.67, 0.17, 0, 0.24]]
AVERAGE = [[0, 0.17, 0.36, 0.15], [0, 0.15, 0.54, 0], [0, 0, 0.5, 0], [0.17, 0.70, 0.05, 0.15]]


def one_each(labels):
    return [{label} for label in labels]


@pytest.mark.parametrize(("matrix", "printed"), [(SINGLE, 0.21), (COMPLETE, 0.45), (AVERAGE, 0.35)])
def test_maf_of_the_thesis_matrices(matrix, printed):
    assert maximum_average_f(matrix)[0] == pytest.approx(printed, abs=0.005)


def test_the_thesis_single_link_row_from_its_cluster_sizes():
    # Tables 6.11 and 6.12a leave one way to place the 48 abstracts.
    topics = [0] * 11 + [1] * 15 + [2] * 11 + [3] * 11
    scores = score_clusters(one_each([0] + [2] * 45 + [1, 3]), one_each(topics))
    assert [scores[name] for name in ("f", "ari", "v", "maf")] == pytest.approx(
        [0.40, 0.01, 0.11, 0.21], abs=0.01
    )


@pytest.mark.parametrize("seed", range(5))
def test_partitions_match_scikit_learn_and_the_definitions(seed):
    rng = np.random.default_rng(seed)
    topics = rng.integers(4, size=60)
    clusters = np.where(rng.random(60) < 0.6, topics, rng.integers(6, size=60))
    scores = score_clusters(one_each(clusters), one_each(topics))
    homogeneity, completeness, v = metrics.homogeneity_completeness_v_measure(topics, clusters)
    vi = (1 - homogeneity) * entropy(np.bincount(topics)) + (1 - completeness) * entropy(
        np.bincount(clusters)
    )
    together, alike = clusters[:, None] == clusters, topics[:, None] == topics
    expected = {
        "ari": metrics.adjusted_rand_score(topics, clusters),
        "v": v,
        "vi": vi,
        "nvi": vi / np.log(60),
        "bcubed_precision": np.mean((together & alike).sum(axis=1) / together.sum(axis=1)),
        "bcubed_recall": np.mean((together & alike).sum(axis=1) / alike.sum(axis=1)),
    }
    best_f = [max(metrics.f1_score(topics == t, clusters == c) for c in range(6)) for t in range(4)]
    expected["f"] = np.average(best_f, weights=np.bincount(topics))
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_overlapping_clusters_that_equal_the_topics_are_perfect():
    scores = score_clusters([{1}, {1, 2}, {2}, {2}], [{"x"}, {"x", "y"}, {"y"}, {"y"}])
    assert [scores[name] for name in SCORES] == pytest.approx([1, 1, 1, 0, 0, 1, 1])
    assert [(match["topic"], match["cluster"]) for match in scores["matching"]] == [("x", 1), ("y", 2)]


def test_a_missed_second_topic_costs_recall_only():
    scores = score_clusters([{1}, {1}, {2}], [{"x"}, {"x", "y"}, {"y"}])
    assert scores["bcubed_precision"] == 1
    assert scores["bcubed_recall"] == pytest.approx((1 + 1.5 / 3 + 1 / 2) / 3)
    assert scores["maf"] == pytest.approx((1 + 2 / 3) / 2)


def test_a_topic_without_a_cluster_counts_as_zero():
    assert score_clusters(one_each([1, 1]), one_each("xy"))["maf"] == pytest.approx(1 / 3)


def test_a_segment_without_a_cluster_is_refused():
    with pytest.raises(InputError, match="at least one cluster"):
        score_clusters([{1}, set()], one_each("xy"))
