"""Bytes to text: a byte order mark, then strict UTF-8, then the language's usual code page.

Statistical detectors misread short Western files too often, so nothing is guessed from letter counts.
Where the code page's reading is plainly not language, the file is refused instead.
"""

import codecs
import re
from dataclasses import dataclass, field

from alignment_engine.errors import InputError

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = {
    "windows-1250": "bs cs hr hu pl ro sk sl sq",
    "windows-1251": "be bg mk ru sr uk",
    "windows-1253": "el",
    "windows-1254": "tr",
    "windows-1255": "he yi",
    "windows-1256": "ar fa ur",
    "windows-1257": "et lt lv",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
}
_WESTERN = "windows-1252"
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding, such as {}."
_EXAMPLES = "windows-1250, windows-1251, mac-roman or shift-jis"

_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)|<meta[^>]*charset=["']?([\w-]+)""", re.I)
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
# How other scripts, and Mac, DOS or Central European accents, look when read as Windows-1252.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[a-z][ŽŠŒŸƒ‡ˆ‰¤¥¸]|[a-z][‚„†‹¡¢£¹³¿Õ][a-z]|[^\x00-\x7f\xa0…—–•·]{6}")
_DOUBLY_ENCODED = re.compile(r"Ã[\xa1-\xbf]|â€[™œ“”˜]")
_DAMAGE = re.compile("[\x00\ud800-\udfff]")


@dataclass(slots=True)
class Decoded:
    text: str
    encoding: str
    warnings: list[str] = field(default_factory=list)


def code_page(language: str) -> str:
    """The encoding in which Windows saves that language."""
    code = re.split("[-_]", language.lower())[0]
    return next((page for page, codes in _CODE_PAGES.items() if code in codes.split()), _WESTERN)


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding).decode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"Unknown encoding {encoding!r}. Use a name such as utf-8, utf-16, windows-1252 or shift-jis."
        ) from None


def unicode_encoding(data: bytes) -> str:
    """The encoding that a byte order mark, or UTF-16's zero bytes, give away. Empty if there is none."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) >= max(3, len(head) // 16) and min(even, odd) * 8 <= max(even, odd):
        encoding = "utf-16-le" if odd > even else "utf-16-be"
        # Stray NULs in a short file can line up by chance, but then no line end survives.
        if len(data) % 2 == 0 and (b"\n" not in head or "\n" in head.decode(encoding, "replace")):
            return encoding
    return ""


def decode(data: bytes, name: str, *, language: str = "en", encoding: str | None = None) -> Decoded:
    """The text of a file, with Unix line endings and no byte order mark."""
    if encoding:
        check_encoding(encoding)
    marked = data.startswith(tuple(mark for mark, _ in _MARKS))
    # A mark beats the option, so that one option serves a folder of old and new files.
    known = unicode_encoding(data) if marked or not encoding else encoding
    if known:
        decoded = Decoded(_strictly(data, name, known), known)
    else:
        try:
            decoded = Decoded(data.decode("utf-8", "surrogatepass"), "utf-8")
        except UnicodeDecodeError as error:
            decoded = _from_code_page(data, name, language, error.start)
    decoded.text = unix_lines(decoded.text.lstrip("\ufeff"))
    if ("Ã" in decoded.text or "â€" in decoded.text) and (garbled := _DOUBLY_ENCODED.search(decoded.text)):
        decoded.warnings.append(
            f"{_quote(name, decoded.text, garbled)} looks like UTF-8 that was read in another encoding. "
            "It was kept as it is."
        )
    return decoded


def unix_lines(text: str) -> str:
    # Python's csv module writes \r\r\n on Windows unless it is told otherwise.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def is_damaged(text: str) -> bool:
    return _DAMAGE.search(text) is not None


def repair(text: str) -> str:
    """Drop NUL and replace half characters, which no database or UTF-8 file can hold."""
    return text.replace("\x00", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def repair_warning(where: str) -> str:
    return f"{where}: a NUL byte was removed, or half a character replaced by \ufffd. The other text is kept."


def repair_lines(text: str, name: str, warnings: list[str]) -> str:
    """`repair` a whole file, with a warning that names the first damaged line."""
    damage = _DAMAGE.search(text)
    if not damage:
        return text
    line = text.count("\n", 0, damage.start()) + 1
    warnings.append(repair_warning(f"{name}, line {line}"))
    return repair(text)


def _strictly(data: bytes, name: str, encoding: str) -> str:
    try:
        return data.decode(encoding, "surrogatepass" if encoding.startswith("utf") else "strict")
    except ValueError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: this is not valid {encoding}. {_ADVICE.format(_EXAMPLES)}"
        ) from None


def _from_code_page(data: bytes, name: str, language: str, first_bad_byte: int) -> Decoded:
    sample = data[: first_bad_byte + 1_000_000]
    good = len(_UTF8_SEQUENCE.findall(sample))
    if good and good >= sample.decode("utf-8", "replace").count("\ufffd"):
        line = data.count(b"\n", 0, first_bad_byte) + 1
        raise InputError(
            f"{name}, line {line}: the file is UTF-8, but this line is damaged or in another encoding. "
            "Correct the line, or name one encoding for the whole file with --encoding."
        )
    if declared := _declared_encoding(data):
        return Decoded(_strictly(data, name, declared), declared)
    encoding = code_page(language)
    text = _strictly(data, name, encoding)
    if encoding == _WESTERN and (odd := _NOT_WESTERN.search(text)):
        raise InputError(
            f"{_quote(name, text, odd)} is not UTF-8, and makes no sense in {encoding}. "
            + _ADVICE.format(f"{encoding}, {_EXAMPLES}")
        )
    example = re.search(r"[^\x00-\x7f]", text)
    where = _quote(name, text, example) if example else name
    warning = (
        f"{where} is not UTF-8, so the file was read as {encoding}. If that looks wrong, use --encoding."
    )
    return Decoded(text, encoding, [warning])


def _declared_encoding(data: bytes) -> str:
    """The code page that an XML or HTML file names for itself."""
    found = _DECLARED.search(data[:4096]) if data[:200].lstrip().startswith(b"<") else None
    if not found:
        return ""
    declared = (found[1] or found[2]).decode()
    try:
        check_encoding(declared)
    except InputError:
        return ""
    codec = codecs.lookup(declared).name
    if codec.startswith("utf"):
        return ""
    # As in browsers: files that claim Latin-1 are full of Windows quotation marks.
    return _WESTERN if codec in ("iso8859-1", "ascii") else declared.lower()


def _quote(name: str, text: str, found: re.Match[str]) -> str:
    line = text.count("\n", 0, found.start()) + 1
    before = text[max(0, found.start() - 12) : found.start()].rpartition("\n")[2]
    after = text[found.start() : found.end() + 12].partition("\n")[0]
    return f"{name}, line {line}: {(before + after).strip()!r}"
