"""MHTML, in which a browser saves a page with its pictures, and e-mail, which has the same form."""

import email
import re
from email.message import Message

from alignment_engine.errors import InputError
from alignment_engine.readers.decoding import decode
from alignment_engine.readers.written import plain, web_page
from alignment_engine.segmentation.blocks import ParsedDocument


def read(text: str, whole_page: bool = False) -> list[ParsedDocument]:
    text = re.sub(r"=[ \t]+\n", "=\n", text)  # mail and editors may pad a line that goes on in the next
    try:
        parts = list(email.message_from_bytes(text.lstrip().encode("utf-8", "replace")).walk())
    except RecursionError:
        raise InputError("This file's parts are nested too deeply. Save the page as HTML.") from None
    for part in parts:
        if part.get_content_type() == "text/html":
            return web_page.read(_text(part), whole_page)
    for part in parts:
        if part.get_content_type() == "text/plain" and "Content-Type" in part:
            return plain.read(_text(part))
    raise InputError("This MHTML file holds no page. Open it in a browser, and save it as HTML.")


def _text(part: Message) -> str:
    # A part that is not escaped was decoded with the file, and is now UTF-8 whatever it declares.
    is_escaped = str(part.get("Content-Transfer-Encoding")).strip().lower() in ("quoted-printable", "base64")
    content = part.get_payload(decode=True)
    encoding = part.get_content_charset() if is_escaped else "utf-8"
    return decode(content if isinstance(content, bytes) else b"", "The page", encoding=encoding).text
