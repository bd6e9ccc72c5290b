"""The whole `candidates` command against dense SVSM, on generated or real texts, each in its own process.

python -m benchmarks.svsm                                         20,000 segments; the baseline needs 6 GB
python -m benchmarks.svsm --data DATA --threshold 0.3             all its corpora as one group
python -m benchmarks.svsm --sizes 25000 100000 --per-segment 10 --threshold 0.3 --rounds 1 --no-baseline
"""

import argparse
import compileall
import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from alignment_engine import read_segments
from alignment_engine.candidates.search import Plan

ROOT = Path(__file__).parent.parent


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


def real_texts(data: Path) -> list[str]:
    tables = sorted(data.glob("alignments/*/segments.csv"))
    if not tables:
        sys.exit(f"{data} has no alignments/*/segments.csv.")
    return [segment.text for table in tables for segment in read_segments(table)]


def dense_baseline(texts: list[str], plan: Plan) -> int:
    """Build S in float32 and take its cosines with scikit-learn. Returns the pairs at the threshold."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.metrics.pairwise import cosine_similarity

    weighted = CountVectorizer(dtype=np.float32).fit_transform(texts)
    scores = cosine_similarity((weighted.sign() @ weighted.T).toarray())
    return sum(np.count_nonzero(row[i + 1 :] >= plan.threshold) for i, row in enumerate(scores))


def command(texts: list[str], plan: Plan) -> Timing:
    """Import the texts, and then time `goldalign candidates` from its start to its exit."""
    with tempfile.TemporaryDirectory() as home:
        variables = {**os.environ, "GOLDALIGN_HOME": home, "DATABASE_URL": "", "REDIS_URL": ""}
        table = Path(home, "texts.csv")
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([text] for text in ["text", *texts])
        goldalign = [sys.executable, str(ROOT / "manage.py")]
        subprocess.run([*goldalign, "import", "texts", table], env=variables, check=True, capture_output=True)
        cut = ["--threshold", str(plan.threshold)]
        cut += ["--per-segment", str(plan.per_segment)] if plan.per_segment else []
        start = time.perf_counter()
        arguments = [*goldalign, "candidates", "texts", "--json", *cut]
        with subprocess.Popen(arguments, env=variables, stdout=subprocess.PIPE) as child:
            assert child.stdout
            result = json.load(child.stdout)
            used = os.wait4(child.pid, 0)[2]
        seconds = time.perf_counter() - start
    return Timing(seconds, used.ru_utime + used.ru_stime, _megabytes(used), result["candidates"])


def _megabytes(used: resource.struct_rusage) -> float:
    return used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _time(work: Callable[..., int], *arguments: Any) -> Timing:
    wall, cpu = time.perf_counter(), time.process_time()
    pairs = work(*arguments)
    peak = _megabytes(resource.getrusage(resource.RUSAGE_SELF))
    return Timing(time.perf_counter() - wall, time.process_time() - cpu, peak, pairs)


def timed(work: Callable[..., int], *arguments: Any) -> Timing:
    """Run `work` in a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_time, work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000])
    parser.add_argument("--data", type=Path, help="in place of generated texts")
    parser.add_argument("--terms", type=int, default=20)
    parser.add_argument("--vocabulary", type=int)
    parser.add_argument("--threshold", type=float, default=0.7)
    parser.add_argument("--per-segment", type=int)
    parser.add_argument("--rounds", type=int, default=3, help="of the command; the median counts")
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    plan = Plan(threshold=options.threshold, per_segment=options.per_segment)
    for package in ("alignment_engine", "annotation"):
        compileall.compile_dir(ROOT / package, quiet=1)  # as pip does, and did for the baseline's libraries
    generated = (generate(size, options.terms, options.vocabulary) for size in options.sizes)
    for texts in [real_texts(options.data)] if options.data else generated:
        size = len(texts)
        ours = sorted(command(texts, plan) for _ in range(options.rounds))[options.rounds // 2]
        print(f"{size:>9,} ours   {ours}; {ours.cpu_seconds / size**2 * 2e9:.1f} ns a pair", flush=True)
        if not options.no_baseline:
            dense = timed(dense_baseline, texts, plan)
            wall, cpu = dense.seconds / ours.seconds, dense.cpu_seconds / ours.cpu_seconds
            print(f"{size:>9,} dense  {dense}; {wall:.1f} times as long, {cpu:.1f} times the CPU")


if __name__ == "__main__":
    main()
