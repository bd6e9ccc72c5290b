"""The judgments that a simulated model's probabilities save in the adaptive order.

python -m benchmarks.models DATA [--corpora fables ...] [--seeds 2]
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from scipy.special import expit, ndtri

from alignment_engine import PairRanker
from alignment_engine.ranking.layout import Pair
from benchmarks.own_scores import judgments
from benchmarks.ranking import corpora

ACCURACIES = (0.5, 0.7, 0.8, 0.9, 0.95)
ASKED_PER_GOLD_PAIR = 20  # the model labels the start of the order, as a run with a limit does
MAX_USELESS_COST = 1.05


def simulated(
    asked: list[Pair], gold: list[Pair], accuracy: float, seed: int
) -> list[tuple[str, str, float]]:
    """It is right on this share of either class, errs at random, and sounds sure whatever its accuracy."""
    aligned = set(map(frozenset, gold))
    signs = np.array([1 if frozenset(pair) in aligned else -1 for pair in asked])
    chances = expit(3 * (np.random.default_rng(seed).normal(size=len(asked)) + signs * ndtri(accuracy)))
    return [(*pair, chance) for pair, chance in zip(asked, chances.tolist(), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["fables", "meetings", "plain-german"])
    parser.add_argument("--seeds", type=int, default=2)
    arguments = parser.parse_args()
    print(f"| Corpus | No model | {' | '.join(f'{a:.0%}' for a in ACCURACIES)} |\n" + "|---" * 7 + "|")
    worst = 0.0
    for name, language, segments, gold in corpora(arguments.data):
        if name not in arguments.corpora:
            continue
        plain = PairRanker(segments, language)
        asked = plain.propose(ASKED_PER_GOLD_PAIR * len(gold))
        alone, ratios = judgments(plain, gold), []
        for accuracy in ACCURACIES:
            models = (simulated(asked, gold, accuracy, seed) for seed in range(arguments.seeds))
            counts = [judgments(PairRanker(segments, language, probabilities=[m]), gold) for m in models]
            ratios.append(float(np.mean(counts)) / alone)
        print(f"| {name} | {alone:,} | {' | '.join(f'{ratio - 1:z.0%}' for ratio in ratios)} |", flush=True)
        worst = max(worst, ratios[0])
    if worst > MAX_USELESS_COST:
        sys.exit("A useless model cost more than 5%.")


if __name__ == "__main__":
    main()
