"""The options of an import, which overrule detection or say what it cannot know."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from alignment_engine.errors import InputError
from alignment_engine.readers.tabular.grid import TableHints
from alignment_engine.readers.tabular.rows import Table, header_key
from alignment_engine.segmentation.cutting import check_segmentation
from alignment_engine.text import check_language

SEGMENT_COLUMNS = ("text", "segment_id", "document", "group", "modality", "language")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    language: str = "en"  # the corpus's
    encoding: str | None = None
    format: str | None = None
    segment: str = "auto"
    modality: str = ""  # these two fill in where a table's own column is absent or empty
    group: str = ""
    group_by_folder: bool = False
    prefix: str = ""  # put before every id and document name
    columns: Mapping[str, str] = field(default_factory=dict)  # our name to the file's header, or ""
    header: bool = True
    delimiter: str = ""
    sheet: str = ""
    whole_page: bool = False  # of a web page, and not just its article
    group_by_name: bool = False  # a file's name is its group and its folder's its modality, unless given
    document_language: str = ""  # the documents' own, where a table's column gives none

    def __post_init__(self) -> None:
        if self.document_language:
            object.__setattr__(self, "document_language", check_language(self.document_language))
        check_segmentation(self.segment)
        if self.group_by_name and self.group_by_folder:
            raise InputError("Files can be grouped by name or by folder, but not by both. Choose one.")

    def layout(self, columns: tuple[str, ...]) -> TableHints:
        """The hints for finding the header of a table that has some of `columns`."""
        for column in self.columns:
            if header_key(column) not in map(header_key, columns):
                raise InputError(f"Unknown column {column!r} in --column. Choose from: {', '.join(columns)}.")
        chosen = {header_key(column): header for column, header in self.columns.items()}
        headers = (chosen.get(header_key(column), column) for column in columns)
        wanted = frozenset(header_key(header) for header in headers if header)
        by_position = any(header.isdecimal() for header in chosen.values())
        return TableHints(wanted, self.header, self.delimiter, self.sheet, needs_names=not by_position)

    def assign_columns(self, table: Table) -> None:
        """Apply `columns`, whose values are headers or positions from 1."""
        headers = {column: table.header(header) if header else "" for column, header in self.columns.items()}
        for column, header in self.columns.items():
            if not headers[column] and header.isdecimal() and 0 < int(header[:9]) <= len(table.columns):
                headers[column] = table.columns[int(header) - 1]
            if header and not headers[column]:
                raise InputError(
                    f"{table.name} has no column {header!r} to use as {column}. "
                    f"Its columns are {table.describe_columns()}."
                )
        for column, header in headers.items():
            table.assign(column, header)

    def group_of(self, name: str) -> str:
        """The group for a file's documents, unless the file gives its own."""
        if self.group_by_name:
            return self.group or PurePosixPath(name).stem.strip()
        return (name.rpartition("/")[0] if self.group_by_folder else "") or self.group

    def modality_of(self, name: str) -> str:
        """The modality for a file, unless it gives its own. Empty leaves it to the format."""
        folder = PurePosixPath(name).parent.name if self.group_by_name else ""
        return self.modality or (folder[:-4] if folder.lower().endswith(".zip") else folder)
