import csv
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from alignment_engine import defaults
from alignment_engine.candidates.scope import SCOPES
from annotation.management import evaluating


class Command(evaluating.Command):
    help = "Link segments automatically, and print segment_a,segment_b,score."
    kind = "alignment"
    gold_help = "a table of segment_a, segment_b and perhaps label; the scores go to stderr"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--method",
            default=defaults.DEFAULT_ALIGNER,
            help="best, svsm, vsm, lsa, pca, ica, embeddings, or slides-a to slides-d",
        )
        parser.add_argument("--scope", choices=SCOPES, default=defaults.DEFAULT_SCOPE)
        parser.add_argument("--threshold", type=float, metavar="T", help="the lowest score to keep")
        parser.add_argument("--source", metavar="MODALITY", help="give each of its segments at most one link")
        parser.add_argument(
            "--weight", help=f"such as logtf or bintf*idf (default {defaults.DEFAULT_WEIGHT})"
        )
        parser.add_argument("--metric", help="cosine (the default), chord, jaccard, dice or kullback-leibler")
        parser.add_argument("--model", help="for embeddings: a model's name or folder")
        parser.add_argument("--wordnet", type=Path, metavar="FOLDER", help="for slides-b and slides-d")
        super().add_arguments(parser)

    def show(self, result: dict[str, Any], options: dict[str, Any]) -> None:
        # Scripts join this to their own table, so the ids stay exactly as they were given.
        self.stdout.ending = ""
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(("segment_a", "segment_b", "score"))
        writer.writerows((a, b, round(score, 6)) for a, b, score in result["links"])
        if not result["links"]:
            self.say("No links were found. Links stay inside a group and the scope, and reach the threshold.")
        if scores := result["scores"]:
            self.say(
                "Precision {precision:.3f}, recall {recall:.3f}, F {f:.3f}: "
                "{found:,} of {retrieved:,} links are among the {aligned:,} aligned pairs.".format(**scores)
                + (f" Nobody judged the other {scores['unjudged']:,} links." if scores["unjudged"] else "")
            )
        if blocks := result.get("blocks"):
            f1s = {name: score["f1"] for name, score in blocks.items()}
            self.say("Link F1 {links:.3f}. Block F1: strict {strict:.3f}, lax {lax:.3f}.".format(**f1s))
        if (accuracy := result["accuracy"]) and accuracy["alignable"]:
            errors = ", ".join(f"{name} {count:,}" for name, count in accuracy["errors"].items())
            self.say(
                "Accuracy {raw_accuracy:.3f} on {regions:,} segments, and {alignable_accuracy:.3f} on the "
                "{alignable:,} that have a source.".format(**accuracy)
                + f" Errors: {errors}."
            )
