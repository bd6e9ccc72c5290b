"""An agreement report as the rows, matrices and plots that templates/agreement/report.html shows."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from alignment_engine.agreement.verdict import only_pair, statistic_of, verdict
from alignment_engine.agreement.wording import MEANINGS, figure
from annotation import charts

Report = dict[str, Any]

NO_BAND = "No band"
_MAX_LISTED_PAIRS = 100
_MAX_PLOTTED_PAIRS = 15
_MAX_MATRIX_LABELS = 12
_COHEN = ("kappa", "kappa_linear", "kappa_quadratic")
_TEAM = ("fleiss_kappa", "alpha_nominal", "alpha_ordinal", "ac1", "raw_agreement")
# On two labels, weights change nothing. Labels that have no order have no weights.
_WEIGHTED = ("kappa_linear", "kappa_quadratic", "alpha_ordinal")


def lay_out(report: Report, *, unit: str) -> dict[str, Any]:
    """Arrange a report for its template. `unit` is what was rated, in the plural."""
    is_graded = len(report["scale"]) > 2 and not report.get("is_nominal")
    binary = report["binary"] if len(report["scale"]) > 2 else None
    keys = [
        key
        for key in (*_COHEN, *_TEAM)
        if statistic_of(report, key) is not None and (is_graded or key not in _WEIGHTED)
    ]
    main = "alpha_ordinal" if is_graded and report["alpha_ordinal"]["value"] is not None else "alpha_nominal"
    pair = only_pair(report)
    return {
        "report": report,
        "unit": unit,
        "meanings": MEANINGS,
        "has_binary": bool(binary),
        "lead": lead(report, unit=unit),
        "raw_agreement": _cell(report, "raw_agreement"),
        "overall": [(MEANINGS[key], _cell(report, key), binary and _cell(binary, key)) for key in keys],
        "plot": _overall_plot(report, keys),
        "only_pair": pair["annotators"] if pair else None,
        "matrix": _matrix(report["scale"], (pair or report)["confusion"]),
        "binary_matrix": binary and _matrix(binary["scale"], binary["confusion"]),
        # PostgreSQL does not keep the order of a stored report's keys.
        "per_label": [(name, _formatted("per_label", report["per_label"][name])) for name in report["scale"]],
        "bands": _bands(report["bands"], keys, main, bool(binary)) if report.get("bands") else None,
        "pairs": _pairs(report, binary, _COHEN if is_graded else _COHEN[:1]),
    }


def lead(report: Report, *, unit: str) -> dict[str, Any]:
    """What templates/agreement/lead.html shows at the top of a report."""
    found = verdict(report, unit)
    return {"title": MEANINGS[found.key].title, **_formatted(found.key, found.statistic), **found._asdict()}


def _cell(part: Report, key: str) -> dict[str, Any] | None:
    statistic = statistic_of(part, key)
    return _formatted(key, statistic) if statistic else None


def _formatted(key: str, statistic: Mapping[str, Any]) -> dict[str, Any]:
    value, low, high = statistic["value"], statistic["low"], statistic["high"]
    return {
        "value": figure(key, value),
        "interval": "" if low is None else f"{figure(key, low)} to {figure(key, high)}",
        "n": statistic["n"],
        "reason": statistic["reason"],
    }


def _matrix(scale: Sequence[str], counts: Sequence[Sequence[int]]) -> dict[str, Any] | None:
    if len(scale) > _MAX_MATRIX_LABELS:
        return None
    largest = max(1, *map(max, counts))
    # The root keeps rare confusions visible beside one label that dominates.
    rows = [[(count, math.ceil(4 * math.sqrt(count / largest))) for count in row] for row in counts]
    return {"scale": scale, "rows": list(zip(scale, rows, strict=True))}


def _interval(name: str, statistic: Mapping[str, Any]) -> charts.Interval:
    return charts.Interval(name, statistic["value"], statistic["low"], statistic["high"])


def _overall_plot(report: Report, keys: list[str]) -> str:
    rows = [
        _interval(MEANINGS[key].title.replace("Krippendorff's alpha", "Alpha"), statistic)
        for key in keys
        if (statistic := statistic_of(report, key))
    ]
    return charts.intervals("Overall agreement", rows, "Value, with its 95% interval")


def _plot(title: str, key: str, parts: dict[str, Report]) -> str:
    rows = [_interval(name, part[key]) for name, part in parts.items()]
    return charts.intervals(title, rows, f"{MEANINGS[key].title}, with its 95% interval")


def _bands(bands: list[Report], keys: list[str], main: str, has_binary: bool) -> dict[str, Any]:
    named = {band["band"] or NO_BAND: band for band in bands if band["n"]}
    keys = [key for key in keys if key in ("kappa", "kappa_linear", "fleiss_kappa", main, "raw_agreement")]
    rows = [
        (name, [_cell(band, key) for key in keys] + [_cell(band["binary"], "alpha_nominal")] * has_binary)
        for name, band in named.items()
    ]
    return {
        "titles": [MEANINGS[key].title for key in keys] + ["Aligned or not, alpha"] * has_binary,
        "rows": rows,
        "plot": _plot("Agreement per band", main, named),
    }


def _pairs(report: Report, binary: Report | None, keys: Sequence[str]) -> dict[str, Any]:
    sharing = [index for index, pair in enumerate(report["pairs"]) if pair["n"]]
    shown = sorted(sorted(sharing, key=lambda index: -report["pairs"][index]["n"])[:_MAX_LISTED_PAIRS])
    rows = []
    for index in shown:
        pair = report["pairs"][index]
        cells = [_cell(pair, key) for key in (*keys, "raw_agreement")]
        cells += [_cell(binary["pairs"][index], "kappa")] if binary else []
        rows.append((*pair["annotators"], cells, _matrix(report["scale"], pair["confusion"])))
    plotted = {" · ".join(report["pairs"][i]["annotators"]): report["pairs"][i] for i in shown}
    return {
        "titles": [MEANINGS[key].title for key in (*keys, "raw_agreement")]
        + ["Aligned or not, kappa"] * bool(binary),
        "meanings": [MEANINGS[key] for key in keys],
        "rows": rows,
        "plot": 1 < len(plotted) <= _MAX_PLOTTED_PAIRS
        and _plot("Agreement per annotator pair", "kappa", plotted),
        "left_out": len(sharing) - len(shown),
        "apart": len(report["pairs"]) - len(sharing),
    }
