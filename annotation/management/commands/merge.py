from typing import Any

from django.core.management.base import CommandParser

from annotation.management import base
from annotation.models import Job
from annotation.services.campaigns import campaigns, merging


class Command(base.Command):
    help = "Merge one campaign into another, for one gold. Conflicts go to adjudication."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", help="it is closed, and keeps its labels and releases")
        parser.add_argument("target", help="it gets a copy of the source's work, and its rules hold")

    def handle(self, *, source: str, target: str, **options: Any) -> None:
        job = merging.start(source=campaigns.named(source), target=campaigns.named(target), actor=None)
        self.follow(Job.objects.filter(pk=job.pk))
        job.refresh_from_db()
        text = (
            "Merged {0} into {1}. It has {pairs:,} pairs: {gold:,} are gold, and {disputed:,} are disputed."
        )
        self.report(job.result, text.format(source, target, **dict(job.result or {})))
