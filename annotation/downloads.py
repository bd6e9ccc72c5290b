"""Files as responses, for the API and the pages alike: those made on request, and those that are stored."""

import io
import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from django.db import connection
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation import threads

# Files that are being made at one time. Each takes a processor and a database snapshot.
MAX_DOWNLOADS, MAX_DOWNLOADS_PER_PERSON = 4, 2
# Players ask for "all from here on" and stop reading when paused, which would tie up one of the browser's
# few connections. They ask again for the rest.
MAX_PART_BYTES = 2 * 2**20

_BYTE_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})")


def download(chunks: Iterator[bytes], file_name: str, content_type: str) -> StreamingHttpResponse:
    """A file that is made on request. The server takes the chunks at once, however slow the client is."""
    response = StreamingHttpResponse(chunks, content_type=content_type)
    response["Content-Disposition"] = attachment(file_name)
    return response


def attachment(file_name: str) -> str:
    plain = re.sub(r"[^\w.-]+", "-", file_name)  # corpora and campaigns are named freely
    return content_disposition_header(True, plain) or "attachment"


class DownloadQueue:
    """Middleware that makes only a few downloads at a time, and keeps no other request waiting for them."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.turns = threading.Semaphore(MAX_DOWNLOADS)
        self.own_turns: dict[Any, threading.Semaphore] = defaultdict(
            lambda: threading.Semaphore(MAX_DOWNLOADS_PER_PERSON)
        )

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if isinstance(response, StreamingHttpResponse) and not isinstance(response, FileResponse):
            chunks = iter(response) if request.method != "HEAD" else iter(())
            response.streaming_content = self._in_turn(chunks, self.own_turns[request.user.pk])
        return response

    def _in_turn(self, chunks: Iterator[bytes], own_turns: threading.Semaphore) -> Iterator[bytes]:
        threads.make_room()
        if not connection.in_atomic_block:
            connection.close()  # or those who wait could use up PostgreSQL's connections
        with own_turns, self.turns:
            yield from chunks


def stored_file(request: HttpRequest, path: Path, content_type: str) -> HttpResponseBase:
    """A file on disk, or the part that a `Range` header asks for. The server sends it without a thread."""
    status = path.stat()
    code, part, headers = _answer(request, status.st_size, f"{status.st_mtime_ns:x}-{status.st_size:x}")
    if code == 416 or request.method == "HEAD":
        return HttpResponse(status=code, content_type=content_type, headers=headers)
    return FileResponse(_FilePart(path, part), status=code, content_type=content_type, headers=headers)


def remote_file(
    request: HttpRequest, read: Callable[[range], Iterator[bytes]], size: int, version: str, content_type: str
) -> HttpResponseBase:
    """The same for a file on another server. A thread fetches one short part; the whole is a download."""
    code, part, headers = _answer(request, size, version)
    if code == 416 or request.method == "HEAD":
        return HttpResponse(status=code, content_type=content_type, headers=headers)
    threads.make_room()
    chunks = read(part)
    if len(part) <= MAX_PART_BYTES:
        return HttpResponse(b"".join(chunks), status=code, content_type=content_type, headers=headers)
    first = next(chunks)  # a failure must come before the headers go
    return StreamingHttpResponse(chain([first], chunks), content_type, code, headers=headers)


def _answer(request: HttpRequest, size: int, version: str) -> tuple[int, range, dict[str, str]]:
    """The status, the bytes to send, and the headers."""
    headers = {"Accept-Ranges": "bytes", "ETag": f'"{version}"'}
    is_same_file = request.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
    part = _requested_part(request.headers.get("Range", ""), size) if is_same_file else None
    if part is None:
        return 200, range(size), headers | {"Content-Length": str(size)}
    if not part:
        return 416, part, headers | {"Content-Range": f"bytes */{size}"}
    headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    return 206, part, headers | {"Content-Length": str(len(part))}


def _requested_part(header: str, size: int) -> range | None:
    """The bytes to send, which may be none. None for anything but one range: HTTP lets us send the whole."""
    match = _BYTE_RANGE.fullmatch(header)
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1 if last else int(first) + MAX_PART_BYTES, size))


class _FilePart(io.RawIOBase):
    """A file that ends early. It can seek, without which waitress would copy it in a thread."""

    def __init__(self, path: Path, part: range) -> None:
        self.file, self.end = path.open("rb", buffering=0), part.stop
        self.file.seek(part.start)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self.file.seek(self.end + offset) if whence == os.SEEK_END else self.file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        left = max(self.end - self.file.tell(), 0)
        return self.file.read(left if size < 0 else min(size, left))

    def close(self) -> None:
        self.file.close()
        super().close()
