"""How much likelier a segment's words are if it draws on another segment than if it does not.

A linked segment takes a share of its terms from its target and the rest from its group's vocabulary.
An unlinked one takes them all from that vocabulary. The evidence is the log ratio of the two.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit

from alignment_engine.aligners.chains import Floats, Integers, Table
from alignment_engine.candidates.scope import codes
from alignment_engine.records import Segment
from alignment_engine.text import terms

_ROWS_AT_ONCE = 256
_PAIRS_AT_ONCE = 20_000


class Evidence:
    """Evidence from whole terms, and from their 4-letter pieces, which match compounds and misspellings."""

    def __init__(self, segments: Sequence[Segment], language: str, unseen: float) -> None:
        """`unseen` is the weight, in terms, of the language beyond each group.

        Without it, every word of a small group would look common, and sharing one would prove nothing.
        """
        found = [terms(segment.text, language) for segment in segments]
        groups = codes(segment.group for segment in segments)
        pieces = {term: _pieces(term) for held in found for term in held}
        whole = _pattern(found, groups)
        split = _pattern(([piece for term in held for piece in pieces[term]] for held in found), groups)
        self.lengths = np.diff(whole.indptr)
        self.written = np.array([bool(segment.text.strip()) for segment in segments])
        self.belonging = _belonging(whole, codes((s.group, s.document) for s in segments))
        self._views = [_View(pattern, groups, self.lengths, unseen) for pattern in (whole, split)]

    def weigh(self, sources: Integers, targets: Integers, share: float) -> Floats:
        """The evidence that sources[i] draws on targets[i], if a link supplies `share` of its terms."""
        evidence = np.zeros(len(sources), dtype=np.float32)
        order = np.argsort(sources, kind="stable")
        counts = np.bincount(sources)
        present = np.flatnonzero(counts)
        edges = np.concatenate([[0], np.cumsum(counts[present])])
        for start in range(0, len(present), _ROWS_AT_ONCE):
            rows = present[start : start + _ROWS_AT_ONCE]
            cells = order[edges[start] : edges[start + len(rows)]]
            wanted = np.bincount(targets[cells]) > 0
            block = sum(view.block(rows, np.flatnonzero(wanted), share) for view in self._views)
            places = np.cumsum(wanted)[targets[cells]] - 1, np.arange(len(rows)).repeat(counts[rows])
            evidence[cells] = np.asarray(block)[places] / len(self._views)
        return evidence

    def overlap(self, sources: Integers, targets: Integers) -> NDArray[np.bool_]:
        """Whether sources[i] and targets[i] have a term in common."""
        pattern = self._views[0].pattern
        shared = np.zeros(len(sources), dtype=bool)
        for start in range(0, len(sources), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            shared[some] = (pattern[sources[some]] * pattern[targets[some]]).sum(axis=1) > 0
        return shared

    def fit_share(self, sources: Integers, targets: Integers, chances: Floats, prior: float) -> float:
        """The likeliest share, given each pair's chance of being linked. Few links leave it near `prior`."""
        likely = np.flatnonzero(chances > 0.05)
        likely = likely[:: 1 + len(likely) // _PAIRS_AT_ONCE]
        return self._views[0].fit_share(sources[likely], targets[likely], chances[likely], prior)


class _View:
    def __init__(
        self, pattern: sparse.csr_array, groups: NDArray[np.int32], lengths: Integers, unseen: float
    ) -> None:
        self.pattern, self.sizes = pattern, np.diff(pattern.indptr)
        group_terms = np.bincount(groups, lengths)
        self.per_term = ((np.bincount(groups, self.sizes) + 1) / (group_terms + 1))[groups]
        # A target of a word or two, such as a heading, cannot supply the full share.
        self.supply = self.sizes / (self.sizes + self.per_term)
        # Each of a target's features: how much likelier it is there than in the group at large.
        scale = (group_terms[groups] + unseen) * self.per_term / (self.sizes + self.per_term)
        self.lift = pattern.copy()
        self.lift.data = scale.repeat(self.sizes) / np.bincount(pattern.indices)[pattern.indices]

    def block(self, sources: Integers, targets: Integers, share: float) -> Table:
        """Targets by sources. Every feature but the shared ones costs the same, so the product is sparse."""
        rest = 1 - share * self.supply[targets]
        gains = self.lift[targets]
        gains.data = np.log1p(gains.data * (share / rest).repeat(self.sizes[targets]))
        block = (gains @ self.pattern[sources].T).toarray()
        block += np.outer(np.log(rest), self.sizes[sources])
        return np.asarray(block / self.per_term[sources])

    def fit_share(self, sources: Integers, targets: Integers, chances: Floats, prior: float) -> float:
        shared = sparse.coo_array(self.pattern[sources] * self.lift[targets])
        supply, share = self.supply[targets], prior
        weight = 10  # of the prior, in terms
        for _ in range(10):
            drawn = share * shared.data
            taken = chances[shared.row] @ (drawn / (drawn + 1 - share * supply[shared.row]))
            share = min(0.9, (taken + weight * prior) / (chances @ (self.sizes[sources] * supply) + weight))
        return float(share)


def _belonging(pattern: sparse.csr_array, documents: NDArray[np.int32]) -> Floats:
    """Each segment's chance of being on its group's subject, from how many of its terms recur in the group.

    One segment in ten is taken to be a digression, whose terms recur half as often as its document's do.
    """
    lengths = np.diff(pattern.indptr)
    recurring = pattern @ (np.bincount(pattern.indices, minlength=pattern.shape[1]) > 1)
    rate = ((np.bincount(documents, recurring) + 1) / (np.bincount(documents, lengths) + 2))[documents]
    support = recurring * np.log(2) + (lengths - recurring) * np.log((1 - rate) / (1 - rate / 2))
    return np.asarray(expit(logit(0.9) + support), dtype=np.float32)


def _pieces(term: str) -> list[str]:
    padded = f" {term} "
    return [padded[start : start + 4] for start in range(max(1, len(padded) - 3))]


def _pattern(features: Iterable[list[str]], groups: NDArray[np.int32]) -> sparse.csr_array:
    """Which features each segment has. Each group has its own columns, and so its own statistics."""
    vocabulary: dict[tuple[int, str], int] = {}
    columns: list[int] = []
    ends = [0]
    for group, held in zip(groups.tolist(), features, strict=True):
        columns.extend(sorted({vocabulary.setdefault((group, name), len(vocabulary)) for name in held}))
        ends.append(len(columns))
    return sparse.csr_array(
        (np.ones(len(columns)), np.array(columns, dtype=np.intp), ends),
        shape=(len(groups), max(1, len(vocabulary))),
    )
