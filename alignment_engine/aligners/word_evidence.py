"""How much likelier a segment's words are if it draws on another segment than if it does not.

A linked segment takes a share of its terms from its target and the rest from its group's vocabulary.
An unlinked one takes them all from that vocabulary. The evidence is the log ratio of the two.
"""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from alignment_engine.arrays import Flags, Floats, Floats32, Integers, codes, slices
from alignment_engine.records import Segment
from alignment_engine.scoring.cross_lingual import CrossLingual
from alignment_engine.scoring.spaces import paired_dots, pattern_of
from alignment_engine.scoring.weights import count_features
from alignment_engine.text import terms

_ROW_BATCH_SIZE = 256
_MAX_FITTED_PAIRS = 20_000
_NEUTRAL_SCORE, _CROSS_LINGUAL_SLOPE = 0.3, 18  # turn a score between languages into a log ratio


class WordEvidence:
    """Evidence from whole terms, and from their 4-letter pieces, which match compounds and misspellings."""

    def __init__(
        self,
        segments: Sequence[Segment],
        language: str,
        unseen_terms: float,
        across: CrossLingual | None = None,
    ) -> None:
        """`unseen_terms` is a number of terms that is added to each group, for the rest of the language.

        Without it, every word of a small group would look common, and sharing one would prove nothing.
        `across` gives the evidence between languages.
        """
        self._across = across
        found = [terms(segment.text, segment.language or language) for segment in segments]
        groups = codes(segment.group for segment in segments)
        pieces = {term: _pieces(term) for own in found for term in own}
        whole = _pattern(found, groups)
        split = _pattern(([piece for term in own for piece in pieces[term]] for own in found), groups)
        self.lengths = np.diff(whole.indptr)
        self.has_text = np.array([bool(segment.text.strip()) for segment in segments])
        self.on_topic = _on_topic(whole, codes((s.group, s.document) for s in segments))
        self._models = [
            _FeatureModel(pattern, groups, self.lengths, unseen_terms) for pattern in (whole, split)
        ]

    def log_ratios(self, sources: Integers, targets: Integers, share: float) -> Floats32:
        """The evidence that sources[i] draws on targets[i], if a link supplies `share` of its terms."""
        evidence = np.zeros(len(sources), dtype=np.float32)
        order = np.argsort(sources, kind="stable")
        counts = np.bincount(sources)
        present = np.flatnonzero(counts)
        edges = np.concatenate([[0], np.cumsum(counts[present])])
        for batch in slices(len(present), _ROW_BATCH_SIZE):
            rows, cells = present[batch], order[edges[batch.start] : edges[batch.stop]]
            wanted = np.bincount(targets[cells]) > 0
            block = sum(model.block(rows, np.flatnonzero(wanted), share) for model in self._models)
            if self._across:
                columns = np.flatnonzero(wanted)
                scored = _CROSS_LINGUAL_SLOPE * (self._across.block(columns, rows) - _NEUTRAL_SCORE)
                block = np.where(
                    self._across.applies(columns[:, None], rows), scored * len(self._models), block
                )
            places = np.cumsum(wanted)[targets[cells]] - 1, np.arange(len(rows)).repeat(counts[rows])
            evidence[cells] = np.asarray(block)[places] / len(self._models)
        return evidence

    def overlap(self, sources: Integers, targets: Integers) -> Flags:
        """Whether sources[i] and targets[i] have a term in common."""
        pattern = self._models[0].pattern
        return paired_dots(pattern, sources, pattern, targets) > 0

    def fit_share(self, sources: Integers, targets: Integers, chances: Floats32, prior: float) -> float:
        """The likeliest share, given each pair's chance of being linked. Few links leave it near `prior`."""
        likely = np.flatnonzero(chances > 0.05)
        if self._across:
            likely = likely[~self._across.applies(sources[likely], targets[likely])]
        likely = likely[:: 1 + len(likely) // _MAX_FITTED_PAIRS]
        return self._models[0].fit_share(sources[likely], targets[likely], chances[likely], prior)


class _FeatureModel:
    """The evidence from one kind of feature: terms, or their pieces."""

    def __init__(
        self, pattern: sparse.csr_array, groups: Integers, lengths: Integers, unseen_terms: float
    ) -> None:
        self.pattern, self.sizes = pattern, np.diff(pattern.indptr)
        group_terms = np.bincount(groups, lengths)
        self.per_term = ((np.bincount(groups, self.sizes) + 1) / (group_terms + 1))[groups]
        # A target of a word or two, such as a heading, cannot supply the full share.
        self.supply = self.sizes / (self.sizes + self.per_term)
        # Each of a target's features: how much likelier it is there than in the group at large.
        scale = (group_terms[groups] + unseen_terms) * self.per_term / (self.sizes + self.per_term)
        self.lift = pattern.copy()
        self.lift.data = scale.repeat(self.sizes) / np.bincount(pattern.indices)[pattern.indices]

    def block(self, sources: Integers, targets: Integers, share: float) -> Floats:
        """Log ratios, targets by sources. All unshared features count the same, so the product is sparse."""
        rest = 1 - share * self.supply[targets]
        gains = self.lift[targets]
        gains.data = np.log1p(gains.data * (share / rest).repeat(self.sizes[targets]))
        block = (gains @ self.pattern[sources].T).toarray()
        block += np.outer(np.log(rest), self.sizes[sources])
        return np.asarray(block / self.per_term[sources])

    def fit_share(self, sources: Integers, targets: Integers, chances: Floats32, prior: float) -> float:
        shared = sparse.coo_array(self.pattern[sources] * self.lift[targets])
        supply, share = self.supply[targets], prior
        weight = 10  # of the prior, in terms
        for _ in range(10):
            drawn = share * shared.data
            taken = chances[shared.row] @ (drawn / (drawn + 1 - share * supply[shared.row]))
            share = min(0.9, (taken + weight * prior) / (chances @ (self.sizes[sources] * supply) + weight))
        return float(share)


def _on_topic(pattern: sparse.csr_array, documents: Integers) -> Floats32:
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


def _pattern(features: Iterable[list[str]], groups: Integers) -> sparse.csr_array:
    """Which features each segment has. Each group has its own columns, and so its own statistics."""
    rows = zip(groups.tolist(), features, strict=True)
    return pattern_of(count_features(zip(repeat(group), names) for group, names in rows))
