"""Gold blocks as a TMX 1.4b translation memory, with a unit for each aligned block."""

import re
from collections.abc import Iterator, Sequence
from importlib import metadata
from typing import Any

from alignment_engine.writers.block_rows import GoldBlocks
from alignment_engine.writers.cells import as_json, xml_attribute, xml_text
from alignment_engine.writers.dataset import Dataset, Row, encoded

_BLOCK_FIELDS = ("left", "right", "label", "tags")


def write_tmx(dataset: Dataset) -> Iterator[bytes]:
    """Other blocks are properties of the header, since tools take every unit for a translation."""
    return encoded(_lines(dataset.title, GoldBlocks(dataset)))


def _lines(title: str, gold: GoldBlocks) -> Iterator[str]:
    aligned = [row for row in gold.rows if gold.is_aligned(row)]
    sources = {gold.language(row["left"][0]) for row in aligned}
    source = xml_attribute(sources.pop() if len(sources) == 1 else "*all*")
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">'
    yield (
        f'<header creationtool="goldalign" creationtoolversion="{metadata.version("goldalign")}" '
        f'segtype="block" o-tmf="goldalign" adminlang="en" srclang={source} datatype="plaintext">'
    )
    yield from (f"  <note>{xml_text(note)}</note>" for note in (title, *gold.notes()))
    for row in gold.rows:
        if not gold.is_aligned(row):
            yield _property("unaligned", _json({field: row[field] for field in _BLOCK_FIELDS}))
    yield "</header>\n<body>"
    for number, row in enumerate(aligned, 1):
        yield from _unit(gold, number, row)
    yield "</body>\n</tmx>"


def _unit(gold: GoldBlocks, number: int, row: Row) -> Iterator[str]:
    source = gold.language(row["left"][0])
    yield f'<tu tuid="{number}" srclang={xml_attribute(source)}>'
    yield from (_property(field, _json(row[field])) for field in ("left", "right", "tags") if row[field])
    yield from (_property(field, row[field]) for field in ("label", "decided_by") if row[field])
    yield _variant(source, gold.text(row["left"]))
    for language, keys in gold.by_language(row["right"]).items():
        is_same = language.lower() == source.lower()
        yield _variant(_private_tag(gold, language, keys) if is_same else language, gold.text(keys))
    yield "</tu>"


def _private_tag(gold: GoldBlocks, language: str, keys: Sequence[str]) -> str:
    """Tools tell the sides apart by language, so one language needs two tags, such as de and de-x-simple."""
    modalities = {gold.segments[key]["modality"] for key in keys}
    name = re.sub("[^a-z0-9]", "", modalities.pop().lower())[:8] if len(modalities) == 1 else ""
    return f"{language}{'' if '-x-' in language else '-x'}-{name or 'right'}"


def _variant(language: str, text: str) -> str:
    return f"  <tuv xml:lang={xml_attribute(language)}><seg>{xml_text(text)}</seg></tuv>"


def _property(name: str, value: str) -> str:
    return f'  <prop type="x-{name.replace("_", "-")}">{xml_text(value)}</prop>'


def _json(value: Any) -> str:
    """JSON escapes all that XML forbids but these two, so any id survives."""
    return as_json(value).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
