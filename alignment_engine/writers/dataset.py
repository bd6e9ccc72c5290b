"""What the writers of whole data sets are given."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from alignment_engine.writers.cells import utf8

Row = Mapping[str, Any]
File = tuple[str, Iterable[bytes]]  # a path inside a folder, and its content


@dataclass(frozen=True, slots=True)
class Dataset:
    """The gold of one campaign, with its segments and judgments.

    `rows("gold" | "segments" | "judgments")` starts a fresh pass over that table each time it is called.
    `study` holds the facts that `writers.study` puts into words.

    A data set has blocks when it has `sides`: each left document's name, with those of the right documents
    that it faces. `rows("blocks")` then gives the gold blocks, each as `block_rows.block_row` makes it.
    """

    study: Mapping[str, Any]
    rows: Callable[[str], Iterable[Row]]
    standoff: bool = False  # ids and offsets, but no text
    both_ways: bool = False  # in retrieval formats, each side of a pair is a query for the other
    creator: str = ""
    url: str = ""  # of the page where it is published
    sides: Mapping[str, Sequence[str]] | None = None
    languages: Mapping[str, str] = field(default_factory=dict)  # by document, where not the corpus's

    @property
    def scale(self) -> Sequence[str]:
        return self.study["campaign"]["scale"]

    @property
    def choices(self) -> Mapping[str, Any] | None:
        """What the study says of its labels where each is a list of choices. None where each is a grade."""
        return self.study.get("choices")

    @property
    def title(self) -> str:
        release = self.study.get("release")
        return self.study["corpus"]["name"] + (f", release {release['number']}" if release else "")

    def grade_share(self, row: Row) -> float:
        """A gold row's grade, from 0 for the lowest label to 1 for the highest."""
        return row["grade"] / (len(self.scale) - 1)

    def labels_file(self) -> File:
        """What the labels mean, for a program that reads a folder."""
        scale, aligned_from = self.scale, self.study["campaign"]["aligned_from"]
        meaning = {"scale": scale, "aligned_from": aligned_from, "aligned": aligned_labels(self.study)}
        if self.choices:
            meaning = {"description": self.choices["description"]}
        rules = self.study["campaign"]
        meaning |= {name: rules[name] for name in ("question", "labels") if rules.get(name)}
        meaning |= {name: self.study[name] for name in ("fixed_sides",) if name in self.study}
        return "labels.json", [json_file(meaning)]


def label_names(study: Mapping[str, Any]) -> list[str]:
    """Lowest first. Labels that have no order make no scale."""
    rules = study["campaign"]
    return list(rules["scale"]) or [label["name"] for label in rules["labels"]]


def aligned_labels(study: Mapping[str, Any]) -> list[str]:
    rules = study["campaign"]
    if rules["scale"]:
        return list(rules["scale"][rules["aligned_from"] :])
    return [label["name"] for label in rules["labels"] if label["is_aligned"]]


def json_file(value: Any) -> bytes:
    return utf8(json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def encoded(lines: Iterable[str], end: str = "\n") -> Iterator[bytes]:
    """Lines as UTF-8, in chunks that are large enough to send."""
    lines = iter(lines)
    while chunk := list(islice(lines, 256)):
        yield utf8(end.join(chunk) + end)
