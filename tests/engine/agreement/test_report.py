import json
import random

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from alignment_engine.agreement.report import agreement_report, count_patterns
from alignment_engine.agreement.terminal import report_text
from alignment_engine.agreement.wording import MEANINGS, in_words
from alignment_engine.errors import InputError

SCALE = ["X", "N", "S", "E"]


def rows_of(**labels):
    return [
        (item, name, label)
        for name, text in labels.items()
        for item, label in enumerate(text.split())
        if label != "-"
    ]


def report_of(**labels):
    return agreement_report(count_patterns(rows_of(**labels), SCALE), SCALE)


def random_grades(seed, missing):
    rng = np.random.default_rng(seed)
    shape = (rng.integers(2, 6), rng.integers(30, 80))
    grades = np.clip(rng.integers(0, 4, shape[1]) + rng.integers(-1, 2, shape), 0, 3).astype(float)
    if seed % 3 == 0:
        grades[grades == 1] = 0  # a grade that nobody uses
    grades[rng.random(shape) < missing] = np.nan
    rows = [(i, f"r{r}", SCALE[int(g)]) for (r, i), g in np.ndenumerate(grades) if not np.isnan(g)]
    return grades, rows


def test_weights_follow_the_scale_and_not_the_alphabet():
    pair = report_of(a="E S N X", b="S E X N")["pairs"][0]
    values = [pair[key]["value"] for key in ("kappa", "kappa_linear", "kappa_quadratic")]
    assert values == pytest.approx([-1 / 3, 0.2, 0.6])


def test_an_unused_grade_stays_in_the_scale():
    assert report_of(a="E S X X", b="E X S X")["pairs"][0]["kappa_linear"]["value"] == pytest.approx(3 / 11)


def test_one_label_gives_full_raw_agreement_and_no_kappa():
    report = json.loads(json.dumps(report_of(a="X X X", b="X X X"), allow_nan=False))
    pair = report["pairs"][0]
    assert pair["raw_agreement"]["value"] == report["raw_agreement"]["value"] == 1
    for statistic in (pair["kappa"], pair["kappa_linear"], report["fleiss_kappa"], report["alpha_ordinal"]):
        assert (statistic["value"], statistic["n"]) == (None, 3)
        assert "one label" in statistic["reason"]


def test_annotators_who_share_no_pair_get_no_coefficient():
    report = report_of(a="S -", b="- S")
    for statistic in (report["pairs"][0]["kappa"], report["fleiss_kappa"], report["alpha_nominal"]):
        assert (statistic["value"], statistic["n"]) == (None, 0)
        assert statistic["reason"]


def test_no_judgments_give_an_empty_report():
    report = agreement_report({}, SCALE)
    assert (report["pairs"], report["alpha_ordinal"]["value"]) == ([], None)
    assert "0 judgments" in report_text(report)


def test_alpha_uses_every_item_with_two_labels():
    report = report_of(a="E X -", b="E - S", c="- X S")
    assert report["alpha_nominal"]["value"] == report["alpha_ordinal"]["value"] == 1


def test_groups_are_pooled_and_not_averaged():
    report = report_of(a="S X S S S S X X X X", b="S X S S X X S S X X")
    assert report["pairs"][0]["kappa"]["value"] == pytest.approx(0.2)


def test_ac1_stays_high_when_one_label_dominates():
    patterns = {(("a", 0), ("b", 0)): 90, (("a", 0), ("b", 1)): 5, (("a", 1), ("b", 0)): 5}
    report = agreement_report(patterns, ["no", "yes"])
    chance = 2 * 0.95 * 0.05
    assert report["pairs"][0]["kappa"]["value"] < 0
    assert report["pairs"][0]["ac1"]["value"] == pytest.approx((0.9 - chance) / (1 - chance))
    assert report["ac1"]["value"] == pytest.approx(report["pairs"][0]["ac1"]["value"])


def test_the_binary_part_is_the_report_on_merged_labels():
    binary = report_of(a="E S N X X S", b="S E X N X N")["binary"]
    merged = report_of(a="N N N X X N", b="N N X N X N")
    assert binary["pairs"][0]["kappa"] == merged["pairs"][0]["kappa"]
    assert binary["pairs"][0]["confusion"] == [[1, 1], [1, 3]]


