"""HTML: the page's own text, without its menus, footers and hidden parts."""

import re
from collections import Counter
from dataclasses import dataclass, field

from alignment_engine.readers.written.tags import Tag, tokens
from alignment_engine.segmentation.blocks import Block, ParsedDocument, join, stripped

_BLOCK_TAGS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer"
    "|form|h[1-6r]|header|legend|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)
_VOID_TAGS = re.compile("area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr")
_BOILERPLATE = re.compile(
    "annotation|aside|audio|button|canvas|dialog|footer|iframe|nav|noscript|rp|rt|select|svg|template|title"
    "|video|xml"
)
_BOILERPLATE_ROLES = ("navigation", "banner", "contentinfo", "complementary", "search", "dialog")
_BOILERPLATE_CLASSES = {"nav", "navbar", "navbox", "sidebar", "footer", "breadcrumb", "breadcrumbs"}
_BOILERPLATE_CLASSES |= {"headerlink", "mw-editsection", "cookie-banner", "sr-only", "skip-link"}
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_END_TAG_OPTIONAL = ("p", "li", "dd", "dt", "td", "th", "tr", "rt", "rp")
_LINE_BREAKS = str.maketrans("\r\n", "  ")


def read(text: str) -> list[ParsedDocument]:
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
    return [
        ParsedDocument(page.main or page.paragraphs, "written", metadata={"title": title} if title else {})
    ]


@dataclass
class _Page:
    """Collects the paragraphs of a page as its tags open and close."""

    paragraphs: list[Block] = field(default_factory=list)
    main: list[Block] = field(default_factory=list)  # those of the paragraphs inside <main>
    title: list[str] = field(default_factory=list)
    pieces: list[Block] = field(default_factory=list)
    stack: list[tuple[str, bool]] = field(default_factory=list)  # open elements, and whether each is hidden
    depth: Counter[str] = field(default_factory=Counter)
    separator: str = ""  # to put before the next text

    @property
    def hidden(self) -> bool:
        return bool(self.stack) and self.stack[-1][1]

    def add_text(self, piece: Block) -> None:
        if self.depth["title"] and not self.depth["svg"]:
            self.title.append(piece.text)
        if self.hidden or (not piece.text.strip() and (self.separator or not self.pieces)):
            return
        if self.separator and self.pieces:
            end = self.pieces[-1].place["end"]
            self.pieces.append(Block(self.separator, {"start": end, "end": end}))
        self.separator = ""
        text = piece.text if self.depth["pre"] else piece.text.translate(_LINE_BREAKS)
        self.pieces.append(Block(text, piece.place))

    def open(self, tag: Tag) -> None:
        if _BLOCK_TAGS.fullmatch(tag.name) and self.stack and self.stack[-1][0] == "p":
            self.close("p")
        if tag.name in _END_TAG_OPTIONAL and self.stack and self.stack[-1][0] == tag.name:
            self.close(tag.name)
        if _BLOCK_TAGS.fullmatch(tag.name) or (tag.name == "br" and self.separator == " "):
            self.end_paragraph()
        elif tag.name in ("br", "td", "th") and not self.hidden:
            self.separator = " " if tag.name == "br" else " | "
        if not _VOID_TAGS.fullmatch(tag.name) and not tag.self_closing:
            self.stack.append((tag.name, self.hidden or self._is_boilerplate(tag)))
            self.depth[tag.name] += 1

    def close(self, name: str) -> None:
        if _BLOCK_TAGS.fullmatch(name):
            self.end_paragraph()
        if self.depth[name]:
            while (closed := self.stack.pop()[0]) != name:
                self.depth[closed] -= 1
            self.depth[name] -= 1

    def end_paragraph(self) -> None:
        if self.hidden:
            return
        if self.pieces:
            self.paragraphs.append(stripped(join(self.pieces, "")))
            if self.depth["main"]:
                self.main.append(self.paragraphs[-1])
        self.pieces, self.separator = [], ""

    def _is_boilerplate(self, tag: Tag) -> bool:
        if tag.name in ("html", "body", "main", "article"):
            return False
        names = f"{tag.attributes.get('class', '')} {tag.attributes.get('id', '')}".lower().split()
        return (
            bool(_BOILERPLATE.fullmatch(tag.name))
            or "hidden" in tag.attributes
            or tag.attributes.get("role") in _BOILERPLATE_ROLES
            or bool(_INVISIBLE.search(tag.attributes.get("style", "")))
            or not _BOILERPLATE_CLASSES.isdisjoint(names)
        )
