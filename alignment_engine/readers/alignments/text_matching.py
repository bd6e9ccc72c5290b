"""Find the segments behind pairs of texts. One text may span several adjacent segments."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.readers.alignments.documents import Documents, comparable, shortened


class TextPair(NamedTuple):
    where: str
    left: str  # either may be empty
    right: str


class _Span(NamedTuple):
    start: int  # into the ids of an index
    end: int
    document: str


class _Index:
    """The segments of some documents, one document after the other."""

    def __init__(self, documents: Documents, names: Iterable[str]) -> None:
        segments = (documents.segments[key] for name in dict.fromkeys(names) for key in documents.ids[name])
        kept = [(segment, text) for segment in segments if (text := comparable(segment.text))]
        self.ids = [segment.segment_id for segment, _ in kept]
        self._documents = [segment.document for segment, _ in kept]
        self._text = "".join(text for _, text in kept)
        self._offsets = [0, *accumulate(len(text) for _, text in kept)]
        self._starts = defaultdict(list)
        for position, (_, text) in enumerate(kept):
            self._starts[text].append(position)
        self._lengths = sorted(set(map(len, self._starts)))
        self.find = cache(self._find)

    def ids_in(self, span: _Span | None) -> tuple[str, ...]:
        return tuple(self.ids[span.start : span.end]) if span else ()

    def _find(self, text: str) -> list[_Span]:
        text, spans = comparable(text), []
        for length in self._lengths[: bisect_right(self._lengths, len(text))]:
            for start in self._starts.get(text[:length], ()):
                offset, document = self._offsets[start], self._documents[start]
                if self._text.startswith(text, offset):
                    end = bisect_left(self._offsets, offset + len(text))
                    if self._offsets[end] == offset + len(text) and self._documents[end - 1] == document:
                        spans.append(_Span(start, end, document))
        return sorted(spans)


def match_texts(pairs: Sequence[TextPair], documents: Documents, warnings: list[str]) -> Iterator[Block]:
    """A block for each pair. The file may have the two sides the other way round."""
    lefts = _Index(documents, documents.sides)
    rights = _Index(documents, (name for names in documents.sides.values() for name in names))

    @cache
    def left_spans(left: str, right: str) -> list[_Span]:
        """The places of the left text in documents that face one with the right text."""
        holders = {span.document for span in rights.find(right)}
        return [s for s in lefts.find(left) if not right or holders & documents.faced[s.document]]

    @cache
    def right_spans(right: str, document: str | None) -> list[_Span]:
        return [s for s in rights.find(right) if document is None or s.document in documents.faced[document]]

    both = [(left, right) for _, left, right in pairs if left and right]
    if sum(bool(left_spans(b, a)) - bool(left_spans(a, b)) for a, b in both) > 0:
        pairs = [TextPair(where, right, left) for where, left, right in pairs]
    for where, left, right in pairs:
        for side, text, index in (("left", left, lefts), ("right", right, rights)):
            if text and not index.find(text):
                raise InputError(
                    f"{where}: {shortened(text)} is no segment, or run of whole segments, of a {side} "
                    "document. Check that the corpus has these documents, cut the same way."
                )
        if left and not left_spans(left, right):
            raise InputError(f"{where}: its two texts are in documents that do not face each other.")
    found = _choose(pairs, [left_spans(left, right) for _, left, right in pairs], lefts, warnings)
    options = [
        right_spans(pair.right, span.document if span else None)
        for pair, span in zip(pairs, found, strict=True)
    ]
    for left_span, right_span in zip(found, _choose(pairs, options, rights, warnings), strict=True):
        yield Block(lefts.ids_in(left_span), rights.ids_in(right_span))


def _choose(
    pairs: Sequence[TextPair], options: Sequence[list[_Span]], index: _Index, warnings: list[str]
) -> list[_Span | None]:
    """One span for each pair. A repeated text is placed only if the order of the file leaves it one place."""
    earliest, reached = [], 0
    for spans in options:
        earliest.append(0 if len(spans) < 2 else bisect_left(spans, reached, key=attrgetter("start")))
        reached = spans[min(earliest[-1], len(spans) - 1)].end if spans else reached
    chosen: list[_Span | None] = []
    reached = len(index.ids)
    for pair, spans, first in reversed(list(zip(pairs, options, earliest, strict=True))):
        if len(spans) > 1:
            places = " and at ".join(repr(index.ids[span.start]) for span in spans[:2])
            if first != bisect_right(spans, reached, key=attrgetter("end")) - 1:
                raise InputError(
                    f"{pair.where}: its text stands in {len(spans):,} places, as at {places}, and the order "
                    "does not tell which is meant. Name the documents, or use a table with segment ids."
                )
            warnings.append(f"{pair.where}: its text stands at {places}. It was placed by the file's order.")
        chosen.append(spans[first] if spans else None)
        reached = spans[first].start if spans else reached
    return chosen[::-1]
