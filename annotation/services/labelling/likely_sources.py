"""The segments that one most likely comes from, by its words alone, so that no label shapes the list."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from annotation import threads
from annotation.models import Campaign, Segment
from annotation.services.corpora import segments
from annotation.services.db.bulk import chunks
from annotation.services.task_types import sources

if TYPE_CHECKING:
    from alignment_engine.scoring.methods import Scorer

MAX_LISTED = 10
_MAX_CACHED_GROUPS = 8

_lock = threading.Lock()  # a page asks for several questions at once, and one fit serves them all


def of(campaign: Campaign, segment: Segment) -> list[str]:
    """Ids, likeliest first. A segment that shares no word with it is not among them."""
    group = segment.document.group
    offered = list(sources.offered(campaign, group).values_list("pk", "key"))
    asked = Segment.objects.filter(document=segment.document_id).order_by("pk").values_list("pk", flat=True)
    row_ids = (*(pk for pk, _ in offered), *asked)
    threads.make_room()
    with _lock:
        scorer = _fitted(campaign.created, campaign.corpus.language, row_ids)
    scores = scorer.block([row_ids.index(segment.pk)], range(len(offered)))[0] if offered else np.empty(0)
    return [offered[i][1] for i in np.argsort(-scores, kind="stable")[:MAX_LISTED] if scores[i] > 0]


@lru_cache(_MAX_CACHED_GROUPS)
def _fitted(created: object, language: str, row_ids: tuple[int, ...]) -> "Scorer":
    """A segment's text never changes. `created` tells apart databases whose row ids are the same."""
    from alignment_engine.scoring.methods import Method, fit_group  # it loads SciPy, which pages do not need

    stored = (segments.records(Segment.objects.filter(pk__in=chunk)) for chunk in chunks(row_ids))
    records = {pk: record for found in stored for pk, record in found.items()}
    return fit_group([records[pk] for pk in row_ids], Method("vsm", "logtf*idf"), language)
