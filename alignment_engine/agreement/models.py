"""A model against people: kappa with each of them, and the alternative annotator test."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from alignment_engine.agreement import coefficients
from alignment_engine.agreement.bootstrap import Statistic, resample, summarise, undefined
from alignment_engine.arrays import Floats

EPSILON = 0.15  # the allowance for a model's being cheaper than a skilled annotator
MIN_ITEMS, MIN_PER_CLASS = 30, 10
_FALSE_DISCOVERY_RATE = 0.05
_RESAMPLES_FOR_ALL = 50_000

Cells = Counter[tuple[int, int]]


class Item(NamedTuple):
    model: int  # a label's index
    people: tuple[tuple[str, int], ...]


def against_each(items: Mapping[Item, int], is_aligned: Sequence[bool]) -> list[dict[str, Any]]:
    """Per person: kappa with the model and, on those of the same items that have one, with another person."""
    with_model: dict[str, Cells] = defaultdict(Counter)
    with_people: dict[str, Cells] = defaultdict(Counter)
    for (model, people), count in items.items():
        for place, (name, label) in enumerate(people):
            with_model[name][model, label] += count
            if len(people) > 1:  # one partner an item, so that the interval counts no item twice
                with_people[name][people[place - 1][1], label] += count
    resamples = _RESAMPLES_FOR_ALL // max(len(with_model), 1)
    own, binary = range(len(is_aligned)), [int(flag) for flag in is_aligned]
    return [
        {
            "annotator": name,
            "kappa": _kappa(with_model[name], own, resamples),
            "kappa_aligned": _kappa(with_model[name], binary, resamples),
            "people_kappa": _kappa(with_people[name], own, resamples),
            "people_kappa_aligned": _kappa(with_people[name], binary, resamples),
        }
        for name in sorted(with_model)
    ]


def _kappa(cells: Cells, classes: Sequence[int], resamples: int) -> Statistic:
    if not cells:
        return undefined("No other person labelled these pairs.")
    confusion = np.zeros((len(classes), len(classes)), dtype=np.int64)
    for (a, b), count in cells.items():
        confusion[classes[a], classes[b]] += count
    first, second = confusion.nonzero()
    weights = resample(confusion[first, second], resamples)
    kappas = coefficients.two_raters(weights, first, second, len(classes))["kappa"]
    return summarise({"kappa": kappas}, cells.total())["kappa"]


def alternative_annotator_test(items: Mapping[Item, int], is_aligned: Sequence[bool]) -> dict[str, Any]:
    """Could the model stand in for one of these people? After Calderon, Reichart and Dror (2025).

    Each person in turn is left out, and competes with the model at agreeing with the others. Unlike in the
    paper, the items that those others call aligned weigh as much as the rest together; where no label is
    aligned, each label is a class. And nobody passes a test that one constant label would pass.
    """
    people = _contests(items, is_aligned, None)
    result: dict[str, Any] = {"passed": None, "epsilon": EPSILON, "annotators": people}
    result |= {"winning_rate": None, "advantage": None, "constant_passes": None}
    if not people:
        reason = (
            f"The test needs a person with {MIN_ITEMS} pairs that the model and another person labelled too, "
            f"and at least {MIN_PER_CLASS} each of two kinds, such as aligned and not."
        )
        return result | {"reason": reason}
    constants = (_contests(items, is_aligned, label) for label in range(len(is_aligned)))
    rate, is_too_easy = _winning_rate(people), max(map(_winning_rate, constants)) >= 0.5
    too_easy = "These people agree so little that always giving one label would pass, so no model can."
    return result | {
        "passed": rate >= 0.5 and not is_too_easy,
        "winning_rate": rate,
        "advantage": float(np.mean([person["advantage"] for person in people])),
        "constant_passes": is_too_easy,
        "reason": too_easy if is_too_easy else None,
    }


def _winning_rate(people: list[dict[str, Any]]) -> float:
    return sum(person["model_wins"] for person in people) / len(people)


def _contests(
    items: Mapping[Item, int], is_aligned: Sequence[bool], constant: int | None
) -> list[dict[str, Any]]:
    """The model, or else a constant label, against each person who has enough items."""
    from scipy.stats import false_discovery_control  # slow to import

    # Per person and class, the items on which the model did better, as well, and worse.
    outcomes: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
    for (model, people), count in items.items():
        for name, label in people if len(people) > 1 else ():
            others = [given for other, given in people if other != name]
            lead = others.count(label) - others.count(model if constant is None else constant)
            outcomes[name][_class_of(others, is_aligned)][1 + (lead > 0) - (lead < 0)] += count
    found = []
    for name, by_class in sorted(outcomes.items()):
        table = np.array([row for row in by_class.values() if sum(row) >= MIN_PER_CLASS], dtype=float)
        if len(table) > 1 and table.sum() >= MIN_ITEMS:
            advantage = float(np.mean(1 - table[:, 2] / table.sum(axis=1)))
            found.append(
                {"annotator": name, "n": int(table.sum()), "advantage": advantage, "p": _p_value(table)}
            )
    adjusted = false_discovery_control([person["p"] for person in found], method="by") if found else []
    return [
        person | {"model_wins": bool(p <= _FALSE_DISCOVERY_RATE)}
        for person, p in zip(found, adjusted, strict=True)
    ]


def _class_of(labels: list[int], is_aligned: Sequence[bool]) -> int:
    if any(is_aligned):
        return int(2 * sum(is_aligned[label] for label in labels) >= len(labels))
    return max(sorted(labels), key=labels.count)


def _p_value(table: Floats) -> float:
    """Of a one-sided t-test that the person's lead, averaged over the classes, is below EPSILON."""
    from scipy.stats import t

    sizes = table.sum(axis=1)
    means = (table[:, 2] - table[:, 0]) / sizes
    variances = ((table[:, 2] + table[:, 0]) / sizes - means**2) / (sizes - 1)  # of each class's mean
    if not variances.any():
        return float(means.mean() >= EPSILON)
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()  # Welch and Satterthwaite's
    return float(t.cdf((means.mean() - EPSILON) * len(table) / np.sqrt(variances.sum()), freedom))
