"""C99 (Choi 2000): divide a ranked sentence-similarity matrix into dense squares."""

from collections.abc import Sequence

import numpy as np

_MASK_SIZE = 11
_DEVIATIONS = 1.2
_SMOOTHING = np.array([1, 2, 4, 8, 4, 2, 1])
# The method is quadratic in sentences, so a long document is taken this many at a time.
_WINDOW_SENTENCES = 200


def c99(sentences: Sequence[Sequence[str]]) -> list[int]:
    """The index of each sentence that starts a new topic, given every sentence's terms."""
    starts: list[int] = []
    offset = 0
    while len(window := sentences[offset : offset + _WINDOW_SENTENCES]) >= 3:
        starts += [offset + start for start in _boundaries(_ranks(_cosines(window)))]
        if offset + _WINDOW_SENTENCES >= len(sentences):
            break
        # The window's last topic is unfinished, so the next window begins with it.
        offset = max(starts[-1] if starts else 0, offset + _WINDOW_SENTENCES // 2)
    return starts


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
    padded = np.pad(similarity, _MASK_SIZE // 2, constant_values=np.inf)
    masks = np.lib.stride_tricks.sliding_window_view(padded, (_MASK_SIZE, _MASK_SIZE))
    lower, inside = (masks < similarity[..., None, None]).sum((2, 3)), np.isfinite(masks).sum((2, 3))
    return lower / np.maximum(inside - 1, 1)


def _boundaries(ranks: np.ndarray) -> list[int]:
    """Add the boundary that most raises the density inside segments, until the gain falls off."""
    n = len(ranks)
    sums = np.pad(ranks.cumsum(0).cumsum(1), (1, 0))

    def inside(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return sums[end, end] - 2 * sums[start, end] + sums[start, start]

    order: list[int] = []
    total, area = sums[n, n], n * n
    densities = [total / area]
    unused = np.arange(1, n)
    while len(unused):
        bounds = np.sort([0, *order, n])
        after = np.searchsorted(bounds, unused)
        start, end = bounds[after - 1], bounds[after]
        totals = total - inside(start, end) + inside(start, unused) + inside(unused, end)
        areas = area - 2 * (unused - start) * (end - unused)
        best = int(np.argmax(totals / areas))
        total, area = totals[best], areas[best]
        densities.append(total / area)
        order.append(int(unused[best]))
        unused = np.delete(unused, best)
    gains = np.convolve(np.pad(np.diff(densities), 3, mode="edge"), _SMOOTHING / _SMOOTHING.sum(), "valid")
    count = int(np.argmin(gains > gains.mean() + _DEVIATIONS * gains.std()))  # the first small gain
    return sorted(order[:count])
