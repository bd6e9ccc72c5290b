"""Hold back small writes, and send those of each kind together. Each trip to the database has a price."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby
from typing import Any, NamedTuple

from django.db import connection

Send = Callable[[str, list[Sequence[Any]]], None]  # runs one statement with each set of parameters

current: ContextVar["WriteBuffer | None"] = ContextVar("write_buffer", default=None)


class Write(NamedTuple):
    sql: str
    parameters: Sequence[Any]
    row_id: int | None = None  # of the row in which it sets some fields to given values


class WriteBuffer:
    """A table's writes keep their order, as its unique constraints need. Foreign keys wait for the commit."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._by_table: dict[str, list[Write]] = defaultdict(list)
        self.failure: BaseException | None = None

    def add(self, table: str, write: Write) -> None:
        held = self._by_table[table]
        if held and write.row_id is not None and (held[-1].sql, held[-1].row_id) == (write.sql, write.row_id):
            held.pop()  # it would be overwritten at once
        held.append(write)

    def flush(self) -> None:
        by_table, self._by_table = self._by_table, defaultdict(list)
        try:
            for held in by_table.values():
                for sql, alike in groupby(held, lambda write: write.sql):
                    self._send(sql, [write.parameters for write in alike])
        except BaseException as error:
            self.failure = self.failure or error
            raise


@contextmanager
def holding(send: Send) -> Iterator[None]:
    """Any other query sends what is held first, so nothing reads the tables as they were.

    Setting a savepoint and rolling back to it are such queries. So a held write may fail in code that takes
    the error for its own and goes on. It is raised again at the end, so that the transaction never commits.
    """
    if current.get() or not connection.in_atomic_block:
        raise RuntimeError("Writes can be held only inside a transaction, and in one buffer.")
    buffer = WriteBuffer(send)

    def flush_first(execute: Callable[..., Any], *query: Any) -> Any:
        buffer.flush()
        return execute(*query)

    token = current.set(buffer)
    try:
        with connection.execute_wrapper(flush_first):
            yield
    finally:
        current.reset(token)
    if buffer.failure:
        raise buffer.failure
    buffer.flush()
