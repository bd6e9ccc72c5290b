"""How far each audit has come, and what it says about recall. Both follow the labels as they stand now."""

from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from django.db.models import Exists, F, OuterRef, QuerySet

from annotation.models import Assignment, Audit, Campaign, Pair, Run
from annotation.services.corpora import segments
from annotation.services.db import bulk
from annotation.services.ordering import provisional_labels

MIN_JUDGED = 50  # with fewer, an estimate rests more on its assumptions than on its labels
_LOOKUP_BATCH_SIZE = 100

Figures = dict[str, Any]


class Outcomes(NamedTuple):
    """What became of the sampled pairs whose turn has come."""

    aligned: dict[tuple[int, int], bool]  # for those with a label, by their segments' row ids
    waiting: int  # for a first label
    left_out: int  # skipped, or on a segment that is no longer in use


def of_all(campaign: Campaign) -> list[Figures]:
    """Each audit, oldest first, with its `estimate` or the `reason` for none. One of them `is_quoted`."""
    listed = [_describe(campaign, audit) for audit in campaign.audits.select_related("batch").order_by("pk")]
    chosen = max((audit for audit in listed if audit["estimate"]), key=_foundation, default=None)
    return [{**audit, "is_quoted": audit is chosen} for audit in listed]


def _foundation(audit: Figures) -> tuple[bool, bool, int, int]:
    """First the present scope, then every pair that was left over a sample, more labels, and the newer."""
    is_whole = audit["judged"] == audit["population"]
    return audit["scope"]["is_current"], is_whole, audit["judged"], audit["audit"]


def quoted(listed: list[Figures]) -> Figures | None:
    """The estimate to quote, from the result of `of_all`."""
    return next((audit["estimate"] for audit in listed if audit["is_quoted"]), None)


def best(campaign: Campaign) -> Figures | None:
    return quoted(of_all(campaign))


def latest_status(campaign: Campaign) -> Figures | None:
    audit = campaign.audits.select_related("batch").order_by("pk").last()
    return _status(audit, _outcomes(campaign, audit)) if audit else None


def _describe(campaign: Campaign, audit: Audit) -> Figures:
    outcomes = _outcomes(campaign, audit)
    status = _status(audit, outcomes)
    reason = _reason_for_no_estimate(status)
    estimate = (
        None if reason else {**_estimate(campaign, audit, outcomes), **status, "caution": _caution(status)}
    )
    return {**status, "estimate": estimate, "reason": reason}


def _reason_for_no_estimate(status: Figures) -> str | None:
    is_over = status["is_complete"] or status["is_stopped"]
    if not is_over and status["judged"] < MIN_JUDGED:
        return f"An estimate appears once {MIN_JUDGED} of its pairs have a label, or when it is over."
    return None if status["judged"] else "None of its pairs has a label."


def _caution(status: Figures) -> str:
    cautions = []
    if not (scope := status["scope"])["is_current"]:
        cautions.append(
            f"It covers only the {scope['segments']:,} segments of run {scope['run']}, in the scope "
            f"{scope['pairs']}. The campaign has changed since, so draw a new audit for the whole."
        )
    if status["judged"] < min(MIN_JUDGED, status["population"]):
        cautions.append(f"It is rough: with under {MIN_JUDGED} labels, it rests mostly on its assumptions.")
    if status["left_out"]:
        cautions.append(
            f"It leaves out {status['left_out']:,} of the sample, which were skipped or are no longer in use."
        )
    return " ".join(cautions)


