import json
import random

import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.detection import detect
from alignment_engine.readers.sources import Source
from alignment_engine.readers.tabular.grid import TableHints
from tests.engine.readers.file_bytes import damaged, unzipped, zipped

DETECTABLE = [
    "pdf",
    "docx",
    "odt",
    "pptx",
    "odp",
    "webvtt",
    "srt",
    "whisper",
    "textgrid",
    "transcriber",
    "elan",
]
DETECTABLE += ["tei", "html", "sgml", "jats", "tmx", "mhtml", "sbv"]
UNDETECTABLE = ["text", "transcript", "markdown", "markdown-slides"]


def with_a_damaged_part(data, rng):
    """Damage a file inside the ZIP, since damage to the ZIP itself stops at its checksums."""
    parts = unzipped(data)
    name = rng.choice([n for n in parts if not any(w in n for w in ("Layout", "theme", "styles", "Master"))])
    return zipped(parts | {name: damaged(parts[name], rng)})


@pytest.mark.parametrize("name", DETECTABLE + UNDETECTABLE)
def test_the_format_is_detected_from_the_content(samples, name):
    content = samples[name]
    source = Source("no-ending", content if isinstance(content, bytes) else content.encode())
    assert detect(source, TableHints()).format == (name if name in DETECTABLE else "text")


@pytest.mark.parametrize("name", DETECTABLE[5:] + UNDETECTABLE)
def test_line_endings_change_nothing(texts, samples, name):
    assert texts(name, samples[name].replace("\n", "\r\n")) == texts(name)


@pytest.mark.parametrize("name", [*DETECTABLE, *UNDETECTABLE, "pdf-slides"])
def test_a_damaged_file_gives_segments_or_a_message(read, samples, name):
    rng, sample = random.Random(0), samples[name]
    for attempt in range(150):
        if isinstance(sample, str):
            content = damaged(sample.encode(), rng).decode(errors="replace")
        else:
            damage = with_a_damaged_part if sample.startswith(b"PK") and attempt % 2 else damaged
            content = damage(sample, rng)
        try:
            segments = read(name, content, rng.choice(["auto", "sentence", "slide"]))
        except InputError as error:
            assert str(error).endswith(".")
            continue
        for segment in segments:
            assert segment.text.strip()
            assert segment.place.get("start", 0) <= segment.place.get("end", 0)
            assert json.dumps(segment.place, allow_nan=False)
