"""Give the pairs that people add the score and band that the campaign's run would have given them."""

import math
from collections import defaultdict
from collections.abc import Sequence

from django.conf import settings
from django.db.models import QuerySet

from alignment_engine.candidates.bands import TICKS, to_ticks
from alignment_engine.scoring.methods import fit_group
from annotation.models import Campaign, Origin, Pair, Run, Segment
from annotation.services.corpora import segments
from annotation.services.db.locks import locked
from annotation.services.gold import gold
from annotation.services.jobs import jobs
from annotation.services.runs import listed_scores, scoring

MAX_GROUP_ON_REQUEST = 500  # segments; a score needs the term statistics of its whole group
_QUICK_METHODS = ("svsm", "vsm")

Key = tuple[int, int]  # two segments' row ids


def on_request(campaign: Campaign, wanted: Sequence[tuple[Segment, Segment]]) -> dict[Key, float] | None:
    """The scores if they can be had at once, or None if they need the job."""
    if (run := campaign.run) is None:
        return {}
    group = wanted[0][0].document.group
    members = Segment.objects.filter(corpus=run.corpus_id, document__group=group)
    if not run.is_listed and (run.method not in _QUICK_METHODS or members[MAX_GROUP_ON_REQUEST:].exists()):
        return None
    return _scores(run, group, [(a.pk, b.pk) for a, b in wanted])


def enqueue(campaign: Campaign) -> None:
    """Always a new job: one that already waits could run before this pair is committed."""
    if campaign.run_id is None:
        return
    jobs.enqueue(
        fill,
        corpus_id=campaign.corpus_id,
        title=f"Scoring the pairs that were added to {campaign.name}",
        subject=campaign.subject,
        campaign_id=campaign.pk,
    )


def unscored(campaign: Campaign) -> QuerySet[Pair]:
    return campaign.work_pairs.filter(origin__in=[Origin.PERSON, Origin.KNOWN], score=None)


def fill(work: jobs.Work, campaign_id: int) -> None:
    """Score all that wait, so the jobs that were queued meanwhile find nothing to do."""
    campaign = Campaign.objects.get(pk=campaign_id)
    if (run := campaign.run) is None:
        return
    waiting = unscored(campaign)
    by_group: dict[str, dict[Key, int]] = defaultdict(dict)
    for pk, a, b, group in waiting.values_list("pk", "segment_a", "segment_b", "segment_a__document__group"):
        by_group[group][a, b] = pk
    for done, (group, found) in enumerate(by_group.items()):
        work.progress(done / len(by_group))
        for key, score in _scores(run, group, list(found)).items():
            with locked(campaign) as held:
                if pair := Pair.objects.filter(pk=found[key], score=None).first():
                    gold.set_score(held, pair, score)


def _scores(run: Run, group: str, keys: list[Key]) -> dict[Key, float]:
    """A pair with a segment that the run did not see has no score, nor has one that its file left out."""
    if run.is_listed:
        found = listed_scores.ScoreFinder(run).scores(*zip(*keys, strict=True)).tolist()
        return {key: score for key, score in zip(keys, found, strict=True) if not math.isnan(score)}
    stored = Segment.objects.filter(corpus=run.corpus_id, document__group=group)
    members = set(stored.values_list("pk", flat=True))
    index = {pk: i for i, pk in enumerate(pk for pk in segments.input_ids(run).tolist() if pk in members)}
    known = [(a, b) for a, b in keys if a in index and b in index]
    if not known:
        return {}
    records = list(map(segments.records(stored).__getitem__, index))
    scorer = fit_group(records, scoring.method_of(run), run.corpus.language, run.seed, settings.CACHE)
    scores = scorer.pairs([index[a] for a, _ in known], [index[b] for _, b in known])
    return dict(zip(known, (to_ticks(scores) / TICKS).tolist(), strict=True))
