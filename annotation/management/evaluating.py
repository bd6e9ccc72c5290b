"""What `align`, `sweep`, `slides` and `cluster` share: they run on files, or on a stored corpus as a job."""

import warnings
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.evaluation.kinds import KINDS, TABLES, flat
from alignment_engine.evaluation.results import Result
from alignment_engine.evaluation.uploads import NamedFile, inputs_from
from alignment_engine.readers.files import read_segments
from alignment_engine.text import check_language
from alignment_engine.writers.tables import terminal_table, write_table
from annotation.errors import Refused
from annotation.management import base
from annotation.services.campaigns import campaigns
from annotation.services.corpora import corpora
from annotation.services.evaluations import evaluations
from annotation.services.server import database

Options = dict[str, Any]


def names(text: str) -> list[str]:
    """For an option that takes a list with commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


class Command(base.Command):
    kind = ""
    gold_help = "a table of segment_a, segment_b and perhaps label"
    needs_database = False
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "segments", nargs="*", type=Path, metavar="SEGMENTS", help="files or folders; no database is used"
        )
        parser.add_argument("--language", help=f"of the files (default {DEFAULT_LANGUAGE})")
        parser.add_argument("--encoding", help="of the files, if it is guessed wrongly")
        parser.add_argument("--corpus", help="use a stored corpus, and keep the result on its Methods page")
        parser.add_argument("--campaign", help="the same, scored against this campaign's gold")
        parser.add_argument("--gold", type=Path, metavar="FILE", help=self.gold_help)
        if self.kind in ("sweep", "slides"):
            about = "your system's segment_a, segment_b and score; may be repeated"
            parser.add_argument(
                "--scores", type=Path, action="append", default=[], metavar="FILE", help=about
            )
        if len(TABLES[self.kind]) > 1:
            parser.add_argument("--table", choices=list(TABLES[self.kind]), help="print this table as CSV")
        if self.kind != "clustering":
            parser.add_argument(
                "--scale", type=names, default=[], help="the gold file's labels: lowest,...,highest"
            )
            parser.add_argument(
                "--unlisted",
                choices=["not-aligned", "unknown"],
                help="what the gold does not list (default: unknown for a campaign or its export only)",
            )

    def show(self, result: Result, options: Options) -> None:
        """Print the result for a person."""
        raise NotImplementedError

    def handle(self, **options: Any) -> None:
        if bool(options["segments"]) == bool(options["corpus"] or options["campaign"]):
            raise Refused("Give either files of segments, or a stored --corpus or --campaign.")
        chosen = {f.name: options[f.name] for f in fields(KINDS[self.kind]) if options[f.name] is not None}
        gold = NamedFile(options["gold"].name, options["gold"].read_bytes()) if options["gold"] else None
        scores = [NamedFile(path.name, path.read_bytes()) for path in options.get("scores", ())]
        evaluate = self._on_files if options["segments"] else self._on_corpus
        result = evaluate(chosen, gold, scores, options)
        for warning in result["warnings"]:
            self.say(f"Warning: {warning}")
        if self.as_json:
            self.report(result, "")
        elif options.get("table"):
            self.write_csv(options["table"], result)
        else:
            self.show(result, options)

    def _on_files(
        self, chosen: Options, gold: "NamedFile | None", scores: list[NamedFile], options: Options
    ) -> Result:

        language = check_language(options["language"] or DEFAULT_LANGUAGE)
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", UserWarning)
            segments = read_segments(options["segments"], language=language, encoding=options["encoding"])
        for note in notes:
            self.say(f"Warning: {note.message}")
        inputs = inputs_from(
            self.kind,
            segments,
            language,
            gold,
            scores,
            options.get("scale", ()),
            unlisted=options.get("unlisted"),
        )
        inputs.wordnet, inputs.cache_dir = options.get("wordnet"), settings.CACHE
        plan = KINDS[self.kind](**chosen)
        plan.check(inputs)
        return plan.run(inputs, lambda share: self.say_progress(lambda: f"{plan}: {share:.0%}"))

    def _on_corpus(
        self, chosen: Options, gold: "NamedFile | None", scores: list[NamedFile], options: Options
    ) -> Result:
        if options["language"] or options["encoding"] or options.get("wordnet"):
            raise Refused(
                "--language, --encoding and --wordnet are for files. A corpus has its own language, "
                "and its jobs find WordNet through GOLDALIGN_WORDNET."
            )
        database.prepare()
        campaign = campaigns.named(options["campaign"]) if options["campaign"] else None
        corpus = campaign.corpus if campaign and not options["corpus"] else corpora.named(options["corpus"])
        evaluation = evaluations.start(
            corpus=corpus,
            kind=self.kind,
            options=chosen,
            campaign=campaign,
            gold=gold,
            scores=scores,
            unlisted=options.get("unlisted"),
            scale=options.get("scale", ()),
        )
        self.follow(evaluations.jobs_of(evaluation))
        evaluation.refresh_from_db()
        return evaluation.result or {}

    def write_csv(self, table: str, result: Result) -> None:
        for chunk in write_table("csv", *flat(self.kind, table, result)):
            self.stdout.write(chunk.decode(), ending="")

    def text_of(self, table: str, result: Result) -> str:
        return terminal_table(*flat(self.kind, table, result))
