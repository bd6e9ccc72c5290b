"""Label scales, and the stored form of an answer."""

from collections.abc import Sequence
from typing import Any

from annotation.errors import Refused
from annotation.models import Campaign, Pair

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
    if answer not in campaign.scale:
        raise Refused(f"Unknown label {answer!r}. Choose one of: {', '.join(campaign.scale)}.")
    return answer


def decode(campaign: Campaign, label: str) -> Any:
    """A stored label as the API and exports show it; None where there is none."""
    return label or None
