"""The ranker's memory, and the cost of a re-rank, on one large group of made-up text.

python -m benchmarks.ranking_scale [--segments 100000] [--words 23] [--labels 5000]
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from alignment_engine.ranking.ranker import PairRanker
from alignment_engine.records import Segment

DOCUMENT = 100
REPEATS = 3


def retellings(count: int, mean_words: int, random: np.random.Generator) -> list[Segment]:
    """Documents in twos. Segment 2k + 1 retells segment 2k, and keeps a random share of its words."""
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    size = int(40 * np.sqrt(20 * count))
    words = np.array(["".join(random.choice(letters, random.integers(4, 10))) for _ in range(size)])
    cumulative = np.cumsum(1 / (np.arange(size) + 30))
    segments = []
    for number in range(count // 2):
        length = 3 + random.poisson(max(mean_words - 3, 0))
        told, other = words[np.searchsorted(cumulative, random.random((2, length)) * cumulative[-1])]
        retold = np.where(random.random(length) < random.uniform(0, 0.6), told, other)
        for side, text in enumerate((told, retold)):
            segments.append(Segment(str(2 * number + side), " ".join(text), f"{number // DOCUMENT}-{side}"))
    return segments


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def baseline(ranker: PairRanker) -> tuple[float, float]:
    """Seconds for scikit-learn to fit the ranker's own examples, and to predict as many rows as its pool."""
    from sklearn.linear_model import LogisticRegression

    learner = ranker._learner
    examples = learner._examples.T.astype(np.float64)
    pool = np.resize(examples, (len(learner._pool.keys) + len(learner._extra_keys), examples.shape[1]))
    model = LogisticRegression(max_iter=1000)
    fit = median(seconds(lambda: model.fit(examples, learner._aligned)) for _ in range(REPEATS))
    print(f"Pool: {len(pool):,} pairs, {pool.shape[1]} features")
    return fit, median(seconds(lambda: model.predict_proba(pool)) for _ in range(REPEATS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used: the text is made up")
    parser.add_argument("--segments", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=23, help="in the mean segment")
    parser.add_argument("--labels", type=int, default=5_000)
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    segments = retellings(arguments.segments, arguments.words, random)

    with tempfile.TemporaryDirectory() as cache:
        prepared = seconds(lambda: PairRanker(segments, cache_dir=cache))
        print(f"Preparing {len(segments):,} segments: {prepared:.1f} s")
        ranker = PairRanker(segments, cache_dir=cache)
        labels: list[tuple[str, str, bool]] = []
        batch, times = ranker.propose(40), []
        while len(labels) < arguments.labels * 1.1:
            # Nearly every proposal is a retelling, so a quarter are rejected to give the fit two classes.
            labels += [(a, b, int(a) // 2 == int(b) // 2 and int(a) % 8 > 1) for a, b in batch]
            ranker.set_labels(labels)
            start = time.process_time()
            batch = ranker.propose(max(40, len(labels) // 10))
            times.append(time.process_time() - start)
        ranker.draw_audit(600)
        del ranker, labels[arguments.labels :]
        start = time.process_time()
        ranker = PairRanker(segments, cache_dir=cache)
        ranker.set_labels(labels)
        loaded = time.process_time() - start
        first = seconds(lambda: ranker.propose(500))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )

    fit, predict = baseline(ranker)
    again = median(times[-REPEATS:])
    print(f"Peak memory: {peak:.2f} GB (target 2)")
    print(f"scikit-learn: fit {fit:.2f} s, prediction {predict:.2f} s")
    both = fit + predict
    print(f"Re-rank near {len(labels):,} labels: {again:.2f} s, {again / both:.1f} x those two (target 2)")
    print(f"A new ranker: {loaded:.1f} s to load the cache, then {first:.2f} s, {first / both:.1f} x")
    if peak > 2 or again > 2 * both:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
