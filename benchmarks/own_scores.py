"""Imported scores: the memory that a large file takes, and what they do for the adaptive order.

python -m benchmarks.own_scores memory [--rows 10000000] [--format csv]
python -m benchmarks.own_scores order DATA [--corpora fables ...]
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from alignment_engine import PairRanker, Segment
from alignment_engine.candidates.scope import group_members
from alignment_engine.ranking.layout import Pair
from alignment_engine.ranking.replay import simulate_annotator
from benchmarks.ranking import corpora

MANAGE = Path(__file__).parent.parent / "manage.py"
MAX_MEGABYTES = 500
_LINES = {
    "csv": ("segment_a,segment_b,score\n", "a{},b{},{:.6f}\n"),
    "jsonl": ("", '{{"segment_a": "a{}", "segment_b": "b{}", "score": {:.6f}}}\n'),
}


def memory(rows: int, format: str) -> None:
    size, rng = math.ceil(rows**0.5), np.random.default_rng(0)
    header, line = _LINES[format]
    with tempfile.TemporaryDirectory() as folder:
        segments, scores = Path(folder, "segments.csv"), Path(folder, f"scores.{format}")
        texts = (f"{side}{n},{side},text {n}\n" for side in "ab" for n in range(size))
        segments.write_text("segment_id,document,text\n" + "".join(texts))
        with scores.open("w") as file:
            file.write(header)
            for a in rng.permutation(size).tolist():
                file.writelines(line.format(a, *cell) for cell in enumerate(rng.normal(size=size).tolist()))
        environment = os.environ | {"GOLDALIGN_HOME": folder}
        subprocess.run([sys.executable, MANAGE, "import", "large", segments], env=environment, check=True)
        command = [sys.executable, MANAGE, "candidates", "large", "--scores", scores, "--threshold", "0"]
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, env=environment).pid, 0)
    megabytes = usage.ru_maxrss / 1024
    seconds = f"{time.perf_counter() - started:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU"
    print(f"{size**2:,} rows: {seconds}, {megabytes:.0f} MB at the peak")
    if status or megabytes > MAX_MEGABYTES:
        sys.exit("The command failed, or a target was missed.")


def simulated(segments: list[Segment], gold: list[Pair], gap: float) -> Iterator[tuple[str, str, float]]:
    """A model whose scores are standard normal noise, and `gap` higher for the gold."""
    aligned, rng = set(map(frozenset, gold)), np.random.default_rng(0)
    for members in group_members(segments).values():
        for place, a in enumerate(segments[i] for i in members):
            for b in (segments[i] for i in members[place + 1 :] if segments[i].document != a.document):
                pair = a.segment_id, b.segment_id
                yield *pair, rng.normal() + gap * (frozenset(pair) in aligned)


def judgments(ranker: PairRanker, gold: list[Pair]) -> int:
    """How many it takes to find 95% of the gold."""
    found: list[bool] = []
    for batch in simulate_annotator(ranker, gold):
        found += batch
        if sum(found) >= 0.95 * len(gold):
            break
    return int(np.flatnonzero(found)[math.ceil(0.95 * len(gold)) - 1]) + 1


def order(data: Path, names: list[str]) -> None:
    print(
        "| Corpus | No scores | Noise | Good scores | Good scores, in their own order |\n" + "|---" * 5 + "|"
    )
    for name, language, segments, gold in corpora(data):
        if name in names:
            good, aligned = list(simulated(segments, gold, 3)), set(map(frozenset, gold))
            given = [(), simulated(segments, gold, 0), good]
            counts = [judgments(PairRanker(segments, language, scores=scores), gold) for scores in given]
            hits = np.flatnonzero([frozenset(s[:2]) in aligned for s in sorted(good, key=lambda s: -s[2])])
            counts.append(int(hits[math.ceil(0.95 * len(gold)) - 1]) + 1)
            print(f"| {name} | {' | '.join(f'{count:,}' for count in counts)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["memory", "order"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--corpora", nargs="+", default=["fables", "plain-german"])
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--format", choices=_LINES, default="csv")
    arguments = parser.parse_args()
    if arguments.measure == "memory":
        memory(arguments.rows, arguments.format)
    else:
        order(arguments.data, arguments.corpora)


if __name__ == "__main__":
    main()
