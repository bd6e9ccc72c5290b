import gzip
import subprocess
import sys

import pytest

from alignment_engine import machine, read_segments
from alignment_engine.errors import InputError
from alignment_engine.readers import limits
from tests.engine.readers.file_bytes import zipped

# Reads each file with 60 MB to spare, and prints its text or the refusal.
UNDER_A_CAP = """
import resource, sys
from pathlib import Path
import alignment_engine.readers.written.docx
from alignment_engine import read_segments
from alignment_engine.errors import InputError
read_segments(sys.argv[1])
cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 60 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(read_segments(path)[0].text)
    except InputError as error:
        print(error)
"""


def docx(paragraph, count):
    relationships = '<all><Relationship Id="1" Type="/officeDocument" Target="word/document.xml"/></all>'
    body = f"<p><r><t>{paragraph}</t></r></p>" * count
    document = f"<document><body>{body}</body></document>"
    return zipped(
        {"[Content_Types].xml": "<Types/>", "_rels/.rels": relationships, "word/document.xml": document}
    )


def large_files():
    text = b"text\n" + b"Rain fell.\n" * 2_000_000
    return {
        "a.csv.gz": gzip.compress(text, 1),
        "a.zip": zipped({"a.csv": text}),
        "a.docx": docx("Rain.", 400_000),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_running_out_of_memory_is_a_refusal_that_names_the_limit(tmp_path):
    files = {"small.csv.gz": gzip.compress(b"text\nRain fell.\n"), **large_files()}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    command = [sys.executable, "-c", UNDER_A_CAP, *(tmp_path / name for name in files)]
    small, *large = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert small == "Rain fell."
    assert ["MB of memory" in message for message in large] == [True] * 3


def test_what_cannot_fit_in_a_container_is_refused_before_it_is_tried(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "memory_limit", lambda: 30 * limits.MEGABYTE)
    for name, data in large_files().items():
        (tmp_path / name).write_bytes(data)
        with pytest.raises(InputError, match="too large to read in the 30 MB of memory"):
            read_segments(tmp_path / name)


def test_a_text_over_the_xml_readers_limit_is_not_called_broken(tmp_path):
    (tmp_path / "a.docx").write_bytes(docx("rain " * 2_100_000, 1))
    with pytest.raises(InputError, match="10 MB for one text"):
        read_segments(tmp_path / "a.docx")
