from typing import Any

from django.core.management.base import CommandParser

from alignment_engine.agreement.ratings import ratings_report
from alignment_engine.agreement.terminal import report_text
from annotation.errors import Refused
from annotation.management import base
from annotation.services import task_types
from annotation.services.agreement import agreement, model_agreement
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
        parser.add_argument(
            "--raters", default="", metavar="A,B,...", help="the file's columns of ratings, one per rater"
        )
        parser.add_argument(
            "--column",
            dest="columns",
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="the file's header for item, annotator or label",
        )

    def handle(self, *, campaign: str | None, file: str | None, scale: str | None, **options: Any) -> None:
        raters = [name.strip() for name in options["raters"].split(",") if name.strip()]
        columns = base.assignments(options["columns"], "--column")
        if file and not campaign:
            labels = None if scale is None else scale.split(",")
            report = ratings_report(file, labels, columns=columns, raters=raters)
            for warning in report["warnings"]:
                self.say(warning)
            self.report(report, report_text(report))
        elif campaign and not file:
            if scale is not None:
                raise Refused("A campaign has its own scale. Leave out --scale, or use it with --file.")
            if raters or columns:
                raise Refused("--raters and --column choose a file's columns. Use them with --file.")
            database.prepare()
            found = campaigns.named(campaign)
            report = agreement.report(found)
            self.report(report, task_types.of(found).agreement_text(report) + model_agreement.as_text(report))
        else:
            raise Refused("Give either a campaign's name or --file RATINGS.")
