"""The facts of a study in words, tables and charts, for the report and the data card."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from alignment_engine.agreement.wording import MEANINGS, figure
from alignment_engine.writers.cells import utf8
from alignment_engine.writers.dataset import Dataset, File
from alignment_engine.writers.markup import Bar, Chart, Section, Table, as_html, as_latex, as_svg, latex_table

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
_MOST_ANNOTATOR_PAIRS = 30


def report_files(dataset: Dataset) -> Iterator[File]:
    """The report as a page and as LaTeX, with each table and figure also in a file of its own."""
    sections = study_sections(dataset.study)
    yield "report.html", [utf8(as_html(dataset.title, sections))]
    yield "report.tex", [utf8(as_latex(dataset.title, sections))]
    yield "report.json", [utf8(json.dumps(dataset.study, ensure_ascii=False, indent=2) + "\n")]
    for part in (part for section in sections for part in section.parts):
        if isinstance(part, Table):
            yield f"tables/{part.name}.tex", [utf8(latex_table(part) + "\n")]
        elif isinstance(part, Chart):
            yield f"figures/{part.name}.svg", [utf8(as_svg(part) + "\n")]


def study_sections(study: Study) -> list[Section]:
    parts = (_summary, _corpus, _method, _gold, _agreement, _effort, _limits, _release)
    return [section for part in parts if (section := part(study)).parts]


def _summary(study: Study) -> Section:
    campaign, labels = study["campaign"], study["labels"]
    aligned = campaign["scale"][campaign["aligned_from"] :]
    section = Section("Summary", [study["corpus"]["description"]] if study["corpus"]["description"] else [])
    section.parts.append(
        f"The campaign “{campaign['name']}” has {_count(sum(labels.values()), 'gold pair')}, of which "
        f"{sum(labels[label] for label in aligned):,} are aligned. The labels, lowest first, are "
        f"{', '.join(campaign['scale'])}. Aligned means {' or '.join(aligned)}."
    )
    if models := [person["name"] for person in study["annotators"] if person["is_model"]]:
        section.parts.append(f"The judgments of {', '.join(models)} are model-labelled: no person made them.")
    section.parts.append(NOT_NEGATIVES)
    return section


def _corpus(study: Study) -> Section:
    corpus = study["corpus"]
    kinds = corpus["modalities"]
    rows = [[name or "(none)", f"{n['documents']:,}", f"{n['segments']:,}"] for name, n in kinds.items()]
    text = (
        f"The corpus has {_count(sum(n['segments'] for n in kinds.values()), 'segment')} in "
        f"{_count(sum(n['documents'] for n in kinds.values()), 'document')} and "
        f"{_count(corpus['groups'], 'group')}. Its language code is {corpus['language']}."
    )
    return Section(
        "Corpus", [text, Table("corpus", "The corpus", ["Modality", "Documents", "Segments"], rows)]
    )


def _method(study: Study) -> Section:
    campaign, run = study["campaign"], study["run"]
    share = (
        "Each pair"
        if campaign["overlap_share"] == 1
        else f"A random {campaign['overlap_share']:.0%} of the pairs"
    )
    text = [
        _ORDERS[campaign["order"]] if run else "",
        f"{share} went to {_count(campaign['overlap'], 'annotator')}"
        + ("." if campaign["overlap_share"] == 1 else ", and the rest to one."),
        _POLICIES[campaign["policy"]],
        f"The guidelines were at version {campaign['guidelines_version']}.",
        "Shared words were highlighted." if campaign["highlight"] else "",
    ]
    section = Section("Method", [" ".join(filter(None, text))])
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
        section.parts.append(Table("method", "How candidates were scored", ["Parameter", "Value"], rows))
    if study["origins"]:
        rows = [[_ORIGINS.get(origin, origin), f"{n:,}"] for origin, n in study["origins"].items()]
        section.parts.append(Table("sampling", "How the gold pairs were chosen", ["Chosen", "Pairs"], rows))
    return section


def _gold(study: Study) -> Section:
    scale, labels = study["campaign"]["scale"], study["labels"]
    if not (total := sum(labels.values())):
        return Section("Gold", ["No pair has a gold label yet."])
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
    section = Section(
        "Gold",
        [
            Table("bands", "Gold pairs by band and label", ["Band", "Candidates", "Gold", *scale], rows),
            Chart("labels", "Gold pairs by label", bars, max(labels.values())),
            Table("decisions", "How the gold was decided", ["Decided by", "Pairs"], decided),
        ],
    )
    if yields:
        section.parts.insert(2, Chart("yield", "The share of each band's gold that is aligned", yields, 1))
    return section


def _agreement(study: Study) -> Section:
    report = study["agreement"]
    if not report["n"]:
        return Section("Agreement", ["No pair was labelled by two annotators, so agreement is not known."])
    keys = ["raw_agreement", "fleiss_kappa", "alpha_nominal", "alpha_ordinal", "ac1"]
    rows = [
        [
            MEANINGS[key].title,
            _shown(key, report[key]),
            _shown(key, report["binary"][key]),
            f"{report[key]['n']:,}",
        ]
        for key in keys
    ]
    bars = [
        Bar(MEANINGS[key].title, one["value"], figure(key, one["value"]), _interval(one))
        for key in keys
        if (one := report[key])["value"] is not None
    ]
    kappas = ["kappa", "kappa_linear", "kappa_quadratic"]
    pairs = sorted((pair for pair in report["pairs"] if pair["n"]), key=lambda pair: -pair["n"])
    by_pair = [
        [", ".join(pair["annotators"]), f"{pair['n']:,}", *(_shown(key, pair[key]) for key in kappas)]
        for pair in pairs[:_MOST_ANNOTATOR_PAIRS]
    ]
    which = f", for the {len(by_pair)} that share most" if len(pairs) > len(by_pair) else ""
    return Section(
        "Agreement",
        [
            "Agreement uses each annotator's last label given before they saw anyone else's. Training pairs, "
            "check pairs, extra labels and labels that were set aside are left out. In brackets are 95% "
            "intervals, from a bootstrap over pairs.",
            Table("agreement", "Agreement", ["Statistic", "All labels", "Aligned or not", "n"], rows),
            Chart("agreement", "Agreement on all labels, from 0 to 1", bars, 1),
            Table(
                "kappa",
                f"Cohen's kappa per pair of annotators{which}",
                ["Annotators", "n", "Plain", "Linear", "Quadratic"],
                by_pair,
            ),
        ],
    )


def _effort(study: Study) -> Section:
    people = study["annotators"]
    if not people:
        return Section("Time spent", [])
    judgments, timed, seconds = (sum(p[key] for p in people) for key in ("judgments", "timed", "seconds"))
    text = f"{_count(len(people), 'annotator')} made {_count(judgments, 'judgment')}. "
    if timed:
        text += f"The {timed:,} that were timed took {seconds / 3600:,.2f} hours, "
        text += f"or {seconds / timed:.1f} seconds each. That leaves out training and adjudication."
    else:
        text += "None was timed, so the hours spent are not known."
    rows = [
        [p["name"], f"{p['judgments']:,}", f"{p['seconds'] / 3600:,.2f}" if p["timed"] else "–"]
        for p in people
    ]
    return Section(
        "Time spent", [text, Table("hours", "Time spent", ["Annotator", "Judgments", "Hours"], rows)]
    )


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


def _limits(study: Study) -> Section:
    parts: list[str | Table | Chart] = [_recall(study["recall"])]
    if unsettled := study["unsettled"]["open"] + study["unsettled"]["disputed"]:
        parts.append(
            f"{_count(unsettled, 'labelled pair')} stayed outside the gold: {study['unsettled']['open']:,} "
            f"lacked a further label, and {study['unsettled']['disputed']:,} lacked adjudication."
        )
    parts.append(
        "The gold is no random sample of all pairs, so its share of aligned pairs does not carry over to the "
        "corpus, and it favours methods like the one that chose the pairs. Evaluate on judged pairs only. "
        "TREC tools count every grade from 1 up as relevant, unless given a higher level, as with -l2."
    )
    return Section("Recall and limits", parts)


def _release(study: Study) -> Section:
    if not (release := study.get("release")):
        return Section(
            "Licence", ["No licence is stated. This is a working copy, and the labels may change."]
        )
    parts: list[str | Table | Chart] = [
        f"Release {release['number']} was frozen on {release['created'][:10]}. {release['notes']}".strip(),
        f"Licence: {release['licence']}" if release["licence"] else "No licence is stated.",
    ]
    if release["citation"]:
        parts.append(f"Cite as: {release['citation']}")
    return Section("Release and licence", parts)


def _shown(key: str, statistic: Mapping[str, Any]) -> str:
    value, interval = figure(key, statistic["value"]), _interval(statistic)
    return f"{value} ({figure(key, interval[0])} to {figure(key, interval[1])})" if interval else value


def _interval(statistic: Mapping[str, Any]) -> tuple[float, float] | None:
    return None if statistic["low"] is None else (statistic["low"], statistic["high"])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
