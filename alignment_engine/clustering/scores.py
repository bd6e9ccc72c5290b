"""How well clusters match gold sub-topics. A segment may have several of either."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from alignment_engine.arrays import Floats, Integers, codes
from alignment_engine.errors import InputError

Memberships = Sequence[Collection[Hashable]]

SCORES = ("f", "ari", "v", "vi", "nvi", "bcubed", "maf")


def maximum_average_f(f_matrix: ArrayLike) -> tuple[float, list[tuple[int, int]]]:
    """MAF and its one-to-one (row, column) matching, from F scores of topics (rows) by clusters.

    The mean is over topics, so a topic left without a cluster counts as 0.
    """
    f_scores = np.asarray(f_matrix, dtype=np.float64)
    rows, columns = scipy.optimize.linear_sum_assignment(f_scores, maximize=True)
    matching = list(zip(rows.tolist(), columns.tolist(), strict=True))
    return float(f_scores[rows, columns].sum() / len(f_scores)), matching


def score_clusters(clusters: Memberships, topics: Memberships) -> dict[str, Any]:
    """The SCORES, given each segment's clusters and its topics, and the matching behind MAF.

    F and MAF count a segment in each of its topics and clusters, and BCubed takes its extended form.
    ARI, V, VI and NVI need partitions, so each distinct combination counts as a class of its own.
    Either way, only clusters that equal the topics get a perfect score. VI is in nats.
    """
    from sklearn import metrics

    if len(clusters) != len(topics) or not all(map(len, [*clusters, *topics])) or not len(topics):
        raise InputError("To score clusters, give every segment at least one cluster and one topic.")
    cluster_names, in_cluster = _indicators(clusters)
    topic_names, in_topic = _indicators(topics)
    topic_sizes = in_topic.sum(axis=0)
    f_matrix = 2 * (in_topic.T @ in_cluster) / np.add.outer(topic_sizes, in_cluster.sum(axis=0))
    maf, matching = maximum_average_f(f_matrix)

    found, gold = codes(map(frozenset, clusters)), codes(map(frozenset, topics))
    information = metrics.mutual_info_score
    vi = max(0.0, float(information(gold, gold) + information(found, found) - 2 * information(gold, found)))
    precision, recall = _bcubed(in_cluster, in_topic, found, gold)
    return {
        "n": len(topics),
        "f": float(np.average(f_matrix.max(axis=1), weights=topic_sizes)),
        "ari": float(metrics.adjusted_rand_score(gold, found)),
        "v": float(metrics.v_measure_score(gold, found)),
        "vi": vi,
        "nvi": min(1.0, vi / float(np.log(len(topics)))) if len(topics) > 1 else 0.0,
        "bcubed": 2 * precision * recall / (precision + recall),
        "bcubed_precision": precision,
        "bcubed_recall": recall,
        "maf": maf,
        "matching": [
            {"topic": topic_names[row], "cluster": cluster_names[column], "f": float(f_matrix[row, column])}
            for row, column in matching
            if f_matrix[row, column] > 0
        ],
    }


def _indicators(memberships: Memberships) -> tuple[list[Hashable], Floats]:
    from sklearn.preprocessing import MultiLabelBinarizer

    names = sorted({name for segment in memberships for name in segment}, key=str)
    return names, MultiLabelBinarizer(classes=names).fit_transform(memberships).astype(np.float64)


def _bcubed(in_cluster: Floats, in_topic: Floats, found: Integers, gold: Integers) -> tuple[float, float]:
    """Precision and recall. Two segments are right as often as they share both a cluster and a topic."""
    # Segments with the same clusters and topics score alike, so one stands for them all.
    _, first, counts = np.unique([found, gold], axis=1, return_index=True, return_counts=True)
    first, counts = np.sort(first), counts[np.argsort(first)]
    in_cluster, in_topic = in_cluster[first], in_topic[first]
    totals = np.zeros(2)
    for row, count in enumerate(counts):
        shared = in_cluster @ in_cluster[row], in_topic @ in_topic[row]
        right = np.minimum(*shared)
        for side, common in enumerate(shared):
            met = common > 0
            totals[side] += count * np.average(right[met] / common[met], weights=counts[met])
    precision, recall = totals / counts.sum()
    return float(precision), float(recall)
