"""A client for a goldalign server. It is installed as the package `goldalign`, and loads no Django.

import goldalign

server = goldalign.connect("http://127.0.0.1:8000", token)
server.import_segments("storm", frame)
gold = server.table("storm", "gold", campaign="pilot")
"""

from .connection import Connection, Error, Unreachable
from .server import Server

__all__ = ["Error", "Server", "Unreachable", "connect"]


def connect(
    url: str, token: str, *, progress: bool = True, retry_seconds: float = 30, timeout: float = 300
) -> Server:
    """Check the address and the token, and return the server.

    A request that fails on the way is tried again for `retry_seconds`, where that cannot do anything twice.
    `timeout` is the longest silence within one request. `progress` shows a bar on stderr for each job.
    """
    connection = Connection(url, token, retry_seconds, timeout)
    connection.send("GET", "me", is_repeatable=True, retry_seconds=min(retry_seconds, 2))
    return Server(connection, progress)
