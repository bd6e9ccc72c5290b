"""A table with a row per block, such as our own `blocks` export."""

import ast
import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.readers.alignments.documents import Documents, FoundBlock, shortened
from alignment_engine.readers.pairs.values import is_true
from alignment_engine.readers.tabular.rows import Row, Table, cell_text

REQUIRED = ("left", "right")
OPTIONAL = ("text_left", "text_right", "shape", "label", "tags", "decided_by", "annotator", "by_model")
ALIASES = {"annotator": ("rater", "coder")}

_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\['\\])*+'|"(?:[^"\\\n]|\\["\\])*+\"""")
_SEPARATORS = ("|", ";", ",", None)


def table_blocks(table: Table, documents: Documents) -> Iterator[FoundBlock]:
    has_names = any(row["annotator"] for row in table.rows)
    for row in table.rows:
        left, right = (ids_in(row, side, documents.segments) for side in REQUIRED)
        for keys, side in ((left, "left"), (right, "right")):
            if text := row[f"text_{side}"]:
                if not keys:
                    raise InputError(f"{row.where}: there is a {side} text but no {side} id. Add the id.")
                documents.check_texts(row.where, keys, [text])
        if has_names and not row["annotator"]:
            raise InputError(f"{row.where}: the annotator is missing. Name one in every row.")
        block = Block(left, right, row["label"] or None, _tags(row))
        yield FoundBlock(row.where, block, row["annotator"], is_true(row["by_model"]))


def listed(where: str, name: str, value: Any) -> tuple[str, ...]:
    """The texts in a list, or in one that JSON, Python or numpy wrote out."""
    items = value
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            items = json.loads(value)
        if items is value and re.fullmatch(r"\[[\s,]*\]", _QUOTED.sub("", value)):
            items = [ast.literal_eval(item) for item in _QUOTED.findall(value)]
    if not isinstance(items, list) or not all(type(item) in (str, int, float) for item in items):
        raise InputError(f'{where}: {name} is {shortened(str(value))}. Write a list, as in ["a", "b"].')
    return tuple(item if isinstance(item, str) else cell_text(item) for item in items)


def ids_in(row: Row, column: str, known: Container[str]) -> tuple[str, ...]:
    """A list, one id, or ids with a separator between them."""
    value = row.value(column)
    if isinstance(value, list | dict):
        return listed(row.where, column, value)
    if not (text := row[column]) or text in known:
        return (text,) if text else ()
    if text.startswith("["):
        return listed(row.where, column, text)
    splits = [tuple(filter(None, map(str.strip, text.split(separator)))) for separator in _SEPARATORS]
    matching = (keys for keys in splits if keys and all(key in known for key in keys))
    # With no match, the check of the block names the first id that is unknown.
    return next(matching, next((keys for keys in splits[:-1] if len(keys) > 1), (text,)))


def _tags(row: Row) -> tuple[str, ...]:
    value = row.value("tags")
    if isinstance(value, list | dict) or row["tags"].startswith("["):
        return listed(row.where, "tags", value)
    return tuple(filter(None, map(str.strip, re.split("[|;,]", row["tags"]))))
