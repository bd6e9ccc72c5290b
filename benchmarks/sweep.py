"""The 225-method sweep against the same methods one by one, on the first segments of a corpus.

python -m benchmarks.sweep DATA
"""

import argparse
import csv
import resource
import time
from dataclasses import replace
from pathlib import Path

from alignment_engine import read_segments
from alignment_engine.evaluation.sweep import THESIS_METHODS, sweep


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", default="news-events")
    parser.add_argument("--size", type=int, default=700)
    options = parser.parse_args()
    folder = options.data / "alignments" / options.corpus
    # As one group, which is the most work for this many segments.
    segments = [
        replace(segment, group="") for segment in read_segments(folder / "segments.csv")[: options.size]
    ]
    ids = {segment.segment_id for segment in segments}
    with (folder / "gold.csv").open(encoding="utf-8", newline="") as file:
        pairs = [(row["segment_a"], row["segment_b"]) for row in csv.DictReader(file)]
    gold = {pair: 1 for pair in pairs if ids.issuperset(pair)}

    wall, cpu = time.perf_counter(), time.process_time()
    shared = sweep(segments, gold)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(segments)} segments: {wall:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB", flush=True)

    wall_alone, cpu_alone = time.perf_counter(), time.process_time()
    alone = [sweep(segments, gold, [method])["results"][0] for method in THESIS_METHODS]
    wall_alone, cpu_alone = time.perf_counter() - wall_alone, time.process_time() - cpu_alone
    print(f"One by one: {wall_alone / wall:.1f} times as long, {cpu_alone / cpu:.1f} times the CPU")
    print(f"Equal results: {sum(result in shared['results'] for result in alone)} of {len(alone)}")


if __name__ == "__main__":
    main()
