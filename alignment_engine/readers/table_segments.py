"""A table's rows as segments."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from sys import intern
from typing import Any, cast
from unicodedata import normalize

from alignment_engine.errors import InputError
from alignment_engine.readers.options import SEGMENT_COLUMNS, ReadOptions
from alignment_engine.readers.reading import IdMaker, Reading
from alignment_engine.readers.tabular.rows import Row, Table, cell_text
from alignment_engine.records import REGION_TYPES, Place, Segment
from alignment_engine.segmentation.blocks import Block, ParsedDocument
from alignment_engine.segmentation.cutting import TOPIC_SEGMENTATIONS, cut
from alignment_engine.text import check_language

_PLACE_COLUMNS: dict[str, tuple[str, type]] = {
    **dict.fromkeys(("page", "slide"), (r"[0-9]{1,6}", int)),
    **dict.fromkeys(("start_time", "end_time"), (r"[0-9]{1,6}(\.[0-9]+)?", float)),
    "speaker": (r".{1,100}", str),
    "region": ("|".join(REGION_TYPES), str),
}
_document_key = attrgetter("document", "group", "modality")


class MissingText(InputError):
    """A table has no text column. It carries the columns, so that a form can offer them."""

    def __init__(self, table: Table) -> None:
        sample = table.rows[:50]
        longest = max(table.columns, key=lambda c: sum(len(cell_text(row.cells.get(c))) for row in sample))
        example = longest if len(longest) <= 40 and longest.isprintable() else "NAME"
        named_as_table = table.name.lower().endswith(table.format)
        advice = "" if named_as_table else " If it is no table, say so with --format text."
        super().__init__(
            f"{table.name} has no text column. Its columns are {table.describe_columns()}. "
            f"Call one of them 'text', or choose it, as in --column \"text={example}\". "
            "If the first row is not a header, use --no-header. If the rows are pairs of texts, use --pairs."
            + advice
        )
        self.format, self.encoding, self.columns = table.format, table.encoding, table.columns


def table_segments(table: Table, options: ReadOptions) -> Reading:
    if not table.columns:
        raise InputError(f"{table.name} holds no rows. Check that it is the right file.")
    options.assign_columns(table)
    if not options.header and len(table.columns) == 1:
        table.assign("text", table.columns[0])
    if "text" not in table:
        raise MissingText(table)
    used = {column: table.header(column) for column in SEGMENT_COLUMNS if column in table}
    reading = Reading(table.name, table.format, table.encoding, table.columns, used, warnings=table.warnings)
    by_name = options.group_of(table.name) if options.group_by_name else ""
    for column, given in (("group", by_name or options.group), ("modality", options.modality_of(table.name))):
        if given and any(row[column] not in ("", given) for row in table.rows):
            table.warnings.append(
                f"{table.name} has its own {column} column, so {given!r} was used only where that is empty."
            )
    segments = list(_row_segments(table, options, reading))
    if "language" in table or options.document_language:
        segments = _with_languages(segments, table, options.document_language)
    _warn_of_near_duplicates(segments, table)
    ids = IdMaker({segment.segment_id for segment in segments})
    if options.segment != "auto":
        reading.uncut_rows = segments
        segments = list(cut_rows(segments, options))
    reading.segments = [s if s.segment_id else replace(s, segment_id=ids.next(s.document)) for s in segments]
    reading.made_ids = ids.made
    return reading


def _row_segments(table: Table, options: ReadOptions, reading: Reading) -> Iterator[Segment]:
    """One segment per row, with an empty id where the row gives none."""
    used = set(reading.used_columns.values())
    group, modality = options.group_of(table.name), options.modality_of(table.name)
    place_columns = [column for column in _PLACE_COLUMNS if column in table]
    has_languages = "language" in table
    first_with_id: dict[str, Row] = {}
    for number, row in enumerate(table.rows, 1):
        text, own_id = row["text"], row["segment_id"]
        if not text:
            table.warnings.append(f"{row.where}: the text is empty, so the row was left out.")
            continue
        if own_id and (first := first_with_id.setdefault(own_id, row)) is not row:
            if any(first[column] != row[column] for column in SEGMENT_COLUMNS):
                raise InputError(
                    f"{row.where}: the id {own_id!r} was already used on {table.unit} {first.line}. "
                    "Give each segment an id of its own, or have ids made with --column segment_id="
                )
            table.warnings.append(f"{row.where} repeats {table.unit} {first.line}, and was left out.")
            continue
        document = row["document"] or (table.name if options.group_by_name else own_id)
        if not document:
            document = f"{table.name}#{number}"
            reading.made_documents.add(options.prefix + document)
        yield Segment(
            options.prefix + own_id if own_id else "",
            text,
            intern(options.prefix + document),
            intern(row["group"] or group),
            intern(row["modality"] or modality or "written"),
            _place(row, place_columns),
            {header: cell for header, cell in row.cells.items() if header not in used},
            _language(row) if has_languages else "",
        )


def _language(row: Row) -> str:
    try:
        return row["language"] and check_language(row["language"])
    except InputError as error:
        raise InputError(
            f"{row.where}: {error} To keep the column as metadata, use --column language="
        ) from None


def _with_languages(segments: list[Segment], table: Table, default: str) -> list[Segment]:
    """A document has one language, which any of its rows may name."""
    named: dict[tuple[str, ...], Segment] = {}
    for segment in segments:
        first = named.setdefault(_document_key(segment), segment) if segment.language else segment
        if first.language != segment.language:
            raise InputError(
                f"{table.name}, {table.unit} {segment.place['line']}: the document {segment.document!r} is "
                f"in {segment.language} here, but in {first.language} on {table.unit} {first.place['line']}. "
                "Give each language a document of its own, or keep the column as metadata with "
                "--column language="
            )
    languages = {key: segment.language for key, segment in named.items()}
    return [
        s if s.language else replace(s, language=languages.get(_document_key(s), default)) for s in segments
    ]


def _place(row: Row, columns: list[str]) -> Place:
    """The row's line, and its speaker, times, page or slide where the table has those columns."""
    place: dict[str, Any] = {"line": row.line}
    for column in columns:
        text = cell_text(row.value(column))
        pattern, kind = _PLACE_COLUMNS[column]
        if re.fullmatch(pattern, text):
            place[column] = kind(text)
    return cast(Place, place)


