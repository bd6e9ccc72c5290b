"""How well clusters match gold sub-topics. A segment may have several of either."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

from alignment_engine.candidates.scope import codes
from alignment_engine.errors import InputError

Memberships = Sequence[Collection[Hashable]]

SCORES = ("f", "ari", "v", "vi", "nvi", "bcubed", "maf")


def maximum_average_f(f_matrix: ArrayLike) -> tuple[float, list[tuple[int, int]]]:
    """MAF and its one-to-one (row, column) matching, from F scores of topics (rows) by clusters.

    The mean is over topics, so a topic left without a cluster counts as 0.
    """
    f_scores = np.asarray(f_matrix, dtype=np.float64)
    rows, columns = linear_sum_assignment(f_scores, maximize=True)
    matching = list(zip(rows.tolist(), columns.tolist(), strict=True))
    return float(f_scores[rows, columns].sum() / len(f_scores)), matching


def score_clusters(clusters: Memberships, topics: Memberships) -> dict[str, Any]:
    """The SCORES, given each segment's clusters and its topics, and the matching behind MAF.

    F and MAF count a segment in each of its topics and clusters, and BCubed takes its extended form.
    ARI, V, VI and NVI need partitions, so each distinct combination counts as a class of its own.
    Either way, only clusters that equal the topics get a perfect score. VI is in nats.
    """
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


def _indicators(memberships: Memberships) -> tuple[list[Hashable], NDArray[np.float64]]:
    names = sorted({name for held in memberships for name in held}, key=str)
    columns = {name: column for column, name in enumerate(names)}
    matrix = np.zeros((len(memberships), len(names)))
    for row, held in enumerate(memberships):
        matrix[row, [columns[name] for name in held]] = 1
    return names, matrix


def _bcubed(
    in_cluster: NDArray[np.float64],
    in_topic: NDArray[np.float64],
    found: NDArray[np.int32],
    gold: NDArray[np.int32],
) -> tuple[float, float]:
    """Precision and recall. Two segments are right as often as they share both a cluster and a topic."""
    # Segments with the same clusters and topics score alike, so one stands for them all.
    first: dict[tuple[int, int], int] = {}
    kinds = Counter(first.setdefault(kind, row) for row, kind in enumerate(zip(found, gold, strict=True)))
    counts = np.array(list(kinds.values()))
    in_cluster, in_topic = in_cluster[list(kinds)], in_topic[list(kinds)]
    totals = np.zeros(2)
    for row, count in enumerate(counts):
        shared = in_cluster @ in_cluster[row], in_topic @ in_topic[row]
        right = np.minimum(*shared)
        for side, common in enumerate(shared):
            met = common > 0
            totals[side] += count * np.average(right[met] / common[met], weights=counts[met])
    precision, recall = totals / counts.sum()
    return float(precision), float(recall)
