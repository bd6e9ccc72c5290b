"""An admin's choice of training and check pairs, and the rules that go with them."""

import random
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Campaign, KnownAnswer, Origin, Pair, Segment, TrainingRecord, User
from annotation.services import actions, task_types
from annotation.services.corpora import segments
from annotation.services.db.locks import locked
from annotation.services.gold import blindness, gold, link_scores, pairs, reapply
from annotation.services.gold.events import Cause, Change
from annotation.services.ordering import adaptive
from annotation.services.task_types import fixed_sides
from annotation.services.training import training

MAX_PER_PURPOSE = 1000  # of each purpose in a campaign
_POOL_SIZE = 4 * MAX_PER_PURPOSE  # the latest gold pairs of each label


def set_rules(*, campaign: Campaign, actor: User | None, **rules: Any) -> Campaign:
    """`pass_mark` is the share of training pairs to get right, and `check_rate` is per pair of work."""
    with locked(campaign) as campaign:
        changed = {name: value for name, value in rules.items() if getattr(campaign, name) != value}
        for name, value in changed.items():
            setattr(campaign, name, value)
        if campaign.pass_mark is not None and not 0 <= campaign.pass_mark <= 1:
            raise Refused(f"The pass mark is {campaign.pass_mark:.0%}. Choose from 0% to 100%, or none.")
        if not 0 <= campaign.check_rate <= 1:
            raise Refused(f"The check rate is {campaign.check_rate:.0%}. Choose from 0% to 100%.")
        campaign.save(update_fields=list(changed))
        if "check_rate" in changed:
            TrainingRecord.objects.filter(participant__campaign=campaign).update(next_check=None)
        if "pass_mark" in changed and campaign.pass_mark is None:
            known = training.active(campaign, Pair.Purpose.TRAINING)
            training.withdraw_held(campaign.assignments.filter(pair__in=known.values("pair")))
        for name, value in changed.items():
            words = f"In {campaign.name}, set {name.replace('_', ' ')} to {value}"
            actions.record(actor, campaign.corpus_id, words)
    return campaign


def add(
    *,
    campaign: Campaign,
    purpose: str,
    segment_a: str,
    segment_b: str = "",
    label: Any,
    explanation: str = "",
    actor: User | None,
) -> KnownAnswer:
    """By the segments' own ids. A pair that is new to the campaign enters its gold with this label."""
    segment_b = segment_b or segment_a
    left, right = (_segment(campaign, key) for key in (segment_a, segment_b))
    if (left == right) != (task_types.of(campaign).sides == 1):
        wanted = "two different segments" if left == right else "one segment"
        raise Refused(f"In {campaign.name}, name {wanted}.")
    if left.document.group != right.document.group:
        raise Refused(f"{segment_a} and {segment_b} are in different groups. Pairs never cross groups.")
    if problem := fixed_sides.problem(campaign, fixed_sides.place_of(left), fixed_sides.place_of(right)):
        raise Refused(f"{problem} Give that segment as segment_a.")
    with locked(campaign) as campaign:
        work = pairs.find(campaign, left.pk, right.pk)
        is_idle = work and work.origin == Origin.KNOWN and not work.assignments.exists()
        if work and work.status != Pair.Status.GOLD and not is_idle:
            raise Conflict(
                "The team is still working on this pair. Choose another, or wait until it is gold."
            )
        _check_room(campaign, purpose, 1)
        known = _store(campaign, purpose, left.pk, right.pk, label, explanation, actor)
        link_scores.enqueue(campaign)
        words = f"In {campaign.name}, added the {purpose} pair {segment_a}, {segment_b}"
        actions.record(actor, campaign.corpus_id, words)
    return known


