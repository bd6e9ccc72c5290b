from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from alignment_engine.readers.decoding import decode
from annotation.errors import Conflict, Refused
from annotation.management import base
from annotation.models import Campaign
from annotation.services import task_types
from annotation.services.campaigns import campaigns, team
from annotation.services.corpora import corpora
from annotation.services.task_types import sources, topics


class Command(base.Command):
    help = "Open a campaign that asks for slide regions' sources, or for segments' sub-topics."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("name")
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
        parser.add_argument("--overlap", type=int, help="annotators per segment (default 2)")
        parser.add_argument(
            "--overlap-share", type=float, help="the share of segments that get it (default 1)"
        )
        parser.add_argument(
            "--policy", choices=Campaign.Policy.values, help="what makes gold (default unanimous)"
        )
        parser.add_argument("--guidelines", type=Path, metavar="FILE", help="Markdown")

    def handle(
        self, *, corpus: str, name: str, modality: list[str], guidelines: Path | None, **options: Any
    ) -> None:
        owner = corpora.named(corpus)
        rest = {
            rule: options[rule]
            for rule in ("overlap", "overlap_share", "policy")
            if options[rule] is not None
        }
        if guidelines:
            rest["guidelines"] = decode(
                guidelines.read_bytes(), guidelines.name, language=owner.language
            ).text
        if options["topics"] is None and (options["group"] or options["one_topic"]):
            raise Refused("--group and --one-topic go with --topics.")
        if options["sources_of"] is not None:
            setup = sources.setup(owner, options["sources_of"], modality)
            campaign = campaigns.create_on_segments(corpus=owner, name=name, setup=setup, **rest)
        elif options["topics"] is not None:
            names = options["topics"].split(",")
            setup = topics.setup(owner, names, not options["one_topic"], modality, options["group"])
            campaign = campaigns.create_on_segments(corpus=owner, name=name, setup=setup, **rest)
        else:
            campaign = campaigns.named(name)
            if campaign.corpus != owner:
                raise Conflict(f"The campaign {name} belongs to the corpus {campaign.corpus}, not {owner}.")
            if rest or modality:
                raise Refused(
                    "--add-topics takes no other option. Change rules with `goldalign campaign --change`."
                )
            campaign = topics.add(campaign=campaign, topics=options["add_topics"].split(","), actor=None)
        if warning := team.warning(campaign):
            self.say(warning)
        count = sum(batch.end for batch in campaign.batches.all())
        self.report(
            {
                "name": campaign.name,
                "task": campaign.task,
                "segments": count,
                **task_types.of(campaign).options,
            },
            f"The campaign {campaign.name} asks for the {campaign.task} of {count:,} segments, "
            f"with an overlap of {campaign.overlap}.",
        )
