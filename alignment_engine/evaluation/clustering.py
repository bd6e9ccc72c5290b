"""Cluster segments, and score the clusters against the gold topics if there are any."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from alignment_engine.clustering import cluster
from alignment_engine.clustering.scores import SCORES
from alignment_engine.errors import InputError
from alignment_engine.evaluation.reference import topics_in_metadata
from alignment_engine.evaluation.results import Result, ResultTables
from alignment_engine.evaluation.uploads import Inputs
from alignment_engine.records import Progress, Segment
from alignment_engine.scoring.methods import Method


def _member_rows(result: Result) -> Iterator[Result]:
    for found in result["clusters"]:
        for member in found["members"]:
            topics = result["topics"].get(member["segment_id"])
            yield found | member | {"membership": round(member["membership"], 6), "topics": topics}


def _score_rows(result: Result) -> list[Result]:
    return [result | result["scores"]] if result["scores"] else []


@dataclass(frozen=True)
class Clustering:
    algorithm: str = cluster.DEFAULT_ALGORITHM
    k: int | None = None
    method: str = cluster.DEFAULT_CLUSTERING_METHOD.name
    weight: str = cluster.DEFAULT_CLUSTERING_METHOD.weight
    metric: str = cluster.DEFAULT_CLUSTERING_METHOD.metric
    group: str | None = None
    sigma: float = cluster.ClusterOptions.sigma
    exponent: float | None = None
    delta: float | None = None
    seed: int = 0

    tables: ClassVar[ResultTables] = {
        "clusters": (_member_rows, ("segment_id", "cluster", "membership", "topics")),
        "scores": (_score_rows, ("algorithm", "method", "k", *SCORES)),
    }

    def __str__(self) -> str:
        return f"Clustering by {self.algorithm} on {self._method()}"

    def check(self, inputs: Inputs) -> None:
        segments, topics = self._segments_and_topics(inputs)
        k = cluster.cluster_count(self.k, len(segments), topics.values())
        cluster.check_clustering(len(segments), self.algorithm, k, self._method())
        self._options()  # refuses numbers that are out of range

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        segments, topics = self._segments_and_topics(inputs)
        method, options = self._method(), self._options()
        result = cluster.cluster_segments(
            segments, self.algorithm, self.k, method, inputs.language, topics, options, inputs.cache_dir
        )
        result["warnings"][:0] = inputs.gold.warnings if inputs.gold else []
        return {**result, "topics": topics}

    def _method(self) -> Method:
        return Method(self.method, self.weight, self.metric)

    def _options(self) -> cluster.ClusterOptions:
        return cluster.ClusterOptions(self.sigma, self.exponent, self.delta, self.seed)

    def _segments_and_topics(self, inputs: Inputs) -> tuple[list[Segment], dict[str, list[str]]]:
        segments = [segment for segment in inputs.segments if self.group in (None, segment.group)]
        if not segments:
            largest = Counter(segment.group for segment in inputs.segments).most_common(12)
            groups = ", ".join(repr(name) for name, _ in largest)
            raise InputError(f"There is no group {self.group!r}. The groups include: {groups}.")
        topics = inputs.gold.topics if inputs.gold else topics_in_metadata(segments)
        return segments, {s.segment_id: topics[s.segment_id] for s in segments if s.segment_id in topics}
