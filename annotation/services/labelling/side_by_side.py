"""Two documents of one group with their links: an annotator's own labels, or the gold."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery

from annotation.errors import NotFound, Refused
from annotation.models import Assignment, Campaign, Document, Pair, Segment, User
from annotation.services import task_types
from annotation.services.corpora import search
from annotation.services.gold import blindness, reapply
from annotation.services.labelling import links
from annotation.services.task_types import fixed_sides

WINDOW_SIZE = 2000  # segments of one document that are shown at once
MAX_LISTED = 500


class Window(NamedTuple):
    anchor: Segment
    row_ids: list[int]  # in reading order
    earlier: str | None  # the ids of the segments just outside it
    later: str | None


class Link(NamedTuple):
    a: int  # segments' row ids
    b: int
    label: str
    revision: int = 0


@dataclass(frozen=True)
class View:
    left: Window
    right: Window
    links: list[Link]  # with a side in either window; the other may be anywhere in the group


def own(*, campaign: Campaign, annotator: User, left: str, right: str, group: str | None = None) -> View:
    """`left` and `right` are segment ids, or empty to have the documents chosen, in `group` if given."""
    task_types.of(campaign).require(task_types.Feature.SIDE_BY_SIDE)
    judged = Assignment.objects.filter(campaign=campaign, annotator=annotator, revision__gt=0)
    judged = judged.exclude(pair__purpose=Pair.Purpose.TRAINING)
    latest = judged.order_by("-pk").values_list("pair__segment_a", "pair__segment_b")

    def links_of(window: Window) -> Iterator[Link]:
        for side in ("pair__segment_a__in", "pair__segment_b__in"):
            rows = judged.filter(**{side: window.row_ids}).order_by("pk")
            yield from map(
                Link._make, rows.values_list("pair__segment_a", "pair__segment_b", *Link._fields[2:])
            )

    first, second = _anchors(campaign, left, right, group, None if left or right else latest.first())
    windows = _window(first), _window(second or _partner(campaign, first, []))
    return View(*_in_order(campaign, *windows), _each_once([*links_of(windows[0]), *links_of(windows[1])]))


def gold(*, campaign: Campaign, user: User | None, left: str, right: str, group: str | None = None) -> View:
    """The same over the aligned gold. With no `right`, it is the document that best matches `left`."""
    task = task_types.of(campaign)
    task.require(task_types.Feature.READER if task.sides == 2 else task_types.Feature.SIDE_BY_SIDE)
    reapply.finish(campaign, bounded=True)
    aligned = campaign.gold_pairs.filter(label__in=campaign.aligned_labels)
    earliest = aligned.order_by("pk").values_list("segment_a", "segment_b")

    def links_of(window: Window) -> Iterator[Link]:
        for side in ("segment_a__in", "segment_b__in"):
            rows = aligned.filter(**{side: window.row_ids}).values_list("segment_a", "segment_b", "label")
            yield from (Link(*row) for row in rows)

    first, second = _anchors(campaign, left, right, group, None if left or right else earliest.first())
    near = _window(first, with_anchor=True)
    found = list(links_of(near))
    far = _window(second or _partner(campaign, first, found), with_anchor=True)
    blindness.record_gold_shown([campaign], user)
    return View(*_in_order(campaign, near, far), _each_once([*found, *links_of(far)]))


def choices(campaign: Campaign, group: str) -> list[tuple[Document, str]]:
    """The group's documents, each with the id of its first segment."""
    own = Segment.objects.active().filter(document=OuterRef("pk")).order_by("position")
    documents = _documents(campaign).filter(group=group).annotate(first=Subquery(own.values("key")[:1]))
    listed = documents.filter(first__isnull=False).order_by("pk")[:MAX_LISTED]
    return [(document, document.first) for document in listed]


def groups(campaign: Campaign) -> list[str]:
    return list(
        _documents(campaign).order_by("group").values_list("group", flat=True).distinct()[:MAX_LISTED]
    )


def _documents(campaign: Campaign) -> QuerySet[Document]:
    found = Document.objects.filter(corpus=campaign.corpus_id)
    modalities = campaign.run.modalities if campaign.run else []
    return found.filter(modality__in=modalities) if modalities else found


def _anchors(
    campaign: Campaign, left: str, right: str, group: str | None, usual: tuple[int, int] | None
) -> tuple[Segment, Segment | None]:
    named = links.segments_named(campaign, [key for key in (left, right) if key])
    if not named and usual and group is None:
        named = [Segment.objects.get(pk=pk) for pk in usual]
    if not named:
        documents = _documents(campaign) if group is None else _documents(campaign).filter(group=group)
        named = list(Segment.objects.active().filter(document__in=documents).in_reading_order()[:1])
    if not named:
        raise NotFound("There is no document to show here. Choose another group, or import some.")
    if named[0].document.group != named[-1].document.group:
        raise Refused(f"{left!r} and {right!r} are in different groups. Choose two documents of one group.")
    return named[0], named[1] if len(named) > 1 else None


def _partner(campaign: Campaign, anchor: Segment, found: list[Link]) -> Segment:
    """A segment linked to the anchor, or the start of the most linked document, or of any in scope."""
    if direct := [link.a + link.b - anchor.pk for link in found if anchor.pk in link[:2]]:
        return Segment.objects.get(pk=min(direct))
    ends = Segment.objects.filter(pk__in={pk for link in found[:WINDOW_SIZE] for pk in link[:2]})
    linked = Counter(ends.values_list("document", flat=True))
    others = [choice for choice in choices(campaign, anchor.document.group) if choice[0] != anchor.document]
    others.sort(key=lambda c: (-linked[c[0].pk], _is_out_of_scope(campaign, anchor.document, c[0])))
    return links.segments_named(campaign, [others[0][1]])[0] if others else anchor


def _is_out_of_scope(campaign: Campaign, one: Document, other: Document) -> bool:
    return bool(links.scope_problem(campaign, one, other) and links.scope_problem(campaign, other, one))


def _window(anchor: Segment, *, with_anchor: bool = False) -> Window:
    """The active segments around the anchor. Gold can point at one that has been replaced since."""
    shown = Q(state=Segment.State.ACTIVE) | Q(pk=anchor.pk if with_anchor else 0)
    document = Segment.objects.filter(shown, document=anchor.document_id)
    before = list(search.before_segment(document, anchor).values_list("pk", "key")[: WINDOW_SIZE + 1])
    rows = before[::-1] + list(
        search.from_segment(document, anchor).values_list("pk", "key")[: WINDOW_SIZE + 1]
    )
    start = max(0, min(len(before) - WINDOW_SIZE // 2, len(rows) - WINDOW_SIZE))
    end = start + WINDOW_SIZE
    return Window(
        anchor,
        [pk for pk, _ in rows[start:end]],
        rows[start - 1][1] if start else None,
        rows[end][1] if end < len(rows) else None,
    )


def _in_order(campaign: Campaign, first: Window, second: Window) -> tuple[Window, Window]:
    """Fixed sides hold here too."""
    if not fixed_sides.rule_of(campaign):
        return first, second
    a, b = fixed_sides.place_of(first.anchor), fixed_sides.place_of(second.anchor)
    return (
        (second, first)
        if fixed_sides.fits(campaign, b, a) and not fixed_sides.fits(campaign, a, b)
        else (first, second)
    )


def _each_once(found: list[Link]) -> list[Link]:
    return list({link[:2]: link for link in found}.values())
