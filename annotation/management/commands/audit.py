from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import Refused
from annotation.management import base
from annotation.models import Job
from annotation.services.campaigns import campaigns
from annotation.services.ordering import audits, estimates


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
        listed = estimates.of_all(found)
        figures = {
            "audit": listed[-1] if listed else None,
            "estimate": estimates.quoted(listed),
            "audits": listed,
        }
        self.report(figures, _as_text(listed))


def _as_text(listed: list[dict[str, Any]]) -> str:
    if not listed:
        return "This campaign has no audit. Add one with --draw."
    lines = [_audit_line(number, audit) for number, audit in enumerate(listed, 1)]
    if estimate := estimates.quoted(listed):
        template = (
            "Recall before the audit: {recall:.0%} (95% interval {low:.0%} to {high:.0%}), "
            "from {judged:,} sampled pairs.\n"
            "Found then: {found:,}. Missed then: {missed:,} ({missed_low:,} to {missed_high:,}).\n"
            "Found since: {found_since:,}. Still missing: {left:,} ({left_low:,} to {left_high:,})."
        )
        lines += filter(None, [template.format(**estimate), estimate["caution"], estimate["assumption"]])
    return "\n".join(lines)


def _audit_line(number: int, audit: dict[str, Any]) -> str:
    progress = (
        "Audit {number}, of {drawn:.10}, has {size:,} pairs out of {population:,}: {judged:,} judged, "
        "{aligned:,} aligned, {left_out:,} left out, {queued:,} in the queue."
    ).format(number=number, **audit)
    result = audit["reason"] or "Recall {recall:.0%} ({low:.0%} to {high:.0%}).".format(**audit["estimate"])
    stopped = " It was stopped." if audit["is_stopped"] else ""
    quoted = " It is the best-founded, and is quoted below." if audit["is_quoted"] else ""
    scope = " It covers {segments:,} segments of run {run}, {pairs}.".format(**audit["scope"])
    return f"{progress}{scope}{stopped} {result}{quoted}"
