"""An import's options. The command, the API and the pages all give them as one plain mapping."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.readers.decoding import check_encoding, is_damaged
from alignment_engine.readers.detection import TABLE_FORMATS, format_names
from alignment_engine.readers.options import SEGMENT_COLUMNS, ReadOptions
from alignment_engine.readers.pairs.files import PAIR_COLUMNS, PAIR_FORMATS
from alignment_engine.readers.pairs.records import PairOptions
from alignment_engine.readers.partners import PlacedFile
from annotation.errors import Refused
from annotation.models import ImportFile, Scheme
from annotation.services.campaigns import presets

Options = dict[str, Any]

SHARED_OPTIONS = (
    "modality",
    "group",
    "encoding",
    "format",
    "prefix",
    "columns",
    "header",
    "delimiter",
    "sheet",
    "preset",
)
TEXT_OPTIONS = ("language", "segment", "whole_page", "group_by_folder", "group_by_name", "transcribe")
# These are of a new campaign, and so of the whole import.
CAMPAIGN_OPTIONS = ("scale", "aligned_from", "unordered", "fixed_sides", "overlap", "policy")
PAIR_OPTIONS = (
    "labels",
    "people",
    "question",
    "separator",
    "annotator",
    "model",
    "grant_roles",
    "use",
    "documents",
    *CAMPAIGN_OPTIONS,
)
USES = ("work", "gold", "suggestions")  # what a file of blocks is taken as
BLOCK_OPTIONS = ("use", "documents", "annotator", "people", "grant_roles")
OPTIONS = (*SHARED_OPTIONS, *TEXT_OPTIONS, *PAIR_OPTIONS)
# These say whose or what a file is, where the others say how to read it.
DESCRIBING_OPTIONS = (
    "language",
    "group",
    "group_by_folder",
    "modality",
    "prefix",
    "annotator",
    "model",
    "grant_roles",
    "use",
    "documents",
)


def formats(*, pairs: bool) -> list[str]:
    return [*TABLE_FORMATS, *PAIR_FORMATS] if pairs else format_names()


def columns(*, pairs: bool) -> tuple[str, ...]:
    return PAIR_COLUMNS if pairs else SEGMENT_COLUMNS


def checked(options: Mapping[str, Any], *, pairs: bool) -> Options:
    """Refuse a bad option once, rather than once for every file."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in TEXT_OPTIONS if pairs else PAIR_OPTIONS:
        if given.pop(name, None) not in (None, False, "", "auto", {}, []):
            needs = (
                "texts, not for pairs" if pairs else "ready-made pairs, so it needs a campaign to put them in"
            )
            raise Refused(f"The option {name!r} is for {needs}.", option="" if pairs else "pairs")
    for name, value in given.items():
        texts = [*value, *value.values()] if isinstance(value, dict) else [value]
        if any(isinstance(text, str) and is_damaged(text) for text in texts):
            raise Refused(f"The option {name!r} holds bytes that are not text. Type it again.")
    if "preset" in given and (presets.named(given["preset"]).work == "listed") != pairs:
        needs = "texts, not for pairs" if pairs else "ready-made pairs. Name the campaign to put them in"
        raise Refused(f"The preset {given['preset']} is for {needs}.", option="" if pairs else "pairs")
    if given.get("encoding"):
        check_encoding(given["encoding"])
    if given.get("format") and given["format"] not in formats(pairs=pairs):
        raise Refused(
            f"Unknown format {given['format']!r}. Choose one of: {', '.join(formats(pairs=pairs))}."
        )
    if given.get("group_by_name") and given.get("group"):
        raise Refused("When files are grouped by name, each name is a group. Name no group.", option="group")
    read_options(DEFAULT_LANGUAGE, given).layout(columns(pairs=pairs))
    return given


def check_for_blocks(options: Options) -> None:
    for name, value in options.items():
        if value and name not in BLOCK_OPTIONS:
            raise Refused(f"The option {name!r} does not apply to files of blocks. Leave it out.")
    if options.get("annotator") and options.get("use") not in (None, "", "work"):
        raise Refused(
            f"Blocks that come as {options['use']} are nobody's work. Name no annotator.", option="use"
        )


def of_file(file: ImportFile) -> Options:
    """The options that an uploaded file is read with, and the group and modality that they give it."""
    options = {
        name: value for name, value in (file.batch.options | file.options).items() if value is not None
    }
    _, group, modality = placed(file.name, options)
    return options | {"group": group, "modality": modality}


def placed(file_name: str, options: Options) -> PlacedFile:
    given = read_options(DEFAULT_LANGUAGE, {name: v for name, v in options.items() if v is not None})
    return file_name, given.group_of(file_name), given.modality_of(file_name)


def read_options(language: str, options: Options) -> ReadOptions:
    """`language` is the corpus's. The option of that name is the documents' own."""
    languages = {"language": language, "document_language": options.get("language") or ""}
    return ReadOptions(**_fields_of(ReadOptions, options | languages))


def pair_options(campaign: str, scheme: Scheme, options: Options) -> PairOptions:
    own = {"scale": scheme.names, "unordered": not scheme.is_ordered, "campaign": campaign}
    return PairOptions(**_fields_of(PairOptions, options | own))


def _fields_of(record: type[ReadOptions | PairOptions], options: Options) -> Options:
    return {field.name: options[field.name] for field in fields(record) if field.name in options}
