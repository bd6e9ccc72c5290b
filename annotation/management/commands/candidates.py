from typing import Any

from django.core.management.base import CommandParser

from alignment_engine import defaults
from alignment_engine.candidates.scope import SCOPES
from annotation.errors import Refused
from annotation.management import base
from annotation.services.corpora import corpora
from annotation.services.gold import pace
from annotation.services.runs import runs, scoring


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
            "--method", default=defaults.DEFAULT_METHOD, help="svsm, vsm, lsa, pca, ica or embeddings"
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

    def handle(self, *, corpus: str, dry_run: bool, **options: Any) -> None:
        run = runs.prepare(corpus=corpora.named(corpus), **{name: options[name] for name in runs.PARAMETERS})
        self.say(f"Scoring {run.pair_count:,} pairs of {run.segment_count:,} segments.")
        if dry_run:
            run.band_counts = scoring.count_bands(run)
        else:
            runs.start(run=run, count_first=False)
            try:
                self.follow(runs.jobs_of(run))
            except (Refused, KeyboardInterrupt):
                runs.remove(run=run, actor=None)
                raise
            run.refresh_from_db()
        team_pace = pace.of(campaign__corpus=run.corpus)
        hours = team_pace.hours(run.candidate_count)
        lines = [f"{name}  {count:>12,}" for name, count in run.bands.items()]
        lines.append(
            f"{'Would keep' if dry_run else f'Run {run.pk} kept'} {run.candidate_count:,} candidates: "
            f"{hours:,.1f} hours for one annotator, at {team_pace.seconds:.0f} seconds a pair."
        )
        counts = {"pairs": run.pair_count, "candidates": run.candidate_count, "bands": run.bands}
        self.report({"run": run.pk, **counts, "hours": hours}, "\n".join(lines))
