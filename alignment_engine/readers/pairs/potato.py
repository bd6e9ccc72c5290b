"""Potato's exports and live state. They hold item ids only, so the texts come from the input file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from alignment_engine.readers.pairs.records import Answer, Item, PairOptions
from alignment_engine.readers.pairs.values import as_dict, as_list
from alignment_engine.readers.tabular.rows import Row, Table, cell_text

_STATE = "instance_id_to_label_to_value"
_FREE_TEXT = ("text_box", "free_response")
_INPUTS = {"select-one", "slider", "number"}

Choice = tuple[str, str, Any]  # the question, the label, and the value that the form sent


class _Given(NamedTuple):
    """What one rater gave on one item."""

    row: Row
    user: str
    is_model: bool
    choices: list[Choice]


def matches(table: Table) -> bool:
    return _STATE in table or ("instance_id" in table and "user_id" in table)


def read(table: Table, options: PairOptions) -> list[Item]:
    if _STATE not in table:
        given = [
            _Given(row, row["user_id"], _is_model(row), list(_exported_choices(row))) for row in table.rows
        ]
    else:
        given = list(_from_state(table, options))
    by_value = _answered_by_value(choice for each in given for choice in each.choices)
    return [Item(each.row, _answers(each, by_value)) for each in given]


def _from_state(table: Table, options: PairOptions) -> Iterator[_Given]:
    ids = Table(table.name, table.format, "item", warnings=table.warnings)
    ids.add_column("instance_id")
    for row in table.rows:
        user = row["user_id"] or options.annotator or PurePosixPath(table.name).parent.name
        for position, (item, state) in enumerate(as_dict(row.value(_STATE)).items(), 1):
            item_row = Row(ids, position, {"instance_id": item})
            yield _Given(item_row, user, _is_model(row), list(_state_choices(state)))


def _is_model(row: Row) -> bool:
    origin = row.value("annotator_origin") or row.value("origin")
    kind = origin.get("kind") if isinstance(origin, dict) else origin
    return cell_text(kind).lower() not in ("", "human")


def _answered_by_value(choices: Iterable[Choice]) -> set[str]:
    """The questions with one input, such as a slider. Its name is the same for all, and its value varies."""
    names: dict[str, set[str]] = defaultdict(set)
    values: dict[str, set[str]] = defaultdict(set)
    for question, name, value in choices:
        if name not in _FREE_TEXT and cell_text(value) and not isinstance(value, bool):
            names[question].add(name)
            values[question].add(cell_text(value))
    return {q for q, found in names.items() if len(found) == 1 and (found <= _INPUTS or len(values[q]) > 1)}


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


def _answers(given: _Given, by_value: set[str]) -> list[Answer]:
    """One answer per question. Unless it is among `by_value`, a value only says that its label was ticked."""
    chosen: dict[str, list[str]] = {}
    notes = []
    for question, name, value in given.choices:
        label = cell_text(value) if question in by_value else name
        if name in _FREE_TEXT:
            notes.append(cell_text(value))
        elif label and value is not None and value is not False:
            chosen.setdefault(question, []).append(label)
    comment = "\n".join(filter(None, notes))
    by = given.user or "annotator-unknown"
    return [
        Answer(by, values, question, is_prediction=given.is_model, comment=comment)
        for question, values in chosen.items()
    ]
