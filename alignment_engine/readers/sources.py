"""Files, folders and archives, as a stream of named files. Archives are unpacked in memory, never to disk."""

import gzip
import io
import os
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

import regex

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.decoding import repair

PathLike = str | os.PathLike[str]

ZIP_ERRORS = (BadZipFile, zlib.error, LZMAError, OSError, EOFError, ValueError, RuntimeError, OverflowError)
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
GZIP_SIGNATURE = b"\x1f\x8b"

# An office file is a ZIP too. These tell it from an archive of files.
_OFFICE_ENDINGS = (".docx", ".pptx", ".xlsx", ".xlsm", ".xlsb", ".odt", ".odp", ".ods")
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype", "META-INF/manifest.xml"}
_OS_FILES = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "$recycle.bin", "__pycache__"}
RECORDING_NAME = regex.compile(
    r"\.(mp[34]|m4[av]|wav|flac|og[gav]|opus|aac|mov|mkv|webm|sph|avi|aiff?|wm[av]|amr|mpe?g|flv)$", regex.I
)
_NOT_TEXT = regex.compile(
    r"\.(png|jpe?g|gif|bmp|tiff?|webp|heic|svg|eps|ico|css|js|dtd|xsd|xslt?|woff2?|[ot]tf|lnk|pfsx)$", regex.I
)


@dataclass(frozen=True, slots=True)
class Source:
    """One file. A file that could not be read has an `error`, so that the others can go on."""

    name: str  # its path inside the folder or archive
    data: bytes = b""
    error: str = ""
    skipped: bool = False  # a picture, a recording or the like, found among the documents
    open: Callable[[], IO[bytes]] | None = None  # a recording's bytes, which may not fit in memory


def walk(
    paths: Sequence[PathLike], *, with_folders: bool = False, recordings: bool = False
) -> Iterator[Source]:
    """Every file under `paths`, in natural order, under a name that no other has.

    With `with_folders`, even a file at the top is named with the folder or archive that it is in. With
    `recordings`, a recording that is itself one of `paths` is skipped like those in a folder.
    """
    given = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))  # noqa: PTH100 (keeps links)
    repeated = Counter(path.name for path in given)
    for path in given:
        name = path.name
        if repeated[name] > 1:
            root = os.path.commonpath([other for other in given if other.name == name])
            name = path.relative_to(root).as_posix()
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            sources = _walk_folder(path, f"{name}/" if len(given) > 1 else "")
        else:
            if with_folders and "/" not in name and path.suffix.lower() != ".zip":
                name = f"{path.parent.name}/{name}"
            if recordings and is_recording(name) and path.is_file():
                sources = iter([_not_text(path, name)])
            else:
                sources = unpack(load(path, name), alone=len(given) == 1)
        yield from in_folder(sources, path.name) if with_folders else sources


def in_folder(sources: Iterable[Source], folder: str) -> Iterator[Source]:
    """The same files, with `folder` before each name that has none."""
    for source in sources:
        is_named = "/" in source.name or source.name == folder
        yield source if is_named else replace(source, name=f"{clean_name(folder)}/{source.name}")


def load(path: PathLike, name: str | None = None) -> Source:
    """One file as it is on disk."""
    name = clean_name(name or Path(path).name)
    try:
        with Path(path).open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            data = None if size > limits.MAX_FILE_BYTES else _read_up_to_limit(stream)
    except MemoryError:
        return Source(name, error=limits.out_of_memory(name))
    except FileNotFoundError:
        return Source(name, error=f"There is no file {clean_name(str(path))}. Check the path.")
    except OSError as error:
        return Source(name, error=f"{name} cannot be opened: {error.strerror}.")
    return Source(name, error=too_large(name)) if data is None else Source(name, data)


def _read_up_to_limit(stream: io.BufferedIOBase) -> bytes | None:
    """All of a stream whose size may be unknown, such as a pipe. None if it is over the limit."""
    data = io.BytesIO()
    while piece := stream.read(limits.MEGABYTE):
        data.write(piece)
        if data.tell() > limits.MAX_FILE_BYTES:
            return None
        limits.check_memory(2 * data.tell())  # the bytes, and what is read from them
    return data.getvalue()


def unpack(source: Source, *, alone: bool = True) -> Iterator[Source]:
    """The files in `source` if it is an archive, or else itself. Unless `alone`, its name precedes theirs."""
    return _Unpacker().files(source, 0, "" if alone else f"{source.name}/")


def is_system_file(name: str) -> bool:
    """Whether an operating system or an editor left this file behind."""
    return any(
        part.lower() in _OS_FILES or (part.startswith((".", "~$")) and part != "..") or part.endswith("~")
        for part in PurePosixPath(name).parts
    )


def is_not_text(name: str) -> bool:
    return _NOT_TEXT.search(name) is not None or is_recording(name)


def is_recording(name: str) -> bool:
    return RECORDING_NAME.search(name) is not None


def _not_text(path: Path, name: str) -> Source:
    is_readable = is_recording(name) and path.is_file()
    return Source(clean_name(name), skipped=True, open=(lambda: path.open("rb")) if is_readable else None)


def clean_name(name: str) -> str:
    # macOS stores accents decomposed.
    return unicodedata.normalize("NFC", regex.sub(r"\p{Cc}", " ", repair(name)))


def too_large(name: str) -> str:
    return (
        f"{name} is larger than the limit of {limits.megabytes(limits.MAX_FILE_BYTES)}. Split it into parts."
    )


def open_zip(source: Source) -> ZipFile:
    try:
        return ZipFile(io.BytesIO(source.data))
    except ZIP_ERRORS:
        raise InputError(f"{source.name} is damaged or incomplete. Download or save it again.") from None


