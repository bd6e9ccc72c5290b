"""A run's file of scores, on its way to the job that reads it. Workers share no disk."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings

from alignment_engine.errors import InputError
from alignment_engine.records import Progress
from annotation.errors import Refused
from annotation.models import Run, RunPart

_BUFFER_BYTES = 2**20


def receive(run: Run, pieces: Iterable[bytes]) -> None:
    """Store the file, with a short transaction for each piece."""
    for piece in pieces:
        RunPart.objects.create(run=run, part=0, attempt=0, data=piece)


def remove(run: Run) -> None:
    for pk in list(RunPart.objects.filter(run=run).values_list("pk", flat=True)):
        RunPart.objects.filter(pk=pk).delete()


@contextmanager
def opened(run: Run, progress: Progress) -> Iterator[IO[bytes] | None]:
    """The run's file, if its method has one. A file that is refused is not kept."""
    if run.method != Run.IMPORTED:
        yield None
        return
    pieces = RunPart.objects.filter(run=run).order_by("pk")
    if not pieces.exists():
        raise Refused(f"{run.scores_file} was refused. Remove this run, and start one with a corrected file.")
    settings.CACHE.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=settings.CACHE) as file:
        for pk in list(pieces.values_list("pk", flat=True)):
            file.writelines(pieces.filter(pk=pk).values_list("data", flat=True))
        try:
            yield io.BufferedReader(_WatchedFile(file, progress), _BUFFER_BYTES)
        except InputError:
            remove(run)
            raise


class _WatchedFile(io.RawIOBase):
    """Reports how far a file has been read, which also lets a cancelled job stop."""

    def __init__(self, file: Any, progress: Progress) -> None:
        self._file, self._progress, self._size = file, progress, file.tell()
        file.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        self._progress(self._file.tell() / self._size)
        return self._file.readinto(buffer)
