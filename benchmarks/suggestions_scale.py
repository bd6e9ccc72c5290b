"""The cost of one answer and the next suggestion, as two documents of made-up text grow.

python -m benchmarks.suggestions_scale [--segments 2000 20000]
"""

import argparse
import resource
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from alignment_engine import DocumentAligner
from benchmarks.ranking_scale import retellings, seconds

STEPS = 200


def step(aligner: DocumentAligner, row: int) -> None:
    aligner.suggest(str(2 * row))
    aligner.observe(str(2 * row), [str(2 * row + 1)])


def median_step(aligner: DocumentAligner, rows: Iterable[int]) -> float:
    return float(np.median([seconds(partial(step, aligner, row)) for row in rows]))


def resume(aligner: DocumentAligner, count: int) -> DocumentAligner:
    """A fresh aligner that has taken in the first `count` answers and made its next suggestion."""
    other = aligner.fresh()
    other.observe_many({str(2 * row): [str(2 * row + 1)] for row in range(count)})
    other.suggest(str(2 * count))
    return other


def measure(size: int) -> list[float]:
    rng, built = np.random.default_rng(0), []
    segments = [replace(one, document=one.document[-1]) for one in retellings(2 * size, 23, rng)]
    first = seconds(lambda: built.append(DocumentAligner(segments)))
    aligner, answered = built[0], size - STEPS
    rest = seconds(lambda: [aligner.suggest(str(2 * row)) for row in range(0, size, 100)])
    return [
        first + rest,
        seconds(lambda: resume(aligner, answered)),
        median_step(resume(aligner, answered), range(answered, size)),
        median_step(aligner.fresh(), rng.permutation(size)[:STEPS].tolist()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, nargs="+", default=[2000, 20_000], help="on each side")
    print("CPU milliseconds, and their ratio to the first line's.\n")
    print("| Segments a side | Scoring | Resuming | Step in order | Step at random | Peak MiB |")
    print("|---" * 6 + "|")
    baseline = None
    for size in sorted(parser.parse_args().segments):
        with threadpool_limits(1):
            costs = measure(size)
        baseline = baseline or costs
        cells = [
            f"{1000 * cost:,.0f} ({cost / base:.1f})" for cost, base in zip(costs, baseline, strict=True)
        ]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"| {size:,} | {' | '.join(cells)} | {peak:,} |", flush=True)


if __name__ == "__main__":
    main()
