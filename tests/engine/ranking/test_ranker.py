from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_engine import InputError, PairRanker, Segment
from alignment_engine.candidates.scope import SCOPES
from alignment_engine.ranking import learner, pool

TEXTS = ["", "the", "red fox", "a red fox ran", "狐狸跑了", "?!", "\ud800 fox", "लोमड़ी भागी"]


@pytest.fixture
def small_pool(monkeypatch):
    """Gives a small corpus the limits that a huge one meets."""
    monkeypatch.setattr(pool, "_MIN_POOL_SIZE", 0)
    monkeypatch.setattr(pool, "_MIN_PARTNERS", 2)
    monkeypatch.setattr(learner, "_SHORTLIST_SIZE", 20)


def judge(ranker, gold, rounds, size=20):
    labels = []
    for _ in range(rounds):
        for pair in ranker.propose(size):
            ranker.observe(*pair, aligned=pair in gold)
            labels.append((*pair, pair in gold))
    return labels


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    rows=st.lists(
        st.tuples(st.sampled_from(TEXTS), *map(st.sampled_from, ("abcd", "gh", "xy"))), max_size=12
    ),
    scope=st.sampled_from(SCOPES),
    aligned=st.booleans(),
)
def test_proposing_until_empty_gives_each_pair_in_scope_once(rows, scope, aligned):
    segments = [Segment(str(number), *row) for number, row in enumerate(rows)]
    field = {"cross-document": "document", "cross-modality": "modality", "all": "segment_id"}[scope]
    expected = [
        (a.segment_id, b.segment_id)
        for a, b in combinations(segments, 2)
        if a.group == b.group and getattr(a, field) != getattr(b, field)
    ]
    ranker = PairRanker(segments, scope=scope)
    labels = judge(ranker, expected if aligned else [], rounds=7, size=10)
    assert sorted(label[:2] for label in labels) == sorted(expected)
    assert ranker.propose(1) == []


@pytest.mark.parametrize("blank", [False, True])
def test_pairs_outside_the_pool_are_reached_once(retold, small_pool, blank):
    segments, gold = retold(30)
    ranker = PairRanker([replace(segment, text="") for segment in segments] if blank else segments)
    assert len(set(ranker.propose(10**9))) == 900
    labels = judge(ranker, gold, rounds=11, size=90)
    assert len(labels) == len({label[:2] for label in labels}) == 900


def test_the_pool_is_linear_in_segments(retold, small_pool):
    assert len(PairRanker(retold(400)[0])._learner._pool.keys) <= 2 * 800


def test_with_no_labels_lookalikes_come_first(retold):
    segments, gold = retold()
    assert set(PairRanker(segments).propose(15)) <= set(gold)


def test_labels_lead_to_pairs_that_share_no_word(retold, small_pool):
    segments, gold = retold(150)
    ranker = PairRanker(segments)
    unaided = len(set(ranker.propose(240)) & set(gold))
    assert unaided < 120
    assert sum(aligned for *_, aligned in judge(ranker, gold, rounds=12)) >= 145


def test_partners_of_one_segment_are_proposed_together():
    ranker = PairRanker([Segment(str(number), "", str(number)) for number in range(30)])
    ranker.set_labels([("7", "12", True), ("12", "25", True)])
    assert ranker.propose(1) == [("7", "25")]


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("de", ["Die Bundesregierung tagt", "Es regnet", "Katzen schlafen", "Die Regierung"]),
        ("hi", ["लोमड़ी जंगल में भागी", "बारिश हुई", "बाज़ार बंद", "लोमड़ी भागी"]),
    ],
)
def test_other_languages_are_matched(language, texts):
    segments = [Segment(str(number), text, str(number)) for number, text in enumerate(texts)]
    assert PairRanker(segments, language).propose(1) == [("0", "3")]


def test_a_rebuild_from_the_labels_proposes_the_same(retold, small_pool):
    segments, gold = retold(60)
    ranker, rebuilt = PairRanker(segments, seed=3), PairRanker(segments, seed=3)
    labels = judge(ranker, gold, rounds=8, size=17)
    rebuilt.set_labels((b, a, aligned) for a, b, aligned in labels)
    assert rebuilt.propose(100) == ranker.propose(100)


def test_a_corrected_label_leaves_no_trace(retold):
    segments, gold = retold()
    ranker = PairRanker(segments)
    a, b, aligned = judge(ranker, gold, rounds=4)[2]
    before = ranker.propose(100)
    ranker.observe(a, b, not aligned)
    assert ranker.propose(100) != before
    ranker.observe(b, a, aligned)
    assert ranker.propose(100) == before


def test_a_label_left_out_of_set_labels_is_open_again(retold):
    segments, gold = retold()
    ranker = PairRanker(segments)
    first = ranker.propose(20)
    judge(ranker, gold, rounds=3)
    ranker.set_labels([])
    assert ranker.propose(20) == first


