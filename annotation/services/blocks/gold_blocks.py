"""Gold passages, joined into blocks."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from django.db.models import QuerySet

from alignment_engine.blocks import Block, connected
from annotation.models import BlockPart, Campaign, Pair
from annotation.services.blocks import stretches
from annotation.services.db import bulk
from annotation.services.task_types import documents

_DECISIONS = ("adjudication", "known", "single", "majority", "agreement")  # a block is named by its first


class GoldBlock(NamedTuple):
    block: Block
    decided_by: str
    pairs: list[Pair]  # of its left passages, in reading order


def of_document(campaign: Campaign, document_id: int) -> list[GoldBlock]:
    return among(campaign, stretches.questions_of_document(campaign, document_id))


def among(campaign: Campaign, questions: QuerySet[Pair]) -> list[GoldBlock]:
    """In reading order. The caller tells `blindness`.

    Passages with one gold label form a block if an adjudicator joined them, or everyone who gave that label
    did.
    """
    gold = questions.filter(status=Pair.Status.GOLD, purpose=Pair.Purpose.WORK)
    pairs = list(gold.select_related("segment_a").order_by("segment_a__position", "pk"))
    ruled: dict[int, int] = {}
    voted = defaultdict(set)
    parts = BlockPart.objects.values_list(
        "pair", "block", "assignment", "assignment__seat", "assignment__label"
    )
    # With `gold` as a subquery, SQLite would walk all of the campaign's gold for each document.
    own = (part for chunk in bulk.chunks(pairs) for part in parts.filter(pair__in=chunk))
    for pair, number, assignment, seat, label in own:
        if assignment is None:
            ruled[pair] = number
        elif seat is not None:
            voted[pair, label].add(number)

    def ties(pair: Pair) -> list[Hashable]:
        by_ruling = [(pair.label, ruled[pair.pk])] if pair.pk in ruled else []
        votes = frozenset(voted[pair.pk, pair.label]) if pair.decided_by != "adjudication" else None
        return [*by_ruling, (pair.label, votes)] if votes else [*by_ruling]

    answers = documents.of(campaign).decode_all({pair.label for pair in pairs})
    found = []
    for indices in connected([ties(pair) for pair in pairs]):
        members = [pairs[index] for index in indices]
        left, answer = tuple(pair.segment_a.key for pair in members), answers[members[0].label]
        block = Block(left, tuple(answer["right"]), answer["label"], tuple(answer["tags"]))
        found.append(
            GoldBlock(block, min((pair.decided_by for pair in members), key=_DECISIONS.index), members)
        )
    return found
