"""CSV and TSV. The separator comes from the header row, since `csv.Sniffer` is often wrong on prose."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.tabular import grid
from alignment_engine.readers.tabular.grid import RawRow, TableHints, add_rows, filled_cells
from alignment_engine.readers.tabular.rows import Table

DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SEP_LINE = re.compile(r'\s*"?sep=(.)"?[,;\t]*$', re.I | re.M)
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_ESCAPED_FORMULA = re.compile(r"'+[=+\-@\t]")
_LEADING_ID = re.compile(r"(?:[\w.#-]{0,40}\d)(?=\t\S)")
_UNCLOSED = "a quote that opens in this row is not closed"
_QUOTING_ADVICE = 'Put double quotes around the whole cell, and write a quote inside it as "".'

csv.field_size_limit(limits.MAX_FILE_BYTES)


class _Sample(NamedTuple):
    """A file's first rows, as split by one separator."""

    delimiter: str
    raw_rows: list[RawRow]
    header: int  # its position in `raw_rows`
    names_found: int

    @property
    def width(self) -> int:
        return len(self.raw_rows[self.header][1]) if self.raw_rows else 0

    @property
    def regular(self) -> bool:
        return all(len(cells) == self.width for _, cells in self.raw_rows[self.header :])

    @property
    def fit(self) -> tuple[int, bool, int]:
        """The best separator finds the most wanted names, then rows of one width, then the most columns."""
        several = self.width > 1
        return self.names_found, several and self.regular, self.width if several else self.delimiter == ","


def looks_delimited(text: str, hints: TableHints) -> str:
    """The format, csv or tsv, if the text looks like such a table. Otherwise an empty string."""
    sample = _best_sample(text[:200_000], hints)
    if _are_numbered_lines(text[:200_000]):
        return "tsv"
    body = sample.raw_rows[sample.header + 1 :]
    if sample.width < 2 or not body or not grid.looks_like_names(titles := sample.raw_rows[sample.header][1]):
        return ""
    fitting = sum(len(cells) == sample.width for _, cells in body)
    if sample.delimiter == "\t":
        is_table = sample.regular and len(body) > 1 and len(filled_cells(titles)) > 1
        # If the first cell comes back in later rows, it is a speaker's name and not a header.
        is_table = is_table and all(cells[0] != titles[0] for _, cells in body)
        return "tsv" if (sample.names_found and fitting) or is_table else ""
    return "csv" if sample.names_found and fitting * 2 > len(body) else ""


def _are_numbered_lines(text: str) -> bool:
    """Whether each line starts with an id of its own and a tab, as in a corpus that has no header."""
    lines = list(islice(filter(str.strip, _lines(text, 0)), grid.HEADER_SEARCH_ROWS))
    ids = {found[0] for line in lines if (found := _LEADING_ID.match(line))}
    return len(ids) == len(lines) > 2


def read_delimited(table: Table, text: str, hints: TableHints) -> None:
    sample = _best_sample(text, hints)
    table.format = "tsv" if sample.delimiter == "\t" else "csv"
    if not sample.raw_rows:
        return
    header = grid.take_header(table, sample.raw_rows, sample.header, hints)
    if not hints.header and sample.delimiter == "\t":
        # A tab is rarely part of a text, so a longer row has more columns, as in the STS benchmark.
        widths = (len(cells) for _, cells in _data_rows(text, Table(table.name, "tsv"), sample, 0))
        header[1].extend([""] * (max(widths, default=0) - sample.width))
    # A header may hold line breaks inside its quotes.
    skip = header[0] + sum(cell.count("\n") for cell in header[1]) or sample.raw_rows[0][0] - 1
    try:
        add_rows(table, header, _data_rows(text, table, sample, skip), hints)
    except InputError:
        if not hints.header or not hints.needs_names or sample.names_found:
            raise
        # The missing column is the fault to report, not the rows that disagree with a false header.
        add_rows(table, header, [], hints)


