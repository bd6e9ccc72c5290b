"""Join lines that were wrapped, in plain text or a PDF, back into paragraphs."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

import regex

from alignment_engine.segmentation.blocks import Block, join_with, slice_of

Line = TypeVar("Line")

_WORD = regex.compile(r"\p{L}+(?:-\p{L}+)?")
_UNFINISHED = re.compile(r"(?:\w-|\d–|https?:(?://\S*(?<=/))?)$")  # a range of numbers, or a web address
_BROKEN_WORD = regex.compile(r"(?r)([\p{L}\d]+)([-\u00ad])$")


def group_lines(lines: Iterable[Line], starts_group: Callable[[list[Line], Line], bool]) -> list[list[Line]]:
    """Group neighbouring lines. `starts_group` is given the group so far and the next line."""
    groups: list[list[Line]] = []
    for line in lines:
        if not groups or starts_group(groups[-1], line):
            groups.append([])
        groups[-1].append(line)
    return groups


def find_words(lines: Iterable[str]) -> set[str]:
    """The words of `lines`, without the halves of words that a line break split."""
    chunks: set[str] = set()
    after_break = False
    for line in lines:
        broken = line.endswith(("-", "\u00ad"))
        chunks.update(line.lower().split()[int(after_break) : -1 if broken else None])
        after_break = broken
    return {word for chunk in chunks for word in _WORD.findall(chunk)}


def unwrap(lines: Sequence[Block], vocabulary: set[str], *, hyphenated: bool) -> Block:
    """Join lines into one paragraph, and rejoin the words that a line break split.

    Such a word keeps its hyphen if `vocabulary`, the document's own words, spells it so. If the word is not
    there, the hyphen is dropped in `hyphenated` text, as typeset text is.
    """
    pieces = []
    separators: list[str | None] = []
    for line, following in pairwise(lines):
        head = _BROKEN_WORD.search(line.text) if line.text.endswith(("-", "\u00ad")) else None
        tail = _WORD.match(following.text) if head else None
        if head and tail and tail[0] not in ("and", "or", "und", "oder"):  # "pre- and post-war"
            first, second = head[1].lower(), tail[0].lower().partition("-")[0]
            compound = min(len(first), len(second)) > 3 and {first, second} <= vocabulary
            likely = hyphenated and first.isalpha() and tail[0].islower() and not compound
            one_word = f"{first}-{second}" not in vocabulary and (first + second in vocabulary or likely)
            if one_word or head[2] == "\u00ad":  # a soft hyphen is never part of the word
                line = slice_of(line, 0, len(line.text) - 1)
            separators.append("")
        else:
            no_space = line.text.endswith(tuple("-–:/")) and not tail and _UNFINISHED.search(line.text[-80:])
            separators.append("" if no_space else None)
        pieces.append(line)
    return join_with([*pieces, lines[-1]], separators)
