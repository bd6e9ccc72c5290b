"""Judgments needed to find the gold, under the adaptive order and under bands.

python -m benchmarks.ranking DATA [--embeddings MODEL]
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from alignment_engine.ranking.layout import Pair
from alignment_engine.ranking.replay import read_folder, replay
from alignment_engine.records import Segment
from alignment_engine.scoring.embeddings import embed

# Judgments to 95% recall for the baseline: one logistic regression that scores every pair.
BASELINE = {
    "news-events": 10_060,
    "fables": 2_278,
    "plain-german": 1_320,
    "meetings": 29_071,
    "lectures": 38_418,
    "gospels": 13_471,
}
LANGUAGES = {"plain-german": "de"}
ERROR_RATE = 0.15


def corpora(data: Path) -> Iterator[tuple[str, str, list[Segment], list[Pair]]]:
    """The name, language, segments and gold of each folder under DATA/alignments."""
    folders = sorted(path.parent for path in (data / "alignments").glob("*/gold.csv"))
    if not folders:
        sys.exit(f"{data} has no alignments/NAME/gold.csv. Name the data folder.")
    for folder in folders:
        language = LANGUAGES.get(folder.name, "en")
        with warnings.catch_warnings(action="ignore"):  # the public texts have a few garbled characters
            segments, gold = read_folder(folder, language)
        yield folder.name, language, segments, gold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embeddings", metavar="MODEL", help="add this model's signal")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the embeddings")
    arguments = parser.parse_args()

    print("| Corpus | Pairs | Gold | 50% | 80% | 90% | 95% | Noisy, 95% | Bands, 95% | Share of baseline |")
    print("|---" * 10 + "|")
    shares, noisy_wins = [], []
    for name, language, segments, gold in corpora(arguments.data):
        texts = [segment.text for segment in segments]
        vectors = embed(texts, arguments.embeddings, arguments.cache) if arguments.embeddings else None
        clean = replay(segments, gold, language=language, embeddings=vectors)
        noisy = replay(
            segments, gold, orders=["adaptive"], language=language, embeddings=vectors, error_rate=ERROR_RATE
        ).judgments["adaptive"][95]
        adaptive, bands = clean.judgments["adaptive"], clean.judgments["bands"][95]
        noisy_wins.append(noisy < bands)
        if name in BASELINE:
            shares.append(adaptive[95] / BASELINE[name])
        counts = [f"{count:,}" for count in (clean.pairs, clean.gold, *adaptive.values(), noisy, bands)]
        share = f"{shares[-1]:.2f}" if name in BASELINE else ""
        print(f"| {' | '.join([name, *counts, share])} |", flush=True)

    mean, worst = (geometric_mean(shares), max(shares)) if shares else (0, 0)
    if shares:
        print(f"\nShare of the baseline: geometric mean {mean:.2f} (target 0.8), worst {worst:.2f} (1.1).")
    print(f"With a noisy annotator, ahead of bands on {sum(noisy_wins)} of {len(noisy_wins)} corpora.")
    if mean > 0.8 or worst > 1.1 or not all(noisy_wins):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
