"""The one short lock per campaign, under which everything about its pairs changes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

from annotation.models import Campaign

_COUNTERS = ("pair_count", "last_vacancy", "version")

# SQLite makes waiting writers sleep and retry, so some starve. Threads queue here instead.
_sqlite_turn = threading.RLock()


@contextmanager
def locked(campaign: Campaign) -> Iterator[Campaign]:
    """A transaction that holds the campaign. It yields a fresh copy, whose counters are saved at the end.

    Do not nest it: the outer copy would overwrite the inner one's counters.
    """
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _sqlite_turn if queues else nullcontext(), transaction.atomic():
        fresh = Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
        before = {name: getattr(fresh, name) for name in _COUNTERS}
        yield fresh
        if changed := [name for name in _COUNTERS if getattr(fresh, name) != before[name]]:
            fresh.save(update_fields=changed)
