import random

import pytest
from sklearn.metrics import cohen_kappa_score, f1_score

from alignment_engine.agreement.spans import majority, merged, span_agreement

LENGTH = 30


def some_spans(rng):
    return [tuple(sorted(rng.sample(range(LENGTH + 1), 2))) for _ in range(rng.randrange(3))]


def characters(spans):
    return [any(start <= i < end for start, end in spans) for i in range(LENGTH)]


@pytest.mark.parametrize("seed", range(20))
def test_the_majority_is_a_vote_on_each_character(seed):
    rng = random.Random(seed)
    marked = [some_spans(rng) for _ in range(rng.randint(1, 5))]
    found = majority(marked)
    assert characters(found) == [
        2 * sum(votes) > len(marked) for votes in zip(*map(characters, marked), strict=True)
    ]
    assert found == merged(found)


def test_agreement_equals_that_on_single_characters():
    rng = random.Random(0)
    items = [{"ann": some_spans(rng), "bob": some_spans(rng)} for _ in range(60)]
    [found] = span_agreement((LENGTH, item) for item in items)
    both = [item for item in items if all(item.values())]
    ann, bob = ([mark for item in both for mark in characters(item[name])] for name in ("ann", "bob"))
    assert found["span_f1"]["value"] == pytest.approx(f1_score(ann, bob))
    assert found["span_kappa"]["value"] == pytest.approx(cohen_kappa_score(ann, bob))
    assert found["span_f1"]["low"] < found["span_f1"]["value"] < found["span_f1"]["high"]
    assert (found["n"], found["one_only"]) == (len(both), sum(any(i.values()) for i in items) - len(both))


def test_what_cannot_be_measured_says_why():
    [apart] = span_agreement([(5, {"ann": [(0, 2)], "bob": []})])
    [whole] = span_agreement([(5, {"ann": [(0, 5)], "bob": [(0, 5)]})])
    assert "both marked a span" in apart["span_f1"]["reason"]
    assert whole["span_f1"]["value"] == 1 and "every character" in whole["span_kappa"]["reason"]
