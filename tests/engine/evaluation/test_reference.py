import pytest

from alignment_engine import InputError, Segment
from alignment_engine.evaluation.reference import read_gold, read_scores, read_topics

IDS = {"s1", "s2", "s3", "p1", "p2"}
TALK = [Segment(key, key, key[0], modality="slides" if key[0] == "s" else "paper") for key in sorted(IDS)]


@pytest.mark.parametrize(
    ("labels", "grades"),
    [
        (("Not similar", "exactly_similar"), [0, 3]),
        (("0", "1"), [0, 1]),
        (("1", "3"), [1, 3]),
        (("no", "YES"), [0, 1]),
        (("aligned", "not aligned"), [1, 0]),
    ],
)
def test_labels_are_read_on_whichever_known_scale_fits(labels, grades):
    data = "Segment A,segment-b,label\ns1,p1,{}\ns2,p2,{}\n".format(*labels)
    assert list(read_gold(data.encode(), IDS).pairs.values()) == grades


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("s1,p1,similar\ns2,p2,maybe", "line 3: the label 'maybe'"),
        ("s1,p1,-1", "line 2: the label '-1'"),
        ("s1,p9,similar", "line 2: there is no segment 'p9'"),
        ("s1,p1,similar\np1,s1,not_similar", "line 3: .* another label"),
        ("", "no pairs"),
    ],
)
def test_a_bad_gold_row_is_named(rows, message):
    with pytest.raises(InputError, match=message):
        read_gold(f"segment_a,segment_b,label\n{rows}\n".encode(), IDS)


def test_a_gold_may_have_its_own_scale():
    gold = read_gold(b"segment_a,segment_b,label\ns1,p1,full\n", IDS, scale=["none", "part", "full"])
    assert gold.pairs == {("p1", "s1"): 2}


def test_an_unlisted_region_has_no_source_unless_only_the_judged_count():
    gold = read_gold(b"segment_a,segment_b\np1,s1\ns2,\n", IDS)
    assert gold.sources(TALK, "slides") == {"s1": {"p1"}, "s2": set(), "s3": set()}
    gold.judged_only = True
    assert gold.sources(TALK, "slides") == {"s1": {"p1"}, "s2": set()}
    assert gold.with_negatives(TALK) == {("p1", "s1"): 1, ("s2", "p1"): 0, ("s2", "p2"): 0}


def test_several_topics_come_as_rows_or_as_a_list():
    data = b'segment_id,topic\ns1,a\ns1,b\ns2,"[""a"", ""c""]"\ns3,\n'
    assert read_topics(data, IDS).topics == {"s1": ["a", "b"], "s2": ["a", "c"]}


@pytest.mark.parametrize("score", ["nan", "inf", "high", ""])
def test_a_score_must_be_a_finite_number(score):
    with pytest.raises(InputError, match="line 3"):
        read_scores(f"segment_a,segment_b,score\ns1,p1,0.5\ns2,p1,{score}\n".encode(), IDS)


def test_labels_under_an_unknown_header_are_not_ignored_in_silence():
    gold = read_gold(b"segment_a,segment_b,verdict\ns1,p1,no\n", IDS)
    assert "every pair in it counts as aligned" in gold.warnings[0]
