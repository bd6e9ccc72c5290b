"""Reach the database and bring its tables up to this version, before any command uses it."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.utils import timezone

from annotation import migrations
from annotation.errors import Refused, Unavailable
from annotation.models import Campaign, StagedImport
from annotation.services.db import checkpoints

_MIGRATION_LOCK = 0x676F6C64  # any number that other applications on the server are unlikely to use


def prepare() -> None:
    try:
        if _missing_migrations():
            with _migration_lock():
                if missing := _missing_migrations():
                    _migrate(missing)
        repair()
    except DatabaseError as error:
        if connection.vendor == "sqlite":
            raise Unavailable(
                f"The database {connection.settings_dict['NAME']} cannot be opened: {error}."
            ) from None
        cause = " ".join(str(error).split())
        raise Unavailable(f"The database that DATABASE_URL names cannot be used: {cause}") from None
    checkpoints.start()
    # Clearing up and repairing load most of the services, which few starts need.
    if StagedImport.objects.exists():
        from annotation.services.importing import staging

        staging.clear_abandoned()


def repair() -> None:
    """Mend what a migration marked as damaged by an earlier version."""
    if Campaign.objects.filter(needs_repair=True).exists():
        from annotation.services.server import repairs

        with _migration_lock():
            for message in repairs.run():
                print(message, file=sys.stderr)


def known_migrations() -> set[str]:
    return {path.stem for path in Path(migrations.__file__).parent.glob("[0-9]*.py")}


def _applied() -> set[tuple[str, str]]:
    if "django_migrations" not in connection.introspection.table_names():
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())


def _missing_migrations() -> set[tuple[str, str]]:
    applied = _applied()
    ours = {("annotation", name) for name in known_migrations()}
    if newer := {name for app, name in applied - ours if app == "annotation"}:
        raise Refused(
            f"This database was written by a newer goldalign (it has the migration {min(newer)}). "
            "Nothing was changed. Upgrade goldalign."
        )
    # Sessions migrate last, so a first start that was cut short is finished too.
    return (ours | {("sessions", "0001_initial")}) - applied


@contextmanager
def _migration_lock() -> Iterator[None]:
    """Let only one process migrate, since the web server and the workers start together."""
    if connection.vendor == "sqlite":
        from filelock import FileLock  # needed only on the rare start that migrates

        with FileLock(settings.HOME / "migration.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def _migrate(missing: set[tuple[str, str]]) -> None:
    if connection.vendor == "sqlite":
        if ("annotation", "0001_initial") not in missing:
            _copy_before_upgrade()
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA journal_mode=WAL")
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _copy_before_upgrade() -> None:
    path = settings.HOME / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
    print(f"Upgrading the database. A copy of it as it was is at {path}", file=sys.stderr)
