"""The `goldalign` command."""

import gc
import io
import os
import pkgutil
import sys
from importlib import import_module, metadata
from pathlib import Path

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    gc.set_threshold(100_000)  # imports and reading a corpus make many objects and next to no garbage
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.settings"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:]
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        print(_overview())
    elif arguments == ["--version"]:
        print(metadata.version("goldalign"))
    else:
        execute_from_command_line(["goldalign", *arguments])
    gc.freeze()  # or Python would search every object for garbage, several times over, as it exits


def _overview() -> str:
    """Our own commands, without the Django ones that also work."""
    lines = ["usage: goldalign COMMAND [--help]", ""]
    for module in pkgutil.iter_modules([str(Path(__file__).parent / "management" / "commands")]):
        command = import_module(f"annotation.management.commands.{module.name}").Command
        lines.append(f"  {module.name:<12}{command.help}")
    return "\n".join(lines)
