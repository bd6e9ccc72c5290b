"""What delimited text and spreadsheets share: finding the header, and checking rows against it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from alignment_engine.errors import InputError
from alignment_engine.readers.tabular.rows import Row, Table, header_key

HEADER_SEARCH_ROWS = 30

RawRow = tuple[int, list[str]]  # a line number and its cells


@dataclass(frozen=True, slots=True)
class TableHints:
    """What the caller knows about a table before it is read."""

    wanted: frozenset[str] = frozenset()  # `header_key`s of the columns that will be used
    header: bool = True
    delimiter: str = ""
    sheet: str = ""
    needs_names: bool = False  # the caller refuses a table that has none of the wanted columns


def filled_cells(cells: list[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def looks_like_names(cells: list[str]) -> bool:
    """Whether each cell could be a column's name: a few words, and neither a number nor a sentence."""
    return all(
        len(text.split()) <= 4 and re.search(r"[^\W\d]|#", text) and not text.endswith((".", "!"))
        for text in filled_cells(cells)
    )


def find_header(raw_rows: Sequence[RawRow], wanted: frozenset[str]) -> tuple[int, int]:
    """The position of the header among a table's first filled rows, and how many wanted names it has."""
    widths = [len(filled_cells(cells)) for _, cells in raw_rows]
    keys = [{header_key(text) for text in filled_cells(cells) if len(text) < 200} for _, cells in raw_rows]
    best, best_count = 0, 0
    for position, (_, cells) in enumerate(raw_rows):
        named = keys[position] & wanted
        # A data row can hold the word "text" too. Taking it for the header would drop the rows above.
        could_be_data = (
            len(named) == 1
            and any(width >= widths[position] for width in widths[:position])
            and (not looks_like_names(cells) or any(named & later for later in keys[position + 1 :]))
        )
        below_title = (
            len(named) == best_count > 0
            and widths[position] > max(widths[:position])
            and looks_like_names(cells)
            and {len(later) for _, later in raw_rows[position + 1 :]} == {len(cells)}
        )
        if (len(named) > best_count or below_title) and not could_be_data:
            best, best_count = position, len(named)
    if best_count or not raw_rows:
        return best, best_count
    # A data frame's index has no name, so its header is one cell short.
    widths = [width + (_has_unnamed_index(cells)) for width, (_, cells) in zip(widths, raw_rows, strict=True)]
    common_width = max(set(widths), key=lambda width: (widths.count(width), width))
    return next(position for position, width in enumerate(widths) if width >= common_width), 0


def _has_unnamed_index(cells: list[str]) -> bool:
    if len(cells) > 1 and not cells[0].strip():
        return all(cell.strip() for cell in cells[1:3])
    return len(filled_cells(cells)) == len(cells) - 1 > 1 and looks_like_names(cells)


def take_header(table: Table, raw_rows: Sequence[RawRow], position: int, hints: TableHints) -> RawRow:
    """The header at `position`, with a warning about any title above it. Numbered names if there is none."""
    if not hints.header:
        return 0, [f"column {number}" for number in range(1, len(raw_rows[0][1]) + 1)]
    if position:
        table.warnings.append(
            f"{table.name}: the header is on {table.unit} {raw_rows[position][0]}. What stands above it was "
            f"left out, starting with {filled_cells(raw_rows[0][1])[0][:60]!r}."
        )
    return raw_rows[position]


def add_rows(
    table: Table, header: RawRow, body: Iterable[RawRow], hints: TableHints, sheet: str = ""
) -> None:
    """Add the rows to the table. Raise `InputError` for one that does not fit the header."""
    names = _column_names(table, header, hints)
    titles = [cell.strip() for cell in header[1]]
    unnamed = {name for name, title in zip(names, titles, strict=True) if not title}
    last_wanted = max((n for n, name in enumerate(names) if header_key(name) in hints.wanted), default=0)
    last_named = max((n for n, name in enumerate(names) if name not in unnamed), default=0)
    rows = []
    for line, cells in body:
        row = Row(table, line, {name: cell.strip() for name, cell in zip(names, cells, strict=False)}, sheet)
        if len(cells) <= last_wanted or filled_cells(cells[len(names) :]):
            raise InputError(
                f"{row.where}: this row has {len(cells)} cell{'s' * (len(cells) != 1)}, but the header has "
                f"{len(names)}. Put double quotes around a text that holds the separator or a line break, "
                "and write a quote inside it twice."
            )
        if len(cells) <= last_named:
            table.warnings.append(f"{row.where}: the row ends early. Its last cells were read as empty.")
            row.cells.update(dict.fromkeys(names[len(cells) :], ""))
        could_be_header = len(names) > 1 and titles[0] in cells[0]  # a quick test, as this runs for each row
        if could_be_header and [cell.strip().lstrip("\ufeff") for cell in cells] == titles:
            table.warnings.append(f"{row.where}: the header is repeated here, and was left out.")
        else:
            rows.append(row)
    unused = {name for name in unnamed if not any(row.cells.get(name) for row in rows)}
    if last_named < len(names) - 1 and (overflow := [r for r in rows if r.cells.get(names[last_named + 1])]):
        table.warnings.append(
            f"{overflow[0].where}: a cell stands beyond the last header, and was kept as metadata. "
            "If it is the rest of a text, put double quotes around that text."
        )
    for name in names:
        if name in unused:
            for row in rows:
                row.cells.pop(name, None)
        elif name not in table:
            table.add_column(name)
    table.rows += rows


def _column_names(table: Table, header: RawRow, hints: TableHints) -> list[str]:
    line, cells = header
    names: list[str] = []
    seen: set[str] = set()
    for number, cell in enumerate(cells, 1):
        name = cell.strip().strip("\ufeff") or f"column {number}"
        if header_key(name) in seen:
            if header_key(name) in hints.wanted:
                raise InputError(
                    f"{table.name}, {table.unit} {line}: two columns are called {name!r}. Rename one of them."
                )
            name = f"{name} (column {number})"
        seen.add(header_key(name))
        # A later sheet may spell a header differently from the first.
        names.append(table.header(name) or name)
    return names
