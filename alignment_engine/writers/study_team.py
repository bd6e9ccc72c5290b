"""The parts of a study's report that are about its annotators: how well they agreed, and their time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from alignment_engine.agreement.blocks import MEASURES, measures_in
from alignment_engine.agreement.wording import MEANINGS, figure
from alignment_engine.writers.markup import Bar, Chart, Part, ReportTable, plural

_MAX_ANNOTATOR_PAIRS = 30


def agreement_parts(report: Mapping[str, Any], item: str) -> Iterator[Part]:
    """`item` is what gets one label. Only a report on grades has a `binary` part, and weighted statistics."""
    if not report["n"]:
        yield f"No {item} was labelled by two annotators, so agreement is not known."
        return
    yield (
        "Agreement uses each annotator's last label given before they saw anyone else's. Answers in training "
        "and to checks, extra labels and labels that were set aside are left out. In brackets are 95% "
        f"intervals, from a bootstrap over {item}s."
    )
    if "with_suggestions" in report:
        yield from block_agreement_parts(report["pairs"])
        yield from _suggestion_parts(report)
        return
    statistics = ["raw_agreement", "fleiss_kappa", "alpha_nominal"]
    columns, kappas = {"All labels": report}, {"Plain": "kappa"}
    if report.get("is_nominal"):
        statistics.append("ac1")
        columns |= {"Aligned or not": report["binary"]} if report["binary"] else {}
    elif "binary" in report:
        statistics += ["alpha_ordinal", "ac1"]
        columns["Aligned or not"] = report["binary"]
        kappas |= {"Linear": "kappa_linear", "Quadratic": "kappa_quadratic"}
    rows, bars = [], []
    for key in statistics:
        title, statistic = MEANINGS[key].title, report[key]
        figures = (_interval_text(key, part[key]) for part in columns.values())
        rows.append([title, *figures, f"{statistic['n']:,}"])
        if statistic["value"] is not None:
            bars.append(Bar(title, statistic["value"], figure(key, statistic["value"]), _interval(statistic)))
    if "binary" not in report:
        yield "Two labels agree only when they list the same choices."
    yield ReportTable("agreement", "Agreement", ["Statistic", *columns, "n"], rows)
    yield Chart("agreement", "Agreement on all labels, from 0 to 1", bars, 1)
    yield _pairs_table("kappa", "Cohen's kappa", report["pairs"], kappas)
    yield from block_agreement_parts(report["pairs"])
    if report.get("tags"):
        rows = [
            [r["tag"], f"{r['n']:,}", f"{r['chosen']:,}", _interval_text("alpha", r["alpha_nominal"])]
            for r in report["tags"]
        ]
        yield ReportTable("tags", "Agreement on tags", ["Tag", "n", "Chosen", "Krippendorff's alpha"], rows)
    if any(pair["n"] for pair in report.get("spans", ())):
        measures = {"Character F1": "span_f1", "Character kappa": "span_kappa", "Any overlap": "span_overlap"}
        yield _pairs_table("spans", "Agreement on evidence spans", report["spans"], measures)


def block_agreement_parts(pairs: Sequence[Mapping[str, Any]]) -> Iterator[Part]:
    """Nothing, unless these pairs of annotators have the measures of blocks."""
    if pairs and (keys := measures_in(pairs[0])):
        yield (
            "Link F1 gives credit for partial overlap. Two blocks match strictly when they are equal, and "
            "laxly when they share a link. Segments of one block are resampled together."
        )
        yield _pairs_table("blocks", "Agreement on links", pairs, {MEASURES[key]: key for key in keys})


def _suggestion_parts(report: Mapping[str, Any]) -> Iterator[Part]:
    shown, unshown = report["with_suggestions"], report["without_suggestions"]
    if not shown["n"]:
        yield "No suggestion was shown on these passages."
        return
    yield (
        f"People who see the same suggestion agree more. One was shown on {shown['n']:,} of these "
        f"{report['n']:,} passages. In all, annotators accepted {report['suggestions']['accepted']:,} "
        f"suggestions and changed {report['suggestions']['changed']:,}."
    )
    for word, part in (("with", shown), ("without", unshown)) if unshown["n"] else ():
        columns = {MEASURES[key]: key for key in measures_in(part["pairs"][0])}
        yield _pairs_table(f"{word}-suggestions", f"Agreement {word} suggestions", part["pairs"], columns)


def _pairs_table(
    name: str, title: str, pairs: Sequence[Mapping[str, Any]], columns: Mapping[str, str]
) -> ReportTable:
    pairs = sorted((pair for pair in pairs if pair["n"]), key=lambda pair: -pair["n"])
    rows = [
        [
            ", ".join(pair["annotators"]),
            f"{pair['n']:,}",
            *(_interval_text(key, pair[key]) for key in columns.values()),
        ]
        for pair in pairs[:_MAX_ANNOTATOR_PAIRS]
    ]
    which = f", for the {len(rows)} that share most" if len(pairs) > len(rows) else ""
    return ReportTable(name, f"{title} per pair of annotators{which}", ["Annotators", "n", *columns], rows)


def effort_parts(study: Mapping[str, Any]) -> Iterator[Part]:
    people = study["annotators"]
    if not people:
        return
    judgments, timed, seconds = (sum(p[key] for p in people) for key in ("judgments", "timed", "seconds"))
    text = f"{plural(len(people), 'annotator')} made {plural(judgments, 'judgment')}. "
    if checks := study.get("check_answers"):
        text += f"Apart from those, they answered {plural(checks, 'hidden check')}. "
    if timed:
        text += f"The {timed:,} answers that were timed took {seconds / 3600:,.2f} hours, "
        text += f"or {seconds / timed:.1f} seconds each. That leaves out training and adjudication."
    else:
        text += "None was timed, so the hours spent are not known."
    rows = [
        [p["name"], f"{p['judgments']:,}", f"{p['seconds'] / 3600:,.2f}" if p["timed"] else "–"]
        for p in people
    ]
    yield text
    yield ReportTable("hours", "Time spent", ["Annotator", "Judgments", "Hours"], rows)


def _interval_text(key: str, statistic: Mapping[str, Any]) -> str:
    value, interval = figure(key, statistic["value"]), _interval(statistic)
    return f"{value} ({figure(key, interval[0])} to {figure(key, interval[1])})" if interval else value


def _interval(statistic: Mapping[str, Any]) -> tuple[float, float] | None:
    return None if statistic["low"] is None else (statistic["low"], statistic["high"])
