import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_engine import InputError, Segment
from alignment_engine.clustering.cluster import ALGORITHMS, ClusterOptions, check_clustering, cluster_segments
from alignment_engine.scoring.methods import Method

TOPICS = {
    "fire": ["volcano lava ash", "volcano lava crater", "lava ash crater", "volcano ash eruption"],
    "ice": ["glacier ice valley", "glacier ice snow", "ice snow valley"],
    "sea": ["tide wave shore", "tide wave beach"],
}
SEGMENTS = [Segment(f"{t}{n}", text, t) for t, texts in TOPICS.items() for n, text in enumerate(texts)]
GOLD = {segment.segment_id: {segment.document} for segment in SEGMENTS}
VSM = Method("vsm")


def members(result):
    return [[member["segment_id"] for member in cluster["members"]] for cluster in result["clusters"]]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_plain_topics_are_recovered_largest_first(algorithm):
    result = json.loads(json.dumps(cluster_segments(SEGMENTS, algorithm, method=VSM, gold=GOLD)))
    assert [len(cluster) for cluster in members(result)] == [4, 3, 2]
    assert members(result)[0][0] == "fire0"
    assert result["scores"]["maf"] == 1
    assert result["warnings"] == []


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.sampled_from(["", "the", "lava", "lava ash", "ice"]), min_size=2, max_size=7), st.data())
def test_every_segment_of_an_odd_corpus_gets_a_cluster(algorithm, texts, data):
    segments = [Segment(str(number), text, "d") for number, text in enumerate(texts)]
    k = data.draw(st.integers(1, len(texts)))
    result = cluster_segments(segments, algorithm, k, gold={"0": {"x"}, "1": {"x", "y"}})
    json.dumps(result, allow_nan=False)
    assert set().union(*members(result)) == {segment.segment_id for segment in segments}
    assert len(result["clusters"]) == k or result["warnings"]


def test_only_segments_with_a_topic_are_scored():
    assert cluster_segments(SEGMENTS, k=3, gold={"ice0": {"ice"}, "sea0": set()})["scores"]["n"] == 1
    assert cluster_segments(SEGMENTS, k=3)["scores"] is None


def test_a_segment_between_two_topics_joins_both():
    segments = [Segment(str(n), text, "d") for n, text in enumerate(["lava", "ice"] * 3 + ["lava ice"])]
    result = cluster_segments(segments, "c-means", 2, VSM)
    assert [cluster[-1] for cluster in members(result)] == ["6", "6"]


def test_collapsed_memberships_are_reported():
    result = cluster_segments(SEGMENTS, "fanny", 3, VSM, options=ClusterOptions(exponent=8))
    assert "collapsed to 1/3" in result["warnings"][0]


def test_too_many_segments_are_refused_before_any_work():
    with pytest.raises(InputError, match=r"Spectral clustering of 5,000,000 segments needs about .* GiB"):
        check_clustering(5_000_000, "spectral", 10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithm": "ward"}, "Choose one of: c-means"),
        ({"k": None}, "how many clusters"),
        ({"k": 10}, "Ask for 1 to 9"),
        ({"segments": []}, "at least 2"),
        ({"gold": {"other": {"x"}}}, "'other'"),
    ],
)
def test_refusals_say_what_to_do(arguments, message):
    with pytest.raises(InputError, match=message):
        cluster_segments(**{"segments": SEGMENTS, "k": 3, **arguments})


@pytest.mark.parametrize(("name", "value"), [("exponent", 1), ("sigma", 0), ("delta", -1), ("seed", -1)])
def test_a_number_out_of_range_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"(?i){name} is {value}"):
        ClusterOptions(**{name: value})
