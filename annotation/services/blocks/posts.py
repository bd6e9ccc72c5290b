"""Store an annotator's blocks: a judgment for each left passage, all of them or none, exactly once."""

import json
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import IntegrityError

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import (
    Assignment,
    BlockPart,
    BlockPost,
    Campaign,
    Judgment,
    Pair,
    Participant,
    Stretch,
    User,
)
from annotation.services.blocks import own_work, sent_blocks, stretches
from annotation.services.blocks import queue as block_queue
from annotation.services.blocks.sent_blocks import CheckedBlock, SentBlock
from annotation.services.db import bulk, raw_sql
from annotation.services.db.locks import locked
from annotation.services.gold import gold, pairs, seats
from annotation.services.gold.events import Cause, Change
from annotation.services.labelling import judgments, queue
from annotation.services.training import checks

Action, State = Judgment.Action, Assignment.State
Own = dict[str, Assignment]  # by segment id


class Stored(NamedTuple):
    post: BlockPost
    is_new: bool


def submit(
    *,
    campaign: Campaign,
    annotator: User,
    stretch_id: int,
    request_id: uuid.UUID,
    blocks: Sequence[SentBlock] = (),
    finished: bool = False,
    revision: int | None = None,
    seconds: float | None = None,
    waited: float = 0,
) -> Stored:
    """A block replaces earlier answers on its own left passages, and the rest of an earlier block stays.

    Answers decide nothing until the stretch is `finished`, or its lease ends. `revision` is the number of
    posts that came before. With it, the blocks' own revisions are not checked. `waited` is as for judgments.
    """
    sent = {"blocks": [block._asdict() for block in blocks], "finished": finished, "revision": revision}
    body = json.loads(json.dumps(sent))
    try:
        with locked(campaign) as campaign:
            stretch = stretches.numbered(campaign, stretch_id)
            if earlier := BlockPost.objects.filter(request_id=request_id).first():
                return _resent(earlier, stretch, annotator, body)
            if not (own := own_work.assignments(stretch, annotator)):
                raise NotFound(
                    f"Document {stretch.pk} was not given to you in {campaign.name}. Claim it first."
                )
            current = own_work.revision(stretch, annotator)
            _check_revisions(stretch, own, blocks, revision, current)
            valid = sent_blocks.checked(campaign, stretch, blocks)
            participant = pairs.participant(campaign, annotator)
            is_unfinished = not finished and any(a.lease_ends for a in own.values())
            each = seconds and seconds / max(sum(len(block.left) for block in valid), 1)
            for block in valid:
                _hold_missing(campaign, stretch, annotator, own, block)
                _store(campaign, participant, own, block, each, waited, keeps_lease=is_unfinished)
            if finished:
                _finish(campaign, stretch, annotator)
            post = BlockPost(
                stretch=stretch, annotator=annotator, revision=current + 1, body=body, request_id=request_id
            )
            return Stored(raw_sql.insert(post), is_new=True)
    except IntegrityError:
        # The lock is per campaign, so the same id may have just been used in another.
        if earlier := BlockPost.objects.filter(request_id=request_id).first():
            return _resent(earlier, stretch, annotator, body)
        raise


def _resent(earlier: BlockPost, stretch: Stretch, annotator: User, body: dict[str, Any]) -> Stored:
    if (earlier.stretch_id, earlier.annotator_id, earlier.body) != (stretch.pk, annotator.pk, body):
        raise Conflict("This request_id was used for other blocks. Make a new one.", code="request_id_reused")
    return Stored(earlier, is_new=False)


def _check_revisions(
    stretch: Stretch, own: Own, blocks: Sequence[SentBlock], revision: int | None, current: int
) -> None:
    def is_stale(block: SentBlock) -> bool:
        return block.revision not in (None, sum(own[key].revision for key in block.left if key in own))

    if any(map(is_stale, blocks)) if revision is None else revision != current:
        raise Conflict(
            "You have changed this document since, so the older blocks were not stored over that.",
            code="stale_revision",
            revision=current,
            blocks=own_work.blocks(stretch.campaign, own),
        )


