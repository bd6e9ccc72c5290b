"""A release's tables and facts as exports give them: the frozen ones, and what the first format left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, cast

from alignment_engine.writers.dataset import Row
from annotation.models import Release
from annotation.services import task_types
from annotation.services.exports import export_rows, releases
from annotation.services.task_types.choices import Choices


def rows(release: Release, table: str) -> Iterator[Row]:
    frozen = releases.rows(release, table)
    if table == "gold":
        return _with_model_marks(release, frozen)
    if release.format_version > Release.FIRST_FORMAT:
        return frozen
    if table == "segments":
        return chain(frozen, _missing_segments(release))
    return _with_grades(release, frozen) if table == "judgments" else frozen


def study(release: Release) -> dict[str, Any]:
    frozen = releases.study(release)
    return frozen if "annotators" in frozen else frozen | _facts_from_rows(release)


def _missing_segments(release: Release) -> Iterator[Row]:
    """A segment's text never changes, so the corpus still has them as they were."""
    if missing := releases.missing_ids(release):
        yield from (row for _, row in export_rows.segments(release.corpus) if row["segment_id"] in missing)


def _with_model_marks(release: Release, gold: Iterator[Row]) -> Iterator[Row]:
    """Version 0.1 marked only the judgments of models' accounts, and not the gold that they made."""
    voted = None
    for row in gold:
        if "by_model" not in row:
            if voted is None:
                judgments = releases.rows(release, "judgments")
                voted = {
                    (j["segment_a"], j["segment_b"]) for j in judgments if j["by_model"] and j["counted"]
                }
            is_voted = row["decided_by"] != "adjudication" and (row["segment_a"], row["segment_b"]) in voted
            row = {**row, "by_model": is_voted}
        yield row


def _with_grades(release: Release, judgments: Iterator[Row]) -> Iterator[Row]:
    rules = releases.study(release)["campaign"]
    for row in judgments:
        yield {**row, **export_rows.grade_columns(row["label"], rules["scale"], rules["aligned_from"])}


def _facts_from_rows(release: Release) -> dict[str, Any]:
    """The first format froze no figures where labels are lists, so they are counted from its rows."""
    gold = list(releases.rows(release, "gold"))
    people: dict[str, dict[str, Any]] = {}
    answers: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    for row in releases.rows(release, "judgments"):
        if row["standing"] == "set_aside":
            continue
        name = row["annotator"]
        person = people.setdefault(
            name, {"name": name, "judgments": 0, "timed": 0, "seconds": 0, "is_model": row["by_model"]}
        )
        person["judgments"] += 1
        person["timed"] += row["seconds"] is not None
        person["seconds"] += row["seconds"] or 0
        if row["counted"] and row["blind_label"] is not None:
            answers[row["segment_a"]][name] = frozenset(row["blind_label"])
    task = cast(Choices, task_types.of(release.campaign))
    return {
        **task.study_facts((row["label"], 1) for row in gold),
        "run": None,
        "decided_by": Counter(row["decided_by"] for row in gold),
        "origins": Counter(row["origin"] for row in gold),
        "annotators": list(people.values()),
        "agreement": task.whole_answer_agreement(list(answers.values())),
    }
