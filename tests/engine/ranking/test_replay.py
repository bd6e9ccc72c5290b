from itertools import islice

import numpy as np
import pytest

from alignment_engine import InputError, PairRanker, Segment, similarity
from alignment_engine.ranking.replay import read_folder, replay, simulate_annotator

SEGMENTS = "segment_id,document,text\na,one,red fox\nb,two,red fox ran\nc,two,blue hen\n"


@pytest.mark.parametrize("error_rate", [0, 0.15])
def test_the_adaptive_order_beats_bands(retold, error_rate):
    result = replay(*retold(60), error_rate=error_rate)
    assert (result.pairs, result.gold) == (3600, 60)
    assert 57 <= result.judgments["adaptive"][95] < result.judgments["bands"][95] / 3


def test_bands_count_pairs_in_falling_svsm_order(retold):
    segments, gold = retold(150)
    scores = similarity([segment.text for segment in segments])[:150, 150:]
    seventy_fifth = np.sort(scores.diagonal())[-75]
    assert replay(segments, gold, orders=["bands"]).judgments["bands"][50] == (scores >= seventy_fifth).sum()


def test_a_tie_puts_the_gold_in_the_middle():
    segments = [Segment("a", "", "one"), *(Segment(str(number), "", "two") for number in range(9))]
    assert replay(segments, [("a", "0")], orders=["bands"]).judgments["bands"][95] == 5


def test_the_noisy_annotator_rejects_its_share_of_the_gold(retold):
    segments, gold = retold(150)
    ranker = PairRanker(segments)
    shown = sum(map(sum, islice(simulate_annotator(ranker, gold, error_rate=0.3), 3)))
    assert 0.55 < ranker.draw_audit(1).found / shown < 0.85


def test_gold_out_of_scope_is_counted_apart_and_repeats_count_once(retold):
    segments, gold = retold(5)
    result = replay(segments, [*gold, ("b0", "a0"), ("a0", "a1")])
    assert (result.gold, result.out_of_scope) == (5, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"orders": ["best"]}, "Unknown order"),
        ({"error_rate": 15}, "0.15"),
        ({"scope": "cross-modality"}, "None of"),
    ],
)
def test_bad_options_are_refused(retold, options, message):
    with pytest.raises(InputError, match=message):
        replay(*retold(3), **options)


def test_rejected_pairs_of_an_exported_gold_are_not_aligned(tmp_path):
    (tmp_path / "segments.csv").write_text(SEGMENTS)
    (tmp_path / "gold.csv").write_text("segment_a,segment_b,label\na,b,similar\na,c,not_similar\n")
    assert read_folder(tmp_path)[1] == [("a", "b")]


def test_a_missing_file_or_unknown_id_is_named(tmp_path):
    (tmp_path / "segments.csv").write_text(SEGMENTS)
    with pytest.raises(InputError, match=r"has no gold\.csv"):
        read_folder(tmp_path)
    (tmp_path / "gold.csv").write_text("segment_a,segment_b\na,b\na,z\n")
    with pytest.raises(InputError, match=r"line 3.*'z'"):
        read_folder(tmp_path)
