"""After an upgrade, mend the gold and the kappa labels that version 0.1 got wrong, and say what changed.

A migration only marks the campaigns, because the repair needs today's rules. Every step can be repeated, so
one that is interrupted starts again. No judgment, ruling or frozen release is touched.
"""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from django.db.models import Count, Q, QuerySet

from annotation.models import AdminAction, Assignment, Campaign, Judgment, Pair, Segment, Unblinding
from annotation.services import actions
from annotation.services.db import bulk
from annotation.services.db.locks import locked
from annotation.services.gold import blindness, link_scores, model_accounts, pairs, reapply, seats
from annotation.services.gold.events import Cause, Change
from annotation.services.training import checks, known_answers

_UPGRADE = Change(Cause.UPGRADE)


def run() -> Iterator[str]:
    """Repair each marked campaign. What changed in it is logged for its admins, and yielded."""
    for campaign in Campaign.objects.filter(needs_repair=True).order_by("pk"):
        with locked(campaign) as held:
            _add_known_pairs(held)
            changes = {
                "labels left kappa, as their authors had seen others'": _unblind(held),
                "labels became extras, as their pairs no longer needed them": _unseat_late_labels(held),
            }
            reapply.mark(held, _UPGRADE)
        reapply.finish(campaign)
        changes = {**_changes_to_gold(campaign), **changes}
        described = "; ".join(f"{count:,} {what}" for what, count in changes.items() if count)
        message = described and f"The upgrade repaired {campaign.name}: {described}."
        if message and campaign.releases.exists():
            message += " Its releases stay as they were frozen, so make a new one."
        message = " ".join(filter(None, [message, _about_models(campaign)]))
        with locked(campaign):
            Campaign.objects.filter(pk=campaign.pk).update(needs_repair=False)
            if message:
                actions.record(None, campaign.corpus_id, message)
        if message:
            yield message


def _about_models(campaign: Campaign) -> str:
    if not (count := model_accounts.gold(campaign.gold_pairs).count()):
        return ""
    return (
        f"In {campaign.name}, {count:,} gold labels are model-labelled, and exports mark them as by_model. "
        "To leave them to people, set the models' labels aside under Quality."
    )


def _add_known_pairs(campaign: Campaign) -> None:
    """Training and check pairs never entered the gold, and a trainee knows a training pair's answer."""
    active = list(campaign.known_answers.filter(is_active=True).select_related("pair").order_by("pk"))
    for known in active:
        known_answers.copy_to_gold(campaign, known, _UPGRADE)
    if active:
        link_scores.enqueue(campaign)
    trained = campaign.assignments.filter(pair__purpose=Pair.Purpose.TRAINING, revision__gt=0)
    for assignment in trained.select_related("pair", "annotator"):
        checks.record_feedback(campaign, assignment.pair, assignment.annotator)


def _unblind(campaign: Campaign) -> int:
    """A first label counted as blind even if its author had looked at everyone's labels before."""
    count = 0
    for look in campaign.unblindings.filter(scope=Unblinding.Scope.LABELS):
        later = _labelled_here(campaign).filter(annotator=look.user_id, first_labelled__gt=look.seen)
        for chunk in bulk.row_chunks(later.exclude(blind_label="").select_related("pair")):
            by_pair = pairs.assignments_by_pair(own.pair for own in chunk)
            seen = [
                own.pk
                for own in chunk
                if blindness.could_see(look, own, [a for a in by_pair[own.pair_id] if a.pk != own.pk])
            ]
            count += Assignment.objects.filter(pk__in=seen).update(blind_label="", saw_others=True)
    return count


def _unseat_late_labels(campaign: Campaign) -> int:
    """Labels still counted after the overlap was lowered, or after their segment went out of use.

    Only the admins' log tells when that was.
    """
    log = list(AdminAction.objects.filter(corpus=campaign.corpus_id).values_list("action", "created"))
    counted = _labelled_here(campaign).filter(seat__isnull=False)
    late: list[int] = []
    new_overlap = re.compile(rf"In {re.escape(campaign.name)}, set .*\boverlap\b")
    if lowered := max((when for action, when in log if new_overlap.match(action)), default=None):
        crowded = campaign.work_pairs.alias(n=Count("assignments__seat")).filter(n__gt=1)
        crowded = crowded.filter(Q(n__gt=campaign.overlap) | Q(lot__gte=campaign.overlap_share))
        for pair in crowded.iterator(bulk.CHUNK_SIZE):
            in_order = (
                pair.assignments.all().counted().order_by("first_labelled").values_list("pk", flat=True)
            )
            surplus = list(in_order[seats.needed(campaign, pair) :])
            late += counted.filter(pk__in=surplus, first_labelled__gt=lowered).values_list("pk", flat=True)
    logged = dict(sorted(log, key=lambda entry: entry[1]))
    for lost in campaign.work_pairs.filter(is_withdrawn=True).iterator(bulk.CHUNK_SIZE):
        if withdrawn := _withdrawn_at(lost, logged):
            late += counted.filter(pair=lost, first_labelled__gt=withdrawn).values_list("pk", flat=True)
    return sum(Assignment.objects.filter(pk__in=chunk).update(seat=None) for chunk in bulk.chunks(set(late)))


def _withdrawn_at(pair: Pair, logged: dict[str, datetime]) -> datetime | None:
    """A time since which the pair has surely been withdrawn, if the log gives one."""
    times = []
    for segment in Segment.objects.filter(pk__in=pair.sides).exclude(state=Segment.State.ACTIVE):
        key, name = segment.key, segment.document.name
        if segment.state == Segment.State.EXCLUDED:
            causes = [f"Excluded the segment {key}", f"Excluded the document {name}"]
        else:
            causes = [f"Split the segment {key}"]
        if found := [logged[cause] for cause in causes if cause in logged]:
            times.append(max(found))
    return min(times, default=None)


def _labelled_here(campaign: Campaign) -> QuerySet[Assignment]:
    """Current labels on work pairs, less those that were imported."""
    imported = Judgment.objects.filter(assignment__campaign=campaign, view="import").values("assignment")
    given = campaign.assignments.filter(state=Assignment.State.LABELLED, pair__purpose=Pair.Purpose.WORK)
    return given.exclude(pk__in=imported)


def _changes_to_gold(campaign: Campaign) -> Counter[str]:
    before: dict[int, str] = {}
    after: dict[int, tuple[str, str]] = {}
    found = campaign.events.filter(cause=Cause.UPGRADE).order_by("pk")
    for pair, previous, label, by in found.values_list("pair", "previous_label", "label", "decided_by"):
        before.setdefault(pair, previous)
        after[pair] = label, by
    changes: Counter[str] = Counter()
    for pair, (label, decided_by) in after.items():
        if label == before[pair]:
            continue
        if not label:
            changes["pairs were not truly gold, and are open or disputed again"] += 1
        elif before[pair]:
            changes["gold labels changed"] += 1
        elif decided_by == "known":
            changes["training and check pairs entered the gold"] += 1
        else:
            changes["pairs became gold"] += 1
    return changes
