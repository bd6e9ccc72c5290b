"""The facts of a study in words, tables and charts, for the report and the data card."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from alignment_engine.agreement.wording import MEANINGS, figure
from alignment_engine.writers import markup
from alignment_engine.writers.cells import utf8
from alignment_engine.writers.dataset import Dataset, File
from alignment_engine.writers.markup import Bar, Chart, Part, ReportTable, Section

Study = Mapping[str, Any]

NOT_NEGATIVES = (
    "Unjudged pairs are not negatives: a pair that is absent from the gold was not judged or not settled, "
    "and may well be aligned."
)

_POLICIES = {
    "unanimous": "A label that all of a pair's annotators gave is gold. The rest go to an adjudicator.",
    "majority": "A label that most of a pair's annotators gave is gold. The rest go to an adjudicator.",
    "adjudicated": "Every pair goes to an adjudicator.",
}
_ORDERS = {
    "bands": "Pairs were labelled band by band, from the highest scores down.",
    "adaptive": "Pairs were labelled in an adaptive order, refitted on the labels so far.",
}
_ORIGINS = {
    "band": "From a score band",
    "adaptive": "By the adaptive order",
    "audit": "At random, for an audit",
    "person": "Added by an annotator",
    "list": "From a given list",
}
_MAX_ANNOTATOR_PAIRS = 30


def report_files(dataset: Dataset) -> Iterator[File]:
    """The report as a page and as LaTeX, with each table and figure also in a file of its own."""
    sections = study_sections(dataset.study)
    yield "report.html", [utf8(markup.as_html(dataset.title, sections))]
    yield "report.tex", [utf8(markup.as_latex(dataset.title, sections))]
    yield "report.json", [utf8(json.dumps(dataset.study, ensure_ascii=False, indent=2) + "\n")]
    for part in (part for section in sections for part in section.parts):
        if isinstance(part, ReportTable):
            yield f"tables/{part.name}.tex", [utf8(markup.latex_table(part) + "\n")]
        elif isinstance(part, Chart):
            yield f"figures/{part.name}.svg", [utf8(markup.as_svg(part) + "\n")]


def study_sections(study: Study) -> list[Section]:
    writers = {
        "Summary": _summary,
        "Corpus": _corpus,
        "Method": _method,
        "Gold": _gold,
        "Agreement": _agreement,
        "Time spent": _effort,
        "Recall and limits": _limits,
        "Release and licence" if study.get("release") else "Licence": _release,
    }
    return [Section(title, parts) for title, write in writers.items() if (parts := list(write(study)))]


def _summary(study: Study) -> Iterator[Part]:
    campaign, labels = study["campaign"], study["labels"]
    aligned = campaign["scale"][campaign["aligned_from"] :]
    if study["corpus"]["description"]:
        yield study["corpus"]["description"]
    yield (
        f"The campaign “{campaign['name']}” has {_plural(sum(labels.values()), 'gold pair')}, of which "
        f"{sum(labels[label] for label in aligned):,} are aligned. The labels, lowest first, are "
        f"{', '.join(campaign['scale'])}. Aligned means {' or '.join(aligned)}."
    )
    if models := [person["name"] for person in study["annotators"] if person["is_model"]]:
        yield f"The judgments of {', '.join(models)} are model-labelled: no person made them."
    yield NOT_NEGATIVES


def _corpus(study: Study) -> Iterator[Part]:
    corpus = study["corpus"]
    modalities = corpus["modalities"]
    rows = [[name or "(none)", f"{n['documents']:,}", f"{n['segments']:,}"] for name, n in modalities.items()]
    yield (
        f"The corpus has {_plural(sum(n['segments'] for n in modalities.values()), 'segment')} in "
        f"{_plural(sum(n['documents'] for n in modalities.values()), 'document')} and "
        f"{_plural(corpus['groups'], 'group')}. Its language code is {corpus['language']}."
    )
    yield ReportTable("corpus", "The corpus", ["Modality", "Documents", "Segments"], rows)


def _method(study: Study) -> Iterator[Part]:
    campaign, run = study["campaign"], study["run"]
    annotators, share = _plural(campaign["overlap"], "annotator"), campaign["overlap_share"]
    overlap = f"A random {share:.0%} of the pairs went to {annotators}, and the rest to one."
    text = [
        _ORDERS[campaign["order"]] if run else "",
        f"Each pair went to {annotators}." if share == 1 else overlap,
        _POLICIES[campaign["policy"]],
        f"The guidelines were at version {campaign['guidelines_version']}.",
        "Shared words were highlighted." if campaign["highlight"] else "",
    ]
    yield " ".join(filter(None, text))
    if run:
        rows = [
            ["Method", " ".join(filter(None, [run["method"], run["model"]]))],
            ["Weight", run["weight"]],
            ["Metric", run["metric"]],
            ["Scope", ", ".join([run["scope"], *run["modalities"]])],
            ["Threshold", f"{run['threshold']:g}"],
            ["Most candidates per segment", str(run["per_segment"] or "no limit")],
            ["Fewest words in a segment", str(run["min_words"])],
            ["Seed", str(run["seed"])],
            ["Pairs in scope", f"{run['pairs']:,}"],
            ["Candidates", f"{run['candidates']:,}"],
        ]
        yield ReportTable("method", "How candidates were scored", ["Parameter", "Value"], rows)
    if study["origins"]:
        rows = [[_ORIGINS.get(origin, origin), f"{n:,}"] for origin, n in study["origins"].items()]
        yield ReportTable("sampling", "How the gold pairs were chosen", ["Chosen", "Pairs"], rows)


def _gold(study: Study) -> Iterator[Part]:
    scale, labels = study["campaign"]["scale"], study["labels"]
    if not (total := sum(labels.values())):
        yield "No pair has a gold label yet."
        return
    rows, yields = [], []
    for band in study["bands"]:
        counts = [band["labels"][label] for label in scale]
        candidates = "–" if band["candidates"] is None else f"{band['candidates']:,}"
        rows.append([band["band"] or "No band", candidates, *(f"{n:,}" for n in [sum(counts), *counts])])
        if band["band"] and sum(counts):
            share = sum(counts[study["campaign"]["aligned_from"] :]) / sum(counts)
            yields.append(Bar(band["band"], share, f"{share:.0%} of {sum(counts):,}"))
    candidates = f"{study['run']['candidates']:,}" if study["run"] else "–"
    rows.append(["All", candidates, f"{total:,}", *(f"{labels[label]:,}" for label in scale)])
    decided = [[how, f"{n:,}"] for how, n in study["decided_by"].items()]
    bars = [Bar(label, labels[label], f"{labels[label]:,}") for label in reversed(scale)]
    header = ["Band", "Candidates", "Gold", *scale]
    yield ReportTable("bands", "Gold pairs by band and label", header, rows)
    yield Chart("labels", "Gold pairs by label", bars, max(labels.values()))
    if yields:
        yield Chart("yield", "The share of each band's gold that is aligned", yields, 1)
    yield ReportTable("decisions", "How the gold was decided", ["Decided by", "Pairs"], decided)


def _agreement(study: Study) -> Iterator[Part]:
    report = study["agreement"]
    if not report["n"]:
        yield "No pair was labelled by two annotators, so agreement is not known."
        return
    rows, bars = [], []
    for key in ("raw_agreement", "fleiss_kappa", "alpha_nominal", "alpha_ordinal", "ac1"):
        title, statistic = MEANINGS[key].title, report[key]
        figures = (_interval_text(key, part[key]) for part in (report, report["binary"]))
        rows.append([title, *figures, f"{statistic['n']:,}"])
        if statistic["value"] is not None:
            bars.append(Bar(title, statistic["value"], figure(key, statistic["value"]), _interval(statistic)))
    kappas = ["kappa", "kappa_linear", "kappa_quadratic"]
    pairs = sorted((pair for pair in report["pairs"] if pair["n"]), key=lambda pair: -pair["n"])
    by_pair = [
        [", ".join(pair["annotators"]), f"{pair['n']:,}", *(_interval_text(key, pair[key]) for key in kappas)]
        for pair in pairs[:_MAX_ANNOTATOR_PAIRS]
    ]
    which = f", for the {len(by_pair)} that share most" if len(pairs) > len(by_pair) else ""
    yield (
        "Agreement uses each annotator's last label given before they saw anyone else's. Training pairs, "
        "check pairs, extra labels and labels that were set aside are left out. In brackets are 95% "
        "intervals, from a bootstrap over pairs."
    )
    yield ReportTable("agreement", "Agreement", ["Statistic", "All labels", "Aligned or not", "n"], rows)
    yield Chart("agreement", "Agreement on all labels, from 0 to 1", bars, 1)
    header = ["Annotators", "n", "Plain", "Linear", "Quadratic"]
    yield ReportTable("kappa", f"Cohen's kappa per pair of annotators{which}", header, by_pair)


def _effort(study: Study) -> Iterator[Part]:
    people = study["annotators"]
    if not people:
        return
    judgments, timed, seconds = (sum(p[key] for p in people) for key in ("judgments", "timed", "seconds"))
    text = f"{_plural(len(people), 'annotator')} made {_plural(judgments, 'judgment')}. "
    if timed:
        text += f"The {timed:,} that were timed took {seconds / 3600:,.2f} hours, "
        text += f"or {seconds / timed:.1f} seconds each. That leaves out training and adjudication."
    else:
        text += "None was timed, so the hours spent are not known."
    rows = [
        [p["name"], f"{p['judgments']:,}", f"{p['seconds'] / 3600:,.2f}" if p["timed"] else "–"]
        for p in people
    ]
    yield text
    yield ReportTable("hours", "Time spent", ["Annotator", "Judgments", "Hours"], rows)


def _recall(recall: dict[str, Any] | None) -> str:
    if not recall:
        return "Recall was not estimated, as no audit has enough labels. Aligned pairs may be missing."
    text = (
        "Estimated recall is {recall:.0%} (95% interval {low:.0%} to {high:.0%}). That is the share of all "
        "aligned pairs that had been found when {size:,} unjudged pairs were drawn for an audit, on "
        "{drawn:.10}. Of those, {judged:,} were judged and {aligned:,} of them aligned. "
    )
    if not recall["is_complete"]:
        text += "The audit is unfinished, so the estimate is provisional. "
    # The gold also holds what came after the draw, so the share alone would understate it.
    text += (
        "Aligned pairs found, gold or not yet: {found:,} before the draw and {found_since:,} since. "
        "Estimated to be still missing: {left:,} ({left_low:,} to {left_high:,}). {assumption}"
    )
    return text.format(**recall)


def _limits(study: Study) -> Iterator[Part]:
    yield _recall(study["recall"])
    if undecided := study["unsettled"]["open"] + study["unsettled"]["disputed"]:
        yield (
            f"{_plural(undecided, 'labelled pair')} stayed outside the gold: {study['unsettled']['open']:,} "
            f"lacked a further label, and {study['unsettled']['disputed']:,} lacked adjudication."
        )
    yield (
        "The gold is no random sample of all pairs, so its share of aligned pairs does not carry over to the "
        "corpus, and it favours methods like the one that chose the pairs. Evaluate on judged pairs only. "
        "TREC tools count every grade from 1 up as relevant, unless given a higher level, as with -l2."
    )


def _release(study: Study) -> Iterator[Part]:
    if not (release := study.get("release")):
        yield "No licence is stated. This is a working copy, and the labels may change."
        return
    yield f"Release {release['number']} was frozen on {release['created'][:10]}. {release['notes']}".strip()
    yield f"Licence: {release['licence']}" if release["licence"] else "No licence is stated."
    if release["citation"]:
        yield f"Cite as: {release['citation']}"


def _interval_text(key: str, statistic: Mapping[str, Any]) -> str:
    value, interval = figure(key, statistic["value"]), _interval(statistic)
    return f"{value} ({figure(key, interval[0])} to {figure(key, interval[1])})" if interval else value


def _interval(statistic: Mapping[str, Any]) -> tuple[float, float] | None:
    return None if statistic["low"] is None else (statistic["low"], statistic["high"])


def _plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
