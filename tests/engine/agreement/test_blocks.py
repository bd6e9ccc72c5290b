import random

import pytest
from sklearn.metrics import cohen_kappa_score

from alignment_engine.agreement.blocks import (
    MEASURES,
    block_agreement,
    pairwise_block_agreement,
    score_blocks,
    score_links,
)
from alignment_engine.blocks import Block, joined
from alignment_engine.errors import InputError


def blocks(text):
    """`ab:x:high c:` is two blocks. Each letter is a segment."""
    parts = (part.split(":") for part in text.split())
    return [Block(tuple(left), tuple(right), *label) for left, right, *label in parts]


def values(found):
    return {key: found[key]["value"] for key in MEASURES}


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall) if precision + recall else 0


def test_a_block_has_a_shape_and_links():
    assert Block(("a",), ("x", "y")).shape == "1:2"
    assert Block(("a",), ("x", "y")).links == [("a", "x"), ("a", "y")]
    assert (Block(("a",), ()).shape, Block(("a",), ()).links) == ("1:0", [])
    assert joined(blocks("a:x b:y c:xz d:z x:")) == blocks("acd:xz b:y x:")


def test_agreement_worked_by_hand():
    first = blocks("a:u:high b:vw:high cd:x:low e: f: g:z:low h:z:low")
    second = blocks("a:u:high b:v:low c:x:low d:y:low e:y:low f: g:z:low")
    found = block_agreement(first, second)
    assert values(found) == pytest.approx(
        {
            "link_f1": 2 * 4 / (6 + 6),
            "block_f1": 2 * 2 / (4 + 6),
            "lax_block_f1": f1(4 / 4, 4 / 6),
            "counterpart_kappa": (6 / 7 - 32 / 49) / (1 - 32 / 49),
            "grade_kappa": (3 / 4 - 1 / 2) / (1 - 1 / 2),
        }
    )
    assert (found["n"], found["link_f1"]["n"], found["grade_kappa"]["n"]) == (7, 7, 4)


def test_four_sources_of_five_earn_credit():
    found = values(block_agreement(blocks("a:12345"), blocks("a:12346")))
    assert (found["link_f1"], found["block_f1"], found["lax_block_f1"]) == (0.8, 0, 1)


def test_undefined_measures_say_why():
    assert "no segment in common" in block_agreement(blocks("a:x"), blocks("b:x"))["link_f1"]["reason"]
    found = block_agreement(blocks("ab:"), blocks("a: b:"))
    assert values(found) == dict.fromkeys(MEASURES)
    assert "Neither" in found["lax_block_f1"]["reason"]
    assert "one answer" in found["counterpart_kappa"]["reason"]
    assert "graded" in found["grade_kappa"]["reason"]


def test_a_left_segment_in_two_blocks_is_refused():
    with pytest.raises(InputError, match="'a' is in two blocks"):
        block_agreement(blocks("a:x ab:y"), blocks("a:x"))


def test_a_block_is_resampled_whole():
    """Forty segments in two blocks are two observations, however sure forty would make us."""
    halves = [tuple(f"{half}{number}" for number in range(20)) for half in "ab"]
    first = [Block(halves[0], ("x",)), Block(halves[1], ("y",))]
    second = [Block(halves[0], ("x",)), Block(halves[1], ("z",))]
    whole = block_agreement(first, second)["link_f1"]
    cut = [[Block((key,), block.right) for block in work for key in block.left] for work in (first, second)]
    apart = block_agreement(*cut)["link_f1"]
    assert (whole["low"], whole["value"], whole["high"]) == (0, 0.5, 1)
    assert 0.3 < apart["low"] < apart["value"] == 0.5 < apart["high"] < 0.7


def test_the_links_of_a_huge_block_are_never_listed():
    left, right = (tuple(f"{side}{number}" for number in range(30_000)) for side in "lr")
    whole, singles = [Block(left, right)], [Block((a,), (b,)) for a, b in zip(left, right, strict=True)]
    assert block_agreement(whole, whole)["link_f1"]["value"] == 1
    assert block_agreement(whole, singles)["link_f1"]["value"] == pytest.approx(2 / 30_001)
    assert score_blocks(singles, whole)["links"]["gold"] == 900_000_000


def random_work(rng, lefts="abcdefghijkl"):
    keys = [key for key in lefts if rng.random() < 0.9]
    while keys:
        size = rng.choice([1, 1, 2, 3])
        left = tuple(keys.pop(rng.randrange(min(2, len(keys)))) for _ in range(min(size, len(keys))))
        yield Block(left, tuple(rng.sample("xyz", rng.choice([0, 1, 1, 2]))), rng.choice([*"123", None]))


def sides(work, within):
    cut = ((frozenset(block.left) & within, frozenset(block.right)) for block in work)
    return {(left, right) for left, right in cut if left and right}


