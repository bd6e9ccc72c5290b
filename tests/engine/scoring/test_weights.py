import math

import pytest

from alignment_engine.scoring.weights import count_features, count_terms, weigh
from alignment_engine.text import term_spans


@pytest.mark.parametrize(
    ("weight", "expected"),
    [
        ("tf", 2),
        ("logtf", math.log(3)),
        ("bintf", 1),
        ("tf*idf", 2 * (1 + math.log(3 / 2))),
        ("bintf*gfidf", 3 / 2),
        ("logtf*norm", math.log(3) / math.hypot(math.log(3), math.log(2))),
        ("tf*entropy", 2 * (1 + (2 / 3 * math.log(2 / 3) + 1 / 3 * math.log(1 / 3)) / math.log(3))),
    ],
)
def test_weights_follow_their_formulas(weight, expected):
    assert weigh(count_terms(["fox fox hen", "fox", "hen"]), weight)[0, 0] == pytest.approx(expected)


def test_counting_by_words_equals_counting_each_text_s_spans():
    texts = [
        "Running RUNS isn't the run's",
        "",
        "Isparta'da IRMAK ırmak",
        "首都" * 30 + " Fox",
        "l'eau 3.5 runs",
    ]
    for languages in (["en"] * 5, ["tr"] * 5, ["en", "de", "tr", "zh", "fr"]):
        spans = map(term_spans, texts, languages)
        plain = count_features([term for *_, term in found] for found in spans)
        assert count_terms(texts, languages).toarray().tolist() == plain.toarray().tolist()
