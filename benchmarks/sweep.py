"""The 225-method sweep against the same methods one by one, on the first segments of a corpus.

python -m benchmarks.sweep DATA
"""

import argparse
import csv
import resource
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from alignment_engine import read_segments
from alignment_engine.evaluation.reference import read_gold
from alignment_engine.evaluation.results import Result
from alignment_engine.evaluation.sweep import THESIS_METHODS, rank_methods
from alignment_engine.evaluation.uploads import Inputs
from alignment_engine.scoring.methods import Method

TURNS = 3


def write_inputs(corpus: Path, size: int, folder: Path) -> None:
    """As one group, which is the most work for this many segments."""
    segments = read_segments(corpus / "segments.csv")[:size]
    ids = {segment.segment_id for segment in segments}
    with (corpus / "gold.csv").open(encoding="utf-8", newline="") as file:
        pairs = [(row["segment_a"], row["segment_b"]) for row in csv.DictReader(file)]
    tables: dict[str, list[Sequence[str]]] = {
        "segments.csv": [
            ("segment_id", "document", "modality", "text"),
            *((s.segment_id, s.document, s.modality, s.text) for s in segments),
        ],
        "gold.csv": [("segment_a", "segment_b"), *filter(ids.issuperset, pairs)],
    }
    for name, rows in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def timed(folder: Path, methods: Sequence[Method], seconds: np.ndarray) -> list[Result]:
    """Adds to `seconds`: a row with the reading of the files and one without, by wall and CPU time."""
    start = np.array([time.perf_counter(), time.process_time()])
    segments = read_segments(folder / "segments.csv")
    gold = read_gold(folder / "gold.csv", {segment.segment_id for segment in segments})
    read = np.array([time.perf_counter(), time.process_time()])
    results = rank_methods(Inputs(segments, gold=gold), methods)["results"]
    seconds += np.array([time.perf_counter(), time.process_time()]) - [start, read]
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", default="news-events")
    parser.add_argument("--size", type=int, default=700)
    options = parser.parse_args()
    together, apart = np.zeros((2, 2)), np.zeros((2, 2))
    alone = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(options.data / "alignments" / options.corpus, options.size, folder)
        # The two take turns, so that a change in the machine's load falls on both.
        for turn in np.array_split(np.random.default_rng(0).permutation(len(THESIS_METHODS)), TURNS):
            shared = timed(folder, THESIS_METHODS, together)
            alone += [timed(folder, [THESIS_METHODS[number]], apart)[0] for number in turn]
    together /= TURNS
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print("The sweep: {:.1f} s, {:.1f} s of CPU, {:.0f} MB".format(*together[0], peak))
    for inputs, (wall, cpu) in zip(("from files", "already in memory"), apart / together, strict=True):
        print(f"One by one, {inputs}: {wall:.1f} times as long, {cpu:.1f} times the CPU")
    print(f"Equal results: {sum(result in shared for result in alone)} of {len(alone)}")


if __name__ == "__main__":
    main()