def test_excluded_pairs_are_passed_over(retold):
    ranker = PairRanker(retold()[0])
    first = ranker.propose(10)
    assert ranker.propose(6, exclude=[(b, a) for a, b in first[:4]]) == first[4:]


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (("a", "nobody", True), "Unknown segment id 'nobody'"),
        (("a", "a", True), "paired with itself"),
        (("a", "b", True), "share a document"),
        (("a", "d", True), "different groups"),
        (("a", "c", "not_similar"), "aligned=True or aligned=False"),
    ],
)
def test_a_bad_label_is_refused_and_changes_nothing(label, message):
    places = {"a": ("one", "g"), "b": ("one", "g"), "c": ("two", "g"), "d": ("three", "h")}
    ranker = PairRanker([Segment(name, "fox", *place) for name, place in places.items()])
    with pytest.raises(InputError, match=message):
        ranker.observe(*label)
    with pytest.raises(InputError, match=message):
        ranker.set_labels([("b", "c", True), label])
    assert sorted(ranker.propose(9)) == [("a", "c"), ("b", "c")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scope": "some"}, "Unknown scope"),
        ({"language": "klingon"}, "language"),
        ({"seed": -1}, "whole number"),
        ({"embeddings": np.ones((3, 4))}, "one row"),
        ({"embeddings": np.full((4, 2), np.nan)}, "finite"),
    ],
)
def test_bad_options_are_refused(retold, options, message):
    with pytest.raises(InputError, match=message):
        PairRanker(retold(2)[0], **options)


def test_repeated_ids_are_refused():
    with pytest.raises(InputError, match="'x' is used more than once"):
        PairRanker([Segment("x", "fox", "one"), Segment("x", "hen", "two")])


def test_embeddings_find_pairs_that_the_words_cannot(small_pool):
    rng = np.random.default_rng(0)
    meanings, shuffle = rng.normal(size=(50, 32)), rng.permutation(50)
    names = [*(f"a{n}" for n in range(50)), *(f"b{n}" for n in shuffle)]
    segments = [Segment(name, "", name) for name in names]
    ranker = PairRanker(segments, embeddings=np.vstack([meanings, meanings[shuffle]]))
    assert set(ranker.propose(50)) == {(f"a{n}", f"b{n}") for n in range(50)}


def test_the_cache_is_reused_until_a_text_changes(retold, tmp_path):
    segments, gold = retold()
    expected = judge(PairRanker(segments, cache_dir=tmp_path / "new"), gold, rounds=3)
    (file,) = (tmp_path / "new").iterdir()
    written = file.stat()
    assert judge(PairRanker(segments, cache_dir=file.parent), gold, rounds=3) == expected
    assert file.stat().st_ino == written.st_ino
    PairRanker([replace(segments[0], text="other"), *segments[1:]], cache_dir=file.parent)
    assert len(list(file.parent.iterdir())) == 2


@pytest.mark.parametrize("kept", [0, 3, 5000])
def test_a_damaged_cache_is_made_again(retold, tmp_path, kept):
    segments, _ = retold()
    expected = PairRanker(segments, cache_dir=tmp_path).propose(50)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert PairRanker(segments, cache_dir=tmp_path).propose(50) == expected
    assert file.stat().st_size > 5000


def test_a_cache_that_cannot_be_written_only_warns(retold, tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(UserWarning, match="was not written"):
        assert len(PairRanker(retold(3)[0], cache_dir=tmp_path / "file").propose(20)) == 9


def unrelated_texts(rng, size=60):
    """Two documents that share no word, and a shuffled one-to-one gold."""
    segments = [Segment(f"{side}{n}", f"{side * 3}{n}{side}", side) for side in "ab" for n in range(size)]
    return segments, {(f"a{n}", f"b{m}") for n, m in enumerate(rng.permutation(size))}


@pytest.mark.parametrize("scale", [lambda s: s, lambda s: 40 * s - 100, lambda s: 0.8 + s / 100])
def test_given_scores_lead_the_order_on_any_scale(scale):
    rng = np.random.default_rng(0)
    segments, gold = unrelated_texts(rng)
    pairs = [(f"a{n}", f"b{m}") for n in range(60) for m in range(60)]
    scores = [(b, a, scale(((a, b) in gold) + rng.normal(0, 0.15))) for a, b in pairs]
    assert len(gold & set(PairRanker(segments).propose(60))) < 10
    assert len(gold & set(PairRanker(segments, scores=scores).propose(60))) >= 57


def test_given_scores_must_be_numbers_of_pairs_in_scope():
    segments, _ = unrelated_texts(np.random.default_rng(0), 2)
    for score, message in [(("a0", "b0", np.nan), "finite"), (("a0", "c", 1), "Unknown segment")]:
        with pytest.raises(InputError, match=message):
            PairRanker(segments, scores=[score])
