"""Files on disk or in one ZIP, whole or not at all, and their checksums."""

import hashlib
import io
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.writers.dataset import File, encoded

CHECKSUMS = "SHA256SUMS"


def zipped(files: Iterable[File], *, uncompressed: tuple[str, ...] = ()) -> Iterator[bytes]:
    """A ZIP, streamed. It holds no time of day, so equal files give equal bytes.

    Files whose paths start with one of `uncompressed` are stored as they are.
    """
    buffer = UnseekableBuffer()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, chunks in files:
            entry = zipfile.ZipInfo(path)
            entry.compress_type = (
                zipfile.ZIP_STORED if path.startswith(uncompressed) else zipfile.ZIP_DEFLATED
            )
            entry.external_attr = 0o644 << 16
            with archive.open(entry, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    if buffer.chunks:
                        yield buffer.take()
    yield buffer.take()


def save_file(path: Path, chunks: Iterable[bytes], *, private: bool = False) -> None:
    """Write a file. An earlier one at `path` stays until the new one is complete."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file to write.")
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    with draft_beside(path) as draft:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path.resolve())


def save_folder(path: Path, files: Iterable[File]) -> None:
    """Write into a new or empty folder. Files left from another export would be read with these."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists and is not an empty folder. Remove it, or choose another name.")
    with draft_beside(path) as draft:
        for name, chunks in files:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            with (draft / name).open("wb") as file:
                file.writelines(chunks)
        if path.exists():  # it may be someone's working directory, so it stays
            for entry in list(draft.iterdir()):
                entry.rename(path / entry.name)
        else:
            draft.rename(path.resolve())


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """A free path from which a finished file or folder can be moved to `path` in one step."""
    parent = path.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".part", ".goldalign-", parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder, "draft")


def checksummed(files: Iterable[File], digests: dict[str, str]) -> Iterator[File]:
    """The same files. Once one has been read to its end, its SHA-256 is in `digests`."""

    def hashed(path: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            yield chunk
        digests[path] = digest.hexdigest()

    return ((path, hashed(path, chunks)) for path, chunks in files)


def checksum_file(digests: dict[str, str]) -> File:
    """The list of checksums, in the layout that `sha256sum --check` reads."""
    return CHECKSUMS, encoded(f"{digests[path]}  {path}" for path in sorted(digests))


class UnseekableBuffer(io.RawIOBase):
    """A file that cannot seek, so that its writer gives each byte once and in order."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        data = b"".join(self.chunks)
        self.chunks.clear()
        return data
