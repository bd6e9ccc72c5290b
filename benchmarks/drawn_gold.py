"""Whether a sweep's warning on drawn gold stays silent on gold made by reading, and speaks when it is cut.

python -m benchmarks.drawn_gold DATA [CORPUS ...]
"""

import argparse
from pathlib import Path

from alignment_engine.aligners.align import align
from alignment_engine.evaluation.reference import Reference
from alignment_engine.evaluation.sweep import rank_methods
from alignment_engine.evaluation.uploads import Inputs
from benchmarks.aligners import load

CUTS = {
    "only pairs that share a term": ("vsm", "tf", 0),
    "cut at 0.3 of svsm tf": ("svsm", "tf", 0.3),
    "cut at 0.2 of vsm tf*idf": ("vsm", "tf*idf", 0.2),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=["fables", "news-events", "plain-german"])
    options = parser.parse_args()
    for name in options.corpora:
        corpus = load(options.data / "alignments" / name)
        golds = {"as published": {(min(pair), max(pair)): 1 for pair in corpus.gold}}
        for kind, (method, weight, threshold) in CUTS.items():
            links = align(
                corpus.segments, method, language=corpus.language, threshold=threshold, weight=weight
            )
            golds[kind] = {link[:2]: 1 for link in links if frozenset(link[:2]) in corpus.gold}
        for kind, gold in golds.items():
            warnings = rank_methods(Inputs(corpus.segments, corpus.language, Reference(gold)))["warnings"]
            said = next((text.partition(", so")[0] for text in warnings if "drawn" in text), "No warning")
            print(f"{name}, {kind}, {len(gold):,} pairs: {said}", flush=True)


if __name__ == "__main__":
    main()
