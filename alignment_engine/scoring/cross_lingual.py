"""Scores between languages, from multilingual embeddings.

A cosine alone favours texts that resemble everything, and cannot tell near twins apart. So names, numbers
and lengths count too, and the segments of two documents compete for each other.
"""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from alignment_engine.arrays import Flags, Floats, Floats32, Integers, codes, slices
from alignment_engine.candidates.scope import group_members, sides
from alignment_engine.errors import InputError
from alignment_engine.records import Segment, languages_of
from alignment_engine.scoring.spaces import dense, paired_dots, row_sums
from alignment_engine.scoring.weights import count_features, weigh
from alignment_engine.text.languages import language_name

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_SPELLING_WEIGHT = 0.3  # of the cosine on three-letter pieces
_LENGTH_WEIGHT = 0.12  # of the log ratio of lengths, beyond what is usual between the two languages
_RIVALS = 24  # for each segment
_TEMPERATURE = 0.03  # a lead of this much makes a pair e times likelier than its rival
_NO_PARTNER = 0.3  # the similarity that is as good as having no partner
_ROUNDS = 200
_CELL_BATCH_SIZE = 4_000_000


def default_model() -> str:
    return os.environ.get("GOLDALIGN_MULTILINGUAL_MODEL") or DEFAULT_MODEL


def crossed_languages(segments: Sequence[Segment], language: str, scope: str) -> list[str]:
    """The languages of the groups in which some pair in scope has two. `language` is the corpus's."""
    found: set[str] = set()
    if len(set(languages_of(segments, language))) > 1:
        for members in group_members(segments).values():
            group = [segments[position] for position in members]
            if len(own := set(languages_of(group, language))) > 1 and np.ptp(sides(group, scope)):
                found |= own
    return sorted(found)


def describe(languages: Sequence[str]) -> str:
    *others, last = map(language_name, languages)
    return f"The documents are in {', '.join(others)} and {last}, which share few words"


def default_embeddings(
    segments: Sequence[Segment],
    language: str,
    scope: str,
    cache_dir: str | Path | None = None,
    model: str = "",
) -> Floats32 | None:
    """The multilingual model's vectors if pairs cross languages. A warning says if it cannot be had."""
    if not (languages := crossed_languages(segments, language, scope)):
        return None
    from alignment_engine.scoring.embeddings import embed

    try:
        return embed([segment.text for segment in segments], model or default_model(), cache_dir)
    except InputError as error:
        warnings.warn(f"{describe(languages)}, and only words are compared. {error}", stacklevel=3)
        return None