def _hold_missing(
    campaign: Campaign, stretch: Stretch, annotator: User, own: Own, block: CheckedBlock
) -> None:
    """A passage that was only shown for context, or is new, takes an answer too: someone spent time on it."""
    if missing := {segment.pk: segment.key for segment in block.left if segment.key not in own}:
        for pair in block_queue.start(campaign, stretch):
            if pair.segment_a_id in missing:
                assignments = pairs.assignments_by_pair([pair])[pair.pk]
                own[missing[pair.segment_a_id]] = queue.hold(campaign, pair, annotator.pk, assignments)


def _store(
    campaign: Campaign,
    participant: Participant,
    own: Own,
    block: CheckedBlock,
    seconds: float | None,
    waited: float,
    *,
    keeps_lease: bool,
) -> None:
    sent = block.sent
    for key in sent.left:
        pair = own[key].pair
        assignments = pairs.assignments_by_pair([pair])[pair.pk]
        assignment = own[key] = next(a for a in assignments if a.annotator_id == participant.annotator_id)
        assignment.pair = raw_sql.by_id(Pair, [pair.pk])[pair.pk]
        is_lesson = pair.purpose == Pair.Purpose.TRAINING
        if assignment.state in (State.LABELLED, State.SKIPPED):
            judgments.check_open(campaign, waited)
        elif sent.action == Action.UNDO:
            raise Conflict(f"There is no answer on {key} to undo.", code="nothing_to_undo")
        judgment = Judgment(
            action=sent.action,
            label=block.label,
            comment=assignment.comment if sent.comment is None else sent.comment,
            seconds=seconds,
            view="document",
            request_id=uuid.uuid4(),
        )
        judgments.store(
            campaign,
            participant,
            assignment,
            assignments,
            judgment,
            keeps_lease=keeps_lease and not is_lesson,
        )
        if is_lesson:
            checks.record_feedback(campaign, pair, participant.annotator)
    if block.label:
        joined = [own[key] for key in dict.fromkeys(sent.joins) if key in own and key not in sent.left]
        sent_blocks.tie_assignments(campaign, [own[key] for key in sent.left], joined, _suggestion(own, sent))


def _suggestion(own: Own, sent: SentBlock) -> str:
    """Whoever changes an answer has still seen the suggestion that came before it."""
    revised = [own[key].pk for key in sent.left[: bulk.CHUNK_SIZE] if own[key].revision > 1]
    if sent.suggestion == BlockPart.Suggestion.NONE and revised:
        shown = BlockPart.objects.filter(assignment__in=revised).exclude(suggestion=BlockPart.Suggestion.NONE)
        return BlockPart.Suggestion.CHANGED if shown.exists() else sent.suggestion
    return sent.suggestion


def _finish(campaign: Campaign, stretch: Stretch, annotator: User) -> None:
    own = own_work.assignments(stretch, annotator)
    if missing := [key for key, assignment in own.items() if _is_awaited(assignment)]:
        raise Refused(
            f"The document is not finished: {len(missing):,} of its left segments are in no block, first "
            f"{missing[0]!r}. A segment with no counterpart needs a block with an empty right side.",
            code="unfinished",
            segments=missing[:100],
        )
    for chunk in bulk.chunks(a for a in own.values() if a.lease_ends):
        Assignment.objects.filter(pk__in=[assignment.pk for assignment in chunk]).update(lease_ends=None)
        gold.refresh_all(
            campaign, [assignment.pair for assignment in chunk], Change(Cause.JUDGMENT, annotator.pk)
        )
    campaign.version += 1


def _is_awaited(own: Assignment) -> bool:
    is_vacant = own.state == State.EXPIRED and own.pair.vacancy is not None and seats.is_in_queue(own.pair)
    return own.state == State.HELD or is_vacant


def receipt(campaign: Campaign, post: BlockPost) -> dict[str, Any]:
    """What the annotator is told of a post, with the feedback on any training passages."""
    named = [key for block in post.body["blocks"] for key in block["left"]]
    own = own_work.assignments(post.stretch, post.annotator, with_lessons=True)
    answered = {key: own[key] for key in named if key in own}
    feedback = ((key, checks.feedback(campaign, assignment)) for key, assignment in answered.items())
    return {
        "document": post.stretch_id,
        "revision": post.revision,
        "finished": not any(assignment.lease_ends for assignment in own.values()),
        "extra": sum(map(judgments.is_extra, answered.values())),
        "feedback": [{"segment_id": key, **result} for key, result in feedback if result],
    }
