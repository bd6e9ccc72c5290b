import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from alignment_engine.agreement.report import agreement_report, count_patterns
from alignment_engine.agreement.sets import set_agreement


@pytest.mark.parametrize("seed", range(4))
def test_agreement_on_sets_equals_agreement_on_their_names(seed):
    rng = np.random.default_rng(seed)
    scale = ["", "a", "b", "ab", "abc"]
    items = [
        {
            name: scale[common if rng.random() < 0.6 else rng.integers(5)]
            for name in "xyz"
            if rng.random() < 0.8
        }
        for common in rng.integers(5, size=60)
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
