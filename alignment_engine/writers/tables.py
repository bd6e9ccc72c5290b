"""Tables as files, streamed: memory does not grow with the number of rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from alignment_engine.errors import InputError
from alignment_engine.writers.cells import one_line
from alignment_engine.writers.dataset import Row
from alignment_engine.writers.lines import write_delimited, write_jsonl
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


TABLE_FORMATS = {
    "jsonl": TableFormat(write_jsonl, "jsonl", "application/x-ndjson; charset=utf-8", "JSON Lines"),
    "csv": TableFormat(partial(write_delimited, ","), "csv", "text/csv; charset=utf-8", "CSV"),
    "tsv": TableFormat(
        partial(write_delimited, "\t"), "tsv", "text/tab-separated-values; charset=utf-8", "TSV"
    ),
    "xlsx": TableFormat(
        write_xlsx, "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "Excel"
    ),
}
