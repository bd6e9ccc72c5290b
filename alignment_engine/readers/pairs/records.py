"""Pairs and labels as a file gives them, before they meet a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import isfinite
from typing import Any

from alignment_engine.readers.tabular.rows import Row, Table, cell_text


@dataclass(frozen=True, slots=True)
class PairOptions:
    scale: Sequence[str]  # the campaign's labels, lowest first
    labels: Mapping[str, str] = field(default_factory=dict)  # the file's label to ours, or to "" to drop it
    question: str = ""  # which one, where an export holds answers to several
    separator: str = ""  # between the two texts, where they share one field
    annotator: str = ""  # who labelled a file that does not say
    model: str = ""  # the file's labels are this model's predictions
    campaign: str = ""  # whose rows to take, where a table holds several campaigns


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
    is_prediction: bool = False
    decided_by: str = ""  # set for a row of a gold table
    is_extra: bool = False
    is_set_aside: bool = False
    by_model: bool = False  # its annotator's account is a model's
    blind_label: str = ""  # given before seeing others' labels, where our export says so
    comment: str = ""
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


@dataclass(slots=True)
class PairReading:
    """One file's pairs, or the `error` that refused it."""

    name: str
    format: str = ""
    encoding: str = ""
    columns: list[str] = field(default_factory=list)
    used_columns: dict[str, str] = field(default_factory=dict)
    found_labels: list[str] = field(default_factory=list)  # as the file spells them
    pairs: list[ListedPair] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str = ""


def fields_of(rows: Sequence[Row], key: str) -> list[Row]:
    """The objects under `key`, as the rows of a table of their own."""
    outer = rows[0].table
    table = Table(outer.name, outer.format, outer.unit, outer.encoding, warnings=outer.warnings)
    for row in rows:
        cells = mapping(row.value("metadata")) | mapping(row.value(key))
        for header in cells:
            if header not in table:
                table.add_column(header)
        table.rows.append(Row(table, row.line, {table.header(h) or h: cell for h, cell in cells.items()}))
    return table.rows


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value in (None, "") else [value]


def texts(value: Any) -> list[str]:
    return [text for item in sequence(value) if (text := cell_text(item))]


def is_true(value: Any) -> bool:
    return cell_text(value).lower() in ("true", "1", "yes")


def number(value: Any) -> float | None:
    try:
        found = float(cell_text(value).replace(",", "."))
    except ValueError:
        return None
    return found if isfinite(found) else None


def moment(value: Any) -> datetime | None:
    """An ISO time, taken as UTC unless it says otherwise. Other spellings are ambiguous, so give None."""
    try:
        found = datetime.fromisoformat(cell_text(value))
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
