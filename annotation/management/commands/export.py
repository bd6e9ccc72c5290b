import os
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import Refused
from annotation.management import base
from annotation.services.corpora import corpora
from annotation.services.exports import exports

_OPTIONS = (
    "table",
    "format",
    "campaign",
    "release",
    "run",
    "standoff",
    "pseudonyms",
    "both_ways",
    "creator",
    "url",
)


class Command(base.Command):
    help = "Export a corpus's gold, blocks, judgments, candidates or segments, or a report."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus")
        parser.add_argument("--table", choices=exports.TABLES, default="gold", help="default gold")
        parser.add_argument("--format", choices=exports.FORMATS, default="jsonl", help="default jsonl")
        parser.add_argument("--campaign", default="", metavar="NAME", help="default all of them")
        parser.add_argument("--release", type=int, metavar="N", help="a frozen release, not the live data")
        parser.add_argument("--run", type=int, metavar="N", help="whose candidates (default the latest)")
        parser.add_argument("--standoff", action="store_true", help="ids and offsets, but no text")
        parser.add_argument("--pseudonyms", action="store_true", help="no user names or comments")
        parser.add_argument(
            "--both-ways", action="store_true", help="in qrels and beir, each side is a query"
        )
        parser.add_argument("--creator", default="", metavar="NAME", help="in huggingface, who made the data")
        parser.add_argument("--url", default="", help="in huggingface, the page where it is published")
        parser.add_argument("-o", "--output", metavar="PATH", help="a file or folder (default stdout)")

    def handle(self, *, corpus: str, output: str | Path | None, **options: Any) -> None:
        export = exports.prepare(corpus=corpora.named(corpus), **{name: options[name] for name in _OPTIONS})
        for warning in export.warnings:
            self.say(warning)
        if output and str(output) != "-":
            path = Path(output)
            if not export.files and (path.is_dir() or str(output).endswith(("/", os.sep))):
                path /= export.file_name.replace("/", "-").replace(os.sep, "-")
            export.save(path)
            self.say(f"Wrote the folder {path}" if path.is_dir() else f"Wrote {path}")
            if options["format"] == "jsonl" and path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
                self.say(f"It holds JSON Lines. You may have meant --format {path.suffix[1:].lower()}")
        elif "charset" not in export.content_type and sys.stdout.isatty():
            raise Refused(f"The format {options['format']} is not text. Name a place for it with -o PATH.")
        else:
            # Bytes, so that neither the locale nor the platform's line ends change them.
            sys.stdout.buffer.writelines(export.stream())
            sys.stdout.buffer.flush()
