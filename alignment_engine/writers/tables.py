"""Tables as files, streamed: memory does not grow with the number of rows."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple

from alignment_engine.errors import InputError
from alignment_engine.writers.cells import as_json, as_text, escape_formula, one_line
from alignment_engine.writers.dataset import Row, encoded
from alignment_engine.writers.xlsx import write_xlsx

Rows = Iterable[Row]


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


def terminal_table(columns: Sequence[str], rows: Rows) -> str:
    """A table as aligned columns of text, with numbers to the right."""

    def shown(value: Any) -> str:
        return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else one_line(str(value))

    rows = list(rows)
    lines = [list(columns), *([shown(row[column]) for column in columns] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    sides = ["<" if rows and isinstance(rows[0][column], str) else ">" for column in columns]
    template = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    return "\n".join(template.format(*line).rstrip() for line in lines)


def _write_jsonl(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    return encoded(as_json({column: row.get(column) for column in columns}) for row in rows)


def _write_delimited(delimiter: str, columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    # `writerow` returns what its file's `write` does, so with this file it returns the line.
    line = csv.writer(SimpleNamespace(write=str), delimiter=delimiter).writerow
    table = chain([columns], (map(row.get, columns) for row in rows))
    cells = (
        [escape_formula(cell) if isinstance(cell, str) else as_text(cell) for cell in row] for row in table
    )
    return encoded(map(line, cells), end="")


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
