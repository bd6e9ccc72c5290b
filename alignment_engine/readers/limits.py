"""How much a file may hold. Each limit is far above real use, and is checked before the work is done."""

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 512 * MEGABYTE
MAX_UNPACKED_BYTES = 2048 * MEGABYTE  # of one archive with those inside it
MAX_OFFICE_XML_BYTES = 1024 * MEGABYTE  # of one DOCX, XLSX, PPTX or OpenDocument file, without its media
MAX_ARCHIVE_FILES = 200_000
MAX_ARCHIVE_DEPTH = 3
MAX_JSON_DEPTH = 64
MAX_SHEET_CELLS = 50_000_000


def megabytes(size: int) -> str:
    return f"{-(-size // MEGABYTE):,} MB"
