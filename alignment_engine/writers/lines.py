"""Rows as lines of JSON or of delimited text.

They are encoded a column at a time, since a column's values mostly repeat and are of one type. That takes a
quarter of the time of encoding each row, and gives the same text.
"""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from json.encoder import encode_basestring
from operator import itemgetter
from types import NoneType, SimpleNamespace
from typing import Any

from alignment_engine.writers.cells import (
    any_formula,
    as_json,
    as_text,
    escape_formula,
    escape_line_ends,
    utf8,
)
from alignment_engine.writers.dataset import Row

# Turns values into cells. It is told their type if all have the same plain one, and otherwise `object`.
Encoder = Callable[[list[Any], type], Iterable[str]]

_CHUNK_ROWS = 500


def write_jsonl(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    names = list(dict.fromkeys(columns))
    starts = [f"{', ' if index else '{'}{as_json(name)}: " for index, name in enumerate(names)]
    return (utf8(escape_line_ends(text)) for text in _chunks(names, rows, _json_cells, starts, "}\n"))


def _json_cells(values: list[Any], kind: type) -> Iterable[str]:
    if kind is str:
        return map(encode_basestring, values)
    return json.dumps(values)[1:-1].split(", ") if kind in (int, float) else map(as_json, values)


def write_delimited(delimiter: str, columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    # `writerow` returns what its file's `write` does, so with this file it returns the line.
    line = csv.writer(SimpleNamespace(write=str), delimiter=delimiter).writerow
    is_alone = len(columns) == 1  # then an empty cell is quoted, or its line would be blank

    def cell(value: Any) -> str:
        text = escape_formula(value) if isinstance(value, str) else as_text(value)
        return line([text]).removesuffix("\r\n") if text or is_alone else ""

    def cells(values: list[Any], kind: type) -> Iterable[str]:
        if kind is str and not is_alone:
            joined = "".join(values)
            if not any(mark in joined for mark in f'{delimiter}"\r\n') and not any_formula(values):
                return values
        return map(str if kind in (int, float) else cell, values)

    yield utf8(delimiter.join(map(cell, columns)) + "\r\n")
    starts = [delimiter if index else "" for index in range(len(columns))]
    yield from map(utf8, _chunks(columns, rows, cells, starts, "\r\n"))


def _chunks(
    columns: Sequence[str], rows: Iterable[Row], encode: Encoder, starts: Sequence[str], end: str
) -> Iterator[str]:
    """Whole lines, some hundreds at a time. Each cell follows its column's start."""
    rows = iter(rows)
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        fixed, varying = [""], []  # in a line, the two alternate
        for name, start in zip(columns, starts, strict=True):
            cells = _encoded(_column(chunk, name), encode)
            if isinstance(cells, str):
                fixed[-1] += start + cells
            else:
                fixed[-1] += start
                fixed.append("")
                varying.append(cells)
        fixed[-1] += end
        line = [""] * (len(fixed) + len(varying))
        line[::2] = fixed
        parts = line * len(chunk)
        for index, cells in enumerate(varying):
            parts[2 * index + 1 :: len(line)] = cells
        yield "".join(parts)


def _column(rows: list[Row], name: str) -> list[Any]:
    try:
        return list(map(itemgetter(name), rows))
    except KeyError:
        return [row.get(name) for row in rows]


def _encoded(values: list[Any], encode: Encoder) -> str | Iterable[str]:
    """A column's cells, or the one that all of its rows have. Each distinct value is encoded once."""
    try:
        distinct = set(values)
    except TypeError:  # lists or mappings
        return encode(values, object)
    kinds = set(map(type, distinct)) - {NoneType}
    if not kinds <= {str}:  # a set takes 1, 1.0 and True for one value
        kinds = set(map(type, values)) - {NoneType}
    kind = next(iter(kinds), str)
    if len(kinds) > 1 or kind not in (str, int, float, bool):
        return encode(values, object)
    if len(distinct) == len(values) and None not in distinct:
        return encode(values, kind)
    if kind is float and 0 in distinct and len({str(value) for value in values if value == 0}) > 1:
        return encode(values, object)  # a set also takes 0.0 and -0.0 for one
    present = list(distinct - {None})
    cells = dict(zip(present, encode(present, kind), strict=True))
    if None in distinct:
        [cells[None]] = encode([None], object)
    return cells[values[0]] if len(cells) == 1 else map(cells.__getitem__, values)
