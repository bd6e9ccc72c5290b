"""Which format a file is in: by its content first, and by its name where the content does not say."""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from alignment_engine.readers.decoding import decode, not_text_error, repair_file
from alignment_engine.readers.documents import DOCUMENT_FORMATS
from alignment_engine.readers.sources import ZIP_ERRORS, ZIP_SIGNATURES, Source, is_not_text, open_zip
from alignment_engine.readers.tabular.delimited import looks_delimited
from alignment_engine.readers.tabular.grid import TableHints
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

_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_UNSUPPORTED = {  # what to say of a file that starts with these bytes
    rb"\{\\rtf": "an RTF file. Save it as DOCX or plain text",
    rb"Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY|\x1f\x9d|.{257}ustar[\x00 ]": (
        "an archive other than ZIP. Unpack it first"
    ),
    rb"bplist00": "a Safari web archive. Save the page as HTML, with the format Page Source",
    rb"PAR1[\x00-\x1f]": "a Parquet file. Save it as CSV or JSON Lines",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*": "a picture. Run text recognition (OCR) on it first",
    rb"ID3[\x02-\x04]|RIFF.{4}(WAVE|AVI )|OggS\x00|fLaC|\x00{3}.ftyp": "a recording. Import its transcript",
}
_UNSUPPORTED_MARKUP = {  # text that would be stored with its commands
    r"(?:%[^\n]*+\s++)*+\\documentclass[\[{]": "LaTeX. Import its PDF, or convert it to Markdown with Pandoc",
    r"\[Script Info\]": "a SubStation Alpha file. Convert it to SRT or WebVTT",
    r"%!PS": "PostScript. Convert it to PDF",
}
_ONE_COLUMN_TABLE = re.compile(r"text *\n[^\n]+\n[^\n]", re.I)
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


@dataclass(slots=True)
class DetectedFile:
    """A file whose format is known. A binary format has `data`, and any other has `text`."""

    name: str
    format: str
    data: bytes = b""
    text: str = ""
    encoding: str = ""
    warnings: list[str] = field(default_factory=list)


def format_names() -> list[str]:
    return [*TABLE_FORMATS, *DOCUMENT_FORMATS]


def detect(
    source: Source, hints: TableHints, encoding: str | None = None, format: str | None = None
) -> DetectedFile:
    """Identify and decode a file, or say why it cannot be read. `format` overrides the detection."""
    name, data = source.name, source.data
    if source.error:
        raise InputError(source.error)
    if not data:
        raise InputError(f"{name} is empty. Check that it was saved or copied completely.")
    if format and format not in format_names():
        raise InputError(f"Unknown format {format!r}. Choose one of: {', '.join(format_names())}.")
    ending = PurePosixPath(name).suffix.lower()
    binary_format = _binary_format(source, ending)  # even where `format` is given, as it checks the limits
    format = format or binary_format
    if format in SHEET_FORMATS or (format in DOCUMENT_FORMATS and DOCUMENT_FORMATS[format].binary):
        return DetectedFile(name, format, data)
    for signature, advice in _UNSUPPORTED.items():
        if re.match(signature, data, re.S):
            raise InputError(f"{name} is {advice}.")
    with limits.within_memory(name):
        text, encoding, warnings = decode(data, name, encoding=encoding)
    head = text[:8192]
    if data.startswith((*ZIP_SIGNATURES, b"%PDF-")) or len(_CONTROL.findall(head)) > max(4, len(head) // 20):
        raise not_text_error(name)
    for start, advice in _UNSUPPORTED_MARKUP.items():
        if not format and re.match(start, head.lstrip()):
            raise InputError(f"{name} is {advice}. To keep its markup, use --format text.")
    text = repair_file(text.removesuffix("\x1a"), name, warnings)  # DOS programs end a file with Ctrl-Z
    return DetectedFile(name, format or _text_format(text, ending, hints), b"", text, encoding, warnings)


def _text_format(text: str, ending: str, hints: TableHints) -> str:
    by_name = next((name for name, endings in TABLE_FORMATS.items() if ending in endings), "")
    # A table's cells may hold markup, so look for a header before looking for tags.
    delimited = looks_delimited(text, hints)
    if delimited and not looks_like_json(text) and (by_name or not text.lstrip().startswith("<")):
        return delimited
    for name, known in DOCUMENT_FORMATS.items():
        if known.matches and known.matches(text):
            return name
    if looks_like_json(text):
        return "json"
    if by_name:
        # Many programs write CSV and call it .xls.
        return "csv" if by_name in SHEET_FORMATS else by_name
    if hints.delimiter or (ending == ".txt" and _ONE_COLUMN_TABLE.match(text)):
        return "csv"
    return next((name for name, known in DOCUMENT_FORMATS.items() if ending in known.endings), "text")


def _binary_format(source: Source, ending: str) -> str:
    """The format of an office file or a PDF. Empty for any other file."""
    data = source.data
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        return _old_office_format(source.name, data, ending)
    if data.startswith(ZIP_SIGNATURES):
        return _office_format(source.name, open_zip(source))
    is_pdf = data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and b"startxref" in data[-1024:])
    return "pdf" if is_pdf else ""


def _office_format(name: str, package: zipfile.ZipFile) -> str:
    """Which office format a ZIP is, once it is known to be small enough to open."""
    parts, names = package.infolist(), package.namelist()
    markup = sum(part.file_size for part in parts if not is_not_text(part.filename))
    total = sum(part.file_size for part in parts)
    for size, limit in ((markup, limits.MAX_OFFICE_XML_BYTES), (total, limits.MAX_UNPACKED_BYTES)):
        if size > limit:
            raise InputError(
                f"{name} unpacks to {limits.megabytes(size)}, over the limit of {limits.megabytes(limit)}. "
                "Split it, or save it as plain text or CSV."
            )
    if any(part.flag_bits & 1 for part in parts):
        raise _encrypted_error(name)
    try:
        manifest, media_type = (
            package.open(part).read(limits.MEGABYTE) if part in names else b""
            for part in ("META-INF/manifest.xml", "mimetype")
        )
    except ZIP_ERRORS:
        raise InputError(f"{name} is damaged or incomplete. Download or save it again.") from None
    if b"encryption-data" in manifest:
        raise _encrypted_error(name)
    found = {
        "xlsx": "xl/workbook.xml" in names or "xl/workbook.bin" in names,
        "ods": b"opendocument.spreadsheet" in media_type,
        "docx": any(re.fullmatch(r"word/document\d*\.xml", part) for part in names),
        "odt": b"opendocument.text" in media_type,
        "pptx": "ppt/presentation.xml" in names,
        "odp": b".presentation" in media_type,
    }
    return next((format for format, matches in found.items() if matches), "")


def _old_office_format(name: str, data: bytes, ending: str) -> str:
    def has_stream(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise _encrypted_error(name)
    if ending != ".xls" and (ending in (".ppt", ".pps") or has_stream("PowerPoint Document")):
        raise InputError(f"{name} is in PowerPoint's old .ppt format. Save it as PPTX, and import that.")
    if ending != ".xls" and (ending == ".doc" or has_stream("WordDocument")):
        raise InputError(f"{name} is in Word's old .doc format. Save it as DOCX, and import that.")
    if ending == ".xls" or has_stream("Workbook") or has_stream("Book"):
        return "xls"
    raise InputError(
        f"{name} is an old or encrypted Office file. Save it as DOCX, PPTX or XLSX with no password."
    )


def _encrypted_error(name: str) -> InputError:
    return InputError(f"{name} is encrypted. Save a copy with no password, and import that.")
