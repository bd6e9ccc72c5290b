"""The segment-by-term matrix and its 15 weights, each a local times a global weight."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence, Sized
from functools import cache
from itertools import chain, count, repeat

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Floats
from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_WEIGHT
from alignment_engine.text import check_language
from alignment_engine.text.words import TermNumbers


def count_terms(texts: Iterable[str], language: str | Sequence[str] = DEFAULT_LANGUAGE) -> sparse.csr_array:
    """Term frequencies, with a row per text. `language` is that of all texts, or one for each."""
    languages = repeat(check_language(language)) if isinstance(language, str) else language
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    reader = cache(lambda code: TermNumbers(code, vocabulary.__getitem__).__getitem__)
    chunks = (map(reader(code), text.split()) for text, code in zip(texts, languages, strict=False))
    return _count_columns(map(chain.from_iterable, chunks), vocabulary)


def count_features(rows: Iterable[Iterable[Hashable]]) -> sparse.csr_array:
    """How often each row holds each feature. Columns are in order of first appearance."""
    vocabulary: dict[Hashable, int] = defaultdict(count().__next__)
    return _count_columns((map(vocabulary.__getitem__, features) for features in rows), vocabulary)


def _count_columns(rows: Iterable[Iterable[int]], vocabulary: Sized) -> sparse.csr_array:
    """Count each row's column numbers. The vocabulary grows as the rows are read."""
    columns: list[int] = []
    ends = [0]
    for row in rows:
        columns.extend(row)
        ends.append(len(columns))
    counts = sparse.csr_array(
        (np.ones(len(columns)), np.array(columns, dtype=np.int32), np.array(ends, dtype=np.int32)),
        shape=(len(ends) - 1, len(vocabulary)),
    )
    counts.sum_duplicates()
    return counts


def _per_term(counts: sparse.csr_array, values: Floats | None = None) -> Floats:
    """Sum the values of each term's cells, or count those cells."""
    return np.bincount(counts.indices, values, minlength=counts.shape[1]).astype(np.float64)


def _entropy(counts: sparse.csr_array, local: Floats) -> Floats:
    if counts.shape[0] < 2:
        return np.ones(counts.shape[1])
    share = counts.data / _per_term(counts, counts.data)[counts.indices]
    weight = 1 + _per_term(counts, share * np.log(share)) / np.log(counts.shape[0])
    # A term spread evenly weighs exactly 0. A cosine would magnify the rounding error left over.
    return np.where(weight < 1e-12, 0.0, weight)


_LOCAL: dict[str, Callable[[Floats], Floats]] = {"tf": np.copy, "logtf": np.log1p, "bintf": np.ones_like}
_GLOBAL: dict[str, Callable[[sparse.csr_array, Floats], Floats]] = {
    "idf": lambda counts, local: 1 + np.log(counts.shape[0] / _per_term(counts)),
    "gfidf": lambda counts, local: _per_term(counts, counts.data) / _per_term(counts),
    "norm": lambda counts, local: 1 / np.sqrt(_per_term(counts, local**2)),
    "entropy": _entropy,
}

WEIGHTS = (*_LOCAL, *(f"{local}*{name}" for local in _LOCAL for name in _GLOBAL))


def weigh(counts: sparse.csr_array, weight: str = DEFAULT_WEIGHT) -> sparse.csr_array:
    """The weighted matrix W, with the same stored cells as `counts`. Statistics are of these rows."""
    local_name, _, global_name = weight.partition("*")
    values = _LOCAL[local_name](counts.data)
    if global_name and counts.nnz:
        values = values * _GLOBAL[global_name](counts, values)[counts.indices]
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
