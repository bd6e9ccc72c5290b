"""A campaign's scheme: its question, and the labels that its annotators choose from."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from alignment_engine.scales import BINARY, DESCRIPTIONS, FOUR_GRADES
from annotation.errors import Refused

NAMED_SCALES = {"graded": FOUR_GRADES, "binary": BINARY}
MAX_GRADES = 9  # one digit key each
MAX_CHOICES = 200


@dataclass(frozen=True)
class Label:
    name: str
    is_aligned: bool = False
    description: str = ""


@dataclass(frozen=True)
class Scheme:
    """An ordered scale, a list of choices, or no label at all where the answers are segments."""

    labels: tuple[Label, ...] = ()
    is_ordered: bool = False
    # Wording that is left empty is the task type's own.
    question: str = ""
    left_name: str = ""
    right_name: str = ""
    no_source: str = ""

    @classmethod
    def of_scale(cls, scale: Sequence[str] = FOUR_GRADES, aligned_from: int = 1) -> Self:
        """`scale` is lowest first, and `aligned_from` the lowest grade that counts as aligned."""
        names = [name.strip() for name in scale]
        if not 2 <= len(names) <= MAX_GRADES:
            raise Refused(f"A scale needs 2 to {MAX_GRADES} labels, lowest first. This one has {len(names)}.")
        _check_names(names)
        if not 1 <= aligned_from < len(names):
            raise Refused(f"The lowest aligned grade must be from 1 to {len(names) - 1}, not {aligned_from}.")
        labels = (Label(name, i >= aligned_from, DESCRIPTIONS.get(name, "")) for i, name in enumerate(names))
        return cls(tuple(labels), True)

    @classmethod
    def of_labels(cls, labels: Sequence[str], aligned: Collection[str] = ()) -> Self:
        """Labels that have no order. If none is `aligned`, the gold says nothing about alignment."""
        names, chosen = [name.strip() for name in labels], set(filter(None, map(str.strip, aligned)))
        if not 2 <= len(names) <= MAX_GRADES:
            raise Refused(f"A campaign needs 2 to {MAX_GRADES} labels. This one has {len(names)}.")
        _check_names(names)
        if unknown := chosen - set(names):
            raise Refused(f"{min(unknown)[:100]!r} is not one of the labels: {', '.join(names)}.")
        if chosen == set(names):
            raise Refused("Every label would count as aligned. Leave at least one out.")
        return cls(tuple(Label(name, name in chosen, DESCRIPTIONS.get(name, "")) for name in names))

    @classmethod
    def of_topics(cls, topics: Sequence[str]) -> Self:
        names = [name.strip() for name in topics if name.strip()]
        if not 2 <= len(names) <= MAX_CHOICES:
            raise Refused(f"A campaign needs 2 to {MAX_CHOICES} topics. This one has {len(names)}.")
        for name in names:
            if len(name) > 100 or any(character < " " for character in name) or names.count(name) > 1:
                raise Refused(
                    f"The topic {name[:100]!r} cannot be used. Give each its own name of 1 to 100 characters."
                )
        return cls(tuple(map(Label, names)))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """A scale that was stored with no descriptions has the default ones."""
        defaults = DESCRIPTIONS if stored.get("is_ordered") else {}
        labels = tuple(
            Label(one["name"], one["is_aligned"], one.get("description", defaults.get(one["name"], "")))
            for one in stored.get("labels", ())
        )
        return cls(**{**stored, "labels": labels})

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "labels": [asdict(label) for label in self.labels]}

    def with_labels_of(self, other: "Scheme") -> Self:
        """This wording, on the other's labels."""
        known = {label.name: label.description for label in self.labels}
        labels = (replace(one, description=known.get(one.name, one.description)) for one in other.labels)
        return replace(self, labels=tuple(labels))

    @property
    def names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def described(self) -> list[Label]:
        return [label for label in self.labels if label.description]

    @property
    def scale(self) -> list[str]:
        """The names, lowest first. Labels that have no order make no scale."""
        return self.names if self.is_ordered else []

    @property
    def aligned_labels(self) -> list[str]:
        return [label.name for label in self.labels if label.is_aligned]

    @property
    def aligned_from(self) -> int:
        """Of a scale."""
        return len(self.scale) - len(self.aligned_labels) if self.is_ordered else 0

    @property
    def negative(self) -> str:
        """The label for a pair that has nothing in common, if there is one such label."""
        others = [label.name for label in self.labels if not label.is_aligned]
        return others[0] if self.is_ordered or len(others) == 1 else ""


def _check_names(names: list[str]) -> None:
    for name in names:
        if not 0 < len(name) <= 40 or not name.isprintable() or names.count(name) > 1:
            raise Refused(f"The label {name!r} cannot be used. Give each its own name of 1 to 40 characters.")
