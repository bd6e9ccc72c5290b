"""An agreement report as text."""

from collections.abc import Mapping
from typing import Any

from alignment_engine.agreement.report import NEED_ORDER
from alignment_engine.agreement.verdict import verdict
from alignment_engine.agreement.wording import MEANINGS, in_words


def report_text(report: Mapping[str, Any]) -> str:
    """A report for the terminal."""
    lines = [
        f"{report['judgments']:,} judgments by {len(report['annotators'])} annotators on "
        f"{report['items']:,} items, of which {report['n']:,} have two labels or more.",
        f"{'Labels' if report.get('is_nominal') else 'Scale'}: {', '.join(report['scale'])}",
    ]
    lines += ["", verdict(report).text] if report["n"] else []
    lines += _statistic_lines("All annotators", report, report["binary"], report)
    for index, pair in enumerate(report["pairs"]):
        binary = report["binary"] and report["binary"]["pairs"][index]
        title = " and ".join(pair["annotators"])
        lines += (
            _statistic_lines(title, pair, binary, report)
            if pair["n"]
            else ["", f"{title}: no item in common."]
        )
    if report["binary"]:
        lines += ["", f"Aligned means {', '.join(report['aligned_labels'])}."]
    return "\n".join(lines)


def _statistic_lines(
    title: str, part: Mapping[str, Any], binary: Mapping[str, Any] | None, report: Mapping[str, Any]
) -> list[str]:
    unfit = NEED_ORDER if report.get("is_nominal") else ()
    rows = [
        (meaning.title, in_words(key, part[key]))
        for key, meaning in MEANINGS.items()
        if key in part and key not in ("per_label", "confusion", "binary", *unfit)
    ]
    rows += [
        (f"Agreement on {label}", in_words("per_label", part["per_label"][label]))
        for label in report["scale"]
    ]
    if binary:
        key = "kappa" if "kappa" in binary else "alpha_nominal"
        rows.append((f"Aligned or not, {key.partition('_')[0]}", in_words(key, binary[key])))
    width = max(len(name) for name, _ in rows)
    return ["", title, *(f"  {name:<{width}}  {text}" for name, text in rows)]
