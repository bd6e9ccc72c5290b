"""The pairs that an evaluation counts, each with its grade and its two modalities."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from alignment_engine.arrays import Integers, codes
from alignment_engine.candidates.bands import to_ticks
from alignment_engine.candidates.scope import count_pairs, group_members, sides
from alignment_engine.errors import InputError, check_ids
from alignment_engine.machine import require_memory
from alignment_engine.records import Segment

Gold = Mapping[tuple[str, str], int]  # grade 0 is not aligned
PairScores = Mapping[tuple[str, str], float]

UNSCORED = -1  # in ticks: below every threshold
BYTES_PER_PAIR = 110


class Group(NamedTuple):
    segments: list[Segment]
    first: int  # the group's segments are numbered from here
    pairs: slice


class PairArrays(NamedTuple):
    a: Integers
    b: Integers
    modality_pair: Integers

    def take(self, which: Integers) -> "PairArrays":
        return PairArrays(self.a.take(which), self.b.take(which), self.modality_pair.take(which))


class Scores(NamedTuple):
    """One system's scores of the evaluated pairs."""

    pairs: PairArrays
    ticks: Integers
    rest: int  # the score of every other pair: 0, or UNSCORED
    aligned: Integers  # the ticks of every aligned pair, in the order of `EvaluatedPairs.aligned`


class EvaluatedPairs:
    """Every pair in scope, or with `judged_only` just those that the gold lists.

    Segments are renumbered group by group, and pairs are in (a, b) order with a < b.
    """

    def __init__(
        self, segments: Sequence[Segment], gold: Gold, scope: str, judged_only: bool, labels: Sequence[str]
    ) -> None:
        if not judged_only:
            self.check_fits(segments, scope)
        members = list(group_members(segments).values())
        ordered = [segments[position] for group in members for position in group]
        self.size = len(ordered)
        self._numbers = {segment.segment_id: number for number, segment in enumerate(ordered)}
        self._group = codes(segment.group for segment in ordered)
        self._side = sides(ordered, scope)
        self.warnings: list[str] = []
        self.labels = labels

        listed = self._grades(gold)
        if not any(listed.values()):
            raise InputError(
                f"The gold has no aligned pair within one group and in the scope {scope!r}. "
                "Label more pairs, or choose a wider scope."
            )
        listed_keys = np.fromiter(listed, dtype=np.int64)
        edges = np.cumsum([0, *map(len, members)])
        self._keys = np.sort(listed_keys) if judged_only else self._all_keys(edges)
        self.a, self.b = np.divmod(self._keys, self.size)
        self.grade = np.zeros(len(self._keys), dtype=np.int16)
        self.grade[np.searchsorted(self._keys, listed_keys)] = list(listed.values())
        self.aligned = np.flatnonzero(self.grade)
        self.partners = np.bincount(self.a, minlength=self.size) + np.bincount(self.b, minlength=self.size)
        cuts = np.searchsorted(self.a, edges)
        self.groups = [
            Group([segments[position] for position in group], int(first), slice(start, end))
            for group, first, start, end in zip(members, edges, cuts, cuts[1:], strict=False)
            if start < end
        ]

        names, modality = np.unique([segment.modality for segment in ordered], return_inverse=True)
        left, right = modality[self.a], modality[self.b]
        modality_pair = np.minimum(left, right) * len(names) + np.maximum(left, right)
        present = np.bincount(modality_pair) > 0
        self.modalities = [[str(names[i]) for i in divmod(k, len(names))] for k in np.flatnonzero(present)]
        self.pairs = PairArrays(self.a, self.b, (np.cumsum(present) - 1).astype(np.int32)[modality_pair])
        self.per_modality_pair = np.bincount(self.pairs.modality_pair)
        self.gold = self.pairs.take(self.aligned)
        # Each aligned pair is looked for from both of its sides.
        self.queries = np.concatenate([self.gold.a, self.gold.b])
        self.aligned_partners = np.bincount(self.queries, minlength=self.size)

    def _key(self, pair: tuple[str, str], source: str) -> int | None:
        """A pair as one integer, or None if it is out of scope."""
        check_ids(pair, self._numbers, source)
        a, b = sorted(self._numbers[segment_id] for segment_id in pair)
        in_scope = self._group[a] == self._group[b] and self._side[a] != self._side[b]
        return a * self.size + b if in_scope else None

    def _grades(self, gold: Gold) -> dict[int, int]:
        grades: dict[int, int] = {}
        outside = 0
        for pair, grade in gold.items():
            if not isinstance(grade, Integral) or not 0 <= grade < len(self.labels):
                raise InputError(f"The gold grades {pair} as {grade!r}. Use 0 to {len(self.labels) - 1}.")
            if (key := self._key(pair, "The gold")) is None:
                outside += 1
            elif grades.setdefault(key, grade) != grade:
                raise InputError(f"The gold lists {pair} in both orders, with different labels. Keep one.")
        if outside:
            self.warnings.append(
                f"Gold pairs left out, as they cross groups or are out of scope: {outside:,}."
            )
        return grades

    @staticmethod
    def check_fits(segments: Sequence[Segment], scope: str) -> None:
        """Refuse to count every pair in scope when there are too many."""
        side = sides(segments, scope)
        total = sum(count_pairs(codes(side[group].tolist())) for group in group_members(segments).values())
        advice = "Count only the judged pairs, narrow the scope, or split the corpus into groups."
        require_memory(BYTES_PER_PAIR * total, f"An evaluation over {total:,} pairs", advice)

    def _all_keys(self, edges: Integers) -> Integers:
        """The keys of all pairs in scope, given where each group starts."""
        side, ends = self._side, enumerate(edges[self._group + 1])
        keys = [np.flatnonzero(side[a + 1 : end] != side[a]) + (a * self.size + a + 1) for a, end in ends]
        return np.concatenate(keys)

    def scores_of(self, scores: PairScores, name: str) -> tuple[Scores, list[str]]:
        """A system's scores for these pairs, and warnings. A pair given both ways takes the higher."""
        keys: list[int] = []
        values: list[float] = []
        warnings = []
        for pair, score in scores.items():
            if not isinstance(score, Real) or not math.isfinite(score):
                raise InputError(f"{name!r} scores {pair} as {score!r}. Every score must be a finite number.")
            key = self._key(pair, repr(name))
            keys.append(-1 if key is None else key)
            values.append(float(score))
        scaled = np.array(values)
        low, high = min(values, default=0), max(values, default=0)
        if low < -1e-6 or high > 1 + 1e-6:
            scaled = (scaled - low) / (high - low) if high > low else np.ones_like(scaled)
            warnings.append(
                f"The scores of {name!r} run from {low:g} to {high:g}, and were rescaled to 0..1."
            )
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        known = np.equal(self._keys[places], keys)
        if not known.all():
            warnings.append(f"Pairs of {name!r} left out, as out of scope or not judged: {(~known).sum():,}.")
        ticks = np.full(len(self._keys), UNSCORED, dtype=np.int32)
        np.maximum.at(ticks, places[known], to_ticks(scaled[known]))
        given = np.flatnonzero(ticks != UNSCORED)
        return Scores(self.pairs.take(given), ticks[given], UNSCORED, ticks[self.aligned]), warnings
