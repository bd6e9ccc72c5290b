"""Compare aligners on finding the source of each slide region."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from alignment_engine.aligners.align import SLIDE_ALIGNERS, check_source
from alignment_engine.aligners.links import Link
from alignment_engine.aligners.slide_evaluation import ERRORS, evaluate_slides, outcome
from alignment_engine.errors import InputError
from alignment_engine.evaluation.alignment import Alignment
from alignment_engine.evaluation.gold import PairScores
from alignment_engine.evaluation.results import Result, ResultTables
from alignment_engine.evaluation.uploads import Inputs
from alignment_engine.records import Progress

_ACCURACY = ("regions", "alignable", "raw_accuracy", "alignable_accuracy", *ERRORS)
_REDUCTION = ("from", "to", "overall", *ERRORS, "introduced")


def _accuracy_rows(result: Result) -> Iterator[Result]:
    return (row | row["errors"] for row in result["aligners"])


def _region_type_rows(result: Result) -> Iterator[Result]:
    for row in result["aligners"]:
        for part in row["by_region"]:
            yield part | part["errors"] | {"aligner": row["aligner"], "region_type": part["region"]}


def _reduction_rows(result: Result) -> Iterator[Result]:
    for row in result["error_reduction"]:
        yield row | {name: row[name]["reduction"] for name in ("overall", *ERRORS)}


def _for_each_deck(rows: Callable[[Result], Iterator[Result]]) -> Callable[[Result], Iterator[Result]]:
    # A result that version 0.1 stored has no decks.
    return lambda result: (row | {"deck": d["deck"]} for d in result.get("decks", ()) for row in rows(d))


def _region_rows(result: Result) -> Iterator[Result]:
    for row in result["regions"]:
        for name, link in row["links"].items():
            cells = {"segment_id": row["region"], "aligner": name, "link": link}
            yield row | cells | {"outcome": outcome(link, row["gold"])}


@dataclass(frozen=True)
class Slides:
    source: str = "slides"
    aligners: Sequence[str] = ()  # if empty: best, and those of A to D that can run here

    tables: ClassVar[ResultTables] = {
        "accuracy": (_accuracy_rows, ("aligner", *_ACCURACY)),
        "region-types": (_region_type_rows, ("aligner", "region_type", *_ACCURACY)),
        "error-reduction": (_reduction_rows, _REDUCTION),
        "decks": (_for_each_deck(_accuracy_rows), ("deck", "aligner", *_ACCURACY)),
        "deck-region-types": (
            _for_each_deck(_region_type_rows),
            ("deck", "aligner", "region_type", *_ACCURACY),
        ),
        "deck-error-reduction": (_for_each_deck(_reduction_rows), ("deck", *_REDUCTION)),
        "regions": (_region_rows, ("segment_id", "aligner", "link", "gold", "outcome")),
    }

    def __str__(self) -> str:
        return "Slide aligners"

    def check(self, inputs: Inputs) -> None:
        check_source(inputs.segments, self.source)
        if not inputs.require_gold().sources(inputs.segments, self.source):
            raise InputError(
                f"The gold judges no segment of the modality {self.source!r}. Choose another source."
            )
        for name in self.aligners or ["best"]:
            Alignment(name, source=self.source).check(inputs)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        gold = inputs.require_gold()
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
            links[name] = _best_links(scores, sources)
        chosen = {name: {a: b for a, b, _ in found} for name, found in links.items()}
        regions = [
            {"region": region, "gold": sorted(ids), "links": {n: to.get(region) for n, to in chosen.items()}}
            for region, ids in sources.items()
        ]
        skipped = [f"Left out: {', '.join(aligners)}. {why}" for why, aligners in left_out.items()]
        report = evaluate_slides(inputs.segments, links, sources)
        return report | {"regions": regions, "warnings": [*gold.all_warnings(), *skipped]}


def _best_links(scores: PairScores, regions: dict[str, set[str]]) -> list[Link]:
    """Each region's highest-scoring partner. As with A to D, a score of zero is no link."""
    best: dict[str, Link] = {}
    for (a, b), score in scores.items():
        region, other = (a, b) if a in regions else (b, a)
        highest = best[region].score if region in best else 0
        if region in regions and other not in regions and score > highest:
            best[region] = Link(region, other, score)
    return list(best.values())
