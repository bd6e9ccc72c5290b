"""Join blocks and take slices of them, keeping track of where each stretch of text came from."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

import regex

from alignment_engine.readers.records import Block
from alignment_engine.records import Place

_TAKES_NO_SPACE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\u3001-\u303f\uff01-\uff60]{2}")


def join(blocks: Sequence[Block], separator: str | None = None) -> Block:
    """One block from several. By default a space parts them, except within Chinese and Japanese."""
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
        parts += [(length + at, place) for at, place in block.parts or [(0, block.place)]]
        texts += [separator, block.text]
        length += len(block.text)
    text, place = "".join(texts), _spanning([block.place for block in blocks])
    return Block(text, place, () if _mirrors_source(text, place, parts) else tuple(parts))


def _mirrors_source(text: str, place: Place, parts: list[tuple[int, Place]]) -> bool:
    """Whether offsets in `text` are offsets in the source, so that its parts need not be remembered."""
    start = place.get("start", 0)
    return place.get("end") == start + len(text) and all(
        len(part) == 2 and part.get("start") == start + at for at, part in parts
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
        at, whole = parts[index]
        following = parts[index + 1][0] if index + 1 < len(parts) else len(block.text)
        place = block.place | whole
        if "start" in whole and "end" in whole:
            place["start"] = min(whole["start"] + max(start - at, 0), whole["end"])
            # A part may be shorter than its source, as "é" is than "&eacute;", so a whole one keeps its end.
            if end < following:
                place["end"] = min(whole["start"] + end - at, whole["end"])
        kept.append((max(at - start, 0), place))
    return Block(block.text[start:end], _spanning([place for _, place in kept]), tuple(kept))


def stripped(block: Block) -> Block:
    """`block` without the space around it."""
    start = len(block.text) - len(block.text.lstrip())
    return slice_of(block, start, max(len(block.text.rstrip()), start))


def placed(block: Block, place: Place) -> Block:
    """`block` with more known about its place."""
    return Block(block.text, block.place | place, block.parts)


def laid_end_to_end(blocks: Iterable[Block]) -> list[Block]:
    """Offsets for a source that is not text: into its paragraphs, with a blank line after each."""
    laid, at = [], 0
    for block in blocks:
        if text := " ".join(block.text.split()):
            laid.append(Block(text, block.place | {"start": at, "end": at + len(text)}))
            at += len(text) + 2
    return laid


def _spanning(places: list[Place]) -> Place:
    place = places[0].copy()
    if "end" in places[-1]:
        place["end"] = max(other.get("end", 0) for other in places)
    if "end_time" in places[-1]:
        place["end_time"] = max(other.get("end_time", 0) for other in places)
    if any(other.get("speaker") != place.get("speaker") for other in places):
        place.pop("speaker", None)
    if any(other.get("region") != place.get("region") for other in places):
        place.pop("region", None)
    return place
