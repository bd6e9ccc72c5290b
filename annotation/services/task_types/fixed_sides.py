"""Which text of a pair is on the left, in a campaign whose labels depend on that.

The side is settled when a pair is created, and `Pair.is_flipped` keeps it. Nothing turns a label around: one
that was given on the other order answers another question, so it is refused.
"""

from collections import defaultdict
from collections.abc import Collection
from enum import StrEnum
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef

from annotation.errors import Refused
from annotation.models import Campaign, Corpus, Document, Run, Segment
from annotation.services.db import bulk
from annotation.services.task_types.choices import check_modalities


class Rule(StrEnum):
    MODALITY = "modality"  # the left text has the modality `left`, and the right one has another
    EARLIER = "earlier"  # the left text is in the document that was imported first
    LISTED = "listed"  # as the file or list gives each pair


class Place(NamedTuple):
    modality: str
    document: int
    position: int


def options_for(corpus: Corpus, run: Run | None, left: str, is_fixed: bool) -> dict[str, Any]:
    """A new campaign's part of `task_options`."""
    if not left:
        return {"sides": Rule.EARLIER if run else Rule.LISTED} if is_fixed else {}
    present = check_modalities(corpus, [left])
    if run and run.modalities:
        present &= set(run.modalities)
    if left not in present or len(present) < 2:
        raise Refused(f"No candidate pairs {left} with another modality. Make a run over both.")
    return {"sides": Rule.MODALITY, "left": left}


def rule_of(campaign: Campaign) -> str | None:
    return campaign.task_options.get("sides")


def are_alike(first: Campaign, second: Campaign) -> bool:
    return all(first.task_options.get(key) == second.task_options.get(key) for key in ("sides", "left"))


def any_differ(first: Campaign, second: Campaign) -> bool:
    """Whether two campaigns with fixed sides have a pair in opposite orders."""
    twins = second.pairs.filter(segment_a=OuterRef("segment_a"), segment_b=OuterRef("segment_b"))
    turned = Exists(twins.exclude(is_flipped=OuterRef("is_flipped")))
    return rule_of(first) is not None and first.pairs.filter(turned).exists()


def in_words(campaign: Campaign) -> str:
    """What stands on the left."""
    if rule_of(campaign) == Rule.MODALITY:
        return f"the text of the modality {campaign.task_options['left']}"
    if rule_of(campaign) == Rule.EARLIER:
        return "the text of the document that was imported first"
    return "the text that was listed first"


def place_of(segment: Segment) -> Place:
    return Place(segment.document.modality, segment.document_id, segment.position)


def places(row_ids: Collection[int]) -> dict[int, Place]:
    rows = Segment.with_staged.values_list("pk", "document__modality", "document", "position")
    return {row[0]: Place(*row[1:]) for chunk in bulk.chunks(row_ids) for row in rows.filter(pk__in=chunk)}


def fits(campaign: Campaign, left: Place, right: Place) -> bool:
    """Whether a new pair may have these sides."""
    if (rule := rule_of(campaign)) == Rule.MODALITY:
        return left.modality == campaign.task_options["left"] != right.modality
    return rule != Rule.EARLIER or (left.document, left.position) <= (right.document, right.position)


def problem(campaign: Campaign, left: Place, right: Place) -> str:
    if fits(campaign, left, right):
        return ""
    other = ", and one of another on the right" if rule_of(campaign) == Rule.MODALITY else ""
    return f"{campaign.name} has {in_words(campaign)} on the left{other}."


def oriented(
    campaign: Campaign, listed: Collection[tuple[int, int]]
) -> dict[tuple[int, int], tuple[int, int]]:
    """Each unlabelled pair of row ids, turned around if need be. One that fits neither way is left out."""
    if rule_of(campaign) in (None, Rule.LISTED):
        return {sides: sides for sides in listed}
    place = places({row_id for sides in listed for row_id in sides})
    return {
        (a, b): (left, right)
        for a, b in listed
        for left, right in ((b, a), (a, b))
        if a in place and b in place and fits(campaign, place[left], place[right])
    }


def scope_has_misfits(campaign: Campaign) -> bool:
    """Whether its run's scope has pairs with the left modality on both sides, or on neither."""
    if rule_of(campaign) != Rule.MODALITY or (run := campaign.run) is None:
        return False
    if run.scope == "all":
        return True
    documents = Document.objects.filter(corpus=campaign.corpus_id)
    documents = documents.filter(modality__in=run.modalities) if run.modalities else documents
    apart_by = "name" if run.scope == "cross-document" else "modality"
    found = defaultdict(set)
    for group, modality, value in documents.values_list("group", "modality", apart_by).distinct():
        found[group, modality == campaign.task_options["left"]].add(value)
    return any(len(values) > 1 for values in found.values())
