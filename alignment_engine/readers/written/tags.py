"""Tags and text from HTML or SGML, with offsets into the source, which tree parsers do not give."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from alignment_engine.readers.records import Block

# Each branch consumes all that it scans, even if unclosed, which keeps the time linear.
_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z)|<!\[CDATA\[|\]\]>|<[!?][^<>]*>?
    |<(?P<slash>/?)(?P<name>[A-Za-z][\w:.-]*)(?P<attributes>(?:=\s*"[^"]*"|=\s*'[^']*'|[^<>])*+)(?P<end>>?)
    |(?P<entity>&\#?\w{1,32};?)""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([\w:.-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_RAW_TEXT_ENDS = {name: re.compile(f"</{name}", re.IGNORECASE) for name in ("script", "style", "textarea")}
_NEWSWIRE_ENTITIES = {
    "&hyph;": "-",
    "&blank;": " ",
    "&MD;": "—",
    "&UR;": "",
    "&LR;": "",
    "&QL;": "",
    "&QC;": "",
}


class Tag(NamedTuple):
    name: str  # in lower case
    closing: bool
    source: str  # of its attributes

    @property
    def attributes(self) -> dict[str, str]:
        found = _ATTRIBUTE.findall(self.source)
        return {name.lower(): _unescape("".join(values)) for name, *values in found}


def tokens(text: str) -> Iterator[Tag | Block]:
    """The tags and stretches of text, in order. Comments, scripts and styles are left out."""
    at = searched = 0
    while match := _TOKEN.search(text, searched):
        start, searched = match.span()
        if match["name"] and not match["end"]:  # a "less than" sign
            continue
        if at < start:
            yield Block(text[at:start], {"start": at, "end": start})
        if match["entity"]:
            yield Block(
                _NEWSWIRE_ENTITIES.get(match[0], _unescape(match[0])), {"start": start, "end": searched}
            )
        elif match["name"]:
            tag = Tag(match["name"].lower(), bool(match["slash"]), match["attributes"])
            if tag.name not in _RAW_TEXT_ENDS:
                yield tag
            elif not tag.closing and not tag.source.endswith("/"):
                end = _RAW_TEXT_ENDS[tag.name].search(text, searched)
                searched = end.start() if end else len(text)
        at = searched
    if at < len(text):
        yield Block(text[at:], {"start": at, "end": len(text)})


def _unescape(text: str) -> str:
    try:
        return html.unescape(text)
    except ValueError:  # a character number with thousands of digits
        return text
