"""The pairs worth scoring before any label: small groups whole, else each segment's best partners."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Floats32, Integers, slices
from alignment_engine.ranking.layout import Layout, ranges, sorted_unique
from alignment_engine.ranking.text_features import TextVectors, cosines, row_ranks, text_features

_MIN_PARTNERS = 16  # per segment, however large the corpus
_MIN_POOL_SIZE = 250_000  # pairs that any machine scores at once, so a small corpus gets more partners
_SEARCH_STEPS = 150_000_000  # shared among all segments when looking for partners
_CELL_BATCH_SIZE = 2_000_000


@dataclass(frozen=True)
class Pool:
    keys: Integers  # sorted
    features: Floats32  # a row per text feature, a column per key
    best: Floats32  # per segment: its highest similarity, and the mean of its top four


def initial_depth(segments: int) -> int:
    """Partners per segment, before any label."""
    return max(_MIN_PARTNERS, _MIN_POOL_SIZE // max(segments, 1))


def pool_depth(layout: Layout, labels: int) -> int:
    """Partners per segment. It doubles whenever the labels come to a quarter of the pool."""
    depth = initial_depth(layout.size)
    while 4 * labels > depth * layout.size and 2 * depth * layout.size < layout.pair_count:
        depth *= 2
    return depth


def build_pool(layout: Layout, vectors: TextVectors, depth: int) -> Pool:
    whole = layout.group_pairs <= 2 * depth * np.bincount(layout.group)
    firsts = np.cumsum(layout.group_pairs) - layout.group_pairs
    found = [layout.keys_at(ranges(firsts[whole], layout.group_pairs[whole])), vectors.given.keys]
    rows = np.flatnonzero(~whole[layout.group])
    if len(rows):
        for matrix in (vectors.words, vectors.grams):
            found.extend(_sparse_partners(layout, matrix, rows, depth // 2))
        if vectors.embeddings.size:
            found.extend(_dense_partners(layout, vectors.embeddings, rows, depth // 2))
    keys = sorted_unique(np.concatenate(found))
    best = _best_similarities(layout, vectors, keys)
    return Pool(keys, feature_matrix(layout, vectors, best, keys), best)


def feature_matrix(layout: Layout, vectors: TextVectors, best: Floats32, keys: Integers) -> Floats32:
    """The text features of `keys`, a row per feature."""
    count = len(text_features(layout, vectors, best, keys[:0]))
    matrix = np.empty((count, len(keys)), dtype=np.float32)
    for batch in slices(len(keys), 100_000):
        matrix[:, batch] = list(text_features(layout, vectors, best, keys[batch]).values())
    return matrix


def _sparse_partners(
    layout: Layout, matrix: sparse.csr_array, rows: Integers, count: int
) -> Iterator[Integers]:
    """Find each row's best partners by its rarest terms, within a budget of steps that keeps time linear."""
    index = matrix.T.tocsr()
    frequency = np.diff(index.indptr)
    steps = max(2000, _SEARCH_STEPS // len(rows))
    height = max(1, _CELL_BATCH_SIZE // min(steps, int(np.bincount(layout.group).max())))
    for batch in slices(len(rows), height):
        block = rows[batch]
        queries = matrix[block]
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
            scores.indices[low:high][top_positions(scores.data[low:high], count)]
            for low, high in zip(scores.indptr[:-1].tolist(), scores.indptr[1:].tolist(), strict=True)
        ]
        yield layout.join(np.repeat(block, [len(found) for found in partners]), np.concatenate(partners))


def _dense_partners(layout: Layout, embeddings: Floats32, rows: Integers, count: int) -> Iterator[Integers]:
    for members in np.split(rows, np.flatnonzero(np.diff(layout.group[rows])) + 1):
        matrix = embeddings[members[0] : members[-1] + 1]
        for batch in slices(len(members), max(1, 8 * _CELL_BATCH_SIZE // len(members))):
            block = members[batch]
            scores = embeddings[block] @ matrix.T
            scores[layout.side[block, None] == layout.side[members]] = -2
            a = np.repeat(block, count)
            b = members[np.concatenate([top_positions(row, count) for row in scores])]
            yield layout.join(a, b)[layout.in_scope(a, b)]


def top_positions(scores: Floats32, count: int) -> Integers:
    """The positions of the `count` highest scores, in no order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, len(scores) - count)[len(scores) - count :]


def _best_similarities(layout: Layout, vectors: TextVectors, keys: Integers) -> Floats32:
    a, b = layout.split(keys)
    similarity = np.tile(np.mean(cosines(vectors, a, b), axis=0), 2)
    matrix = sparse.csr_array((similarity, (np.r_[a, b], np.r_[b, a])), shape=(layout.size, layout.size))
    ranks, rows = row_ranks(matrix), np.repeat(np.arange(layout.size), np.diff(matrix.indptr))
    means = [np.bincount(rows, matrix.data * (ranks < count), layout.size) / count for count in (1, 4)]
    return np.array(means, dtype=np.float32)
