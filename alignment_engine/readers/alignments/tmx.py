"""TMX translation memories. A unit is found by the ids that our export gives it, or else by its texts."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lxml import etree

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.readers.alignments.documents import Documents, FoundBlock, comparable
from alignment_engine.readers.alignments.table import listed
from alignment_engine.readers.alignments.text_matching import TextPair, match_texts
from alignment_engine.readers.written import xml_trees
from alignment_engine.readers.written.xml_trees import Element

_NATIVE_CODES = ("bpt", "ept", "it", "ph", "ut")  # they hold the markup of the file that was translated


def looks_like_tmx(text: str) -> bool:
    return text.lstrip().startswith("<") and re.search(r"<(\w+:)?tmx[\s>]", text[:8192]) is not None


def parse_tmx(text: str) -> Element:
    root = xml_trees.parse(text, "TMX")
    etree.strip_elements(root, *_NATIVE_CODES, with_tail=False)
    return root


def read_tmx(name: str, text: str, documents: Documents, warnings: list[str]) -> Iterator[FoundBlock]:
    try:
        root = parse_tmx(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    for prop in root.iterfind("header/prop[@type='x-unaligned']"):
        where = f"{name}, line {prop.sourceline}"
        yield FoundBlock(where, _block(where, _unaligned_fields(where, prop.text or "")))

    source = _source_language(root)
    pairs, blocks = [], []
    for unit in root.iter("tu"):
        where = f"{name}, line {unit.sourceline}"
        fields = {prop.get("type", "").removeprefix("x-"): prop.text for prop in unit.iterfind("prop")}
        block, (left, rights) = _block(where, fields), _texts(unit, source)
        if block.left:
            documents.check_texts(where, block.left, [left])
            documents.check_texts(where, block.right, rights)
            yield FoundBlock(where, block)
        elif len(rights) > 1:
            raise InputError(f"{where}: this unit has more than two texts. Export two languages at a time.")
        elif left or rights:
            pairs.append(TextPair(where, left, "".join(rights)))
            blocks.append(block)
    if pairs:
        for pair, block, found in zip(pairs, blocks, match_texts(pairs, documents, warnings), strict=True):
            if documents.is_partial and not found.right:
                warnings.append(f"{pair.where} {documents.PARTIAL}")
            else:
                yield FoundBlock(pair.where, replace(block, left=found.left, right=found.right))


def _unaligned_fields(where: str, text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"{where}: this property is damaged. Export the file again.") from None


def _block(where: str, fields: Mapping[str, Any]) -> Block:
    left, right, tags = (listed(where, key, fields.get(key) or []) for key in ("left", "right", "tags"))
    return Block(left, right, str(fields.get("label") or "").strip() or None, tags)


def variant_language(variant: Element) -> str:
    return xml_trees.attribute(variant, "lang").lower()


def _source_language(root: Element) -> str:
    """The header's, if some text is in it. Otherwise that of the first text."""
    declared = xml_trees.attribute(root.find("header"), "srclang").lower()
    languages = [variant_language(variant) for variant in root.iter("tuv")]
    return declared if declared in languages else next(iter(languages), "")


def _texts(unit: Element, source: str) -> tuple[str, list[str]]:
    """The unit's text in the source language, and its other texts."""
    source, variants = unit.get("srclang", "").lower().replace("*all*", "") or source, unit.findall("tuv")
    first = next((variant for variant in variants if variant_language(variant) == source), None)
    if first is None and len(variants) > 1:
        first = variants[0]
    others = (variant_text(variant) for variant in variants if variant is not first)
    return "" if first is None else variant_text(first), list(filter(None, others))


def variant_text(variant: Element) -> str:
    text = "".join(part for segment in variant.iterfind("seg") for part in segment.itertext())
    return text if comparable(text) else ""
