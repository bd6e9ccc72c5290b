"""For `verify`: work out a campaign's copies, seats, gold and totals afresh from its judgments."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Max, Q

from annotation.models import (
    Adjudication,
    Assignment,
    Campaign,
    Judgment,
    Pair,
    PairEvent,
    Participant,
    Segment,
)
from annotation.services import task_types
from annotation.services.campaigns import lacks, merged_pairs
from annotation.services.db import bulk
from annotation.services.gold import gold, model_accounts, pairs, seats, tallies
from annotation.services.labelling import unfinished
from annotation.services.task_types import marks

Action, State = Judgment.Action, Assignment.State
_STATES_AFTER: dict[str, tuple[str, ...]] = {
    Action.LABEL: (State.LABELLED,),
    Action.SKIP: (State.SKIPPED,),
    Action.UNDO: (State.HELD, State.EXPIRED),
}
History = list[tuple[int, str, str, str, Any]]  # each judgment's revision, action, label, comment and marks


def problems(campaign: Campaign) -> Iterator[str]:
    people = {p.annotator_id: p for p in campaign.participants.select_related("annotator")}
    recounted: Counter[tuple[int, str, str, str] | None] = Counter()
    totals: Counter[tuple[int, str]] = Counter()
    work = 0
    for chunk in bulk.row_chunks(campaign.pairs.select_related("adjudication")):
        by_pair = pairs.assignments_by_pair(chunk)
        histories = _histories([a.pk for assignments in by_pair.values() for a in assignments])
        rulings = Adjudication.objects.filter(pair__in=[pair.pk for pair in chunk])
        latest = dict(rulings.values_list("pair").annotate(Max("pk")))
        history = PairEvent.objects.filter(pair__in=[pair.pk for pair in chunk]).order_by("pk")
        last_events = {event.pair_id: event for event in history}
        for pair in chunk:
            assignments = by_pair[pair.pk]
            found = [p for a in assignments for p in _assignment_problems(campaign, pair, a, histories[a.pk])]
            found += _vacancy_problems(campaign, pair, assignments, people)
            if pair.adjudication_id != latest.get(pair.pk):
                found.append("does not follow its latest adjudication")
            if pair.ruling and pair.ruling.marks and not marks.are_valid(campaign, pair, pair.ruling.marks):
                found.append("has a ruling with tags or spans that do not fit")
            if (event := last_events.get(pair.pk)) and (event.status, event.label) != (
                pair.status,
                pair.label,
            ):
                found.append("has a status that its history does not explain")
            if campaign.reapply_after is None or pair.pk <= campaign.reapply_after:
                found += _outcome_problems(campaign, pair, assignments)
            yield from (f"pair {pair.pk} {problem}" for problem in found)
            recounted[tallies.key_of(campaign, pair)] += 1
            work += pair.purpose == Pair.Purpose.WORK
            if pair.purpose != Pair.Purpose.TRAINING:
                totals.update((assignment.annotator_id, assignment.state) for assignment in assignments)
            if pair.purpose == Pair.Purpose.CHECK:
                totals.update((a.annotator_id, "checked") for a in assignments if a.label)

    yield from _withdrawal_problems(campaign)
    yield from _known_problems(campaign)
    if not campaign.seats_models and model_accounts.seated(campaign).filter(is_set_aside=False).exists():
        yield "a model's label has a seat"
    asked = campaign.predictions.exclude(prompt="")
    if asked.exclude(model__in=campaign.model_setups.values("name")).exists():
        yield "it has a model's replies, but not the prompt that they answer"
    yield from _merge_problems(campaign)
    if work != campaign.pair_count:
        yield f"it counts {campaign.pair_count:,} pairs, but has {work:,}"
    del recounted[None]
    stored = {(t.band, t.status, t.decided_by, t.label): t.count for t in campaign.tallies.exclude(count=0)}
    if stored != recounted:
        yield "its tallies differ from its pairs"
    for annotator_id in {annotator_id for annotator_id, _ in totals} - set(people):
        yield f"user {annotator_id} has assignments, but does not take part"
    for annotator_id, person in people.items():
        actual = [totals[annotator_id, kind] for kind in (State.LABELLED, State.SKIPPED, "checked")]
        if [person.labelled, person.skipped, person.check_answers] != actual:
            yield f"the totals of {person.annotator.username} differ from their judgments"
        if person.cursor > campaign.last_vacancy:
            yield f"the cursor of {person.annotator.username} is past the last vacancy"


def warnings(campaign: Campaign) -> Iterator[str]:
    """What breaks no rule, but waits for a person."""
    if campaign.reapply_after is not None:
        yield "a change of rules or team is not yet applied to all pairs. An export or a report finishes it"
    if warning := lacks.unmerged_warning(campaign) or task_types.of(campaign).outdated_warning():
        yield warning.removesuffix(".")
    if not campaign.merged_into_id and (count := unfinished.stuck(campaign).count()):
        yield f"nobody in the team can finish {count:,} of its pairs. They are listed under Adjudicate"


def _withdrawal_problems(campaign: Campaign) -> Iterator[str]:
    unused = Segment.objects.filter(corpus=campaign.corpus_id).exclude(state=Segment.State.ACTIVE)
    lost_a_segment = Q(segment_a__in=unused) | Q(segment_b__in=unused)
    for pair in campaign.pairs.filter(lost_a_segment, is_withdrawn=False):
        yield f"pair {pair.pk} has a segment that is out of use, but is not withdrawn"
    for pair in campaign.pairs.filter(is_withdrawn=True).exclude(lost_a_segment):
        yield f"pair {pair.pk} is withdrawn, but its segments are in use"


def _known_problems(campaign: Campaign) -> Iterator[str]:
    active = campaign.known_answers.filter(is_active=True)
    known = set(active.values_list("pair__segment_a", "pair__segment_b", "label"))
    copied = campaign.work_pairs.exclude(known_label="").values_list("segment_a", "segment_b", "known_label")
    if known != set(copied):
        yield "its gold does not follow the answers of its training and check pairs"


def _merge_problems(campaign: Campaign) -> Iterator[str]:
    if campaign.merged_into and campaign.is_open:
        yield f"it was merged into {campaign.merged_into.name}, but is open"
    if lacks.is_absorbed(campaign):
        given = Judgment.objects.filter(assignment__campaign=campaign, assignment__pair__purpose="work")
        copies = Judgment.objects.filter(assignment__campaign=campaign.merged_into_id)
        for chunk in bulk.chunks(map(merged_pairs.copy_id, given.values_list("request_id", flat=True))):
            if missing := len(chunk) - copies.filter(request_id__in=chunk).count():
                yield f"{missing:,} of its judgments are missing from the campaign that it was merged into"


def _histories(assignment_ids: list[int]) -> dict[int, History]:
    found: dict[int, History] = defaultdict(list)
    ordered = Judgment.objects.order_by("assignment_id", "revision")
    for chunk in bulk.chunks(assignment_ids):
        rows = ordered.filter(assignment__in=chunk)
        for row in rows.values_list("assignment_id", "revision", "action", "label", "comment", "marks"):
            found[row[0]].append(row[1:])
    return found


def _assignment_problems(campaign: Campaign, pair: Pair, own: Assignment, history: History) -> Iterator[str]:
    _, action, label, comment, marked = history[-1] if history else (0, Action.UNDO, "", own.comment, None)
    given = {label for _, _, label, *_ in history}
    may_have_seat = own.state in (State.HELD, State.LABELLED) and not own.is_set_aside
    is_work = pair.purpose == Pair.Purpose.WORK
    may_be_unfinished = own.state == State.LABELLED and task_types.of(campaign).has_blocks
    broken = {
        "is in another campaign": own.campaign_id != campaign.pk,
        "lacks a revision": [revision for revision, *_ in history] != list(range(1, own.revision + 1)),
        "differs from its latest judgment": (own.label, own.comment, own.marks) != (label, comment, marked)
        or own.state not in _STATES_AFTER.get(action, ()),
        "has a label exactly when it should not": bool(own.label) != (own.state == State.LABELLED),
        "has a label outside the scale": bool(own.label) and not task_types.of(campaign).is_valid(own.label),
        "has a blind label that was never given": bool(own.blind_label) and own.blind_label not in given,
        "has tags or spans that do not fit": own.marks and not marks.are_valid(campaign, pair, own.marks),
        "has blind tags or spans that were never given": own.blind_marks
        and own.blind_marks not in [row[-1] for row in history],
        "has a lease exactly when it should not": (own.lease_ends is not None) != (own.state == State.HELD)
        and not may_be_unfinished,
        "has a seat that it may not have": own.seat is not None and not (may_have_seat and is_work),
        "is held without a seat": own.seat is None and own.state == State.HELD and may_have_seat and is_work,
    }
    yield from (f"has assignment {own.pk}, which {rule}" for rule, is_broken in broken.items() if is_broken)


def _vacancy_problems(
    campaign: Campaign, pair: Pair, assignments: Sequence[Assignment], people: dict[int, Participant]
) -> Iterator[str]:
    if pair.vacancy is None:
        return
    if pair.vacancy > campaign.last_vacancy:
        yield "has a vacancy that the campaign never numbered"
    seen = {a.annotator_id for a in assignments if a.state != State.EXPIRED}
    for annotator_id, person in people.items():
        if person.cursor >= pair.vacancy and annotator_id not in seen:
            yield f"has a free seat that {person.annotator.username} will never be offered"


def _outcome_problems(campaign: Campaign, pair: Pair, assignments: Sequence[Assignment]) -> Iterator[str]:
    has_room = seats.free(campaign, pair, assignments) is not None
    if seats.has_vacancy(campaign, pair, assignments) != (pair.vacancy is not None):
        yield (
            "has a free seat, but no vacancy" if pair.vacancy is None else "has a vacancy that needs no label"
        )
    if seats.needless_leases(campaign, pair, assignments):
        yield "is held by someone whose label it does not need"
    if has_room and any(a.label and a.seat is None and not a.is_set_aside for a in assignments):
        yield "has both a free seat and an extra label"
    stored, expected = (pair.status, pair.label, pair.decided_by), gold.outcome(campaign, pair, assignments)
    if stored != expected:
        said, meant = (" ".join(filter(None, outcome)) for outcome in (stored, expected))
        yield f"is stored as '{said}', but its labels make it '{meant}'"
