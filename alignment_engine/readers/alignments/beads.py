"""Bead lists, as Vecalign writes them and Bertalign prints them: a line of two lists of positions each."""

import json
import re
from collections.abc import Iterator, Sequence

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.readers.alignments.documents import Documents, FoundBlock, shortened
from alignment_engine.readers.tabular.rows import listing

_SIDE = r"\[\s*+((?:[0-9]{1,12}+(?![0-9])\s*+,?\s*+)*+)\]"
_BEAD = re.compile(rf"\(?{_SIDE}\s*+[:,]?\s*+{_SIDE}\s*+(?:\),?|:\s*+\S+)?")
_A_BEAD = re.compile(rf"^[ \t]*+\(?{_SIDE}[ \t]*+[:,]?[ \t]*+\[", re.M)

Lines = tuple[Sequence[str], Sequence[str]]  # the id of each left line, and of each right one


class UnnamedDocuments(InputError):
    """A bead list could count the segments of several documents."""


def looks_like_beads(text: str) -> bool:
    return _A_BEAD.search(text[:4096]) is not None


def read_beads(
    name: str, text: str, documents: Documents, warnings: list[str], lines: Lines | None = None
) -> Iterator[FoundBlock]:
    """Without `lines`, positions count the segments of the one pair of documents."""
    is_partial = False
    if lines is None:
        left, rights = _only_pair(name, documents)
        lines = documents.ids[left], [key for right in rights for key in documents.ids[right]]
        is_partial = documents.is_partial
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        where = f"{name}, line {number}"
        if not (bead := _BEAD.fullmatch(line)):
            raise InputError(f"{where}: {shortened(line)} is no bead. Write one per line, as in [0, 1]:[2].")
        block = Block(_ids(where, "left", bead[1], lines[0]), _ids(where, "right", bead[2], lines[1]))
        if is_partial and not block.right:
            warnings.append(f"{where} {documents.PARTIAL}")
        else:
            yield FoundBlock(where, block)


def exported_lines(name: str, data: bytes) -> Lines:
    """The ids that our export puts beside a bead list."""
    try:
        ids = json.loads(data)
        return [str(key) for key in ids["left"]], [str(key) for key in ids["right"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{name} is not the list of ids that was exported. Export the beads again."
        ) from None


def _only_pair(name: str, documents: Documents) -> tuple[str, Sequence[str]]:
    if len(documents.sides) != 1:
        raise UnnamedDocuments(
            f"{name} has only line numbers. Name the left document that they count: one of "
            f"{listing(documents.sides)}."
        )
    [(left, rights)] = documents.sides.items()
    if len(rights) > 1 and not documents.has_named_right:
        raise UnnamedDocuments(
            f"{name} has only line numbers, and {left} faces {listing(rights)}. Name the right document that "
            "they count, or several in their order."
        )
    return left, rights


def _ids(where: str, side: str, positions: str, ids: Sequence[str]) -> tuple[str, ...]:
    found = [int(position) for position in re.findall("[0-9]+", positions)]
    if max(found, default=-1) >= len(ids):
        raise InputError(
            f"{where}: there is no {side} segment {max(found)}. That side has {len(ids):,}, counted from 0. "
            "Check the documents, and that they were cut the same way."
        )
    return tuple(ids[position] for position in found)
