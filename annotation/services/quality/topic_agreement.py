"""Agreement in a campaign of topics or sources, on the whole answer and on each choice in it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import combinations
from typing import Any

from alignment_engine.evaluation.set_agreement import set_agreement
from alignment_engine.evaluation.tables import as_text
from annotation.models import Assignment, Campaign
from annotation.services.labelling import labels

Answer = frozenset[str]


def report(campaign: Campaign) -> dict[str, Any]:
    """From the labels given before seeing any other. "choices" treats each topic as a yes-or-no question."""
    given = Assignment.objects.counted().filter(campaign=campaign).exclude(blind_label="").order_by("pair_id")
    by_pair: dict[int, dict[str, Answer]] = defaultdict(dict)
    for pair_id, name, label in given.values_list("pair_id", "annotator__username", "blind_label").iterator():
        by_pair[pair_id][name] = frozenset(labels.decode(campaign, label))
    items = list(by_pair.values())
    shared = [item for item in items if len(item) > 1]
    questions: dict[str, Callable[[Answer], bool]] = {"Has a source": bool}
    if campaign.task == Campaign.Task.TOPICS:
        questions = {topic: frozenset([topic]).issubset for topic in campaign.task_options["topics"]}
    choices = []
    for choice, holds in questions.items():
        answers = [{name: holds(answer) for name, answer in item.items()} for item in shared]
        team = set_agreement(answers, by_pair=False)
        chosen = sum(sum(item.values()) for item in answers)
        kept = {key: team[key] for key in ("raw_agreement", "fleiss_kappa", "alpha_nominal")}
        choices.append({"choice": choice, "chosen": chosen, **kept})
    compared = [both for item in shared for both in combinations(item.values(), 2)]
    partly = sum(a == b or not a.isdisjoint(b) for a, b in compared)
    confused = Counter(tuple(sorted((x, y))) for a, b in compared for x in a - b for y in b - a)
    return {
        "campaign": campaign.name,
        "task": campaign.task,
        "items": len(items),
        "judgments": sum(map(len, items)),
        **set_agreement(items),
        "partial_agreement": partly / len(compared) if compared else None,
        "choices": choices,
        "confused": [
            {"topics": list(topics), "count": count}
            for topics, count in sorted(confused.items(), key=lambda entry: (-entry[1], entry[0]))[:10]
            if campaign.task == Campaign.Task.TOPICS
        ],
    }


def describe(report: dict[str, Any]) -> str:
    """The report for a terminal."""
    if not report["n"]:
        return report["alpha_nominal"]["reason"]

    def table(columns: list[str], rows: list[list[Any]]) -> str:
        return as_text(columns, (dict(zip(columns, map(_shown, row), strict=True)) for row in rows))

    team = [["Raw agreement", report["raw_agreement"]], ["Fleiss's kappa", report["fleiss_kappa"]]]
    team.append(["Krippendorff's alpha", report["alpha_nominal"]])
    pairs = [[" and ".join(row["annotators"]), row["n"], row["kappa"]] for row in report["pairs"]]
    choices = [[row["choice"], row["chosen"], row["fleiss_kappa"]] for row in report["choices"]]
    return "\n\n".join(
        [
            f"{report['n']:,} segments have two answers or more. Answers agree when they list the same "
            f"{report['task']}, and {report['partial_agreement']:.0%} agree at least in part.",
            table(["Team", "Value (95% interval)"], team),
            table(["Annotators", "Segments", "Cohen's kappa"], pairs),
            table(["Choice", "Chosen", "Fleiss's kappa"], choices),
        ]
    )


def _shown(cell: Any) -> Any:
    if not isinstance(cell, dict):
        return cell
    if cell["value"] is None:
        return f"undefined: {cell['reason']}"
    return f"{cell['value']:.3f}" + (
        "" if cell["low"] is None else f" ({cell['low']:.3f} to {cell['high']:.3f})"
    )
