"""Argilla 2's records, nested or flattened."""

from collections.abc import Iterator
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.readers.pairs.records import Answer, Item, PairOptions, is_nested, nested_rows
from alignment_engine.readers.pairs.values import as_dict, as_list, as_number, as_texts
from alignment_engine.readers.tabular.rows import Row, Table, cell_text


def matches(table: Table) -> bool:
    return is_nested(table, "fields") or bool(_flat_questions(table))


def read(table: Table, options: PairOptions) -> list[Item]:
    nested = is_nested(table, "fields")
    questions = [] if nested else _flat_questions(table)
    items, without_status = [], 0
    fields = nested_rows(table.rows, "fields") if nested else table.rows
    for shown, row in zip(fields, table.rows, strict=True):
        responses = {q: _flat_responses(row, q) for q in questions} or as_dict(row.value("responses"))
        suggestions = {q: _flat_suggestion(row, q) for q in questions} or as_dict(row.value("suggestions"))
        given = [(q, as_dict(response)) for q, listed in responses.items() for response in as_list(listed)]
        without_status += sum(not response.get("status") for _, response in given)
        items.append(Item(shown, [*_submitted(given), *_suggested(suggestions)]))
    if without_status:
        table.warnings.append(
            f"{table.name} does not say whether its responses were submitted, so drafts may be among them. "
            "A flattened export says so."
        )
    return items


def _flat_questions(table: Table) -> list[str]:
    parts = (header.rpartition(".") for header in table.columns)
    return list(dict.fromkeys(q for q, _, ending in parts if q and ending in ("responses", "suggestion")))


def _flat_responses(row: Row, question: str) -> list[dict[str, Any]]:
    values, users, statuses = (row.value(f"{question}.responses{part}") for part in ("", ".users", ".status"))
    if not values:
        return []
    statuses = statuses or [None] * len(as_list(values))
    if not all(isinstance(part, list) and len(part) == len(values) for part in (values, users, statuses)):
        raise InputError(
            f"{row.where}: the responses to {question!r} are not lists with one user for each. "
            "Export the records as JSON or JSON Lines."
        )
    return [{"value": v, "user_id": u, "status": s} for v, u, s in zip(values, users, statuses, strict=True)]


def _flat_suggestion(row: Row, question: str) -> dict[str, Any]:
    parts = {"value": "", "score": ".score", "agent": ".agent"}
    return {key: row.value(f"{question}.suggestion{part}") for key, part in parts.items()}


def _submitted(responses: list[tuple[str, dict[str, Any]]]) -> Iterator[Answer]:
    for question, response in responses:
        if response.get("status") in (None, "", "submitted") and (values := as_texts(response.get("value"))):
            yield Answer(cell_text(response.get("user_id")) or "annotator-unknown", values, question)


def _suggested(suggestions: dict[str, Any]) -> Iterator[Answer]:
    for question, suggestion in suggestions.items():
        if values := as_texts(as_dict(suggestion).get("value")):
            agent, score = cell_text(suggestion.get("agent")) or "model", as_number(suggestion.get("score"))
            yield Answer(agent, values, question, is_prediction=True, score=score)