def _warn_of_near_duplicates(segments: list[Segment], table: Table) -> None:
    """Warn of groups or modalities spelled almost alike, as a typing slip changes which pairs exist."""
    for column in ("group", "modality"):
        spellings: dict[str, str] = {}
        for name in dict.fromkeys(getattr(segment, column) for segment in segments):
            first = spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
            if first != name:
                table.warnings.append(
                    f"{table.name}: {first!r} and {name!r} in the {column} column count as different. "
                    "If they are the same, spell them alike."
                )


def cut_rows(rows: list[Segment], options: ReadOptions) -> Iterator[Segment]:
    """Cut each row. Topics run across rows, so those methods see a document's rows together."""
    documents = (list(group) for _, group in groupby(rows, _document_key))
    for run in documents if options.segment in TOPIC_SEGMENTATIONS else ([row] for row in rows):
        # `line` holds the row's index here, since rows of two sheets can have the same line number.
        blocks = [Block(row.text, Place(line=n, start=0, end=len(row.text))) for n, row in enumerate(run)]
        for piece in cut(
            ParsedDocument(blocks, "written"), options.segment, run[0].language or options.language
        ):
            row = run[piece.place.get("line", 0)]
            if piece.text.split() == row.text.split():
                yield row
            else:
                origin = {"source_id": row.segment_id} if row.segment_id else {}
                place: Place = {**piece.place, **row.place}
                metadata = row.metadata | origin
                yield replace(row, segment_id="", text=piece.text, place=place, metadata=metadata)
