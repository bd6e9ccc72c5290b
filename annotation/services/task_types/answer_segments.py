"""A set of segments as part of a label: a digest of their ids, with an `AnswerSegment` row for each."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping

from annotation.models import AnswerSegment, Campaign
from annotation.services.db.bulk import chunks

EMPTY = "none"  # the digest of no segments


def digest(segment_ids: Iterable[str]) -> str:
    ordered = sorted(segment_ids)
    return hashlib.sha256(json.dumps(ordered).encode()).hexdigest()[:32] if ordered else EMPTY


def store(campaign: Campaign, row_ids: Mapping[str, int]) -> str:
    """The digest of these segments, which are given as row ids by their own ids."""
    store_all(campaign, [row_ids])
    return digest(row_ids)


def store_all(campaign: Campaign, answers: Iterable[Mapping[str, int]]) -> None:
    named = {digest(row_ids): row_ids.values() for row_ids in answers}
    AnswerSegment.objects.bulk_create(
        (
            AnswerSegment(campaign=campaign, label=label, segment_id=pk)
            for label in named
            for pk in named[label]
        ),
        ignore_conflicts=True,  # the same answer was given before
    )


def read(campaign: Campaign, digests: Collection[str]) -> dict[str, list[str]]:
    """The ids behind each digest, in reading order."""
    found: dict[str, list[str]] = {label: [] for label in digests}
    columns = ("segment__document", "segment__position", "segment__key", "label")
    for chunk in chunks(found):
        for *_, key, label in sorted(campaign.answer_segments.filter(label__in=chunk).values_list(*columns)):
            found[label].append(key)
    return found
