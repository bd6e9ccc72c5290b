from typing import Any

from django.core.management.base import CommandParser

from alignment_engine.agreement.ratings import ratings_report
from alignment_engine.agreement.wording import in_words, report_text
from annotation.errors import Refused
from annotation.management import base
from annotation.models import Campaign
from annotation.services.labelling import campaigns
from annotation.services.operation import database
from annotation.services.quality import agreement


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
        elif campaign and not file:
            if scale is not None:
                raise Refused("A campaign has its own scale. Leave out --scale, or use it with --file.")
            database.prepare()
            report = agreement.report(campaigns.named(campaign))
        else:
            raise Refused("Give either a campaign's name or --file RATINGS.")
        self.report(report, _text(report))


def _text(report: dict[str, Any]) -> str:
    if report.get("task", Campaign.Task.PAIRS) != Campaign.Task.PAIRS:
        from annotation.services.quality import topic_agreement  # loads the clustering scores

        return topic_agreement.describe(report)
    lines = [report_text(report)]
    if report.get("bands"):
        lines += ["", "Krippendorff's alpha, ordinal, per band"]
    for band in report.get("bands", []):
        lines.append(f"  {band['band'] or 'No band'}  {in_words('alpha_ordinal', band['alpha_ordinal'])}")
    return "\n".join(lines)
