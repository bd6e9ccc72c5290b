"""Suggestions from another tool, and how far to trust them.

An answer is taken to copy the hint with some chance, and to come from our own model otherwise. So hints
lose trust when they are wrong, and gain it when they are right where the model is not.
"""

from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np

from alignment_engine.arrays import Flags, Floats
from alignment_engine.errors import InputError
from alignment_engine.suggestions.texts import Grid, Texts
from alignment_engine.suggestions.tiles import Answer

DEFAULT_TRUST = 0.9
_PRIOR_ANSWERS = 4  # the earlier trust counts as this many answers
_TRUSTS = np.linspace(0.005, 0.995, 100)


class Hint(NamedTuple):
    answer: Answer  # the columns of strength 0.5 or more, or else the strongest
    weight: float
    ranked: Answer  # every hinted column, strongest first


def read_hints(texts: Texts, hints: Mapping[tuple[str, str], float]) -> dict[tuple[Grid, int], Hint]:
    """Each hinted row's hint. A strength of 0 is no hint."""
    rows: dict[tuple[Grid, int], dict[int, float]] = {}
    for pair, strength in hints.items():
        if not (isinstance(pair, tuple) and len(pair) == 2):
            raise InputError(f"A hint has the key {pair!r}. Give a pair of ids: (left, right).")
        if not (isinstance(strength, Real) and 0 <= float(strength) <= 1):
            raise InputError(f"The hint {pair!r} has the strength {strength!r}. Give a number from 0 to 1.")
        column = texts.find_column(*pair, "A hint")
        grid, row = texts.find_row(pair[0], "A hint")
        if grid and strength:
            rows.setdefault((grid, row), {})[column] = float(strength)
    found = {}
    for key, strengths in rows.items():
        ranked = tuple(sorted(strengths, key=lambda column: (-strengths[column], column)))
        answer = [column for column in ranked if strengths[column] >= 0.5] or ranked[:1]
        # The root lets a hint of middling strength outweigh the model until answers say otherwise.
        found[key] = Hint(tuple(sorted(answer)), strengths[ranked[0]] ** 0.5, ranked)
    return found


def fit_trust(earlier: float, weights: Floats, right: Flags, model_chances: Floats) -> float:
    """The posterior mean of the trust.

    For each hinted answer: the hint's weight, whether it was right, and the model's chance of that answer.
    """
    copying = np.outer(_TRUSTS, weights)
    log_density = np.log(copying * right + (1 - copying) * np.maximum(model_chances, 1e-3)).sum(axis=1)
    log_density += (_PRIOR_ANSWERS * earlier - 1) * np.log(_TRUSTS)
    log_density += (_PRIOR_ANSWERS * (1 - earlier) - 1) * np.log(1 - _TRUSTS)
    return float(np.average(_TRUSTS, weights=np.exp(log_density - log_density.max())))
