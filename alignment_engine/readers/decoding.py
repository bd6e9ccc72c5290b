"""Turn a file's bytes into text, and remove the characters that cannot be stored."""

import re
from typing import NamedTuple

from alignment_engine.errors import InputError

_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_MOJIBAKE = re.compile(r"Ã[\xa1-\xbf]|â€[™œ“”˜]|ï»¿")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Decoded(NamedTuple):
    text: str
    encoding: str
    warnings: list[str]


def decode(data: bytes, name: str, *, encoding: str | None = None) -> Decoded:
    """The text of a file, with Unix line endings and no byte order mark."""
    if encoding:
        check_encoding(encoding)
    import chardet  # slow to import, and most commands read no file

    # By default chardet reads only the start of a file, and would miss a late accent. The superset matters
    # because pages that declare Latin-1 are full of Windows quotation marks.
    found = encoding or chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    # chardet names no encoding for binary data, nor for a short text that holds a NUL byte.
    used = (found or "utf-8").lower().removesuffix("-sig")
    try:
        text = data.decode(used, "surrogatepass" if used.startswith("utf") else "strict")
    except ValueError as error:
        if not found:
            raise not_text_error(name) from None
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: this is not valid {used}. Save it as UTF-8, or name its encoding "
            "with --encoding, such as windows-1250, windows-1251, mac-roman or shift-jis."
        ) from None
    text, warnings = unix_lines(text.lstrip("\ufeff")), []
    if not encoding and not used.startswith("utf"):
        if sample := _NON_ASCII.search(text):
            warnings.append(
                f"{_quote(name, text, sample)} is not UTF-8, so the file was read as {used}. "
                "If that looks wrong, use --encoding."
            )
        else:
            used = "utf-8"  # plain ASCII, which chardet reports as windows-1252
    if not text.isascii() and (garbled := _MOJIBAKE.search(text)):
        warnings.append(
            f"{_quote(name, text, garbled)} looks like UTF-8 that was read in another encoding. "
            "It was kept as it is."
        )
    return Decoded(text, used, warnings)


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding).decode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"Unknown encoding {encoding!r}. Use a name such as utf-8, utf-16, windows-1252 or shift-jis."
        ) from None


def not_text_error(name: str) -> InputError:
    return InputError(
        f"{name} is not text in a format that we read, or is damaged. "
        "Save it as plain text, CSV, DOCX or PDF."
    )


def unix_lines(text: str) -> str:
    # Python's csv module writes \r\r\n on Windows unless it is told otherwise.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def is_damaged(text: str) -> bool:
    """Whether `text` holds a NUL or half a character, which no database or UTF-8 file can store."""
    return _UNSTORABLE.search(text) is not None


def repair(text: str) -> str:
    """Drop each NUL, join the two halves of a character, and replace a lone half with U+FFFD."""
    return text.replace("\x00", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def repair_warning(where: str) -> str:
    return f"{where}: a NUL byte was removed, or half a character replaced by \ufffd. The other text is kept."


def repair_file(text: str, name: str, warnings: list[str]) -> str:
    """`repair` a whole file, with a warning that names the first damaged line."""
    if damage := _UNSTORABLE.search(text):
        warnings.append(repair_warning(f"{name}, line {line_number(text, damage.start())}"))
    return repair(text) if damage else text


def line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _quote(name: str, text: str, match: re.Match[str]) -> str:
    """The file, the line and the words around `match`, to start a warning with."""
    before = text[max(0, match.start() - 12) : match.start()].rpartition("\n")[2]
    after = text[match.start() : match.end() + 12].partition("\n")[0]
    return f"{name}, line {line_number(text, match.start())}: {(before + after).strip()!r}"
