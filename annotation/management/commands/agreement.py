from typing import Any

from django.core.management.base import CommandParser

from alignment_engine.agreement.ratings import ratings_report
from alignment_engine.agreement.wording import report_text
from annotation.errors import Refused
from annotation.management import base
from annotation.services import task_types
from annotation.services.agreement import agreement
from annotation.services.campaigns import campaigns
from annotation.services.server import database


class Command(base.Command):
    help = "Report how well annotators agree, in a campaign or in a ratings file."
    needs_database = False  # a ratings file needs none
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", nargs="?")
        parser.add_argument(
            "--file", metavar="RATINGS", help="a table of item, annotator and label, or a column per rater"
        )
        parser.add_argument(
            "--scale", metavar="lowest,...,highest", help="all of the file's labels, in order"
        )

    def handle(self, *, campaign: str | None, file: str | None, scale: str | None, **options: Any) -> None:
        if file and not campaign:
            report = ratings_report(file, None if scale is None else scale.split(","))
            for warning in report["warnings"]:
                self.say(warning)
            self.report(report, report_text(report))
        elif campaign and not file:
            if scale is not None:
                raise Refused("A campaign has its own scale. Leave out --scale, or use it with --file.")
            database.prepare()
            found = campaigns.named(campaign)
            report = agreement.report(found)
            self.report(report, task_types.of(found).agreement_text(report))
        else:
            raise Refused("Give either a campaign's name or --file RATINGS.")
