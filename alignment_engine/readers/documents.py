"""The formats that hold running text, speech or slides."""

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

    def read(self, content: bytes | str, how: str = "auto") -> list[Document]:
        """The documents in `content`. `how` is the segmentation that will follow."""
        module, function = self.reader.split(":")
        return getattr(import_module(f"{__package__}.{module}"), function)(content)


def _never(content: object) -> bool:
    return False


DOCUMENT_FORMATS = (DocumentFormat("text", (".txt", ".text"), False, _never, "written.plain:read"),)
