"""The formats that hold running text, speech or slides. Adding one is a new file and a new line here."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from alignment_engine.readers.records import Document


@dataclass(frozen=True, slots=True)
class DocumentFormat:
    """One format. Its content is `bytes` when `binary`, and decoded text otherwise."""

    name: str
    endings: tuple[str, ...]
    binary: bool
    sniff: Callable[[Any], bool]  # true only when the content is surely in this format
    reader: str  # "module:function" in this package, imported on first use
    deck_reader: str = ""  # for a format that holds either a paper or slides

    def read(self, content: bytes | str, how: str = "auto") -> list[Document]:
        """The documents in `content`. `how` is the segmentation that will follow."""
        reader = self.deck_reader if self.deck_reader and how in ("region", "slide") else self.reader
        module, function = reader.split(":")
        return getattr(import_module(f"{__package__}.{module}"), function)(content)


def _never(content: object) -> bool:
    return False


def _starts(pattern: str) -> Callable[[str], bool]:
    return lambda text: bool(
        re.match(rf"[\s\ufeff]*+(?:{pattern})", text[:20_000], re.IGNORECASE | re.DOTALL)
    )


def _root(names: str) -> Callable[[str], bool]:
    prolog = r"(?:<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*+)?>|\s)*+"
    return _starts(rf"{prolog}<(?:\w+:)?(?:{names})[\s>]")


def _package(part: str, kind: bytes = b"") -> Callable[[bytes], bool]:
    def sniff(data: bytes) -> bool:
        if not data.startswith(b"PK"):
            return False
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                name = next(name for name in archive.namelist() if re.fullmatch(part, name))
                return not kind or kind in archive.open(name).read(100)
        except Exception:  # no such part, or any of the many ways in which a ZIP is damaged
            return False

    return sniff


def _is_pdf(data: bytes) -> bool:
    return data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and b"startxref" in data[-1024:])


def _is_whisper(text: str) -> bool:
    """A list of timed texts under one of Whisper's keys, in one object and not one per line."""
    if not text[:100].lstrip().startswith("{") or re.search(r"\}[ \t\r]*\n\s*+\{", text):
        return False
    found = re.search(r'"(?:segments|transcription|chunks)"\s*:\s*\[\s*\{', text)
    first = text[found.end() : found.end() + 20_000] if found else ""
    return '"text"' in first and bool(re.search(r'"(?:start|timestamps?)"\s*:', first))


def _is_sgml(text: str) -> bool:
    found = re.search(r"<(?:DOC|doc|REUTERS|TURN|turn)[\s>]", text[:4000])
    return bool(found) and text[:100].lstrip().startswith("<")


def _is_html(text: str) -> bool:
    return _root("html|head|body|meta")(text) or _starts("<!DOCTYPE html")(text)


_is_srt = _starts(r"(?:\d+\s+)?\[?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?\s*-->")
_is_textgrid = _starts(r'(?:File type\s*=\s*)?"ooTextFile.{0,40}"TextGrid"')
_is_docx, _is_pptx = _package(r"word/document\d*\.xml"), _package(r"ppt/presentation\.xml")
_is_odt, _is_odp = _package("mimetype", b"opendocument.text"), _package("mimetype", b".presentation")
_HTML, _MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown", ".qmd", ".rmd")

DOCUMENT_FORMATS = (
    DocumentFormat("pdf", (".pdf",), True, _is_pdf, "written.pdf:read", "written.pdf:read_deck"),
    DocumentFormat("docx", (".docx", ".docm", ".dotx"), True, _is_docx, "written.docx:read"),
    DocumentFormat("odt", (".odt", ".ott"), True, _is_odt, "written.odt:read"),
    DocumentFormat("pptx", (".pptx", ".pptm", ".ppsx"), True, _is_pptx, "slides.pptx:read"),
    DocumentFormat("odp", (".odp", ".otp"), True, _is_odp, "slides.odp:read"),
    DocumentFormat("webvtt", (".vtt",), False, _starts(r"WEBVTT(?:\s|$)"), "speech.captions:read"),
    DocumentFormat("srt", (".srt",), False, _is_srt, "speech.captions:read"),
    DocumentFormat("whisper", (), False, _is_whisper, "speech.whisper:read"),
    DocumentFormat("textgrid", (".textgrid",), False, _is_textgrid, "speech.textgrid:read"),
    DocumentFormat("transcriber", (".trs",), False, _root("Trans"), "speech.transcriber:read"),
    DocumentFormat("elan", (".eaf",), False, _root("ANNOTATION_DOCUMENT"), "speech.elan:read"),
    DocumentFormat("tei", (".tei",), False, _root(r"TEI|TEI\.2|teiCorpus"), "written.tei:read"),
    DocumentFormat("html", _HTML, False, _is_html, "written.web_page:read"),
    DocumentFormat("sgml", (".sgml", ".sgm", ".xml"), False, _is_sgml, "written.sgml:read"),
    DocumentFormat(
        "markdown", _MARKDOWN, False, _never, "written.markdown:read", "written.markdown:read_deck"
    ),
    DocumentFormat("text", (".txt", ".text"), False, _never, "written.plain:read"),
    # These settle by name what the readers above judge from the content.
    DocumentFormat("prose", (), False, _never, "written.plain:read_prose"),
    DocumentFormat("transcript", (), False, _never, "speech.transcript:read"),
    DocumentFormat("pdf-paper", (), True, _never, "written.pdf:read_paper"),
    DocumentFormat("pdf-slides", (), True, _never, "written.pdf:read_deck"),
    DocumentFormat("markdown-paper", (), False, _never, "written.markdown:read_paper"),
    DocumentFormat("markdown-slides", (), False, _never, "written.markdown:read_deck"),
)