@pytest.mark.parametrize("seed", range(12))
def test_pairs_match_scikit_learn(seed):
    grades, rows = random_grades(seed, missing=0.2)
    for pair in agreement_report(count_patterns(rows, SCALE), SCALE)["pairs"]:
        both = grades[[int(name[1:]) for name in pair["annotators"]]]
        a, b = both[:, ~np.isnan(both).any(axis=0)].astype(int)
        for key, weights in (("kappa", None), ("kappa_linear", "linear"), ("kappa_quadratic", "quadratic")):
            assert pair[key]["value"] == pytest.approx(
                cohen_kappa_score(a, b, labels=range(4), weights=weights)
            )
            assert pair[key]["low"] <= pair[key]["value"] <= pair[key]["high"]
        assert pair["confusion"] == confusion_matrix(a, b, labels=range(4)).tolist()
        assert pair["per_label"]["X"]["value"] == pytest.approx(f1_score(a == 0, b == 0))


@pytest.mark.parametrize("seed", range(12))
def test_the_team_matches_krippendorff_and_statsmodels(seed):
    grades, rows = random_grades(seed, missing=0.15)
    report = agreement_report(count_patterns(rows, SCALE), SCALE)
    for level in ("nominal", "ordinal"):
        expected = krippendorff.alpha(grades, level_of_measurement=level, value_domain=[0, 1, 2, 3])
        assert report[f"alpha_{level}"]["value"] == pytest.approx(expected)
    full = grades[:, ~np.isnan(grades).any(axis=0)].T.astype(int)
    assert report["fleiss_kappa"]["value"] == pytest.approx(fleiss_kappa(aggregate_raters(full)[0]))
    assert report["fleiss_kappa"]["n"] == len(full)


def test_row_order_changes_nothing_not_even_the_intervals():
    _, rows = random_grades(1, missing=0.2)
    shuffled = random.Random(0).sample(rows, len(rows))
    assert agreement_report(count_patterns(rows, SCALE), SCALE) == agreement_report(
        count_patterns(shuffled, SCALE), SCALE
    )


def test_intervals_cover_the_true_kappa_about_95_times_in_100():
    rng = np.random.default_rng(0)
    kinds = [(("a", a), ("b", b)) for a in (0, 1) for b in (0, 1)]
    covered = 0
    for counts in rng.multinomial(200, [0.4, 0.1, 0.1, 0.4], size=200):
        report = agreement_report(dict(zip(kinds, counts.tolist(), strict=True)), ["no", "yes"], None)
        covered += report["pairs"][0]["kappa"]["low"] <= 0.6 <= report["pairs"][0]["kappa"]["high"]
    assert 180 <= covered <= 198


def test_a_billion_items_are_only_counts():
    patterns = {(("a", 0), ("b", 0)): 5 * 10**8, (("a", 1), ("b", 1)): 4 * 10**8, (("a", 0), ("b", 1)): 10**8}
    kappa = agreement_report(patterns, SCALE)["pairs"][0]["kappa"]
    assert (kappa["value"], kappa["n"]) == (pytest.approx(0.8), 10**9)
    assert kappa["high"] - kappa["low"] < 1e-3


@pytest.mark.parametrize(
    ("rows", "message"),
    [([(1, "a", "Q")], "'Q' of item 1"), ([(1, "a", "S"), (1, "a", "X")], "two different labels")],
)
def test_bad_rows_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        count_patterns(rows, SCALE)


def test_every_statistic_has_a_meaning():
    report = report_of(a="E S N X", b="S E X N")
    parts = (report, report["pairs"][0])
    keys = {
        key for part in parts for key, value in part.items() if isinstance(value, dict) and "low" in value
    }
    assert len(keys) == 8
    assert keys <= set(MEANINGS)


def test_values_are_put_into_words():
    statistic = {"value": 0.524, "low": 0.48, "high": 0.56, "n": 1849, "reason": None}
    assert in_words("kappa", statistic) == "0.52 (95% interval 0.48 to 0.56; n = 1,849)."
    assert in_words("raw_agreement", {**statistic, "n": 9}).endswith("Too few pairs to rely on.")


def test_leaving_out_the_pairs_changes_no_team_figure():
    patterns = count_patterns(random_grades(2, missing=0.2)[1], SCALE)
    full = agreement_report(patterns, SCALE, None)
    assert agreement_report(patterns, SCALE, None, by_pair=False) == {**full, "pairs": []}
