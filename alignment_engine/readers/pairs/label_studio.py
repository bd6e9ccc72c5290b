"""Label Studio's JSON export, and its flat JSON-MIN, CSV and TSV exports."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.readers.pairs.records import Answer, Item, PairOptions, is_nested, nested_rows
from alignment_engine.readers.pairs.scale import label_key
from alignment_engine.readers.pairs.times import read_times
from alignment_engine.readers.pairs.values import as_dict, as_list, as_number, as_texts, as_time, is_true
from alignment_engine.readers.tabular.rows import Row, Table, cell_text, header_key, listing

_TOOL_COLUMNS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_CHOICE_KEYS = ("choices", "rating", "number", "taxonomy")
_MAX_LABEL_LENGTH = 40
_STARS = re.compile(r"""\[?\{["']rating["']""")
_SIDE_COLUMNS = ("text_a", "text_b", "segment_a", "segment_b", "text")


def matches(table: Table) -> bool:
    return is_nested(table, "data") or ("annotation_id" in table and "annotator" in table)


def read(table: Table, options: PairOptions) -> list[Item]:
    if not is_nested(table, "data"):
        return _read_flat(table, options)
    fields = nested_rows(table.rows, "data")
    _warn_of_unread(table)
    return [Item(shown, list(_answers(row))) for shown, row in zip(fields, table.rows, strict=True)]


def _warn_of_unread(table: Table) -> None:
    annotations = (
        a for row in table.rows for a in as_list(row.value("annotations") or row.value("completions"))
    )
    results = (as_dict(result) for a in annotations for result in as_list(as_dict(a).get("result")))
    unread = {
        f"{cell_text(result.get('from_name'))!r} ({cell_text(result.get('type'))})"
        for result in results
        if result.get("type") != "textarea" and as_dict(result.get("value")).keys().isdisjoint(_CHOICE_KEYS)
    }
    if unread:
        table.warnings.append(
            f"{table.name}: these answers are not a choice of label, and were left out: "
            f"{listing(sorted(unread))}."
        )
    if any(not isinstance(found, dict) for row in table.rows for found in as_list(row.value("predictions"))):
        table.warnings.append(
            f"{table.name} holds only the ids of its predictions, so none was read. To bring them, export "
            "a snapshot with the predictions in full."
        )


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
            lowest = int("rating" in result["value"])
            yield Answer(
                by, values, cell_text(result.get("from_name")), lowest_number=lowest, comment=comment
            )


def _chosen(value: dict[str, Any]) -> list[str]:
    chosen = as_list(next((value[key] for key in _CHOICE_KEYS if key in value), None))
    # A taxonomy gives the path down to each choice.
    return as_texts([path[-1] if isinstance(path, list) and path else path for path in chosen])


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
    if header_key(options.question) == "label" and "label" in table:
        questions = [table.header("label")]
    elif not options.question:
        questions = _likely_questions(table, questions, options)
    table.assign_first("updated_at", ["created_at"])
    times = read_times(table, "updated_at")
    return [Item(row, list(_flat_answers(row, questions, times))) for row in table.rows]


def _likely_questions(table: Table, headers: list[str], options: PairOptions) -> list[str]:
    """The columns that may hold the labels.

    A task's own data may have a label too, which is repeated on each annotator's row. Read as their
    answers, it would make them unanimous. Only an answer differs between the rows of one task.
    """
    label = table.header("label")
    if label and header_key(label) != "label":  # the user chose it
        return [label]
    by_task: dict[tuple[str, str], set[tuple[str, ...]]] = defaultdict(set)
    values: dict[str, set[str]] = {header: set() for header in headers}
    for row in table.rows:
        for header in headers:
            if given := _flat_values(row.cells.get(header)):
                by_task[header, row["id"] or str(row.line)].add(tuple(given))
                values[header].update(map(label_key, given))
    differing = {header for (header, _), answers in by_task.items() if len(answers) > 1}
    on_scale = set(map(label_key, (*options.scale, *options.labels))) | values.get(label, set())
    fitting = [header for header in headers if header == label or values[header] & on_scale]
    constant = [header for header in fitting if header not in differing]
    if constant and (answered := [header for header in fitting if header in differing]):
        table.warnings.append(
            f"{table.name}: {listing(map(repr, constant))} never differs between a task's annotators, so "
            "it was taken for the task's own data. If it holds their answers, choose it with --question."
        )
        return answered
    rivals = [h for h in headers if h in differing and max(map(len, values[h])) <= _MAX_LABEL_LENGTH]
    if constant and (rivals or len(constant) > 1):
        raise InputError(
            f"{table.name} does not show which of {listing(map(repr, constant + rivals))} holds the "
            "annotators' answers, and which the tasks' own data. Choose one of them with --question."
        )
    return fitting if label else headers


def _flat_answers(row: Row, questions: list[str], times: dict[str, datetime]) -> Iterator[Answer]:
    if not (row["annotation_id"] or row.value("annotator")):
        return
    by, comment = _person(row.value("annotator")), "\n".join(as_texts(row.value("comment")))
    seconds, created = as_number(row["lead_time"]), times.get(row["updated_at"]) or as_time(row["created_at"])
    for question in questions:
        if values := _flat_values(row.cells.get(question)):
            answer = Answer(by, values, question, comment=comment, seconds=seconds, created=created)
            answer.lowest_number = int(_STARS.match(str(row.cells[question])) is not None)
            yield answer


def _flat_values(cell: Any) -> list[str]:
    if isinstance(cell, str) and cell.startswith(('{"', '[{"')):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            return [cell]
    parts = (_chosen(part) if isinstance(part, dict) else as_texts(part) for part in as_list(cell))
    return [text for part in parts for text in part]
