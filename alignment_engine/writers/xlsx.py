"""Tables as Excel workbooks, within Excel's limits and with nothing cut off."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from alignment_engine.writers.cells import as_text, utf8
from alignment_engine.writers.columns import TEXTS

MAX_SHEET_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767  # in UTF-16 units

_OVERFLOW_COLUMNS = ("sheet", "row", "column", "continued")
_TEXT_COLUMNS = (*TEXTS, "comment", "continued")


def write_xlsx(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """The table is on the first sheet. Further sheets take the rows, and the ends of texts, that do not fit.

    A workbook is a ZIP that is finished last, so it is built in a temporary folder and then streamed.
    """
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.xlsx")
        with Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})  # equal tables, equal bytes
            table, overflow = _Sheets(book, "Table", columns), _Sheets(book, "Long texts", _OVERFLOW_COLUMNS)
            table.add_sheet()
            for row in rows:
                parts = [_split_cell(row.get(column)) for column in columns]
                table.append([cell[0] for cell in parts])
                for column, cell in zip(columns, parts, strict=True):
                    for rest in cell[1:]:
                        overflow.append([table.sheet.name, table.rows_used, column, rest])
        with path.open("rb") as file:
            yield from iter(lambda: file.read(64 * 1024), b"")


class _Sheets:
    """Rows under one header, on as many sheets as they need."""

    def __init__(self, book: Any, name: str, columns: Sequence[str]) -> None:
        self.book, self.name, self.columns = book, name, columns
        self.sheet: Any = None
        self.sheet_count = self.rows_used = 0

    def add_sheet(self) -> None:
        self.sheet_count += 1
        self.rows_used = 0
        name = self.name if self.sheet_count == 1 else f"{self.name} {self.sheet_count}"
        self.sheet = self.book.add_worksheet(name)
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_row(0, None, self.book.add_format({"bold": True}))
        for index, column in enumerate(self.columns):
            self.sheet.set_column(index, index, 70 if column in _TEXT_COLUMNS else 18)
        self.append(self.columns)

    def append(self, cells: Sequence[Any]) -> None:
        if self.sheet is None or self.rows_used == MAX_SHEET_ROWS:
            self.add_sheet()
        for index, cell in enumerate(cells):
            if isinstance(cell, bool):
                self.sheet.write_boolean(self.rows_used, index, cell)
            elif not isinstance(cell, str):
                self.sheet.write_number(self.rows_used, index, cell)
            elif cell.startswith("<r>") and cell.endswith("</r>"):
                # XlsxWriter would copy this into the file as markup. In pieces, it is escaped.
                self.sheet.write_rich_string(self.rows_used, index, "<", "r", cell[2:])
            elif cell:
                self.sheet.write_string(self.rows_used, index, cell)
        self.rows_used += 1


def _split_cell(value: Any) -> list[Any]:
    """A value in pieces that each fit a cell."""
    if isinstance(value, int | float) and abs(value) < 1e15:  # Excel keeps 15 digits
        return [value]
    text = utf8(as_text(value)).decode()
    if (
        len(text.encode("utf-16-le")) // 2 <= MAX_CELL_LENGTH - 200
    ):  # with room for the markup of rich strings
        return [text]
    step = MAX_CELL_LENGTH // 2 - 100  # fits even if every character takes two units
    return [text[start : start + step] for start in range(0, len(text), step)]
