from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.management import base
from annotation.services.server import backups


class Command(base.Command):
    help = "Load a backup into an empty server, on SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="replace existing data, after backing it up"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        with file.open("rb") as archive:
            done = backups.restore(file=archive, name=file.name, replace=replace)
        if done.earlier_data:
            self.say(f"What this server held before is saved in {done.earlier_data}")
        self.stdout.write(
            f"Restored the backup of {done.made:%Y-%m-%d %H:%M} UTC. "
            f"Corpora: {done.corpora:,}. People: {done.people:,}. Judgments: {done.judgments:,}."
        )
