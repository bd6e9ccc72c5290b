"""Label scales, and the stored form of an answer."""

import json
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from annotation.errors import Refused
from annotation.models import Campaign, Pair, Segment

SCHEMES = {
    "graded": ["not_similar", "nearly_similar", "similar", "exactly_similar"],
    "binary": ["not_aligned", "aligned"],
}
MEANINGS = {
    "exactly_similar": "Each holds all of the other's main information.",
    "similar": "They have a main piece of information in common, and at least one says more.",
    "nearly_similar": "They have a main piece in common, but one only implies it or recasts it.",
    "not_similar": "They have at most a topic or a side detail in common.",
    "aligned": "They have at least one main piece of information in common.",
    "not_aligned": "They have at most a topic or a side detail in common.",
}
MOST_GRADES = 9  # one digit key each
MOST_CHOICES = 200  # in one answer


def checked_scale(scale: Sequence[str], aligned_from: int) -> list[str]:
    names = [name.strip() for name in scale]
    if not 2 <= len(names) <= MOST_GRADES:
        raise Refused(f"A scale needs 2 to {MOST_GRADES} labels, lowest first. This one has {len(names)}.")
    for name in names:
        if not 0 < len(name) <= 40 or not name.isprintable() or names.count(name) > 1:
            raise Refused(
                f"The label {name!r} cannot be used. Give each one a different name of 1 to 40 characters."
            )
    if not 1 <= aligned_from < len(names):
        raise Refused(f"The lowest aligned grade must be from 1 to {len(names) - 1}, not {aligned_from}.")
    return names


def encode(campaign: Campaign, pair: Pair, answer: Any) -> str:
    """The text to store. Two answers agree exactly when these texts are equal."""
    if campaign.task != Campaign.Task.PAIRS:
        return json.dumps(_checked_choices(campaign, pair, answer), ensure_ascii=False)
    if answer not in campaign.scale:
        raise Refused(f"Unknown label {answer!r}. Choose one of: {', '.join(campaign.scale)}.")
    return answer


def decode(campaign: Campaign, label: str) -> Any:
    """A stored label as the API and exports show it; None where there is none.

    In a campaign of sources or topics it is a sorted list, and an empty one means "not in the paper".
    """
    if not label:
        return None
    return label if campaign.task == Campaign.Task.PAIRS else json.loads(label)


def possible_sources(campaign: Campaign, group: str) -> QuerySet[Segment]:
    """Excluded and replaced segments are among them: a label given before that change is still taken."""
    return Segment.objects.filter(
        corpus=campaign.corpus_id,
        document__group=group,
        document__modality__in=campaign.task_options["targets"],
    )


def _checked_choices(campaign: Campaign, pair: Pair, answer: Any) -> list[str]:
    is_topics = campaign.task == Campaign.Task.TOPICS
    if not isinstance(answer, list) or not all(isinstance(item, str) for item in answer):
        wanted = "topics" if is_topics else 'segment ids, or [] for "not in the paper"'
        raise Refused(f"In {campaign.name}, a label is a list of {wanted}.")
    chosen = sorted(set(answer))
    if len(chosen) > MOST_CHOICES:
        raise Refused(f"The label lists {len(chosen):,} choices. Choose at most {MOST_CHOICES}.")
    if is_topics:
        known, several = campaign.task_options["topics"], campaign.task_options["several"]
        if unknown := set(chosen) - set(known):
            raise Refused(f"Unknown topic {min(unknown)!r}. Choose from: {', '.join(known)}.")
        if not chosen or (len(chosen) > 1 and not several):
            raise Refused(f"Choose {'at least' if several else 'exactly'} one topic, or skip the segment.")
    elif chosen:
        group = Segment.objects.values_list("document__group", flat=True).get(pk=pair.segment_a_id)
        found = possible_sources(campaign, group).filter(key__in=chosen).values_list("key", flat=True)
        if unknown := set(chosen) - set(found):
            targets = " or ".join(campaign.task_options["targets"])
            raise Refused(
                f"{min(unknown)!r} cannot be a source. Choose {targets} segments of the same group."
            )
    return chosen