def _outcomes(campaign: Campaign, audit: Audit) -> Outcomes:
    """The ordinary queue may reach a later pair sooner, but it favours likely ones, so that pair waits."""
    reached = list(
        audit.pairs.filter(position__lt=audit.batch.frontier).values_list("segment_a", "segment_b")
    )
    row_ids = []
    for some in map(set, bulk.chunks(reached, _LOOKUP_BATCH_SIZE)):
        near = campaign.work_pairs.filter(
            segment_a__in={a for a, _ in some}, segment_b__in={b for _, b in some}
        )
        row_ids += [pk for pk, a, b in near.values_list("pk", "segment_a", "segment_b") if (a, b) in some]
    pairs = Pair.objects.filter(pk__in=row_ids)
    labels = provisional_labels.of(campaign, pairs)
    aligned = {label.sides: label.aligned for label in labels if label.aligned is not None}
    # A skipped pair is offered to the others, but there may be no others. If one labels it, it counts.
    own = Assignment.objects.filter(pair=OuterRef("pk"))
    is_skipped = Exists(own.filter(state=Assignment.State.SKIPPED))
    is_held = Exists(own.filter(state=Assignment.State.HELD))
    expected = pairs.filter(~is_skipped | is_held).values_list("segment_a", "segment_b")
    waiting = len(set(expected) - aligned.keys())
    return Outcomes(aligned, waiting, len(reached) - len(aligned) - waiting)


def _status(audit: Audit, outcomes: Outcomes) -> Figures:
    batch = audit.batch
    return {
        "audit": audit.pk,
        "drawn": audit.created.isoformat(),
        "seed": audit.seed,
        "scope": _scope(audit),
        "size": batch.end,
        "population": sum(audit.stratum_sizes),
        "queued": batch.end - batch.frontier if batch.is_live else 0,
        "judged": len(outcomes.aligned),
        "aligned": sum(outcomes.aligned.values()),
        "waiting": outcomes.waiting,
        "left_out": outcomes.left_out,
        "is_stopped": not batch.is_live and batch.frontier < batch.end,
        "is_complete": not batch.is_live and not outcomes.waiting,
    }


def _scope(audit: Audit) -> Figures:
    """What it was drawn from. Another method or threshold leaves that as it is."""
    run, present = cast(Run, audit.batch.run), cast(Run, audit.campaign.run)
    is_same = run.pk == present.pk or (
        (run.scope, run.pair_count) == (present.scope, present.pair_count)
        and np.array_equal(np.sort(segments.input_ids(run)), np.sort(segments.input_ids(present)))
    )
    return {"run": run.pk, "pairs": run.scope, "segments": run.segment_count, "is_current": is_same}


def _estimate(campaign: Campaign, audit: Audit, outcomes: Outcomes) -> Figures:
    from alignment_engine.ranking.audit import Audit as Sample  # it loads SciPy, which most pages do not need

    found, since = _found_before_and_since(campaign, audit)
    drawn = list(audit.pairs.order_by("position").values_list("segment_a", "segment_b", "stratum"))
    sample = Sample(
        [(str(a), str(b)) for a, b, _ in drawn],
        [stratum for *_, stratum in drawn],
        audit.stratum_sizes,
        found,
    )
    judged = {(str(a), str(b)): is_aligned for (a, b), is_aligned in outcomes.aligned.items()}
    result = sample.estimate([pair for pair, is_aligned in judged.items() if is_aligned], judged=judged)
    left = {f"left{end}": max(getattr(result, f"missed{end}") - since, 0) for end in ("", "_low", "_high")}
    return {**asdict(result), "found_since": since, **left}


def _found_before_and_since(campaign: Campaign, audit: Audit) -> tuple[int, int]:
    """The aligned pairs that the campaign had at the draw, and those that it has gained since."""
    work = campaign.work_pairs
    later = work.order_by("pk").values_list("pk", flat=True)[audit.pairs_before : audit.pairs_before + 1]
    edge = next(iter(later), 2**63 - 1)
    count = partial(provisional_labels.count_aligned, campaign)
    if campaign.band_counts is not None:  # it has pairs of several runs
        count = partial(_count_in_scope, campaign, cast(Run, audit.batch.run))
    return count(work.filter(pk__lt=edge)), count(work.filter(pk__gte=edge))


def _count_in_scope(campaign: Campaign, run: Run, pairs: QuerySet[Pair]) -> int:
    """The aligned pairs among these that an audit on this run could have drawn."""
    if run.scope != "all":
        side = "document" if run.scope == "cross-document" else "document__modality"
        pairs = pairs.exclude(**{f"segment_a__{side}": F(f"segment_b__{side}")})
    inputs = set(segments.input_ids(run).tolist())
    labels = provisional_labels.of(campaign, pairs)
    return sum(bool(label.aligned) and inputs.issuperset(label.sides) for label in labels)
