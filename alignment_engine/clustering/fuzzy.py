"""Fanny and fuzzy c-means: each segment has a membership of every cluster, and they sum to 1.

Both minimise  sum over clusters v of  sum_ij u_iv^r u_jv^r d_ij / (2 sum_j u_jv^r).
Fanny takes d to be a distance. With squared distances, the same sum is the c-means objective.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from alignment_engine.arrays import Flags, Floats

_STARTS = 3
_MAX_STEPS = 300
_EXPONENTS = (2.0, 1.5, 1.2, 1.1, 1.05, 1.02, 1.01, 1.005)  # any nearer to 1, and the random start decides


@dataclass(frozen=True)
class FuzzyClusters:
    memberships: Floats  # segments by clusters
    objective: float
    exponent: float

    @property
    def crispness(self) -> float:
        """Dunn's normalised coefficient: 0 when every membership is 1/k, and 1 for a partition."""
        n, k = self.memberships.shape
        return max(0.0, float((k * (self.memberships**2).sum() / n - 1) / (k - 1))) if k > 1 else 1.0

    @property
    def collapsed(self) -> bool:
        return self.crispness < 0.01


def fanny(distances: Floats, k: int, exponent: float | None = None, seed: int = 0) -> FuzzyClusters:
    """Cluster from a few seeded starts and keep the best.

    With no exponent, take the largest that gives a crispness of 0.5.
    """
    rng = np.random.default_rng(seed)
    starts = [rng.dirichlet(np.ones(k), len(distances)) for _ in range(_STARTS)]
    for tried in _EXPONENTS if exponent is None else (exponent,):
        first = _minimise(distances, starts[0], tried)
        if first.crispness >= 0.5:
            break
    others = [_minimise(distances, start, first.exponent) for start in starts[1:]]
    return min([first, *others], key=lambda result: result.objective)


def c_means(distances: Floats, k: int, exponent: float | None = None, seed: int = 0) -> FuzzyClusters:
    """Fuzzy c-means on the points that have these Euclidean distances. No coordinates are needed."""
    return fanny(distances**2, k, exponent, seed)


def within_delta(memberships: Floats, delta: float) -> Flags:
    """The membership threshold: a segment joins each cluster within `delta` of its highest membership."""
    return memberships >= memberships.max(axis=1, keepdims=True) - delta


def _minimise(distances: Floats, memberships: Floats, exponent: float) -> FuzzyClusters:
    to_centres, objective = _to_centres(distances, memberships, exponent)
    for _ in range(_MAX_STEPS):
        # A distance to a centre is 0 on the centre, and can be negative when scores are not Euclidean.
        updated = special.softmax(np.log(np.maximum(to_centres, 1e-12)) / (1 - exponent), axis=1)
        change = np.abs(updated - memberships).max()
        memberships = np.maximum(updated, 1e-30)
        to_centres, objective = _to_centres(distances, memberships, exponent)
        if change < 1e-6:
            break
    return FuzzyClusters(memberships, objective, exponent)


def _to_centres(distances: Floats, memberships: Floats, exponent: float) -> tuple[Floats, float]:
    """Each segment's distance to each cluster's implicit centre, and the objective."""
    shares = special.softmax(exponent * np.log(memberships), axis=0)
    mean_distance = distances @ shares
    spread = (shares * mean_distance).sum(axis=0) / 2
    return mean_distance - spread, float((memberships**exponent).sum(axis=0) @ spread)
