"""Agreement on tags and on spans, apart from that on the labels that they go with."""

from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models.functions import Length

from alignment_engine.agreement.sets import set_agreement
from alignment_engine.agreement.spans import Span, span_agreement
from annotation.services.task_types import marks, tags
from annotation.services.task_types.agreement_tables import text_table
from annotation.services.task_types.base import TaskType


def measure(task: TaskType, names: Mapping[str, str]) -> dict[str, Any]:
    """A report's "tags" and "spans", on the marks that came with blind labels, whatever those labels were."""
    if not (kinds := marks.kinds(task.campaign)):
        return {}
    lengths = Length("pair__segment_a__text"), Length("pair__segment_b__text")
    rows = task.blind_assignments().filter(blind_marks__isnull=False)
    found = rows.values_list("pair_id", *lengths, "annotator__username", "blind_marks").iterator(5000)
    tagged, spanned = [], []
    for (_, length_a, length_b), group in groupby(found, itemgetter(0, 1, 2)):
        given = {names.get(name, name): own for *_, name, own in group}
        tagged.append({name: own["tags"] for name, own in given.items() if "tags" in own})
        spans = {name: _in_one_text(own, length_a) for name, own in given.items() if "spans" in own}
        spanned.append((length_a + length_b, spans))
    report: dict[str, Any] = {}
    if "tags" in kinds:
        report["tags"] = [_on_tag(tag, tagged) for tag in tags.of(task.campaign)]
    if "spans" in kinds:
        report["spans"] = span_agreement(spanned)
    return report


def _in_one_text(own: marks.Marks, length_a: int) -> list[Span]:
    """As if side b followed side a."""
    later = [(start + length_a, end + length_a) for start, end in marks.on_side(own, "b")]
    return marks.on_side(own, "a") + later


def _on_tag(tag: str, items: list[dict[str, list[str]]]) -> dict[str, Any]:
    replies = [{name: tag in chosen for name, chosen in item.items()} for item in items if len(item) > 1]
    team = set_agreement(replies, by_pair=False)
    figures = {key: team[key] for key in ("n", "raw_agreement", "fleiss_kappa", "alpha_nominal")}
    return {"tag": tag, "chosen": sum(sum(reply.values()) for reply in replies), **figures}


def tables(report: Mapping[str, Any]) -> list[str]:
    """The same for a terminal."""
    found = []
    if report.get("tags"):
        rows = [[r["tag"], r["n"], r["chosen"], r["alpha_nominal"]] for r in report["tags"]]
        found.append(text_table(["Tag", "Pairs", "Chosen", "Krippendorff's alpha"], rows))
    if report.get("spans"):
        rows = [
            [" and ".join(r["annotators"]), r["n"], r["span_f1"], r["span_kappa"], r["one_only"]]
            for r in report["spans"]
        ]
        found.append(
            text_table(["Spans", "Both marked", "Character F1", "Character kappa", "Only one"], rows)
        )
    return found
