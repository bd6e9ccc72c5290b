from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.management import base
from annotation.models import Corpus
from annotation.services.server import backups


class Command(base.Command):
    help = "Save everything in one archive. People can keep labelling meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a ZIP to write, or a folder to write a dated one in")

    def handle(self, *, file: Path, **options: Any) -> None:
        path = file / backups.file_name() if file.is_dir() else file
        backups.save(path)
        if not Corpus.objects.exists():
            self.say(
                "This database has no corpus. If you expected one, check GOLDALIGN_HOME and DATABASE_URL."
            )
        self.stdout.write(f"Wrote {path}")
