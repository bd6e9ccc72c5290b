"""CSV and TSV. The separator comes from the header row, since `csv.Sniffer` is often wrong on prose."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.tabular.grid import (
    HEADER_SEARCH_ROWS,
    Layout,
    Record,
    add_rows,
    filled,
    find_header,
    looks_like_names,
    numbered_header,
    warn_of_title,
)
from alignment_engine.readers.tabular.rows import Table

DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SEP_LINE = re.compile(r'\s*"?sep=(.)"?[,;\t]*$', re.I | re.M)
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_GUARDED = re.compile(r"'+[=+\-@\t]")
_UNCLOSED = "a quote that opens in this row is not closed"
_QUOTING_ADVICE = 'Put double quotes around the whole cell, and write a quote inside it as "".'

csv.field_size_limit(limits.FILE_BYTES)


class _Start(NamedTuple):
    """A file's first records under one separator."""

    delimiter: str
    records: list[Record]
    header: int
    names_found: int

    @property
    def width(self) -> int:
        return len(self.records[self.header][1]) if self.records else 0

    @property
    def regular(self) -> bool:
        return all(len(cells) == self.width for _, cells in self.records[self.header :])


def looks_delimited(text: str, layout: Layout) -> str:
    """Whether a file with no telling name is a "csv" or a "tsv". Empty if it is neither."""
    start = _best_start(text[:200_000], layout)
    body = start.records[start.header + 1 :]
    if start.width < 2 or not body or not looks_like_names(start.records[start.header][1]):
        return ""
    titles = start.records[start.header][1]
    fitting = sum(len(cells) == start.width for _, cells in body)
    if start.delimiter == "\t":
        plain = start.regular and len(body) > 1 and len(filled(titles)) > 1
        # In a transcript, the first speaker speaks again.
        plain = plain and all(cells[0] != titles[0] for _, cells in body)
        return "tsv" if (start.names_found and fitting) or plain else ""
    return "csv" if start.names_found and fitting * 2 > len(body) else ""


def read_delimited(text: str, name: str, layout: Layout) -> Table:
    start = _best_start(text, layout)
    table = Table(name, "tsv" if start.delimiter == "\t" else "csv")
    if not start.records:
        return table
    if layout.header:
        header = start.records[start.header]
        warn_of_title(table, start.records[: start.header], header[0])
    else:
        header = numbered_header(start.width)
    # A header may hold line breaks inside its quotes.
    skip = header[0] + sum(cell.count("\n") for cell in header[1]) or start.records[0][0] - 1
    try:
        add_rows(table, header, _body(text, table, start, skip), layout)
    except InputError:
        if not layout.header or not layout.needs_names or start.names_found:
            raise
        # The missing column is the fault to report, not the rows that disagree with a false header.
        add_rows(table, header, [], layout)
    return table


def _body(text: str, table: Table, start: _Start, skip: int) -> Iterator[Record]:
    if start.width == 1:
        return _single_column(text, table.name, skip)
    quoted = _records(text, table.name, start.delimiter, skip)
    if start.delimiter != "\t" or not _is_unquoted(text, skip, start.width):
        return quoted
    with suppress(InputError):
        if joined := [line for line, cells in quoted if any("\n" in cell for cell in cells)]:
            table.warnings.append(
                f"{table.name}, line {joined[0]}: a quote opens here and closes on a later line. Each line "
                "was read as a row of its own. If they are one text, save the table as CSV or XLSX."
            )
    return _split_lines(text, skip)


def _best_start(text: str, layout: Layout) -> _Start:
    declared = _SEP_LINE.match(text)
    skip = text.count("\n", 0, declared.end()) + 1 if declared else 0
    chosen = DELIMITERS.get(layout.delimiter, layout.delimiter) or (declared[1] if declared else "")
    if len(chosen) > 1 or chosen in ('"', "\n", "\r"):
        raise InputError(f"Unknown separator {chosen!r}. Give one character, or: {', '.join(DELIMITERS)}.")
    starts = []
    for delimiter in chosen or DELIMITERS.values():
        records = list(islice(_records(text, "", delimiter, skip, strict=False), HEADER_SEARCH_ROWS))
        header, names_found = find_header(records, layout.wanted) if layout.header else (0, 0)
        starts.append(_Start(delimiter, records, header, names_found))
    return max(
        starts,
        key=lambda s: (
            s.names_found,
            s.width > 1 and s.regular,
            s.width if s.width > 1 else s.delimiter == ",",
        ),
    )


def _lines(text: str, skip: int) -> Iterator[str]:
    # Not `splitlines`, which also breaks at form feeds and U+2028, and copies the whole file.
    return (found[0] for found in islice(_LINE.finditer(text), skip, None))


def _records(text: str, name: str, delimiter: str, skip: int, *, strict: bool = True) -> Iterator[Record]:
    lines = _lines(text, skip)
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=delimiter != " ")
    line = skip + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, [_unguarded(cell) for cell in cells]
            line = skip + reader.line_num + 1
    except csv.Error as error:
        unclosed = "end of data" in str(error) or skip + reader.line_num > line
        cause = _UNCLOSED if unclosed else "text follows a closing quote"
        raise InputError(f"{name}, line {line}: {cause}. {_QUOTING_ADVICE}") from None


def _unguarded(cell: str) -> str:
    """Without the apostrophe that stops a spreadsheet from running the text as a formula."""
    return cell[1:] if cell.startswith("'") and _GUARDED.match(cell) else cell


def _split_lines(text: str, skip: int) -> Iterator[Record]:
    for number, line in enumerate(_lines(text, skip), skip + 1):
        if line.strip():
            yield number, [_unguarded(cell) for cell in line.rstrip("\n").split("\t")]


def _is_unquoted(text: str, skip: int, width: int) -> bool:
    """Whether quotes in this TSV are ordinary characters, as in most published corpora.

    Reading those as CSV quotes would join every row between two quotation marks into one cell.
    """
    bare = escaped = 0
    for _, cells in _split_lines(text, skip):
        if len(cells) < width or (not cells[0] and cells[-1].endswith('"') and cells[-1].count('"') % 2):
            return False
        for cell in cells:
            if '"' in cell:
                quoted = _QUOTED.fullmatch(cell.strip())
                bare += not quoted
                escaped += bool(quoted and '""' in cell[1:-1])
        if filled(cells[width:]) and any(cell.startswith('"') for cell in cells):
            return False
    return bare > escaped


def _single_column(text: str, name: str, skip: int) -> Iterator[Record]:
    """With one column there is nothing to separate, so a comma needs no quotes."""
    position, line = sum(len(above) for above in islice(_lines(text, 0), skip)), skip + 1
    while found := _LINE.match(text, position):
        cell, end = found[0], found.end()
        if quoted := _QUOTED.match(text, position):
            rest = _LINE.match(text, quoted.end())
            if not rest or not rest[0].strip():
                cell, end = quoted[0][1:-1].replace('""', '"'), rest.end() if rest else len(text)
        if cell == found[0] and cell.startswith('"') and cell.count('"') == 1:
            raise InputError(f"{name}, line {line}: {_UNCLOSED}. {_QUOTING_ADVICE}")
        if cell.strip():
            yield line, [_unguarded(cell.rstrip("\n"))]
        line += text.count("\n", position, end)
        position = end
