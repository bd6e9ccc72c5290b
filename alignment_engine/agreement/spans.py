"""Spans of a text, and how far two people's agree. A span is [start, end), in code points."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from alignment_engine.agreement.bootstrap import resample, summarise, undefined

Span = tuple[int, int]

_NOT_BOTH = "There is no item on which both marked a span."
_ALL_MARKED = "Both marked every character, so agreement cannot be told apart from chance."
_MAX_CELLS = 2_000_000  # resamples x patterns
_KEYS = ("span_f1", "span_kappa", "span_overlap")


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same characters, as spans in order that neither overlap nor touch."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found


def majority(marked: Sequence[Iterable[Span]]) -> list[Span]:
    """The characters that more than half of these people marked."""
    changes: Counter[int] = Counter()
    for start, end in (span for own in marked for span in merged(own)):
        changes[start] += 1
        changes[end] -= 1
    found, votes = [], 0
    for start, end in pairwise(sorted(changes)):
        votes += changes[start]
        if 2 * votes > len(marked):
            found.append((start, end))
    return merged(found)


def span_agreement(items: Iterable[tuple[int, Mapping[str, Sequence[Span]]]]) -> list[dict[str, Any]]:
    """Each two annotators' agreement, given each item's length and its spans by annotator.

    Over the items on which both marked something: `span_f1` is 2 |A & B| / (|A| + |B|) on their characters,
    `span_kappa` is Cohen's on each character as marked or not, and `span_overlap` is the share of items on
    which they have a character in common. Intervals resample items, as a span's characters are not
    independent. `one_only` counts the items that just one of them marked.
    """
    sizes: dict[tuple[str, str], Counter[tuple[int, ...]]] = defaultdict(Counter)
    one_only: Counter[tuple[str, str]] = Counter()
    for length, given in items:
        for a, b in combinations(sorted(given), 2):
            first, second = given[a], given[b]
            if first and second:
                sizes[a, b][length, _size(first), _size(second), _size(majority([first, second]))] += 1
            else:
                one_only[a, b] += bool(first or second)
    pairs = sorted({*sizes, *one_only})
    return [
        {"annotators": list(pair), **_statistics(sizes[pair], len(pairs)), "one_only": one_only[pair]}
        for pair in pairs
    ]


def _size(spans: Iterable[Span]) -> int:
    return sum(end - start for start, end in merged(spans))


def _statistics(sizes: Counter[tuple[int, ...]], annotator_pairs: int) -> dict[str, Any]:
    if not (n := sizes.total()):
        return {"n": 0, **dict.fromkeys(_KEYS, undefined(_NOT_BOTH))}
    patterns = sorted(sizes)
    table = np.array(patterns, dtype=float)
    weights = resample(np.array([sizes[p] for p in patterns]), _MAX_CELLS // (len(sizes) * annotator_pairs))
    length, first, second, both = (weights @ table).T
    with np.errstate(invalid="ignore"):
        kappa = 2 * (both * length - first * second) / (first * (length - second) + second * (length - first))
    values = 2 * both / (first + second), kappa, weights @ (table[:, 3] > 0) / n
    return {"n": n, **summarise(dict(zip(_KEYS, values, strict=True)), n, _ALL_MARKED)}
