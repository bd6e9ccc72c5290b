"""Pairs and labels as a file gives them, before they are matched to a corpus's segments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from alignment_engine.readers.pairs.values import as_dict
from alignment_engine.readers.tabular.rows import Row, Table


@dataclass(frozen=True, slots=True)
class PairOptions:
    scale: Sequence[str]  # the campaign's labels, lowest first
    labels: Mapping[str, str] = field(default_factory=dict)  # the file's label to ours, or to "" to drop it
    question: str = ""  # which one, where an export holds answers to several
    separator: str = ""  # between the two texts, where they share one field
    annotator: str = ""  # who labelled a file that does not say
    model: str = ""  # the file's labels are this model's predictions
    campaign: str = ""  # whose rows to take, where a table holds several campaigns
    unordered: bool = False  # `scale` has no order, so a number is no grade


@dataclass(frozen=True, slots=True)
class Side:
    """One text of a pair. It has an id, a text, or both."""

    segment_id: str = ""
    text: str = ""
    document: str = ""
    group: str = ""
    modality: str = ""


@dataclass(slots=True)
class Answer:
    """A label, and the person or model that gave it."""

    by: str
    values: list[str]  # as the file has them. More than one is a fault in a single-choice question
    question: str = ""
    label: str = ""  # on the campaign's scale
    lowest_number: int = 0  # the number that stands for the lowest grade. Stars count from 1
    is_prediction: bool = False
    decided_by: str = ""  # set for a row of a gold table
    is_extra: bool = False
    is_set_aside: bool = False
    by_model: bool = False  # its annotator's account is a model's
    blind_label: str = ""  # given before seeing others' labels, where our export says so
    is_unblinded: bool = False  # they had seen others' labels before their first
    is_aligned: bool | None = None  # whether the label counted as aligned where it was given
    is_unsigned: bool = False  # `by` is only the file's name
    comment: str = ""
    tags: list[str] | None = None
    spans: list[list[Any]] | None = None  # each is a side, a start, an end and perhaps the words
    seconds: float | None = None
    score: float | None = None
    created: datetime | None = None


@dataclass(slots=True)
class Item:
    """What a tool's reader makes of a row: the fields that were shown, and the answers to them."""

    fields: Row
    answers: list[Answer] = field(default_factory=list)


@dataclass(slots=True)
class ListedPair:
    where: str
    a: Side
    b: Side
    judgments: list[Answer] = field(default_factory=list)
    predictions: list[Answer] = field(default_factory=list)
    gold: Answer | None = None
    score: float | None = None  # these two come from our own exports
    origin: str = ""

    @property
    def key(self) -> frozenset[str]:
        """Equal for the rows that list one pair in the same way, whichever side comes first."""
        return frozenset(side.segment_id or side.text for side in (self.a, self.b))


@dataclass(slots=True)
class PairReading:
    """One file's pairs, or the `error` that refused it."""

    name: str
    format: str = ""
    encoding: str = ""
    columns: list[str] = field(default_factory=list)
    used_columns: dict[str, str] = field(default_factory=dict)
    found_labels: list[str] = field(default_factory=list)  # as the file spells them
    aligned: set[tuple[str, bool]] = field(default_factory=set)  # labels, and whether it counts them so
    guessed_name: str = ""  # the name under which its labels stand, if it does not say who gave them
    pairs: list[ListedPair] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str = ""


def is_nested(table: Table, key: str) -> bool:
    return all(isinstance(row.value(key), dict) for row in table.rows)


def nested_rows(rows: Sequence[Row], key: str) -> list[Row]:
    """The objects under `key`, as the rows of a table of their own."""
    outer = rows[0].table
    table = Table(outer.name, outer.format, outer.unit, outer.encoding, warnings=outer.warnings)
    for row in rows:
        cells = as_dict(row.value("metadata")) | as_dict(row.value(key))
        for header in cells:
            if header not in table:
                table.add_column(header)
        table.rows.append(Row(table, row.line, {table.header(h) or h: cell for h, cell in cells.items()}))
    return table.rows
