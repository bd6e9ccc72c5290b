"""Several files as one download, and their checksums."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from alignment_engine.writers.dataset import File, encoded

CHECKSUMS = "SHA256SUMS"


def zipped(files: Iterable[File]) -> Iterator[bytes]:
    """A ZIP, streamed. It holds no time of day, so equal files give equal bytes."""
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for path, chunks in files:
            entry = zipfile.ZipInfo(path)
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.external_attr = 0o644 << 16
            with archive.open(entry, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    if sink.chunks:
                        yield sink.take()
    yield sink.take()


def checksummed(files: Iterable[File], digests: dict[str, str]) -> Iterator[File]:
    """The same files. Once one has been read to its end, its SHA-256 is in `digests`."""

    def passing(path: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            yield chunk
        digests[path] = digest.hexdigest()

    return ((path, passing(path, chunks)) for path, chunks in files)


def checksum_file(digests: dict[str, str]) -> File:
    """In the layout that `sha256sum --check` reads."""
    return CHECKSUMS, encoded(f"{digests[path]}  {path}" for path in sorted(digests))


class _Sink(io.RawIOBase):
    """A file that cannot seek, which makes `zipfile` write each byte once and in order."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        data = b"".join(self.chunks)
        self.chunks.clear()
        return data
