"""The two sides of a stretch, as the editor shows them."""

from collections.abc import Mapping
from typing import Any

from annotation.models import Segment, Stretch
from annotation.services.blocks import stretches
from annotation.services.corpora import segments

CONTEXT = 3  # passages before and after a stretch


def of(stretch: Stretch, asked: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """`asked` has what to add to each passage of the left side.

    Its other passages and its neighbours are `context`.
    """
    inside = list(stretches.segments(stretch).values_list("pk", "key", "position", "state"))
    document = Segment.objects.active().filter(document=stretch.document_id).values_list("pk", flat=True)
    row_ids = [pk for pk, key, _, state in inside if key in asked or state == Segment.State.ACTIVE]
    if inside:
        before = document.filter(position__lt=inside[0][2]).order_by("-position")[:CONTEXT]
        after = document.filter(position__gt=inside[-1][2]).order_by("position")[:CONTEXT]
        row_ids = [*reversed(before), *row_ids, *after]
    passages = [{**side, "row": row} for row, side in enumerate(segments.sides_in_order(row_ids))]
    return {
        "id": stretch.pk,
        "title": stretches.title(stretch),
        "left": [side | asked[side["segment_id"]] for side in passages if side["segment_id"] in asked],
        "context": [side for side in passages if side["segment_id"] not in asked],
        "right": segments.sides_in_order(
            list(stretches.right_segments(stretch).values_list("pk", flat=True))
        ),
    }