def lax_hits(these, those):
    return sum(any(left & a and right & b for a, b in those) for left, right in these)


def kappa(answers):
    if len({answer for both in answers for answer in both}) > 1:
        return cohen_kappa_score(*zip(*answers, strict=True))
    return None


@pytest.mark.parametrize("seed", range(60))
def test_agreement_equals_the_definitions(seed):
    rng = random.Random(seed)
    work = [list(random_work(rng)) for _ in range(2)]
    only = set(rng.sample("abcdefghijkl", 7)) if seed % 2 else None
    of = [{key: block for block in person for key in block.left} for person in work]
    shared = frozenset(of[0].keys() & of[1].keys())
    counted = shared & only if only else shared
    links = [{link for block in person for link in block.links if link[0] in counted} for person in work]
    whole = [sides(person, shared) for person in work]
    a, b = ({block for block in person if block[0] & counted} for person in whole)
    both = [(of[0][key], of[1][key]) for key in counted]
    grades = [(x.label, y.label) for x, y in both if set(x.right) & set(y.right) and x.label and y.label]
    found = block_agreement(*work, only=only)
    assert values(found) == pytest.approx(
        {
            "link_f1": 2 * len(links[0] & links[1]) / (len(links[0]) + len(links[1])),
            "block_f1": 2 * len(a & b) / (len(a) + len(b)),
            "lax_block_f1": f1(
                lax_hits(a, whole[1]) / max(len(a), 1), lax_hits(b, whole[0]) / max(len(b), 1)
            ),
            "counterpart_kappa": kappa([(bool(x.right), bool(y.right)) for x, y in both]),
            "grade_kappa": kappa(grades),
        },
        abs=1e-9,
    )
    assert values(block_agreement(*work[::-1], only=only)) == pytest.approx(values(found))
    assert block_agreement(work[0][::-1], work[1][::-1], only=only) == found


def test_every_two_annotators_are_compared():
    work = {"cy": blocks("z:x"), "bo": blocks("a:x b:y"), "al": blocks("a:x b:")}
    pairs = pairwise_block_agreement(work)
    assert pairs[0] == {"annotators": ["al", "bo"], **block_agreement(work["al"], work["bo"])}
    assert [(pair["annotators"], pair["n"]) for pair in pairs[1:]] == [(["al", "cy"], 0), (["bo", "cy"], 0)]


def shares(scores):
    return [scores[kind][key] for kind in ("links", "strict", "lax") for key in ("precision", "recall")]


def test_scores_worked_by_hand():
    gold, predicted = blocks("a:u bc:v d: e:wx"), blocks("a:u a:u b:v c: d: e:y q:u :z")
    scores = score_blocks(predicted, gold)
    assert shares(scores) == pytest.approx([2 / 3, 2 / 5, 2 / 5, 1 / 3, 3 / 5, 2 / 3])
    assert (scores["links"]["f1"], scores["strict"]["predicted"]) == (pytest.approx(0.5), 5)
    assert score_blocks(predicted, [*gold, *blocks(":z")])["strict"]["precision"] == 3 / 6
    assert shares(score_blocks([], gold)) == shares(score_blocks(predicted, [])) == [0] * 6


def test_the_golds_own_links_score_one_however_its_blocks_are_cut():
    gold = blocks("a:x b:x c:yz d:")
    links = [link for block in gold for link in block.links]
    assert shares(score_links([*links, ("unjudged", "x")], gold)) == [1] * 6
    assert shares(score_links([("a", "x"), ("b", "x"), ("c", "y"), ("d", "w")], gold)) == pytest.approx(
        [3 / 4, 3 / 4, 1 / 3, 1 / 2, 2 / 3, 1]
    )


@pytest.mark.parametrize("seed", range(40))
def test_scores_equal_the_definitions(seed):
    rng = random.Random(seed)
    gold, predicted = list(random_work(rng)), [*random_work(rng), *random_work(rng, "abcd")]
    answered = frozenset(key for block in gold for key in block.left)
    ours, theirs = sides(predicted, answered), sides(gold, answered)
    none = [{key for b in work if not b.right for key in b.left} & answered for work in (predicted, gold)]
    links = [{link for b in work for link in b.links if link[0] in answered} for work in (predicted, gold)]
    common, unpaired, total = len(links[0] & links[1]), len(none[0] & none[1]), len(ours) + len(none[0])
    assert shares(score_blocks(predicted, gold)) == pytest.approx(
        [
            *(common / len(links[0]), common / len(links[1])),
            *((len(ours & theirs) + unpaired) / total, len(ours & theirs) / len(theirs)),
            *((lax_hits(ours, theirs) + unpaired) / total, lax_hits(theirs, ours) / len(theirs)),
        ]
    )
