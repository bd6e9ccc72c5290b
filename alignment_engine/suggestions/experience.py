"""What one aligner hands on to another: weights, and no answers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from alignment_engine.errors import InputError
from alignment_engine.suggestions.hints import DEFAULT_TRUST
from alignment_engine.suggestions.model import PRIOR, Weights
from alignment_engine.suggestions.prior import ANSWER_WEIGHTS, LINK_WEIGHTS

_MAX_WEIGHT = 100
_MAX_STIFFNESS = 12
_ANSWERS_PER_STIFFNESS = 40


class Experience(NamedTuple):
    passages: int = 0  # how many answers it rests on
    weights: Weights = PRIOR
    hint_trust: float = DEFAULT_TRUST

    @property
    def stiffness(self) -> float:
        """How much more slowly than the built-in weights these give way to new answers."""
        return min(1 + self.passages / _ANSWERS_PER_STIFFNESS, _MAX_STIFFNESS)

    def to_json(self) -> dict[str, Any]:
        return {
            "passages": self.passages,
            "link": dict(zip(LINK_WEIGHTS, self.weights.link.round(3).tolist(), strict=True)),
            "answer": dict(zip(ANSWER_WEIGHTS, self.weights.answer.round(3).tolist(), strict=True)),
            "hint_trust": round(self.hint_trust, 3),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Experience":
        """Weights are stored by name, so those of a release with other features still load."""
        refusal = InputError("The experience is damaged. Give what experience() returned, or None.")
        try:
            link, answer = (
                np.array([float(stored[part].get(name, weight)) for name, weight in built_in.items()])
                for part, built_in in (("link", LINK_WEIGHTS), ("answer", ANSWER_WEIGHTS))
            )
            passages, trust = int(stored["passages"]), float(stored["hint_trust"])
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise refusal from error
        if not (passages >= 0 and 0 <= trust <= 1 and (np.abs(np.r_[link, answer]) < _MAX_WEIGHT).all()):
            raise refusal
        return cls(passages, Weights(link, answer), trust)
