"""A table of `segment_a`, `segment_b` and `score`. A large one is read a row at a time."""

import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, NamedTuple, cast

from alignment_engine import extras
from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.decoding import decode
from alignment_engine.readers.sources import GZIP_SIGNATURE, ZIP_SIGNATURES, too_large
from alignment_engine.readers.tables import header_key, read_table
from alignment_engine.readers.tabular.delimited import DELIMITERS
from alignment_engine.readers.tabular.grid import HEADER_SEARCH_ROWS
from alignment_engine.readers.tabular.rows import cell_text

COLUMNS = ("segment_a", "segment_b", "score")
ALIASES = {
    "segment_a": ("id_a", "id1", "#1 ID"),
    "segment_b": ("id_b", "id2", "#2 ID"),
    "score": ("similarity", "probability"),
}
MAX_WHOLE_BYTES = limits.MEGABYTE  # a smaller file is read like any other table

_MAX_LINE_LENGTH = 4 * limits.MEGABYTE
_PARQUET_SIGNATURE = b"PAR1"
_SHEET_SIGNATURES = (*ZIP_SIGNATURES, b"\xd0\xcf\x11\xe0")

ScoreRow = tuple[int, str, str, str]  # its line, and its three cells as they are written


class ScoreFile(NamedTuple):
    name: str
    unit: str  # what a row's number counts
    rows: Iterator[ScoreRow]


def open_scores(file: IO[bytes], name: str) -> ScoreFile:
    """`file` must be seekable. CSV, TSV, JSON Lines and Parquet stream, and so does text that is gzipped."""
    if _starts_with(file, _PARQUET_SIGNATURE):
        extras.require("parquet", f"{name} is Parquet, which")
        return ScoreFile(name, "row", _parquet_rows(file, name))
    if _starts_with(file, GZIP_SIGNATURE):
        file = cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb"))
    with _unpacking(name):
        head = file.read(MAX_WHOLE_BYTES + 1)
        file.seek(0)
        if len(head) > MAX_WHOLE_BYTES and b"\n" in head and not head.startswith(_SHEET_SIGNATURES):
            text, encoding, _ = decode(head[: head.rindex(b"\n")], name)
            if rows := _streamed_rows(text, _lines(file, encoding, name), name):
                return ScoreFile(name, "line", rows)
        data = file.read(limits.MAX_FILE_BYTES + 1)
    if len(data) > limits.MAX_FILE_BYTES:
        raise InputError(too_large(name))
    table = read_table(data, COLUMNS, aliases=ALIASES, name=name)
    whole = ((row.line, row["segment_a"], row["segment_b"], row["score"]) for row in table.rows)
    return ScoreFile(name, table.unit, whole)


def _starts_with(file: IO[bytes], signature: bytes) -> bool:
    start = file.read(len(signature))
    file.seek(0)
    return start == signature


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Pack it again.") from None


def _lines(file: IO[bytes], encoding: str, name: str) -> Iterator[str]:
    # A byte that does not decode can only spoil an id or a score, and then its line is refused.
    text = io.TextIOWrapper(file, encoding, errors="replace", newline="\n")
    with _unpacking(name):
        line = text.readline(_MAX_LINE_LENGTH).lstrip("\ufeff")
        while line:
            if len(line) >= _MAX_LINE_LENGTH:
                raise InputError(f"{name} has a line of over {_MAX_LINE_LENGTH:,} characters. Shorten it.")
            yield line
            line = text.readline(_MAX_LINE_LENGTH)


def _streamed_rows(head: str, lines: Iterator[str], name: str) -> Iterator[ScoreRow] | None:
    """The rows, or None if the file that starts with `head` is one JSON value."""
    first_lines = head.split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]
    if head.lstrip().startswith(("{", "[")):
        first = head.lstrip().partition("\n")[0].strip()
        return _json_rows(lines, name) if first.startswith("{") and first.endswith("}") else None
    for skipped, line in enumerate(first_lines):
        for delimiter in DELIMITERS.values():
            if _positions(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))):
                return _delimited_rows(islice(lines, skipped, None), delimiter, skipped, name)
    raise _missing_columns(name)


def _positions(headers: Iterable[str]) -> list[int]:
    """Where the three columns are. Empty unless each is there exactly once."""
    keys = list(map(header_key, headers))
    found = []
    for column in COLUMNS:
        key = next((key for key in map(header_key, (column, *ALIASES[column])) if key in keys), None)
        if key is None or keys.count(key) > 1:
            return []
        found.append(keys.index(key))
    return found


def _missing_columns(where: str) -> InputError:
    return InputError(f"{where} must name each of these columns once: {', '.join(COLUMNS)}.")


def _delimited_rows(lines: Iterator[str], delimiter: str, skipped: int, name: str) -> Iterator[ScoreRow]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    line = skipped + 1
    try:
        header = next(reader)
        a, b, score = _positions(header)
        width, needed, line = len(header), max(a, b, score) + 1, line + 1
        for cells in reader:
            if needed <= len(cells) <= width or (len(cells) > width and not "".join(cells[width:]).strip()):
                if cells != header and (cells[a] or "".join(cells).strip()):
                    yield line, cells[a], cells[b], cells[score]
            elif "".join(cells).strip():
                raise InputError(
                    f"{name}, line {line}: this row has {len(cells)} cells, but the header has {width}. "
                    "Put double quotes around a cell that holds the separator."
                )
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: this row's quotes are wrong ({error}).") from None


def _json_rows(lines: Iterator[str], name: str) -> Iterator[ScoreRow]:
    keys: list[str] = []
    a = b = score = ""
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(f"{name}, line {number}: this is not one JSON object. Correct it.")
        if not keys or keys != list(row):
            if not (found := _positions(keys := list(row))):
                raise _missing_columns(f"{name}, line {number}: the row")
            a, b, score = (keys[position] for position in found)
        yield number, cell_text(row[a]), cell_text(row[b]), cell_text(row[score])


def _parquet_rows(file: IO[bytes], name: str) -> Iterator[ScoreRow]:
    import pyarrow
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(file, buffer_size=limits.MEGABYTE, pre_buffer=False)
        headers = table.schema_arrow.names
        if not (columns := [headers[position] for position in _positions(headers)]):
            raise _missing_columns(name)
        batches = table.iter_batches(columns=columns, use_threads=False)
        rows = chain.from_iterable(
            zip(*(map(cell_text, batch[column].to_pylist()) for column in columns), strict=True)
            for batch in batches
        )
        for number, (a, b, score) in enumerate(rows, 1):
            yield number, a, b, score
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Write it again.") from None
