from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from alignment_engine.aligners.slide_evaluation import ERRORS
from annotation.management import evaluating


class Command(evaluating.Command):
    help = "Compare the slide aligners A to D and best against gold."
    kind = "slides"
    gold_help = "a table of segment_a and segment_b; an empty segment_b means not in the paper"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--source", metavar="MODALITY", help="whose segments get a link (default slides)")
        parser.add_argument("--aligners", type=evaluating.names, help="default slides-a,...,slides-d,best")
        parser.add_argument("--wordnet", type=Path, metavar="FOLDER", help="for slides-b and slides-d")
        super().add_arguments(parser)

    def show(self, result: dict[str, Any], options: dict[str, Any]) -> None:
        parts = [
            self.text_of("accuracy", result),
            "\n".join(f"{name}: {meaning}" for name, meaning in ERRORS.items()),
            self.text_of("region-types", result),
        ]
        if len(result["decks"]) > 1:
            parts.append(self.text_of("decks", result))
        if result["error_reduction"]:
            parts.append("The share of one aligner's errors that another gets right:")
            parts.append(self.text_of("error-reduction", result))
        self.stdout.write("\n\n".join(parts))
