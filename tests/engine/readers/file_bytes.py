"""Pack and damage the files that the readers' tests use."""

import io
import zipfile

_FRAGMENTS = [b"<", b">", b'"', b"\n", b"\n\n", b"\r", b"\t", b"&", b"-", b",", b":", b" ", b"#", b"</p>"]
_FRAGMENTS += [b"[", b"]", b"{", b"\0", b"\xff", b"\xed\xa0\xbd", b"\\ud83d", b"9" * 30, b"nan", b"1e999"]


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            # A ZipInfo has a fixed date, so the bytes are the same on every run.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def damaged(data, rng):
    """`data` with up to three random insertions, deletions or replacements."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        insert = rng.choice([b"", rng.choice(_FRAGMENTS), rng.randbytes(1), data[other : other + 40]])
        data[start : start + rng.choice([0, 1, 1, 5, 60, 1000])] = insert
    return bytes(data)
