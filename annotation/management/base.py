"""What every command shares: a ready database, refusals without a traceback, and following jobs."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, InterfaceError
from django.db.models import QuerySet

from alignment_engine.errors import InputError
from annotation.errors import Refused
from annotation.models import Job
from annotation.services.jobs import jobs, workers
from annotation.services.server import database

_QUIET_START, _PROGRESS_INTERVAL = 3, 10  # seconds
_DJANGO_FLAGS = {"version", "verbosity", "settings", "pythonpath", "traceback", "no-color", "force-color"}


def assignments(lines: list[str], flag: str) -> dict[str, str]:
    """Lines such as "text=Body" as a mapping."""
    found = {}
    for line in filter(str.strip, lines):
        name, equals, value = line.partition("=")
        if not equals:
            raise Refused(f"{line!r} in {flag} needs an equals sign, as in one=other.")
        found[name.strip()] = value.strip()
    return found


class Command(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {f"--{flag}" for flag in _DJANGO_FLAGS}
    needs_database = True
    reports = False  # adds --json

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        # A scale may start with a minus sign, as -,0,+ does. argparse would take that for a flag.
        parser._negative_number_matcher = re.compile(r"-\.?\d|-[^,=]*,")
        if self.reports:
            parser.add_argument("--json", action="store_true", help="print the result as JSON")
        self.flags = {flag.dest: flag.option_strings[0] for flag in parser._actions if flag.option_strings}
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        self.as_json = options.get("json", False)
        self._next_progress = time.monotonic() + _QUIET_START
        try:
            if self.needs_database:
                database.prepare()
            return super().execute(*args, **options)
        except Refused as error:
            raise CommandError(self.with_flag(str(error), error.details.get("option", ""))) from error
        except InputError as error:
            raise CommandError(str(error)) from error
        except (DatabaseError, InterfaceError) as error:
            raise CommandError(f"The database failed: {error}") from error
        except BrokenPipeError:
            # The reader, such as `head`, has enough. Python would complain again when it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except OSError as error:
            raise CommandError(
                f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."
            ) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None

    def with_flag(self, message: str, option: str) -> str:
        """Add the flag of the option that a refusal names, if this command has one."""
        return f"{message} See {self.flags[option]}." if option in self.flags else message

    def report(self, result: Any, text: str) -> None:
        self.stdout.write(json.dumps(result, ensure_ascii=False, indent=2) if self.as_json else text)

    def say(self, message: str) -> None:
        """Progress or a warning, on stderr."""
        self.stderr.write(message, style_func=str)

    def say_progress(self, message: Callable[[], str]) -> None:
        """Say nothing in a quick command, and something every few seconds in a long one."""
        if time.monotonic() > self._next_progress:
            self._next_progress = time.monotonic() + _PROGRESS_INTERVAL
            self.say(message())

    def follow(self, rows: QuerySet[Job]) -> None:
        """Wait until these jobs are done, or refuse with the reason that one failed."""

        def describe(current: list[Job]) -> str:
            share = sum(row.progress for row in current) / len(current)
            return f"{current[-1].title}: {share:.0%}" if workers.alive() else workers.missing_message()

        try:
            jobs.wait(rows, lambda current: self.say_progress(lambda: describe(current)))
        except KeyboardInterrupt:
            for row in rows.filter(state__in=Job.UNFINISHED)[:1]:
                jobs.cancel(row=row, actor=None)
            raise
