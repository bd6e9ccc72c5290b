"""Scratch sites, and processes that call the application inside them without a network."""

import argparse
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from tests.servers import Postgres, Redis
from tests.sites import Site


def parser(description: str | None) -> argparse.ArgumentParser:
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--postgres", action="store_true", help="in place of SQLite")
    return found


class Stage:
    """Makes sites, each with a database of its own. They end with the stage."""

    def __init__(self, stack: ExitStack, postgres: bool) -> None:
        self._stack = stack
        self._postgres = stack.enter_context(Postgres(durable=True)) if postgres else None

    def site(self, *, redis: bool = False) -> Site:
        folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="goldalign-benchmark-")))
        variables = {"DATABASE_URL": self._postgres.new_database()} if self._postgres else {}
        if redis:
            variables["REDIS_URL"] = self._stack.enter_context(Redis(folder)).url
        return self._stack.enter_context(Site(folder, **variables))

    def probe(self, site: Site) -> "Probe":
        pool = ProcessPoolExecutor(1, get_context("spawn"), _enter, (site.environment,))
        return Probe(self._stack.enter_context(pool))


@contextmanager
def stage(postgres: bool) -> Iterator[Stage]:
    signal.signal(signal.SIGTERM, lambda *arguments: sys.exit(1))  # so that the servers are stopped too
    with ExitStack() as stack:
        yield Stage(stack, postgres)


class Probe:
    """Calls the functions of `inside`, in a process that runs on one site's database."""

    def __init__(self, pool: ProcessPoolExecutor) -> None:
        self._pool = pool

    def __call__(self, function: str, *arguments: Any) -> Any:
        return self._pool.submit(_call, function, *arguments).result()


def _enter(environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="annotation.settings")
    import_module("django").setup()
    import_module("annotation.services.server.database").prepare()


def _call(function: str, *arguments: Any) -> Any:
    return getattr(import_module("benchmarks.server.inside"), function)(*arguments)
