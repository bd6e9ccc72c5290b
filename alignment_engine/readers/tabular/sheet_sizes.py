"""Keep a small workbook from filling memory. Its parser allocates every cell up to the farthest filled one.

An XLSX sheet that is mostly empty is rewritten without its gaps. One that is still too large is refused.
"""

import io
import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from typing import IO, NamedTuple

from lxml import etree

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.written.xml_trees import Element, Package, attribute

_CELL = re.compile(rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Za-z]+)(\d{1,12})["'][^<>/]{0,200}>""")
_CELL_WITHOUT_PLACE = re.compile(rb"<(?:\w+:)?c(?:\s(?![^<>]*\br=)[^<>]*)?>")
_SMALL_SHEET_CELLS = 200_000  # up to this size, gaps cost too little to matter
_NEAR_COLUMNS = 52  # gaps among these stay, as a column with no header is named by its number
_BYTES_PER_CELL = 40  # in the parser, and in the rows that it gives


class Workbook(NamedTuple):
    data: bytes
    row_numbers: dict[str, list[int]]  # for each rewritten sheet, the numbers that its rows had


def safe_to_parse(data: bytes, name: str) -> Workbook:
    """The workbook in a form that the parser can hold, or a refusal."""
    if not data.startswith(b"PK"):  # the old Excel format is small by design
        return Workbook(data, {})
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if "content.xml" in package.namelist():
            _check_opendocument(package.open("content.xml"), name)
        parts = [part for part in package.namelist() if part.endswith(".xml")]
        sparse = [part for part in parts if _may_be_sparse(package.open(part), name)]
        if not sparse:
            return Workbook(data, {})
        titles, row_numbers, rewritten = _sheet_titles(data, name), {}, io.BytesIO()
        with zipfile.ZipFile(rewritten, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for part in package.namelist():
                if part in sparse:
                    with copy.open(part, "w") as target:
                        row_numbers[titles.get(part.lower(), "")] = _close_gaps(package, part, target, name)
                else:
                    copy.writestr(part, package.read(part))
    return Workbook(rewritten.getvalue(), row_numbers)


def _check_size(cells: int, stored_cells: int, name: str) -> None:
    """`cells` is rows times columns, and `stored_cells` how many of them the file spells out."""
    limit = min(max(100 * stored_cells, limits.MAX_SPARSE_SHEET_CELLS), limits.MAX_SHEET_CELLS)
    if cells > limit:
        which = "" if limit == limits.MAX_SHEET_CELLS else " for a sheet that holds so little"
        raise InputError(
            f"{name} spans {cells:,} cells, over the limit of {limit:,}{which}. "
            "Delete stray or repeated cells, or save it as CSV."
        )
    limits.check_memory(_BYTES_PER_CELL * cells)


def _elements(stream: IO[bytes], *names: str) -> Iterator[Element]:
    """Each element of these names, in any namespace. It is dropped from memory after its turn."""
    for _, element in etree.iterparse(
        stream, tag=[f"{{*}}{name}" for name in names], huge_tree=True, resolve_entities=False
    ):
        yield element
        element.clear()
        if (parent := element.getparent()) is not None:
            del parent[: parent.index(element)]


def _check_opendocument(content: IO[bytes], name: str) -> None:
    """Here one element can stand for a million rows or cells, and the parser holds all sheets at once."""
    earlier_cells = stored_cells = characters = row = height = width = 0
    for element in _elements(content, "table-row", "table"):
        if etree.QName(element).localname == "table":
            earlier_cells += height * width
            row = height = width = 0
            continue
        rows, column = _repeats(element, "number-rows-repeated"), 0
        row += rows
        for cell in element:
            columns = _repeats(cell, "number-columns-repeated")
            column += columns
            if len(cell) or any(
                key.endswith(("value", "value-type", "formula")) for key in map(str, cell.attrib)
            ):
                height, width, stored_cells = row, max(width, column), stored_cells + 1
                spaces = sum(_repeats(run, "c") for run in cell.iter("{*}s"))
                characters += rows * columns * (spaces + sum(map(len, cell.itertext())))
    _check_size(earlier_cells, stored_cells, name)
    if characters > limits.MAX_OFFICE_XML_BYTES:
        raise InputError(
            f"{name} repeats its cells to {limits.megabytes(characters)} of text, over the limit of "
            f"{limits.megabytes(limits.MAX_OFFICE_XML_BYTES)}. Delete the repeated cells, or split it."
        )
    limits.check_memory(2 * characters)


def _repeats(element: Element, name: str) -> int:
    return max(int(attribute(element, name) or 1), 1)


def _may_be_sparse(part: IO[bytes], name: str) -> bool:
    """Whether an XLSX part needs a closer look. Nearly every file ends here, so it does not parse the XML."""
    count, last_row, columns, tail = 0, 0, {b"A"}, b""
    while chunk := part.read(limits.MEGABYTE):
        if _CELL_WITHOUT_PLACE.search(tail + chunk):
            return True
        if cells := _CELL.findall(tail + chunk):
            count += len(cells)
            last_row = max(last_row, *(int(row) for _, row in cells))
            columns.update(column for column, _ in cells)
        tail = chunk[-500:]
    area = last_row * max(_column_number(column[:8].decode()) for column in columns)
    if area > max(_SMALL_SHEET_CELLS, 10 * count):
        return True
    _check_size(area, count, name)
    return False


def _sheet_titles(data: bytes, name: str) -> dict[str, str]:
    """Each sheet's title, by the name of its part in lower case."""
    try:
        package = Package(data, "XLSX")
        parts, sheets = (
            package.relationships("xl/workbook.xml"),
            package.part("xl/workbook.xml").iter("sheet"),
        )
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return {parts[attribute(sheet, "id")][1].lower(): sheet.get("name", "") for sheet in sheets}


def _close_gaps(package: zipfile.ZipFile, part: str, target: IO[bytes], name: str) -> list[int]:
    """Write the sheet with only its filled rows and columns, and return those rows' numbers."""
    filled_rows, filled_columns, count = set(), set(), 0
    for row, column, _ in _filled_cells(package.open(part)):
        filled_rows.add(row)
        filled_columns.add(column)
        count += 1
    near = range(1, max((column for column in filled_columns if column <= _NEAR_COLUMNS), default=0))
    rows, columns = sorted(filled_rows), sorted(filled_columns.union(near))
    _check_size(len(rows) * len(columns), count, name)

    def place(row: int, column: int) -> str:
        return f"{_column_letters(bisect_right(columns, column))}{bisect_right(rows, row)}"

    # Each cell names its place, so one row element can hold them all.
    target.write(b"<worksheet><sheetData><row>")
    for row, column, cell in _filled_cells(package.open(part)):
        cell.set("r", place(row, column))
        target.write(etree.tostring(cell, with_tail=False))
    target.write(b"</row></sheetData><mergeCells>")
    for element in _elements(package.open(part), "row", "mergeCell"):
        corners = [_row_and_column(corner) for corner in element.get("ref", "").split(":") if corner]
        if corners and corners[0][0] in filled_rows and corners[0][1] in filled_columns:
            target.write(f'<mergeCell ref="{place(*corners[0])}:{place(*corners[-1])}"/>'.encode())
    target.write(b"</mergeCells></worksheet>")
    return rows


def _filled_cells(sheet: IO[bytes]) -> Iterator[tuple[int, int, Element]]:
    """Each cell with its row and column, from 1. A row or cell that names no place follows the one before."""
    row = 0
    for element in _elements(sheet, "row"):
        row, column = int(element.get("r", row + 1)), 0
        for cell in element.iterchildren("{*}c"):
            row, column = _row_and_column(place) if (place := cell.get("r")) else (row, column + 1)
            if len(cell):
                yield row, column, cell


def _row_and_column(place: str) -> tuple[int, int]:
    letters = place.rstrip("0123456789")
    return int(place[len(letters) :]), _column_number(letters)


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _column_letters(number: int) -> str:
    return _column_letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""
