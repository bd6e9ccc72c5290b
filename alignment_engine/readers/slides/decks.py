"""Give a deck's regions their slide numbers and types."""

import re
from collections import Counter
from typing import NamedTuple

from alignment_engine.readers.tabular.rows import listing
from alignment_engine.segmentation.blocks import Block, ParsedDocument, with_place

PICTURE = "[Picture]"

_GENERATED_NOTE = re.compile(
    r"(?:Description automatically generated|AI-generated content may be incorrect).*"
)
_NOT_A_DESCRIPTION = re.compile(
    r"(?is).*\.(?:png|jpe?g|gif|bmp|tiff?|svg|[ew]mf|webp|pdf|eps)|https?://\S*|(?:picture|image) ?\d*"
)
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
    # One of REGION_TYPES, "item" for a bullet that is known to carry a list mark, or "picture"
    kind: str
    block: Block  # a picture's holds its alt text, if it has any


def build_deck(slides: list[list[Region]]) -> ParsedDocument:
    """Number the slides from 1, empty ones too. A title slide is front matter, and an agenda is outline.

    A slide that shows something but has no words gets one region, so that it can still be judged.
    """
    alt_texts = Counter(
        text for slide in slides for text in {r.block.text for r in slide if r.kind == "picture"}
    )
    logos = {text for text, count in alt_texts.items() if count > max(len(slides) / 2, 2)}
    blocks, wordless = [], []
    for number, slide in enumerate(slides, 1):
        regions = [region for region in slide if any(map(str.isalnum, region.block.text))]
        regions = [region for region in regions if region.kind != "picture" or region.block.text not in logos]
        slide_kind = _kind_of_slide(regions, first=number == 1 and len(slides) > 1)
        if not regions and (shown := [r.block for r in slide if r.kind in ("picture", "diagram")]):
            regions = [Region("diagram", Block(PICTURE, shown[0].place))]
            slide_kind = ""
            wordless.append(str(number))
        for kind, block in regions:
            kind = slide_kind or {"item": "bullet", "picture": "diagram"}.get(kind, kind)
            blocks.append(with_place(block, {"slide": number, "region": kind}))
    warning = f"These slides have neither words nor alt text, and read {PICTURE}: {listing(wordless, 10)}."
    return ParsedDocument(blocks, "slides", warnings=[warning] if wordless else [])


def picture(alt_text: str) -> Region:
    """A picture's region. Programs fill in its file's name, or add a note to a description that they made."""
    text = _GENERATED_NOTE.sub("", alt_text).strip()
    return region("picture", "" if _NOT_A_DESCRIPTION.fullmatch(text) else text)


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
