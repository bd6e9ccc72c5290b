"""The four kinds of evaluation, as commands and jobs run them.

Each is its options. `check` refuses what is wrong or too large without doing the work, and `run` gives JSON.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import inf
from pathlib import Path
from typing import Any

from alignment_engine.aligners.align import SLIDE_ALIGNERS, align
from alignment_engine.aligners.batches import Documents
from alignment_engine.aligners.links import Link
from alignment_engine.aligners.slide_evaluation import evaluate_slides
from alignment_engine.aligners.wordnet import WordNet
from alignment_engine.candidates.scope import group_members
from alignment_engine.defaults import (
    DEFAULT_ALIGNER,
    DEFAULT_LANGUAGE,
    DEFAULT_METRIC,
    DEFAULT_SCOPE,
    DEFAULT_WEIGHT,
)
from alignment_engine.errors import InputError
from alignment_engine.evaluation.gold import Counted, PairScores
from alignment_engine.evaluation.reference import Reference, topics_in_metadata
from alignment_engine.evaluation.sweep import THESIS_METRICS, sweep
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import METHODS, Method, check_fits
from alignment_engine.scoring.representations import REPRESENTATIONS
from alignment_engine.scoring.weights import WEIGHTS

Result = dict[str, Any]
Progress = Callable[[float], object]

_NEED_WORDNET = ("slides-b", "slides-d")


@dataclass
class Inputs:
    segments: list[Segment]
    language: str = DEFAULT_LANGUAGE
    gold: Reference | None = None
    systems: dict[str, PairScores] = field(default_factory=dict)
    wordnet: Path | None = None
    cache_dir: Path | None = None

    def needed_gold(self) -> Reference:
        if self.gold is None:
            raise InputError("There is no gold to score against. Name a campaign, or give a gold file.")
        return self.gold

    @property
    def largest_group(self) -> int:
        return max(map(len, group_members(self.segments).values()), default=0)


@dataclass(frozen=True)
class Alignment:
    method: str = DEFAULT_ALIGNER
    scope: str = DEFAULT_SCOPE
    threshold: float | None = None
    source: str | None = None
    weight: str = DEFAULT_WEIGHT
    metric: str = DEFAULT_METRIC
    model: str = ""

    def __str__(self) -> str:
        if self.method not in METHODS:
            return f"Alignment by {self.method}"
        return f"Alignment by {Method(self.method, self.weight, self.metric, self.model)}"

    def links(self, segments: Sequence[Segment], inputs: Inputs) -> list[Link]:
        return align(
            segments,
            language=inputs.language,
            wordnet=inputs.wordnet,
            cache_dir=inputs.cache_dir,
            **vars(self),
        )

    def check(self, inputs: Inputs) -> None:
        self.links([], inputs)  # which checks the options
        if self.threshold == inf:
            raise InputError("The threshold is infinite. Give a number, such as 0.5.")
        if self.source is not None:
            _check_source(inputs.segments, self.source)
        if self.method in METHODS:
            check_fits(Method(self.method, self.weight, self.metric, self.model), inputs.largest_group)
        elif self.method == "best":
            Documents(inputs.segments, self.scope, self.source).check_fits()
        elif inputs.language.partition("-")[0] != "en":
            raise InputError(f"{self.method} tags English only. The method best works in every language.")
        elif self.method in _NEED_WORDNET:
            WordNet(inputs.wordnet)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        links, gold = self.links(inputs.segments, inputs), inputs.gold
        result: Result = {"links": links, "scores": None, "accuracy": None, "warnings": []}
        if gold:
            result["scores"] = _link_scores(links, gold, inputs.segments)
            result["warnings"] = [*gold.warnings, *_origin_warning(gold)]
            if self.source is not None:
                sources = gold.sources(inputs.segments, self.source)
                result["accuracy"] = evaluate_slides(inputs.segments, {self.method: links}, sources)[
                    "aligners"
                ][0]
        return result


def _link_scores(links: list[Link], gold: Reference, segments: Sequence[Segment]) -> Result:
    grades = {frozenset(pair): grade for pair, grade in gold.with_negatives(segments).items()}
    outcomes = [grades.get(frozenset(link[:2])) for link in links]
    retrieved = sum(grade is not None for grade in outcomes) if gold.judged_only else len(links)
    found, aligned = sum(map(bool, outcomes)), sum(map(bool, grades.values()))
    return {
        "retrieved": retrieved,
        "unjudged": len(links) - retrieved,
        "found": found,
        "aligned": aligned,
        "precision": found / max(retrieved, 1),
        "recall": found / max(aligned, 1),
        "f": 2 * found / max(retrieved + aligned, 1),
    }


def _origin_warning(gold: Reference) -> list[str]:
    warning = (
        f"This gold was drawn from {gold.origin}. That flatters the method and others like it: aligned "
        "pairs that it missed are missing from the gold too. An audit can estimate how many."
    )
    return [warning] if gold.origin else []


def _check_source(segments: Sequence[Segment], source: str) -> None:
    modalities = sorted({segment.modality for segment in segments})
    if source not in modalities or len(modalities) < 2:
        raise InputError(
            f"The source modality {source!r} must be one of two or more modalities. "
            f"The segments have: {', '.join(filter(None, modalities)) or 'none'}."
        )


@dataclass(frozen=True)
class Sweep:
    methods: Sequence[str] = tuple(REPRESENTATIONS)
    weights: Sequence[str] = WEIGHTS
    metrics: Sequence[str] = THESIS_METRICS
    scope: str = DEFAULT_SCOPE
    seed: int = 0

    def __str__(self) -> str:
        count = len(self.chosen())
        return f"Sweep of {count} method{'' if count == 1 else 's'}" if count else "Evaluation of your scores"

    def chosen(self) -> list[Method]:
        combined = product(self.methods, self.weights, self.metrics)
        return list(
            dict.fromkeys(
                Method(name, weight if name in REPRESENTATIONS else DEFAULT_WEIGHT, metric)
                for name, weight, metric in combined
            )
        )

    def check(self, inputs: Inputs) -> None:
        gold, largest = inputs.needed_gold(), inputs.largest_group
        if not self.chosen() and not inputs.systems:
            raise InputError(
                "There is nothing to evaluate. Choose a method, weight and metric, or give scores."
            )
        for method in self.chosen():
            check_fits(method, largest)
        pairs = gold.with_negatives(inputs.segments)
        Counted(inputs.segments, pairs, self.scope, True, gold.labels)
        if not gold.judged_only:
            Counted.check_fits(inputs.segments, self.scope)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        gold = inputs.needed_gold()
        result = sweep(
            inputs.segments,
            gold.with_negatives(inputs.segments),
            self.chosen(),
            self.scope,
            inputs.language,
            progress,
            judged_only=gold.judged_only,
            systems=inputs.systems,
            labels=gold.labels,
            seed=self.seed,
            cache_dir=inputs.cache_dir,
            find_origin=not gold.origin and not gold.settled,
        )
        return {**result, "warnings": [*gold.warnings, *_origin_warning(gold), *result["warnings"]]}


@dataclass(frozen=True)
class Slides:
    source: str = "slides"
    aligners: Sequence[str] = ()  # none: best, and those of A to D that can run here

    def __str__(self) -> str:
        return "Slide aligners"

    def check(self, inputs: Inputs) -> None:
        _check_source(inputs.segments, self.source)
        if not inputs.needed_gold().sources(inputs.segments, self.source):
            raise InputError(
                f"The gold judges no segment of the modality {self.source!r}. Choose another source."
            )
        for name in self.aligners or ["best"]:
            Alignment(name, source=self.source).check(inputs)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        gold = inputs.needed_gold()
        names = list(dict.fromkeys(self.aligners or (*SLIDE_ALIGNERS, "best")))
        links: dict[str, Sequence[Link]] = {}
        left_out: dict[str, list[str]] = {}
        for done, name in enumerate(names):
            progress(done / len(names))
            aligner = Alignment(name, "cross-modality", source=self.source)
            try:
                aligner.check(inputs)
            except InputError as error:
                if self.aligners:
                    raise
                left_out.setdefault(str(error).replace(f"{name} tags", "They tag"), []).append(name)
            else:
                links[name] = aligner.links(inputs.segments, inputs)
        sources = gold.sources(inputs.segments, self.source)
        for name, scores in inputs.systems.items():
            links[name] = _winners(scores, sources)
        chosen = {name: {a: b for a, b, _ in found} for name, found in links.items()}
        return {
            **evaluate_slides(inputs.segments, links, sources),
            "regions": [
                {
                    "region": region,
                    "gold": sorted(right),
                    "links": {n: to.get(region) for n, to in chosen.items()},
                }
                for region, right in sources.items()
            ],
            "warnings": [
                *gold.warnings,
                *_origin_warning(gold),
                *(f"Left out: {', '.join(these)}. {why}" for why, these in left_out.items()),
            ],
        }


def _winners(scores: PairScores, regions: dict[str, set[str]]) -> list[Link]:
    """Each region's highest-scoring partner. As with A to D, a score of zero is no link."""
    best: dict[str, Link] = {}
    for (a, b), score in scores.items():
        region, other = (a, b) if a in regions else (b, a)
        if (
            region in regions
            and other not in regions
            and score > (best[region].score if region in best else 0)
        ):
            best[region] = Link(region, other, score)
    return list(best.values())


