"""Parse XML, alone or inside an office file, without fetching anything."""

import io
import posixpath
import re
import zipfile
import zlib
from html.entities import name2codepoint
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from alignment_engine.errors import InputError

Element: TypeAlias = etree._Element

_LARGEST_PART = 512 * 2**20
_DECLARATION = re.compile(r"\A[\s\ufeff]*<\?xml[^>]*>")
_NAMED_ENTITY = re.compile(r"&([A-Za-z][A-Za-z0-9]{1,9});")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)


def parse(content: str | bytes, what: str) -> Element:
    """The root element. Tags lose their namespaces, which differ between versions of each format."""
    if isinstance(content, str):
        # Older files take names such as &eacute; from a DTD, which is never fetched.
        content = _NAMED_ENTITY.sub(_numbered, _DECLARATION.sub("", content)).encode("utf-8", "replace")
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, collect_ids=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.LxmlError as error:
        raise InputError(
            f"The XML of this {what} file is broken: {error}. Repair it or save it again."
        ) from None
    for element in root.iter("{*}*"):
        name = element.tag.rpartition("}")[2]
        element.tag = name.rpartition(":")[2] or "_"
    return root


def attribute(element: Element | None, name: str) -> str:
    """An attribute's value, whatever its namespace; empty if there is none."""
    found: list[tuple[str, str]] = [] if element is None else element.items()
    return next((value for key, value in found if key.rpartition("}")[2] == name), "")


def _numbered(entity: re.Match[str]) -> str:
    return f"&#{name2codepoint[entity[1]]};" if entity[1] in name2codepoint else entity[0]


class Package:
    """The ZIP of XML parts that is a DOCX, PPTX, ODT or ODP file."""

    def __init__(self, content: bytes, what: str) -> None:
        self.what = what
        try:
            self.archive = zipfile.ZipFile(io.BytesIO(content))
        except _ZIP_ERRORS as error:
            raise self.damaged(str(error)) from None
        self.names = set(self.archive.namelist())

    def damaged(self, cause: str) -> InputError:
        return InputError(f"This {self.what} file is damaged ({cause}). Open it and save it again.")

    def part(self, name: str) -> Element:
        if name not in self.names:
            raise self.damaged(f"its part {name} is missing")
        if self.archive.getinfo(name).file_size > _LARGEST_PART:
            raise InputError(
                f"This {self.what} file holds over {_LARGEST_PART >> 20} MB of XML. Split it up."
            )
        try:
            content = self.archive.read(name)
        except _ZIP_ERRORS as error:
            raise self.damaged(str(error)) from None
        return parse(content, self.what)

    def links(self, name: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that an Office part refers to, by id. The package itself is ""."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        if listing not in self.names:
            return {}
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in self.part(listing)
        }

    def linked(self, name: str, kind: str) -> list[str]:
        return [
            target for found, target in self.links(name).values() if found == kind and target in self.names
        ]
