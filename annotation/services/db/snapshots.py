"""Read many tables as they stood at one moment, while people keep labelling."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.db import connection, transaction


@contextmanager
def snapshot() -> Iterator[None]:
    """A transaction for reading only. It blocks no writer, and sees nothing written after it began."""
    if connection.in_atomic_block:
        yield
        return
    with ExitStack() as stack:
        if connection.vendor == "sqlite":
            # Our usual IMMEDIATE transaction would hold the only write lock for as long as we read.
            sqlite: Any = connection
            sqlite.ensure_connection()
            usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
            try:
                stack.enter_context(transaction.atomic())
            finally:
                sqlite.transaction_mode = usual
            begin = "SELECT 1 FROM django_migrations LIMIT 1"  # the first read fixes the moment
        else:
            stack.enter_context(transaction.atomic())
            begin = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with connection.cursor() as cursor:
            cursor.execute(begin)
        yield
