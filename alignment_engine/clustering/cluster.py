"""The table of clustering algorithms, and `cluster_segments`, which runs any of them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from alignment_engine.arrays import Floats
from alignment_engine.clustering import fuzzy, hard
from alignment_engine.clustering.fuzzy import FuzzyClusters
from alignment_engine.clustering.scores import score_clusters
from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.errors import InputError, check_choice, check_ids
from alignment_engine.machine import require_memory
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import Method, check_fits, fit_group
from alignment_engine.text import check_language

DEFAULT_ALGORITHM = "c-means"
DEFAULT_CLUSTERING_METHOD = Method("lsa", "tf*idf")


@dataclass(frozen=True)
class ClusterOptions:
    sigma: float = 0.5  # for spectral clustering
    exponent: float | None = None  # this and delta are for the fuzzy algorithms
    delta: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0.001 <= self.sigma <= 1000:
            raise InputError(f"Sigma is {self.sigma}. Give a number from 0.001 to 1000, such as 0.5.")
        if (exponent := self.exponent) is not None and not 1 < exponent < inf:
            raise InputError(f"The membership exponent is {exponent}. Give a number above 1, such as 1.1.")
        if (delta := self.delta) is not None and not 0 <= delta <= 1:
            raise InputError(f"The membership delta is {delta}. Give a number from 0 to 1, such as 0.005.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed is {self.seed}. Give a whole number from 0 to {2**32 - 1}.")


@dataclass(frozen=True)
class _Algorithm:
    title: str
    run: Callable[[Floats, int, ClusterOptions], Any]  # each segment's cluster, or FuzzyClusters
    matrices: float  # how many n x n matrices it holds at once, the scores included
    delta: float = 0  # of the membership threshold, as in the thesis


def _chords(scores: Floats) -> Floats:
    """For cosine scores, the Euclidean distances between unit vectors."""
    return np.sqrt(2 * np.maximum(1 - scores, 0))


ALGORITHMS = {
    "c-means": _Algorithm(
        "Fuzzy c-means", lambda s, k, o: fuzzy.c_means(_chords(s), k, o.exponent, o.seed), 3, 0.0005
    ),
    "fanny": _Algorithm("Fanny", lambda s, k, o: fuzzy.fanny(_chords(s), k, o.exponent, o.seed), 3, 0.005),
    "spectral": _Algorithm("Spectral", lambda s, k, o: hard.spectral(s, k, o.sigma, o.seed), 6),
    "single": _Algorithm("Single link", lambda s, k, o: hard.agglomerate(s, k, "single"), 3),
    "complete": _Algorithm("Complete link", lambda s, k, o: hard.agglomerate(s, k, "complete"), 3),
    "average": _Algorithm("Average link", lambda s, k, o: hard.agglomerate(s, k, "average"), 3),
}


def cluster_count(k: int | None, n_segments: int, topics: Collection[Collection[str]]) -> int:
    """`k`, or else the number of different gold topics."""
    if k is None and not topics:
        raise InputError("No segment has a gold topic to count. Say how many clusters to make, with k.")
    return min(n_segments, len(set().union(*topics))) if k is None else k


def check_clustering(
    n_segments: int, algorithm: str, k: int, method: Method = DEFAULT_CLUSTERING_METHOD
) -> None:
    """Refuse a clustering that makes no sense or cannot fit in memory. Quick enough for a form."""
    check_choice("algorithm", algorithm, ALGORITHMS)
    if n_segments < 2:
        raise InputError(f"Clustering needs at least 2 segments, and there are {n_segments}. Add more.")
    if not 1 <= k <= n_segments:
        raise InputError(f"{n_segments:,} segments cannot make {k} clusters. Ask for 1 to {n_segments:,}.")
    require_memory(
        8 * n_segments * (ALGORITHMS[algorithm].matrices * n_segments + 12 * k),
        f"{ALGORITHMS[algorithm].title} clustering of {n_segments:,} segments",
        "Cluster one group at a time, or fewer segments.",
    )
    check_fits(method, n_segments, matrix=True)


def cluster_segments(
    segments: Sequence[Segment],
    algorithm: str = DEFAULT_ALGORITHM,
    k: int | None = None,
    method: Method = DEFAULT_CLUSTERING_METHOD,
    language: str = DEFAULT_LANGUAGE,
    gold: Mapping[str, Collection[str]] | None = None,
    options: ClusterOptions | None = None,
    cache_dir: Path | None = None,
) -> dict[str, Any]:
    """Cluster all of `segments` together, and score those to which `gold` gives a topic, as JSON.

    `k` defaults to the number of gold topics.
    Clusters are numbered from 1, largest first, with the most typical segments first.
    """
    language = check_language(language)
    ids = [segment.segment_id for segment in segments]
    positions = {segment_id: position for position, segment_id in enumerate(ids)}
    check_ids(gold or (), positions, "The gold")
    topics = {positions[segment_id]: set(names) for segment_id, names in (gold or {}).items() if names}
    k = cluster_count(k, len(segments), topics.values())
    check_clustering(len(segments), algorithm, k, method)
    options = options or ClusterOptions()

    everything = np.arange(len(segments))
    scores = fit_group(segments, method, language, options.seed, cache_dir).block(everything, everything)
    scores += scores.T.copy()
    scores /= 2
    warnings = []
    if blank := int((scores.max(axis=1) == 0).sum()):
        warnings.append(
            f"{blank:,} of the segments have no terms to compare, so their clusters are arbitrary."
        )
    np.fill_diagonal(scores, 1)

    result = ALGORITHMS[algorithm].run(scores, k, options)
    details = None
    if isinstance(result, FuzzyClusters):
        delta = ALGORITHMS[algorithm].delta if options.delta is None else options.delta
        memberships, inside = result.memberships, fuzzy.within_delta(result.memberships, delta)
        details = {
            "exponent": result.exponent,
            "delta": delta,
            "objective": result.objective,
            "crispness": result.crispness,
        }
        if result.collapsed:
            advice = "Choose an exponent nearer to 1, or leave it out to have one chosen."
            if options.exponent is None:
                advice = "Try another scoring method, or spectral clustering."
            warnings.append(
                f"The memberships collapsed to 1/{k} with the exponent {result.exponent}, so these clusters "
                f"mean little. {advice}"
            )
    else:
        inside = result[:, None] == np.arange(k)
        memberships = inside.astype(np.float64)

    sizes = inside.sum(axis=0)
    order = [column for column in np.lexsort((inside.argmax(axis=0), -sizes)) if sizes[column]]
    inside, memberships = inside[:, order], memberships[:, order]
    if len(order) < k:
        warnings.append(f"Only {len(order)} of the {k} clusters have members. Ask for fewer clusters.")
    typical = (scores @ inside).round(9)
    clusters = []
    for column in range(len(order)):
        rows = [row for row in np.argsort(-typical[:, column], kind="stable") if inside[row, column]]
        members = [{"segment_id": ids[row], "membership": float(memberships[row, column])} for row in rows]
        clusters.append({"cluster": column + 1, "members": members})
    found = [(np.flatnonzero(inside[row]) + 1).tolist() for row in topics]
    return {
        "algorithm": algorithm,
        "method": str(method),
        "k": k,
        "segments": len(segments),
        "clusters": clusters,
        "fuzzy": details,
        "scores": score_clusters(found, list(topics.values())) if topics else None,
        "warnings": warnings,
    }
