"""What delimited text and spreadsheets share: finding the header, and checking rows against it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.readers.tabular.rows import Row, Table, cell_text, header_key

HEADER_SEARCH_ROWS = 30

Record = tuple[int, Sequence[Any]]  # a line number and its cells


@dataclass(frozen=True, slots=True)
class Layout:
    """What the caller knows about a table before it is read."""

    wanted: frozenset[str] = frozenset()  # `header_key`s of the columns that will be used
    header: bool = True
    delimiter: str = ""
    sheet: str = ""
    needs_names: bool = False  # the caller refuses a table that has none of the wanted columns


def filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if (text := cell_text(cell))]


def looks_like_names(cells: Sequence[Any]) -> bool:
    return all(
        len(text.split()) <= 4 and re.search(r"[^\W\d]|#", text) and not text.endswith((".", "!"))
        for text in filled(cells)
    )


def find_header(records: Sequence[Record], wanted: frozenset[str]) -> tuple[int, int]:
    """The position of the header among a table's first filled records, and how many wanted names it has."""
    widths = [len(filled(cells)) for _, cells in records]
    keys = [{header_key(text) for text in filled(cells) if len(text) < 200} for _, cells in records]
    best, most = 0, 0
    for position, (_, cells) in enumerate(records):
        named = keys[position] & wanted
        # A data row can hold the word "text" too. Taking it for the header would drop the rows above.
        could_be_data = (
            len(named) == 1
            and any(width >= widths[position] for width in widths[:position])
            and (not looks_like_names(cells) or any(named & later for later in keys[position + 1 :]))
        )
        below_title = (
            len(named) == most > 0
            and widths[position] > max(widths[:position])
            and looks_like_names(cells)
            and {len(later) for _, later in records[position + 1 :]} == {len(cells)}
        )
        if (len(named) > most or below_title) and not could_be_data:
            best, most = position, len(named)
    if most or not records:
        return best, most
    usual = max(set(widths), key=lambda width: (widths.count(width), width))
    return next(position for position, width in enumerate(widths) if width >= usual), 0


def warn_of_title(table: Table, title: Sequence[Record], header_line: int) -> None:
    if title:
        table.warnings.append(
            f"{table.name}: the header is on {table.unit} {header_line}. What stands above it was left out, "
            f"starting with {filled(title[0][1])[0][:60]!r}."
        )


def add_rows(
    table: Table, header: Record, records: Iterable[Record], layout: Layout, sheet: str = ""
) -> None:
    """Name the cells of each record. A record that does not fit the header refuses the file."""
    names = _column_names(table, header, layout)
    unnamed = {name for name, cell in zip(names, header[1], strict=True) if not cell_text(cell)}
    last_wanted = max((n for n, name in enumerate(names) if header_key(name) in layout.wanted), default=0)
    last_named = max((n for n, name in enumerate(names) if name not in unnamed), default=0)
    titles = [cell_text(cell) for cell in header[1]]
    rows = []
    for line, cells in records:
        row = Row(table, line, {name: cell.strip() for name, cell in zip(names, cells, strict=False)}, sheet)
        if len(cells) <= last_wanted or filled(cells[len(names) :]):
            raise InputError(
                f"{row.where}: this row has {len(cells)} cell{'s' * (len(cells) != 1)}, but the header has "
                f"{len(names)}. Put double quotes around a text that holds the separator or a line break, "
                "and write a quote inside it twice."
            )
        if len(cells) <= last_named:
            table.warnings.append(f"{row.where}: the row ends early. Its last cells were read as empty.")
            row.cells.update(dict.fromkeys(names[len(cells) :], ""))
        if (
            len(names) > 1
            and titles[0] in cells[0]
            and [cell_text(cell).lstrip("\ufeff") for cell in cells] == titles
        ):
            table.warnings.append(f"{row.where}: the header is repeated here, and was left out.")
        else:
            rows.append(row)
    unused = {name for name in unnamed if not any(cell_text(row.cells.get(name)) for row in rows)}
    if last_named < len(names) - 1 and (spilled := [r for r in rows if r.cells.get(names[last_named + 1])]):
        table.warnings.append(
            f"{spilled[0].where}: a cell stands beyond the last header, and was kept as metadata. "
            "If it is the rest of a text, put double quotes around that text."
        )
    for name in names:
        if name in unused:
            for row in rows:
                row.cells.pop(name, None)
        elif name not in table:
            table.add_column(name)
    table.rows += rows


def numbered_header(width: int) -> Record:
    return 0, [f"column {number}" for number in range(1, width + 1)]


def _column_names(table: Table, header: Record, layout: Layout) -> list[str]:
    line, cells = header
    names: list[str] = []
    seen: set[str] = set()
    for number, cell in enumerate(cells, 1):
        name = cell_text(cell).strip("\ufeff") or f"column {number}"
        if header_key(name) in seen:
            if header_key(name) in layout.wanted:
                raise InputError(
                    f"{table.name}, {table.unit} {line}: two columns are called {name!r}. Rename one of them."
                )
            name = f"{name} (column {number})"
        seen.add(header_key(name))
        # A later sheet may spell a header differently from the first.
        names.append(table.header(name) or name)
    return names
