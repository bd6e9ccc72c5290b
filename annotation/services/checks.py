"""Training pairs and hidden check pairs."""

from typing import Any

from annotation.models import Assignment, Campaign, Participant


def due(campaign: Campaign, participant: Participant, count: int) -> tuple[list[Assignment], bool]:
    """Up to `count` training or check pairs, newly held, and whether ordinary work may follow them."""
    return [], True


def feedback(campaign: Campaign, assignment: Assignment) -> dict[str, Any] | None:
    """What to tell the annotator after a label: something for a training pair, nothing otherwise."""
    return None
