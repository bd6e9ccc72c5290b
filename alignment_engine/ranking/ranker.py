"""PairRanker: orders the pairs of a corpus, and learns from each label."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.arrays import Integers
from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_SCOPE
from alignment_engine.errors import InputError
from alignment_engine.ranking.audit import Audit, draw_strata
from alignment_engine.ranking.cache import Inputs, prepare
from alignment_engine.ranking.given_scores import Scores, given_scores, with_probabilities
from alignment_engine.ranking.layout import Layout, Pair, locate, sorted_unique
from alignment_engine.ranking.learner import Learner
from alignment_engine.ranking.pool import pool_depth
from alignment_engine.records import Segment, languages_of
from alignment_engine.scoring.cross_lingual import CrossLingual, default_embeddings, unit_vectors
from alignment_engine.text import check_language


class PairRanker:
    """Proposes the pairs most likely to be aligned, given the texts and the labels so far.

    The order depends on the segments, the seed, and the current labels in the order of first judging.
    Earlier proposals, audits and labels since corrected leave no trace.

    `embeddings` has a row per segment. `scores` are another model's (a, b, score) on any scale, higher for
    closer: the order starts near theirs, and the labels show how far to trust them. `cache_dir` is a folder,
    safe to delete, that keeps the work on the texts for the next ranker over the same segments.
    `probabilities` has, for each of some models, (a, b, chance of being aligned) on any of the pairs. They
    get no weight until labels bear them out.
    Where pairs cross languages with no embeddings or scores, the default multilingual model is used.
    """

    def __init__(
        self,
        segments: Iterable[Segment],
        language: str = DEFAULT_LANGUAGE,
        scope: str = DEFAULT_SCOPE,
        seed: int = 0,
        *,
        embeddings: ArrayLike | None = None,
        scores: Iterable[tuple[str, str, float]] = (),
        probabilities: Sequence[Scores] = (),
        cache_dir: str | Path | None = None,
    ) -> None:
        segments = list(segments)
        language = check_language(language)
        self._seed = _whole_number("seed", seed)
        self._layout = Layout(segments, scope)
        given = given_scores(self._layout, scores)
        if embeddings is None and not len(given.keys):
            embeddings = default_embeddings(segments, language, scope, cache_dir)
        given = with_probabilities(self._layout, given, probabilities)
        vectors = unit_vectors(embeddings, len(segments))[self._layout.input_index]
        segments = [segments[index] for index in self._layout.input_index]
        texts, across = [segment.text for segment in segments], CrossLingual.of(segments, language, vectors)
        self._inputs = Inputs(texts, languages_of(segments, language), vectors, given, across)
        self._cache_dir = None if cache_dir is None else Path(cache_dir)
        self._labels: dict[int, bool] = {}
        self._rankings: dict[bool, Integers] = {}
        self._prepare(pool_depth(self._layout, 0))

    def __contains__(self, pair: Pair) -> bool:
        """Whether both ids are known and the pair is in scope."""
        return pair in self._layout

    def observe(self, a: str, b: str, aligned: bool) -> None:
        """Record a pair's label, in either order of its ids. Observing a pair again corrects it."""
        self._labels[self._layout.key(a, b)] = _checked_label(aligned)
        self._rankings.clear()

    def set_labels(self, labels: Iterable[tuple[str, str, bool]]) -> None:
        """Replace all labels with these (a, b, aligned), oldest first. If one is refused, nothing changes."""
        self._labels = {self._layout.key(a, b): _checked_label(aligned) for a, b, aligned in labels}
        self._rankings.clear()

    def propose(self, count: int, *, exclude: Iterable[Pair] = ()) -> list[Pair]:
        """Up to `count` pairs, best first, none observed or in `exclude`. Empty when no pair is left."""
        count = _whole_number("count", count)
        closed = self._closed_keys(exclude)
        count = min(count, self._open_count(closed))
        keys = self._ranked(closed, whole_pool=False)[:count]
        rest = self._keys_at(np.arange(count - len(keys)), sorted_unique(np.r_[closed, keys]))
        return self._layout.pairs(np.r_[keys, rest])

    def draw_audit(self, size: int, seed: int = 0, *, exclude: Iterable[Pair] = ()) -> Audit:
        """A random sample of the pairs not observed or in `exclude`. It leaves the ranker unchanged."""
        if _whole_number("size", size) < 1:
            raise InputError("An audit needs at least one pair. About 600 give a useful interval.")
        rng = np.random.default_rng(_whole_number("seed", seed))
        closed = self._closed_keys(exclude)
        sizes, strata, ranks = draw_strata(self._open_count(closed), size, rng)
        pairs = self._layout.pairs(self._keys_at(ranks, closed))
        return Audit(pairs, strata.tolist(), sizes.tolist(), found=sum(self._labels.values()))

    def _prepare(self, depth: int) -> None:
        self._depth = depth
        vectors, pool = prepare(self._layout, self._inputs, depth, self._cache_dir)
        self._learner = Learner(self._layout, vectors, pool, self._seed)

    def _closed_keys(self, exclude: Iterable[Pair]) -> Integers:
        """The pairs that may not be proposed. All others in scope are open."""
        excluded = (self._layout.key(a, b) for a, b in exclude)
        return sorted_unique(np.array([*self._labels, *excluded], dtype=np.int64))

    def _open_count(self, closed: Integers) -> int:
        return self._layout.pair_count - len(closed)

    def _keys_at(self, ranks: Integers, closed: Integers) -> Integers:
        """The open pairs at these ranks: the pool in order, then all other pairs."""
        if not len(ranks):
            return ranks
        ranked = self._ranked(closed, whole_pool=True)
        inside = ranks < len(ranked)
        keys = np.empty_like(ranks)
        keys[inside] = ranked[ranks[inside]]
        if not inside.all():
            keys[~inside] = self._layout.keys_outside(np.r_[closed, ranked], ranks[~inside] - len(ranked))
        return keys

    def _ranked(self, closed: Integers, whole_pool: bool) -> Integers:
        if whole_pool not in self._rankings:
            if (depth := pool_depth(self._layout, len(self._labels))) != self._depth:
                self._prepare(depth)
            keys = np.fromiter(self._labels, dtype=np.int64, count=len(self._labels))
            aligned = np.fromiter(self._labels.values(), dtype=bool, count=len(self._labels))
            self._rankings[whole_pool] = self._learner.rank(keys, aligned, whole_pool)
        ranked = self._rankings[whole_pool]
        return ranked[~locate(closed, ranked)[1]]


def _whole_number(name: str, value: int) -> int:
    if not isinstance(value, int | np.integer) or value < 0:
        raise InputError(f"The {name} is {value!r}. Give a whole number, 0 or more.")
    return int(value)


def _checked_label(aligned: bool) -> bool:
    # Any label's name would count as true, "not_similar" included.
    if aligned not in (True, False):
        raise InputError(f"The label is {aligned!r}. Give aligned=True or aligned=False.")
    return bool(aligned)
