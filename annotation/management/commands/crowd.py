from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from alignment_engine.readers.decoding import decode
from annotation.api.crowds import CrowdSettings, described
from annotation.management import base
from annotation.models.crowds import DEFAULT_CAP, PROLIFIC_PID
from annotation.services.campaigns import campaigns
from annotation.services.crowds import approval, links


class Command(base.Command):
    help = "Print a campaign's link for a crowd platform. Run it again to change a setting."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign")
        parser.add_argument("--quota", type=int, help="labels per person, checks included")
        parser.add_argument("--code", help="the completion code")
        parser.add_argument("--cap", type=int, help=f"how many people may consent (default {DEFAULT_CAP})")
        parser.add_argument("--consent", dest="consent_file", type=Path, metavar="FILE", help="in Markdown")
        for name in ("no-consent", "failed-training", "no-work"):
            parser.add_argument(f"--{name}-code", metavar="CODE", help="default: a random one")
        parser.add_argument("--id-parameter", metavar="NAME", help=f"in the address (default {PROLIFIC_PID})")
        parser.add_argument(
            "--signed-study", metavar="STUDY_ID", help="take only links that Prolific signed for this study"
        )
        state = parser.add_mutually_exclusive_group()
        state.add_argument(
            "--close", dest="is_open", action="store_const", const=False, help="let no newcomer in"
        )
        state.add_argument("--open", dest="is_open", action="store_const", const=True)
        parser.add_argument(
            "--participants", action="store_true", help="print the table for approval, as CSV"
        )

    def handle(self, *, campaign: str, consent_file: Path | None, participants: bool, **options: Any) -> None:
        found = campaigns.named(campaign)
        fields = CrowdSettings().get_fields()
        given = {name: options[name] for name in fields if options.get(name) is not None}
        if consent_file:
            given["consent"] = decode(consent_file.read_bytes(), consent_file.name).text
        crowd = links.configure(campaign=found, actor=None, **given)
        if participants:
            table = approval.rows(found)
            self.report(table, approval.as_csv(table))
            return
        status = described(crowd, settings.PUBLIC_URL or "http://127.0.0.1:8000")
        self.say(
            f"Other codes: {crowd.no_consent_code} for no consent, {crowd.failed_training_code} for failed "
            f"training, {crowd.no_work_code} for no work left."
        )
        if not crowd.is_open:
            self.say("The link is closed to newcomers.")
        if not settings.PUBLIC_URL:
            self.say("This address works on this machine only. Set GOLDALIGN_URL to the public one.")
        for warning in status["warnings"]:
            self.say(warning)
        self.report(status, status["link"])
