"""Check the rules that no constraint holds, on one snapshot, so that people can go on labelling."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from django.db import DatabaseError, connection
from django.db.models import Count, Exists, F, OuterRef, Q

from alignment_engine.candidates.bands import BANDS, band_of
from annotation.errors import Refused
from annotation.models import (
    Batch,
    Campaign,
    CandidateList,
    CrowdMember,
    Document,
    Job,
    Judgment,
    Origin,
    Original,
    Pair,
    Participant,
    Run,
    Segment,
    User,
)
from annotation.services.corpora import original_files, segments
from annotation.services.db import raw_sql
from annotation.services.db.snapshots import snapshot
from annotation.services.exports import releases
from annotation.services.runs import candidates, listed_scores
from annotation.services.server import campaign_checks

MAX_PROBLEMS = 1000


def report() -> dict[str, Any]:
    with snapshot():
        # The other checks mean nothing in a damaged file.
        problems = _file_problems() or list(islice(_problems(), MAX_PROBLEMS))
        checked = {"campaigns": Campaign, "runs": Run, "pairs": Pair, "judgments": Judgment}
        counts = {} if problems else {name: model._default_manager.count() for name, model in checked.items()}
        warnings = [] if problems else list(islice(_warnings(), MAX_PROBLEMS))
        stored = [] if problems else list(Original.objects.values_list("corpus__name", "name", "digest"))
    if stored:  # reading every byte is slow, and needs no snapshot
        problems = list(islice(_original_problems(stored), MAX_PROBLEMS))
        counts = {} if problems else counts | {"originals": len(stored)}
    return {"ok": not problems, "problems": problems, "warnings": warnings, "checked": counts}


def _original_problems(stored: list[tuple[str, str, str]]) -> Iterator[str]:
    fault_of = cache(original_files.fault)
    try:
        for corpus, name, digest in stored:
            if (fault := fault_of(digest)) and Original.objects.filter(digest=digest).exists():
                yield f"Corpus {corpus}: the original {name} is {fault}. Importing it again mends that."
    except Refused as error:
        yield str(error)


def _file_problems() -> list[str]:
    if connection.vendor != "sqlite":
        return []
    try:
        found = [line for (line,) in raw_sql.fetch("PRAGMA integrity_check") if line != "ok"]
        found += [
            f"row {row_id} of {table} points at a missing row of {parent}"
            for table, row_id, parent, _ in raw_sql.fetch("PRAGMA foreign_key_check")
        ]
    except DatabaseError as error:
        found = [str(error)]
    return [f"The database file is damaged: {line}." for line in found[:MAX_PROBLEMS]]


def _problems() -> Iterator[str]:
    for key in Segment.objects.exclude(corpus=F("document__corpus")).values_list("key", flat=True):
        yield f"Segment {key} and its document are in different corpora."
    for name in Document.objects.filter(original__isnull=False).exclude(corpus=F("original__corpus")):
        yield f"Document {name} and its original are in different corpora."
    for run in Run.objects.order_by("pk").iterator(chunk_size=10):
        yield from (f"Run {run.pk}: {problem}." for problem in _run_problems(run))
    for campaign in Campaign.objects.order_by("pk"):
        for problems in (_queue_problems(campaign), campaign_checks.problems(campaign)):
            yield from (f"Campaign {campaign.name}: {problem}." for problem in problems)
    yield from _crowd_problems()
    yield from releases.problems()


def _crowd_problems() -> Iterator[str]:
    has_rights = Q(is_server_admin=True) | Q(memberships__isnull=False) | Q(tokens__isnull=False)
    for user in User.objects.filter(has_rights, is_crowd=True).distinct():
        yield f"{user.username} came through a crowd's link, but has a role or a token."
    own = Participant.objects.filter(campaign=OuterRef("crowd__campaign"), annotator=OuterRef("user"))
    completed = CrowdMember.objects.filter(outcome=CrowdMember.Outcome.COMPLETED)
    short = completed.exclude(Exists(own.filter(labelled__gte=OuterRef("quota"))))
    for name in short.values_list("user__username", flat=True):
        yield f"{name} has had a completion code, but fewer labels than their quota are stored."


def _warnings() -> Iterator[str]:
    for campaign in Campaign.objects.order_by("pk"):
        yield from (f"Campaign {campaign.name}: {warning}." for warning in campaign_checks.warnings(campaign))
    yield from releases.warnings()


def _run_problems(run: Run) -> Iterator[str]:
    inputs = segments.input_ids(run)
    if not np.isin(inputs, _segment_ids(run.corpus_id)).all():
        yield "some of the segments that it scored are gone"
    if run.state in (Run.State.COUNTING, Run.State.SCORING):
        if not Job.objects.filter(subject=run.subject).exclude(state=Job.State.DONE).exists():
            yield f"it is {run.state}, but no job will finish it"
    elif run.state == Run.State.COUNTED and run.score_histogram is None:
        yield "it is counted, but has no histogram"
    if (run.state == Run.State.READY) != (run.candidates is not None):
        yield f"it is {run.state}, but has {'' if run.candidates else 'no '}candidates"
    if run.listed_count is not None:
        yield from _score_problems(run)
    if run.group_pairs is not None and sum(run.group_pairs.values()) != run.pair_count:
        yield "its pairs per group do not add up"
    if run.candidates is None:
        return
    yield from _list_problems(run.candidates, inputs)
    counts, last = np.zeros(BANDS, dtype=np.int64), BANDS
    for records in candidates.arrays(run.candidates):
        bands = band_of(np.nan_to_num(records["score"]))
        if (np.diff(bands, prepend=last) > 0).any():
            yield "its candidates are not in band order"
            return
        counts, last = counts + np.bincount(bands, minlength=BANDS), bands[-1] if len(bands) else last
    if counts.tolist() != run.band_counts:
        yield "its counts per band differ from its candidates"


def _score_problems(run: Run) -> Iterator[str]:
    count, last = 0, -1
    for records in listed_scores.stored(run):
        keys = np.r_[last, records["key"]]
        if (np.diff(keys) <= 0).any() or keys[-1] >= run.segment_count**2:
            yield "its listed scores are damaged"
            return
        count, last = count + len(records), keys[-1]
    if count != run.listed_count:
        yield f"it holds {count:,} of its {run.listed_count:,} listed scores"


def _segment_ids(corpus_id: int) -> np.ndarray:
    return np.fromiter(Segment.objects.filter(corpus=corpus_id).values_list("pk", flat=True), dtype=np.int64)


def _list_problems(stored: CandidateList, known: np.ndarray) -> Iterator[str]:
    length, is_known = 0, True
    for records in candidates.arrays(stored):
        length += len(records)
        is_known &= bool(np.isin([records["left"], records["right"]], known).all())
    if length != stored.length:
        yield f"its candidate list {stored.pk} holds {length:,} of {stored.length:,} candidates"
    if not is_known:
        yield f"its candidate list {stored.pk} names a segment that does not belong to it"


def _queue_problems(campaign: Campaign) -> Iterator[str]:
    if campaign.run and (campaign.run.state, campaign.run.corpus_id) != (Run.State.READY, campaign.corpus_id):
        yield f"run {campaign.run_id} is not a finished run of its corpus"
    known = _segment_ids(campaign.corpus_id)
    checked = {campaign.run and campaign.run.candidates_id}  # that list is checked with its run
    for batch in Batch.objects.filter(campaign=campaign).select_related("candidates").order_by("pk"):
        if batch.is_live and batch.origin == Origin.BAND and batch.run_id != campaign.run_id:
            yield f"batch {batch.pk} is still served, but is a band of another run"
        if not batch.start <= batch.frontier <= batch.end <= batch.candidates.length:
            yield f"batch {batch.pk} reaches outside its candidate list"
        elif batch.is_live and batch.candidates_id not in checked:
            checked.add(batch.candidates_id)
            yield from _list_problems(batch.candidates, known)
    corpus = campaign.corpus_id
    is_inside = Q(segment_a__corpus=corpus) & (Q(segment_b=None) | Q(segment_b__corpus=corpus))
    for pair in campaign.pairs.exclude(is_inside):
        yield f"pair {pair.pk} has a segment of another corpus"
    for pair in campaign.pairs.filter(position__gte=F("batch__frontier")):
        yield f"pair {pair.pk} lies beyond the frontier of its batch"
    places = campaign.pairs.filter(vacancy__isnull=False).values("vacancy").annotate(pairs=Count("pk"))
    for place in places.filter(pairs__gt=1):
        yield f"{place['pairs']} pairs share vacancy {place['vacancy']}"