def _data_rows(text: str, table: Table, sample: _Sample, skip: int) -> Iterator[RawRow]:
    if sample.width == 1:
        return _single_column_rows(text, table.name, skip)
    quoted = _csv_rows(text, table.name, sample.delimiter, skip)
    if sample.delimiter != "\t" or not _is_unquoted(text, skip, sample.width):
        return quoted
    with suppress(InputError):
        if joined := [line for line, cells in quoted if any("\n" in cell for cell in cells)]:
            table.warnings.append(
                f"{table.name}, line {joined[0]}: a quote opens here and closes on a later line. Each line "
                "was read as a row of its own. If they are one text, save the table as CSV or XLSX."
            )
    return _unquoted_rows(text, skip)


def _best_sample(text: str, hints: TableHints) -> _Sample:
    declared = _SEP_LINE.match(text)
    skip = text.count("\n", 0, declared.end()) + 1 if declared else 0
    chosen = DELIMITERS.get(hints.delimiter, hints.delimiter) or (declared[1] if declared else "")
    if len(chosen) > 1 or chosen in ('"', "\n", "\r"):
        raise InputError(f"Unknown separator {chosen!r}. Give one character, or: {', '.join(DELIMITERS)}.")
    samples = []
    for delimiter in chosen or DELIMITERS.values():
        raw_rows = list(islice(_csv_rows(text, "", delimiter, skip, strict=False), grid.HEADER_SEARCH_ROWS))
        if delimiter == "\t" and not hints.header:
            lines = list(islice(_unquoted_rows(text, skip), grid.HEADER_SEARCH_ROWS))
            # With no header to go by, tabs on every line decide, whatever the quotes and commas do.
            if lines and min(len(cells) for _, cells in lines) >= len(lines[0][1]) > 1:
                return _Sample(delimiter, lines, 0, 0)
        header, names_found = grid.find_header(raw_rows, hints.wanted) if hints.header else (0, 0)
        samples.append(_Sample(delimiter, raw_rows, header, names_found))
    return max(samples, key=lambda sample: sample.fit)


def _lines(text: str, skip: int) -> Iterator[str]:
    # Not `splitlines`, which also breaks at form feeds and U+2028, and copies the whole file.
    return (found[0] for found in islice(_LINE.finditer(text), skip, None))


def _csv_rows(text: str, name: str, delimiter: str, skip: int, *, strict: bool = True) -> Iterator[RawRow]:
    lines = _lines(text, skip)
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=delimiter != " ")
    line = skip + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, [_unescape_formula(cell) for cell in cells]
            line = skip + reader.line_num + 1
    except csv.Error as error:
        unclosed = "end of data" in str(error) or skip + reader.line_num > line
        cause = _UNCLOSED if unclosed else "text follows a closing quote"
        raise InputError(f"{name}, line {line}: {cause}. {_QUOTING_ADVICE}") from None


def _unescape_formula(cell: str) -> str:
    """The cell without the apostrophe that stops a spreadsheet from running the text as a formula."""
    return cell[1:] if cell.startswith("'") and _ESCAPED_FORMULA.match(cell) else cell


def _unquoted_rows(text: str, skip: int) -> Iterator[RawRow]:
    for number, line in enumerate(_lines(text, skip), skip + 1):
        if line.strip():
            yield number, [_unescape_formula(cell) for cell in line.rstrip("\n").split("\t")]


def _is_unquoted(text: str, skip: int, width: int) -> bool:
    """Whether quotes in this TSV are ordinary characters, as in most published corpora.

    Reading those as CSV quotes would join every row between two quotation marks into one cell.
    """
    bare = escaped = 0
    for _, cells in _unquoted_rows(text, skip):
        if len(cells) < width or (not cells[0] and cells[-1].endswith('"') and cells[-1].count('"') % 2):
            return False
        for cell in cells:
            if '"' in cell:
                quoted = _QUOTED.fullmatch(cell.strip())
                bare += not quoted
                escaped += bool(quoted and '""' in cell[1:-1])
        if filled_cells(cells[width:]) and any(cell.startswith('"') for cell in cells):
            return False
    return bare > escaped


def _single_column_rows(text: str, name: str, skip: int) -> Iterator[RawRow]:
    """The rows of a table with one column, where a comma needs no quotes."""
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
            yield line, [_unescape_formula(cell.rstrip("\n"))]
        line += text.count("\n", position, end)
        position = end
