from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from annotation.errors import Conflict, Refused
from annotation.management import base, campaign_flags
from annotation.models import Campaign, Corpus, Job, Scheme
from annotation.models.campaigns import DEFAULT_LEASE_SECONDS
from annotation.models.schemes import NAMED_SCALES
from annotation.services import task_types
from annotation.services.blocks import stretches
from annotation.services.campaigns import campaigns, presets, set_up, team
from annotation.services.corpora import corpora
from annotation.services.gold import reapply
from annotation.services.runs import runs
from annotation.services.task_types import documents
from annotation.templatetags.display import hours

_RULES = (*campaign_flags.RULES, "order", "lease_seconds", "highlight", "neighbours", "embeddings", "is_open")
_DOCUMENT_OPTIONS = ("stretch_size", "suggestion_share")
_GRADES_ONLY = "A block's labels are grades. Use --scale, and --tags for kinds of block."


class _DefaultGrade(int):
    """A value that was not typed, and so changes no campaign that exists."""


def _names(text: str) -> list[str]:
    return text.split(",")


def _scheme(scale: str, aligned_from: int, options: dict[str, Any]) -> Scheme:
    if options["labels"] is None:
        if options["aligned"] is not None:
            raise Refused("--aligned goes with --labels. On a scale, use --aligned-from.")
        return Scheme.of_scale(NAMED_SCALES.get(scale) or scale.split(","), aligned_from)
    if scale != "graded" or not isinstance(aligned_from, _DefaultGrade):
        raise Refused("--labels have no order, so they take no --scale or --aligned-from. Use --aligned.")
    if options["task"] == documents.NAME:
        raise Refused(_GRADES_ONLY)
    return Scheme.of_labels(options["labels"], options["aligned"] or ())


