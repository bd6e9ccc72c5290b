"""What a corpus's runs add to the suggestions: imported scores, and embeddings across languages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from django.conf import settings

from alignment_engine.arrays import Floats32
from alignment_engine.records import Segment as Record
from alignment_engine.scoring.cross_lingual import default_embeddings
from annotation.models import Campaign, Run
from annotation.services.runs import languages, listed_scores, runs

_SHORTLIST_SIZE = 5
_MAX_RUNNER_UP = 0.49  # a hint of 0.5 or more is part of the suggested answer


def imported_run(campaign: Campaign) -> Run | None:
    return runs.ready(campaign.corpus).filter(method=Run.IMPORTED).last()


def hints(run: Run, left: Mapping[int, str], right: Mapping[int, str]) -> dict[tuple[str, str], float]:
    """The run's scores as `DocumentAligner`'s hints. Each side maps row ids to segment ids."""
    partners: dict[int, list[tuple[float, str]]] = defaultdict(list)
    for a, b, score in listed_scores.best_between(run, list(left), list(right), _SHORTLIST_SIZE + 1):
        own, other = (a, b) if a in left else (b, a)
        partners[own].append((score, right[other]))
    return {
        (left[own], key): strength
        for own, scored in partners.items()
        for key, strength in _strengths(sorted(scored, reverse=True), run.threshold)
    }


def _strengths(ranked: Sequence[tuple[float, str]], threshold: float) -> Iterator[tuple[str, float]]:
    """A model may score every pair high, so only those that stand out with the best make up the answer."""
    best, floor = ranked[0][0], ranked[_SHORTLIST_SIZE][0] if len(ranked) > _SHORTLIST_SIZE else 0
    for score, key in ranked[:_SHORTLIST_SIZE] if best >= threshold and best > floor else ():
        stands_out = score >= floor + 0.75 * (best - floor)
        yield key, score if stands_out else min(score, _MAX_RUNNER_UP * score / best)


def embeddings(campaign: Campaign, records: Sequence[Record]) -> Floats32:
    """Vectors by the model of the latest run that had one, or the default. In one language there are none."""
    run = runs.ready(campaign.corpus).exclude(model="").last()
    model = campaign.embeddings or (languages.ranking_model(run) if run else "")
    found = default_embeddings(records, campaign.corpus.language, "cross-document", settings.CACHE, model)
    return np.zeros((len(records), 0), dtype=np.float32) if found is None else found
