"""Keep clear of SQLite's WAL-reset bug, which can lose commits when a checkpoint races with a write.

Where the library has it, `environment` turns automatic checkpoints off, and they are made here instead,
under the write lock.
"""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from functools import cache
from pathlib import Path

from django.db import DatabaseError, connection, transaction

from annotation.environment import MAX_WAL_BYTES, NO_CHECKPOINTS
from annotation.services.db import locks

logger = logging.getLogger(__name__)


@cache
def start() -> None:
    if NO_CHECKPOINTS in connection.settings_dict["OPTIONS"].get("init_command", ""):
        threading.Thread(target=_watch, args=[connection.settings_dict["NAME"]], daemon=True).start()


def _watch(database: str) -> None:
    log = Path(f"{database}-wal")
    while True:
        time.sleep(0.5)
        try:
            if log.exists() and log.stat().st_size > MAX_WAL_BYTES:
                _checkpoint(database)
        except (DatabaseError, sqlite3.Error, OSError) as error:
            logger.info("A checkpoint was put off: %s", error)
        finally:
            connection.close()


def _checkpoint(database: str) -> None:
    # A connection cannot checkpoint inside its own transaction, so a second one does.
    with closing(sqlite3.connect(database)) as second, locks.write_queue(), transaction.atomic():
        second.execute("PRAGMA synchronous=FULL")
        second.execute("PRAGMA wal_checkpoint(PASSIVE)")
