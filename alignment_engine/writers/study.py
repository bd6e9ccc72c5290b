"""The facts of a study in words, tables and charts, for the report and the data card."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from alignment_engine.writers import markup, study_blocks
from alignment_engine.writers.cells import utf8
from alignment_engine.writers.dataset import Dataset, File, aligned_labels, json_file, label_names
from alignment_engine.writers.markup import Bar, Chart, Part, ReportTable, Section, plural
from alignment_engine.writers.study_team import agreement_parts, effort_parts

Study = Mapping[str, Any]

_NOT_NEGATIVES = (
    "Unjudged pairs are not negatives: a pair that is absent from the gold was not judged or not settled, "
    "and may well be aligned."
)
_NOT_EMPTY = "A segment that is absent from the gold was not judged or not settled, so its label is unknown."

_NOT_UNLINKED = (
    "A gold passage has no counterpart but those of its block, in the documents that it faces. A passage "
    "that is in no block was not judged or not settled, and may well have one."
)

_GOLD_MARKS = (
    "A gold pair's tags and evidence spans are the adjudicator's, where they set any. Otherwise they come "
    "from the annotators who gave the gold label: a tag needs more than half of them, and a character more "
    "than half of those who marked anything in its text. Offsets count code points."
)

_POLICIES = {
    "unanimous": "A label that all of a {item}'s annotators gave is gold. The rest go to an adjudicator.",
    "majority": "A label that most of a {item}'s annotators gave is gold. The rest go to an adjudicator.",
    "adjudicated": "Every {item} goes to an adjudicator.",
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
    "known": "For training or checks",
}


def report_files(dataset: Dataset) -> Iterator[File]:
    """The report as a page and as LaTeX, with each table and figure also in a file of its own."""
    sections = study_sections(dataset.study)
    yield "report.html", [utf8(markup.as_html(dataset.title, sections))]
    yield "report.tex", [utf8(markup.as_latex(dataset.title, sections))]
    yield "report.json", [json_file(dataset.study)]
    for part in (part for section in sections for part in section.parts):
        if isinstance(part, ReportTable):
            yield f"tables/{part.name}.tex", [utf8(markup.latex_table(part) + "\n")]
        elif isinstance(part, Chart):
            yield f"figures/{part.name}.svg", [utf8(markup.as_svg(part) + "\n")]


def study_sections(study: Study) -> list[Section]:
    writers: dict[str, Callable[[Study], Iterator[Part]]] = {
        "Summary": _summary,
        "Corpus": _corpus,
        "Method": _method,
        "Gold": _gold,
        "Agreement": lambda study: agreement_parts(study["agreement"], item_of(study)),
        "Time spent": effort_parts,
        "Recall and limits" if item_of(study) == "pair" else "Limits": _limits,
        "Release and licence" if study.get("release") else "Licence": _release,
    }
    return [Section(title, parts) for title, write in writers.items() if (parts := list(write(study)))]


def item_of(study: Study) -> str:
    """What gets one label."""
    return "passage" if "blocks" in study else "segment" if "choices" in study else "pair"


def about_labels(study: Study) -> str:
    if "choices" in study:
        return study["choices"]["description"]
    scale, aligned = label_names(study), " or ".join(aligned_labels(study))
    if "blocks" in study:
        return f"A block's grades, lowest first, are {', '.join(scale[1:])}. Aligned means {aligned}."
    order = ", lowest first," if study["campaign"]["scale"] else ", which have no order,"
    text = f"The labels{order} are {', '.join(scale)}." + (f" Aligned means {aligned}." if aligned else "")
    if sides := study.get("fixed_sides"):
        text += f" The sides are fixed, so a label holds one way only: side a is {sides['left']}."
        for side, name in (("a", sides["left_name"]), ("b", sides["right_name"])):
            text += f" Side {side} was shown as “{name}”." if name else ""
    return text


def caveat(study: Study) -> str:
    """What absence from the gold does not mean."""
    return {"pair": _NOT_NEGATIVES, "segment": _NOT_EMPTY, "passage": _NOT_UNLINKED}[item_of(study)]


def _summary(study: Study) -> Iterator[Part]:
    campaign, labels = study["campaign"], study.get("labels", {})
    size = plural(sum(study["decided_by"].values()), f"gold {item_of(study)}")
    if "choices" not in study and aligned_labels(study):
        aligned = sum(labels[label] for label in aligned_labels(study))
        size += f", of which {aligned:,} are aligned"
    if study["corpus"]["description"]:
        yield study["corpus"]["description"]
    yield f"The campaign “{campaign['name']}” has {size}. {about_labels(study)}"
    if models := [person["name"] for person in study["annotators"] if person["is_model"]]:
        yield f"The judgments of {', '.join(models)} are model-labelled: no person made them."
    if assisted := study.get("assisted"):
        yield (
            f"A model's suggestion was in view for {plural(assisted, 'judgment')}. Those count towards the "
            "gold, and not towards agreement."
        )
    yield caveat(study)


def _corpus(study: Study) -> Iterator[Part]:
    corpus = study["corpus"]
    modalities = corpus["modalities"]
    rows = [[name or "(none)", f"{n['documents']:,}", f"{n['segments']:,}"] for name, n in modalities.items()]
    yield (
        f"The corpus has {plural(sum(n['segments'] for n in modalities.values()), 'segment')} in "
        f"{plural(sum(n['documents'] for n in modalities.values()), 'document')} and "
        f"{plural(corpus['groups'], 'group')}. Its language code is {corpus['language']}."
        + (f" Its documents are in: {', '.join(corpus['languages'])}." if "languages" in corpus else "")
    )
    yield ReportTable("corpus", "The corpus", ["Modality", "Documents", "Segments"], rows)


def _neighbours(campaign: dict[str, Any]) -> str:
    if "neighbours" not in campaign:  # whole documents, or a release from before the setting
        return ""
    shown = "between its neighbours" if campaign["neighbours"] else "alone"
    if changed := campaign.get("neighbours_changed"):
        return f"From {changed}, the label page showed each passage {shown}. That changed during labelling."
    return f"The label page showed each passage {shown}."


def _method(study: Study) -> Iterator[Part]:
    campaign, run, item = study["campaign"], study["run"], item_of(study)
    annotators, share = plural(campaign["overlap"], "annotator"), campaign["overlap_share"]
    overlap = f"A random {share:.0%} of the {item}s went to {annotators}, and the rest to one."
    text = [
        _ORDERS[campaign["order"]] if run else "",
        study_blocks.method_text(study["blocks"]) if "blocks" in study else "",
        f"Each {item} went to {annotators}." if share == 1 else overlap,
        _POLICIES[campaign["policy"]].format(item=item),
        f"The guidelines were at version {campaign['guidelines_version']}.",
        "Shared words were highlighted." if campaign["highlight"] and "blocks" not in study else "",
        _neighbours(campaign),
    ]
    yield " ".join(filter(None, text))
    if campaign.get("question"):
        yield f"Annotators were asked: “{campaign['question']}”"
    if rows := [
        [one["name"], one["description"]] for one in campaign.get("labels", ()) if one["description"]
    ]:
        yield ReportTable("meanings", "The labels as they were described", ["Label", "Description"], rows)
    if run:
        rows = [
            ["Method", " ".join(filter(None, [run["method"], run["model"], run.get("scores_file")]))],
            ["Raw scores mapped to 0 and 1", " and ".join(f"{end:g}" for end in run.get("raw_range") or ())],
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
        filled = [row for row in rows if row[1]]
        yield ReportTable("method", "How candidates were scored", ["Parameter", "Value"], filled)
    if study["origins"] and "blocks" not in study:
        rows = [[_ORIGINS.get(origin, origin), f"{n:,}"] for origin, n in study["origins"].items()]
        yield ReportTable(
            "sampling", f"How the gold {item}s were chosen", ["Chosen", f"{item.title()}s"], rows
        )


def _gold(study: Study) -> Iterator[Part]:
    item, decided_by = item_of(study), study["decided_by"]
    if not decided_by:
        yield f"No {item} has a gold label yet."
        return
    if "blocks" in study:
        yield from study_blocks.gold_parts(study)
    else:
        yield from _choices(study["choices"]["counts"]) if "choices" in study else _grades(study)
    rows = [[how, f"{n:,}"] for how, n in decided_by.items()]
    yield ReportTable("decisions", "How the gold was decided", ["Decided by", f"{item.title()}s"], rows)
    if {"tags", "spans_a"} & set(study.get("extra_columns", ())):
        yield _GOLD_MARKS
    if known := decided_by.get("known"):
        yield (
            f"The gold includes {plural(known, item)} used for training or checks, marked as known. Each has "
            "the answer that was set for it."
        )


def _choices(counts: Mapping[str, int]) -> Iterator[Part]:
    rows = [[choice, f"{n:,}"] for choice, n in counts.items()]
    bars = [Bar(choice, n, f"{n:,}") for choice, n in counts.items()]
    yield ReportTable("labels", "Gold segments by answer", ["Answer", "Segments"], rows)
    yield Chart("labels", "Gold segments by answer", bars, max(counts.values()))


def _grades(study: Study) -> Iterator[Part]:
    scale, labels = label_names(study), study["labels"]
    total = sum(labels.values())
    rows, yields = [], []
    for band in study["bands"]:
        counts = [band["labels"][label] for label in scale]
        candidates = "–" if band["candidates"] is None else f"{band['candidates']:,}"
        rows.append([band["band"] or "No band", candidates, *(f"{n:,}" for n in [sum(counts), *counts])])
        if band["band"] and sum(counts) and (aligned := aligned_labels(study)):
            share = sum(band["labels"][label] for label in aligned) / sum(counts)
            yields.append(Bar(band["band"], share, f"{share:.0%} of {sum(counts):,}"))
    candidates = f"{study['run']['candidates']:,}" if study["run"] else "–"
    rows.append(["All", candidates, f"{total:,}", *(f"{labels[label]:,}" for label in scale)])
    bars = [Bar(label, labels[label], f"{labels[label]:,}") for label in reversed(scale)]
    header = ["Band", "Candidates", "Gold", *scale]
    yield ReportTable("bands", "Gold pairs by band and label", header, rows)
    yield Chart("labels", "Gold pairs by label", bars, max(labels.values()))
    if yields:
        yield Chart("yield", "The share of each band's gold that is aligned", yields, 1)


def _recall(recall: dict[str, Any] | None) -> str:
    if not recall:
        return "Recall was not estimated, as no audit has enough labels. Aligned pairs may be missing."
    text = (
        "Estimated recall is {recall:.0%} (95% interval {low:.0%} to {high:.0%}). That is the share of all "
        "aligned pairs that had been found when {size:,} unjudged pairs were drawn for an audit, on "
        "{drawn:.10}. Of those, {judged:,} were judged and {aligned:,} of them aligned. "
    )
    if recall.get("caution"):
        text += "{caution} "
    if not recall["is_complete"]:
        text += "The audit is unfinished, so the estimate is provisional. "
    # The gold also holds what came after the draw, so the share alone would understate it.
    text += (
        "Aligned pairs found, gold or not yet: {found:,} before the draw and {found_since:,} since. "
        "Estimated to be still missing: {left:,} ({left_low:,} to {left_high:,}). {assumption}"
    )
    return text.format(**recall)


def _limits(study: Study) -> Iterator[Part]:
    if item_of(study) == "pair" and aligned_labels(study):
        yield _recall(study["recall"])
    if earlier := study.get("earlier_runs"):
        yield (
            f"The campaign was extended, so some pairs come from {plural(len(earlier), 'earlier run')}. "
            "Each keeps the score and band that it came with."
        )
    if merged := study.get("merged"):
        yield f"It includes the work of {', '.join(merged)}, whose pairs keep their own scores and bands."
    yield from filter(None, map(study.get, ("unmerged", "outdated")))
    unsettled = study.get("unsettled", {})
    if undecided := sum(unsettled.values()):
        yield (
            f"{plural(undecided, f'labelled {item_of(study)}')} stayed outside the gold: "
            f"{unsettled['open']:,} lacked a further label, "
            f"and {unsettled['disputed']:,} lacked adjudication."
        )
    if "blocks" in study:
        yield study_blocks.limits_text(study)
        return
    if "choices" in study:
        yield "Segments were asked in reading order, so an unfinished gold is no random sample of the corpus."
        return
    yield (
        "The gold is no random sample of all pairs, so its share of aligned pairs does not carry over to the "
        "corpus, and it favours methods like the one that chose the pairs. Evaluate on judged pairs only. "
        "TREC tools count every aligned pair as relevant, unless given a higher level, as with -l2."
    )


def _release(study: Study) -> Iterator[Part]:
    if not (release := study.get("release")):
        yield "No licence is stated. This is a working copy, and the labels may change."
        return
    yield f"Release {release['number']} was frozen on {release['created'][:10]}. {release['notes']}".strip()
    yield f"Licence: {release['licence']}" if release["licence"] else "No licence is stated."
    if release["citation"]:
        yield f"Cite as: {release['citation']}"
