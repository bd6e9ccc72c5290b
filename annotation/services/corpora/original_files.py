"""The bytes of originals, in Django's storage: a folder, or an S3 bucket. A file's name is its checksum."""

import hashlib
import os
import posixpath
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages
from django.db.models import QuerySet

from alignment_engine.writers.folders import save_file
from annotation.errors import NotFound, Refused, Unavailable
from annotation.models import ImportFile, Original
from annotation.services.db import process_locks

RECORDING = "recording"  # the format in the report of such a file

_CHUNK_BYTES = 2**20


def digest_of(stream: IO[bytes]) -> str:
    stream.seek(0)
    return _checksum(iter(lambda: stream.read(_CHUNK_BYTES), b""))


@contextmanager
def keeping(stream: IO[bytes], digest: str) -> Iterator[None]:
    """Store a file, or mend a damaged copy. Add the row that names it in the block, safe from `release`."""
    with _lock(digest):
        if fault(digest):
            _save(stream, digest)
        yield


def release(digests: Iterable[str]) -> None:
    """Delete those of these files that no corpus and no waiting upload has. Call it after the commit."""
    for digest in set(digests):
        with _lock(digest), suppress(Refused), _storage() as storage:  # a file left over harms nothing
            if not (Original.objects.filter(digest=digest).exists() or uploaded(digest=digest)):
                shutil.rmtree(cache_folder(digest), ignore_errors=True)
                storage.delete(_name(digest))


def waiting_uploads() -> QuerySet[ImportFile]:
    """The recordings that are in the storage, and not yet in a corpus."""
    waiting = (ImportFile.State.WAITING, ImportFile.State.READY)
    return ImportFile.objects.filter(state__in=waiting, report__format=RECORDING)


def uploaded(**conditions: Any) -> list[str]:
    return list(waiting_uploads().filter(**conditions).values_list("digest", flat=True))


def exists(digest: str) -> bool:
    with _storage() as storage:
        return storage.exists(_name(digest))


def fault(digest: str) -> str:
    """What is wrong with a stored file, if anything. It reads every byte."""
    if not exists(digest):
        return "missing"
    return "" if _checksum(chunks(digest)) == digest else "damaged"


def chunks(digest: str, part: range | None = None) -> Iterator[bytes]:
    """The file's bytes. Only a file with no `path` can be asked for a `part`."""
    with _storage() as storage:
        if isinstance(storage, FileSystemStorage):
            stream: Any = storage.open(_name(digest))
        else:  # its own `open` would first fetch the whole file
            wanted = {"Range": f"bytes={part.start}-{part.stop - 1}"} if part else {}
            stream = storage.bucket.Object(posixpath.join(storage.location, _name(digest))).get(**wanted)[
                "Body"
            ]
        with closing(stream):
            yield from iter(lambda: stream.read(_CHUNK_BYTES), b"")


def path(digest: str) -> Path | None:
    """Where the file is, if the storage is on this machine's disk."""
    storage = storages["default"]
    if not isinstance(storage, FileSystemStorage):
        return None
    if not storage.exists(_name(digest)):
        raise _missing()
    return Path(storage.path(_name(digest)))


@contextmanager
def on_disk(digest: str) -> Iterator[Path]:
    """The file itself, or a copy for the length of the block."""
    if found := path(digest):
        yield found
        return
    with TemporaryDirectory(prefix="goldalign-") as folder:
        save_file(Path(folder, digest), chunks(digest))
        yield Path(folder, digest)


def cache_folder(digest: str) -> Path:
    return settings.CACHE / "originals" / digest


def _save(stream: IO[bytes], digest: str) -> None:
    stream.seek(0)
    with _storage() as storage:
        storage.delete(_name(digest))
        try:
            storage.save(_name(digest), stream if isinstance(stream, File) else File(stream))
        except BaseException:
            storage.delete(_name(digest))
            raise
        if found := path(digest):
            with found.open("r+b") as file:
                os.fsync(file.fileno())


def _checksum(pieces: Iterable[bytes]) -> str:
    checksum = hashlib.sha256()
    for piece in pieces:
        checksum.update(piece)
    return checksum.hexdigest()


def _name(digest: str) -> str:
    return f"{digest[:2]}/{digest}"


def _lock(digest: str) -> Any:
    return process_locks.hold(f"original:{digest[:2]}")


def _missing() -> NotFound:
    return NotFound("The original's file is missing from the storage. Ask an admin to import it again.")


@contextmanager
def _storage() -> Iterator[Any]:
    """The storage, with its failures as refusals."""
    storage = storages["default"]
    failures: tuple[type[Exception], ...] = (OSError,)
    if not isinstance(storage, FileSystemStorage):
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        failures += (Boto3Error, BotoCoreError, ClientError)
    try:
        yield storage
    except failures as error:
        if getattr(error, "response", None) and error.response["Error"]["Code"] == "NoSuchKey":  # type: ignore[attr-defined]
            raise _missing() from None
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise Unavailable(f"The storage of originals failed: {cause}.", code="storage_failed") from None
