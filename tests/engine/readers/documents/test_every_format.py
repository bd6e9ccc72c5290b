import io
import json
import random
import zipfile

import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.documents import DOCUMENT_FORMATS

SURE = ["pdf", "docx", "odt", "pptx", "odp", "webvtt", "srt", "whisper", "textgrid", "transcriber", "elan"]
SURE += ["tei", "html", "sgml"]
UNMARKED = ["text", "transcript", "markdown", "markdown-slides"]
DEBRIS = [
    b"<",
    b">",
    b'"',
    b"\n",
    b"\n\n",
    b"&",
    b"-",
    b"9" * 30,
    b"nan",
    b"1e999",
    b":",
    b" ",
    b"[",
    b"</p>",
    b"#",
]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        insert = rng.choice([b"", rng.choice(DEBRIS), rng.randbytes(1), data[other : other + 40]])
        data[at : at + rng.choice([0, 1, 1, 5, 60])] = insert
    return bytes(data)


def with_a_part_mutated(data, rng):
    """Damage inside the ZIP, where its checksums would otherwise stop it."""
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer := io.BytesIO(), "w") as target:
        names = [
            n for n in source.namelist() if not any(w in n for w in ("Layout", "theme", "styles", "Master"))
        ]
        victim = rng.choice(names)
        for name in names:
            target.writestr(name, mutated(source.read(name), rng) if name == victim else source.read(name))
    return buffer.getvalue()


@pytest.mark.parametrize("name", SURE + UNMARKED)
def test_content_tells_the_format(samples, name):
    content = samples[name]
    found = [f.name for f in DOCUMENT_FORMATS if f.binary == isinstance(content, bytes) and f.sniff(content)]
    assert found == ([name] if name in SURE else [])


@pytest.mark.parametrize("name", SURE[5:] + UNMARKED)
def test_line_endings_change_nothing(texts, samples, name):
    assert texts(name, samples[name].replace("\n", "\r\n")) == texts(name)


@pytest.mark.parametrize("name", [*SURE, *UNMARKED, "pdf-slides"])
def test_a_damaged_file_gives_segments_or_a_message(read, samples, name):
    rng, sample = random.Random(0), samples[name]
    for attempt in range(150):
        if isinstance(sample, str):
            content = mutated(sample.encode(), rng).decode(errors="replace")
        else:
            content = (with_a_part_mutated if sample.startswith(b"PK") and attempt % 2 else mutated)(
                sample, rng
            )
        try:
            segments = read(name, content, rng.choice(["auto", "sentence", "slide"]))
        except InputError as error:
            assert str(error).endswith(".")
            continue
        for segment in segments:
            assert segment.text.strip()
            assert segment.place.get("start", 0) <= segment.place.get("end", 0)
            assert json.dumps(segment.place, allow_nan=False)
