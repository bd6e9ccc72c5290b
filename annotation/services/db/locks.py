"""The one short lock per campaign, under which everything about its pairs changes."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from django.db import OperationalError, connection, transaction

from annotation import threads
from annotation.errors import NotFound
from annotation.models import Campaign
from annotation.services.db import raw_sql

_COUNTERS = ("pair_count", "last_vacancy", "version")
_OPTIONAL_WAIT_MILLISECONDS = 200

_sqlite_turn = threading.RLock()
_held: ContextVar[frozenset[int]] = ContextVar("held", default=frozenset())  # campaigns' row ids


def write_queue() -> AbstractContextManager[object]:
    """Take this before a transaction. SQLite makes writers sleep and retry, so some would starve."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return nullcontext()
    threads.make_room()
    return _sqlite_turn


@contextmanager
def unless_busy() -> Iterator[None]:
    """For one write that a page can do without, such as to a cache. It is dropped while SQLite is held."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    [(usual,)] = raw_sql.fetch("PRAGMA busy_timeout")
    raw_sql.fetch(f"PRAGMA busy_timeout = {_OPTIONAL_WAIT_MILLISECONDS}")
    try:
        yield
    except OperationalError as error:
        if getattr(error.__cause__, "sqlite_errorname", "") != "SQLITE_BUSY":
            raise
    finally:
        raw_sql.fetch(f"PRAGMA busy_timeout = {usual}")


@contextmanager
def locked(campaign: Campaign) -> Iterator[Campaign]:
    """A transaction that holds the campaign. It yields a fresh copy, whose counters are saved at the end."""
    if campaign.pk in _held.get():
        raise RuntimeError(f"{campaign.name} is locked already. The outer copy would overwrite its counters.")
    is_sqlite = connection.vendor == "sqlite"  # whose transactions lock the whole database
    with write_queue(), transaction.atomic():
        found = raw_sql.select(Campaign, "id = %s" if is_sqlite else "id = %s FOR NO KEY UPDATE", campaign.pk)
        if not found:
            raise NotFound(f"The campaign {campaign.name} has been removed.")
        fresh = found[0]
        before = {name: getattr(fresh, name) for name in _COUNTERS}
        token = _held.set(_held.get() | {campaign.pk})
        try:
            yield fresh
        finally:
            _held.reset(token)
        if changed := [name for name in _COUNTERS if getattr(fresh, name) != before[name]]:
            raw_sql.update(fresh, *changed)
