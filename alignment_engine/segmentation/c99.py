"""C99 (Choi 2000): divide a ranked sentence-similarity matrix into dense squares."""

from bisect import insort
from collections.abc import Sequence
from itertools import product

import numpy as np

_MASK = 11
_DEVIATIONS = 1.2
_SMOOTHING = np.array([1, 2, 4, 8, 4, 2, 1])
# The method is quadratic in sentences, so a long document is taken this many at a time.
_WINDOW = 200


def c99(sentences: Sequence[Sequence[str]]) -> list[int]:
    """The index of each sentence that starts a new topic, given every sentence's terms."""
    starts: list[int] = []
    at = 0
    while True:
        starts += [at + start for start in _divide(_ranks(_cosines(sentences[at : at + _WINDOW])))]
        if at + _WINDOW >= len(sentences):
            return starts
        # The window's last topic is unfinished, so the next window begins with it.
        at = max(starts[-1] if starts else 0, at + _WINDOW // 2)


def _cosines(sentences: Sequence[Sequence[str]]) -> np.ndarray:
    columns: dict[str, int] = {}
    cells = [(row, columns.setdefault(t, len(columns))) for row, terms in enumerate(sentences) for t in terms]
    counts = np.zeros((len(sentences), len(columns)))
    for cell in cells:
        counts[cell] += 1
    products = counts @ counts.T
    norms = np.sqrt(np.maximum(products.diagonal(), 1))
    return np.round(products / np.outer(norms, norms), 12)  # so that equal cosines tie


def _ranks(similarity: np.ndarray) -> np.ndarray:
    """Each cell as the share of its neighbours within the mask that are lower."""
    n = len(similarity)
    padded = np.pad(similarity, _MASK // 2, constant_values=np.inf)
    lower, seen = np.zeros((n, n)), np.zeros((n, n))
    for row, column in product(range(_MASK), repeat=2):
        neighbours = padded[row : row + n, column : column + n]
        lower += neighbours < similarity
        seen += neighbours < np.inf
    return lower / np.maximum(seen - 1, 1)


def _divide(ranks: np.ndarray) -> list[int]:
    """Add the boundary that most raises the density inside segments, until the gain falls off."""
    n = len(ranks)
    if n < 3:
        return []
    sums = np.pad(ranks.cumsum(0).cumsum(1), (1, 0))

    def inside(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return sums[end, end] - 2 * sums[start, end] + sums[start, start]

    edges, order = [0, n], []
    total, area = sums[n, n], n * n
    densities = [total / area]
    free = np.arange(1, n)
    while len(free):
        bounds = np.array(edges)
        after = np.searchsorted(bounds, free)
        start, end = bounds[after - 1], bounds[after]
        totals = total - inside(start, end) + inside(start, free) + inside(free, end)
        areas = area - 2 * (free - start) * (end - free)
        best = int(np.argmax(totals / areas))
        total, area = totals[best], areas[best]
        densities.append(total / area)
        order.append(int(free[best]))
        insort(edges, order[-1])
        free = np.delete(free, best)
    gains = np.convolve(np.pad(np.diff(densities), 3, mode="edge"), _SMOOTHING / _SMOOTHING.sum(), "valid")
    large = np.flatnonzero(gains > gains.mean() + _DEVIATIONS * gains.std())
    count = int(np.argmin(gains > gains.mean() + _DEVIATIONS * gains.std())) if len(large) else 0
    return sorted(order[:count])
