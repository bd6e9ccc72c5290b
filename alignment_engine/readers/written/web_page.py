"""HTML: the page's own text, without its menus, footers and hidden parts."""

import re
from collections import Counter
from dataclasses import dataclass, field

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.written.tags import Tag, tokens
from alignment_engine.segmentation.blocks import join, stripped

_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer"
    "|form|h[1-6r]|header|legend|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)
_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr")
_FURNITURE = re.compile(
    "annotation|aside|audio|button|canvas|dialog|footer|iframe|nav|noscript|rp|rt|select|svg|template|title"
    "|video|xml"
)
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "complementary", "search", "dialog")
_FURNITURE_CLASSES = {
    "nav",
    "navbar",
    "navbox",
    "sidebar",
    "footer",
    "breadcrumb",
    "breadcrumbs",
    "headerlink",
}
_FURNITURE_CLASSES |= {"mw-editsection", "cookie-banner", "sr-only", "skip-link"}
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SELF_ENDING = ("p", "li", "dd", "dt", "td", "th", "tr", "rt", "rp")
_LINE_BREAKS = str.maketrans("\r\n", "  ")


def read(text: str) -> list[Document]:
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
    return [Document(page.main or page.paragraphs, "written", metadata={"title": title} if title else {})]


@dataclass
class _Page:
    paragraphs: list[Block] = field(default_factory=list)
    main: list[Block] = field(default_factory=list)  # those of the paragraphs inside <main>
    title: list[str] = field(default_factory=list)
    pieces: list[Block] = field(default_factory=list)
    stack: list[tuple[str, bool]] = field(default_factory=list)  # open elements, and whether each is hidden
    depth: Counter[str] = field(default_factory=Counter)
    gap: str = ""  # owed before the next text

    @property
    def hidden(self) -> bool:
        return bool(self.stack) and self.stack[-1][1]

    def add_text(self, piece: Block) -> None:
        if self.depth["title"] and not self.depth["svg"]:
            self.title.append(piece.text)
        if self.hidden or (not piece.text.strip() and (self.gap or not self.pieces)):
            return
        if self.gap and self.pieces:
            end = self.pieces[-1].place["end"]
            self.pieces.append(Block(self.gap, {"start": end, "end": end}))
        self.gap = ""
        self.pieces.append(
            piece if self.depth["pre"] else Block(piece.text.translate(_LINE_BREAKS), piece.place)
        )

    def open(self, tag: Tag) -> None:
        if _BLOCKS.fullmatch(tag.name) and self.stack and self.stack[-1][0] == "p":
            self.close("p")
        if tag.name in _SELF_ENDING and self.stack and self.stack[-1][0] == tag.name:
            self.close(tag.name)
        if _BLOCKS.fullmatch(tag.name) or (tag.name == "br" and self.gap == " "):
            self.end_paragraph()
        elif tag.name in ("br", "td", "th") and not self.hidden:
            self.gap = " " if tag.name == "br" else " | "
        if (
            not _VOID.fullmatch(tag.name)
            and not tag.source.endswith(('"/', "'/", " /"))
            and tag.source != "/"
        ):
            self.stack.append((tag.name, self.hidden or self._is_furniture(tag)))
            self.depth[tag.name] += 1

    def close(self, name: str) -> None:
        if _BLOCKS.fullmatch(name):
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
        self.pieces, self.gap = [], ""

    def _is_furniture(self, tag: Tag) -> bool:
        if tag.name in ("html", "body", "main", "article"):
            return False
        attributes = tag.attributes
        names = f"{attributes.get('class', '')} {attributes.get('id', '')}".lower().split()
        return (
            bool(_FURNITURE.fullmatch(tag.name))
            or "hidden" in attributes
            or attributes.get("role") in _FURNITURE_ROLES
            or bool(_INVISIBLE.search(attributes.get("style", "")))
            or not _FURNITURE_CLASSES.isdisjoint(names)
        )
