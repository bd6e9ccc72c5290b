"""What many readers share: lines with their offsets, list marks, sentence ends and table rows."""

import re

import regex

from alignment_engine.segmentation.blocks import Block

LIST_MARK = regex.compile(r"(?:[-*+–—]|\(?(?:\d{1,2}|[a-z])[.)]|\[\d{1,3}\])\s+|[•◦▪▫■□●○‣⁃∙▶►➢➤✓\p{Co}]\s*")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\p{Pi}\"']*$")
_LINE = re.compile(r"([^\r\n\f\x85\u2028\u2029]*)(?:\r{0,2}\n|[\r\f\x85\u2028\u2029]|\Z)")


def split_lines(text: str, offset: int = 0) -> list[Block]:
    """Every line, blank ones too, with its indent and without its ending."""
    lines = []
    for match in _LINE.finditer(text):
        line, start = match[1].rstrip(), offset + match.start()
        lines.append(Block(line, {"start": start, "end": start + len(line)}))
    return lines


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None


def table_row(cells: list[list[str]]) -> list[str]:
    """A row as one text, given each cell's paragraphs. A table that only lays out prose keeps them apart."""
    cells = [[paragraph for paragraph in cell if paragraph.strip()] for cell in cells]
    if any(len(cell) > 1 and sum(map(len, cell)) > 200 for cell in cells):
        return [paragraph for cell in cells for paragraph in cell]
    return [" | ".join(" ".join(cell) for cell in cells if cell)]
