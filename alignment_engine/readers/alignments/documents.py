"""The documents that a file of blocks is about, and the checks that every block must pass."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.records import Segment

_NOT_COMPARED = regex.compile(r"[\s\p{Cc}\p{Cf}\p{Cs}\ufffd-\uffff]+")
_PLAIN_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")


class FoundBlock(NamedTuple):
    where: str  # the file and line
    block: Block
    annotator: str = ""
    by_model: bool = False


def comparable(text: str) -> str:
    """A text without what tools and formats change: spacing, curly quotes and Unicode forms."""
    return _NOT_COMPARED.sub("", unicodedata.normalize("NFKD", text)).translate(_PLAIN_QUOTES)


def shortened(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


class Documents:
    """A corpus's segments, and which documents face which."""

    PARTIAL = "was left out: it has no counterpart here, but may have one in a document that was not named."

    def __init__(
        self, segments: Iterable[Segment], sides: Mapping[str, Sequence[str]], chosen: Sequence[str] = ()
    ) -> None:
        """`chosen` is a left document and some that it faces, to which positions and texts then refer."""
        self.segments = {segment.segment_id: segment for segment in segments}
        self.order = {key: number for number, key in enumerate(self.segments)}
        self.ids: dict[str, list[str]] = defaultdict(list)
        for key, segment in self.segments.items():
            self.ids[segment.document].append(key)
        self.faced = {left: set(rights) for left, rights in sides.items()}
        self.sides, self.has_named_right = sides, len(chosen) > 1
        self.is_partial = False  # the left document also faces one that was not chosen
        if chosen:
            left, *rights = chosen
            if left not in sides:
                raise InputError(f"{left!r} is no left document. Choose one of: {listing(sides)}.")
            if unknown := [name for name in rights if name not in self.faced[left]]:
                raise InputError(f"{left} does not face {unknown[0]!r}. It faces: {listing(sides[left])}.")
            self.sides = {left: rights or sides[left]}
            self.is_partial = set(self.sides[left]) != self.faced[left]

    def checked(self, where: str, block: Block) -> Block:
        """The block with its sides in reading order, each segment once."""
        if not block.left and not block.right:
            raise InputError(f"{where}: both sides are empty. Name a segment, or remove it.")
        for key in block.left + block.right:
            if key not in self.segments:
                raise InputError(
                    f"{where}: the corpus has no segment {shortened(key)}, or it was excluded or replaced. "
                    "Use the corpus's own segment ids."
                )
        left, right = (
            tuple(sorted(set(keys), key=self.order.__getitem__)) for keys in (block.left, block.right)
        )
        if left:
            self._check_sides(where, left, right)
        return Block(left, right, block.label, block.tags)

    def _check_sides(self, where: str, left: Sequence[str], right: Sequence[str]) -> None:
        name, *others = dict.fromkeys(self.segments[key].document for key in left)
        if others:
            raise InputError(f"{where}: the left side joins {name} and {others[0]}. Make a block for each.")
        if name not in self.faced:
            raise InputError(
                f"{where}: {left[0]!r} is in {name}, which is no left document. Are the sides swapped?"
            )
        for key in right:
            if (other := self.segments[key].document) not in self.faced[name]:
                raise InputError(
                    f"{where}: {key!r} is in {other}, which {name} does not face. Choose counterparts in: "
                    f"{listing(self.sides.get(name) or sorted(self.faced[name]))}."
                )

    def check_texts(self, where: str, keys: Sequence[str], texts: Sequence[str]) -> None:
        """Refuse ids that come with other words, as when the documents were cut differently."""
        if not all(key in self.segments for key in keys):
            return  # `checked` says so
        own = [self.segments[key].text for key in dict.fromkeys(keys)]
        given, parts = comparable("".join(texts)), list(map(comparable, own))
        if given == "".join(parts):
            return
        if len(given) != sum(map(len, parts)) or not all(part in given for part in parts):  # in any order
            raise InputError(
                f"{where}: the file has {shortened(' '.join(texts))} for {listing(keys, 3) or 'no id'}, but "
                f"the corpus has {shortened(' '.join(own))}. Is it of this corpus, cut the same way?"
            )
