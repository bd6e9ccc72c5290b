"""Align automatically, and score the links if there is gold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar

from alignment_engine.agreement.blocks import Score, score_links
from alignment_engine.aligners.align import align, check_source
from alignment_engine.aligners.document_pairs import Documents
from alignment_engine.aligners.links import Link
from alignment_engine.aligners.slide_evaluation import evaluate_slides
from alignment_engine.aligners.wordnet import WordNet
from alignment_engine.blocks import Block
from alignment_engine.defaults import DEFAULT_ALIGNER, DEFAULT_METRIC, DEFAULT_SCOPE, DEFAULT_WEIGHT
from alignment_engine.errors import InputError
from alignment_engine.evaluation.measures import precision_recall_f
from alignment_engine.evaluation.reference import Reference
from alignment_engine.evaluation.results import Result, ResultTables
from alignment_engine.evaluation.uploads import Inputs
from alignment_engine.records import Progress, Segment
from alignment_engine.scoring.methods import METHODS, Method, check_fits

_NEED_WORDNET = ("slides-b", "slides-d")


def _link_rows(result: Result) -> Iterator[Result]:
    return ({"segment_a": a, "segment_b": b, "score": round(score, 6)} for a, b, score in result["links"])


@dataclass(frozen=True)
class Alignment:
    method: str = DEFAULT_ALIGNER
    scope: str = DEFAULT_SCOPE
    threshold: float | None = None
    source: str | None = None
    weight: str = DEFAULT_WEIGHT
    metric: str = DEFAULT_METRIC
    model: str = ""

    tables: ClassVar[ResultTables] = {"links": (_link_rows, ("segment_a", "segment_b", "score"))}

    def __str__(self) -> str:
        if self.method not in METHODS:
            return f"Alignment by {self.method}"
        return f"Alignment by {Method(self.method, self.weight, self.metric, self.model)}"

    def links(self, segments: Sequence[Segment], inputs: Inputs) -> list[Link]:
        folders: dict[str, Any] = {"wordnet": inputs.wordnet, "cache_dir": inputs.cache_dir}
        return align(segments, language=inputs.language, **folders, **vars(self))

    def check(self, inputs: Inputs) -> None:
        self.links([], inputs)  # aligning nothing checks the options
        if self.threshold == inf:
            raise InputError("The threshold is infinite. Give a number, such as 0.5.")
        if self.source is not None:
            check_source(inputs.segments, self.source)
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
            if gold.faces:
                result["blocks"] = _block_scores(links, gold, inputs.segments)
            result["warnings"] = gold.all_warnings()
            if self.source is not None:
                sources = gold.sources(inputs.segments, self.source)
                report = evaluate_slides(inputs.segments, {self.method: links}, sources)
                result["accuracy"] = report["aligners"][0]
        return result


def _block_scores(links: list[Link], gold: Reference, segments: Sequence[Segment]) -> dict[str, Score]:
    """Link, strict and lax F1. A link counts if it joins a gold passage to a document that it faced."""
    by_id = {segment.segment_id: segment for segment in segments}
    rights: dict[str, list[str]] = {key: [] for key in gold.faces}

    def facing(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        both_ways = (way for a, b in pairs for way in ((a, b), (b, a)))
        return [(a, b) for a, b in both_ways if a in rights and gold.was_open_to(by_id[a], by_id[b])]

    for left, right in facing(pair for pair, grade in gold.pairs.items() if grade):
        rights[left].append(right)
    blocks = [Block((left,), tuple(right)) for left, right in rights.items()]
    return score_links(facing((a, b) for a, b, _ in links), blocks)


def _link_scores(links: list[Link], gold: Reference, segments: Sequence[Segment]) -> Result:
    grades = {frozenset(pair): grade for pair, grade in gold.with_negatives(segments).items()}
    outcomes = [grades.get(frozenset(link[:2])) for link in links]
    retrieved = sum(grade is not None for grade in outcomes) if gold.judged_only else len(links)
    found, aligned = sum(map(bool, outcomes)), sum(map(bool, grades.values()))
    counts = {"retrieved": retrieved, "unjudged": len(links) - retrieved, "found": found, "aligned": aligned}
    measures = precision_recall_f(retrieved, found, aligned)
    return counts | {name: float(value) for name, value in measures.items()}
