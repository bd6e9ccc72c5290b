import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "windows-1252"])
def test_every_common_encoding_gives_the_same_text(encoding):
    assert decode("Café opens.\r\n".encode(encoding), "a.txt").text == "Café opens.\n"


@pytest.mark.parametrize("data", [b"Rain fell.", "Café.".encode(), "Café.".encode("utf-8-sig"), b""])
def test_ascii_and_utf8_are_reported_as_utf8_without_a_warning(data):
    decoded = decode(data, "a.txt")
    assert (decoded.encoding, decoded.warnings) == ("utf-8", [])


@pytest.mark.parametrize(
    ("text", "encoding"), [("Дождь шёл.", "cp1251"), ("雨です。", "cp932"), ("Café opens.", "mac-roman")]
)
def test_a_code_page_is_detected_and_a_warning_quotes_the_result(text, encoding):
    decoded = decode(f"text\n{text}\n".encode(encoding), "a.csv")
    assert decoded.text == f"text\n{text}\n"
    [warning] = decoded.warnings
    assert warning.startswith(f"a.csv, line 2: {text!r} is not UTF-8")
    assert f"read as {decoded.encoding}" in warning


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
def test_an_accent_late_in_a_long_file_is_found(encoding):
    text = "Rain fell all day.\n" * 20_000 + "Café opens."
    assert decode(text.encode(encoding), "a.txt").text == text


def test_a_page_that_declares_latin1_may_hold_windows_quotation_marks():
    page = '<html><meta charset="iso-8859-1"><p>“Café”'
    assert decode(page.encode("windows-1252"), "a.html").text == page


def test_a_named_encoding_is_used_in_place_of_detection():
    assert decode(b"Caf\xe9 opens.", "a.txt", encoding="cp1251") == ("Cafй opens.", "cp1251", [])


def test_a_wrong_named_encoding_is_refused_with_the_line():
    with pytest.raises(InputError, match=r"a\.txt, line 2: this is not valid utf-8.*--encoding"):
        decode(b"One.\nCaf\xe9.\n", "a.txt", encoding="utf-8")


def test_an_unknown_encoding_is_refused():
    with pytest.raises(InputError, match="Unknown encoding 'hex'"):
        decode(b"One.", "a.txt", encoding="hex")


@pytest.mark.parametrize("data", ["Café".encode(), "Rain".encode("utf-8-sig")])
def test_utf8_read_as_a_code_page_gets_a_warning(data):
    assert "looks like UTF-8" in decode(data, "a.txt", encoding="windows-1252").warnings[0]


def test_a_file_that_mixes_encodings_is_never_read_without_a_warning():
    assert decode("Café.\n".encode() + "Thé.\n".encode("cp1252"), "a.txt").warnings
