"""What imported blocks would change in a campaign, as someone's work or as gold, and how they are stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from alignment_engine.blocks import Block
from alignment_engine.readers.pairs.records import Answer
from annotation.models import Assignment, BlockPart, Campaign, Pair
from annotation.services.blocks import queue, sent_blocks, stretches
from annotation.services.db.bulk import chunks
from annotation.services.gold import batches, pairs, rulings
from annotation.services.importing.label_plans import (
    ADDED,
    GOLD_AUTHOR,
    PRESENT,
    REPLACED,
    PairLabels,
    StoredPairs,
)
from annotation.services.labelling import judgments
from annotation.services.task_types import answer_segments, documents

REGROUPED = "regrouped"  # an imported passage keeps its answer, and is now in a block with other passages


class Plan(NamedTuple):
    name: str  # an annotator's, or `GOLD_AUTHOR`
    blocks: Sequence[Block]
    fates: Mapping[str, str]  # by left passage

    @property
    def counts(self) -> Counter[str]:
        return Counter(REPLACED if fate == REGROUPED else fate for fate in self.fates.values())


def plan(campaign: Campaign, name: str, blocks: Sequence[Block]) -> Plan:
    """Each passage has the fate that a pair would: what was given on this server is never overridden."""
    task, labels = documents.of(campaign), dict[str, str]()
    for block in blocks:
        labels |= dict.fromkeys(block.left, task.label_of(block.right, block.label, block.tags))
    fates, movable = {}, set()
    for key, stored, pair in _stored(campaign, name, list(labels)):
        answer = Answer(name, [], label=labels[key])
        if name == GOLD_AUTHOR:
            fates[key] = stored.fate_of_gold(pair, answer)
            is_imported = pair and pair.ruling and pair.ruling.adjudicator.username == GOLD_AUTHOR
        else:
            fates[key] = stored.fate_of_judgment(pair, name, answer)
            is_imported = stored.is_imported(stored.assignment_of(pair, name))
        if fates[key] == PRESENT and is_imported:
            movable.add(key)
    together = _together(campaign, name, movable)
    for block in blocks:
        members = {key for key in block.left if key in movable or fates[key] in (ADDED, REPLACED)}
        kept = members & movable
        if kept != members or any(together.get(key, {key}) != members for key in kept):
            fates |= dict.fromkeys(kept, REGROUPED)
    return Plan(name, blocks, fates)


def _stored(campaign: Campaign, name: str, keys: list[str]) -> Iterator[tuple[str, StoredPairs, Pair | None]]:
    for chunk in chunks(keys):
        listed = [PairLabels(key, key, {name: Answer(name, [])}) for key in chunk]
        stored = StoredPairs(campaign, listed)
        yield from ((one.left, stored, stored.pair_of(one)) for one in listed)


def _together(campaign: Campaign, name: str, keys: set[str]) -> dict[str, set[str]]:
    """The passages that each is tied to now, for all in the documents of `keys`."""
    owner = {"assignment": None} if name == GOLD_AUTHOR else {"assignment__annotator__username": name}
    tied = defaultdict(set)
    for document in {one.document_id for one in documents.usable_segments(campaign, list(keys)).values()}:
        asked = stretches.questions_of_document(campaign, document).values("pk")
        parts = BlockPart.objects.filter(pair__in=asked, pair__is_withdrawn=False, **owner)
        for key, number in parts.values_list("pair__segment_a__key", "block"):
            tied[number].add(key)
    return {key: members for members in tied.values() for key in members}


def store(campaign: Campaign, planned: Plan) -> None:
    """The campaign must be locked, and the plan made under that lock. The reader has checked the sides."""
    name, task = planned.name, documents.of(campaign)
    changing = [key for key, fate in planned.fates.items() if fate in (ADDED, REPLACED, REGROUPED)]
    if not changing:
        return
    segments = documents.usable_segments(campaign, changing)
    found = stretches.containing(campaign, ((one.document_id, one.position) for one in segments.values()))
    for stretch in dict.fromkeys(found):
        queue.start(campaign, stretch)
    for batch in campaign.batches.filter(is_live=True):
        batches.pass_over_started(campaign, batch)
    started = {key: (stored, pair) for key, stored, pair in _stored(campaign, name, changing) if pair}
    author = started[changing[0]][0].users[name]
    participant = None if name == GOLD_AUTHOR else pairs.participant(campaign, author)
    blocks = [block for block in planned.blocks if any(key in started for key in block.left)]
    rights = documents.usable_segments(campaign, [key for block in blocks for key in block.right])
    answer_segments.store_all(campaign, ({key: rights[key].pk for key in block.right} for block in blocks))
    for block in blocks:
        keys = [key for key in block.left if key in started]
        label = task.label_of(block.right, block.label, block.tags)
        own: list[Assignment] = []
        for key in keys:
            stored, pair = started[key]
            given, is_new = stored.assignments[pair.pk], planned.fates[key] != REGROUPED
            if is_new and participant:
                judgments.import_label(
                    campaign, pair, author, label, assignments=given, participant=participant, is_encoded=True
                )
            elif is_new:
                answer = {"right": block.right, "label": block.label, "tags": block.tags}
                rulings.store(campaign, pair, author, answer, assignments=given)
            own += (assignment for assignment in given if assignment.annotator_id == author.pk)
        if participant:
            sent_blocks.tie_assignments(campaign, own, [], BlockPart.Suggestion.NONE)
        else:
            sent_blocks.tie_ruled(campaign, [started[key][1] for key in keys])
