"""Files in any format, as segments."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.decoding import is_damaged, repair, repair_warning
from alignment_engine.readers.detection import TABLE_FORMATS, DetectedFile, detect
from alignment_engine.readers.documents import read_documents
from alignment_engine.readers.options import SEGMENT_COLUMNS, ReadOptions
from alignment_engine.readers.partners import Partners, PlacedFile
from alignment_engine.readers.reading import IdMaker, Reading, limit_warnings
from alignment_engine.readers.sources import PathLike, Source, walk
from alignment_engine.readers.table_segments import table_segments
from alignment_engine.readers.tables import parse_table
from alignment_engine.records import Segment
from alignment_engine.segmentation import cut
from alignment_engine.segmentation.blocks import ParsedDocument
from alignment_engine.text import check_language


def read_segments(path: PathLike | Sequence[PathLike], **options: Any) -> list[Segment]:
    """The segments of a file, a folder, a ZIP, or a list of those, in reading order.

    The options are the fields of `ReadOptions`, such as `language`, `encoding`, `modality`, `group`,
    `segment` and `columns`. A file that cannot be read raises `InputError`. What was left out or
    repaired is reported through the `warnings` module.
    """
    read_options = ReadOptions(**options)
    paths = path if isinstance(path, Sequence) and not isinstance(path, str) else [path]
    segments: dict[str, Segment] = {}
    placed: set[PlacedFile] = set()
    for source in walk(paths, with_folders=read_options.group_by_name):
        if source.skipped:
            continue
        reading = read_source(source, read_options)
        for message in reading.warnings:
            warnings.warn(message, stacklevel=2)
        if read_options.group_by_name:
            placed.update((source.name, segment.group, segment.modality) for segment in reading.segments)
        # Where a document continues from an earlier file, its generated ids must continue too.
        clashes = {segment_id for segment_id in reading.made_ids if segment_id in segments}
        ids = IdMaker(segments.keys() | {s.segment_id for s in reading.segments} if clashes else set())
        for segment in reading.segments:
            if segment.segment_id in clashes:
                segment = replace(segment, segment_id=ids.next(segment.document))
            if segments.setdefault(segment.segment_id, segment).text != segment.text:
                raise InputError(
                    f"{source.name}: the id {segment.segment_id!r} belongs to another text in an earlier "
                    "file. Read the files one at a time, each with its own prefix."
                )
    if not segments:
        raise InputError(f"There is no file with text in {', '.join(map(str, paths))}.")
    partners = Partners(placed)
    for message in (message for file in sorted(placed) for message in partners.warnings(*file)):
        warnings.warn(message, stacklevel=2)
    return list(segments.values())


def read_source(source: Source, options: ReadOptions) -> Reading:
    hints = options.layout(SEGMENT_COLUMNS)
    with limits.within_memory(source.name):
        content = detect(source, hints, options.encoding, options.format)
        if content.format in TABLE_FORMATS:
            table = parse_table(content, hints)
            del content  # the decoded file is as large as all its segments
            reading = table_segments(table, options)
        else:
            reading = _document_segments(content, options)
    if not reading.segments:
        cause = f" {reading.warnings[-1]}" if reading.warnings else ""
        raise InputError(f"{source.name} holds no text. Check that it is the right file.{cause}")
    reading.warnings = limit_warnings(reading.warnings, source.name)
    return reading


def _document_segments(content: DetectedFile, options: ReadOptions) -> Reading:
    try:
        documents = read_documents(
            content.format, content.data or content.text, options.segment, whole_page=options.whole_page
        )
    except InputError as error:
        raise InputError(f"{content.name}: {error}") from error
    reading = Reading(content.name, content.format, content.encoding, warnings=content.warnings)
    ids = IdMaker(set())
    group, given_modality = options.group_of(content.name), options.modality_of(content.name)
    for name, document in _with_unique_names(documents, content.name):
        if not document.name:
            reading.made_documents.add(options.prefix + name)
        reading.warnings += [f"{content.name}: {warning}" for warning in document.warnings]
        name = options.prefix + name
        reading.uncut[name] = document
        own_language = _tmx_language(document) or options.document_language
        metadata = {key: repair(value) for key, value in document.metadata.items()}
        for block in cut(document, options.segment, own_language or options.language):
            text, place = block.text, block.place
            if is_damaged(text + place.get("speaker", "")):
                reading.warnings.append(repair_warning(content.name))
                text = repair(text)
                if "speaker" in place:
                    place = {**place, "speaker": repair(place["speaker"])}
            if text.strip():
                modality = given_modality or document.kind
                segment = Segment(ids.next(name), text, name, group, modality, place, metadata, own_language)
                reading.segments.append(segment)
    reading.made_ids = ids.made
    return reading


def _tmx_language(document: ParsedDocument) -> str:
    try:
        return check_language(document.metadata["tmx_language"])
    except (KeyError, InputError):
        return ""


def _with_unique_names(
    documents: list[ParsedDocument], file_name: str
) -> Iterator[tuple[str, ParsedDocument]]:
    taken: set[str] = set()
    for number, document in enumerate(documents, 1):
        name = repair(document.name) or (file_name if len(documents) == 1 else f"{file_name}#{number}")
        if name in taken:
            name = f"{name}#{number}"
        taken.add(name)
        yield name, document
