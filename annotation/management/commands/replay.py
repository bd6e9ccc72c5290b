import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from alignment_engine import defaults
from alignment_engine.candidates.scope import SCOPES
from annotation.management import base


class Command(base.Command):
    help = "Play a gold file as the annotator, and count the judgments that each order needs."
    needs_database = False
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="it holds segments.csv and gold.csv")
        parser.add_argument("--order", choices=["adaptive", "bands"], help="default: adaptive, then bands")
        parser.add_argument("--language", default=defaults.DEFAULT_LANGUAGE)
        parser.add_argument("--scope", choices=SCOPES, default=defaults.DEFAULT_SCOPE)
        parser.add_argument(
            "--error-rate",
            type=float,
            default=0,
            metavar="SHARE",
            help="the annotator rejects this share of the gold, and accepts some other pairs (default 0)",
        )
        parser.add_argument("--embeddings", metavar="MODEL", help="a further signal for the adaptive order")
        parser.add_argument("--seed", type=int, default=0)

    def handle(self, *, folder: Path, order: str | None, embeddings: str | None, **options: Any) -> None:
        from alignment_engine.ranking.replay import ORDERS, RECALLS, read_folder, replay

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            segments, gold = read_folder(folder, options["language"])
        for warning in caught:
            self.say(str(warning.message))
        vectors = None
        if embeddings:
            from alignment_engine.scoring.embeddings import embed

            vectors = embed([segment.text for segment in segments], embeddings, settings.CACHE)

        def show_progress(judged: int, found: int) -> None:
            self.say_progress(lambda: f"{found:,} of {len(gold):,} gold pairs after {judged:,} judgments")

        result = replay(
            segments,
            gold,
            orders=[order] if order else ORDERS,
            embeddings=vectors,
            progress=show_progress,
            **{name: options[name] for name in ("language", "scope", "error_rate", "seed")},
        )
        if result.out_of_scope:
            self.say(f"{result.out_of_scope:,} gold pairs are outside the scope, and left out of recall.")
        lines = [
            f"Judgments needed to find {result.gold:,} gold pairs among {result.pairs:,}:",
            f"{'recall':<10}" + "".join(f"{recall:>11}%" for recall in RECALLS),
        ]
        for name, counts in result.judgments.items():
            lines.append(f"{name:<10}" + "".join(f"{count:>12,}" for count in counts.values()))
        self.report(asdict(result), "\n".join(lines))
