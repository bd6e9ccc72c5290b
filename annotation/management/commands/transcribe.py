from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.errors import NotFound
from annotation.management import base, transcribing
from annotation.models import Original
from annotation.services.corpora import corpora
from annotation.services.importing import joining, transcription


class Command(base.Command):
    help = "Transcribe the corpus's recordings that have no timed text, or go on with a killed job."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpus", metavar="CORPUS")
        parser.add_argument("names", nargs="*", metavar="FILE", help="only these, even if they have a text")
        parser.add_argument("--model", default="", help="a size such as tiny, or a converted model's folder")

    def handle(self, *args: Any, corpus: str, names: list[str], model: str, **options: Any) -> None:
        recordings = corpora.named(corpus).originals.exclude(kind=Original.Kind.PDF).order_by("pk")
        if unknown := set(names) - set(recordings.values_list("name", flat=True)):
            raise NotFound(f"The corpus {corpus} has no recording named {min(unknown)!r}. Import it first.")
        chosen = [
            r for r in recordings if (r.name in names if names else not joining.transcripts(r).exists())
        ]
        if not chosen:
            self.say("No recording lacks a transcript.")
        if model and Path(model).is_dir():
            model = str(Path(model).absolute())  # a worker runs in another folder
        for original in chosen:
            transcribing.follow(self, transcription.start(original=original, model=model))
            self.stdout.write(f"Transcribed {original.name}")
