"""A report gets one word and one piece of advice."""

import pytest

from alignment_engine.agreement.report import agreement_report
from alignment_engine.agreement.sets import set_agreement
from alignment_engine.agreement.terminal import report_text
from alignment_engine.agreement.verdict import strength, verdict

SCALE = ["not_similar", "nearly_similar", "similar", "exactly_similar"]


def report_of(counts):
    """`counts` is by the grades of a, b and so on, as digits."""
    patterns = {tuple(zip("abc", map(int, grades), strict=False)): n for grades, n in counts.items()}
    return agreement_report(patterns, SCALE)


@pytest.mark.parametrize(
    ("counts", "word", "advice", "needs_action"),
    [
        ({"00": 10, "33": 10}, "", "look again when 30 pairs", False),
        ({"00": 40}, "", "same answer throughout", False),
        ({"00": 100, "33": 100, "03": 5}, "almost perfect", "agree well enough", False),
        ({"00": 13, "33": 13, "03": 5}, "substantial", "interval reaches down", False),
        ({"00": 190, "01": 8, "11": 2}, "fair", "One answer dominates", True),
        ({"00": 30, "22": 10, "23": 25, "32": 25, "33": 10}, "fair", "“similar” differs from “exactly", True),
        ({"00": 20, "20": 30, "22": 20}, "fair", "“not similar” differs from “similar”", True),
    ],
)
def test_the_advice_fits_the_data(counts, word, advice, needs_action):
    found = verdict(report_of(counts), "pairs")
    assert (found.key, found.word, found.needs_action) == ("kappa", word, needs_action)
    assert advice in found.advice


def test_a_team_is_judged_by_a_statistic_that_covers_most_of_its_items():
    assert verdict(report_of({"000": 30, "333": 30})).key == "fleiss_kappa"
    mixed = report_of({"000": 1, "03": 30, "30": 30, "333": 1})
    assert mixed["fleiss_kappa"]["value"] == 1
    assert (verdict(mixed).key, verdict(mixed).needs_action) == ("alpha_nominal", True)


def test_answers_that_are_sets_get_advice_too():
    items = [{"a": "x", "b": "x"}, {"a": "y", "b": "x"}, {"a": "x", "b": "y"}] * 12
    report = set_agreement(items)
    assert "the hard cases" in verdict(report).advice
    assert "“x” differs from “y”" in verdict({**report, "confused": [{"topics": ["x", "y"]}]}).advice


def test_the_word_fits_the_figure_as_it_is_rounded():
    words = [strength(kappa) for kappa in (-0.1, 0.604, 0.606, 0.99, 0.999)]
    assert words == ["no better than chance", "moderate", "substantial", "almost perfect", "perfect"]


def test_a_report_has_one_word_where_kappa_and_ac1_are_far_apart():
    report = report_of({"00": 190, "01": 8, "11": 2})
    assert report["ac1"]["value"] > 0.9
    text = report_text(report)
    assert text.count("fair") == 1 and "perfect" not in text
