import numpy as np
import pytest

from alignment_engine.records import Segment


@pytest.fixture
def retold():
    """Makes a story and its retelling, line for line. A third of the lines are wholly reworded."""

    def make(lines=40, seed=0):
        rng = np.random.default_rng(seed)
        words = ["".join(rng.choice(list("bcdfghklmnprtvz"), 6)) for _ in range(8 * lines)]
        told = rng.choice(words, (lines, 8))
        kept = (rng.random((lines, 8)) < 0.5) & (rng.random((lines, 1)) < 0.67)
        again = np.where(kept, told, rng.choice(words, (lines, 8)))
        segments = [
            Segment(f"{document}{line}", " ".join(text), document)
            for document, texts in (("a", told), ("b", again))
            for line, text in enumerate(texts)
        ]
        return segments, [(f"a{line}", f"b{line}") for line in range(lines)]

    return make
