"""Potato's exports and live state. They hold item ids only, so the texts come from the input file."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from alignment_engine.readers.pairs.records import Answer, Item, PairOptions
from alignment_engine.readers.pairs.values import as_dict, as_list
from alignment_engine.readers.tabular.rows import Row, Table, cell_text

_STATE = "instance_id_to_label_to_value"
_FREE_TEXT = ("text_box", "free_response")

Choice = tuple[str, str, Any]  # the question, the label, and the value that the form sent


def matches(table: Table) -> bool:
    return _STATE in table or ("instance_id" in table and "user_id" in table)


def read(table: Table, options: PairOptions) -> list[Item]:
    if _STATE not in table:
        return [Item(row, _answers(row["user_id"], _exported_choices(row))) for row in table.rows]
    ids = Table(table.name, table.format, "item", warnings=table.warnings)
    ids.add_column("instance_id")
    items = []
    for row in table.rows:
        user = row["user_id"] or options.annotator or PurePosixPath(table.name).parent.name
        for position, (item, state) in enumerate(as_dict(row.value(_STATE)).items(), 1):
            answers = _answers(user, _state_choices(state))
            items.append(Item(Row(ids, position, {"instance_id": item}), answers))
    return items


def _exported_choices(row: Row) -> Iterator[Choice]:
    yield from _nested_choices(as_dict(row.value("labels")))
    for header, cell in row.cells.items():
        question, dot, label = header.partition(".")
        if dot and question != "_spans" and cell_text(cell):
            yield question, label, cell


def _state_choices(state: Any) -> Iterator[Choice]:
    yield from _nested_choices(as_dict(state))
    for entry in as_list(state):
        if isinstance(entry, list) and len(entry) == 2:
            key = as_dict(entry[0])
            yield cell_text(key.get("schema")), cell_text(key.get("name")), entry[1]


def _nested_choices(labels: dict[str, Any]) -> Iterator[Choice]:
    for question, chosen in labels.items():
        for label, value in as_dict(chosen).items():
            yield question, label, value


def _answers(user: str, choices: Iterable[Choice]) -> list[Answer]:
    """One answer per question. A choice's value only says whether its label was ticked."""
    chosen: dict[str, list[str]] = {}
    notes = []
    for question, label, value in choices:
        if label in _FREE_TEXT:
            notes.append(cell_text(value))
        elif label and value is not None and value is not False:
            chosen.setdefault(question, []).append(label)
    comment = "\n".join(filter(None, notes))
    by = user or "annotator-unknown"
    return [Answer(by, values, question, comment=comment) for question, values in chosen.items()]
