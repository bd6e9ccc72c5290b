"""Markdown, as a paper or as a deck (Pandoc, Marp, reveal.js, Quarto)."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median, mode
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from alignment_engine.readers.slides.decks import Region, build_deck
from alignment_engine.readers.written import web_page
from alignment_engine.readers.written.lines import LIST_MARK, ends_sentence
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.segmentation.blocks import Block, ParsedDocument, join, stripped

_YAML = re.compile(r"\A\s*+---[ \t]*\r?\n[\w\"'-]+:.*?\n(?:---|\.\.\.)[ \t]*(?=\r?\n|\Z)", re.DOTALL)
_YAML_FIELD = re.compile(r"^(?:title|subtitle|author):[ \t]*+[\"']?([^\s|>\[][^\r\n]*)", re.MULTILINE)
_PANDOC_TITLE = re.compile(r"\A\s*+(?:%[^\n]*\n){1,3}")
_PANDOC_FIELD = re.compile(r"%[ \t]*+([^\r\n]+)")
_DECK_SETTINGS = re.compile(r"marp:\s*true|revealjs|beamer|slidy|ioslides|xaringan|pptx|slideOptions")
_PANDOC_MARKS = re.compile(r"^:::.*|^\. \. \.[ \t\r]*$|\{[#.][\w-][^{}\n]*\}", re.MULTILINE)
_FOOTNOTE = re.compile(r"(?:^(?P<note>)|)\[\^(?P<label>[\w-]{1,40})\](?(note):?)", re.MULTILINE)
_MARP_LAYOUT = re.compile(r"bg\b|(?:w|h|width|height):")  # Marp puts these in a picture's description
_LINE_END = re.compile(r"\r\n?|\n")


class _Item(NamedTuple):
    kind: str  # "h1" to "h6", "rule", "paragraph", "item" or "figure"
    block: Block


def read(text: str, slides: bool | None = None) -> list[ParsedDocument]:
    """Read Markdown as a deck or as a paper. If `slides` is None, its settings or its shape decide."""
    title, items = _parse(text)
    if slides is None:
        settings = _YAML.match(text)
        declared = settings and _DECK_SETTINGS.search(_YAML_FIELD.sub("", settings[0]))
        slides = bool(declared) or _looks_like_slides(items)
    if not slides:
        return [ParsedDocument(title + [item.block for item in items if item.block.text], "written")]
    deck = [[Region("front matter", block) for block in title]] if title else []
    kinds = {"paragraph": "bullet", "item": "item", "figure": "diagram"}
    deck += [[Region(kinds.get(kind, "heading"), block) for kind, block in slide] for slide in _slides(items)]
    return [build_deck(deck)]


def _slides(items: list[_Item]) -> list[list[_Item]]:
    """Split into slides at rules. Where those are few, split at headings too."""
    counts = Counter(item.kind for item in items)
    levels = [a.kind for a, b in pairwise(items) if a.kind[0] == "h" and b.kind[0] not in "hr"]
    level = mode(levels or ["h1"])  # that of the headings most often followed by content
    by_headings = counts["rule"] + 1 < 0.6 * counts[level] or not counts["rule"]
    slides: list[list[_Item]] = [[]]
    for item in items:
        if item.kind == "rule" or (by_headings and "h1" <= item.kind <= level and slides[-1]):
            slides.append([])
        if item.kind != "rule":
            slides[-1].append(item)
    return slides


def _looks_like_slides(items: list[_Item]) -> bool:
    """Whether the parts are many, short, and made of bullet points more than of sentences."""
    sizes = [sum(len(item.block.text) for item in slide) for slide in _slides(items)]
    prose = sum(len(b.text) for kind, b in items if kind == "paragraph" and ends_sentence(b.text))
    ruled = sum(item.kind == "rule" for item in items) >= max(len(sizes) - 1, 2)
    min_slides, max_prose = (3, 0.6) if ruled else (4, 0.3)
    return len(sizes) >= min_slides and median(sizes) < 450 and prose < max_prose * sum(sizes)


def _parse(text: str) -> tuple[list[Block], list[_Item]]:
    title = []
    # What is not text is blanked and not removed, so that offsets stay true.
    if header := _YAML.match(text) or _PANDOC_TITLE.match(text):
        for field in (_YAML_FIELD if header.re is _YAML else _PANDOC_FIELD).finditer(header[0]):
            value = field[1].rstrip("\"' ")
            title.append(Block(value, {"start": field.start(1), "end": field.start(1) + len(value)}))
        text = _blank(header) + text[header.end() :]
    notes = {mark["label"] for mark in _FOOTNOTE.finditer(text) if mark[0].endswith(":")}
    # A link with no text takes a footnote mark's place, as spaces would turn the note into code.
    text = _FOOTNOTE.sub(lambda m: f"[]({'x' * (len(m[0]) - 4)})" if m["label"] in notes else m[0], text)
    return title, list(_items(_PANDOC_MARKS.sub(_blank, text)))


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0])


def _items(text: str) -> Iterator[_Item]:
    line_starts = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
    parser = MarkdownIt("commonmark", {"maxNesting": 60}).enable(["table", "strikethrough"])
    locator, kind, lists = _Locator(text), "paragraph", 0
    cells: list[Block] = []
    for token in parser.parse(text):
        if token.map and not (token.type == "inline" and kind == "figure"):
            locator.offset, locator.end = (line_starts[min(line, len(line_starts) - 1)] for line in token.map)
        match token.type:
            case "hr":
                yield _Item("rule", Block(""))
            case "list_item_open" | "list_item_close":
                lists += token.nesting
            case "heading_open":
                kind = token.tag
            case "paragraph_open":
                kind = "item" if lists else "paragraph"
            case "tr_open":
                kind, cells = "figure", []
            case "tr_close" if cells:
                yield _Item("figure", join(cells, " | "))
            case "inline" if kind == "figure":
                cells += [cell for cell in [locator.inline(token)] if cell.text]
            case "inline":
                pictures = all(child.type in ("image", "softbreak") for child in token.children or ())
                yield _Item("figure" if pictures and kind[0] != "h" else kind, locator.inline(token))
            case "code_block" if lists and LIST_MARK.match(token.content.lstrip()):  # indented too far
                for line in filter(None, map(str.strip, token.content.split("\n"))):
                    yield _Item("item", locator.find(line.lstrip("*+- ").rstrip("*")))
            case "fence" | "code_block" if token.content.strip():
                lines = filter(str.strip, token.content.split("\n"))
                yield _Item("figure", join([locator.find(line) for line in lines]))
            case "html_block":
                for block in web_page.read(text[locator.offset : locator.end], whole_page=True)[0].blocks:
                    yield _Item("paragraph", locator.find(block.text))


class _Locator:
    """Finds the offsets of parsed text, since the parser gives only line numbers."""

    def __init__(self, text: str) -> None:
        self.text, self.offset, self.end = text, 0, 0

    def find(self, piece: str) -> Block:
        limit = min(self.end, self.offset + len(piece) + 1000)
        start = self.text.find(piece, self.offset, limit)
        if start < 0:  # an escape or an entity changed it
            start = max(self.text.find(piece[:1], self.offset, limit), self.offset)
            tail = self.text.find(piece[-3:], start + max(len(piece) - 3, 0), limit)
            self.offset = tail + len(piece[-3:]) if tail >= 0 else min(start + len(piece), self.end)
        else:
            self.offset = start + len(piece)
        return Block(piece, {"start": start, "end": self.offset})

    def inline(self, token: Token) -> Block:
        lines: list[list[Block]] = [[]]
        is_raised = False
        for child in token.children or ():
            if child.type == "html_inline" and child.content.lower() in ("<sup>", "</sup>"):
                is_raised = "/" not in child.content
            elif child.type in ("softbreak", "hardbreak") or child.content.startswith("<br"):
                lines.append([])
            elif child.type == "image" and _MARP_LAYOUT.match(child.content):
                continue
            elif child.type in ("text", "code_inline", "image") and child.content:
                piece = self.find(child.content.replace("\n", " "))
                lines[-1].append(Block(raised(piece.text), piece.place) if is_raised else piece)
        return stripped(join([join(line, "") for line in lines if line])) if any(lines) else Block("")
