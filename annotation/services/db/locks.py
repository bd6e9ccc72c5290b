"""The one short lock per campaign, under which everything about its pairs changes."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from django.db import connection, transaction

from annotation.errors import NotFound
from annotation.models import Campaign
from annotation.services.db import raw_sql

_COUNTERS = ("pair_count", "last_vacancy", "version")

_sqlite_turn = threading.RLock()
_held: ContextVar[frozenset[int]] = ContextVar("held", default=frozenset())  # campaigns' row ids


def write_queue() -> AbstractContextManager[object]:
    """Take this before a transaction. SQLite makes writers sleep and retry, so some would starve."""
    return _sqlite_turn if connection.vendor == "sqlite" and not connection.in_atomic_block else nullcontext()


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
