import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_engine.errors import InputError
from alignment_engine.readers.written import plain
from alignment_engine.segmentation import cut
from alignment_engine.segmentation.blocks import Block, ParsedDocument
from alignment_engine.segmentation.c99 import c99
from alignment_engine.segmentation.cutting import MAX_SEGMENT_LENGTH, SEGMENTATIONS
from alignment_engine.segmentation.texttiling import texttiling
from benchmarks.segmentation import pk


def written(text):
    return ParsedDocument([Block(text, {"start": 0, "end": len(text)})], "written")


def topics(count, sentences=8):
    rng = random.Random(0)
    return [[f"t{t}w{rng.randrange(15)}" for _ in range(10)] for t in range(count) for _ in range(sentences)]


def test_an_overlong_paragraph_is_cut_at_sentences():
    segments = cut(written("The ferry left the harbour before dawn. " * 60))
    assert len(segments) > 2
    assert all(
        segment.text.endswith("dawn.") and len(segment.text) <= MAX_SEGMENT_LENGTH for segment in segments
    )


@pytest.mark.parametrize("method", ["auto", "sentence"])
@pytest.mark.parametrize("text", ["and so we went on " * 300, "雨" * 3000, "x" * 5000])
def test_text_without_punctuation_is_cut_by_length(text, method):
    segments = cut(written(text), method)
    assert max(len(segment.text) for segment in segments) <= MAX_SEGMENT_LENGTH
    assert (" " if " " in text else "").join(segment.text for segment in segments) == text.strip()


def test_whole_slides_keep_their_regions_on_lines():
    regions = [("Tides", 1, "heading"), ("Twice a day", 1, "bullet"), ("Moon", 2, "heading")]
    deck = ParsedDocument([Block(text, {"slide": n, "region": kind}) for text, n, kind in regions], "slides")
    first, second = cut(deck, "slide")
    assert (first.text, first.place, second.place["slide"]) == ("Tides\nTwice a day", {"slide": 1}, 2)


@pytest.mark.parametrize("method", [texttiling, c99])
def test_changes_of_topic_are_found(method):
    assert pk(list(range(8, 64, 8)), method(topics(8)), 64) < 0.1


def test_c99_finds_topics_beyond_its_window():
    assert pk(list(range(8, 480, 8)), c99(topics(60)), 480) < 0.1


@pytest.mark.parametrize("method", ["texttiling", "c99"])
def test_topics_span_paragraphs(method):
    text = "\n\n".join(" ".join(sentence).capitalize() + "." for sentence in topics(6))
    segments = cut(plain.read(text)[0], method)
    assert 4 <= len(segments) <= 8
    assert all(text[s.place["start"] : s.place["end"]].split() == s.text.split() for s in segments)


def test_pk_counts_the_windows_that_disagree():
    assert (pk([4], [4], 8), pk([4], [], 8)) == (0, pytest.approx(2 / 6))


def test_an_unknown_segmentation_is_refused():
    with pytest.raises(InputError, match="'lines'"):
        cut(written("Hi."), "lines")


PIECES = [
    "Tides rise. ",
    "the sea ",
    "\n",
    "\r\n",
    "\n\n",
    "  ",
    "😀",
    "雨です。",
    "Why? ",
    "on and on " * 70,
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(SEGMENTATIONS))
def test_segments_cover_the_source_and_their_offsets_point_at_them(text, method):
    segments = cut(plain.read(text)[0], method)
    assert "".join("".join(segment.text for segment in segments).split()) == "".join(text.split())
    for segment in segments:
        source = text[segment.place["start"] : segment.place["end"]]
        assert source == source.strip()
        assert "".join(source.split()) == "".join(segment.text.split()) != ""
