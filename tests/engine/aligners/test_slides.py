import os
from math import log

import pytest

from alignment_engine import InputError, Segment
from alignment_engine.aligners.align import align
from alignment_engine.aligners.slides import content_words
from alignment_engine.aligners.wordnet import WordNet


def winner(method, slide, paper, wordnet=None):
    segments = [Segment("slide", slide, "deck", modality="slides")]
    segments += [Segment(f"p{n}", text, "article", modality="paper") for n, text in enumerate(paper)]
    links = align(segments, method, wordnet=wordnet)
    return links[0][1:] if links else (None, 0)


def test_only_content_words_are_searched():
    assert content_words("They quickly bought 3 Red Cars despite the rain") == [
        ("quickly", "adv"),
        ("bought", "verb"),
        ("3", "number"),
        ("red", "adj"),
        ("cars", "noun"),
        ("rain", "noun"),
    ]
    assert winner("slides-a", "Despite the rain", ["Despite the sun"]) == (None, 0)


def test_a_takes_the_highest_mean_and_c_the_most_matches():
    paper = ["Lava, lava, lava and more lava.", "Lava cools into rock.", "Rock is hard."]
    assert winner("slides-a", "Lava and rocks", paper) == ("p0", pytest.approx(4 * log(1 + 3 / 2) / 2))
    assert winner("slides-c", "Lava and rocks", paper)[0] == "p1"


def test_c_breaks_ties_by_mean():
    assert winner("slides-c", "Lava", ["Lava flows.", "Lava upon lava."])[0] == "p1"


@pytest.mark.parametrize(("plain", "expanding"), [("slides-a", "slides-b"), ("slides-c", "slides-d")])
def test_synonyms_of_the_lemma_match(plain, expanding, wordnet):
    paper = ["Nothing else.", "She purchases it."]
    assert winner(plain, "They bought", paper)[0] is None
    assert winner(expanding, "They bought", paper, wordnet)[0] == "p1"


def test_synonyms_keep_to_the_part_of_speech(wordnet):
    assert winner("slides-b", "The books", ["We reserve, and reserve.", "A volume."], wordnet)[0] == "p1"


def test_a_term_scores_its_best_synonym_and_not_their_sum(wordnet):
    assert winner("slides-b", "Cars", ["A car, an automobile."], wordnet)[1] == pytest.approx(log(2))


def test_a_synonym_of_several_words_matches_as_a_phrase(wordnet):
    assert winner("slides-d", "Cars", ["The vehicle has a motor.", "Motor vehicles."], wordnet)[0] == "p1"


def test_adjective_markers_are_dropped(wordnet):
    assert WordNet(wordnet).synonyms("plentiful", "adj") == {"plentiful", "galore"}


@pytest.mark.parametrize("method", ["slides-b", "slides-d"])
def test_missing_wordnet_says_how_to_get_it(method, tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDALIGN_WORDNET", str(tmp_path))
    with pytest.raises(InputError, match=r"apt install wordnet-base.*GOLDALIGN_WORDNET"):
        winner(method, "Cars", ["Cars"])


def test_damaged_wordnet_is_named(wordnet):
    (wordnet / "data.noun").write_text("cut short")
    with pytest.raises(InputError, match=r"damaged: data\.noun"):
        winner("slides-b", "Cars", ["Cars"], wordnet)


def test_the_real_wordnet():
    try:
        real = WordNet()
    except InputError:
        if os.environ.get("CI"):
            raise
        pytest.skip("WordNet is not installed: apt install wordnet-base, or set GOLDALIGN_WORDNET")
    assert {"automobile", "cable car"} <= real.synonyms("car", "noun")
    assert "reserve" in real.synonyms("book", "verb") - real.synonyms("book", "noun")
    assert winner("slides-d", "Physicians", ["A lawyer spoke.", "A doctor spoke."])[0] == "p1"