def pick(
    *, campaign: Campaign, source: Campaign, purpose: str, count: int, actor: User | None
) -> list[KnownAnswer]:
    """Up to `count` of the source's gold pairs at random, taking each label in turn so that all occur."""
    if reason := why_unlike(campaign, source):
        raise Refused(reason)
    reapply.finish(source, bounded=actor is not None)
    rng = random.Random()
    choices = _choices(campaign, source, rng)[:count]
    if not choices:
        raise Conflict(f"{source.name} has no gold pair that is not in use here. Label some pairs first.")
    rng.shuffle(choices)
    with locked(campaign) as campaign:
        _check_room(campaign, purpose, len(choices))
        picked = []
        for pair in choices:
            ruling = pair.adjudication if pair.decided_by == "adjudication" else None
            answer = task_types.of(source).decode(pair.label)
            reason = ruling.comment if ruling else ""
            score = pair.score if source.run_id == campaign.run_id else None
            picked.append(_store(campaign, purpose, *pair.sides, answer, reason, actor, score))
        if source.run_id != campaign.run_id:
            link_scores.enqueue(campaign)
        words = f"In {campaign.name}, picked {len(picked)} {purpose} pairs from the gold of {source.name}"
        actions.record(actor, campaign.corpus_id, words)
    return picked


def why_unlike(campaign: Campaign, source: Campaign) -> str:
    """Why the source's gold cannot serve as the campaign's known answers, or nothing if it can."""
    if (source.corpus_id, source.task) != (campaign.corpus_id, campaign.task):
        return f"{source.name} is about another corpus or task. Choose a campaign like this one."
    theirs, own = (set(task_types.of(one).summary_scheme.names) for one in (source, campaign))
    if not theirs <= own:
        return f"{source.name} has other labels than {campaign.name}. Choose one with the same scale."
    is_fixed = fixed_sides.rule_of(source) or fixed_sides.rule_of(campaign)
    if is_fixed and not fixed_sides.are_alike(source, campaign):
        return f"{source.name} does not fix its sides as {campaign.name} does. Choose one that does."
    return ""


def _choices(campaign: Campaign, source: Campaign, rng: random.Random) -> list[Pair]:
    in_use = campaign.known_answers.filter(is_active=True).values_list("pair__segment_a", "pair__segment_b")
    undecided = campaign.work_pairs.filter(status__in=[Pair.Status.OPEN, Pair.Status.DISPUTED])
    barred = {*in_use, *undecided.values_list("segment_a", "segment_b")}
    usable = source.gold_pairs.filter(is_withdrawn=False)
    given = set(source.tallies.filter(count__gt=0).values_list("label", flat=True))
    piles = []
    scale = task_types.of(source).label_scheme.names
    for part in [usable.filter(label=label) for label in scale if label in given] or [usable]:
        latest = part.select_related("adjudication").order_by("-pk")[:_POOL_SIZE]
        pile = [pair for pair in latest if (pair.segment_a_id, pair.segment_b_id) not in barred]
        rng.shuffle(pile)
        piles.append(sorted(pile, key=lambda pair: pair.decided_by == "single"))  # the least sure come last
    return [pair for pair in chain(*zip_longest(*reversed(piles))) if pair]


def shown(campaign: Campaign, known: Sequence[KnownAnswer], viewer: User) -> list[dict[str, Any]]:
    """Known pairs with their answers, which give away the gold of the work pairs that they repeat."""
    repeated = (pairs.find(campaign, *answer.pair.sides) for answer in known)
    blindness.record_pairs_shown(campaign, viewer, list(filter(None, repeated)))
    sides = segments.sides(row_id for answer in known for row_id in answer.pair.sides)
    return [
        {
            "id": answer.pk,
            "purpose": answer.pair.purpose,
            "left": sides[answer.pair.sides[0]],
            "right": sides[answer.pair.sides[1]],
            "label": task_types.of(campaign).decode(answer.label),
            "explanation": answer.explanation,
            "is_withdrawn": answer.pair.is_withdrawn,
        }
        for answer in known
    ]


