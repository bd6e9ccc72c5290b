"""The segment-by-term matrix and its 15 weights, each a local times a global weight."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_WEIGHT
from alignment_engine.errors import InputError
from alignment_engine.text import check_language, terms

Vector = NDArray[np.float64]


def count_terms(texts: Iterable[str], language: str = DEFAULT_LANGUAGE) -> sparse.csr_array:
    """Term frequencies: a row per text, a column per term in order of first appearance."""
    language = check_language(language)
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    ends = [0]
    for text in texts:
        columns.extend(map(vocabulary.__getitem__, terms(text, language)))
        ends.append(len(columns))
    counts = sparse.csr_array(
        (np.ones(len(columns)), np.array(columns, dtype=np.int32), np.array(ends, dtype=np.int32)),
        shape=(len(ends) - 1, len(vocabulary)),
    )
    counts.sum_duplicates()
    return counts


def _per_term(counts: sparse.csr_array, values: Vector | None = None) -> Vector:
    return np.bincount(counts.indices, values, minlength=counts.shape[1]).astype(np.float64)


def _idf(counts: sparse.csr_array, local: Vector) -> Vector:
    return 1 + np.log(counts.shape[0] / _per_term(counts))


def _gfidf(counts: sparse.csr_array, local: Vector) -> Vector:
    return _per_term(counts, counts.data) / _per_term(counts)


def _norm(counts: sparse.csr_array, local: Vector) -> Vector:
    return 1 / np.sqrt(_per_term(counts, local**2))


def _entropy(counts: sparse.csr_array, local: Vector) -> Vector:
    if counts.shape[0] < 2:
        return np.ones(counts.shape[1])
    share = counts.data / _per_term(counts, counts.data)[counts.indices]
    weight = 1 + _per_term(counts, share * np.log(share)) / np.log(counts.shape[0])
    # A term spread evenly weighs exactly 0. A cosine would magnify the rounding error left over.
    return np.where(weight < 1e-12, 0.0, weight)


_LOCAL: dict[str, Callable[[Vector], Vector]] = {"tf": np.copy, "logtf": np.log1p, "bintf": np.ones_like}
_GLOBAL = {"idf": _idf, "gfidf": _gfidf, "norm": _norm, "entropy": _entropy}

WEIGHTS = (*_LOCAL, *(f"{local}*{name}" for local in _LOCAL for name in _GLOBAL))


def weigh(counts: sparse.csr_array, weight: str = DEFAULT_WEIGHT) -> sparse.csr_array:
    """W, with the same stored pattern as `counts`. Term statistics come from these rows alone."""
    if weight not in WEIGHTS:
        raise InputError(f"Unknown weight {weight!r}. Choose one of: {', '.join(WEIGHTS)}.")
    local_name, _, global_name = weight.partition("*")
    values = _LOCAL[local_name](counts.data)
    if global_name and counts.nnz:
        values = values * _GLOBAL[global_name](counts, values)[counts.indices]
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
