"""OpenDocument slides."""

from collections.abc import Iterator

from alignment_engine.readers.slides.decks import Region, build_deck, picture, region
from alignment_engine.readers.written.odt import read_body, read_paragraphs
from alignment_engine.readers.written.xml_trees import Element, attribute
from alignment_engine.segmentation.blocks import ParsedDocument

_BOILERPLATE = ("header", "footer", "date-time", "page-number")


def read(content: bytes) -> list[ParsedDocument]:
    slides = []
    for page in read_body(content, "ODP").iter("page"):
        regions = [found for shape in page for found in _regions(shape, grouped=False)]
        slides.append(sorted(regions, key=lambda found: found.kind != "heading"))
    return [build_deck(slides)]


def _regions(shape: Element, *, grouped: bool) -> Iterator[Region]:
    role = attribute(shape, "class")
    if shape.tag in ("notes", "annotation", "title", "desc") or role in _BOILERPLATE:
        return
    if shape.tag == "g" or shape.find("image") is not None:
        yield picture(shape.findtext("desc") or shape.findtext("title") or "")
    if shape.tag in ("g", "a"):
        for member in shape:
            yield from _regions(member, grouped=grouped or shape.tag == "g")
        return
    paragraphs = list(read_paragraphs(shape))
    # Text boxes that came from PowerPoint are stored as plain rectangles.
    is_box = shape.tag == "frame" or attribute(shape.find("enhanced-geometry"), "type") == "ooxml-rect"
    if role == "title":
        yield region("heading", " ".join(paragraphs))
    elif shape.find("table") is not None:
        yield from (region("diagram", row) for row in paragraphs)
    elif grouped or not is_box:
        yield region("diagram", " ".join(paragraphs))
    else:
        yield from (region("item" if role == "outline" else "bullet", text) for text in paragraphs)