def change(*, campaign: Campaign, known_id: int, actor: User | None, **values: Any) -> KnownAnswer:
    """Correct its `label` or `explanation`. Answers given before are scored against the new label."""
    with locked(campaign) as campaign:
        known = _known(campaign, known_id)
        if "label" in values:
            known.label = task_types.of(campaign).encode(known.pair, values["label"])
        known.explanation = values.get("explanation", known.explanation)
        known.save()
        copy_to_gold(campaign, known, Change.by(actor, Cause.KNOWN_ANSWER))
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, edited a {known.pair.purpose} pair")
    return known


def withdraw(*, campaign: Campaign, known_id: int, actor: User | None) -> None:
    """Answers to it stay stored, and are no longer scored. If its label was the gold, it becomes work."""
    with locked(campaign) as campaign:
        known = _known(campaign, known_id)
        pair = known.pair
        known.is_active = False
        known.save()
        copy_to_gold(campaign, known, Change.by(actor, Cause.KNOWN_ANSWER))
        training.withdraw_held(pair.assignments.all())
        if not pair.assignments.exists():
            pair.delete()
        adaptive.labels_changed(campaign)
        actions.record(actor, campaign.corpus_id, f"In {campaign.name}, withdrew a {pair.purpose} pair")


def _store(
    campaign: Campaign,
    purpose: str,
    left: int,
    right: int,
    label: Any,
    explanation: str,
    actor: User | None,
    score: float | None = None,
) -> KnownAnswer:
    twins = pairs.twins(campaign, left, right)
    if used := KnownAnswer.objects.filter(pair__in=twins.values(), is_active=True).first():
        raise Conflict(f"This is a {used.pair.purpose} pair already. Edit it, or withdraw it first.")
    if fixed_sides.rule_of(campaign) and any(twin.sides != (left, right) for twin in twins.values()):
        raise Conflict(f"{campaign.name} has these two texts as a pair already, in the other order.")
    pair = twins.get(purpose) or pairs.create(campaign, left, right, origin=Origin.PERSON, purpose=purpose)
    values = {
        "label": task_types.of(campaign).encode(pair, label),
        "explanation": explanation,
        "is_active": True,
    }
    known = KnownAnswer.objects.update_or_create(campaign=campaign, pair=pair, defaults=values)[0]
    copy_to_gold(campaign, known, Change.by(actor, Cause.KNOWN_ANSWER), score)
    return known


def copy_to_gold(campaign: Campaign, known: KnownAnswer, change: Change, score: float | None = None) -> None:
    """Give the known answer to the work pair of the same segments, which is made if need be.

    The queue never offers those segments as work, so the gold would lack them. The campaign must be locked.
    """
    sides = known.pair.sides
    work = pairs.find(campaign, *sides) or pairs.create(campaign, *sides, origin=Origin.KNOWN, score=score)
    work.known_label = known.label if known.is_active else ""
    work.save(update_fields=["known_label"])
    campaign.version += 1
    gold.refresh_all(campaign, [work], change)


def _check_room(campaign: Campaign, purpose: str, count: int) -> None:
    if training.listed(campaign, purpose).count() + count > MAX_PER_PURPOSE:
        raise Refused(f"A campaign takes at most {MAX_PER_PURPOSE:,} {purpose} pairs. Withdraw some first.")


def _segment(campaign: Campaign, key: str) -> Segment:
    found = Segment.objects.filter(corpus=campaign.corpus_id, key=key).select_related("document").first()
    if found is None:
        raise Refused(f"The corpus has no segment {key!r}. Its documents show each segment's id.")
    if found.state != Segment.State.ACTIVE:
        raise Refused(f"The segment {key} is {found.state}. Choose one that is in use.")
    return found


def _known(campaign: Campaign, known_id: int) -> KnownAnswer:
    found = campaign.known_answers.filter(pk=known_id, is_active=True).select_related("pair").first()
    if found is None:
        raise NotFound(f"The campaign {campaign.name} has no training or check pair {known_id}.")
    return found
