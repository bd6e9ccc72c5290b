"""Any table file as rows with line numbers: CSV, TSV, a spreadsheet, JSON or JSON Lines."""

from collections.abc import Mapping, Sequence

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.detection import SHEET_FORMATS, TABLE_FORMATS, DetectedFile, detect
from alignment_engine.readers.sources import GZIP_SIGNATURE, PathLike, Source, load, unpack
from alignment_engine.readers.tabular.delimited import read_delimited
from alignment_engine.readers.tabular.grid import TableHints
from alignment_engine.readers.tabular.json_rows import read_json
from alignment_engine.readers.tabular.rows import Row, Table, header_key

__all__ = ["Row", "Table", "header_key", "parse_table", "read_table"]


def read_table(
    source: PathLike | bytes,
    required: Sequence[str] = (),
    *,
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    name: str | None = None,
) -> Table:
    """Read a file, or its bytes, and check that it has the `required` columns.

    Naming the `optional` columns helps to find the header below a title. `aliases` gives other headers
    for a column, as in `{"annotator": ["rater"]}`. `name` is what messages call the file.
    """
    aliases = aliases or {}
    file = Source(name or "The table", source) if isinstance(source, bytes) else load(source, name)
    if file.data.startswith(GZIP_SIGNATURE):
        file = next(unpack(file))
    names = [*required, *optional, *(alias for others in aliases.values() for alias in others)]
    hints = TableHints(frozenset(map(header_key, names)), needs_names=bool(required))
    content = detect(file, hints)
    if content.format not in TABLE_FORMATS and not content.text:
        raise InputError(f"{file.name} is not a table. Give a CSV, TSV, XLSX, JSON or JSON Lines file.")
    table = parse_table(content, hints)
    for column, others in aliases.items():
        table.assign_first(column, others)
    if missing := [column for column in required if column not in table]:
        has = f"Its columns are {table.describe_columns()}" if table.columns else "It is empty"
        raise InputError(
            f"{table.name} has no {' or '.join(map(repr, missing))} column. {has}. "
            f"Its header must name: {', '.join(required)}."
        )
    return table


def parse_table(content: DetectedFile, hints: TableHints) -> Table:
    table = Table(content.name, content.format, encoding=content.encoding, warnings=content.warnings)
    with limits.within_memory(content.name):
        if content.format in SHEET_FORMATS:
            # Imported here, so that reading a CSV does not load the spreadsheet library.
            from alignment_engine.readers.tabular.sheets import read_sheets

            read_sheets(table, content.data, hints)
        elif content.format in ("json", "jsonl"):
            read_json(table, content.text, hints)
        else:
            read_delimited(table, content.text, hints)
    return table
