"""OpenDocument text, and what it shares with OpenDocument slides."""

from collections.abc import Iterator

from alignment_engine.errors import InputError
from alignment_engine.readers.records import Document
from alignment_engine.readers.written.docx import document_of
from alignment_engine.readers.written.lines import table_row
from alignment_engine.readers.written.xml_trees import Element, Package

_NOT_TEXT = {
    "tracked-changes",
    "annotation",
    "note-citation",
    "table-of-content",
    "ruby-text",
    "title",
    "desc",
}
_NOT_TEXT |= {"binary-data", "page-number", "number"}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}


def read(content: bytes) -> list[Document]:
    return [document_of(list(paragraphs_in(body_of(content, "ODT"))))]


def body_of(content: bytes, what: str) -> Element:
    package = Package(content, what)
    manifest = "META-INF/manifest.xml"
    if manifest in package.names and package.part(manifest).find(".//encryption-data") is not None:
        raise InputError(f"This {what} file is encrypted. Save a copy with no password, and import that.")
    body = package.part("content.xml").find("body")
    if body is None:
        raise package.damaged("it has no body")
    return body


def paragraphs_in(parent: Element) -> Iterator[str]:
    """Paragraphs in order. Footnotes and frames follow the paragraph that holds them."""
    for element in parent:
        if element.tag in ("p", "h"):
            asides: list[Element] = []
            yield "".join(_runs(element, asides))
            for aside in asides:
                yield from paragraphs_in(aside)
        elif element.tag == "table-row":
            yield from table_row([list(paragraphs_in(cell)) for cell in element])
        elif element.tag not in _NOT_TEXT:
            yield from paragraphs_in(element)


def _runs(parent: Element, asides: list[Element]) -> Iterator[str]:
    yield (parent.text or "").replace("\n", " ")
    for element in parent:
        if element.tag in _CHARACTERS:
            yield _CHARACTERS[element.tag]
        elif element.tag in ("note", "frame", "custom-shape", "g"):
            asides.append(element)
        elif element.tag not in _NOT_TEXT or element.tag == "title":  # here, a field that shows the title
            yield from _runs(element, asides)
        yield (element.tail or "").replace("\n", " ")
