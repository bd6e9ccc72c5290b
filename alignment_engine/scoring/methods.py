"""Methods that score pairs of texts: a representation, a weight and a metric."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from alignment_engine.arrays import Floats, slices
from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_METHOD, DEFAULT_METRIC, DEFAULT_WEIGHT
from alignment_engine.errors import InputError, check_choice
from alignment_engine.machine import require_memory
from alignment_engine.records import Segment, languages_of
from alignment_engine.scoring.cross_lingual import CrossLingual, default_model
from alignment_engine.scoring.metrics import KULLBACK_LEIBLER, METRICS, divergence_space, measure
from alignment_engine.scoring.representations import MAX_COMPONENTS, REPRESENTATIONS
from alignment_engine.scoring.spaces import ROW_BATCH_SIZE, Space, Vectors
from alignment_engine.scoring.weights import WEIGHTS, count_terms, weigh

METHODS = (*REPRESENTATIONS, "embeddings")


@dataclass(frozen=True, slots=True)
class Method:
    name: str = DEFAULT_METHOD
    weight: str = DEFAULT_WEIGHT
    metric: str = DEFAULT_METRIC
    model: str = ""  # of the method "embeddings"; empty for its default

    def __post_init__(self) -> None:
        check_choice("method", self.name, METHODS)
        check_choice("weight", self.weight, WEIGHTS)
        check_choice("metric", self.metric, METRICS)
        if self.model and self.name in REPRESENTATIONS:
            raise InputError(f"The method {self.name!r} takes no model. Leave it out, or use 'embeddings'.")

    def __str__(self) -> str:
        basis = self.weight if self.name in REPRESENTATIONS else self.model
        return " ".join(filter(None, (self.name, basis, self.metric)))


@dataclass(frozen=True, slots=True)
class Scorer:
    """Scores of the fitted texts, by position: in 0..1, higher for closer, 0 for a text with no terms."""

    space: Space
    metric: str

    def block(self, rows: ArrayLike, columns: ArrayLike) -> Floats:
        """Every row against every column. It is quickest with the shorter list as rows."""
        rows, columns = np.asarray(rows, dtype=np.intp), np.asarray(columns, dtype=np.intp)
        squares = self.space.squares
        scores = np.empty((len(rows), len(columns)))
        for batch in slices(len(rows), ROW_BATCH_SIZE):
            dots = self.space.against(rows[batch])(columns).T
            scores[batch] = measure(self.metric, dots, squares[rows[batch], None], squares[columns])
        return scores

    def pairs(self, a: ArrayLike, b: ArrayLike) -> Floats:
        """The score of a[i] with b[i]."""
        a, b = np.asarray(a, dtype=np.intp), np.asarray(b, dtype=np.intp)
        return measure(self.metric, self.space.pairs(a, b), self.space.squares[a], self.space.squares[b])


def memory_needed(method: Method, n_segments: int) -> int:
    """A generous estimate in bytes for fitting one group."""
    per_segment = 8_000
    if method.metric == KULLBACK_LEIBLER and method.name == "svsm":
        per_segment += 100 * n_segments  # the only method that builds S, and then its logarithms
    elif method.name not in ("svsm", "vsm"):
        per_segment += MAX_COMPONENTS * (160 if method.metric == KULLBACK_LEIBLER else 60)
    return per_segment * n_segments


def check_fits(method: Method, n_segments: int, matrix: bool = False) -> None:
    """Refuse a method that cannot fit in memory on one group of this size.

    `matrix` says that the caller will hold all n x n scores as well.
    """
    require_memory(
        memory_needed(method, n_segments) + (8 * n_segments**2 if matrix else 0),
        f"{'A full matrix of' if matrix else 'The method'} {method} on {n_segments:,} segments",
        "Split the corpus into smaller groups, or make candidates with svsm or vsm and cosine.",
    )


def space_of(weighted: sparse.csr_array, method: Method, seed: int = 0) -> Space:
    """The space in which `method` measures, given W. All metrics but Kullback-Leibler share one."""
    representation = REPRESENTATIONS[method.name]
    if method.metric == KULLBACK_LEIBLER and weighted.shape[0]:
        return divergence_space(representation.coordinates(weighted, seed))
    return representation.space(weighted, seed)


def fit(
    texts: Sequence[str],
    method: Method,
    language: str | Sequence[str] = DEFAULT_LANGUAGE,
    seed: int = 0,
    cache_dir: Path | None = None,
) -> Scorer:
    """Take term statistics from `texts`, which are one group. `cache_dir` keeps embeddings."""
    check_fits(method, len(texts))
    if method.name == "embeddings":
        from alignment_engine.scoring.embeddings import embed

        vectors = embed(texts, method.model, cache_dir).astype(np.float64)
        space = divergence_space(vectors) if method.metric == KULLBACK_LEIBLER else Vectors(vectors)
        return Scorer(space, method.metric)
    weighted = weigh(count_terms(texts, language), method.weight)
    return Scorer(space_of(weighted, method, seed), method.metric)


def fit_group(
    group: Sequence[Segment], method: Method, language: str, seed: int = 0, cache_dir: Path | None = None
) -> Scorer:
    """As `fit`, with each segment in its own language. Across languages, embeddings are multilingual."""
    texts, languages = [segment.text for segment in group], languages_of(group, language)
    if method.name == "embeddings" and len(set(languages)) > 1:
        from alignment_engine.scoring.embeddings import embed

        method = replace(method, model=method.model or default_model())
        if method.metric == "cosine":
            check_fits(method, len(group))
            return Scorer(CrossLingual(group, language, embed(texts, method.model, cache_dir)), method.metric)
    return fit(texts, method, languages, seed, cache_dir)


def similarity(
    texts: Sequence[str],
    method: str = DEFAULT_METHOD,
    weight: str = DEFAULT_WEIGHT,
    metric: str = DEFAULT_METRIC,
    language: str = DEFAULT_LANGUAGE,
) -> Floats:
    """The n x n scores of `texts`, in 0..1 and higher for closer. A text with no terms scores 0."""
    if isinstance(texts, str):
        raise InputError("similarity() was given one string. Pass a list of texts.")
    texts = list(texts)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(
                f"texts[{position}] is {text!r}, not a string. Remove it, or pass an empty text."
            )
    chosen = Method(method, weight, metric)
    check_fits(chosen, len(texts), matrix=True)
    everything = np.arange(len(texts))
    scores = fit(texts, chosen, language).block(everything, everything)
    # The two halves are summed in different orders, and SciPy's clustering insists on exact symmetry.
    for row in everything:
        scores[row, :row] = scores[:row, row]
    # So that a true 0.5 or 1 is not a hair below a threshold.
    return scores.round(12, out=scores)
