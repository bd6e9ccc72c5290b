"""Locks that span many transactions. One ends with its process, so a crash is known at once."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error as DatabaseFailure
from django.db import connection

from annotation.services.db import raw_sql


@contextmanager
def hold(name: str, *, wait: bool = True) -> Iterator[bool]:
    """Hold the lock of that name. It yields False if another process has it and `wait` is off."""
    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
    with (_file_lock if connection.vendor == "sqlite" else _advisory_lock)(number, wait) as is_held:
        yield is_held


@contextmanager
def _file_lock(number: int, wait: bool) -> Iterator[bool]:
    from filelock import FileLock, Timeout  # most commands take no lock

    lock = FileLock(settings.HOME / "locks" / f"{number:x}.lock")
    with suppress(Timeout):
        lock.acquire(blocking=wait)
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def _advisory_lock(number: int, wait: bool) -> Iterator[bool]:
    function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    is_held = raw_sql.fetch(f"SELECT {function}(%s)", number)[0][0] is not False
    try:
        yield is_held
    finally:
        if is_held:
            with suppress(DatabaseFailure):  # a lost connection has let go already
                raw_sql.execute("SELECT pg_advisory_unlock(%s)", number)
