from typing import Any

from django.core.management.base import CommandParser

from alignment_engine import defaults
from annotation.management import evaluating


class Command(evaluating.Command):
    help = "Sort segments into sub-topics, and score the clusters against gold."
    kind = "clustering"
    gold_help = "a table of segment_id and topic (default: the segments' own topic column)"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--algorithm", help="c-means (the default), fanny, spectral, single, complete or average"
        )
        parser.add_argument("-k", "--k", type=int, help="how many clusters (default: as many as gold topics)")
        parser.add_argument("--method", help="lsa (the default), svsm, vsm, pca, ica or embeddings")
        parser.add_argument("--weight", help="default tf*idf")
        parser.add_argument("--metric", help=f"default {defaults.DEFAULT_METRIC}")
        parser.add_argument("--group", help="only this group's segments")
        parser.add_argument("--sigma", type=float, help="for spectral (default 0.5)")
        parser.add_argument("--exponent", type=float, help="for c-means and fanny; above 1")
        parser.add_argument("--delta", type=float, help="join every cluster this near the highest membership")
        parser.add_argument("--seed", type=int)
        super().add_arguments(parser)

    def show(self, result: dict[str, Any], options: dict[str, Any]) -> None:
        self.write_csv("clusters", result)
        if result["scores"]:
            self.say(self.text_of("scores", result))
