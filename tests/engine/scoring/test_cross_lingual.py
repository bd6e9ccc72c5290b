from dataclasses import replace

import numpy as np
import pytest

from alignment_engine import DocumentAligner, PairRanker, Segment
from alignment_engine.aligners.align import align
from alignment_engine.scoring.cross_lingual import CrossLingual, crossed_languages, unit_vectors
from alignment_engine.scoring.methods import Method, fit_group
from alignment_engine.text import check_language, sentence_spans, terms
from alignment_engine.text.guessing import mismarked
from tests.tiny_models import parallel_rows

SEGMENTS = [Segment(key, text, name, "", name, language=own) for key, text, name, own in parallel_rows(30)]
GOLD = {(f"en{number}", f"de{number}") for number in range(30)}


@pytest.mark.parametrize("method", ["embeddings", "best"])
def test_aligners_find_shuffled_translations(multilingual_model, method):
    assert {link[:2] for link in align(SEGMENTS, method, source="en")} == GOLD


def test_the_ranker_and_the_suggestions_use_the_model_by_themselves(multilingual_model):
    assert set(PairRanker(SEGMENTS).propose(30)) == GOLD
    assert len(set(PairRanker(SEGMENTS, embeddings=np.zeros((60, 0))).propose(30)) & GOLD) < 10
    aligner = DocumentAligner(SEGMENTS)
    assert sum(aligner.suggest(a).shortlist[0] == b for a, b in GOLD) >= 27


def test_without_the_model_the_ranker_says_why_and_goes_on(monkeypatch, tmp_path):
    monkeypatch.setenv("GOLDALIGN_MULTILINGUAL_MODEL", str(tmp_path / "absent"))
    with pytest.warns(UserWarning, match="in German and English, which share few words"):
        assert len(PairRanker(SEGMENTS).propose(5)) == 5


def test_a_text_that_resembles_everything_does_not_take_everything():
    segments = [Segment(f"{side}{n}", "", side, language=side) for side in ("en", "de") for n in range(2)]
    vectors = unit_vectors([[1, 0, 0], [0.6, 0.8, 0], [0.95, 0.31, 0], [0.2, 0.8, 0.56]], 4)
    assert (vectors[:2] @ vectors[2:].T).argmax(axis=1).tolist() == [0, 0]
    scores = CrossLingual(segments, "en", vectors).block(np.arange(2), np.arange(2, 4))
    assert scores.argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(10))
def test_scores_are_symmetric_in_range_and_the_same_by_pair_or_block(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(1, 70))
    names = rng.choice(["en", "de", "ko"], (size, 3)).tolist()
    segments = [
        Segment(str(n), "ab " * (n % 4), d + own, g, language=own) for n, (d, g, own) in enumerate(names)
    ]
    across = CrossLingual(segments, "en", unit_vectors(rng.normal(size=(size, 3)).round(), size))
    scores = across.block(np.arange(size), np.arange(size))
    assert ((scores >= 0) & (scores <= 1)).all() and scores == pytest.approx(scores.T)
    assert across.pairs(*np.indices(scores.shape).reshape(2, -1)) == pytest.approx(scores.ravel())


def test_languages_are_crossed_only_by_pairs_in_scope():
    assert crossed_languages(SEGMENTS, "en", "cross-document") == ["de", "en"]
    assert crossed_languages([replace(s, group=s.language) for s in SEGMENTS], "en", "all") == []
    assert crossed_languages([replace(s, modality="") for s in SEGMENTS], "en", "cross-modality") == []


def test_each_segment_is_stemmed_in_its_own_language():
    def score(language):
        group = [Segment(text, text, text, language=language) for text in ("die Häuser", "ein Haus")]
        return fit_group(group, Method("vsm"), "en").pairs([0], [1])[0]

    assert (score("de"), score("")) == (pytest.approx(1), 0)


def test_a_language_may_have_a_three_letter_code_and_no_stemmer():
    assert [check_language(code) for code in ("deu", "GER", "ceb")] == ["de", "de", "ceb"]
    assert terms("Mga Balay", "ceb") == ["mga", "balay"]
    assert len(sentence_spans("Dako ang balay. Nindot kini.", "ceb")) == 2


def test_text_that_is_marked_with_another_language_is_noticed():
    assert mismarked(SEGMENTS, "en") is None
    segment, guess = mismarked([replace(segment, language="") for segment in SEGMENTS], "en")
    assert (segment.document, guess) == ("de", "de")
