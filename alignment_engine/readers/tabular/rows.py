"""A table as every format gives it: named columns, and rows that know their line."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from alignment_engine.errors import InputError


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """What is left of a header without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\u2010-\u2015\u200b\ufeff]+", "", header).casefold()


def cell_text(value: Any) -> str:
    """A cell as text. Spreadsheets and data frames turn the id 7 into 7.0."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None else str(value)


@dataclass(slots=True)
class Row:
    """`row["segment_id"]` is that cell's trimmed text however its header is spelled, or empty."""

    table: "Table" = field(repr=False, compare=False)
    line: int  # from 1; a sheet's row number, or the position in a JSON list
    cells: dict[str, Any]  # by the file's own headers
    sheet: str = ""

    @property
    def where(self) -> str:
        sheet = f", sheet {self.sheet!r}" if self.sheet else ""
        return f"{self.table.name}{sheet}, {self.table.unit} {self.line}"

    def value(self, column: str) -> Any:
        """The cell as the file typed it, which in JSON may be a list or an object."""
        return self.cells.get(self.table.header(column))

    def __getitem__(self, column: str) -> str:
        value = self.value(column)
        if isinstance(value, list | dict):
            raise InputError(
                f"{self.where}: {self.table.header(column)!r} holds a list or an object. "
                "It must be one text or number."
            )
        return cell_text(value)


@dataclass(slots=True)
class Table:
    """The rows of one file."""

    name: str
    format: str
    unit: str = "line"  # what `Row.line` counts
    encoding: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _headers: dict[str, str] = field(default_factory=dict, repr=False)

    def add_column(self, header: str) -> None:
        self.columns.append(header)
        self._headers.setdefault(header_key(header), header)

    def header(self, column: str) -> str:
        """The file's own spelling of that column, or an empty string if it has none."""
        return self._headers.get(header_key(column), "")

    def __contains__(self, column: str) -> bool:
        return bool(self.header(column))

    def assign(self, column: str, header: str) -> None:
        """Make `column` another name for `header`, or for no column if that is empty."""
        self._headers[header_key(column)] = header

    def assign_first(self, column: str, others: Iterable[str]) -> None:
        """Let the first of `others` that is here stand for `column`, unless it is assigned already."""
        if header_key(column) not in self._headers:
            self.assign(column, next((self.header(other) for other in others if other in self), ""))

    def describe_columns(self) -> str:
        return listing(repr(column[:40]) for column in self.columns)


def listing(items: Iterable[str], limit: int = 12) -> str:
    """A list for a message, cut short if it is long."""
    found = list(items)
    return ", ".join(found[:limit]) + (f" and {len(found) - limit:,} more" if len(found) > limit else "")
