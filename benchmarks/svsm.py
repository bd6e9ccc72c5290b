"""Blocked SVSM against the dense baseline, on generated texts. Each timing has its own process.

python -m benchmarks.svsm                                         20,000 segments; the baseline needs 6 GB
python -m benchmarks.svsm --sizes 25000 100000 --per-segment 10 --threshold 0.3 --no-baseline
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np

from alignment_engine.bands import queue_order
from alignment_engine.candidates import Plan, combine, score_part
from alignment_engine.records import Segment


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    pairs: int

    def __str__(self) -> str:
        return (
            f"{self.seconds:7.2f} s, {self.cpu_seconds:7.2f} s of CPU, "
            f"{self.megabytes:6,.0f} MB, {self.pairs:,} pairs"
        )


def generate(size: int, terms: int = 20, vocabulary: int | None = None, seed: int = 0) -> list[str]:
    """Texts of 3 + Poisson(terms) words, drawn with probability proportional to 1 / (rank + 30)."""
    rng = np.random.default_rng(seed)
    vocabulary = vocabulary or int(40 * np.sqrt(20 * size))
    # No vowels, so that no word is a function word and stemming merges none.
    spellings = product("bcdfghjklmnpqrtvwxz", repeat=5)
    words = np.array(["".join(next(spellings)) for _ in range(vocabulary)], dtype=object)
    chance = 1 / (np.arange(1, vocabulary + 1) + 30)
    lengths = 3 + rng.poisson(terms, size)
    drawn = rng.choice(words, lengths.sum(), p=chance / chance.sum())
    return [" ".join(text) for text in np.split(drawn, np.cumsum(lengths)[:-1])]


def dense_baseline(texts: list[str], plan: Plan) -> int:
    """Build S in float32 and take its cosines with scikit-learn. Returns the pairs at the threshold."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.metrics.pairwise import cosine_similarity

    weighted = CountVectorizer(dtype=np.float32).fit_transform(texts)
    scores = cosine_similarity((weighted.sign() @ weighted.T).toarray())
    return sum(np.count_nonzero(row[i + 1 :] >= plan.threshold) for i, row in enumerate(scores))


def engine(texts: list[str], plan: Plan) -> int:
    """From texts to candidates in queue order, with the histogram of all scores."""
    segments = [Segment(str(i), text, str(i)) for i, text in enumerate(texts)]
    found = combine(score_part(segments, plan, histogram=np.zeros(100, dtype=np.int64)), plan)
    return len(queue_order(*found)[0])


def _time(work: Callable[..., int], *arguments: Any) -> Timing:
    wall, cpu = time.perf_counter(), time.process_time()
    pairs = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(time.perf_counter() - wall, time.process_time() - cpu, peak / 1e6, pairs)


def timed(work: Callable[..., int], *arguments: Any) -> Timing:
    """Run `work` in a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_time, work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000])
    parser.add_argument("--terms", type=int, default=20)
    parser.add_argument("--vocabulary", type=int)
    parser.add_argument("--threshold", type=float, default=0.7)
    parser.add_argument("--per-segment", type=int)
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    plan = Plan(threshold=options.threshold, per_segment=options.per_segment)
    for size in options.sizes:
        texts = generate(size, options.terms, options.vocabulary)
        ours = timed(engine, texts, plan)
        print(f"{size:>9,} engine {ours}; {ours.cpu_seconds / size**2 * 2e9:.1f} ns a pair", flush=True)
        if not options.no_baseline:
            dense = timed(dense_baseline, texts, plan)
            print(f"{size:>9,} dense  {dense}; {dense.seconds / ours.seconds:.1f} times as long")


if __name__ == "__main__":
    main()
