"""The tags and evidence spans in a table of labels, in the columns that our exports give them."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.readers.pairs.records import Answer
from alignment_engine.readers.tabular.rows import Row, Table


def has_marks(table: Table) -> bool:
    """In other people's tables, a column called tags means something else. A block's tags are no pair's."""
    is_ours = "campaign" in table and ("standing" in table or "decided_by" in table) and "block" not in table
    return "spans_a" in table or "spans_b" in table or (is_ours and "tags" in table)


def add_marks(answer: Answer, row: Row) -> None:
    answer.tags = _list_in(row, "tags", '["hard"]', lambda tag: isinstance(tag, str))
    for side in "ab":
        if (spans := _list_in(row, f"spans_{side}", "[[0, 5]]", _is_span)) is not None:
            words = _list_in(row, f"evidence_{side}", '["words"]', lambda text: isinstance(text, str)) or []
            words = words if len(words) == len(spans) else [None] * len(spans)
            found = [[side, *span, text] for span, text in zip(spans, words, strict=True)]
            answer.spans = [*(answer.spans or ()), *found]


def _is_span(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(type(number) is int for number in value)


def _list_in(row: Row, column: str, example: str, fits: Callable[[Any], bool]) -> list[Any] | None:
    value = row.value(column) if column in row.table else None
    if value is None or value == "":
        return None
    with suppress(ValueError, RecursionError):
        value = json.loads(value) if isinstance(value, str) else value
    if not isinstance(value, list) or not all(map(fits, value)):
        raise InputError(f"{row.where}: {column} must be a list such as {example}.")
    return value
