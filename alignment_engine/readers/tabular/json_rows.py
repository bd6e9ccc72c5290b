"""JSON and JSON Lines as tables."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.decoding import is_damaged, repair, repair_warning, unix_lines
from alignment_engine.readers.tabular.grid import TableHints
from alignment_engine.readers.tabular.rows import Row, Table, header_key

_SPACE = re.compile(r"[\s\ufeff]*")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*(\{\s*["}]|"[^\n]*"\s*[,\]]|\]\s*$))')
_TOO_DEEP = f"the JSON is nested more than {limits.MAX_JSON_DEPTH} levels deep. Flatten it."


def looks_like_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def _json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its first line. JSON has one, and JSON Lines has many."""
    decoder = json.JSONDecoder(object_pairs_hook=_object_without_conflicts, strict=False)
    position, counted, line = 0, 0, 1
    while (gap := _SPACE.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # In JSON Lines the parser notices an unfinished line only on the next one.
            one_per_line = text.startswith("{", start) and text.startswith("{", text.find("\n", start) + 1)
            where = line if one_per_line or (line > 1 and error.pos == len(text)) else error.lineno
            cause = error.msg.removesuffix(" starting at").removesuffix(" at")
            raise InputError(
                f"{name}, line {where}: this is not valid JSON ({cause[0].lower()}{cause[1:]}). Correct it."
            ) from None
        except RecursionError:
            raise InputError(f"{name}, line {line}: {_TOO_DEEP}") from None
        except ValueError as error:
            raise InputError(f"{name}, line {line}: {error}") from None
        yield line, value


def read_json(table: Table, text: str, hints: TableHints) -> None:
    values = list(_json_values(text, table.name))
    table.format = "jsonl"
    if len(values) == 1 and (items := _rows_in(values[0][1], hints)) is not None:
        table.format, table.unit = "json", "item"
        values = list(enumerate(items, 1))
    known: set[str] = set()
    values.reverse()  # each is freed as soon as it has become a row
    while values:
        line, value = values.pop()
        row = Row(table, line, {})
        if isinstance(value, str):
            value = {"text": value}
        if not isinstance(value, dict):
            raise InputError(f'{row.where}: each row must be an object, such as {{"text": "Rain fell."}}.')
        value = _storable(value, row, 0)
        for key, cell in value.items():
            # Rows may spell one key differently, unless a single row holds both spellings.
            header = table.header(key) if table.header(key) not in value else ""
            header = header or key
            if header not in known:
                known.add(header)
                table.add_column(header)
            row.cells[header] = cell
        if row.cells:
            table.rows.append(row)


def _object_without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise ValueError(f"the key {key!r} has two values in one object. Remove one of them.")
    return found


def _rows_in(value: Any, hints: TableHints) -> list[Any] | None:
    """The rows of a JSON file, in the shapes that scripts and data frames write. None if it is one row."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    columns, data, cells = value.get("columns"), value.get("data"), list(value.values())
    if isinstance(columns, list) and isinstance(data, list) and _all_are(data, list, len(columns)):
        return [dict(zip(map(str, columns), row, strict=True)) for row in data]
    if wanted_keys := [key for key in value if header_key(key) in hints.wanted]:
        if isinstance(cells[0], list) and _all_are(cells, list, len(cells[0])):
            return [dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True)]
        if _all_are(cells, dict) and all(cell.keys() == cells[0].keys() for cell in cells):
            return [{key: column[index] for key, column in value.items()} for index in cells[0]]
    elif cells and _all_are(cells, dict) and all("text" in map(header_key, cell) for cell in cells):
        return [{"segment_id": key} | row for key, row in value.items()]
    lists = [cell for cell in cells if cell and isinstance(cell, list) and _all_are(cell, dict)]
    tables = [rows for rows in lists if any(header_key(key) in hints.wanted for key in rows[0])] or lists
    if isinstance(value.get("text"), str) or len(tables) != 1:
        return None
    # A document's name or group may be given once, beside the list of rows.
    shared = {key: value[key] for key in wanted_keys if not isinstance(value[key], list | dict)}
    return [shared | row for row in tables[0]]


def _all_are(values: list[Any], kind: type[list[Any] | dict[str, Any]], length: int | None = None) -> bool:
    return all(isinstance(value, kind) and length in (None, len(value)) for value in values)


def _storable(value: Any, row: Row, depth: int) -> Any:
    """The value without NULs, half characters, NaN or infinity, which cannot be stored or exported."""
    if isinstance(value, str):
        if is_damaged(value):
            row.table.warnings.append(repair_warning(row.where))
            value = repair(value)
        return unix_lines(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if depth > limits.MAX_JSON_DEPTH:
        raise InputError(f"{row.where}: {_TOO_DEEP}")
    if isinstance(value, list):
        return [_storable(item, row, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_storable(key, row, depth): _storable(item, row, depth + 1) for key, item in value.items()}
    return value
