"""DOCX, read from its XML so that tables, text boxes, tracked insertions and footnotes are all found."""

from collections.abc import Iterator

from alignment_engine.readers.speech import captions
from alignment_engine.readers.speech.transcript import find_turns, is_transcript
from alignment_engine.readers.written.lines import split_lines, table_row
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.readers.written.xml_trees import Element, Package, attribute
from alignment_engine.segmentation.blocks import Block, ParsedDocument, with_offsets

# Deleted text, a second copy kept for old programs, ruby, and properties (which list tab stops).
_NOT_TEXT = {"del", "moveFrom", "Fallback", "rt", "pPr"}
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "ptab": "\t"}


def read(content: bytes) -> list[ParsedDocument]:
    package = Package(content, "DOCX")
    main = next(iter(package.related_parts("", "officeDocument")), "word/document.xml")
    parts = [main, *package.related_parts(main, "footnotes"), *package.related_parts(main, "endnotes")]
    return [prose_or_transcript([text for part in parts for text in _paragraphs(package.part(part))])]


def prose_or_transcript(paragraphs: list[str]) -> ParsedDocument:
    """Read a word processor's paragraphs as prose, or as turns if they are captions or a typed interview."""
    text = "\n\n".join(paragraphs)
    lines = split_lines(text)
    if captions.are_captions(lines):
        return captions.read(text)[0]
    if is_transcript(lines):
        return ParsedDocument(find_turns(lines), "speech")
    return ParsedDocument(with_offsets(map(Block, text.split("\n\n"))), "written")


def _paragraphs(parent: Element) -> Iterator[str]:
    for element in parent:
        if element.tag == "p":
            boxes: list[Element] = []
            if not attribute(element.find("pPr/pStyle"), "val").lower().startswith("toc"):
                yield "".join(_runs(element, boxes))
            for box in boxes:
                yield from _paragraphs(box)
        elif element.tag == "tr":
            yield from table_row([list(_paragraphs(cell)) for cell in element])
        elif element.tag not in _NOT_TEXT:
            yield from _paragraphs(element)


def _runs(parent: Element, boxes: list[Element]) -> Iterator[str]:
    for element in parent:
        if element.tag == "t":
            is_raised = attribute(parent.find("rPr/vertAlign"), "val") == "superscript"
            yield raised(element.text or "") if is_raised else element.text or ""
        elif element.tag in _CHARACTERS:
            yield _CHARACTERS[element.tag]
        elif element.tag == "txbxContent":
            boxes.append(element)
        elif element.tag not in _NOT_TEXT and not _is_hidden(element):
            yield from _runs(element, boxes)


def _is_hidden(run: Element) -> bool:
    hidden = run.find("rPr/vanish") if run.tag == "r" else None
    return hidden is not None and attribute(hidden, "val") not in ("0", "false", "off")
