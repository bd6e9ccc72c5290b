"""Excel and OpenDocument spreadsheets."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.decoding import is_damaged, repair, repair_warning, unix_lines
from alignment_engine.readers.tabular.grid import (
    HEADER_SEARCH_ROWS,
    Layout,
    Record,
    add_rows,
    find_header,
    numbered_header,
    warn_of_title,
)
from alignment_engine.readers.tabular.rows import Table, cell_text, listing

_OVERFLOW_HEADER = ["sheet", "row", "column", "continued"]
_CELL = re.compile(rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Za-z]+)(\d{1,12})["'][^<>/]{0,200}>""")


def read_sheets(data: bytes, name: str, format: str, layout: Layout) -> Table:
    """The rows of every visible sheet that has the wanted columns, or of the sheet that `layout` names."""
    table = Table(name, format, unit="row")
    try:
        if data.startswith(b"PK"):
            _check_extent(data, name)
        sheets = dict(_sheets(data, table, layout))
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust parser is not an Exception
        if "password" in str(error).lower():
            raise InputError(f"{name} is encrypted. Save a copy with no password, and import that.") from None
        raise InputError(f"{name} is a damaged spreadsheet. Open it and save it again.") from error
    _join_long_texts(sheets)
    headers = {
        sheet: find_header(records[:HEADER_SEARCH_ROWS], layout.wanted) for sheet, records in sheets.items()
    }
    most = max((found for _, found in headers.values()), default=0)
    chosen = [sheet for sheet, (_, found) in headers.items() if found == most][: None if most else 1]
    for sheet in chosen:
        records, label = sheets[sheet], sheet if len(sheets) > 1 else ""
        if layout.header:
            position = headers[sheet][0]
            warn_of_title(table, records[:position], records[position][0])
            add_rows(table, records[position], records[position + 1 :], layout, label)
        else:
            add_rows(table, numbered_header(len(records[0][1])), records, layout, label)
    if len(sheets) > 1:
        table.warnings.append(
            f"{name}: of the sheets {listing(map(repr, sheets))}, this reads {listing(map(repr, chosen))}. "
            "Choose another with --sheet."
        )
    return table


def _sheets(data: bytes, table: Table, layout: Layout) -> Iterator[tuple[str, list[Record]]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if layout.sheet and layout.sheet not in workbook.sheet_names:
        names = listing(map(repr, workbook.sheet_names))
        raise InputError(f"{table.name} has no sheet {layout.sheet!r}. Its sheets are {names}.")
    for about in workbook.sheets_metadata:
        shown = about.name == layout.sheet if layout.sheet else about.visible == SheetVisibleEnum.Visible
        if not shown or about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        # A document's name is often merged down the side of its rows.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for cells in grid[top + 1 : bottom + 1]:
                if left < len(cells):
                    cells[left] = grid[top][left]
        records: list[Record] = []
        for number, cells in enumerate(grid, 1):
            texts = [_as_text(cell) for cell in cells]
            if any(map(is_damaged, texts)):
                table.warnings.append(repair_warning(f"{table.name}, row {number}"))
                texts = [repair(text) for text in texts]
            if any(text.strip() for text in texts):
                records.append((number, texts))
        if records:
            yield about.name, records


def _join_long_texts(sheets: dict[str, list[Record]]) -> None:
    """Our own workbooks carry on a text that is too long for one cell in a sheet of its own."""
    overflows = [name for name, records in sheets.items() if records[0][1] == _OVERFLOW_HEADER]
    rests = [cells for name in overflows for _, cells in sheets.pop(name)[1:]]
    rows = (
        {(name, str(n)): cells for name, records in sheets.items() for n, cells in records} if rests else {}
    )
    for sheet, number, column, rest in rests:
        cells = rows.get((sheet, number))
        if isinstance(cells, list) and column in (header := sheets[sheet][0][1]):
            cells[header.index(column)] += rest


def _as_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return unix_lines(cell) if isinstance(cell, str) else cell_text(cell)


def _check_extent(data: bytes, name: str) -> None:
    """The parser allocates the whole rectangle, so one stray cell far away would exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        for part in package.namelist():
            if not part.endswith(".xml"):
                continue
            last_row, last_column, tail = 0, b"", b""
            with package.open(part) as stream:
                while chunk := stream.read(limits.MEGABYTE):
                    for column, row in _CELL.findall(tail + chunk):
                        last_row = max(last_row, int(row))
                        if (len(column), column) > (len(last_column), last_column):
                            last_column = column
                    tail = chunk[-500:]
            width = 0
            for letter in last_column[:8].upper():
                width = width * 26 + letter - ord("A") + 1
            if width * last_row > limits.SHEET_CELLS:
                raise InputError(
                    f"{name}: a sheet reaches column {last_column[:8].decode()} and row {last_row:,}, "
                    f"over the limit of {limits.SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
                )
