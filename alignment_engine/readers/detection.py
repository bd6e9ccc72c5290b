"""Which format a file is in: by its content first, and by its name where the content does not say."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.decoding import decode, repair_lines, unicode_encoding
from alignment_engine.readers.documents import DOCUMENT_FORMATS
from alignment_engine.readers.sources import PACKAGE_ENDINGS, ZIP_ERRORS, Source, is_not_text
from alignment_engine.readers.tabular.delimited import looks_delimited
from alignment_engine.readers.tabular.grid import Layout
from alignment_engine.readers.tabular.json_rows import looks_like_json

TABLE_FORMATS = {
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "xlsx": (".xlsx", ".xlsm", ".xlsb"),
    "xls": (".xls",),
    "ods": (".ods",),
}
SHEET_FORMATS = ("xlsx", "xls", "ods")

_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_UNSUPPORTED = (
    (rb"\{\\rtf", "is an RTF file. Save it as DOCX or plain text"),
    (
        rb"Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY|\x1f\x9d|.{257}ustar[\x00 ]",
        "is an archive other than ZIP. Unpack it first",
    ),
    (rb"PAR1[\x00-\x1f]", "is a Parquet file. Save it as CSV or JSON Lines"),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*",
        "is a picture. Run text recognition (OCR) on it first",
    ),
    (
        rb"ID3[\x02-\x04]|RIFF.{4}(WAVE|AVI )|OggS\x00|fLaC|\x00{3}.ftyp",
        "is a recording. Import its transcript",
    ),
)
_LONE_HEADER = re.compile(r"text *\n[^\n]+\n[^\n]", re.I)  # a spreadsheet's one column, saved as text
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")


@dataclass(slots=True)
class Content:
    """A file whose format is known. `text` is set when that format is not binary."""

    name: str
    format: str
    data: bytes = b""
    text: str = ""
    encoding: str = ""
    warnings: list[str] = field(default_factory=list)


def format_names() -> list[str]:
    return [*TABLE_FORMATS, *(known.name for known in DOCUMENT_FORMATS)]


def detect(
    source: Source,
    layout: Layout,
    *,
    language: str = "en",
    encoding: str | None = None,
    format: str | None = None,
) -> Content:
    """Identify and decode a file, or say why it cannot be read. `format` overrides the detection."""
    name, data = source.name, source.data
    if source.error:
        raise InputError(source.error)
    if not data:
        raise InputError(f"{name} is empty. Check that it was saved or copied completely.")
    if format and format not in format_names():
        raise InputError(f"Unknown format {format!r}. Choose one of: {', '.join(format_names())}.")
    ending = PurePosixPath(name).suffix.lower()
    container = _container_format(name, data, ending)
    binary = [known for known in DOCUMENT_FORMATS if known.binary]
    format = format or container or next((known.name for known in binary if known.sniff(data)), None)
    if format in SHEET_FORMATS or any(format == known.name for known in binary):
        return Content(name, format or "", data)
    _refuse_binary(name, data, ending)
    decoded = decode(data, name, language=language, encoding=encoding)
    text = repair_lines(decoded.text.removesuffix("\x1a"), name, decoded.warnings)
    format = format or _text_format(text, ending, layout)
    if any(format == known.name for known in binary):
        return Content(name, format, data)
    return Content(name, format, b"", text, decoded.encoding, decoded.warnings)


def _text_format(text: str, ending: str, layout: Layout) -> str:
    by_name = next((name for name, endings in TABLE_FORMATS.items() if ending in endings), "")
    # A table's cells may hold markup, so its header outranks the other formats' signs.
    delimited = looks_delimited(text, layout)
    if delimited and not looks_like_json(text) and (by_name or not text.lstrip().startswith("<")):
        return delimited
    for known in DOCUMENT_FORMATS:
        if not known.binary and known.sniff(text):
            return known.name
    if looks_like_json(text):
        return "json"
    if by_name:
        # Many programs write CSV and call it .xls.
        return "csv" if by_name in SHEET_FORMATS else by_name
    if layout.delimiter or (ending == ".txt" and _LONE_HEADER.match(text)):
        return "csv"
    named = [known for known in DOCUMENT_FORMATS if ending in known.endings]
    if named and ending not in (*PACKAGE_ENDINGS, ".pdf"):
        return named[0].name
    return "text"


def _container_format(name: str, data: bytes, ending: str) -> str:
    """The format of an office file, once it is known to be safe to open."""
    if data.startswith(_OLE):
        return _legacy_format(name, data, ending)
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return ""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = package.infolist()
            names = set(package.namelist())
            _check_package(name, parts)
            manifest, kind = (_head(package, part) for part in ("META-INF/manifest.xml", "mimetype"))
    except InputError:
        raise
    except ZIP_ERRORS:
        raise InputError(f"{name} is damaged or incomplete. Download or save it again.") from None
    if b"encryption-data" in manifest:
        raise _encrypted(name)
    if names & {"xl/workbook.xml", "xl/workbook.bin"}:
        return "xlsx"
    return "ods" if b"opendocument.spreadsheet" in kind else ""


def _head(package: zipfile.ZipFile, part: str) -> bytes:
    if part not in package.namelist():
        return b""
    with package.open(part) as stream:
        return stream.read(limits.MEGABYTE)


def _check_package(name: str, parts: list[zipfile.ZipInfo]) -> None:
    if any(part.flag_bits & 1 for part in parts):
        raise _encrypted(name)
    markup = sum(part.file_size for part in parts if not is_not_text(part.filename))
    total = sum(part.file_size for part in parts)
    for size, limit in ((markup, limits.OFFICE_XML_BYTES), (total, limits.UNPACKED_BYTES)):
        if size > limit:
            raise InputError(
                f"{name} unpacks to {limits.megabytes(size)}, over the limit of {limits.megabytes(limit)}. "
                "Split it, or save it as plain text or CSV."
            )


def _legacy_format(name: str, data: bytes, ending: str) -> str:
    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if has("EncryptedPackage"):
        raise _encrypted(name)
    if ending != ".xls" and (ending in (".ppt", ".pps") or has("PowerPoint Document")):
        raise InputError(f"{name} is in PowerPoint's old .ppt format. Save it as PPTX, and import that.")
    if ending != ".xls" and (ending == ".doc" or has("WordDocument")):
        raise InputError(f"{name} is in Word's old .doc format. Save it as DOCX, and import that.")
    if ending == ".xls" or has("Workbook") or has("Book"):
        return "xls"
    raise InputError(
        f"{name} is an old or encrypted Office file. Save it as DOCX, PPTX or XLSX with no password."
    )


def _refuse_binary(name: str, data: bytes, ending: str) -> None:
    for signature, advice in _UNSUPPORTED:
        if re.match(signature, data, re.S):
            raise InputError(f"{name} {advice}.")
    head = data[:8192]
    controls = len(_CONTROL.findall(head))
    if data.startswith((b"PK\x03\x04", b"%PDF-")) or (
        controls > max(4, len(head) // 20) and not unicode_encoding(data)
    ):
        known = any(ending in known.endings for known in DOCUMENT_FORMATS if known.binary)
        fault = (
            "is damaged, or is not what its name says" if known else "is not text in a format that we read"
        )
        raise InputError(f"{name} {fault}. Save it as plain text, CSV, DOCX or PDF.")


def _encrypted(name: str) -> InputError:
    return InputError(f"{name} is encrypted. Save a copy with no password, and import that.")
