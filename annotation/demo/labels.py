"""The demo's model-made labels, for whatever ids its segments were given. See fixtures/demo/README.md."""

import csv
from collections.abc import Iterable
from pathlib import Path

from alignment_engine.records import Segment

ANNOTATORS = ("demo-ada", "demo-ben")


class NewsLabels:
    """Each demo annotator's label for any pair of the news corpus's texts."""

    def __init__(self, folder: Path) -> None:
        self._readings = _rows(folder / "news-readings.csv")
        self._used_comments: set[str] = set()

    def label(self, annotator: str, text_a: str, text_b: str) -> str:
        a, b = self._facts(annotator, text_a), self._facts(annotator, text_b)
        if any(not fact.startswith("~") for fact in a & b):
            return "exactly_similar" if a == b else "similar"
        shared = {fact.lstrip("~") for fact in a} & {fact.lstrip("~") for fact in b}
        return "nearly_similar" if shared else "not_similar"

    def comment(self, annotator: str, text_a: str, text_b: str) -> str:
        """The stricter annotator's doubt about a passage, once, on a pair where the two disagree."""
        if annotator != ANNOTATORS[1] or len({self.label(name, text_a, text_b) for name in ANNOTATORS}) == 1:
            return ""
        for reading in self._readings:
            doubt, passage = reading["comment"], reading["passage"]
            if doubt and doubt not in self._used_comments and (passage in text_a or passage in text_b):
                self._used_comments.add(doubt)
                return doubt
        return ""

    def _facts(self, annotator: str, text: str) -> set[str]:
        return {fact for row in self._readings if row["passage"] in text for fact in row[annotator].split()}


def talk_links(folder: Path, segments: list[Segment]) -> list[tuple[str, str, str]]:
    """(slide region's id, paper passage's id, label) for each aligned pair of the talk corpus."""
    return [
        (_find(segments, "slides.md", row["slides"]), _find(segments, "paper.md", row["paper"]), row["label"])
        for row in _rows(folder / "talk-links.csv")
    ]


def talk_topics(folder: Path, segments: list[Segment]) -> dict[str, str]:
    """The sub-topic of each segment of the talk corpus, by id."""
    rows = _rows(folder / "talk-topics.csv")
    return {_find(segments, row["document"], row["passage"]): row["topic"] for row in rows}


def _find(segments: Iterable[Segment], document: str, opening: str) -> str:
    holders = [s for s in segments if s.document.endswith(document) and opening in s.text]
    return min(holders, key=lambda segment: segment.text.index(opening)).segment_id


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
