import sys
from functools import partial
from textwrap import shorten
from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import Conflict, Refused
from annotation.management import base
from annotation.models import Campaign, Job
from annotation.services.campaigns import campaigns
from annotation.services.jobs import jobs
from annotation.services.labelling import model_suggestions
from annotation.services.model_runs import endpoints, model_runs


class Command(base.Command):
    help = "Have a model label a campaign's pairs. Its labels never make gold. The texts leave this server."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign")
        parser.add_argument("name", help="what reports call it; the same name goes on where it stopped")
        parser.add_argument("--endpoint", metavar="URL", help="an OpenAI-compatible base address")
        parser.add_argument("--model", help="as the endpoint names it")
        parser.add_argument("--limit", type=int, metavar="N", help="ask about at most N further pairs")
        parser.add_argument("--trial", action="store_true", help="stop after the trial and the estimate")
        parser.add_argument("--yes", action="store_true", help="in a terminal, go on without asking")
        parser.add_argument(
            "--key-variable",
            default=endpoints.DEFAULT_KEY_VARIABLE,
            metavar="NAME",
            help="the environment variable that holds the key (default %(default)s)",
        )
        parser.add_argument(
            "--reply-tokens",
            type=int,
            metavar="N",
            help=f"default {model_runs.DEFAULT_REPLY_TOKENS}; a model that reasons needs thousands",
        )
        parser.add_argument("--suggest", choices=["on", "off"], help="show its labels to annotators")
        parser.add_argument(
            "--blind-share", type=float, metavar="SHARE", help="of pairs, with no suggestion (default 0.2)"
        )

    def handle(self, *, campaign: str, name: str, suggest: str | None, **options: Any) -> None:
        found = campaigns.named(campaign)
        if options["blind_share"] is not None and suggest != "on":
            raise Refused("A blind share is for suggestions. Add --suggest on.")
        if options["endpoint"] and options["model"] and not suggest:
            self._run(found, name, options)
        elif suggest and not (options["endpoint"] or options["model"]):
            found = model_suggestions.change(
                campaign=found,
                model=name if suggest == "on" else "",
                blind_share=options["blind_share"],
                actor=None,
            )
            shown = f"Annotators see the labels of {name}, except on {found.blind_share:.0%} of the pairs."
            self.report(
                {"model": found.suggesting_model, "blind_share": found.blind_share},
                shown if suggest == "on" else "Annotators see no suggestions.",
            )
        else:
            raise Refused("Give either --endpoint and --model, or --suggest.")

    def _run(self, campaign: Campaign, name: str, options: dict[str, Any]) -> None:
        endpoint, limit = endpoints.unsaved(options["endpoint"], options["key_variable"]), options["limit"]
        start = partial(
            model_runs.start,
            campaign=campaign,
            name=name,
            endpoint=endpoint,
            model=options["model"],
            reply_tokens=options["reply_tokens"],
            actor=None,
        )
        try:
            trial = start(trial=True, limit=limit)
        except Conflict as conflict:
            self._take_over(conflict)
            trial = start(trial=True, limit=limit)
        setup = model_runs.named(campaign, name)
        before = model_runs.replies(setup).count()
        self.say(f"The texts of {campaign.name} leave this server, for {endpoint.url}.")
        self.follow(Job.objects.filter(pk=trial.pk))
        state = model_runs.describe(setup)
        count = state["pairs_left"]
        if limit is not None:
            limit -= state["asked"] - before
            count = min(count, limit)
        self.say(_trial_text(state, count))
        if count > 0 and not options["trial"] and (options["yes"] or self._agrees()):
            self.follow(Job.objects.filter(pk=start(trial=False, limit=limit).pk))
            state = model_runs.describe(setup)
        text = "{name}: {asked:,} pairs asked, {bad_replies:,} with no label, {pairs_left:,} left."
        self.report(state, text.format(**state))

    def _take_over(self, conflict: Conflict) -> None:
        """End the job that a killed command left behind. One whose worker is alive keeps its turn."""
        if conflict.code != "at_work":
            raise conflict
        self.say("An earlier run is unfinished. Waiting to see whether it is still at work.")
        if (abandoned := jobs.await_abandoned(conflict.details["job"])) is None:
            raise conflict
        jobs.cancel(row=abandoned, actor=None)

    def _agrees(self) -> bool:
        if not (sys.stdin and sys.stdin.isatty()):
            return True
        self.say("Go on? [y/N]")
        return sys.stdin.readline().strip().lower() in ("y", "yes")


def _trial_text(state: dict[str, Any], count: int) -> str:
    lines = ["Trial:"]
    for row in state["trial"]:
        sure = "" if row["confidence"] is None else f" ({row['confidence']:.0%})"
        lines.append(f"  {row['label'] or 'No label.'}{sure} {row['problem']}".rstrip())
        shown = [row["text_a"], row["text_b"], *[f"Reply: {row['reply']}"] * (not row["label"])]
        lines += (f"    {shorten(text, 100)!r}" for text in shown)
    per_pair = state["tokens_per_pair"]
    return "\n".join(
        [*lines, f"Expected: {count * per_pair:,} tokens for {count:,} more pairs, at {per_pair:,} each."]
    )
