import tracemalloc
from collections import Counter

import numpy as np
import pytest

from alignment_engine.candidates import queue_order
from alignment_engine.candidates.bands import Scored, band_of, join
from alignment_engine.candidates.queue_order import queue_of


def random_pairs(size, seed=0):
    """Half of all pairs, shuffled. Scores have two decimals, so ties are common."""
    rng = np.random.default_rng(seed)
    a, b = np.triu_indices(size, 1)
    chosen = rng.permutation(len(a))[: len(a) // 2]
    return Scored(a[chosen], b[chosen], rng.integers(0, 101, len(chosen)) / 100)


def chunks_of(pairs, size):
    return (pairs.take(slice(start, start + size)) for start in range(0, len(pairs.a), size))


def rows(pairs):
    return list(zip(*(column.tolist() for column in pairs), strict=True))


def plainly_sorted(pairs):
    banded = [(int(band_of(score)), a, b, score) for a, b, score in rows(pairs)]
    degree = Counter((band, side) for band, *sides, _ in banded for side in sides)
    turned = [(n, b, a, s) if degree[n, b] > degree[n, a] else (n, a, b, s) for n, a, b, s in banded]
    best = {(band, a): score for band, a, _, score in sorted(turned, key=lambda row: row[3])}
    turned.sort(key=lambda row: (-best[row[:2]], row[1], -row[3], row[2]))
    return [row[1:] for row in turned]


@pytest.mark.parametrize("batch_size", [3, 100, 10_000])
def test_the_queue_goes_by_band_then_anchor_then_score(batch_size, tmp_path, monkeypatch):
    monkeypatch.setattr(queue_order, "BATCH_SIZE", batch_size)
    pairs = random_pairs(50, seed=batch_size)
    with queue_of(chunks_of(pairs, 77), 60, tmp_path) as queue:
        assert rows(join(queue.in_order())) == plainly_sorted(pairs)
        assert queue.band_counts == np.bincount(band_of(pairs.score)).tolist()
    assert not list(tmp_path.iterdir())


def test_a_queue_may_be_empty(tmp_path):
    with queue_of([], 5, tmp_path) as queue:
        assert (list(queue.in_order()), queue.band_counts) == ([], [0] * 10)


def test_memory_stays_far_below_the_size_of_the_pairs(tmp_path, monkeypatch):
    monkeypatch.setattr(queue_order, "BATCH_SIZE", 5000)
    pairs = random_pairs(1200)
    with queue_of([pairs.take(slice(9))], 1200, tmp_path) as queue:
        list(queue.in_order())  # NumPy loads some of its modules on first use
    tracemalloc.start()
    with queue_of(chunks_of(pairs, 5000), 1200, tmp_path) as queue:
        count = sum(len(batch.a) for batch in queue.in_order())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == len(pairs.a)
    assert peak < 4 * count
