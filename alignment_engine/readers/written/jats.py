"""JATS, the XML of PubMed Central and of most journals."""

from collections.abc import Iterator

from alignment_engine.readers.written.lines import table_row
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.readers.written.xml_trees import Element, parse
from alignment_engine.segmentation.blocks import Block, ParsedDocument, with_offsets

_PARTS = "front/article-meta/title-group/* | front/article-meta/abstract | body | back | floats-group"
_PARAGRAPHS = {"p", "title", "article-title", "subtitle", "term", "verse-line", "preformat", "td", "th"}
# A paragraph may hold these in the middle of a sentence. They are read after it.
_FLOATS = {"fig", "fig-group", "table-wrap", "fn", "boxed-text", "list", "def-list", "disp-quote", "p"}
_FLOATS |= {"supplementary-material", "media"}
_NOT_TEXT = {"ref-list", "label", "object-id", "annotation", "alt-text", "permissions"}


def read(text: str) -> list[ParsedDocument]:
    root = parse(text, "JATS")
    return [_document(article) for article in root.iter("article")]


def _document(article: Element) -> ParsedDocument:
    title = article.find("front/article-meta/title-group/article-title")
    metadata = {} if title is None else {"title": " ".join(_text(title, []).split())}
    paragraphs = (paragraph for part in article.xpath(_PARTS) for paragraph in _paragraphs(part))
    return ParsedDocument(with_offsets(map(Block, paragraphs)), "written", metadata=metadata)


def _paragraphs(element: Element) -> Iterator[str]:
    if element.tag in _PARAGRAPHS:
        floats: list[Element] = []
        yield _text(element, floats)
        for child in floats:
            yield from _paragraphs(child)
    elif element.tag == "tr":
        yield from table_row([list(_paragraphs(cell)) for cell in element])
    elif element.tag not in _NOT_TEXT:
        for child in element:
            yield from _paragraphs(child)


def _text(element: Element, floats: list[Element]) -> str:
    pieces = [element.text or ""]
    for position, child in enumerate(element):
        if child.tag in _FLOATS:
            floats.append(child)
        elif child.tag in ("break", "disp-formula"):
            pieces.append(f" {_text(child, floats)} ")
        elif not _is_left_out(child):
            is_raised = child.tag == "sup" or (element.tag == "msup" and position == 1)
            pieces.append(raised(_text(child, floats)) if is_raised else _text(child, floats))
        pieces.append(child.tail or "")
    return "".join(pieces)


def _is_left_out(element: Element) -> bool:
    """Whether this is no text, the mark of a note, or the TeX of a formula that is also given as MathML."""
    if element.tag == "xref":
        is_raised = element.find("sup") is not None and not (element.text or "").strip()
        return is_raised or element.get("ref-type") in ("fn", "table-fn")
    if element.tag == "sup":
        return element.find("xref") is not None
    if element.tag == "tex-math":
        return element.getparent().find("math") is not None or "\\documentclass" in (element.text or "")
    return element.tag in _NOT_TEXT
