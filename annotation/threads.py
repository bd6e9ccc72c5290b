"""Let a request that is about to wait make room for the others. `web_server` supplies the threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_add_thread: ContextVar[Callable[[], None] | None] = ContextVar("add_thread", default=None)


def make_room() -> None:
    """Have one more thread answer requests until this request ends. Outside a request, do nothing."""
    if add_thread := _add_thread.get():
        _add_thread.set(None)
        add_thread()


@contextmanager
def replaceable(add_thread: Callable[[], None]) -> Iterator[None]:
    """Within this block, the first `make_room` calls `add_thread`."""
    token = _add_thread.set(add_thread)
    try:
        yield
    finally:
        _add_thread.reset(token)
