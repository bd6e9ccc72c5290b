"""Label Studio's JSON export, and its flat JSON-MIN, CSV and TSV exports."""

import json
from collections.abc import Iterator
from typing import Any

from alignment_engine.readers.pairs.records import Answer, Item, PairOptions, is_nested, nested_rows
from alignment_engine.readers.pairs.values import as_dict, as_list, as_number, as_texts, as_time, is_true
from alignment_engine.readers.tabular.rows import Row, Table, cell_text, header_key

_TOOL_COLUMNS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_SIDE_COLUMNS = ("text_a", "text_b", "segment_a", "segment_b", "text")


def matches(table: Table) -> bool:
    return is_nested(table, "data") or ("annotation_id" in table and "annotator" in table)


def read(table: Table, options: PairOptions) -> list[Item]:
    if not is_nested(table, "data"):
        return _read_flat(table, options)
    fields = nested_rows(table.rows, "data")
    return [Item(shown, list(_answers(row))) for shown, row in zip(fields, table.rows, strict=True)]


def _answers(row: Row) -> Iterator[Answer]:
    for annotation in map(as_dict, as_list(row.value("annotations") or row.value("completions"))):
        if is_true(annotation.get("was_cancelled")) or is_true(annotation.get("skipped")):
            continue
        for answer in _results(annotation, _person(annotation.get("completed_by"))):
            answer.seconds = as_number(annotation.get("lead_time"))
            answer.created = as_time(annotation.get("updated_at") or annotation.get("created_at"))
            yield answer
    for prediction in map(as_dict, as_list(row.value("predictions"))):
        for answer in _results(prediction, cell_text(prediction.get("model_version")) or "model"):
            answer.is_prediction, answer.score = True, as_number(prediction.get("score"))
            yield answer


def _results(annotation: dict[str, Any], by: str) -> Iterator[Answer]:
    results = [as_dict(result) for result in as_list(annotation.get("result"))]
    notes = (as_dict(result.get("value")) for result in results if result.get("type") == "textarea")
    comment = "\n".join(text for note in notes for text in as_texts(note.get("text")))
    for result in results:
        if values := _chosen(as_dict(result.get("value"))):
            yield Answer(by, values, cell_text(result.get("from_name")), comment=comment)


def _chosen(value: dict[str, Any]) -> list[str]:
    return as_texts(next((value[key] for key in ("choices", "rating", "number") if key in value), None))


def _person(who: Any) -> str:
    if isinstance(who, dict):
        who = who.get("email") or who.get("username") or who.get("id")
    name = cell_text(as_number(who) if as_number(who) is not None else who)
    return f"annotator-{name or 'unknown'}" if not name or name.isdecimal() else name


def _read_flat(table: Table, options: PairOptions) -> list[Item]:
    """Read a flat export. Texts and answers share a row, so any unknown column may be a question."""
    table.assign_first("comment", ("comments", "note", "notes"))
    known = {table.header(column) for column in (*_TOOL_COLUMNS, *_SIDE_COLUMNS, "comment")}
    questions = [header for header in table.columns if header not in known]
    if "label" in table and header_key(options.question) in ("", "label"):
        questions = [table.header("label")]
    return [Item(row, list(_flat_answers(row, questions))) for row in table.rows]


def _flat_answers(row: Row, questions: list[str]) -> Iterator[Answer]:
    if not (row["annotation_id"] or row.value("annotator")):
        return
    by, comment = _person(row.value("annotator")), "\n".join(as_texts(row.value("comment")))
    seconds, created = as_number(row["lead_time"]), as_time(row["updated_at"] or row["created_at"])
    for question in questions:
        if values := _flat_values(row.cells.get(question)):
            yield Answer(by, values, question, comment=comment, seconds=seconds, created=created)


def _flat_values(cell: Any) -> list[str]:
    if isinstance(cell, str) and cell.startswith(('{"', '[{"')):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            return [cell]
    parts = (_chosen(part) if isinstance(part, dict) else as_texts(part) for part in as_list(cell))
    return [text for part in parts for text in part]
