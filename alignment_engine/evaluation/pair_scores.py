"""The evaluated pairs' scores. Methods that differ only in the metric share their dot products."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from alignment_engine.arrays import Floats, Integers, slices
from alignment_engine.candidates.bands import TICKS
from alignment_engine.evaluation.gold import EvaluatedPairs, Group, PairArrays, Scores
from alignment_engine.scoring.metrics import METRICS
from alignment_engine.scoring.spaces import ROW_BATCH_SIZE, Space

_PAIR_BATCH_SIZE = 2**14  # so that the steps of a metric stay in the processor's cache
# These score 0 unless the dot product is positive, which for most pairs of most methods it is not.
_NEED_OVERLAP = {"cosine", "jaccard", "dice"}
_MAX_SPARSE_SHARE = 0.6


class Products(NamedTuple):
    dots: Floats  # per evaluated pair
    squares: Floats  # per segment


class _Block(NamedTuple):
    rows: Integers
    columns: Integers
    pairs: slice
    cells: Integers  # where each of those pairs stands in the block of dot products


class PairScorer:
    def __init__(self, evaluated: EvaluatedPairs) -> None:
        self._evaluated = evaluated
        self._blocks = [list(_blocks(evaluated, group)) for group in evaluated.groups]

    def scores(self, products: Products, metrics: Sequence[str]) -> Iterator[Scores]:
        """The scores under each metric in turn."""
        evaluated, dots = self._evaluated, products.dots
        squares = np.where(products.squares > 0, products.squares, np.nan)
        aligned = _ticks(metrics, evaluated.gold, dots[evaluated.aligned], squares)
        sparse = [metric for metric in metrics if metric in _NEED_OVERLAP]
        found: dict[str, tuple[PairArrays, Integers]] = {}
        if sparse and np.count_nonzero(positive := dots > 0) < _MAX_SPARSE_SHARE * len(dots):
            which = np.flatnonzero(positive)
            some = evaluated.pairs.take(which)
            found = {name: (some, t) for name, t in _ticks(sparse, some, dots[which], squares).items()}
        rest = _ticks([metric for metric in metrics if metric not in found], evaluated.pairs, dots, squares)
        found |= {name: (evaluated.pairs, ticks) for name, ticks in rest.items()}
        return (Scores(*found[metric], rest=0, aligned=aligned[metric]) for metric in metrics)

    def products(self, spaces: Iterable[Space]) -> Products:
        """Compute the dot products, given each group's space."""
        evaluated = self._evaluated
        dots, squares = np.empty(len(evaluated.a)), np.zeros(evaluated.size)
        for (segments, first, pairs), blocks, space in zip(
            evaluated.groups, self._blocks, spaces, strict=True
        ):
            squares[first : first + len(segments)] = space.squares
            if not blocks:
                dots[pairs] = space.pairs(evaluated.a[pairs] - first, evaluated.b[pairs] - first)
            for block in blocks:
                dots[block.pairs] = space.against(block.rows)(block.columns).take(block.cells)
        return Products(dots, squares)

    def extended(self, plain: Products, widths: Sequence[int], spaces: Iterable[Any]) -> Products:
        """The same for `Vectors` that are W with a few more columns, given W's own products and widths."""
        evaluated = self._evaluated
        dots, squares = plain.dots.copy(), np.zeros(evaluated.size)
        for (segments, first, pairs), width, space in zip(evaluated.groups, widths, spaces, strict=True):
            squares[first : first + len(segments)] = space.squares
            left, right = (side[:, width:].toarray().T for side in (space.left, space.right))
            a, b = evaluated.a[pairs] - first, evaluated.b[pairs] - first
            for of_a, of_b in zip(left, right, strict=True):
                dots[pairs] += of_a.take(a) * of_b.take(b)
        return Products(dots, squares)


def _blocks(evaluated: EvaluatedPairs, group: Group) -> Iterator[_Block]:
    """Cut a group's pairs into blocks, or into none if they are so few that one by one is quicker."""
    a, b = evaluated.a[group.pairs] - group.first, evaluated.b[group.pairs] - group.first
    size = len(group.segments)
    if len(a) * 50 < size**2:
        return
    for batch in slices(size, ROW_BATCH_SIZE):
        rows = np.arange(batch.start, batch.stop)
        start, end = np.searchsorted(a, [batch.start, batch.stop])
        if start < end:
            low, pairs = b[start:end].min(), slice(group.pairs.start + start, group.pairs.start + end)
            cells = (b[start:end] - low) * len(rows) + (a[start:end] - batch.start)
            yield _Block(rows, np.arange(low, size), pairs, cells)


def _ticks(metrics: Sequence[str], pairs: PairArrays, dots: Floats, squares: Floats) -> dict[str, Integers]:
    """`metrics.measure` in ticks, and faster: each segment's root is taken once, and chord reuses cosine."""
    ticks, scale = {metric: np.empty(len(dots), dtype=np.int32) for metric in metrics}, squares**-0.5
    for batch in slices(len(dots), _PAIR_BATCH_SIZE):
        a, b, cosine = pairs.a[batch], pairs.b[batch], None
        for metric in metrics:
            if metric in ("cosine", "chord"):
                if cosine is None:
                    cosine = dots[batch] * scale.take(a) * scale.take(b)
                scores = cosine if metric == "cosine" else 1 - np.sqrt(np.abs(0.5 - cosine * 0.5))
            else:
                scores = METRICS[metric](dots[batch], squares.take(a), squares.take(b))
            scores = scores * TICKS
            ticks[metric][batch] = np.rint(np.fmax(scores, 0, out=scores), out=scores)
    return {metric: values.clip(0, TICKS, out=values) for metric, values in ticks.items()}
