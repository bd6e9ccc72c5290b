"""HTML: a page's article, or all the text that it shows."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress
from operator import and_
from typing import NamedTuple

from alignment_engine.readers.written.lines import ends_sentence
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.readers.written.tags import Tag, tokens
from alignment_engine.segmentation.blocks import Block, ParsedDocument, join, stripped

_BLOCK_TAGS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer"
    "|form|h[1-6r]|header|legend|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)
_VOID_TAGS = re.compile("area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr")
_NOT_TEXT = re.compile(
    "annotation|audio|button|canvas|dialog|iframe|noscript|rp|rt|select|svg|template|title|video|xml"
)
_NOT_TEXT_CLASSES = {"headerlink", "mw-editsection", "sr-only"}  # these stand inside a heading or a sentence
_LANDMARKS = {"aside", "footer", "nav", "navigation", "banner", "contentinfo", "complementary", "search"}
_ADVERT_CLASSES = {"ad", "ads", "advert", "advertisement", "promo", "sponsored"}
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_END_TAG_OPTIONAL = ("p", "li", "dd", "dt", "td", "th", "tr", "rt", "rp")
_NOTE_MARK = re.compile(r"[\d\[\]*†‡ ,–-]+")
_LINE_BREAKS = str.maketrans("\r\n", "  ")


class _Paragraph(NamedTuple):
    block: Block
    is_peripheral: bool  # it is only a link, or the page marks it as a menu, an advert or the like
    in_main: bool
    is_headline: bool
    is_point: bool  # a list's item that is a sentence, and mostly not a link


class _Open(NamedTuple):
    name: str
    hidden: bool = False
    is_peripheral: bool = False
    is_link: bool = False


def read(text: str, whole_page: bool = False) -> list[ParsedDocument]:
    page = _Page()
    for token in tokens(text):
        if isinstance(token, Block):
            page.add_text(token)
        elif token.closing:
            page.close(token.name)
        else:
            page.open(token)
    page.end_paragraph()
    title = " ".join("".join(page.title).split())
    document = ParsedDocument([], "written", metadata={"title": title} if title else {})
    kept = [True] * len(page.paragraphs) if whole_page else _article(text, page.paragraphs)
    document.blocks = [paragraph.block for paragraph in compress(page.paragraphs, kept)]
    if left_out := [p.block.text for p, keep in zip(page.paragraphs, kept, strict=True) if not keep]:
        longest = " ".join(max(left_out, key=len).split())[:60]
        document.warnings.append(
            f"{len(left_out):,} of {len(kept):,} paragraphs seem to stand outside the article, and were left "
            f"out. The longest starts {longest!r}. To keep them, use --whole-page."
        )
    return [document]


def _article(text: str, paragraphs: list[_Paragraph]) -> list[bool]:
    """Which paragraphs to keep. A page on which no article is found keeps all but its marked menus."""
    from alignment_engine.readers.written.article import in_article  # Markdown has no use for trafilatura

    central = [not paragraph.is_peripheral for paragraph in paragraphs]
    extracted = in_article(text, [paragraph.block.text for paragraph in paragraphs])
    kept = list(map(and_, central, extracted))
    if any(paragraph.in_main for paragraph in compress(paragraphs, kept)):
        kept = [keep and paragraph.in_main for keep, paragraph in zip(kept, paragraphs, strict=True)]
    if not any(kept):
        return central if any(central) else [True] * len(paragraphs)
    for n in range(1, len(kept)):  # trafilatura often drops a list that goes on from the text
        kept[n] = kept[n] or (kept[n - 1] and central[n] and paragraphs[n].is_point)
    # A headline often stands above the element that holds the article.
    headlines = [n for n in range(kept.index(True)) if central[n] and paragraphs[n].is_headline]
    if headlines and not any(paragraph.is_headline for paragraph in compress(paragraphs, kept)):
        kept[headlines[-1]] = True
    return kept


@dataclass
class _Page:
    """Collects the paragraphs of a page as its tags open and close."""

    paragraphs: list[_Paragraph] = field(default_factory=list)
    title: list[str] = field(default_factory=list)
    pieces: list[Block] = field(default_factory=list)
    stack: list[_Open] = field(default_factory=lambda: [_Open("")])
    depth: Counter[str] = field(default_factory=Counter)
    separator: str = ""  # to put before the next text
    unlinked: int = 0  # how many of the paragraph's letters and digits are outside links

    @property
    def hidden(self) -> bool:
        return self.stack[-1].hidden

    def add_text(self, piece: Block) -> None:
        if self.depth["title"] and not self.depth["svg"]:
            self.title.append(piece.text)
        if self.hidden or (not piece.text.strip() and (self.separator or not self.pieces)):
            return
        if self.depth["sup"] and self.stack[-1].is_link and _NOTE_MARK.fullmatch(piece.text):
            return
        self.unlinked += 0 if self.stack[-1].is_link else sum(map(str.isalnum, piece.text))
        if self.separator and self.pieces:
            end = self.pieces[-1].place["end"]
            self.pieces.append(Block(self.separator, {"start": end, "end": end}))
        self.separator = ""
        text = piece.text if self.depth["pre"] else piece.text.translate(_LINE_BREAKS)
        self.pieces.append(Block(raised(text) if self.depth["sup"] else text, piece.place))

    def open(self, tag: Tag) -> None:
        if _BLOCK_TAGS.fullmatch(tag.name) and self.stack[-1].name == "p":
            self.close("p")
        if tag.name in _END_TAG_OPTIONAL and self.stack[-1].name == tag.name:
            self.close(tag.name)
        if _BLOCK_TAGS.fullmatch(tag.name) or (tag.name == "br" and self.separator == " "):
            self.end_paragraph()
        elif tag.name in ("br", "td", "th") and not self.hidden:
            self.separator = " " if tag.name == "br" else " | "
        if not _VOID_TAGS.fullmatch(tag.name) and not tag.self_closing:
            outer = self.stack[-1]
            is_peripheral = tag.name not in ("html", "body", "main") and (
                outer.is_peripheral or _is_peripheral(tag)
            )
            is_link = outer.is_link or (tag.name == "a" and "href" in tag.attributes)
            self.stack.append(_Open(tag.name, outer.hidden or _is_hidden(tag), is_peripheral, is_link))
            self.depth[tag.name] += 1

    def close(self, name: str) -> None:
        if _BLOCK_TAGS.fullmatch(name):
            self.end_paragraph()
        if self.depth[name]:
            while (closed := self.stack.pop().name) != name:
                self.depth[closed] -= 1
            self.depth[name] -= 1

    def end_paragraph(self) -> None:
        if self.hidden:
            return
        if self.pieces:
            is_subheading = any(self.depth[f"h{level}"] for level in range(2, 7))  # it may link to itself
            block = stripped(join(self.pieces, ""))
            is_peripheral = self.stack[-1].is_peripheral or not (self.unlinked or is_subheading)
            is_sentence = ends_sentence(block.text) or block.text.endswith((":", ";"))
            is_point = bool(self.depth["li"]) and is_sentence and 3 * self.unlinked > len(block.text)
            in_main, is_headline = bool(self.depth["main"]), bool(self.depth["h1"])
            self.paragraphs.append(_Paragraph(block, is_peripheral, in_main, is_headline, is_point))
        self.pieces, self.separator, self.unlinked = [], "", 0


def _is_peripheral(tag: Tag) -> bool:
    is_advert = not _ADVERT_CLASSES.isdisjoint(tag.attributes.get("class", "").lower().split())
    return is_advert or tag.name in _LANDMARKS or tag.attributes.get("role") in _LANDMARKS


def _is_hidden(tag: Tag) -> bool:
    return tag.name not in ("html", "body", "main", "article") and (
        bool(_NOT_TEXT.fullmatch(tag.name))
        or "hidden" in tag.attributes
        or tag.attributes.get("role") == "dialog"
        or bool(_INVISIBLE.search(tag.attributes.get("style", "")))
        or not _NOT_TEXT_CLASSES.isdisjoint(tag.attributes.get("class", "").lower().split())
    )
