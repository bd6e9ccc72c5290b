"""Agreement statistics in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from alignment_engine.agreement.report import NEED_ORDER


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
        "For a graded scale, this is the one figure to report.",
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
_FEW_ITEMS = 30
# Upper edges. Kappas follow Landis and Koch (1977).
_KAPPA_WORDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


def strength(key: str, value: float | None) -> str:
    """The conventional word for a value of the statistic `key`. Plain shares have none."""
    if value is None:
        return "undefined"
    if key in _SHARES:
        return ""
    value = round(value, 2)  # so that the word fits the figure shown beside it
    if value <= 0:
        return "no better than chance"
    if value == 1:
        return "perfect"
    if key.startswith("alpha"):  # Krippendorff's own limits
        return "reliable" if value >= 0.8 else "tentative" if value >= 0.667 else "low"
    return next((word for edge, word in _KAPPA_WORDS if value <= edge), "almost perfect")


def figure(key: str, value: float | None) -> str:
    """A value as it is shown: `83%`, `0.52`, or a dash."""
    if value is None:
        return "–"
    return f"{value:.0%}" if key in _SHARES else f"{round(value, 2) + 0.0:.2f}"


def in_words(key: str, statistic: Mapping[str, Any]) -> str:
    """One line, such as `0.52, moderate (95% interval 0.48 to 0.56; n = 1,849).`"""
    if statistic["value"] is None:
        return f"Undefined. {statistic['reason']}"
    head = ", ".join(filter(None, [figure(key, statistic["value"]), strength(key, statistic["value"])]))
    facts = f"n = {statistic['n']:,}"
    if statistic["low"] is not None:
        facts = f"95% interval {figure(key, statistic['low'])} to {figure(key, statistic['high'])}; {facts}"
    caution = " Too few pairs to rely on." if statistic["n"] < _FEW_ITEMS else ""
    return f"{head} ({facts}).{caution}"


def report_text(report: Mapping[str, Any]) -> str:
    """A report for the terminal."""
    lines = [
        f"{report['judgments']:,} judgments by {len(report['annotators'])} annotators on "
        f"{report['items']:,} items, of which {report['n']:,} have two labels or more.",
        f"{'Labels' if report.get('is_nominal') else 'Scale'}: {', '.join(report['scale'])}",
    ]
    unfit = NEED_ORDER if report.get("is_nominal") else ()
    lines += _statistic_lines("All annotators", report, report["binary"], unfit)
    for index, pair in enumerate(report["pairs"]):
        binary = report["binary"] and report["binary"]["pairs"][index]
        title = " and ".join(pair["annotators"])
        lines += (
            _statistic_lines(title, pair, binary, unfit)
            if pair["n"]
            else ["", f"{title}: no item in common."]
        )
    if report["binary"]:
        lines += ["", f"Aligned means {', '.join(report['aligned_labels'])}."]
    return "\n".join(lines)


def _statistic_lines(
    title: str, part: Mapping[str, Any], binary: Mapping[str, Any] | None, unfit: Sequence[str]
) -> list[str]:
    rows = [
        (meaning.title, in_words(key, part[key]))
        for key, meaning in MEANINGS.items()
        if key in part and key not in ("per_label", "confusion", "binary", *unfit)
    ]
    rows += [
        (f"Agreement on {label}", in_words("per_label", statistic))
        for label, statistic in part["per_label"].items()
    ]
    if binary:
        key = "kappa" if "kappa" in binary else "alpha_nominal"
        rows.append((f"Aligned or not, {key.partition('_')[0]}", in_words(key, binary[key])))
    width = max(len(name) for name, _ in rows)
    return ["", title, *(f"  {name:<{width}}  {text}" for name, text in rows)]
