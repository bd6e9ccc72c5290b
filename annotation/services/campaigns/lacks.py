"""What a campaign's corpus has gained, and the campaign has not taken in."""

from dataclasses import dataclass, field

from django.template.defaultfilters import pluralize

from annotation.models import Adjudication, Campaign, Judgment, Run, Segment
from annotation.services import task_types
from annotation.services.db import bulk
from annotation.services.gold import batches
from annotation.services.runs import rescoring
from annotation.services.task_types import documents


@dataclass
class Lack:
    segments: int = 0
    groups: int = 0  # that gained segments, or were edited or corrected
    needs_scores: bool = False  # its run's were imported, and no newer file covers the changes
    message: str = ""  # empty if it lacks nothing
    outdated: int = 0  # gold answers that came before their group gained text
    warning: str = ""  # about those
    unmerged: list[str] = field(default_factory=list)  # campaigns that were merged in, but not all of them


def of(campaign: Campaign) -> Lack:
    task, lack = task_types.of(campaign), Lack()
    lack.unmerged = [source.name for source in campaign.merged.order_by("pk") if not is_absorbed(source)]
    if campaign.merged_into_id:
        return lack
    if campaign.run:
        groups, lack.segments = rescoring.changes(campaign.run)
        if groups and campaign.run.method == Run.IMPORTED:
            lack.needs_scores = bool(rescoring.changes(rescoring.latest_like(campaign.run)).groups)
    else:
        groups, lack.segments = _unasked(campaign)
        lack.outdated = len(task.outdated())
        lack.warning = task.outdated_warning() if lack.outdated else ""
    lack.groups = len(groups)
    where = f"{lack.groups:,} group{pluralize(lack.groups)}"
    if lack.segments:
        lack.message = (
            f"{campaign.name} lacks {lack.segments:,} segment{pluralize(lack.segments)}; {where} changed."
        )
    elif groups:
        lack.message = f"{campaign.name} does not yet follow the changes in {where}."
    return lack


def is_absorbed(campaign: Campaign) -> bool:
    """Whether another campaign holds all of its work. A label that was on its way may follow a merge."""
    return campaign.merged_into_id is not None and campaign.merged_answers == count_answers(campaign)


def count_answers(campaign: Campaign) -> int:
    """Its judgments and rulings, which are only ever added."""
    judgments = Judgment.objects.filter(assignment__campaign=campaign)
    return judgments.count() + Adjudication.objects.filter(pair__campaign=campaign).count()


def unmerged_warning(campaign: Campaign) -> str:
    if names := [source.name for source in campaign.merged.order_by("pk") if not is_absorbed(source)]:
        return f"{campaign.name} lacks some answers of {', '.join(names)}. Merge again to take them in."
    return ""


def _unasked(campaign: Campaign) -> rescoring.Changes:
    task = task_types.of(campaign)
    if (asked := task.asked()) is None:
        return rescoring.Changes(set(), 0)
    wanted, groups = dict(asked.values_list("pk", "document__group")), set()
    if task.has_blocks:
        faced, sides = documents.of(campaign).faced(), documents.of(campaign).wanted()
        changed = [left for left in {*faced, *sides} if sorted(faced.get(left, ())) != sides.get(left)]
        for chunk in bulk.chunks(changed):
            active = Segment.objects.active().filter(document__in=chunk)
            for pk, left, group in active.values_list("pk", "document", "document__group"):
                groups.add(group)
                wanted |= {pk: group} if left in sides else {}
    # The queue is read first, so that a question which is started meanwhile is in one of the two.
    waiting = set(batches.waiting(campaign)["left"].tolist())
    waiting -= (started := set(campaign.pairs.values_list("segment_a", flat=True)))
    new = wanted.keys() - waiting - started
    for chunk in bulk.chunks(waiting - wanted.keys()):  # a correction has taken these out of the task
        groups.update(Segment.objects.active().filter(pk__in=chunk).values_list("document__group", flat=True))
    return rescoring.Changes(groups | {wanted[pk] for pk in new}, len(new))