@dataclass(frozen=True)
class Clustering:
    algorithm: str = "c-means"
    k: int | None = None
    method: str = "lsa"
    weight: str = "tf*idf"
    metric: str = DEFAULT_METRIC
    group: str | None = None
    sigma: float = 0.5
    exponent: float | None = None
    delta: float | None = None
    seed: int = 0

    def __str__(self) -> str:
        return f"Clustering by {self.algorithm} on {Method(self.method, self.weight, self.metric)}"

    def _narrowed(self, inputs: Inputs) -> tuple[list[Segment], dict[str, list[str]]]:
        segments = [segment for segment in inputs.segments if self.group in (None, segment.group)]
        if not segments:
            groups = ", ".join(
                repr(name) for name, _ in Counter(s.group for s in inputs.segments).most_common(12)
            )
            raise InputError(f"There is no group {self.group!r}. The groups include: {groups}.")
        topics = inputs.gold.topics if inputs.gold else topics_in_metadata(segments)
        return segments, {s.segment_id: topics[s.segment_id] for s in segments if s.segment_id in topics}

    def check(self, inputs: Inputs) -> None:
        # Imported here, as it loads scikit-learn.
        from alignment_engine.clustering.cluster import check_clustering, cluster_segments

        segments, topics = self._narrowed(inputs)
        if self.k is None and not topics:
            raise InputError("No segment has a gold topic to count. Say how many clusters to make, with k.")
        k = min(len(segments), len(set().union(*topics.values()))) if self.k is None else self.k
        check_clustering(len(segments), self.algorithm, k, Method(self.method, self.weight, self.metric))
        # The other numbers are checked by a trial on two segments.
        cluster_segments(
            segments[:2],
            "single",
            1,
            sigma=self.sigma,
            exponent=self.exponent,
            delta=self.delta,
            seed=self.seed,
        )

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from alignment_engine.clustering.cluster import cluster_segments

        segments, topics = self._narrowed(inputs)
        result = cluster_segments(
            segments,
            self.algorithm,
            self.k,
            Method(self.method, self.weight, self.metric),
            inputs.language,
            topics,
            sigma=self.sigma,
            exponent=self.exponent,
            delta=self.delta,
            seed=self.seed,
            cache_dir=inputs.cache_dir,
        )
        result["warnings"][:0] = inputs.gold.warnings if inputs.gold else []
        return {**result, "topics": topics}


Kind = Alignment | Sweep | Slides | Clustering
KINDS: dict[str, type[Kind]] = {
    "alignment": Alignment,
    "sweep": Sweep,
    "slides": Slides,
    "clustering": Clustering,
}
