"""Split HTML or SGML into tags and text. Each text keeps its offsets, which a tree parser does not give."""

import html
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import pairwise
from typing import NamedTuple

from alignment_engine.segmentation.blocks import Block

_TEXT_OR_ENTITY = re.compile(r"(?P<entity>&#?\w{1,32};?)|&?[^&]*")
_NEWSWIRE_ENTITIES = {"&hyph;": "-", "&blank;": " ", "&MD;": "—"}
_NEWSWIRE_ENTITIES |= dict.fromkeys(("&UR;", "&LR;", "&QL;", "&QC;"), "")  # typesetting codes
# A less-than sign that opens no tag, and a character number too long to convert.
_NOT_MARKUP = re.compile(r"""<(?=[A-Za-z](?:(?!=\s*["'])[^<>])*+(?:<|\Z))|&(?=#\d{9})""")


class Tag(NamedTuple):
    name: str  # in lower case
    attributes: dict[str, str]
    closing: bool = False
    self_closing: bool = False


def tokens(text: str) -> Iterator[Tag | Block]:
    """The tags and pieces of text, in order. Comments, scripts and styles are left out."""
    # The parser reads a copy of the same length. On a single line, its column numbers are offsets.
    # CDATA marks become processing instructions, so that the text between them is read like any other.
    copy = _NOT_MARKUP.sub(" ", text).replace("\n", " ")
    parser = _Parser()
    parser.feed(copy.replace("<![CDATA[", "<?      >").replace("]]>", "<?>").replace("<![", "<? "))
    parser.close()
    in_script = False
    for (start, event), (end, _) in pairwise([*parser.events, (len(text), None)]):
        if isinstance(event, Tag) and event.name in parser.CDATA_CONTENT_ELEMENTS:
            in_script = not event.closing and not event.self_closing
        elif isinstance(event, Tag):
            yield event
        elif event == "text" and not in_script:
            # An entity is longer than its character, so it is a piece of its own with its own offsets.
            for match in _TEXT_OR_ENTITY.finditer(text, start, end):
                if piece := match[0]:
                    piece = _NEWSWIRE_ENTITIES.get(piece, html.unescape(piece)) if match["entity"] else piece
                    yield Block(piece, {"start": match.start(), "end": match.end()})


class _Parser(HTMLParser):
    """Records the offset at which each tag, text or comment starts."""

    # These differ between versions of Python. Newer ones list <title>, which SGML may leave unclosed.
    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea")  # type: ignore[misc]
    RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.events: list[tuple[int, Tag | str]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]], empty: bool = False) -> None:
        attributes = {name: value or "" for name, value in attrs}
        self.events.append((self.getpos()[1], Tag(tag, attributes, self_closing=empty)))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs, empty=True)

    def handle_endtag(self, tag: str) -> None:
        self.events.append((self.getpos()[1], Tag(tag, {}, closing=True)))

    def handle_data(self, data: str) -> None:
        if not self.events or self.events[-1][1] != "text":
            self.events.append((self.getpos()[1], "text"))

    def handle_comment(self, data: str) -> None:
        self.events.append((self.getpos()[1], "comment"))

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]