class Command(base.Command):
    help = "Open a campaign on a corpus's latest run or on its whole documents, or change one."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        campaign_flags.add(parser, "pair")
        parser.add_argument(
            "--preset",
            choices=[name for name, preset in presets.PRESETS.items() if preset.work != "listed"],
            help="fill in whatever is not given, and score the corpus if that is needed",
        )
        parser.add_argument(
            "--task", choices=("pairs", documents.NAME), help="default pairs; documents needs no run"
        )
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
            "--neighbours",
            action="store_const",
            const=True,
            help="show the passages around (default)",
        )
        parser.add_argument("--no-neighbours", action="store_const", const=False, dest="neighbours")
        parser.add_argument(
            "--scale", default="graded", help="graded, binary, or your own labels as lowest,...,highest"
        )
        parser.add_argument(
            "--aligned-from",
            type=int,
            default=_DefaultGrade(1),
            metavar="GRADE",
            help="the lowest aligned grade (default 1)",
        )
        parser.add_argument(
            "--labels", type=_names, metavar="A,B,...", help="with no order, in place of a scale"
        )
        parser.add_argument("--aligned", type=_names, metavar="A,...", help="those of --labels that count so")
        parser.add_argument(
            "--left", metavar="MODALITY", help="always on the left; for documents, by default the earlier one"
        )
        parser.add_argument(
            "--fixed-sides", action="store_true", help="without --left, the earlier document is on the left"
        )
        parser.add_argument("--side-names", type=_names, metavar="LEFT,RIGHT", help="such as Source,Claim")
        parser.add_argument("--tags", type=_names, metavar="A,B,...", help="that a pair or a block may have")
        parser.add_argument(
            "--spans", action="store_const", const=True, help="annotators may select evidence in either text"
        )
        parser.add_argument(
            "--change", action="store_true", help="change the rules of a campaign that exists"
        )
        parser.add_argument(
            "--close", action="store_const", const=False, dest="is_open", help="hand out no more pairs"
        )
        parser.add_argument("--reopen", action="store_const", const=True, dest="is_open")
        whole = parser.add_argument_group("whole documents")
        whole.add_argument(
            "--stretch-size",
            type=int,
            metavar="N",
            help=f"the most passages in one claim (default {stretches.DEFAULT_SIZE})",
        )
        whole.add_argument(
            "--suggestion-share",
            type=float,
            metavar="SHARE",
            help="of documents that get suggestions (default 1)",
        )

    def _open_preset(
        self, corpus: Corpus, name: str, given: dict[str, Any], options: dict[str, Any]
    ) -> Campaign:
        preset = presets.named(options["preset"])
        if preset.work == "documents" and options["labels"]:
            raise Refused(_GRADES_ONLY)
        if preset.work == "run":
            if misplaced := given.keys() & _DOCUMENT_OPTIONS:
                raise Refused(f"{self.flags[min(misplaced)]} goes with whole documents.")
            given["fixed_sides"] = options["fixed_sides"]
            self.follow(runs.jobs_of(set_up.score(corpus=corpus, preset=preset, actor=None)))
        plan = set_up.plan(corpus, preset, left=options["left"], overlap=given.get("overlap"))
        campaign = set_up.open_campaign(
            corpus=corpus, preset=preset, name=name, left=options["left"], **given
        )
        for note in plan.notes:
            self.say(note)
        self.say(
            f"Labelling it all takes about {hours(plan.hours or 0)}, at {plan.pace.seconds:.0f} s a label."
        )
        return campaign

    def handle(self, *, corpus: str, name: str, scale: str, aligned_from: int, **options: Any) -> None:
        owner, started = corpora.named(corpus), timezone.now()
        rules = campaign_flags.given(options, (*_RULES, "tags", "spans"))
        whole = {key: options[key] for key in _DOCUMENT_OPTIONS if options[key] is not None}
        if (names := options["side_names"]) is not None:
            if len(names) != 2:
                raise Refused("--side-names takes two names with a comma between them, the left one first.")
            rules["side_names"] = dict(zip(("left", "right"), names, strict=True))
        left = options["left"] or ""
        if options["preset"] and (options["change"] or options["task"]):
            raise Refused(
                "--preset opens a campaign and chooses its task, so it takes no --change or --task."
            )
        if options["change"]:
            campaign = campaign_flags.existing(owner, name)
            if (
                options["task"] not in (None, campaign.task)
                or left
                or options["fixed_sides"]
                or "stretch_size" in whole
            ):
                raise Conflict("A campaign's task, left side and stretch size cannot change.")
            if options["guidelines"] or scale != "graded" or options["labels"]:
                raise Conflict("A scale cannot change, and guidelines are edited on the campaign's page.")
            if whole:
                documents.change(campaign=campaign, actor=None, **whole)
            cut = None if isinstance(aligned_from, _DefaultGrade) else aligned_from
            campaign = campaigns.change(
                campaign=campaign, actor=None, aligned_from=cut, aligned=options["aligned"], **rules
            )
        else:
            scheme = _scheme(scale, aligned_from, options)
            if options["preset"]:
                is_own = scale != "graded" or options["labels"] or not isinstance(aligned_from, _DefaultGrade)
                given = rules | whole | ({"scheme": scheme} if is_own else {})
                campaign = self._open_preset(owner, name, given, options)
            elif options["task"] == documents.NAME:
                campaign = campaigns.create_on_documents(
                    corpus=owner, name=name, scheme=scheme, left=left, **whole, **rules
                )
            elif whole:
                raise Refused(f"{self.flags[min(whole)]} goes with --task documents.")
            else:
                campaign = campaigns.create(
                    corpus=owner,
                    name=name,
                    run=runs.latest(owner),
                    scheme=scheme,
                    left=left,
                    fixed_sides=options["fixed_sides"],
                    **rules,
                )
        self.follow(Job.objects.filter(subject=campaign.subject, created__gte=started))
        reapply.finish(campaign)  # an interrupted command may have left its job to nobody
        for warning in filter(None, [team.warning(campaign), task_types.of(campaign).queue_warning]):
            self.say(warning)
        stored = {rule: getattr(campaign, rule) for rule in _RULES}
        self.report(
            {"name": campaign.name, "task": campaign.task, "run": campaign.run_id, **stored},
            f"The campaign {campaign.name} is {'open' if campaign.is_open else 'closed'}, "
            f"in {campaign.order if campaign.run_id else 'reading'} order "
            f"with an overlap of {campaign.overlap}.",
        )
