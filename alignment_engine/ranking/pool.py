"""The pairs worth scoring before any label: small groups whole, else each segment's best partners."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from alignment_engine.ranking.layout import Floats, Ints, Layout, distinct, runs
from alignment_engine.ranking.signals import Signals, cosines, row_ranks, text_features

_PARTNERS = 16  # per segment, however large the corpus
_SMALL_POOL = 250_000  # pairs that any machine scores at once, so a small corpus gets more partners
_SEARCH_STEPS = 150_000_000  # shared among all segments when looking for partners
_BLOCK = 2_000_000


@dataclass(frozen=True)
class Pool:
    keys: Ints  # sorted
    features: Floats  # a row per text feature, a column per key
    best: Floats  # per segment: its highest likeness, and the mean of its top four


def pool_depth(layout: Layout, labels: int) -> int:
    """Partners per segment. It doubles whenever the labels come to a quarter of the pool."""
    depth = max(_PARTNERS, _SMALL_POOL // max(layout.size, 1))
    while 4 * labels > depth * layout.size and 2 * depth * layout.size < layout.pair_count:
        depth *= 2
    return depth


def build_pool(layout: Layout, signals: Signals, depth: int) -> Pool:
    whole = layout.group_pairs <= 2 * depth * np.bincount(layout.group)
    firsts = np.cumsum(layout.group_pairs) - layout.group_pairs
    found = [layout.keys_at(runs(firsts[whole], layout.group_pairs[whole]))]
    rows = np.flatnonzero(~whole[layout.group])
    if len(rows):
        for vectors in (signals.words, signals.grams):
            found.extend(_sparse_partners(layout, vectors, rows, depth // 2))
        if signals.embeddings.size:
            found.extend(_dense_partners(layout, signals.embeddings, rows, depth // 2))
    keys = distinct(np.concatenate(found))
    best = _best_likeness(layout, signals, keys)
    return Pool(keys, feature_matrix(layout, signals, best, keys), best)


def feature_matrix(layout: Layout, signals: Signals, best: Floats, keys: Ints) -> Floats:
    """The text features of `keys`, a row per feature."""
    step = 100_000
    first = np.array(list(text_features(layout, signals, best, keys[:step]).values()))
    matrix = np.empty((len(first), len(keys)), dtype=np.float32)
    matrix[:, :step] = first
    for start in range(step, len(keys), step):
        part = slice(start, start + step)
        matrix[:, part] = list(text_features(layout, signals, best, keys[part]).values())
    return matrix


def _sparse_partners(layout: Layout, vectors: sparse.csr_array, rows: Ints, count: int) -> Iterator[Ints]:
    """Each row searches with its rarest terms until its share of the steps is spent, so time stays linear."""
    index = vectors.T.tocsr()
    frequency = np.diff(index.indptr)
    steps = max(2000, _SEARCH_STEPS // len(rows))
    height = max(1, _BLOCK // min(steps, int(np.bincount(layout.group).max())))
    for start in range(0, len(rows), height):
        block = rows[start : start + height]
        queries = vectors[block]
        sizes = np.diff(queries.indptr)
        cost = frequency[queries.indices]
        order = np.lexsort((cost, np.repeat(np.arange(len(block)), sizes)))
        spent = np.r_[0, np.cumsum(cost[order])]
        queries.data[order[spent[1:] - np.repeat(spent[queries.indptr[:-1]], sizes) > steps]] = 0
        queries.eliminate_zeros()
        scores = queries @ index
        scores.data[np.repeat(layout.side[block], np.diff(scores.indptr)) == layout.side[scores.indices]] = 0
        scores.eliminate_zeros()
        partners = [
            scores.indices[low:high][top(scores.data[low:high], count)]
            for low, high in zip(scores.indptr[:-1].tolist(), scores.indptr[1:].tolist(), strict=True)
        ]
        yield layout.join(np.repeat(block, [len(found) for found in partners]), np.concatenate(partners))


def _dense_partners(layout: Layout, embeddings: Floats, rows: Ints, count: int) -> Iterator[Ints]:
    for members in np.split(rows, np.flatnonzero(np.diff(layout.group[rows])) + 1):
        vectors = embeddings[members[0] : members[-1] + 1]
        height = max(1, 8 * _BLOCK // len(members))
        for start in range(0, len(members), height):
            block = members[start : start + height]
            scores = embeddings[block] @ vectors.T
            scores[layout.side[block, None] == layout.side[members]] = -2
            a, b = np.repeat(block, count), members[np.concatenate([top(row, count) for row in scores])]
            yield layout.join(a, b)[layout.in_scope(a, b)]


def top(scores: Floats, count: int) -> Ints:
    """The positions of the `count` highest scores, in no order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, len(scores) - count)[len(scores) - count :]


def _best_likeness(layout: Layout, signals: Signals, keys: Ints) -> Floats:
    a, b = layout.split(keys)
    likeness = np.tile(np.mean(cosines(signals, a, b), axis=0), 2)
    matrix = sparse.csr_array((likeness, (np.r_[a, b], np.r_[b, a])), shape=(layout.size, layout.size))
    ranks, rows = row_ranks(matrix), np.repeat(np.arange(layout.size), np.diff(matrix.indptr))
    means = [np.bincount(rows, matrix.data * (ranks < count), layout.size) / count for count in (1, 4)]
    return np.array(means, dtype=np.float32)
