"""TextTiling (Hearst 1997): cut where the words before a gap are least like those after it."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

# Hearst's sequences of 20 words hold about 10 terms once function words are gone.
_SEQUENCE_TERMS = 10
_BLOCK_SEQUENCES = 6
_MIN_BOUNDARY_GAP = 3  # sequences


def texttiling(sentences: Sequence[Sequence[str]]) -> list[int]:
    """The index of each sentence that starts a new topic, given every sentence's terms."""
    stream = list(chain.from_iterable(sentences))
    gaps = range(_SEQUENCE_TERMS, len(stream) - _SEQUENCE_TERMS + 1, _SEQUENCE_TERMS)
    if len(gaps) < 3 or len(sentences) < 2:
        return []
    block = _SEQUENCE_TERMS * _BLOCK_SEQUENCES
    scores = [_cosine(stream[max(gap - block, 0) : gap], stream[gap : gap + block]) for gap in gaps]
    depths = _valley_depths(np.convolve(np.pad(scores, 1, mode="edge"), np.ones(3) / 3, "valid").tolist())
    if not depths:
        return []
    values = np.array(list(depths.values()))
    # Hearst's cutoff alone would drop a third of the valleys even where all of them are deep.
    cutoff = min(values.mean() - values.std() / 2, values.max() / 2)
    chosen: set[int] = set()
    for valley in sorted(depths, key=lambda valley: -depths[valley]):
        near = range(valley - _MIN_BOUNDARY_GAP, valley + _MIN_BOUNDARY_GAP + 1)
        if depths[valley] >= cutoff and chosen.isdisjoint(near):
            chosen.add(valley)
    ends = np.cumsum([len(sentence) for sentence in sentences[:-1]])
    midpoints = (ends[:-1] + ends[1:]) / 2
    return sorted({int(np.searchsorted(midpoints, gaps[valley])) + 1 for valley in chosen})


def _cosine(before: list[str], after: list[str]) -> float:
    left, right = Counter(before), Counter(after)
    shared = sum(count * right[term] for term, count in left.items())
    return shared / (math.hypot(*left.values()) * math.hypot(*right.values()))


def _valley_depths(scores: list[float]) -> dict[int, float]:
    """For each local minimum, its drop from the peak on the left plus that from the peak on the right."""
    left, right = scores.copy(), scores.copy()
    for i in range(1, len(scores)):
        if scores[i - 1] >= scores[i]:
            left[i] = left[i - 1]
        if scores[-i] >= scores[-i - 1]:
            right[-i - 1] = right[-i]
    return {
        i: left[i] + right[i] - 2 * scores[i]
        for i in range(1, len(scores) - 1)
        if scores[i - 1] > scores[i] <= scores[i + 1] and right[i] > scores[i]
    }
