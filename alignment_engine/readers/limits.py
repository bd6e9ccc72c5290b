"""How much a file may hold. Each limit is far above real use, and is checked before the work is done."""

import mmap
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from alignment_engine import machine
from alignment_engine.errors import InputError

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 512 * MEGABYTE
MAX_RECORDING_BYTES = 4096 * MEGABYTE
MAX_UNPACKED_BYTES = 2048 * MEGABYTE  # of one archive with those inside it
MAX_OFFICE_XML_BYTES = 1024 * MEGABYTE  # of one DOCX, XLSX, PPTX or OpenDocument file, without its media
MAX_ARCHIVE_FILES = 200_000
MAX_ARCHIVE_DEPTH = 3
MAX_JSON_DEPTH = 64
MAX_SHEET_CELLS = 50_000_000
# A sheet above this size must be at least a hundredth full, or a tiny file could cost gigabytes.
MAX_SPARSE_SHEET_CELLS = 5_000_000

_RESERVE_BYTES = 4 * MEGABYTE


def megabytes(size: int) -> str:
    return f"{-(-size // MEGABYTE):,} MB"


def check_memory(needed: int) -> None:
    """Raise `MemoryError` for what surely cannot fit. A container would kill the process instead."""
    if needed > MEGABYTE and needed > machine.memory_limit():
        raise MemoryError


@contextmanager
def within_memory(name: str) -> Iterator[None]:
    """Refuse the file if reading it runs out of memory."""
    reserve = mmap.mmap(-1, _RESERVE_BYTES)  # given back below, since making the refusal takes memory too
    try:
        yield
    except MemoryError as error:
        reserve.close()
        traceback.clear_frames(error.__traceback__)  # they hold what was read so far
        raise InputError(out_of_memory(name)) from None


def out_of_memory(name: str) -> str:
    return (
        f"{name} is too large to read in the {megabytes(machine.memory_limit())} of memory that goldalign "
        "may use here. Split it into parts, or allow more memory."
    )
