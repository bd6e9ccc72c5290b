"""Our F on the MSRP test pairs (Dolan & Brockett 2005) beside the thesis's table 6.7.

python -m benchmarks.msrp DATA
"""

import argparse
from pathlib import Path

from alignment_engine.evaluation.reference import Reference
from alignment_engine.evaluation.sweep import rank_methods
from alignment_engine.evaluation.uploads import Inputs
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import Method

# The threshold and F of table 6.7, all with tf*idf and cosine.
THESIS = {"vsm": (0.4, 81.8), "svsm": (0.6, 81.3), "lsa": (0.6, 81.5), "pca": (0.4, 81.5), "ica": (0.4, 81.4)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    lines = (parser.parse_args().data / "msrp-test.tsv").read_text("utf-8-sig").splitlines()[1:]
    segments, gold = [], {}
    for number, line in enumerate(lines):
        grade, _, _, left, right = line.split("\t")
        segments += [Segment(f"a{number}", left, "a"), Segment(f"b{number}", right, "b")]
        gold[f"a{number}", f"b{number}"] = int(grade)
    inputs = Inputs(segments, gold=Reference(gold, judged_only=True))
    report = rank_methods(inputs, [Method(name, "tf*idf") for name in THESIS])
    results = {result["name"].split()[0]: result["overall"]["rows"] for result in report["results"]}
    print("| Method | Thesis F (threshold) | Our F there | Our best F (threshold) |\n|---|---|---|---|")
    for name, (threshold, printed) in THESIS.items():
        there, best = results[name][round(threshold * 10)], max(results[name], key=lambda row: row["f"])
        ours = f"{100 * there['f']:.1f} | {100 * best['f']:.1f} ({best['threshold']})"
        print(f"| {name} | {printed} ({threshold}) | {ours} |")
    print(f"| every pair aligned | | {100 * report['all_aligned_f']:.1f} | |")


if __name__ == "__main__":
    main()
