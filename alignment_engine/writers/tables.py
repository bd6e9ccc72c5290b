"""Tables as files, streamed: memory does not grow with the number of rows."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from alignment_engine.errors import InputError
from alignment_engine.writers.cells import as_json, as_text, guarded, utf8
from alignment_engine.writers.xlsx import write_xlsx

Rows = Iterable[Mapping[str, Any]]

_CHUNK = 64 * 1024


class TableFormat(NamedTuple):
    write: Callable[[Sequence[str], Rows], Iterator[bytes]]
    extension: str
    content_type: str
    title: str


def write_table(name: str, columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """The bytes of a table in the format `name`. A column that a row lacks is left empty."""
    if name not in TABLE_FORMATS:
        raise InputError(f"{name!r} is not a table format. Choose one of: {', '.join(TABLE_FORMATS)}.")
    return TABLE_FORMATS[name].write(columns, rows)


def _write_jsonl(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    buffer = io.StringIO()
    for row in rows:
        buffer.write(as_json({column: row.get(column) for column in columns}) + "\n")
        if buffer.tell() > _CHUNK:
            yield _drain(buffer)
    yield _drain(buffer)


def _write_delimited(delimiter: str, columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter)
    writer.writerow(map(guarded, columns))
    for row in rows:
        cells = map(row.get, columns)
        writer.writerow([guarded(cell) if isinstance(cell, str) else as_text(cell) for cell in cells])
        if buffer.tell() > _CHUNK:
            yield _drain(buffer)
    yield _drain(buffer)


def _drain(buffer: io.StringIO) -> bytes:
    text = buffer.getvalue()
    buffer.seek(0)
    buffer.truncate()
    return utf8(text)


TABLE_FORMATS = {
    "jsonl": TableFormat(_write_jsonl, "jsonl", "application/x-ndjson; charset=utf-8", "JSON Lines"),
    "csv": TableFormat(partial(_write_delimited, ","), "csv", "text/csv; charset=utf-8", "CSV"),
    "tsv": TableFormat(
        partial(_write_delimited, "\t"), "tsv", "text/tab-separated-values; charset=utf-8", "TSV"
    ),
    "xlsx": TableFormat(
        write_xlsx, "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "Excel"
    ),
}
