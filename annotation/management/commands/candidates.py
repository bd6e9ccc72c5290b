from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from alignment_engine import defaults
from alignment_engine.candidates.scope import SCOPES
from alignment_engine.readers.sources import clean_name
from annotation.errors import Refused
from annotation.management import base
from annotation.models import Run
from annotation.services.corpora import corpora
from annotation.services.gold import pace
from annotation.services.runs import runs, scoring


class _UsualMethod(str):
    """The default of --method, which differs from the same name typed out: it yields across languages."""


class Command(base.Command):
    help = "Score a corpus's pairs and keep the candidates, by band."
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("--scope", choices=SCOPES, default=defaults.DEFAULT_SCOPE)
        parser.add_argument("--threshold", type=float, default=defaults.DEFAULT_THRESHOLD)
        parser.add_argument(
            "--per-segment", type=int, metavar="K", help="keep a pair if it is among either side's K best"
        )
        parser.add_argument(
            "--method",
            default=_UsualMethod(defaults.DEFAULT_METHOD),
            help=f"one of: {', '.join(runs.METHODS)} (default: svsm, or embeddings across languages)",
        )
        parser.add_argument(
            "--scores", type=Path, metavar="FILE", help="your own: a table with segment_a, segment_b, score"
        )
        parser.add_argument("--weight", default=defaults.DEFAULT_WEIGHT, help="such as logtf or bintf*idf")
        parser.add_argument("--metric", default=defaults.DEFAULT_METRIC)
        parser.add_argument(
            "--model",
            default="",
            help="for embeddings: a model's name or folder; E5 needs 'NAME?prefix=query:'",
        )
        parser.add_argument("--min-words", type=int, default=0, help="leave out shorter segments")
        parser.add_argument(
            "--modality",
            action="append",
            dest="modalities",
            default=[],
            help="only this one; may be repeated",
        )
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--dry-run", action="store_true", help="count, and write nothing")

    def handle(self, *, corpus: str, dry_run: bool, scores: Path | None, **options: Any) -> None:
        parameters = {name: options[name] for name in runs.PARAMETERS}
        if isinstance(options["method"], _UsualMethod):
            del parameters["method"]
        name = clean_name(scores.name) if scores else ""
        with scores.open("rb") if scores else nullcontext() as file:
            run = runs.prepare(corpus=corpora.named(corpus), scores_file=name, **parameters)
            pairs = f"{run.pair_count:,} pairs of {run.segment_count:,} segments"
            self.say(f"Reading {name}, with {pairs} in scope." if scores else f"Scoring {pairs}.")
            early_notes = list(run.notes)  # before a model is fetched, say why
            for note in early_notes:
                self.say(note)
            if dry_run:
                run.band_counts = scoring.count_bands(run, file)
            else:
                self._make(runs.start(run=run, count_first=False, file=file))
        for note in runs.notes(run)[len(early_notes) :]:
            self.say(note)
        team_pace = pace.of(campaign__corpus=run.corpus)
        hours = team_pace.hours(run.candidate_count)
        lines = [f"{name}  {count:>12,}" for name, count in run.bands.items()]
        lines.append(
            f"{'Would keep' if dry_run else f'Run {run.pk} kept'} {run.candidate_count:,} candidates: "
            f"{hours:,.1f} hours for one annotator, at {team_pace.seconds:.0f} seconds a pair."
        )
        counts = {"pairs": run.pair_count, "candidates": run.candidate_count, "bands": run.bands}
        self.report({"run": run.pk, **counts, "hours": hours, "notes": runs.notes(run)}, "\n".join(lines))

    def _make(self, run: Run) -> None:
        try:
            self.follow(runs.jobs_of(run))
        except (Refused, KeyboardInterrupt):
            runs.remove(run=run, actor=None)
            raise
        run.refresh_from_db()
