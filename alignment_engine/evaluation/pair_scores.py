"""The counted pairs' scores under methods that differ only in the metric, and so share their dot products."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from alignment_engine.candidates.bands import TICKS
from alignment_engine.evaluation.gold import Counted, Group, Pairs, Scores, Ticks
from alignment_engine.scoring.metrics import METRICS
from alignment_engine.scoring.spaces import ROWS_AT_ONCE, Floats, Positions, Space

_PAIRS_AT_ONCE = 2**14  # so that the steps of a metric stay in the processor's cache
# These score 0 unless the dot product is positive, which for most pairs of most methods it is not.
_NEED_OVERLAP = {"cosine", "jaccard", "dice"}
_SPARSE_BELOW = 0.6


class Products(NamedTuple):
    dots: Floats  # per counted pair
    squares: Floats  # per segment


class _Block(NamedTuple):
    rows: Positions
    columns: Positions
    pairs: slice
    cells: Positions  # where each of those pairs stands in the block of dot products


class PairScorer:
    def __init__(self, counted: Counted) -> None:
        self._counted = counted
        self._blocks = [list(_blocks(counted, group)) for group in counted.groups]

    def scores(self, products: Products, metrics: Sequence[str]) -> Iterator[Scores]:
        """For each metric in turn."""
        counted = self._counted
        dots, squares = products
        measure = _Measure(np.where(squares > 0, squares, np.nan))
        own = measure(metrics, counted.gold, dots[counted.aligned])
        sparse = [metric for metric in metrics if metric in _NEED_OVERLAP]
        found: dict[str, tuple[Pairs, Ticks]] = {}
        if sparse and np.count_nonzero(positive := dots > 0) < _SPARSE_BELOW * len(dots):
            which = np.flatnonzero(positive)
            some = counted.pairs.take(which)
            found = {name: (some, ticks) for name, ticks in measure(sparse, some, dots[which]).items()}
        if others := [metric for metric in metrics if metric not in found]:
            found |= {name: (counted.pairs, t) for name, t in measure(others, counted.pairs, dots).items()}
        return (Scores(*found[metric], rest=0, aligned=own[metric]) for metric in metrics)

    def products(self, spaces: Iterable[Space]) -> Products:
        """Given each group's space."""
        counted = self._counted
        dots, squares = np.empty(len(counted.a)), np.zeros(counted.size)
        for (texts, first, pairs), blocks, space in zip(counted.groups, self._blocks, spaces, strict=True):
            squares[first : first + len(texts)] = space.squares
            if not blocks:
                dots[pairs] = space.pairs(counted.a[pairs] - first, counted.b[pairs] - first)
            for block in blocks:
                dots[block.pairs] = space.against(block.rows)(block.columns).take(block.cells)
        return Products(dots, squares)

    def extended(self, plain: Products, widths: Sequence[int], spaces: Iterable[Any]) -> Products:
        """The same for `Vectors` that are W with a few more columns, given W's own products and widths."""
        counted = self._counted
        dots, squares = plain.dots.copy(), np.zeros(counted.size)
        for (texts, first, pairs), width, space in zip(counted.groups, widths, spaces, strict=True):
            squares[first : first + len(texts)] = space.squares
            left, right = (side[:, width:].toarray().T for side in (space.left, space.right))
            a, b = counted.a[pairs] - first, counted.b[pairs] - first
            for of_a, of_b in zip(left, right, strict=True):
                dots[pairs] += of_a.take(a) * of_b.take(b)
        return Products(dots, squares)


def _blocks(counted: Counted, group: Group) -> Iterator[_Block]:
    """None where so few pairs count that they are quicker one by one."""
    a, b = counted.a[group.pairs] - group.first, counted.b[group.pairs] - group.first
    size = len(group.texts)
    for first in range(0, size if len(a) * 50 >= size**2 else 0, ROWS_AT_ONCE):
        rows = np.arange(first, min(first + ROWS_AT_ONCE, size))
        start, end = np.searchsorted(a, [first, first + len(rows)])
        if start < end:
            low = b[start:end].min()
            cells = (b[start:end] - low) * len(rows) + (a[start:end] - first)
            yield _Block(
                rows, np.arange(low, size), slice(group.pairs.start + start, group.pairs.start + end), cells
            )


class _Measure:
    """`metrics.measure` in ticks. Each segment's root is taken once, and chord reuses the cosine."""

    def __init__(self, squares: Floats) -> None:
        self._squares, self._scale = squares, squares**-0.5

    def __call__(self, metrics: Sequence[str], pairs: Pairs, dots: Floats) -> dict[str, Ticks]:
        ticks = {metric: np.empty(len(dots), dtype=np.int32) for metric in metrics}
        for start in range(0, len(dots), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            a, b, cosine = pairs.a[some], pairs.b[some], None
            for metric, own in ticks.items():
                if metric in ("cosine", "chord"):
                    if cosine is None:
                        cosine = dots[some] * self._scale.take(a) * self._scale.take(b)
                    scores = (
                        cosine * TICKS
                        if metric == "cosine"
                        else (1 - np.sqrt(np.abs(0.5 - cosine * 0.5))) * TICKS
                    )
                else:
                    scores = METRICS[metric](dots[some], self._squares.take(a), self._squares.take(b)) * TICKS
                own[some] = np.rint(np.fmax(scores, 0, out=scores), out=scores)
        return {metric: own.clip(0, TICKS, out=own) for metric, own in ticks.items()}
