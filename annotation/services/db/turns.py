"""Long writes as many short transactions, so that labels get their turn in between.

Such a write is a generator of *steps*. It yields wherever its transaction may end.
"""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from annotation.services.db import raw_sql
from annotation.services.db.bulk import CHUNK_SIZE
from annotation.services.db.locks import write_queue

Steps = Iterator[None]

TURN_SECONDS = 0.4

_MIN_PAUSE = 0.11  # a writer that waits for SQLite tries again only every 0.1 s
_QUIET_SECONDS = 0.02  # with no commit for this long, nobody is in line
_MAX_PAUSE = 1.0


class _Writing(threading.local):
    """This thread's last stretch of transactions with no pause between them."""

    began = ended = 0.0


_writing = _Writing()


def run(steps: Steps, *, check: Callable[[], object] = lambda: None) -> None:
    """Take all the steps. `check` begins each transaction, and may raise to stop the rest."""
    is_done = False
    while not is_done:
        _let_others_in()
        with write_queue(), transaction.atomic():
            check()
            deadline = time.monotonic() + TURN_SECONDS
            is_done = all(time.monotonic() < deadline for _ in steps)
        _writing.ended = time.monotonic()


def as_one(steps: Steps) -> Steps:
    """The same write, in a single transaction."""
    for _ in steps:
        pass
    yield from ()


def deleting(rows: QuerySet[Any], size: int = CHUNK_SIZE) -> Steps:
    while chunk := list(rows.values_list("pk", flat=True)[:size]):
        rows.model._base_manager.filter(pk__in=chunk).only("pk").delete()
        yield


def _let_others_in() -> None:
    """SQLite has one writer and keeps no line, so a busy one must stand back. PostgreSQL needs no help."""
    now = time.monotonic()
    if connection.vendor != "sqlite" or connection.in_atomic_block or now - _writing.ended > _MIN_PAUSE:
        _writing.began = now
    elif now - _writing.began > TURN_SECONDS:
        seen = _commits_by_others()
        time.sleep(_MIN_PAUSE)
        while seen != (seen := _commits_by_others()) and time.monotonic() < now + _MAX_PAUSE:
            time.sleep(_QUIET_SECONDS)
        _writing.began = time.monotonic()


def _commits_by_others() -> int:
    """A number that changes whenever another connection commits."""
    return raw_sql.fetch("PRAGMA data_version")[0][0]
