"""Parse XML, alone or inside an office file, without fetching anything."""

import io
import posixpath
import re
import zipfile
from html.entities import name2codepoint
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.sources import ZIP_ERRORS

Element: TypeAlias = etree._Element

_BYTES_PER_TAG = 60  # at the least, in lxml's tree
_OVER_PARSER_LIMIT = 114  # libxml2's XML_ERR_RESOURCE_LIMIT
_DECLARATION = re.compile(r"\A[\s\ufeff]*<\?xml[^>]*>")
_NAMED_ENTITY = re.compile(r"&([A-Za-z][A-Za-z0-9]{1,9});")


def parse(content: str | bytes, format: str) -> Element:
    """The root element. Tags lose their namespaces, which differ between versions of each format."""
    if isinstance(content, str):
        # Older files take names such as &eacute; from a DTD, which is never fetched.
        content = _NAMED_ENTITY.sub(_numeric_entity, _DECLARATION.sub("", content)).encode("utf-8", "replace")
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, collect_ids=False, remove_comments=True, remove_pis=True
    )
    limits.check_memory(len(content) + _BYTES_PER_TAG * content.count(b"<"))
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        if error.code == _OVER_PARSER_LIMIT:
            raise InputError(
                f"This {format} file is over a limit of the XML reader: 10 MB for one text, or 256 levels of "
                "nesting. Split it, or save it as plain text."
            ) from None
        raise InputError(
            f"The XML of this {format} file is broken: {error}. Repair it or save it again."
        ) from None
    for element in root.iter("{*}*"):
        name = element.tag.rpartition("}")[2]
        element.tag = name.rpartition(":")[2] or "_"
    return root


def attribute(element: Element | None, name: str) -> str:
    """An attribute's value, whatever its namespace; empty if there is none."""
    found: list[tuple[str, str]] = [] if element is None else element.items()
    return next((value for key, value in found if key.rpartition("}")[2] == name), "")


def _numeric_entity(entity: re.Match[str]) -> str:
    return f"&#{name2codepoint[entity[1]]};" if entity[1] in name2codepoint else entity[0]


class Package:
    """The ZIP of XML parts that is a DOCX, PPTX, ODT or ODP file."""

    def __init__(self, content: bytes, format: str) -> None:
        self.format = format
        try:
            self.archive = zipfile.ZipFile(io.BytesIO(content))
        except ZIP_ERRORS as error:
            raise self.damaged(str(error)) from None
        self.names = set(self.archive.namelist())

    def damaged(self, cause: str) -> InputError:
        return InputError(f"This {self.format} file is damaged ({cause}). Open it and save it again.")

    def part(self, name: str) -> Element:
        if name not in self.names:
            raise self.damaged(f"its part {name} is missing")
        try:
            limits.check_memory(2 * self.archive.getinfo(name).file_size)
            content = self.archive.read(name)
        except ZIP_ERRORS as error:
            raise self.damaged(str(error)) from None
        return parse(content, self.format)

    def relationships(self, name: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that an Office part refers to, by id. The package itself is ""."""
        folder, file = posixpath.split(name)
        rels_part = posixpath.join(folder, "_rels", f"{file}.rels")
        related = {}
        for relation in self.part(rels_part) if rels_part in self.names else ():
            kind = relation.get("Type", "").rpartition("/")[2]
            target = posixpath.normpath(posixpath.join("/", folder, unquote(relation.get("Target", ""))))
            related[relation.get("Id", "")] = kind, target.lstrip("/")
        return related

    def related_parts(self, name: str, kind: str) -> list[str]:
        """The names of the parts of that kind, such as "footnotes", that a part refers to."""
        related = self.relationships(name).values()
        return [target for found, target in related if found == kind and target in self.names]
