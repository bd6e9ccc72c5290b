"""Every benchmark behind docs/figures.md, in one run. Leave the machine idle meanwhile.

python -m benchmarks.all DATA FOLDER

Each one's output goes to a file in FOLDER. A run that was stopped goes on with those that have no file yet.
"""

import argparse
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# These measure time or memory, so each has the machine to itself.
TIMED = [
    "svsm",
    "svsm --data DATA --threshold 0.3",
    "server.batches",
    "server.batches --postgres",
    "server.export",
    "server.export --postgres --formats jsonl",
    "keypress DATA --presses 80",
    "keypress DATA --editor --presses 80",
    "server.labelling --rounds 200",
    "server.labelling --rounds 200 --postgres",
    "svsm --sizes 25000 100000 --per-segment 10 --threshold 0.3 --rounds 1 --no-baseline",
    "server.workers --rounds 1",
    "sweep DATA",
    "extending DATA",
    "own_scores memory",
    "ranking_scale",
    "suggestions_scale",
    "server.crowd",
    "server.importing",
    "server.arrivals",
    "server.pages --rounds 7 --no-exports",
    "originals",
    "importing DATA --repeats 1",
]
# These count, so they share the cores.
COUNTED = [
    "ranking DATA",
    "ranking_audit DATA --draws 100",
    "suggestions DATA",
    "aligners DATA",
    "models DATA",
    "languages",
    "editor DATA",
    "adaptive_campaign DATA",
    "own_scores order DATA",
    "msrp DATA",
    "clustering DATA",
    "drawn_gold DATA",
    "segmentation DATA",
    "list_view DATA",
    "install_size",
    "aligners DATA --leave-out",
    "ranking DATA --embeddings Xenova/all-MiniLM-L6-v2",
    "ranking_audit DATA --order bands --draws 30",
]
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run(benchmark: str, data: Path, folder: Path, variables: dict[str, str]) -> bool:
    """Whether it ended well. One that has its file already is not run again."""
    name, *arguments = shlex.split(benchmark)
    words = (word.replace("/", "_") for word in (name, *arguments) if word != "DATA")
    result = folder / f"{'_'.join(word.lstrip('-') for word in words)}.txt"
    if result.exists():
        return True
    command = [sys.executable, "-m", f"benchmarks.{name}", *(data if a == "DATA" else a for a in arguments)]
    started, unfinished = time.monotonic(), result.with_suffix(".unfinished")
    with unfinished.open("w") as output:
        status = subprocess.call(command, stdout=output, stderr=output, env=os.environ | variables)
    remark = "  (failed, or missed a target)" if status else ""
    print(f"{time.monotonic() - started:6.0f} s  {benchmark}{remark}", flush=True)
    unfinished.rename(result)
    return not status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    done = [run(benchmark, options.data, options.folder, {}) for benchmark in TIMED]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        done += pool.map(lambda benchmark: run(benchmark, options.data, options.folder, _ONE_THREAD), COUNTED)
    return 0 if all(done) else 1


if __name__ == "__main__":
    sys.exit(main())
