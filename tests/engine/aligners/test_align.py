from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alignment_engine import InputError, Segment, machine, similarity
from alignment_engine.aligners.align import ALIGNERS, align
from alignment_engine.candidates.scope import SCOPES, sides

# Embeddings need a model, and are tested with it.
every_aligner = pytest.mark.parametrize("method", [name for name in ALIGNERS if name != "embeddings"])

TALK = [
    Segment("s1", "Volcanoes erupt molten lava", "deck", modality="slides"),
    Segment("s2", "Lunch menu today", "deck", modality="slides"),
    Segment("s3", "Glaciers carve valleys", "deck", modality="slides"),
    Segment("p1", "A volcano erupts when molten lava rises.", "article", modality="paper"),
    Segment("p2", "Deep valleys are carved by glaciers.", "article", modality="paper"),
    Segment("p3", "We thank our funders.", "article", modality="paper"),
]
TEXTS = [
    "",
    "  ",
    "the of",
    "?!",
    "42",
    "red car",
    "red car",
    "a red automobile race",
    "火山 🌋",
    "lava " * 300,
]
ROWS = st.tuples(st.sampled_from(TEXTS), st.sampled_from("abc"), st.sampled_from("gh"), st.sampled_from("xy"))


@pytest.fixture(autouse=True)
def _small_wordnet(wordnet, monkeypatch):
    monkeypatch.setenv("GOLDALIGN_WORDNET", str(wordnet))


def pairs(links):
    return [link[:2] for link in links]


@every_aligner
def test_plain_sources_are_found_and_the_rest_left_alone(method):
    assert pairs(align(TALK, method)) == [("s1", "p1"), ("s3", "p2")]


@every_aligner
def test_the_source_comes_first(method):
    links = pairs(align(TALK, method, source="paper"))
    assert links[:2] == [("p1", "s1"), ("p2", "s3")]


@every_aligner
def test_nothing_to_pair_gives_no_links(method):
    assert align([], method) == align(TALK[:1], method) == align(TALK[:3], method) == []


@every_aligner
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(ROWS, max_size=14), st.sampled_from(SCOPES), st.booleans(), st.sampled_from([None, 0, 0.6]))
def test_contract_on_odd_corpora(method, rows, scope, one_way, threshold):
    segments = [Segment(str(number), *row) for number, row in enumerate(rows)]
    source = "x" if one_way and len({segment.modality for segment in segments}) == 2 else None
    links = align(segments, method, scope, threshold=threshold, source=source)
    side = sides(segments, scope)
    for link in links:
        a, b = int(link.segment_a), int(link.segment_b)
        assert segments[a].group == segments[b].group
        assert side[a] != side[b]
        assert segments[a].text.strip() and segments[b].text.strip()
        assert type(link.score) is float and link.score > 0 and link.score >= (threshold or 0)
        assert link.score <= 1 or method.startswith("slides")
        assert (segments[a].modality, segments[b].modality) == ("x", "y") if source else a < b
    assert len({frozenset(pair) for pair in pairs(links)}) == len(links)
    assert not source or set(Counter(link.segment_a for link in links).values()) <= {1}
    assert links == align(segments, method, scope, threshold=threshold, source=source)


def test_a_scoring_method_keeps_its_scores_from_the_threshold_up():
    scores = similarity([segment.text for segment in TALK], "vsm", "logtf*idf", "dice")
    low, high = sorted([scores[0, 3], scores[2, 4]])
    assert low < high
    links = align(TALK, "vsm", threshold=high, weight="logtf*idf", metric="dice")
    assert [link.score for link in links] == [high]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "magic"}, "Unknown method 'magic'.*slides-d"),
        ({"scope": "nearby"}, "Unknown scope"),
        ({"language": "xx"}, "language"),
        ({"threshold": 30}, "from 0 to 1"),
        ({"threshold": float("nan")}, "from 0 to 1"),
        ({"source": "speech"}, "The segments have: paper, slides"),
        ({"weight": "tf*idf"}, "takes no weight"),
        ({"method": "vsm", "weight": "heavy"}, "Unknown weight"),
        ({"method": "slides-a", "language": "de"}, "English only"),
        ({"segments": TALK[:3], "source": "slides"}, "one of two or more modalities"),
        ({"segments": TALK + TALK[:1]}, "2 segments have the id 's1'"),
    ],
)
def test_refusals_say_what_to_do(arguments, message):
    with pytest.raises(InputError, match=message):
        align(**{"segments": TALK, **arguments})


@pytest.mark.parametrize("method", ["best", "lsa"])
def test_a_method_that_cannot_fit_says_so(method, monkeypatch):
    monkeypatch.setattr(machine, "memory_limit", lambda: 1000)
    with pytest.raises(InputError, match="GiB of memory"):
        align(TALK, method)
