from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from annotation.errors import Conflict
from annotation.management import base, campaign_flags
from annotation.models import Campaign, Job, Scheme
from annotation.models.campaigns import DEFAULT_LEASE_SECONDS
from annotation.models.schemes import NAMED_SCALES
from annotation.services.campaigns import campaigns, team
from annotation.services.corpora import corpora
from annotation.services.gold import reapply
from annotation.services.runs import runs

_RULES = (*campaign_flags.RULES, "order", "lease_seconds", "highlight", "embeddings", "is_open")


class Command(base.Command):
    help = "Open a campaign on a corpus's latest run, or change one."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        campaign_flags.add(parser, "pair")
        parser.add_argument("--order", choices=Campaign.Order.values, help="default bands")
        parser.add_argument("--embeddings", metavar="MODEL", help="a further signal for the adaptive order")
        parser.add_argument(
            "--lease",
            type=int,
            dest="lease_seconds",
            metavar="SECONDS",
            help=f"default {DEFAULT_LEASE_SECONDS}",
        )
        parser.add_argument(
            "--highlight", action="store_const", const=True, help="mark the words that both sides share"
        )
        parser.add_argument("--no-highlight", action="store_const", const=False, dest="highlight")
        parser.add_argument(
            "--scale", default="graded", help="graded, binary, or your own labels as lowest,...,highest"
        )
        parser.add_argument(
            "--aligned-from",
            type=int,
            metavar="GRADE",
            help="the lowest aligned grade (default 1)",
        )
        parser.add_argument(
            "--change", action="store_true", help="change the rules of a campaign that exists"
        )
        parser.add_argument(
            "--close", action="store_const", const=False, dest="is_open", help="hand out no more pairs"
        )
        parser.add_argument("--reopen", action="store_const", const=True, dest="is_open")

    def handle(self, *, corpus: str, name: str, scale: str, aligned_from: int | None, **options: Any) -> None:
        owner, started = corpora.named(corpus), timezone.now()
        rules = campaign_flags.given(options, _RULES)
        if options["change"]:
            campaign = campaign_flags.existing(owner, name)
            if options["guidelines"] or scale != "graded":
                raise Conflict("A scale cannot change, and guidelines are edited on the campaign's page.")
            campaign = campaigns.change(campaign=campaign, actor=None, aligned_from=aligned_from, **rules)
        else:
            labels = NAMED_SCALES.get(scale) or scale.split(",")
            scheme = Scheme.of_scale(labels, 1 if aligned_from is None else aligned_from)
            campaign = campaigns.create(
                corpus=owner, name=name, run=runs.latest(owner), scheme=scheme, **rules
            )
        self.follow(Job.objects.filter(subject=campaign.subject, created__gte=started))
        reapply.finish(campaign)  # an interrupted command may have left its job to nobody
        if warning := team.warning(campaign):
            self.say(warning)
        stored = {rule: getattr(campaign, rule) for rule in _RULES}
        self.report(
            {"name": campaign.name, "run": campaign.run_id, **stored},
            f"The campaign {campaign.name} is {'open' if campaign.is_open else 'closed'}, "
            f"in {campaign.order} order with an overlap of {campaign.overlap}.",
        )
