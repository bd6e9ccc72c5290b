"""Back up everything while people keep labelling, and restore it on either database."""

import logging
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import IO

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.management.color import no_style
from django.db import connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.utils import ConnectionHandler
from django.utils import timezone

from alignment_engine.writers.dataset import File
from alignment_engine.writers.folders import save_file, zipped
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, Judgment, Original, User
from annotation.services import actions
from annotation.services.corpora import original_files
from annotation.services.db.snapshots import snapshot
from annotation.services.gold import blindness
from annotation.services.server import archives, database

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Restored:
    made: datetime
    corpora: int
    people: int
    judgments: int  # every revision
    earlier_data: Path | None  # a backup of what was replaced


def file_name() -> str:
    return f"goldalign-{timezone.now():%Y%m%d-%H%M%S}.zip"


def stream(viewer: User | None = None) -> Iterator[bytes]:
    blindness.record_labels_shown(Campaign.objects.all(), viewer)
    return zipped(_files(), uncompressed=(archives.ORIGINALS,))


def _files() -> Iterator[File]:
    fault_of = cache(original_files.fault)
    for digest in list(Original.objects.values_list("digest", flat=True)):
        fault_of(digest)  # it is slow, so it is done before the snapshot
    with snapshot():
        digests = _present_originals(fault_of)
        yield from archives.dump(apps, database.known_migrations(), digests)
    # They never change, so they need no snapshot, which would keep the database's log growing meanwhile.
    for digest in digests:
        yield archives.ORIGINALS + digest, original_files.chunks(digest)


def _present_originals(fault_of: Callable[[str], str]) -> list[str]:
    """A lost or damaged file must not stand between the labels and their backup."""
    digests = []
    for digest, name in sorted(dict(Original.objects.values_list("digest", "name")).items()):
        if fault := fault_of(digest):
            logger.warning("The backup lacks the original %s, which is %s. Import it again.", name, fault)
        else:
            digests.append(digest)
    return digests


def save(path: Path) -> None:
    if path.resolve() == Path(connections["default"].settings_dict["NAME"]).resolve():
        raise Refused(f"{path} is the database itself. Name another file.")
    save_file(path, stream(), private=True)  # it holds the hashes of passwords


def restore(*, file: IO[bytes], name: str, replace: bool = False, actor: User | None = None) -> Restored:
    """Load a backup, whole or not at all. With `replace`, existing data is backed up and replaced."""
    archive = archives.Archive(file, name)
    if not archive.migrations <= database.known_migrations():
        raise archive.too_new()
    made = archive.created
    with ExitStack() as stack:
        _refuse_unless_empty(replace)
        stack.enter_context(_with_originals(archive))
        if archive.migrations != database.known_migrations():
            archive = stack.enter_context(_upgraded(archive))
        with transaction.atomic():
            replaced = [*Original.objects.values_list("digest", flat=True), *original_files.uploaded()]
            transaction.on_commit(partial(original_files.release, replaced))
            earlier_data = _empty_database(replace)
            archive.load(apps)
            # The actor's row is gone, and its id may now be someone else's.
            by = f" by {actor.username}" if actor else ""
            actions.record(None, None, f"The backup {name} of {made:%Y-%m-%d %H:%M} was restored{by}")
            counts = [model._default_manager.count() for model in (Corpus, User, Judgment)]
    database.repair()
    return Restored(made, counts[0], counts[1], counts[2], earlier_data)


@contextmanager
def _with_originals(archive: archives.Archive) -> Iterator[None]:
    """Store the archive's originals. If the block fails, those that were not here before go again."""
    added = [digest for digest in archive.originals if not original_files.exists(digest)]
    try:
        for digest in archive.originals:
            with archive.open_original(digest) as member, original_files.keeping(member, digest):
                pass
        yield
    except BaseException:
        original_files.release(added)
        raise


def _refuse_unless_empty(replace: bool) -> None:
    if not replace and (Corpus.objects.exists() or User.objects.exists()):
        raise Conflict(
            "This server has people or corpora already, so nothing was changed. Restore on an empty "
            "server, or choose to replace everything here.",
            option="replace",
            code="not_empty",
        )


def _empty_database(replace: bool) -> Path | None:
    connection = connections["default"]
    names = [Session._meta.db_table, *(model._meta.db_table for model in reversed(archives.tables(apps)))]
    with connection.cursor() as cursor:
        # No label may be acknowledged between the copy and the emptying. SQLite has one writer anyway.
        if connection.vendor == "postgresql":
            connection.check_constraints()  # TRUNCATE refuses while checks are pending
            cursor.execute(f"LOCK TABLE {', '.join(map(connection.ops.quote_name, names))}")
        earlier_data = None
        if Corpus.objects.exists() or User.objects.exists():
            _refuse_unless_empty(replace)
            earlier_data = settings.HOME / "backups" / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
            save(earlier_data)
        for statement in connection.ops.sql_flush(no_style(), names):
            cursor.execute(statement)
    return earlier_data


@contextmanager
def _upgraded(archive: archives.Archive) -> Iterator[archives.Archive]:
    """An older backup in today's form: loaded into a scratch database of its day, migrated, and dumped."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upgraded.zip")
        with _scratch_database(Path(folder, "scratch.sqlite3")):
            old_version = ("annotation", max(archive.migrations))
            executor = MigrationExecutor(connections["default"])
            executor.migrate([old_version])
            with transaction.atomic():
                archive.load(executor.loader.project_state(old_version).apps)
            executor = MigrationExecutor(connections["default"])
            executor.migrate(executor.loader.graph.leaf_nodes())
            save_file(path, zipped(archives.dump(apps, database.known_migrations())))
        with path.open("rb") as file:
            yield archives.Archive(file, archive.name)


@contextmanager
def _scratch_database(path: Path) -> Iterator[None]:
    """Point this thread at a temporary database, so that no migration can touch real data."""
    real = connections["default"]
    scratch = ConnectionHandler({"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}})
    connections["default"] = scratch["default"]
    try:
        yield
    finally:
        connections["default"].close()
        connections["default"] = real
