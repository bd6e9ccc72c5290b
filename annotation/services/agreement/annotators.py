"""How each annotator is doing: pace, checks, agreement with the others, and drift."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count, F, QuerySet

from annotation.models import Assignment, Campaign, Judgment, Pair, Participant, User
from annotation.services import task_types
from annotation.services.agreement import matrices
from annotation.services.campaigns import team
from annotation.services.db import bulk
from annotation.services.training import checks, training

RECENT_LABELS = 500  # labels behind the agreement in the team's table
PROFILE_LABELS = 20_000  # labels behind one person's agreement and drift
_MIN_PERIOD_LABELS, _MAX_PERIODS = 25, 12


class ComparedLabel(NamedTuple):
    """A label on a pair of work, and the counted labels of the others."""

    assignment: int
    label: str
    others: list[str]


def summaries(campaign: Campaign) -> list[dict[str, Any]]:
    answers = check_answers(campaign)
    return [
        _summary(campaign, user, answers[user.pk], _compared_labels(campaign, user, RECENT_LABELS))
        for user in team.members(campaign).order_by("username")
    ]


def profile(campaign: Campaign, annotator: User) -> dict[str, Any]:
    given = _compared_labels(campaign, annotator, PROFILE_LABELS)
    answers = check_answers(campaign)[annotator.pk]
    cells = _cells(given)
    task = task_types.of(campaign)
    names = task.label_scheme.names
    return {
        **_summary(campaign, annotator, answers, given),
        "mix": _label_shares(campaign, annotator, cells) if names else [],
        "matrix": matrices.matrix(cells, names, names) if names else None,
        "drift": _drift(campaign, given, answers),
        "missed_checks": [
            {
                "segment_a": answer["key_a"],
                "segment_b": answer["key_b"] or answer["key_a"],
                "label": task.decode(answer["label"]),
                "expected": task.decode(answer["expected"]),
            }
            for answer in answers
            if answer["label"] != answer["expected"]
        ],
    }


def _summary(
    campaign: Campaign, user: User, answers: list[Any], given: list[ComparedLabel]
) -> dict[str, Any]:
    totals = campaign.participants.filter(annotator=user).first() or Participant()
    correct = sum(answer["label"] == answer["expected"] for answer in answers)
    return {
        "annotator": user.username,
        "is_model": user.is_model,
        "is_set_aside": totals.is_set_aside,
        "labelled": totals.judgments,
        "skipped": totals.skipped,
        "seconds_per_judgment": totals.seconds / totals.timed if totals.timed else None,
        "training": training.round_of(campaign, user.pk).summary(),
        "checks": {
            "answered": len(answers),
            "correct": correct,
            "accuracy": correct / len(answers) if answers else None,
            "unseen": checks.unseen(campaign, user.pk).count(),
        },
        "agreement": matrices.on_labels(_cells(given), task_types.of(campaign).label_scheme),
    }


def check_answers(campaign: Campaign) -> dict[int, list[Any]]:
    check_pairs = list(training.active(campaign, Pair.Purpose.CHECK).values_list("pair", flat=True))
    rows = Assignment.objects.filter(pair__in=check_pairs, state=Assignment.State.LABELLED).values(
        "pk",
        "annotator",
        "label",
        expected=F("pair__known_answer__label"),
        key_a=F("pair__segment_a__key"),
        key_b=F("pair__segment_b__key"),
    )
    found = defaultdict(list)
    for row in rows.order_by("pk"):
        found[row["annotator"]].append(row)
    return found


def _own_work(campaign: Campaign, annotator: User) -> QuerySet[Assignment]:
    known = list(campaign.known_answers.values_list("pair", flat=True))
    own = Assignment.objects.filter(campaign=campaign, annotator=annotator, state=Assignment.State.LABELLED)
    return own.exclude(pair__in=known)


def _compared_labels(campaign: Campaign, annotator: User, most: int) -> list[ComparedLabel]:
    """Their latest labels, oldest first. As in kappa, a change made after seeing the others' is ignored."""
    own = list(_own_work(campaign, annotator).order_by("-pk").values_list("pk", "pair", "blind_label")[:most])
    others = defaultdict(list)
    for some in bulk.chunks(pair for _, pair, _ in own):
        rows = Assignment.objects.counted().filter(pair__in=some)
        for pair, who, label in rows.values_list("pair", "annotator", "blind_label"):
            if who != annotator.pk and label:
                others[pair].append(label)
    return [ComparedLabel(pk, label, others[pair]) for pk, pair, label in reversed(own) if label]


def _cells(given: Sequence[ComparedLabel]) -> matrices.Cells:
    return Counter((own.label, other) for own in given for other in own.others)


def _label_shares(campaign: Campaign, annotator: User, cells: matrices.Cells) -> list[dict[str, Any]]:
    """People get different pairs, so only the shares on shared pairs can be compared."""
    counts = dict(_own_work(campaign, annotator).values_list("label").annotate(Count("pk")))

    def on_shared(side: int, label: str) -> float | None:
        return sum(n for cell, n in cells.items() if cell[side] == label) / cells.total() if cells else None

    return [
        {
            "label": label,
            "count": counts.get(label, 0),
            "share": counts.get(label, 0) / sum(counts.values()) if counts else None,
            "own_on_shared": on_shared(0, label),
            "others_on_shared": on_shared(1, label),
        }
        for label in campaign.scheme.names
    ]


def _drift(campaign: Campaign, given: list[ComparedLabel], answers: list[Any]) -> list[dict[str, Any]]:
    """The same figures for each stretch of their work, in the order in which they got it."""
    count = min(max(len(given) // _MIN_PERIOD_LABELS, 1), _MAX_PERIODS) if given else 0
    aligned = task_types.of(campaign).label_scheme.aligned_labels
    found, after = [], 0
    for number in range(count):
        end = len(given) * (number + 1) // count
        part = given[len(given) * number // count : end]
        cells = _cells(part)
        # A few hundred times give the median well enough.
        timed = [own.assignment for own in part[:: len(part) // bulk.CHUNK_SIZE + 1]]
        first = list(
            Judgment.objects.filter(assignment__in=timed, revision=1).values_list("created", "seconds")
        )
        seconds = [value for _, value in first if value is not None]
        until = part[-1].assignment if number < count - 1 else float("inf")
        right = [a["label"] == a["expected"] for a in answers if after < a["pk"] <= until]
        after = part[-1].assignment
        leaning = sum(n * ((a in aligned) - (b in aligned)) for (a, b), n in cells.items())
        found.append(
            {
                "labels": end,
                "until": max(created for created, _ in first).isoformat(),
                "median_seconds": median(seconds) if seconds else None,
                "aligned": sum(own.label in aligned for own in part) / len(part) if aligned else None,
                "agreement": matrices.agreement(cells)["raw"],
                "leaning": leaning / cells.total() if cells and aligned else None,
                "check_accuracy": sum(right) / len(right) if right else None,
            }
        )
    return found
