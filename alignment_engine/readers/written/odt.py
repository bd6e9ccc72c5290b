"""OpenDocument text, and what it shares with OpenDocument slides."""

import re
from collections.abc import Iterator

from alignment_engine.readers.written.docx import prose_or_transcript
from alignment_engine.readers.written.lines import table_row
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.readers.written.xml_trees import Element, Package, attribute
from alignment_engine.segmentation.blocks import ParsedDocument

_NOT_TEXT = {"tracked-changes", "annotation", "note-citation", "table-of-content", "ruby-text"}
_NOT_TEXT |= {"title", "desc", "binary-data", "page-number", "number"}
_RAISED_POSITION = re.compile(r"super|[1-9]")  # or a percentage above the line
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}


def read(content: bytes) -> list[ParsedDocument]:
    return [prose_or_transcript(list(read_paragraphs(read_body(content, "ODT"))))]


def read_body(content: bytes, format: str) -> Element:
    package = Package(content, format)
    content_part = package.part("content.xml")
    body = content_part.find("body")
    if body is None:
        raise package.damaged("it has no body")
    styles = content_part.iterfind("automatic-styles/style")
    positions = {attribute(s, "name"): attribute(s.find("text-properties"), "text-position") for s in styles}
    for span in body.iter("span"):
        if span.text and _RAISED_POSITION.match(positions.get(attribute(span, "style-name"), "")):
            span.text = raised(span.text)
    return body


def read_paragraphs(parent: Element) -> Iterator[str]:
    """Paragraphs in order. Footnotes and frames follow the paragraph that holds them."""
    for element in parent:
        if element.tag in ("p", "h"):
            notes: list[Element] = []
            yield "".join(_runs(element, notes))
            for note in notes:
                yield from read_paragraphs(note)
        elif element.tag == "table-row":
            yield from table_row([list(read_paragraphs(cell)) for cell in element])
        elif element.tag not in _NOT_TEXT:
            yield from read_paragraphs(element)


def _runs(parent: Element, notes: list[Element]) -> Iterator[str]:
    yield (parent.text or "").replace("\n", " ")
    for element in parent:
        if element.tag in _CHARACTERS:
            yield _CHARACTERS[element.tag]
        elif element.tag in ("note", "frame", "custom-shape", "g"):
            notes.append(element)
        elif element.tag not in _NOT_TEXT or element.tag == "title":  # here, a field that shows the title
            yield from _runs(element, notes)
        yield (element.tail or "").replace("\n", " ")
