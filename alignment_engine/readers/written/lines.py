"""Lines of text with their offsets, and paragraphs made from wrapped lines."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from alignment_engine.readers.records import Block
from alignment_engine.segmentation.blocks import join_with, slice_of

LIST_MARK = regex.compile(r"(?:[-*+–—]|\(?(?:\d{1,2}|[a-z])[.)]|\[\d{1,3}\])\s+|[•◦▪▫■□●○‣⁃∙▶►➢➤✓\p{Co}]\s*")
SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\p{Pi}\"']*$")
_LINE = re.compile(r"([^\r\n\f\x85\u2028\u2029]*)(?:\r{0,2}\n|[\r\f\x85\u2028\u2029]|\Z)")
_WORD = regex.compile(r"\p{L}+(?:-\p{L}+)?")
_RUNS_ON = re.compile(r"(?:\w-|\d–|https?:(?://\S*(?<=/))?)$")  # a number's range, or an address
_BROKEN_WORD = regex.compile(r"(?r)([\p{L}\d]+)([-\u00ad])$")


def lines_of(text: str, offset: int = 0) -> list[Block]:
    """Every line, blank ones too, with its indent and without its ending."""
    lines = []
    for match in _LINE.finditer(text):
        line, start = match[1].rstrip(), offset + match.start()
        lines.append(Block(line, {"start": start, "end": start + len(line)}))
    return lines


def vocabulary_of(lines: Iterable[str]) -> set[str]:
    """The words of `lines`, without the halves of those that a line's end broke."""
    chunks: set[str] = set()
    after_break = False
    for line in lines:
        broken = line.endswith(("-", "\u00ad"))
        chunks.update(line.lower().split()[int(after_break) : -1 if broken else None])
        after_break = broken
    return {word for chunk in chunks for word in _WORD.findall(chunk)}


def unwrap(lines: Sequence[Block], vocabulary: set[str], *, hyphenated: bool) -> Block:
    """One paragraph from its lines, with words mended that a line's end broke.

    A hyphen there stays or goes as the document spells that word elsewhere. With no such evidence,
    it goes if the text is `hyphenated`, as typeset text is.
    """
    mended = []
    separators: list[str | None] = []
    for line, following in pairwise(lines):
        head = _BROKEN_WORD.search(line.text) if line.text.endswith(("-", "\u00ad")) else None
        tail = _WORD.match(following.text) if head else None
        if head and tail and tail[0] not in ("and", "or", "und", "oder"):  # "pre- and post-war"
            first, second = head[1].lower(), tail[0].lower().partition("-")[0]
            compound = min(len(first), len(second)) > 3 and {first, second} <= vocabulary
            likely = hyphenated and first.isalpha() and tail[0].islower() and not compound
            if head[2] != "-" or (
                f"{first}-{second}" not in vocabulary and (first + second in vocabulary or likely)
            ):
                line = slice_of(line, 0, len(line.text) - 1)
            separators.append("")
        else:
            separators.append(
                ""
                if line.text.endswith(tuple("-–:/")) and not tail and _RUNS_ON.search(line.text[-80:])
                else None
            )
        mended.append(line)
    return join_with([*mended, lines[-1]], separators)


def table_row(cells: list[list[str]]) -> list[str]:
    """A row as one text, given each cell's paragraphs. A table that only lays out prose keeps them apart."""
    cells = [[paragraph for paragraph in cell if paragraph.strip()] for cell in cells]
    if any(len(cell) > 1 and sum(map(len, cell)) > 200 for cell in cells):
        return [paragraph for cell in cells for paragraph in cell]
    return [" | ".join(" ".join(cell) for cell in cells if cell)]
