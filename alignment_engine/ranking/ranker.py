"""PairRanker: orders the pairs of a corpus, and learns from each label."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.errors import InputError
from alignment_engine.ranking import model
from alignment_engine.ranking.audit import Audit, draw_strata
from alignment_engine.ranking.cache import prepare
from alignment_engine.ranking.evidence import Evidence
from alignment_engine.ranking.layout import Floats, Ints, Layout, Pair, distinct, locate
from alignment_engine.ranking.pool import feature_matrix, pool_depth, top
from alignment_engine.ranking.signals import text_features
from alignment_engine.records import Segment
from alignment_engine.text import check_language

SHORT = 10000
BACKGROUND = 300
BW = 1.0


class PairRanker:
    """Proposes the pairs most likely to be aligned, given the texts and the labels so far.

    The order depends on the segments, the seed and the current labels, never on the calls that led there.
    `embeddings` has a row per segment. `cache_dir` is a folder, safe to delete, that keeps the work on the
    texts for the next ranker over the same segments.
    """

    def __init__(
        self,
        segments: Iterable[Segment],
        language: str = "en",
        scope: str = "cross-document",
        seed: int = 0,
        *,
        embeddings: ArrayLike | None = None,
        cache_dir: str | Path | None = None,
    ) -> None:
        segments = list(segments)
        self._language = check_language(language)
        self._seed = _whole_number("seed", seed)
        self._layout = Layout(segments, scope)
        self._texts = [segments[index].text for index in self._layout.source]
        self._embeddings = _unit_vectors(embeddings, len(segments))[self._layout.source]
        self._cache_dir = None if cache_dir is None else Path(cache_dir)
        self._labels: dict[int, bool] = {}
        self._scored: tuple[Ints, Floats, Floats] | None = None
        self._prepare(pool_depth(self._layout, 0))

    def __contains__(self, pair: Pair) -> bool:
        """Whether both ids are known and the pair is in scope."""
        return pair in self._layout

    def observe(self, a: str, b: str, aligned: bool) -> None:
        """Record a pair's label, in either order of its ids. Observing a pair again corrects it."""
        self._labels[self._layout.key(a, b)] = _flag(aligned)
        self._scored = None

    def set_labels(self, labels: Iterable[tuple[str, str, bool]]) -> None:
        """Replace all labels with these (a, b, aligned). If one is refused, nothing changes."""
        self._labels = {self._layout.key(a, b): _flag(aligned) for a, b, aligned in labels}
        self._scored = None

    def propose(self, count: int, *, exclude: Iterable[Pair] = ()) -> list[Pair]:
        """Up to `count` pairs, best first, none observed or in `exclude`. Empty when no pair is left."""
        count = _whole_number("count", count)
        closed = self._closed(exclude)
        return self._layout.pairs(self._keys_at(np.arange(min(count, self._open(closed))), closed))

    def draw_audit(self, size: int, seed: int = 0, *, exclude: Iterable[Pair] = ()) -> Audit:
        """A random sample of the pairs not observed or in `exclude`. It leaves the ranker unchanged."""
        if _whole_number("size", size) < 1:
            raise InputError("An audit needs at least one pair. About 600 give a useful interval.")
        random = np.random.default_rng(_whole_number("seed", seed))
        closed = self._closed(exclude)
        sizes, strata, ranks = draw_strata(self._open(closed), size, random)
        pairs = self._layout.pairs(self._keys_at(ranks, closed))
        return Audit(pairs, strata.tolist(), sizes.tolist(), found=sum(self._labels.values()))

    def _prepare(self, depth: int) -> None:
        self._depth = depth
        self._signals, self._pool = prepare(
            self._layout, self._texts, self._language, self._embeddings, depth, self._cache_dir
        )
        self._grown = self._pool.keys[:0], self._pool.features[:, :0]

    def _closed(self, exclude: Iterable[Pair]) -> Ints:
        return distinct(np.array([*self._labels, *(self._layout.key(*p) for p in exclude)], dtype=np.int64))

    def _open(self, closed: Ints) -> int:
        return self._layout.pair_count - len(closed)

    def _keys_at(self, ranks: Ints, closed: Ints) -> Ints:
        """The open pairs at these ranks: the shortlist, the rest of the pool, then all other pairs."""
        if not len(ranks):
            return ranks
        if self._scored is None:
            self._scored = self._score()
        shortlist, scores, rough = self._scored
        ranked = shortlist[np.argsort(-scores, kind="stable")]
        ranked = ranked[~locate(closed, ranked)[1]]
        if ranks.max() >= len(ranked):
            rest = ~locate(distinct(np.r_[closed, shortlist]), self._pool.keys)[1]
            ranked = np.r_[ranked, self._pool.keys[rest][np.argsort(-rough[rest], kind="stable")]]
        inside = ranks < len(ranked)
        keys = np.empty_like(ranks)
        keys[inside] = ranked[ranks[inside]]
        if not inside.all():
            keys[~inside] = self._layout.keys_outside(np.r_[closed, ranked], ranks[~inside] - len(ranked))
        return keys

    def _text(self, keys: Ints) -> Floats:
        """The text features of sorted keys. Those outside the pool are kept for the next re-rank."""
        index, pooled = locate(self._pool.keys, keys)
        features = np.empty((len(self._pool.features), len(keys)), dtype=np.float32)
        features[:, pooled] = self._pool.features.take(index[pooled], axis=1)
        outside = keys[~pooled]
        known, grown = self._grown
        new = outside[~locate(known, outside)[1]]
        if len(new):
            known = np.r_[known, new]
            order = np.argsort(known, kind="stable")
            grown = np.hstack([grown, feature_matrix(self._layout, self._signals, self._pool.best, new)])
            known, grown = self._grown = known[order], grown.take(order, axis=1)
        features[:, ~pooled] = grown.take(np.searchsorted(known, outside), axis=1)
        return features

    def _score(self) -> tuple[Ints, Floats, Floats]:
        layout = self._layout
        if (depth := pool_depth(layout, len(self._labels))) != self._depth:
            self._prepare(depth)
        judged = np.array(sorted(self._labels), dtype=np.int64)
        aligned = np.array([self._labels[key] for key in judged.tolist()], dtype=bool)
        evidence = Evidence(layout, judged, aligned)
        random = np.random.default_rng(self._seed)
        background = distinct(layout.keys_at(random.integers(layout.pair_count, size=BACKGROUND)))
        background = background[~locate(judged, background)[1]]
        names = [
            *text_features(layout, self._signals, self._pool.best, judged[:0]),
            *evidence.features(judged[:0]),
            "bias",
        ]
        prior = np.array([model.PRIOR.get(name, 0) for name in names], dtype=np.float32)

        def matrix(keys: Ints) -> Floats:
            return np.vstack(
                [self._text(keys), *evidence.features(keys).values(), np.ones(len(keys), np.float32)],
                dtype=np.float32,
            )

        x = np.hstack([matrix(judged), matrix(background)])
        y = np.r_[aligned, np.zeros(len(background), dtype=bool)]
        w = np.r_[np.ones(len(judged)), np.full(len(background), BW * min(1, len(judged) / 200))].astype(
            np.float32
        )
        coefficients = model.fit(x, y, w, prior)
        t = len(self._pool.features)
        rows = [*range(t), -1]
        rough = model.fit(x[rows], y, w, prior[rows])[:t] @ self._pool.features
        shortlist = distinct(
            np.r_[self._pool.keys[top(rough, SHORT + 2 * len(judged))], evidence.suggestions()]
        )
        shortlist = shortlist[~locate(judged, shortlist)[1]]
        return shortlist, coefficients @ matrix(shortlist), rough


def _whole_number(name: str, value: int) -> int:
    if not isinstance(value, int | np.integer) or value < 0:
        raise InputError(f"The {name} is {value!r}. Give a whole number, 0 or more.")
    return int(value)


def _flag(aligned: bool) -> bool:
    # Any label's name would count as true, "not_similar" included.
    if aligned not in (True, False):
        raise InputError(f"The label is {aligned!r}. Give aligned=True or aligned=False.")
    return bool(aligned)


def _unit_vectors(embeddings: ArrayLike | None, count: int) -> Floats:
    if embeddings is None:
        return np.zeros((count, 0), dtype=np.float32)
    vectors = np.asarray(embeddings, dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
        raise InputError(
            f"The embeddings have shape {vectors.shape}. Give one row of finite numbers for each of the "
            f"{count} segments."
        )
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
