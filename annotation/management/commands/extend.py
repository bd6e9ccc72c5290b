from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import Refused
from annotation.management import base
from annotation.models import Job
from annotation.services import task_types
from annotation.services.campaigns import campaigns, extending, lacks
from annotation.services.runs import runs


class Command(base.Command):
    help = "Take in what was imported or edited since, or move a campaign to another run."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign")
        parser.add_argument("--run", type=int, metavar="NUMBER", help="move to this run")
        parser.add_argument(
            "--review",
            action="store_true",
            help="send answers from before their group gained text to adjudication",
        )
        parser.add_argument("--dry-run", action="store_true", help="say what it lacks, and change nothing")

    def handle(self, *, campaign: str, run: int | None, review: bool, dry_run: bool, **options: Any) -> None:
        found = campaigns.named(campaign)
        if dry_run:
            lack = lacks.of(found)
            said = [lack.message, lack.warning, lacks.unmerged_warning(found)]
            self.report(asdict(lack), "\n".join(filter(None, said)) or f"{found.name} lacks nothing.")
            return
        chosen = None if run is None else runs.numbered_or_latest(found.corpus, run)
        for earlier in extending.jobs_of(found).filter(state__in=Job.UNFINISHED):
            self.say("Finishing an extension that was started earlier.")
            with suppress(Refused):  # the new one says why, if the cause is still there
                self.follow(Job.objects.filter(pk=earlier.pk))
        job = extending.start(campaign=found, run=chosen, review=review, actor=None)
        self.follow(Job.objects.filter(pk=job.pk))
        job.refresh_from_db()
        result = dict(job.result or {})
        extended = campaigns.named(campaign)
        for note in extended.run.notes if extended.run and extended.run_id != found.run_id else ():
            self.say(note)
        if warning := task_types.of(extended).outdated_warning():
            self.say(f"Warning: {self.with_flag(warning, 'review')}")
        if extended.run and extended.run.scores_file and (message := lacks.of(extended).message):
            self.say(f"Warning: {message}")
        text = "{name} took in {segments:,} segments, and has {pairs_queued:,} not yet started in its queue."
        text += " It is on run {run}." * bool(result["run"])
        text += " {reviewed:,} answers go to an adjudicator." * bool(result["reviewed"])
        self.report(result, text.format(name=found.name, **result))
