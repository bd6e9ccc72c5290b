"""Files in any format, as segments."""

import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.readers.decoding import is_damaged, repair, repair_warning
from alignment_engine.readers.detection import TABLE_FORMATS, Content, detect
from alignment_engine.readers.documents import DOCUMENT_FORMATS
from alignment_engine.readers.options import SEGMENT_COLUMNS, ReadOptions
from alignment_engine.readers.reading import IdMaker, Reading, first_warnings
from alignment_engine.readers.records import Document
from alignment_engine.readers.sources import PathLike, Source, load, walk
from alignment_engine.readers.table_segments import table_segments
from alignment_engine.readers.tables import parse_table
from alignment_engine.records import Segment
from alignment_engine.segmentation import cut

__all__ = ["ReadOptions", "Reading", "read_file", "read_segments", "read_source"]


def read_segments(path: PathLike | Sequence[PathLike], **options: Any) -> list[Segment]:
    """The segments of a file, a folder, a ZIP, or a list of those, in reading order.

    The options are the fields of `ReadOptions`, such as `language`, `encoding`, `modality`, `group`,
    `segment` and `columns`. A file that cannot be read raises `InputError`. What was left out or
    repaired is reported through the `warnings` module.
    """
    chosen = ReadOptions(**options)
    paths = path if isinstance(path, Sequence) and not isinstance(path, str) else [path]
    segments: dict[str, Segment] = {}
    for source in walk(paths):
        if source.skipped:
            continue
        reading = read_source(source, chosen)
        for message in reading.warnings:
            warnings.warn(message, stacklevel=2)
        ids = (
            IdMaker(segments.keys() | {s.segment_id for s in reading.segments})
            if _renumbers(reading, segments)
            else None
        )
        for segment in reading.segments:
            if ids and segment.segment_id in reading.made_ids and segment.segment_id in segments:
                segment = replace(segment, segment_id=ids.next(segment.document))
            if segments.setdefault(segment.segment_id, segment).text != segment.text:
                raise InputError(
                    f"{source.name}: the id {segment.segment_id!r} belongs to another text in an earlier "
                    "file. Read the files one at a time, each with its own prefix."
                )
    if not segments:
        raise InputError(f"There is no file with text in {', '.join(map(str, paths))}.")
    return list(segments.values())


def _renumbers(reading: Reading, earlier: dict[str, Segment]) -> bool:
    """Whether an earlier file holds part of one of this file's documents."""
    return any(segment_id in earlier for segment_id in reading.made_ids)


def read_file(path: PathLike, options: ReadOptions | None = None, name: str | None = None) -> Reading:
    """Read one file that is not an archive. Messages and made ids use `name`, or else the file's own."""
    return read_source(load(path, name), options or ReadOptions())


def read_source(source: Source, options: ReadOptions) -> Reading:
    layout = options.layout(SEGMENT_COLUMNS)
    content = detect(
        source, layout, language=options.language, encoding=options.encoding, format=options.format
    )
    if content.format in TABLE_FORMATS:
        table = parse_table(content, layout)
        del content  # the decoded file is as large as all its segments
        reading = table_segments(table, options)
    else:
        reading = _document_segments(content, options)
    if not reading.segments:
        cause = f" {reading.warnings[-1]}" if reading.warnings else ""
        raise InputError(f"{source.name} holds no text. Check that it is the right file.{cause}")
    reading.warnings = first_warnings(reading.warnings, source.name)
    return reading


def _document_segments(content: Content, options: ReadOptions) -> Reading:
    reader = next(known for known in DOCUMENT_FORMATS if known.name == content.format)
    try:
        documents = reader.read(content.data if reader.binary else content.text, options.segment)
    except InputError as error:
        raise InputError(f"{content.name}: {error}") from error
    reading = Reading(content.name, content.format, content.encoding, warnings=content.warnings)
    ids = IdMaker(set())
    group = options.group_of(content.name)
    for name, document in _named(documents, content.name):
        if not document.name:
            reading.made_documents.add(options.prefix + name)
        reading.warnings += [f"{content.name}: {warning}" for warning in document.warnings]
        name = options.prefix + name
        reading.uncut[name] = document
        metadata = json.loads(
            repair(json.dumps(document.metadata, ensure_ascii=False).replace("\\u0000", ""))
        )
        for block in cut(document, options.segment, options.language):
            text, place = block.text, block.place
            if is_damaged(text + place.get("speaker", "")):
                reading.warnings.append(repair_warning(content.name))
                text = repair(text)
                if "speaker" in place:
                    place = {**place, "speaker": repair(place["speaker"])}
            if text.strip():
                modality = options.modality or document.kind
                reading.segments.append(Segment(ids.next(name), text, name, group, modality, place, metadata))
    reading.made_ids = ids.made
    return reading


def _named(documents: list[Document], file_name: str) -> Iterator[tuple[str, Document]]:
    taken: set[str] = set()
    for number, document in enumerate(documents, 1):
        name = repair(document.name) or (file_name if len(documents) == 1 else f"{file_name}#{number}")
        if name in taken:
            name = f"{name}#{number}"
        taken.add(name)
        yield name, document
