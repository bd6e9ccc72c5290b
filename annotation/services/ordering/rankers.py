"""The engine's ranker over a campaign's segments and labels, cached between jobs."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from alignment_engine.candidates.bands import TICKS, to_ticks
from alignment_engine.ranking.layout import Layout
from alignment_engine.ranking.pool import initial_depth
from alignment_engine.ranking.ranker import PairRanker
from alignment_engine.records import Segment as Record
from alignment_engine.scoring.methods import Scorer, fit_group
from annotation.errors import Refused
from annotation.models import Campaign, Pair, Run, Segment
from annotation.services.corpora import segments
from annotation.services.ordering import model_signal, provisional_labels, pruning
from annotation.services.runs import candidates, listed_scores, scoring

Ids = tuple[str, str]  # the ranker knows a segment by its row id, written out

_MAX_CACHED_SEGMENTS = 100_000  # over all the rankers that a process keeps, beyond the one in use
_MAX_CACHED_RANKERS = 8


class PreparedRanker:
    """What depends on the texts alone: the ranker's signals, and the run's own method for scores."""

    def __init__(self, campaign: Campaign, run: Run, inputs: dict[int, Record], unused: set[int]) -> None:
        self.inputs, self.unused, self.models = inputs, unused, model_signal.summary(campaign)
        embeddings = campaign.embeddings
        self.lock = threading.Lock()
        self._method = scoring.method_of(run)
        self._listed = listed_scores.ScoreFinder(run) if run.is_listed else None
        self._language, self._seed = run.corpus.language, run.seed
        self._scorers: dict[str, Scorer] = {}
        self._groups: dict[str, list[Record]] = defaultdict(list)
        self._rows: dict[int, int] = {}
        # Segments excluded since the run stay in its term statistics, or the scores would move.
        for pk, record in inputs.items():
            self._rows[pk] = len(self._groups[record.group])
            self._groups[record.group].append(record)
        used = [replace(record, segment_id=str(pk)) for pk, record in inputs.items() if pk not in unused]
        vectors = np.zeros((len(used), 0), dtype=np.float32)  # so that the ranker loads no model by itself
        if embeddings and used:
            from alignment_engine.scoring.embeddings import embed

            vectors = embed([record.text for record in used], embeddings, settings.CACHE)
        folder = pruning.ranker_folder(run.corpus_id)
        scores = _signal(run, unused) if run.is_listed else ()
        scope = Layout(used, run.scope) if self.models else ()
        chances = [
            (row for row in model_signal.chances(campaign, model) if row[:2] in scope)
            for model, *_ in self.models
        ]
        self.ranker = PairRanker(
            used,
            self._language,
            run.scope,
            run.seed,
            embeddings=vectors,
            scores=scores,
            probabilities=chances,
            cache_dir=folder,
        )
        pruning.prune_cache()

    def scored(self, pairs: Sequence[Ids]) -> NDArray[np.void]:
        """The pairs as candidates, with the scores that the run gave them or would have given."""
        left, right = ([int(pair[side]) for pair in pairs] for side in (0, 1))
        if self._listed:
            return candidates.pack(left, right, self._listed.scores(left, right))
        by_group = defaultdict(list)
        for index, pk in enumerate(left):
            by_group[self.inputs[pk].group].append(index)
        scores = np.zeros(len(pairs))
        for group, indexes in by_group.items():
            if group not in self._scorers:
                self._scorers[group] = fit_group(
                    self._groups[group], self._method, self._language, self._seed, settings.CACHE
                )
            a, b = ([self._rows[side[index]] for index in indexes] for side in (left, right))
            scores[indexes] = self._scorers[group].pairs(a, b)
        return candidates.pack(left, right, to_ticks(scores) / TICKS)


def _signal(run: Run, unused: set[int]) -> Iterator[tuple[str, str, float]]:
    """The listed scores that the ranker gets: each segment's best, as many as its own pool holds."""
    for a, b, score in listed_scores.best_pairs(run, initial_depth(run.segment_count)):
        if a not in unused and b not in unused:
            yield str(a), str(b), score


@dataclass(frozen=True)
class FittedRanker:
    """A ranker that knows the campaign's labels."""

    prepared: PreparedRanker
    labels: int
    taken: list[Ids]  # pairs that the campaign has, but with no label to learn from
    work_pairs: int  # how many the campaign had when they were read


_cache: dict[tuple[Any, ...], PreparedRanker] = {}
_preparing: dict[tuple[Any, ...], threading.Lock] = {}
_cache_lock = threading.Lock()


def unused_segments(campaign: Campaign) -> set[int]:
    stored = Segment.objects.filter(corpus_id=campaign.corpus_id)
    return set(stored.exclude(state=Segment.State.ACTIVE).values_list("pk", flat=True))


def digest(unused: set[int]) -> str:
    return hashlib.sha256(segments.pack_ids(sorted(unused))).hexdigest()[:32]


@contextmanager
def fitted_ranker(campaign: Campaign) -> Iterator[FittedRanker]:
    """Hold the campaign's ranker, which other threads then wait for. Never call it under the lock."""
    prepared = _prepared(campaign)
    with prepared.lock:
        ranker, labels, work_pairs = prepared.ranker, [], 0
        known = Pair.objects.filter(known_answer__campaign=campaign).values_list("segment_a", "segment_b")
        taken = [(str(a), str(b)) for a, b in known]
        for (a, b), _, _, aligned in provisional_labels.of(campaign, campaign.work_pairs):
            work_pairs += 1
            if aligned is None:
                taken.append((str(a), str(b)))
            elif (str(a), str(b)) in ranker:
                labels.append((str(a), str(b), aligned))
        ranker.set_labels(labels)
        yield FittedRanker(prepared, len(labels), [pair for pair in taken if pair in ranker], work_pairs)


def _prepared(campaign: Campaign) -> PreparedRanker:
    run = campaign.run
    if run is None:
        raise Refused(f"The campaign {campaign.name} was not opened on a run, so it has no pairs in scope.")
    inputs, unused = segments.inputs(run), unused_segments(campaign)
    models = model_signal.summary(campaign)
    key = (run.pk, run.created, campaign.embeddings, campaign.pk if models else None)
    with _cache_lock:
        preparing = _preparing.setdefault(key, threading.Lock())
    with preparing:  # a second thread waits for the first one's work, rather than repeat it
        with _cache_lock:
            prepared = _cache.pop(key, None)
            while (
                len(_cache) >= _MAX_CACHED_RANKERS
                or sum(len(p.inputs) for p in _cache.values()) > _MAX_CACHED_SEGMENTS
            ):
                del _cache[next(iter(_cache))]
        # While a model is at work, each re-rank would otherwise prepare the texts again.
        if prepared and prepared.models != models and not model_signal.is_growing(campaign):
            prepared = None
        if prepared is None or (prepared.inputs, prepared.unused) != (inputs, unused):
            del prepared  # its memory is freed before the next one's is needed
            prepared = PreparedRanker(campaign, run, inputs, unused)
        with _cache_lock:
            _cache[key] = prepared
    return prepared
