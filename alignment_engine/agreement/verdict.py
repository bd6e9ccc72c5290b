"""What a report comes to: one statistic, its conventional word, and one sentence on what to do.

Only that statistic gets a word. The conventions for kappa and alpha would contradict each other.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

from alignment_engine.agreement.wording import FEW_ITEMS, MEANINGS, figure, in_words

Report = Mapping[str, Any]

GOOD_KAPPA = 0.6  # above it, agreement is "substantial"
_NEARLY_ALWAYS = 0.9  # raw agreement
# Upper edges, from Landis and Koch (1977).
_WORDS = (
    (0, "no better than chance"),
    (0.2, "slight"),
    (0.4, "fair"),
    (0.6, "moderate"),
    (0.8, "substantial"),
)


class Verdict(NamedTuple):
    key: str
    statistic: Report
    word: str  # empty while there are too few items
    advice: str
    needs_action: bool

    @property
    def text(self) -> str:
        word = f" That is {self.word}." if self.word else ""
        return f"{MEANINGS[self.key].title}: {in_words(self.key, self.statistic)}{word}\n{self.advice}"


def only_pair(report: Report) -> Report | None:
    """The part on the two people who share items, if no others do."""
    sharing = [pair for pair in report["pairs"] if pair["n"]]
    return sharing[0] if len(sharing) == 1 else None


def statistic_of(report: Report, key: str) -> Report | None:
    """Look up a statistic. Cohen's kappa stands for the team only if just two people share items."""
    if key in report:
        return report[key]
    return pair.get(key) if (pair := only_pair(report)) else None


def strength(kappa: float) -> str:
    kappa = round(kappa, 2)  # so that the word fits the figure shown beside it
    return next(
        (word for edge, word in _WORDS if kappa <= edge), "perfect" if kappa == 1 else "almost perfect"
    )


def verdict(report: Report, unit: str = "items") -> Verdict:
    """Judge a report that has the team's statistics. `unit` is what was rated, in the plural."""
    key = _leading_key(report)
    statistic = statistic_of(report, key) or report[key]
    value, low = statistic["value"], statistic["low"]
    if statistic["n"] < FEW_ITEMS:
        advice = (
            f"Go on, and look again when {FEW_ITEMS} {unit} have two answers: fewer are too few to rely on."
        )
        return Verdict(key, statistic, "", advice, False)
    if value is None:
        advice = f"Everyone gave the same answer throughout: look again when harder {unit} have come up."
        return Verdict(key, statistic, "", advice, False)
    if not _is_good(value):
        return Verdict(key, statistic, strength(value), _remedy(report, key), True)
    advice = "People agree well enough: go on, and adjudicate the disputes."
    if low is not None and not _is_good(low):
        advice = (
            f"Go on, but look again with more {unit}, as the interval reaches down to {figure(key, low)}."
        )
    return Verdict(key, statistic, strength(value), advice, False)


def _is_good(kappa: float | None) -> bool:
    return kappa is not None and round(kappa, 2) > GOOD_KAPPA


def _leading_key(report: Report) -> str:
    if statistic_of(report, "kappa"):
        return "kappa"
    # Fleiss's kappa counts only the items with the most labels, which may be a handful.
    return "fleiss_kappa" if 2 * report["fleiss_kappa"]["n"] >= report["n"] else "alpha_nominal"


def _remedy(report: Report, key: str) -> str:
    what = _most_confused(report)
    if (report["raw_agreement"]["value"] or 0) >= _NEARLY_ALWAYS:
        return f"One answer dominates, and people differ on the rare ones: explain {what} in the guidelines."
    binary = statistic_of(report["binary"], key) if report.get("binary") else None
    if binary and _is_good(binary["value"]):
        return (
            f"People agree on what is aligned ({figure(key, binary['value'])}), but less on the label: "
            f"explain {what} in the guidelines."
        )
    return f"Before spending more hours, go through the disputes, and explain {what} in the guidelines."


def _most_confused(report: Report) -> str:
    if "confusion" in report:
        cells = combinations(range(len(report["scale"])), 2)
        row, column = max(cells, key=lambda cell: report["confusion"][cell[0]][cell[1]])
        names = [str(report["scale"][grade]).replace("_", " ") for grade in (row, column)]
    elif report.get("confused"):
        names = report["confused"][0]["topics"]
    else:
        return "the hard cases"
    return f"how “{names[0]}” differs from “{names[1]}”"
