"""Campaigns that ask about single segments: a slide region's sources, or a segment's sub-topics.

They use the one queue. Each question is a pair whose two sides are the same segment.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Campaign, Corpus, Origin, Segment, User
from annotation.models.corpora import SegmentQuerySet
from annotation.services import actions
from annotation.services.labelling import batches, campaigns, labels
from annotation.services.labelling.locks import locked
from annotation.services.scores import candidates

MOST_TOPICS = 200
_NEIGHBOURS = 2
_MOST_ON_A_SLIDE = 40

_GUIDELINES = {
    Campaign.Task.SOURCES: (
        "For each region, choose the passages that its information comes from.\n\n"
        "- Choose several only when each adds something that the region says.\n"
        "- A shared topic is not enough: the passage must state or imply what the region says.\n"
        '- If no passage does, choose "Not in the paper".'
    ),
    Campaign.Task.TOPICS: (
        "Choose the sub-topic that each segment is mainly about. Its neighbours are shown only to help you "
        "understand it. If no sub-topic fits, skip the segment and say why in a comment."
    ),
}


def open_sources(
    *, corpus: Corpus, source: str = "slides", targets: Sequence[str] = (), **rest: Any
) -> Campaign:
    """Ask for the sources of each `source` segment, among the `targets`: by default every other modality.

    `rest` is the name, guidelines, actor and rules, as for `campaigns.create`.
    """
    present = _modalities(corpus, [source, *targets])
    targets = sorted(set(targets) or present - {source})
    if not targets or source in targets:
        raise Refused(
            f"The sources of {source!r} must be of another modality. Import a paper, or choose others."
        )
    active = corpus.segments.all().active()
    groups = active.filter(document__modality__in=targets).values("document__group")
    asked = active.filter(document__modality=source, document__group__in=groups)
    if not asked.exists():
        raise Refused(f"No group holds both {source} and {' or '.join(targets)}. Import them into one group.")
    return _open(corpus, Campaign.Task.SOURCES, {"source": source, "targets": targets}, asked, **rest)


def open_topics(
    *,
    corpus: Corpus,
    topics: Sequence[str],
    several: bool = True,
    modalities: Sequence[str] = (),
    group: str | None = None,
    **rest: Any,
) -> Campaign:
    """Ask for the sub-topics of each segment, or of those in some `modalities` or in one `group`."""
    _modalities(corpus, modalities)
    asked = corpus.segments.all().active()
    if modalities:
        asked = asked.filter(document__modality__in=modalities)
    if group is not None:
        asked = asked.filter(document__group=group)
    if not asked.exists():
        raise Refused(
            f"The corpus {corpus.name} has no such segments. Import some, or check the group's name."
        )
    options = {"topics": _checked_topics(topics), "several": several}
    return _open(corpus, Campaign.Task.TOPICS, options, asked, **rest)


def _modalities(corpus: Corpus, wanted: Sequence[str]) -> set[str]:
    present = set(corpus.documents.values_list("modality", flat=True).distinct())
    if unknown := set(wanted) - present:
        known = ", ".join(sorted(filter(None, present))) or "none"
        raise Refused(f"No document has the modality {min(unknown)!r}. The modalities are: {known}.")
    return present


def _checked_topics(topics: Sequence[str]) -> list[str]:
    names = [name.strip() for name in topics if name.strip()]
    if not 2 <= len(names) <= MOST_TOPICS:
        raise Refused(f"A campaign needs 2 to {MOST_TOPICS} topics. This one has {len(names)}.")
    for name in names:
        if len(name) > 100 or any(character < " " for character in name) or names.count(name) > 1:
            raise Refused(
                f"The topic {name[:100]!r} cannot be used. Give each its own name of up to 100 characters."
            )
    return names


@transaction.atomic
def _open(
    corpus: Corpus,
    task: Campaign.Task,
    options: dict[str, Any],
    asked: SegmentQuerySet,
    guidelines: str = "",
    **rest: Any,
) -> Campaign:
    campaign = campaigns.create(
        corpus=corpus,
        run=None,
        task=task,
        task_options=options,
        scale=labels.SCHEMES["binary"],
        guidelines=guidelines or _GUIDELINES[task],
        **rest,
    )
    row_ids = list(asked.in_reading_order().values_list("pk", flat=True))
    with locked(campaign) as held:
        batches.append(held, Origin.LIST, candidates.pack(row_ids, row_ids, np.nan))
    return campaign


def add_topics(*, campaign: Campaign, topics: Sequence[str], actor: User | None) -> Campaign:
    """Topics are only ever added, so that every stored label keeps its meaning."""
    if campaign.task != Campaign.Task.TOPICS:
        raise Conflict(f"The campaign {campaign.name} labels {campaign.task}, so it has no topics.")
    with locked(campaign) as campaign:
        known = campaign.task_options["topics"]
        if new := [name for name in dict.fromkeys(map(str.strip, topics)) if name and name not in known]:
            campaign.task_options["topics"] = _checked_topics([*known, *new])
            campaign.save(update_fields=["task_options"])
            campaign.version += 1
            actions.record(
                actor, campaign.corpus_id, f"In {campaign.name}, added the topics {', '.join(new)}"
            )
    return campaign


def asked_segment(campaign: Campaign, pair_id: int) -> Segment:
    pair = campaign.pairs.filter(pk=pair_id).select_related("segment_a__document").first()
    if pair is None or campaign.task == Campaign.Task.PAIRS:
        raise NotFound(f"The campaign {campaign.name} has no question {pair_id} about a single segment.")
    return pair.segment_a


def surroundings(segment: Segment) -> list[int]:
    """Row ids in reading order: the segment with the rest of its slide, or else with its neighbours."""
    others = Segment.objects.active().filter(document=segment.document_id).exclude(pk=segment.pk)
    reach = _NEIGHBOURS
    if slide := segment.place.get("slide"):
        others, reach = others.filter(place__slide=slide), _MOST_ON_A_SLIDE
    before = others.filter(position__lt=segment.position).order_by("-position")[:reach]
    after = others.filter(position__gte=segment.position).order_by("position")[:reach]
    return [*list(before.values_list("pk", flat=True))[::-1], segment.pk, *after.values_list("pk", flat=True)]


def offered_sources(campaign: Campaign, group: str) -> QuerySet[Segment]:
    if campaign.task != Campaign.Task.SOURCES:
        raise Conflict(f"The campaign {campaign.name} labels {campaign.task}, so it offers no sources.")
    offered = labels.possible_sources(campaign, group).filter(state=Segment.State.ACTIVE)
    return offered.order_by("document_id", "position", "pk")
