"""waitress, set up so that no slow client and no long write holds up other people.

One loop does all the sending and receiving. A thread gets a request once it has arrived whole, and leaves
its response in a buffer, which moves to a temporary file when it grows.

The classes here override parts of waitress that it does not document, so its minor version is pinned, and
`tests/production/test_slow_clients.py` exercises each override.
"""

import os
import shutil
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from django.conf import settings
from django.db import connection
from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer
from waitress.task import ErrorTask, ThreadedTaskDispatcher

from annotation import error_responses, threads

READ_THREADS = WRITE_THREADS = 8
MAX_CONNECTIONS = 1000 if os.name == "posix" else 500  # Windows can watch 512 sockets
MAX_PAUSE_SECONDS = 3600  # a download that takes nothing for this long is dropped, and its file with it
MIN_FREE_DISK_BYTES = 2**29  # downloads leave this much to the database
_BUFFER_BYTES = 2**18


def create(application: Callable[..., Any], listener: socket.socket) -> TcpWSGIServer:
    """A server on a socket that is bound already. Its `run` returns on SystemExit or Ctrl-C."""
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    options = Adjustments(
        connection_limit=MAX_CONNECTIONS,
        asyncore_use_poll=os.name == "posix",
        ident="goldalign",
        max_request_body_size=settings.MAX_BODY_BYTES + 1,  # the first size that waitress refuses
        outbuf_overflow=_BUFFER_BYTES,
        recv_bytes=_BUFFER_BYTES,
        **(proxy if settings.BEHIND_TLS else {}),
    )
    return _Server(
        application,
        _sock=listener,
        bind_socket=False,
        sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
        dispatcher=_Dispatcher(),
        adj=options,
    )


class _Pool(ThreadedTaskDispatcher):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.set_thread_count(size)

    def handler_thread(self, thread_no: int) -> None:
        try:
            super().handler_thread(thread_no)
        finally:
            connection.close()  # each thread has its own


class _Read:
    """A request that only reads, as a task for a pool. It gets a stand-in if it has to wait after all."""

    def __init__(self, channel: HTTPChannel, resize_pool: Callable[[int], None]) -> None:
        self.channel, self.resize_pool, self.cancel = channel, resize_pool, channel.cancel

    def service(self) -> None:
        with ExitStack() as stack:

            def add_thread() -> None:
                self.resize_pool(+1)
                stack.callback(self.resize_pool, -1)

            stack.enter_context(threads.replaceable(add_thread))
            if connection.vendor == "sqlite":
                stack.enter_context(connection.execute_wrapper(_make_room_before_writing))
            self.channel.service()


def _make_room_before_writing(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
    """A few reads leave a record, such as who saw which labels, and so wait for SQLite's one write lock."""
    if sql.startswith(("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")):
        threads.make_room()
    return execute(sql, *arguments)


class _Dispatcher:
    """Reads and writes have separate threads, so that writes which wait for a lock never starve reads."""

    def __init__(self) -> None:
        self.readers, self.writers = _Pool(READ_THREADS), _Pool(WRITE_THREADS)
        self.reader_count, self.resizing = READ_THREADS, threading.Lock()

    def add_task(self, channel: HTTPChannel) -> None:
        request = channel.requests[0]
        if request.error or request.command in ("GET", "HEAD"):
            self.readers.add_task(_Read(channel, self._resize_readers))
        else:
            self.writers.add_task(channel)

    def _resize_readers(self, change: int) -> None:
        with self.resizing:
            self.reader_count += change
            self.readers.set_thread_count(self.reader_count)

    def shutdown(self) -> None:
        self.writers.shutdown()
        self.readers.shutdown()


class _Refusal(ErrorTask):
    """What waitress refuses before Django sees it, in the shape of every other error."""

    def execute(self) -> None:
        error = self.request.error
        path = getattr(self.request, "path", "")  # a request that cannot be parsed has none
        response = error_responses.refused_by_server(path, error.code, error.body)
        self.status, self.content_length = f"{error.code} {error.reason}", len(response.content)
        self.response_headers.extend(response.items())
        self.set_close_on_finish()
        self.channel.is_refused = True
        self.write(response.content)


class _Drain(wasyncore.dispatcher):
    """Discards the rest of a refused body. Most clients read no answer until they have sent all of it."""

    def __init__(self, client: socket.socket, sockets: dict[int, Any]) -> None:
        super().__init__(client, sockets)
        self.last_activity = time.time()

    def writable(self) -> bool:
        return False

    def handle_read(self) -> None:
        self.last_activity = time.time()
        self.recv(_BUFFER_BYTES)

    def handle_close(self) -> None:
        self.close()


class _Channel(HTTPChannel):
    """One client's connection."""

    error_task_class = _Refusal
    is_refused = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # Each attempt to send first reads this much from the buffer, even if the client takes none of it.
        self.sendbuf_len: int = min(self.sendbuf_len, _BUFFER_BYTES)

    def _flush_outbufs_below_high_watermark(self) -> None:
        """Make a thread wait for a slow client only if the disk has no room for the response."""
        is_behind = self.total_outbufs_len > self.adj.outbuf_high_watermark
        if is_behind and shutil.disk_usage(tempfile.gettempdir()).free < MIN_FREE_DISK_BYTES:
            threads.make_room()
            super()._flush_outbufs_below_high_watermark()

    def send_continue(self) -> None:
        if not self.request.error:  # waitress would ask for a body that it has refused
            super().send_continue()

    def handle_close(self) -> None:
        if self.is_refused and self.connected:
            with suppress(OSError):  # the client has gone
                self.socket.shutdown(socket.SHUT_WR)
                _Drain(self.socket.dup(), self._map)
        super().handle_close()


class _Server(TcpWSGIServer):
    channel_class = _Channel

    def maintenance(self, now: float) -> None:
        """Close silent connections. waitress would cut a paused download, but only once it was resumed."""
        for client in self._map.values():
            if isinstance(client, _Channel) and client.total_outbufs_len:
                limit = MAX_PAUSE_SECONDS
            elif isinstance(client, _Drain) or (isinstance(client, _Channel) and not client.requests):
                limit = self.adj.channel_timeout
            else:
                continue
            if client.last_activity < now - limit:
                self.trigger.pull_trigger(client.handle_close)  # later, as the loop is listing its sockets
