"""The table from which an admin approves a crowd's submissions on the platform."""

import csv
import io
from typing import Any

from annotation.models import Campaign, CrowdMember, Participant
from annotation.services.agreement import annotators

COLUMNS = (
    *("platform_id", "study_id", "session_id", "is_signed", "annotator", "outcome", "code"),
    *("arrived", "finished", "minutes", "quota", "labelled", "skipped", "seconds_per_judgment"),
    *("checks_answered", "checks_correct", "check_accuracy", "is_set_aside"),
)


def rows(campaign: Campaign) -> list[dict[str, Any]]:
    """A row of `COLUMNS` for each person who answered the consent page, in order of arrival."""
    totals = {participant.annotator_id: participant for participant in campaign.participants.all()}
    checks = annotators.check_answers(campaign)
    members = CrowdMember.objects.filter(crowd__campaign=campaign).select_related("user").defer("consent")
    return [
        _row(member, totals.get(member.user_id or 0, Participant()), checks.get(member.user_id or 0, []))
        for member in members.order_by("pk")
    ]


def _row(member: CrowdMember, totals: Participant, checks: list[Any]) -> dict[str, Any]:
    correct = sum(answer["label"] == answer["expected"] for answer in checks)
    return {
        "platform_id": member.platform_id,
        "study_id": member.study_id,
        "session_id": member.session_id,
        "is_signed": member.is_signed,
        "annotator": member.user.username if member.user else None,
        "outcome": member.outcome or "unfinished",
        "code": member.code,
        "arrived": member.arrived.isoformat(timespec="seconds"),
        "finished": member.finished and member.finished.isoformat(timespec="seconds"),
        "minutes": member.finished and round((member.finished - member.arrived).total_seconds() / 60, 1),
        "quota": member.quota,
        "labelled": totals.labelled,
        "skipped": totals.skipped,
        "seconds_per_judgment": round(totals.seconds / totals.timed, 1) if totals.timed else None,
        "checks_answered": len(checks),
        "checks_correct": correct,
        "check_accuracy": round(correct / len(checks), 3) if checks else None,
        "is_set_aside": totals.is_set_aside,
    }


def as_csv(table: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(table)
    return text.getvalue()