def _natural_order(name: str) -> list[str]:
    """A sort key that puts "part 2" before "part 10"."""
    return [regex.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name.casefold()), name]


def _walk_folder(root: Path, prefix: str) -> Iterator[Source]:
    found: list[tuple[str, Path]] = []
    unreadable: list[OSError] = []
    for folder, folders, files in os.walk(root, onerror=unreadable.append):
        folders[:] = [name for name in folders if not is_system_file(name)]
        links = [name for name in folders if Path(folder, name).is_symlink()]
        paths = (Path(folder, name) for name in files + links if not is_system_file(name))
        found += [(prefix + path.relative_to(root).as_posix(), path) for path in paths]
    for error in unreadable:
        name = clean_name(str(error.filename))
        yield Source(name, error=f"{name} cannot be opened: {error.strerror}.")
    for name, path in sorted(found, key=lambda entry: _natural_order(entry[0])):
        if is_not_text(name) or not path.is_file():
            yield _not_text(path, name)
        else:
            yield from unpack(load(path, name), alone=False)


class _Unpacker:
    """Unpacks one archive and those inside it, counting them all against one limit."""

    def __init__(self) -> None:
        self.bytes_left = limits.MAX_UNPACKED_BYTES
        self.files_left = limits.MAX_ARCHIVE_FILES
        self.recording_bytes_left = limits.MAX_UNPACKED_BYTES  # apart, so that they never refuse the texts

    def files(self, source: Source, depth: int, prefix: str) -> Iterator[Source]:
        try:
            archive = _open_archive(source)
            if archive is None and not source.data.startswith(GZIP_SIGNATURE):
                yield source
            elif depth >= limits.MAX_ARCHIVE_DEPTH:
                fault = f"archives are nested more than {limits.MAX_ARCHIVE_DEPTH} deep"
                raise InputError(f"{source.name}: {fault}. Unpack the outer ones.")
            elif archive is None:
                yield from self.files(self._gunzip(source), depth + 1, prefix)
            else:
                yield from self._members(archive, source.name, depth, prefix)
        except InputError as error:
            yield Source(source.name, error=str(error))
        except MemoryError:
            yield Source(source.name, error=limits.out_of_memory(f"{source.name}, unpacked,"))

    def _members(self, archive: ZipFile, name: str, depth: int, prefix: str) -> Iterator[Source]:
        named = ((_member_name(member), member) for member in archive.infolist())
        members = [
            (path, member) for path, member in named if not (path.endswith("/") or is_system_file(path))
        ]
        if any(member.flag_bits & 1 for _, member in members):
            raise InputError(f"{name} is encrypted. Unpack it with its password, and import the folder.")
        # zipfile never gives more than a member's declared size, so the sum can be trusted.
        self._count(name, sum(m.file_size for path, m in members if not is_not_text(path)), len(members))
        for path, member in sorted(members, key=lambda entry: _natural_order(entry[0])):
            inner = clean_name(prefix + path)
            if is_recording(path) and member.file_size <= self.recording_bytes_left:
                self.recording_bytes_left -= member.file_size
                yield Source(inner, skipped=True, open=partial(archive.open, member))
            elif is_not_text(path):
                yield Source(inner, skipped=True)
            else:
                yield from self.files(_read_member(archive, member, inner), depth + 1, f"{inner}/")

    def _gunzip(self, source: Source) -> Source:
        try:
            # A gzip file does not state its size reliably. Seeking unpacks it, but keeps nothing.
            with gzip.open(io.BytesIO(source.data)) as stream:
                size = stream.seek(limits.MAX_FILE_BYTES + 1)
        except ZIP_ERRORS:
            raise InputError(f"{source.name} is a damaged gzip file. Download or pack it again.") from None
        self._count(source.name, size, 1)
        if size > limits.MAX_FILE_BYTES:
            raise InputError(too_large(f"{source.name}, unpacked,"))
        limits.check_memory(2 * size)
        with gzip.open(io.BytesIO(source.data)) as stream:
            return Source(source.name.removesuffix(".gz"), stream.read(size))

    def _count(self, name: str, size: int, files: int) -> None:
        self.bytes_left -= size
        self.files_left -= files
        if self.bytes_left < 0 or self.files_left < 0:
            raise InputError(
                f"{name} unpacks to more than the limit of {limits.megabytes(limits.MAX_UNPACKED_BYTES)} or "
                f"{limits.MAX_ARCHIVE_FILES:,} files. Unpack it yourself and import the folder, or split it."
            )


def _open_archive(source: Source) -> ZipFile | None:
    """The file as a ZIP archive. None if it is no ZIP, or is an office file."""
    if not source.data.startswith(ZIP_SIGNATURES) or source.name.lower().endswith(_OFFICE_ENDINGS):
        return None
    archive = open_zip(source)
    return archive if _OFFICE_PARTS.isdisjoint(archive.namelist()) else None


def _member_name(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:
        # macOS writes UTF-8 names without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return regex.sub(r"^(\.*/)+", "", name.replace("\\", "/")) or "/"


def _read_member(archive: ZipFile, member: ZipInfo, name: str) -> Source:
    if member.file_size > limits.MAX_FILE_BYTES:
        return Source(name, error=too_large(name))
    try:
        limits.check_memory(2 * member.file_size)
        with archive.open(member) as stream:
            return Source(name, stream.read(member.file_size + 1))
    except MemoryError:
        return Source(name, error=limits.out_of_memory(name))
    except NotImplementedError:
        return Source(name, error=f"{name} is packed in an unusual way. Unpack it, and import the folder.")
    except ZIP_ERRORS:
        return Source(name, error=f"{name} is damaged inside its archive. Pack it again.")
