from typing import Any

from django.core.management.base import CommandParser

from alignment_engine.writers.cells import as_text
from annotation.management import base
from annotation.models import Corpus, Job, Release
from annotation.services import task_types
from annotation.services.corpora import corpora
from annotation.services.exports import campaign_facts, release_diff, releases


class Command(base.Command):
    help = "Freeze the gold as a numbered release, list the releases, or compare two."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("--campaign", default="", metavar="NAME", help="needed when there are several")
        parser.add_argument("--notes", default="", help="what is new in it")
        parser.add_argument("--licence", "--license", default="", help='such as "CC BY 4.0"')
        parser.add_argument("--citation", default="", help="how others should cite it")
        parser.add_argument("--names", action="store_true", help="keep user names and comments")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--list", action="store_true", help="only list the releases")
        instead.add_argument("--diff", nargs=2, type=int, metavar=("OLD", "NEW"), help="only compare two")

    def handle(self, *, corpus: str, **options: Any) -> None:
        owner = corpora.named(corpus)
        if options["list"]:
            found = list(releases.listed(owner))
            self.report(
                list(map(releases.summary, found)),
                "\n".join(map(_line, found)) or f"{owner} has no release yet.",
            )
        elif options["diff"]:
            self._diff(owner, *options["diff"])
        else:
            about = {name: options[name] for name in ("notes", "licence", "citation", "names")}
            campaign = campaign_facts.only_campaign(owner, options["campaign"])
            job = releases.start(campaign=campaign, is_awaited=True, **about)
            self.follow(Job.objects.filter(pk=job.pk))
            result: Any = Job.objects.get(pk=job.pk).result
            release = releases.numbered(owner, result["number"])
            self.report(releases.summary(release), _line(release))
            releases.mark_reported(release)

    def _diff(self, corpus: Corpus, old: int, new: int) -> None:
        diff = release_diff.diff(releases.numbered(corpus, old), releases.numbered(corpus, new), viewer=None)
        if diff["warning"]:
            self.say(diff["warning"])
        sides = ("segment_a", "segment_b")[: diff["sides"]]
        lines = [
            f"{sign} {'  '.join(row[side] for side in sides)}  "
            + " -> ".join(filter(None, map(as_text, [row["before"], row["after"]])))
            for sign, kind in (("+", "added"), ("-", "removed"), ("~", "changed"))
            for row in diff[kind]
        ]
        counts = ", ".join(f"{count:,} {kind}" for kind, count in diff["counts"].items())
        self.report(diff, "\n".join([*lines, f"From release {old} to {new}: {counts}."]))


def _line(frozen: Release) -> str:
    release, noun = releases.summary(frozen), task_types.of(frozen.campaign).noun
    return (
        f"Release {release['number']} of {release['campaign']}, {release['created'][:10]}: "
        f"{release['gold']:,} gold {noun}s, {release['aligned']:,} aligned. SHA-256 {release['checksum']}"
    )
