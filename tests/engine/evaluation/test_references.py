import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from alignment_engine import InputError, Segment
from alignment_engine.agreement.report import agreement_report, count_patterns
from alignment_engine.evaluation.reference import read_gold, read_scores, read_topics
from alignment_engine.evaluation.set_agreement import set_agreement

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


@pytest.mark.parametrize("seed", range(4))
def test_agreement_on_sets_equals_agreement_on_their_names(seed):
    rng = np.random.default_rng(seed)
    scale = ["", "a", "b", "ab", "abc"]
    items = [
        {
            name: scale[usual if rng.random() < 0.6 else rng.integers(5)]
            for name in "xyz"
            if rng.random() < 0.8
        }
        for usual in rng.integers(5, size=60)
    ]
    ours = set_agreement({name: frozenset(answer) for name, answer in item.items()} for item in items)
    rows = [(i, name, answer) for i, item in enumerate(items) for name, answer in item.items()]
    theirs = agreement_report(count_patterns(rows, scale), scale, None)
    for key in ("raw_agreement", "fleiss_kappa", "alpha_nominal"):
        assert ours[key]["value"] == pytest.approx(theirs[key]["value"])
        assert ours[key]["low"] == pytest.approx(theirs[key]["low"], abs=0.04)
    both = [(item["x"], item["y"]) for item in items if {"x", "y"} <= item.keys()]
    assert ours["pairs"][0]["kappa"]["value"] == pytest.approx(cohen_kappa_score(*zip(*both, strict=True)))


def test_kappa_is_undefined_when_everyone_gives_one_answer():
    report = set_agreement([{"x": "a", "y": "a"}] * 5)
    assert report["raw_agreement"]["value"] == 1
    for statistic in (report["fleiss_kappa"], report["alpha_nominal"], report["pairs"][0]["kappa"]):
        assert statistic["value"] is None
        assert "one label" in statistic["reason"]


def test_labels_under_an_unknown_header_are_not_ignored_in_silence():
    gold = read_gold(b"segment_a,segment_b,verdict\ns1,p1,no\n", IDS)
    assert "every pair in it counts as aligned" in gold.warnings[0]
