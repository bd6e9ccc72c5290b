"""A random sample of the unjudged pairs, and what it says about the aligned pairs that nobody has seen."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from alignment_engine.arrays import Integers
from alignment_engine.errors import InputError
from alignment_engine.ranking.layout import Pair
from alignment_engine.ranking.missed_pairs import sample_missed

ASSUMPTION = (
    "The estimate assumes that the labels are right, and that aligned pairs keep getting rarer further down "
    "the ranker's order, at about the pace seen in the sample. Aligned pairs that resemble nothing found so "
    "far can lie too thinly for a sample to meet, and then recall is lower than shown."
)
# A little wider than the posterior's own 95%, since its model of the yield is only roughly right.
_QUANTILES = (0.015, 0.5, 0.985)


@dataclass(frozen=True)
class Estimate:
    """Recall is the share of all aligned pairs that was found before the audit. Intervals are 95%."""

    recall: float
    low: float
    high: float
    missed: int  # aligned pairs not found before the audit, those that it found included
    missed_low: int
    missed_high: int
    found: int  # aligned pairs found before the audit
    judged: int  # of the audit's pairs
    aligned: int  # of those judged
    assumption: str = ASSUMPTION


@dataclass(frozen=True)
class Audit:
    """Pairs drawn at random from strata of the ranker's order.

    `pairs` is shuffled, so its first part is a random sample too, and no position gives a pair away.
    """

    pairs: list[Pair]
    strata: list[int]  # of each pair
    stratum_sizes: list[int]  # unjudged pairs in each stratum, from the top of the order down
    found: int

    @property
    def probabilities(self) -> list[float]:
        """Each pair's chance of being drawn."""
        drawn = np.bincount(self.strata).tolist() if self.strata else []
        return [drawn[stratum] / self.stratum_sizes[stratum] for stratum in self.strata]

    def estimate(
        self, aligned_pairs: Iterable[Pair], *, judged: Iterable[Pair] | None = None, found: int | None = None
    ) -> Estimate:
        """Estimate recall from those of `pairs` that were judged aligned.

        While the audit is under way, `judged` names the pairs that have a label. `found` replaces the count
        of aligned pairs outside the sampled ones, for when labels were corrected or arrived late.
        """
        found = self.found if found is None else found
        if found < 0:
            raise InputError(f"The count of pairs found is {found}. Give 0 or more.")
        hits = self._strata_of(aligned_pairs)
        seen = self._strata_of(self.pairs if judged is None else judged) | hits
        sizes = np.array(self.stratum_sizes, dtype=np.int64)
        draws, aligned = (np.bincount([*part.values()], minlength=len(sizes)) for part in (seen, hits))
        missed = sample_missed(sizes, draws, aligned)
        # A total twice as large is taken as half as likely. Otherwise the sheer number of unlikely pairs
        # in a large group would leave room for any total.
        weights = 1 / (1 + found + missed)
        quantiles = np.quantile(missed, _QUANTILES, weights=weights, method="inverted_cdf")
        fewest, likely, most = quantiles.tolist()
        recall, low, high = (found / (found + count) if count else 1.0 for count in (likely, most, fewest))
        return Estimate(recall, low, high, likely, fewest, most, found, len(seen), len(hits))

    def to_json(self) -> dict[str, Any]:
        """Plain lists and numbers, from which `from_json` makes the same audit without a ranker."""
        return {"version": 1, **asdict(self), "pairs": [list(pair) for pair in self.pairs]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        if stored.get("version") != 1:
            raise InputError(
                f"This audit is stored in version {stored.get('version')!r}, and only version 1 is known. "
                "Upgrade goldalign to read it."
            )
        pairs = [(a, b) for a, b in stored["pairs"]]
        return cls(pairs, list(stored["strata"]), list(stored["stratum_sizes"]), stored["found"])

    def _strata_of(self, pairs: Iterable[Pair]) -> dict[frozenset[str], int]:
        known = dict(zip(map(frozenset, self.pairs), self.strata, strict=True))
        chosen = {}
        for a, b in pairs:
            if (pair := frozenset((a, b))) not in known:
                raise InputError(f"The pair {a!r}, {b!r} is not in this audit. Give only the audit's pairs.")
            chosen[pair] = known[pair]
        return chosen


def draw_strata(population: int, size: int, rng: np.random.Generator) -> tuple[Integers, Integers, Integers]:
    """Sample ranks below `population`: the strata's sizes, then each draw's stratum and rank, shuffled.

    Strata double in size down the order and get equal shares, so the draws are densest where most
    aligned pairs are, and yet every pair has a chance.
    """
    size = min(size, population)
    if not size:
        return (np.zeros(0, dtype=np.int64),) * 3
    first = max(size // 4, 1)
    count = min(max(round(np.log2(population / first)), 0) + 1, max(size // 4, 1))
    edges = np.r_[0, np.geomspace(population, first, count)[::-1].round().astype(np.int64)]
    sizes = np.diff(edges)
    draws = np.zeros(count, dtype=np.int64)
    for left, stratum in zip(range(count, 0, -1), np.argsort(sizes, kind="stable"), strict=True):
        draws[stratum] = min(sizes[stratum], (size - draws.sum()) // left)
    ranks = np.concatenate([edges[s] + rng.choice(sizes[s], draws[s], replace=False) for s in range(count)])
    order = rng.permutation(size)
    return sizes, np.repeat(np.arange(count), draws)[order], ranks[order]
