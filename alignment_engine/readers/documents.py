"""The formats that hold running text, speech or slides. Adding one is a new file and a new line here."""

import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import NamedTuple

from alignment_engine.segmentation.blocks import ParsedDocument

WEB_FORMATS = ("html", "mhtml")


class DocumentFormat(NamedTuple):
    reader: str  # a module of this package with a `read` function, imported on first use
    endings: tuple[str, ...] = ()
    matches: Callable[[str], object] | None = None  # true only for a text that is surely in this format
    binary: bool = False  # `read` takes bytes, not text
    arguments: Mapping[str, bool] = {}  # for `read`


def read_documents(
    format: str, content: bytes | str, segmentation: str = "auto", *, whole_page: bool = False
) -> list[ParsedDocument]:
    """The documents in `content`. Asking for slides or regions reads a PDF or Markdown as a deck."""
    known = DOCUMENT_FORMATS[format]
    if segmentation in ("region", "slide"):
        known = DOCUMENT_FORMATS.get(f"{format}-slides", known)
    arguments = {"whole_page": whole_page} if format in WEB_FORMATS else known.arguments
    return import_module(f"{__package__}.{known.reader}").read(content, **arguments)


def _starts_with(pattern: str) -> Callable[[str], object]:
    return lambda text: re.match(rf"[\s\ufeff]*+(?:{pattern})", text[:20_000], re.IGNORECASE | re.DOTALL)


def _root_element(names: str) -> str:
    """A pattern for the start of an XML or HTML file whose first element is one of `names`."""
    prolog = r"(?:<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*+)?>|\s)*+"
    return rf"{prolog}<(?:\w+:)?(?:{names})[\s>]"


def _is_whisper(text: str) -> bool:
    """Whether this is one JSON object, not one per line, with timed texts under one of Whisper's keys."""
    if not text[:100].lstrip().startswith("{") or re.search(r"\}[ \t\r]*\n\s*+\{", text):
        return False
    found = re.search(r'"(?:segments|transcription|chunks)"\s*:\s*\[\s*\{', text)
    first = text[found.end() : found.end() + 20_000] if found else ""
    return '"text"' in first and bool(re.search(r'"(?:start|timestamps?)"\s*:', first))


def _is_sgml(text: str) -> bool:
    found = re.search(r"<(?:DOC|doc|REUTERS|TURN|turn)[\s>]", text[:4000])
    return bool(found and text[:100].lstrip().startswith("<")) or text[:100].lstrip().startswith("<?xml")


def _is_mime(text: str) -> bool:
    headers = "\n" + text[:20_000].lstrip().partition("\n\n")[0].lower()
    has_names = all(f"\n{name}:" in headers for name in ("mime-version", "content-type"))
    return has_names and re.match(r"\n[\w-]+:", headers) is not None


_is_html = _starts_with(_root_element("html|head|body|meta") + "|<!DOCTYPE html")
_is_srt = _starts_with(r"(?:\d+\s+)?\[?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?\s*-->")
_is_sbv = _starts_with(r"\d+:\d\d:\d\d\.\d+ ?, ?\d+:\d\d:\d\d\.\d+[ \t]*\n")
_is_jats = _starts_with(_root_element("pmc-articleset|article") + r".*?<front[\s>]")
_is_textgrid = _starts_with(r'(?:File type\s*=\s*)?"ooTextFile.{0,40}"TextGrid"')

DOCUMENT_FORMATS = {
    "pdf": DocumentFormat("written.pdf", binary=True),
    "docx": DocumentFormat("written.docx", binary=True),
    "odt": DocumentFormat("written.odt", binary=True),
    "pptx": DocumentFormat("slides.pptx", binary=True),
    "odp": DocumentFormat("slides.odp", binary=True),
    "webvtt": DocumentFormat("speech.captions", (".vtt",), _starts_with(r"WEBVTT(?:\s|$)")),
    "srt": DocumentFormat("speech.captions", (".srt",), _is_srt),
    "sbv": DocumentFormat("speech.captions", (".sbv",), _is_sbv),
    "whisper": DocumentFormat("speech.whisper", (), _is_whisper),
    "textgrid": DocumentFormat("speech.textgrid", (".textgrid",), _is_textgrid),
    "transcriber": DocumentFormat("speech.transcriber", (".trs",), _starts_with(_root_element("Trans"))),
    "elan": DocumentFormat("speech.elan", (".eaf",), _starts_with(_root_element("ANNOTATION_DOCUMENT"))),
    "tei": DocumentFormat("written.tei", (".tei",), _starts_with(_root_element(r"TEI|TEI\.2|teiCorpus"))),
    "jats": DocumentFormat("written.jats", (".nxml",), _is_jats),
    "tmx": DocumentFormat("written.tmx", (".tmx",), _starts_with(_root_element("tmx"))),
    "mhtml": DocumentFormat("written.mhtml", (".mhtml", ".mht"), _is_mime),
    "html": DocumentFormat("written.web_page", (".html", ".htm", ".xhtml"), _is_html),
    "sgml": DocumentFormat("written.sgml", (".sgml", ".sgm", ".xml", ".ttml", ".dfxp"), _is_sgml),
    "markdown": DocumentFormat("written.markdown", (".md", ".markdown", ".qmd", ".rmd")),
    "text": DocumentFormat("written.plain", (".txt", ".text")),
    # Never detected. A user names one of these to overrule what a reader above judges from the content.
    "prose": DocumentFormat("written.plain", arguments={"prose": True}),
    "transcript": DocumentFormat("speech.transcript"),
    "pdf-paper": DocumentFormat("written.pdf", binary=True, arguments={"slides": False}),
    "pdf-slides": DocumentFormat("written.pdf", binary=True, arguments={"slides": True}),
    "markdown-paper": DocumentFormat("written.markdown", arguments={"slides": False}),
    "markdown-slides": DocumentFormat("written.markdown", arguments={"slides": True}),
}
