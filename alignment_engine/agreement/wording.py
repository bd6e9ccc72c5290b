"""Agreement statistics in plain words."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Meaning(NamedTuple):
    title: str
    sentence: str


MEANINGS = {
    "raw_agreement": Meaning(
        "Raw agreement", "How often two annotators gave a pair the same label, with no allowance for chance."
    ),
    "kappa": Meaning(
        "Cohen's kappa",
        "How much more two annotators agree than chance would give: 1 is always, 0 is no better than chance. "
        "Every disagreement counts the same.",
    ),
    "kappa_linear": Meaning(
        "Cohen's kappa, linear",
        "Kappa with credit for near misses: labels two grades apart count twice as much as neighbours.",
    ),
    "kappa_quadratic": Meaning(
        "Cohen's kappa, quadratic",
        "Kappa that stresses far misses: labels two grades apart count four times as much as neighbours.",
    ),
    "fleiss_kappa": Meaning(
        "Fleiss's kappa",
        "The whole team's agreement beyond chance, on the pairs that have the full number of labels.",
    ),
    "alpha_nominal": Meaning(
        "Krippendorff's alpha, nominal",
        "The whole team's agreement beyond chance, on every pair with two labels or more. "
        "Every disagreement counts the same.",
    ),
    "alpha_ordinal": Meaning(
        "Krippendorff's alpha, ordinal",
        "The whole team's agreement beyond chance, with credit for near misses. "
        "For a graded scale, report it beside kappa.",
    ),
    "ac1": Meaning(
        "Gwet's AC1",
        "Agreement beyond chance that stays steady when one label dominates, where kappa can be low "
        "although people nearly always agree.",
    ),
    "per_label": Meaning(
        "Agreement per label", "When one annotator chose this label, how often another chose it too."
    ),
    "confusion": Meaning(
        "Confusion matrix",
        "How often each label met each other label on the same pair. Cells off the diagonal show which "
        "distinctions the guidelines should explain better.",
    ),
    "binary": Meaning(
        "Aligned or not", "The same statistics when all that counts is whether a pair is aligned."
    ),
}

_SHARES = ("raw_agreement", "per_label")
FEW_ITEMS = 30


def figure(key: str, value: float | None) -> str:
    """A value as it is shown: `83%`, `0.52`, or a dash."""
    if value is None:
        return "–"
    return f"{value:.0%}" if key in _SHARES else f"{round(value, 2) + 0.0:.2f}"


def in_words(key: str, statistic: Mapping[str, Any]) -> str:
    """One line, such as `0.52 (95% interval 0.48 to 0.56; n = 1,849).`"""
    if statistic["value"] is None:
        return f"Undefined. {statistic['reason']}"
    facts = f"n = {statistic['n']:,}"
    if statistic["low"] is not None:
        facts = f"95% interval {figure(key, statistic['low'])} to {figure(key, statistic['high'])}; {facts}"
    caution = " Too few pairs to rely on." if statistic["n"] < FEW_ITEMS else ""
    return f"{figure(key, statistic['value'])} ({facts}).{caution}"
