"""Blocks of text that know their place in the source, and keep it when they are joined or sliced."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import regex

from alignment_engine.records import Place

_TAKES_NO_SPACE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\u3001-\u303f\uff01-\uff60]{2}")


@dataclass(frozen=True, slots=True)
class Block:
    """A format's own unit: a paragraph, a caption or utterance, or a slide's region."""

    text: str
    place: Place = field(default_factory=Place)
    parts: tuple[tuple[int, Place], ...] = ()  # where each joined piece starts in `text`, and its own place


@dataclass(slots=True)
class ParsedDocument:
    """A document as its reader gives it, before it is cut into segments."""

    blocks: list[Block]  # in reading order
    kind: str  # "written", "speech" or "slides"
    name: str = ""  # only where a file names its documents, as SGML does
    metadata: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # what was left out, without the file's name


def join(blocks: Sequence[Block], separator: str | None = None) -> Block:
    """One block from several. By default a space goes between them, except within Chinese and Japanese."""
    return join_with(blocks, [separator] * (len(blocks) - 1))


def join_with(blocks: Sequence[Block], separators: Sequence[str | None]) -> Block:
    """Like `join`, with a separator for each gap."""
    if len(blocks) == 1:
        return blocks[0]
    texts: list[str] = []
    parts: list[tuple[int, Place]] = []
    length = 0
    for block, separator in zip(blocks, ["", *separators], strict=True):
        if separator is None:
            separator = "" if _TAKES_NO_SPACE.match(texts[-1][-1:] + block.text[:1]) else " "
        length += len(separator)
        parts += [(length + offset, place) for offset, place in block.parts or [(0, block.place)]]
        texts += [separator, block.text]
        length += len(block.text)
    text, place = "".join(texts), _combined_place([block.place for block in blocks])
    return Block(text, place, () if _has_source_offsets(text, place, parts) else tuple(parts))


def _has_source_offsets(text: str, place: Place, parts: list[tuple[int, Place]]) -> bool:
    """Whether offsets in `text` are offsets in the source, so that its parts need not be remembered."""
    start = place.get("start", 0)
    return place.get("end") == start + len(text) and all(
        len(part) == 2 and part.get("start") == start + offset for offset, part in parts
    )


def slice_of(block: Block, start: int, end: int) -> Block:
    """`block.text[start:end]` with its own place."""
    if (start, end) == (0, len(block.text)):
        return block
    parts = block.parts or ((0, block.place),)
    first = max(bisect_right(parts, start, key=itemgetter(0)) - 1, 0)
    last = max(bisect_right(parts, end - 1, key=itemgetter(0)) - 1, first)
    kept = []
    for index in range(first, last + 1):
        offset, part_place = parts[index]
        following = parts[index + 1][0] if index + 1 < len(parts) else len(block.text)
        place = block.place | part_place
        if "start" in part_place and "end" in part_place:
            place["start"] = min(part_place["start"] + max(start - offset, 0), part_place["end"])
            # A part may be shorter than its source, as "é" is than "&eacute;", so a whole one keeps its end.
            if end < following:
                place["end"] = min(part_place["start"] + end - offset, part_place["end"])
        kept.append((max(offset - start, 0), place))
    return Block(block.text[start:end], _combined_place([place for _, place in kept]), tuple(kept))


def stripped(block: Block) -> Block:
    """`block` without the space around it."""
    start = len(block.text) - len(block.text.lstrip())
    return slice_of(block, start, max(len(block.text.rstrip()), start))


def with_place(block: Block, place: Place) -> Block:
    """`block` with `place` added to its own."""
    return Block(block.text, block.place | place, block.parts)


def with_offsets(blocks: Iterable[Block]) -> list[Block]:
    """Give offsets to the paragraphs of a binary file, as if each were followed by a blank line."""
    result, offset = [], 0
    for block in blocks:
        if text := " ".join(block.text.split()):
            result.append(Block(text, block.place | {"start": offset, "end": offset + len(text)}))
            offset += len(text) + 2
    return result


def _combined_place(places: list[Place]) -> Place:
    """The place from the first of `places` to the last. It has a speaker or region only if all agree."""
    place = places[0].copy()
    if "end" in places[-1]:
        place["end"] = max(other.get("end", 0) for other in places)
    if "box" in place:
        boxes = (
            other["box"] for other in places if "box" in other and other.get("page") == place.get("page")
        )
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        place["box"] = [min(lefts), min(tops), max(rights), max(bottoms)]
    if "end_time" in places[-1]:
        place["end_time"] = max(other.get("end_time", 0) for other in places)
    if any(other.get("speaker") != place.get("speaker") for other in places):
        place.pop("speaker", None)
    if any(other.get("region") != place.get("region") for other in places):
        place.pop("region", None)
    return place
