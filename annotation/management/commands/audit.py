from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import Refused
from annotation.management import base
from annotation.models import Job
from annotation.services.campaigns import campaigns
from annotation.services.ordering import audits


class Command(base.Command):
    help = "Estimate a campaign's recall, or add the random sample that this needs."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign")
        change = parser.add_mutually_exclusive_group()
        change.add_argument(
            "--draw",
            type=int,
            nargs="?",
            const=audits.DEFAULT_SIZE,
            metavar="PAIRS",
            help=f"add this many random pairs to the queue (default {audits.DEFAULT_SIZE})",
        )
        change.add_argument("--stop", action="store_true", help="take the rest of the audit out of the queue")
        parser.add_argument("--seed", type=int, help="for --draw (default: a new one)")

    def handle(
        self, *, campaign: str, draw: int | None, stop: bool, seed: int | None, **options: Any
    ) -> None:
        found = campaigns.named(campaign)
        if seed is not None and draw is None:
            raise Refused("A seed is for drawing an audit. Add --draw.")
        if draw is not None:
            job = audits.start(campaign=found, size=draw, seed=seed, actor=None)
            self.follow(Job.objects.filter(pk=job.pk))
        elif stop:
            audits.stop(campaign=found, actor=None)
        latest = found.audits.select_related("batch").order_by("pk").last()
        status = audits.status(found, latest) if latest else None
        estimate = audits.latest_estimate(found)
        self.report({"audit": status, "estimate": estimate}, _as_text(status, estimate))


def _as_text(status: dict[str, Any] | None, estimate: dict[str, Any] | None) -> str:
    if status is None:
        return "This campaign has no audit. Add one with --draw."
    progress = (
        "The latest audit has {size:,} pairs out of {population:,}: "
        "{judged:,} judged, {aligned:,} aligned, {queued:,} in the queue."
    ).format(**status)
    if estimate is None:
        return f"{progress}\nAn estimate needs labels on {audits.MIN_JUDGED} of them, or on all."
    template = (
        "Recall before the audit: {recall:.0%} (95% interval {low:.0%} to {high:.0%}), "
        "from {judged:,} sampled pairs.\n"
        "Found then: {found:,}. Missed then: {missed:,} ({missed_low:,} to {missed_high:,}).\n"
        "Found since: {found_since:,}. Still missing: {left:,} ({left_low:,} to {left_high:,}).\n"
        "{assumption}"
    )
    return f"{progress}\n{template.format(**estimate)}"
