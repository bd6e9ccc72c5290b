from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import Refused
from annotation.management import base, campaign_flags
from annotation.services import task_types
from annotation.services.campaigns import campaigns, team
from annotation.services.corpora import corpora
from annotation.services.task_types import sources, topics


class Command(base.Command):
    help = "Open a campaign that asks for slide regions' sources, or for segments' sub-topics."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        campaign_flags.add(parser, "segment")
        task = parser.add_mutually_exclusive_group(required=True)
        task.add_argument("--sources-of", metavar="MODALITY", help="such as slides")
        task.add_argument("--topics", metavar="A,B,...", help="the sub-topics to choose from")
        task.add_argument("--add-topics", metavar="A,B,...", help="to a campaign that exists")
        parser.add_argument(
            "--modality",
            action="append",
            default=[],
            help="the modality of the sources, or of the segments that get topics; may be repeated",
        )
        parser.add_argument("--group", help="give topics only to this group's segments")
        parser.add_argument("--one-topic", action="store_true", help="allow only one topic for each segment")

    def handle(self, *, corpus: str, name: str, modality: list[str], **options: Any) -> None:
        owner = corpora.named(corpus)
        rules = campaign_flags.given(options)
        if options["topics"] is None and (options["group"] or options["one_topic"]):
            raise Refused("--group and --one-topic go with --topics.")
        if options["sources_of"] is not None:
            setup = sources.setup(owner, options["sources_of"], modality)
            campaign = campaigns.create_on_segments(corpus=owner, name=name, setup=setup, **rules)
        elif options["topics"] is not None:
            names = options["topics"].split(",")
            setup = topics.setup(owner, names, not options["one_topic"], modality, options["group"])
            campaign = campaigns.create_on_segments(corpus=owner, name=name, setup=setup, **rules)
        else:
            campaign = campaign_flags.existing(owner, name)
            if rules or modality:
                raise Refused(
                    "--add-topics takes no other option. Change rules with `goldalign campaign --change`."
                )
            campaign = topics.add(campaign=campaign, topics=options["add_topics"].split(","), actor=None)
        if warning := team.warning(campaign):
            self.say(warning)
        count = sum(batch.end for batch in campaign.batches.all())
        task_options = task_types.of(campaign).options
        self.report(
            {"name": campaign.name, "task": campaign.task, "segments": count, **task_options},
            f"The campaign {campaign.name} asks for the {campaign.task} of {count:,} segments, "
            f"with an overlap of {campaign.overlap}.",
        )