def unit_vectors(embeddings: ArrayLike | None, count: int) -> Floats32:
    """Someone's embeddings, checked and scaled to length 1. With none, there are no columns."""
    if embeddings is None:
        return np.zeros((count, 0), dtype=np.float32)
    vectors = np.asarray(embeddings, dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
        raise InputError(
            f"The embeddings have shape {vectors.shape}. Give one row of finite numbers for each of the "
            f"{count} segments."
        )
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


class CrossLingual:
    """Scores in 0..1 of segments by position. Two segments of one language get their plain cosine.

    Any other pair keeps from half to all of its similarity, by the share that it wins against its rivals.
    It is a `Space` of unit vectors whose dot products are those scores.
    """

    def __init__(self, segments: Sequence[Segment], language: str, embeddings: Floats32) -> None:
        self._vectors = embeddings.astype(np.float64)
        self.squares: Floats = np.where(self._vectors.any(axis=1), 1.0, 0.0)
        self._languages = codes(languages_of(segments, language))
        self._spellings = _spellings(segments)
        lengths = np.log([len(segment.text) + 5 for segment in segments])
        usual = np.bincount(self._languages, lengths) / np.bincount(self._languages)
        self._lengths = lengths - usual[self._languages]
        self._shares = self._compete(segments)

    @classmethod
    def of(
        cls, segments: Sequence[Segment], language: str, embeddings: Floats32 | None
    ) -> "CrossLingual | None":
        """None without embeddings, or where no group has two languages."""
        if embeddings is None or not embeddings.size or not crossed_languages(segments, language, "all"):
            return None
        return cls(segments, language, embeddings)

    def applies(self, a: Integers, b: Integers) -> Flags:
        """Whether a and b, which may broadcast, are in different languages."""
        return self._languages[a] != self._languages[b]

    def pairs(self, a: Integers, b: Integers) -> Floats:
        if not len(a):
            return np.zeros(0)
        cosines = paired_dots(self._vectors, a, self._vectors, b)
        spellings = paired_dots(self._spellings, a, self._spellings, b)
        return self._scores(a, b, cosines, spellings, np.asarray(self._shares[a, b]))

    def block(self, rows: Integers, columns: Integers) -> Floats:
        cosines = self._vectors[rows] @ self._vectors[columns].T
        spellings = dense(self._spellings[rows] @ self._spellings[columns].T)
        return self._scores(rows[:, None], columns, cosines, spellings, dense(self._shares[rows][:, columns]))

    def against(self, rows: Integers) -> Callable[[Integers], Floats]:
        return lambda columns: self.block(columns, rows)

    def in_place_of(
        self, a: Integers, b: Integers, words: Floats32, grams: Floats32
    ) -> tuple[Floats32, Floats32]:
        """Two lexical cosines of pairs or of a block. Across languages, the score's square stands in."""
        if words.ndim == 2:
            applies, scores = self.applies(a[:, None], b), self.block(a, b)
        else:
            applies, scores = self.applies(a, b), self.pairs(a, b)
        squares = np.square(scores, dtype=np.float32)
        return np.where(applies, squares, words), np.where(applies, squares, grams)

    def _scores(self, a: Integers, b: Integers, cosines: Floats, spellings: Floats, shares: Floats) -> Floats:
        similarity = np.minimum(self._similarity(a, b, cosines, spellings), 1)
        return np.clip(np.where(self.applies(a, b), similarity * (1 + shares) / 2, cosines), 0, 1)

    def _similarity(self, a: Integers, b: Integers, cosines: Floats, spellings: Floats) -> Floats:
        gap = np.abs(self._lengths[a] - self._lengths[b])
        return cosines + _SPELLING_WEIGHT * spellings - _LENGTH_WEIGHT * gap

    def _nearest(self, segments: Sequence[Segment]) -> Iterator[Integers]:
        """Each segment with its nearest in other languages, as keys of a * size + b with a < b."""
        for members in map(np.array, group_members(segments).values()):
            for language in np.unique(self._languages[members]):
                is_own = self._languages[members] == language
                own, others = members[is_own], members[~is_own]
                count, targets = min(_RIVALS, len(others)), self._vectors[others].T.astype(np.float32)
                for batch in slices(len(own), max(1, _CELL_BATCH_SIZE // len(others))) if count else ():
                    cosines = self._vectors[own[batch]].astype(np.float32) @ targets
                    a, b = own[batch, None], others[np.argpartition(cosines, -count)[:, -count:]]
                    yield (np.minimum(a, b) * len(segments) + np.maximum(a, b)).ravel()

    def _compete(self, segments: Sequence[Segment]) -> sparse.csr_array:
        """Each near pair's share of a soft matching between its two documents, by Sinkhorn's scaling."""
        size = len(segments)
        a, b = np.divmod(np.unique(np.concatenate([np.zeros(0, np.int64), *self._nearest(segments)])), size)
        cosines = paired_dots(self._vectors, a, self._vectors, b)
        similarity = self._similarity(a, b, cosines, paired_dots(self._spellings, a, self._spellings, b))
        odds = np.tile(np.exp((similarity - _NO_PARTNER) / _TEMPERATURE), 2)
        own, other = np.r_[a, b], np.r_[b, a]
        documents = self._documents(segments)
        # A segment has a seat for each document that it faces. It is wider where that one is longer.
        seats, seat = np.unique(own * size + documents[other], return_inverse=True)
        lengths = np.bincount(documents)
        widths = np.maximum(lengths[seats % size] / lengths[documents[seats // size]], 1)
        facing, scale = np.roll(seat, len(a)), np.ones(len(seats))
        for _ in range(_ROUNDS):
            scale = np.sqrt(scale * widths / (1 + np.bincount(seat, odds * scale[facing], len(seats))))
        shares = np.minimum(scale[seat] * odds * scale[facing], 1)
        return sparse.csr_array((shares, (own, other)), shape=(size, size))

    def _documents(self, segments: Sequence[Segment]) -> Integers:
        """A code for each segment's document. A group's loose rows in one language count as one."""
        documents = codes((segment.group, segment.document) for segment in segments)
        documents[np.bincount(documents)[documents] == 1] = -1
        groups = (segment.group for segment in segments)
        return codes(zip(groups, documents.tolist(), self._languages.tolist(), strict=True))


def _spellings(segments: Sequence[Segment]) -> sparse.csr_array:
    """Unit vectors of three-letter pieces, which match names, numbers and borrowed words."""
    texts = (f" {' '.join(segment.text.casefold().split())} " for segment in segments)
    pieces = count_features({text[start : start + 3]: 1 for start in range(len(text) - 2)} for text in texts)
    weighted = weigh(pieces, "bintf*idf")
    weighted.data /= np.repeat(np.sqrt(row_sums(weighted * weighted)), np.diff(weighted.indptr))
    return weighted
