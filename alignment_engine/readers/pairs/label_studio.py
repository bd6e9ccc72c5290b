"""Label Studio's JSON export, and its flat JSON-MIN, CSV and TSV exports."""

import json
from collections.abc import Iterator
from typing import Any

from alignment_engine.readers.pairs.records import (
    Answer,
    Item,
    PairOptions,
    fields_of,
    is_true,
    mapping,
    moment,
    number,
    sequence,
    texts,
)
from alignment_engine.readers.tabular.rows import Row, Table, cell_text, header_key

_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_SIDE_COLUMNS = ("text_a", "text_b", "segment_a", "segment_b", "text")


def matches(table: Table) -> bool:
    return _is_nested(table) or ("annotation_id" in table and "annotator" in table)


def read(table: Table, options: PairOptions) -> list[Item]:
    if not _is_nested(table):
        return _flat(table, options)
    fields = fields_of(table.rows, "data")
    return [Item(shown, list(_answers(row))) for shown, row in zip(fields, table.rows, strict=True)]


def _is_nested(table: Table) -> bool:
    return all(isinstance(row.value("data"), dict) for row in table.rows)


def _answers(row: Row) -> Iterator[Answer]:
    for annotation in map(mapping, sequence(row.value("annotations") or row.value("completions"))):
        if is_true(annotation.get("was_cancelled")) or is_true(annotation.get("skipped")):
            continue
        for answer in _results(annotation, _person(annotation.get("completed_by"))):
            answer.seconds = number(annotation.get("lead_time"))
            answer.created = moment(annotation.get("updated_at") or annotation.get("created_at"))
            yield answer
    for prediction in map(mapping, sequence(row.value("predictions"))):
        for answer in _results(prediction, cell_text(prediction.get("model_version")) or "model"):
            answer.is_prediction, answer.score = True, number(prediction.get("score"))
            yield answer


def _results(annotation: dict[str, Any], by: str) -> Iterator[Answer]:
    results = [mapping(result) for result in sequence(annotation.get("result"))]
    notes = (
        mapping(result.get("value")).get("text") for result in results if result.get("type") == "textarea"
    )
    comment = "\n".join(text for note in notes for text in texts(note))
    for result in results:
        if values := _chosen(mapping(result.get("value"))):
            yield Answer(by, values, cell_text(result.get("from_name")), comment=comment)


def _chosen(value: dict[str, Any]) -> list[str]:
    return texts(next((value[key] for key in ("choices", "rating", "number") if key in value), None))


def _person(who: Any) -> str:
    if isinstance(who, dict):
        who = who.get("email") or who.get("username") or who.get("id")
    name = cell_text(number(who) if number(who) is not None else who)
    return f"annotator-{name or 'unknown'}" if not name or name.isdecimal() else name


def _flat(table: Table, options: PairOptions) -> list[Item]:
    """Data and answers share a row, so each column that could be an answer is offered as a question."""
    known = {table.header(column) for column in (*_BOOKKEEPING, *_SIDE_COLUMNS)}
    table.assign_first("comment", ("comments", "note", "notes"))
    questions = [
        header for header in table.columns if header not in known and header != table.header("comment")
    ]
    if "label" in table and header_key(options.question) in ("", "label"):
        questions = [table.header("label")]
    items = []
    for row in table.rows:
        answers = [
            Answer(
                _person(row.value("annotator")),
                values,
                question,
                comment="\n".join(texts(row.value("comment"))),
                seconds=number(row["lead_time"]),
                created=moment(row["updated_at"] or row["created_at"]),
            )
            for question in questions
            if (row["annotation_id"] or row.value("annotator"))
            and (values := _flat_values(row.cells.get(question)))
        ]
        items.append(Item(row, answers))
    return items


def _flat_values(cell: Any) -> list[str]:
    if isinstance(cell, str) and cell.startswith(('{"', '[{"')):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            return [cell]
    return [
        text for part in sequence(cell) for text in (_chosen(part) if isinstance(part, dict) else texts(part))
    ]
