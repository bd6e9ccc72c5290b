"""The aligner `best` beside VSM on labelled corpora, and beside aligners A to D on lectures.

    python -m benchmarks.aligners DATA [--leave-out]

DATA/alignments holds a folder per corpus, with segments.csv and gold.csv.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from alignment_engine import Segment, read_segments
from alignment_engine.aligners.align import SLIDE_ALIGNERS, align
from alignment_engine.aligners.best import Settings, best_links
from alignment_engine.aligners.links import Link, Request
from alignment_engine.aligners.slide_evaluation import evaluate_slides
from alignment_engine.readers.tables import read_table

LANGUAGES = {"plain-german": "de"}
DRAWS = 10


@dataclass(frozen=True)
class Corpus:
    name: str
    language: str
    segments: list[Segment]
    gold: set[frozenset[str]]

    def hits(self, links: Sequence[Link]) -> list[bool]:
        return [frozenset(link[:2]) in self.gold for link in links]

    def f1(self, links: Sequence[Link]) -> float:
        return 2 * sum(self.hits(links)) / (len(links) + len(self.gold))


def load(folder: Path) -> Corpus:
    rows = read_table(folder / "gold.csv", required=("segment_a", "segment_b")).rows
    gold = {frozenset((row["segment_a"], row["segment_b"])) for row in rows}
    return Corpus(folder.name, LANGUAGES.get(folder.name, "en"), read_segments(folder / "segments.csv"), gold)


def vsm_with_hindsight(corpus: Corpus) -> float:
    """F1 at the threshold that suits this corpus's gold best."""
    links = align(corpus.segments, "vsm", language=corpus.language, threshold=0.02, weight="bintf*idf")
    links.sort(key=lambda link: -link.score)
    f_scores = 2 * np.cumsum(corpus.hits(links)) / (np.arange(1, len(links) + 1) + len(corpus.gold))
    return float(f_scores[np.diff([link.score for link in links], append=0) < 0].max())


def pairs_table(corpora: Sequence[Corpus]) -> None:
    print("| Corpus | Precision | Recall | F1 | VSM's F1, best threshold | CPU seconds |")
    print("|---|---|---|---|---|---|")
    f_scores = []
    for corpus in corpora:
        start = time.process_time()
        links = align(corpus.segments, language=corpus.language)
        seconds, right = time.process_time() - start, sum(corpus.hits(links))
        f_scores.append((corpus.f1(links), vsm_with_hindsight(corpus)))
        figures = right / max(1, len(links)), right / len(corpus.gold), *f_scores[-1]
        print(
            f"| {corpus.name} |", *(f"{figure:.3f} |" for figure in figures), f"{seconds:.1f} |", flush=True
        )
    print("| Mean | | |", *(f"{mean:.3f} |" for mean in np.mean(f_scores, axis=0)), "|")


def lectures_table(corpus: Corpus) -> None:
    """The share of spoken sentences given the slide that was on screen, averaged over lectures."""
    partners = defaultdict(set)
    for a, b in corpus.gold:
        partners[a].add(b)
        partners[b].add(a)
    lectures: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for segment in corpus.segments:
        if segment.modality == "speech":
            lectures[segment.group][segment.segment_id] = partners[segment.segment_id]
    links = {name: align(corpus.segments, name, source="speech") for name in (*SLIDE_ALIGNERS, "best")}
    links["best, threshold 0"] = align(corpus.segments, source="speech", threshold=0)
    reports = [evaluate_slides(corpus.segments, links, gold)["aligners"] for gold in lectures.values()]
    print("\n| Aligner | Mean accuracy | Lowest | BR | ER |\n|---|---|---|---|---|")
    for rows in zip(*reports, strict=True):
        accuracies = [row["raw_accuracy"] for row in rows]
        errors = (f"{sum(row['errors'][error] for row in rows):,} |" for error in ("BR", "ER"))
        print(f"| {rows[0]['aligner']} | {np.mean(accuracies):.3f} | {min(accuracies):.3f} |", *errors)


def leave_out_table(corpora: Sequence[Corpus]) -> None:
    """Draw settings between half and double ours. Score each corpus with the draw that suits the others."""
    random = np.random.default_rng(0)
    f_scores = np.zeros((DRAWS, len(corpora)))
    for row in f_scores:
        drawn = {name: value * 2 ** random.uniform(-1, 1) for name, value in asdict(Settings()).items()}
        for column, corpus in enumerate(corpora):
            request = Request("best", "cross-document", corpus.language)
            ids = [segment.segment_id for segment in corpus.segments]
            found = best_links(corpus.segments, request, Settings(**drawn))
            row[column] = corpus.f1([Link(ids[a], ids[b], score) for a, b, score in found])
    chosen = (f_scores.sum(axis=1, keepdims=True) - f_scores).argmax(axis=0)
    table = np.array([f_scores[chosen, range(len(corpora))], f_scores.min(axis=0), f_scores.max(axis=0)]).T
    print("\n| Corpus | F1, left out | Worst draw | Best draw |\n|---|---|---|---|")
    for name, figures in zip([*(c.name for c in corpora), "Mean"], [*table, table.mean(axis=0)], strict=True):
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--leave-out", action="store_true", help="measure how much the constants matter")
    arguments = parser.parse_args()
    corpora = [load(gold.parent) for gold in sorted(arguments.data.glob("alignments/*/gold.csv"))]
    if not corpora:
        parser.error(f"{arguments.data} has no alignments/NAME/gold.csv")
    if arguments.leave_out:
        leave_out_table(corpora)
        return
    pairs_table(corpora)
    for corpus in corpora:
        if corpus.name == "lectures":
            lectures_table(corpus)


if __name__ == "__main__":
    main()
