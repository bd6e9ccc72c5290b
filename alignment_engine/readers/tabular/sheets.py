"""Excel and OpenDocument spreadsheets."""

import datetime
import io
from collections.abc import Iterator
from itertools import count
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from alignment_engine.errors import InputError
from alignment_engine.readers.decoding import is_damaged, repair, repair_warning, unix_lines
from alignment_engine.readers.tabular import grid
from alignment_engine.readers.tabular.grid import RawRow, TableHints
from alignment_engine.readers.tabular.rows import Table, cell_text, listing
from alignment_engine.readers.tabular.sheet_sizes import safe_to_parse

_OVERFLOW_HEADER = ["sheet", "row", "column", "continued"]


def read_sheets(table: Table, data: bytes, hints: TableHints) -> None:
    """Add the rows of every visible sheet that has the wanted columns, or of the sheet that `hints` names."""
    name, table.unit = table.name, "row"
    try:
        sheets = dict(_sheets(data, table, hints))
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust parser is not an Exception
        if "password" in str(error).lower():
            raise InputError(f"{name} is encrypted. Save a copy with no password, and import that.") from None
        raise InputError(f"{name} is a damaged spreadsheet. Open it and save it again.") from error
    _join_long_texts(sheets)
    first_rows = {sheet: rows[: grid.HEADER_SEARCH_ROWS] for sheet, rows in sheets.items()}
    headers = {sheet: grid.find_header(rows, hints.wanted) for sheet, rows in first_rows.items()}
    best_count = max((found for _, found in headers.values()), default=0)
    best = [sheet for sheet, (_, found) in headers.items() if found == best_count]
    chosen = best if best_count else best[:1]
    for sheet in chosen:
        header = grid.take_header(table, sheets[sheet], headers[sheet][0], hints)
        body = [(number, cells) for number, cells in sheets[sheet] if number > header[0]]
        grid.add_rows(table, header, body, hints, sheet if len(sheets) > 1 else "")
    if len(sheets) > 1:
        table.warnings.append(
            f"{name}: of the sheets {listing(map(repr, sheets))}, this reads {listing(map(repr, chosen))}. "
            "Choose another with --sheet."
        )


def _sheets(data: bytes, table: Table, hints: TableHints) -> Iterator[tuple[str, list[RawRow]]]:
    data, row_numbers = safe_to_parse(data, table.name)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if hints.sheet and hints.sheet not in workbook.sheet_names:
        names = listing(map(repr, workbook.sheet_names))
        raise InputError(f"{table.name} has no sheet {hints.sheet!r}. Its sheets are {names}.")
    for info in workbook.sheets_metadata:
        shown = info.name == hints.sheet if hints.sheet else info.visible == SheetVisibleEnum.Visible
        if not shown or info.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(info.name)
        values: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        # A document's name is often merged down the side of its rows.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for cells in values[top + 1 : bottom + 1]:
                if left < len(cells):
                    cells[left] = values[top][left]
        rows: list[RawRow] = []
        for number, cells in zip(row_numbers.get(info.name, count(1)), values, strict=False):
            if cells.count("") == len(cells):
                continue
            texts = [_as_text(cell) for cell in cells]
            if any(map(is_damaged, texts)):
                table.warnings.append(repair_warning(f"{table.name}, row {number}"))
                texts = [repair(text) for text in texts]
            if any(text.strip() for text in texts):
                rows.append((number, texts))
        if rows:
            yield info.name, rows


def _join_long_texts(sheets: dict[str, list[RawRow]]) -> None:
    """Rejoin texts too long for one cell, which our XLSX export continues in an extra sheet."""
    overflows = [name for name, rows in sheets.items() if rows[0][1] == _OVERFLOW_HEADER]
    continuations = [cells for name in overflows for _, cells in sheets.pop(name)[1:]]
    if not continuations:
        return
    by_number = {(name, str(number)): cells for name, rows in sheets.items() for number, cells in rows}
    for sheet, number, column, continuation in continuations:
        cells = by_number.get((sheet, number))
        if cells and column in (header := sheets[sheet][0][1]):
            cells[header.index(column)] += continuation


def _as_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return unix_lines(cell) if isinstance(cell, str) else cell_text(cell)
