from typing import Any

from django.core.management.base import CommandParser

from alignment_engine import defaults
from alignment_engine.candidates.scope import SCOPES
from annotation.management import evaluating
from annotation.management.evaluating import names


class Command(evaluating.Command):
    help = "Rank scoring methods, and your own scores, against gold."
    kind = "sweep"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--methods", type=names, help="default svsm,vsm,lsa,pca,ica; also embeddings, or '' for none"
        )
        parser.add_argument("--weights", type=names, help="such as tf,tf*idf (default: all 15)")
        parser.add_argument(
            "--metrics", type=names, help="default cosine,chord,jaccard; also dice and kullback-leibler"
        )
        parser.add_argument("--scope", choices=SCOPES, default=defaults.DEFAULT_SCOPE)
        parser.add_argument("--seed", type=int)
        super().add_arguments(parser)

    def show(self, result: dict[str, Any], options: dict[str, Any]) -> None:
        self.stdout.write(
            "{aligned:,} of {pairs:,} pairs are aligned. "
            "Calling them all aligned gives F {all_aligned_f:.3f}.\n"
            "Each method stands at its best threshold, chosen with hindsight.\n\n".format(**result)
            + self.text_of("ranking", result)
        )
