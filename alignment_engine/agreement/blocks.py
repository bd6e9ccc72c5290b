"""Agreement between people's blocks, and the scores of a method's blocks against gold.

A block matches *strictly* when the other alignment has one with the same two sides, and *laxly* when the two
share a link (Sennrich & Volk 2011). Links are counted from the sizes of sides, and never listed.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple, TypedDict

import numpy as np

from alignment_engine.agreement.bootstrap import MAX_RESAMPLES, Statistic, resample, summarise, undefined
from alignment_engine.agreement.coefficients import ratio, two_raters
from alignment_engine.arrays import Floats, codes
from alignment_engine.blocks import Block, Link, connected, joined
from alignment_engine.errors import InputError

MEASURES = {
    "link_f1": "Link F1",
    "block_f1": "Block F1, strict",
    "lax_block_f1": "Block F1, lax",
    "counterpart_kappa": "Kappa, has a counterpart",
    "grade_kappa": "Kappa, grade",
}

_NOTHING_SHARED = "These annotators answered for no segment in common."
_NO_LINK = "Neither annotator linked any of these segments."
_ONE_ANSWER = "All these segments got one answer, so agreement cannot be told apart from chance."
_NOT_GRADED = "No segment was graded by both annotators with a counterpart in common."
_MAX_CELLS = 2_000_000  # resamples x patterns

_Side = frozenset[str]
_Work = dict[str, tuple[int, _Side, str | None]]  # by left segment: its block's number, right side and label
_Counts = Counter[tuple[str, ...]]


class Score(TypedDict):
    precision: float
    recall: float
    f1: float
    predicted: int  # what precision is a share of
    gold: int  # what recall is a share of


def block_agreement(
    first: Iterable[Block], second: Iterable[Block], *, only: Container[str] | None = None
) -> dict[str, Any]:
    """Each of `MEASURES` as a statistic, and under "n" the number of left segments that both people answered.

    Blocks are cut down to those segments. The F1s leave out blocks with an empty side, so the order of the
    two people does not matter. With `only`, just those left segments count, and the blocks that hold one of
    them. Such a block is still compared whole.
    """
    return _agreement(_by_left(first), _by_left(second), only, annotator_pairs=1)


def pairwise_block_agreement(
    work: Mapping[str, Iterable[Block]], *, only: Container[str] | None = None
) -> list[dict[str, Any]]:
    """`block_agreement` for every two annotators, with their names under "annotators"."""
    indexed = {name: _by_left(work[name]) for name in sorted(work)}
    pairs = list(combinations(indexed, 2))
    return [{"annotators": [a, b], **_agreement(indexed[a], indexed[b], only, len(pairs))} for a, b in pairs]


def measures_in(pair: Mapping[str, Any]) -> list[str]:
    """Those of `MEASURES` that a report gives for a pair of annotators."""
    return [key for key in MEASURES if key in pair]


def _by_left(blocks: Iterable[Block]) -> _Work:
    work: _Work = {}
    for number, block in enumerate(blocks):
        answer = number, frozenset(block.right), block.label
        for key in block.left:
            if work.setdefault(key, answer) is not answer:
                raise InputError(f"The left segment {key!r} is in two blocks of one annotator. Keep one.")
    return work


class _Overlap(NamedTuple):
    """The left segments that a block of one person shares with a block of the other."""

    blocks: tuple[tuple[int, int], ...]  # (person, number) of those of the two that have a right side
    rights: tuple[_Side, _Side]
    labels: tuple[str | None, str | None]
    counted: int  # how many of the segments count


def _agreement(
    first: _Work, second: _Work, only: Container[str] | None, annotator_pairs: int
) -> dict[str, Any]:
    overlaps = list(_overlaps(first, second, only))
    n = sum(overlap.counted for overlap in overlaps)
    if not n:
        return {"n": 0, **dict.fromkeys(MEASURES, undefined(_NOTHING_SHARED))}
    # Segments of one block stand or fall together, so the unit of resampling is all that blocks connect.
    groups = ([overlaps[index] for index in group] for group in connected([each.blocks for each in overlaps]))
    units = Counter(tuple(sorted(counts.items())) for counts in map(_count_unit, groups) if counts)
    patterns = sorted(units)
    resamples = min(MAX_RESAMPLES, _MAX_CELLS // (len(patterns) * annotator_pairs))
    weights = resample(np.array([units[pattern] for pattern in patterns]), resamples)
    totals: dict[tuple[str, ...], Floats] = defaultdict(lambda: np.zeros(len(weights)))
    for pattern, weight in zip(patterns, weights.T, strict=True):
        for name, count in pattern:
            totals[name] += count * weight

    blocks = totals["blocks", "0"], totals["blocks", "1"]
    precision, recall = (totals["lax", str(person)] / np.maximum(blocks[person], 1) for person in (0, 1))
    lax = np.nan_to_num(ratio(2 * precision * recall, precision + recall))
    f1s = {
        "link_f1": ratio(2 * totals["common links",], totals["links",]),
        "block_f1": ratio(2 * totals["strict",], blocks[0] + blocks[1]),
        "lax_block_f1": np.where(blocks[0] + blocks[1] > 0, lax, np.nan),
    }
    kappas = {name: _kappa(name, totals) for name in ("counterpart_kappa", "grade_kappa")}
    return {"n": n, **summarise(f1s, n, _NO_LINK), **kappas}


def _overlaps(first: _Work, second: _Work, only: Container[str] | None) -> Iterator[_Overlap]:
    counted = Counter[tuple[int, int]]()
    answers = {}
    for key in first.keys() & second.keys():
        (a, right_a, label_a), (b, right_b, label_b) = first[key], second[key]
        counts = only is None or key in only
        if right_a and right_b:
            counted[a, b] += counts
            answers[a, b] = (right_a, right_b), (label_a, label_b)
        else:  # "no counterpart" is said of each segment alone, however it was grouped
            blocks = ((0, a),) if right_a else ((1, b),) if right_b else ()
            yield _Overlap(blocks, (right_a, right_b), (None, None), counts)
    for (a, b), count in counted.items():
        yield _Overlap(((0, a), (1, b)), *answers[a, b], count)


def _count_unit(overlaps: Sequence[_Overlap]) -> _Counts:
    counts: _Counts = Counter()
    counted, matched = set[tuple[int, int]](), set[tuple[int, int]]()
    for blocks, (right_a, right_b), (label_a, label_b), size in overlaps:
        common = len(right_a & right_b)
        counts["links",] += size * (len(right_a) + len(right_b))
        counts["common links",] += size * common
        counts["counterpart_kappa", str(bool(right_a)), str(bool(right_b))] += size
        if common and label_a is not None and label_b is not None:
            counts["grade_kappa", label_a, label_b] += size
        counted.update(blocks if size else ())
        matched.update(blocks if common else ())
    for block in counted:
        counts["blocks", str(block[0])] += 1
        counts["lax", str(block[0])] += block in matched
    # Two blocks with the same left side meet no other block, so they are a unit of their own.
    counts["strict",] = int(len(overlaps) == 1 and len(counted) == 2 and right_a == right_b)
    return +counts


def _kappa(name: str, totals: Mapping[tuple[str, ...], Floats]) -> Statistic:
    cells = sorted(key for key in totals if key[0] == name)
    if not cells:
        return undefined(_NOT_GRADED)
    first, second = codes(answer for cell in cells for answer in cell[1:]).reshape(-1, 2).T
    weights = np.column_stack([totals[cell] for cell in cells])
    kappas = two_raters(weights, first, second, int(max(first.max(), second.max())) + 1)["kappa"]
    return summarise({name: kappas}, int(weights[0].sum()), _ONE_ANSWER)[name]


_Sides = tuple[_Side, _Side]


def score_blocks(predicted: Iterable[Block], gold: Iterable[Block]) -> dict[str, Score]:
    """Precision, recall and F1 for "links", "strict" and "lax", over the left segments that the gold answers.

    As in Vecalign's scorer, "no counterpart" counts towards the precision of blocks but not their recall, a
    repeated block counts once, and an undefined score is 0. "No counterpart" counts once for each segment.
    For a right segment it counts only if the gold says so of any, which a campaign's gold never does.
    """
    truth = _distinct(gold)
    answered = {key for left, _ in truth for key in left}
    judges_right = any(not left for left, _ in truth)
    found = _distinct(
        Block(left, block.right)
        for block in predicted
        if (left := tuple(key for key in block.left if key in answered)) or (judges_right and not block.left)
    )
    unpaired = {sides for sides in found if not all(sides)}
    unpaired_hits = len(unpaired & truth)
    ours, theirs = list(found - unpaired), [sides for sides in truth if all(sides)]
    strict = len(truth.intersection(ours))
    links, matched = Counter[str](), (set[int](), set[int]())
    for (mine, golden), size in _holders(ours, theirs).items():
        right, true_right = _right_of(ours, mine), _right_of(theirs, golden)
        links.update(predicted=size * len(right), gold=size * len(true_right))
        links.update(common=size * len(right & true_right))
        matched[0].update(index for index in mine if not ours[index][1].isdisjoint(true_right))
        matched[1].update(index for index in golden if not theirs[index][1].isdisjoint(right))
    return {
        "links": _score(links["common"], links["predicted"], links["common"], links["gold"]),
        "strict": _score(strict + unpaired_hits, len(found), strict, len(theirs)),
        "lax": _score(len(matched[0]) + unpaired_hits, len(found), len(matched[1]), len(theirs)),
    }


def score_links(predicted: Iterable[Link], gold: Iterable[Block]) -> dict[str, Score]:
    """`score_blocks` for a method that gives loose links.

    Links cannot say where one block ends, so for "strict" and "lax" all that shares a segment is joined into
    one block, in the gold too.
    """
    gold = list(gold)
    answered = {key for block in gold for key in block.left}
    links = [Block((left,), (right,)) for left, right in predicted if left in answered]
    unpaired = [block for block in gold if not block.right]
    as_blocks = score_blocks(joined(links), [*joined([block for block in gold if block.right]), *unpaired])
    return as_blocks | {"links": score_blocks(links, gold)["links"]}


def _distinct(blocks: Iterable[Block]) -> set[_Sides]:
    sides, nothing = set[_Sides](), frozenset[str]()
    for block in blocks:
        if block.left and block.right:
            sides.add((frozenset(block.left), frozenset(block.right)))
        else:
            sides.update((frozenset([key]), nothing) for key in block.left)
            sides.update((nothing, frozenset([key])) for key in block.right)
    return sides


def _holders(*alignments: Sequence[_Sides]) -> Counter[tuple[tuple[int, ...], ...]]:
    """Count the left segments by which blocks of each alignment hold them."""
    holders: dict[str, list[list[int]]] = defaultdict(lambda: [[] for _ in alignments])
    for which, blocks in enumerate(alignments):
        for index, (left, _) in enumerate(blocks):
            for key in left:
                holders[key][which].append(index)
    return Counter(tuple(map(tuple, held)) for held in holders.values())


def _right_of(blocks: Sequence[_Sides], indices: Sequence[int]) -> _Side:
    if len(indices) == 1:
        return blocks[indices[0]][1]  # not copied: a large side may meet many blocks
    return frozenset(key for index in indices for key in blocks[index][1])


def _score(correct: int, predicted: int, recalled: int, gold: int) -> Score:
    precision, recall = correct / max(predicted, 1), recalled / max(gold, 1)
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {"precision": precision, "recall": recall, "f1": f1, "predicted": predicted, "gold": gold}
