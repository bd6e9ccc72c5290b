"""Keeping users' text as text, whatever file it is written into."""

import json
import re
from collections.abc import Iterable
from datetime import date
from typing import Any
from xml.sax.saxutils import escape, quoteattr

_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# What str.splitlines() and some editors take for a line's end, and JSON leaves unescaped.
_RARE_LINE_ENDS = {character: f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}
_BREAKS = re.compile("[\t\n\r\x00\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")
# Apostrophes already in front get one more, so that removing one always gives the original back.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def utf8(text: str) -> bytes:
    """UTF-8, with U+FFFD for a lone surrogate (half an emoji), which UTF-8 cannot hold."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()


def as_json(value: Any) -> str:
    """JSON on one line, with every script readable."""
    return escape_line_ends(json.dumps(value, ensure_ascii=False, default=as_text))


def escape_line_ends(json_text: str) -> str:
    for character, escaped in _RARE_LINE_ENDS.items():
        json_text = json_text.replace(character, escaped)
    return json_text


def as_text(value: Any) -> str:
    """A value as a table cell. None is empty; lists, mappings and booleans are JSON."""
    if value is None:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    return as_json(value) if isinstance(value, bool | dict | list | tuple) else str(value)


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. The importer removes it."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def any_formula(texts: Iterable[str]) -> bool:
    """If not, `escape_formula` would change none of them."""
    return any(map(_FORMULA.match, texts))


def one_line(text: str) -> str:
    """For formats that have no quoting: tabs and line ends become a space."""
    return _BREAKS.sub(" ", text)


def xml_safe(text: str) -> str:
    """U+FFFD in place of each character that XML 1.0 forbids, so that offsets still hold."""
    return _NOT_XML.sub("\ufffd", text)


def xml_text(text: str) -> str:
    return escape(xml_safe(text), {"\r": "&#13;"})  # a parser would turn a bare one into a line feed


def xml_attribute(value: str) -> str:
    """The value with its quotes."""
    return quoteattr(xml_safe(value))


def file_stem(name: str) -> str:
    """A short form of a name that every file system takes, and that leads into no other folder."""
    return re.sub(r"[^\w-]+", "-", name)[:50].strip("-")
