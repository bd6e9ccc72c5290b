from typing import Any

from django.core.management.base import CommandParser

from annotation.management import base
from annotation.services.campaigns import campaigns, feeding


class Command(base.Command):
    help = "Queue one campaign's aligned pairs in another. Repeat it as more arrive."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source")
        parser.add_argument("target", help="opened with the four grades if it is new")
        parser.add_argument(
            "--yeses",
            choices=feeding.YESES,
            default=feeding.YESES[0],
            help="gold (default), or also undecided pairs that any one person called aligned",
        )

    def handle(self, *, source: str, target: str, yeses: str, **options: Any) -> None:
        fed = feeding.feed(source=campaigns.named(source), target=target, yeses=yeses, actor=None)
        self.report(
            fed, "Queued {added:,} pairs in {target}. It had {present:,} of the yeses already.".format(**fed)
        )
