"""Give a deck's regions their slide numbers and types."""

import re
from typing import NamedTuple

from alignment_engine.segmentation.blocks import Block, ParsedDocument, with_place

_OUTLINE_TITLE = re.compile(
    r"(?:(?:talk|today['’]s|lecture|presentation|course|table of) )?"
    r"(?:outline|agenda|contents?|overview|plan)"
    r"(?: (?:of|for) (?:(?:the|this|my) )?(?:talk|today|lecture|presentation))?"
    r"|gliederung|inhalt|übersicht|überblick|sommaire|índice|indice|contenidos?|sumário|inhoud|план|содержание"
    r"|目次|目录|大纲",
    re.IGNORECASE,
)
_MAX_TITLE_SLIDE_LENGTH = 400  # characters


class Region(NamedTuple):
    kind: str  # one of REGION_TYPES; "item" is a bullet that is known to carry a list mark
    block: Block


def build_deck(slides: list[list[Region]]) -> ParsedDocument:
    """Number the slides from 1, empty ones too. A title slide is front matter, and an agenda is outline."""
    blocks = []
    for number, slide in enumerate(slides, 1):
        regions = [region for region in slide if any(map(str.isalnum, region.block.text))]
        slide_kind = _kind_of_slide(regions, first=number == 1 and len(slides) > 1)
        for kind, block in regions:
            kind = slide_kind or ("bullet" if kind == "item" else kind)
            blocks.append(with_place(block, {"slide": number, "region": kind}))
    return ParsedDocument(blocks, "slides")


def region(kind: str, text: str) -> Region:
    return Region(kind, Block(" ".join(text.split())))


def _kind_of_slide(regions: list[Region], *, first: bool) -> str:
    """The type that all of a slide's regions take, if there is one."""
    title = next((block.text for kind, block in regions if kind == "heading"), "")
    if _OUTLINE_TITLE.fullmatch(title.strip(" :.0123456789")):
        return "outline"
    short = sum(len(block.text) for _, block in regions) < _MAX_TITLE_SLIDE_LENGTH
    if first and short and all(kind not in ("item", "diagram") for kind, _ in regions):
        return "front matter"
    return ""
