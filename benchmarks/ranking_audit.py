"""How often the audit's 95% interval holds the true recall, and how wide it is.

python -m benchmarks.ranking_audit DATA [--order bands] [--recall 0.8] [--size 600] [--draws 200]
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from alignment_engine.candidates.scope import group_members, sides
from alignment_engine.ranking.layout import Pair
from alignment_engine.ranking.ranker import PairRanker
from alignment_engine.ranking.replay import ORDERS
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import similarity
from benchmarks.ranking import corpora

MAX_BAND_JUDGMENTS = 20_000  # over 100 hours of work, so a real band campaign has stopped by then


def band_order(segments: list[Segment], language: str) -> list[Pair]:
    scored = []
    for members in group_members(segments).values():
        group = [segments[index] for index in members]
        side = sides(group, "cross-document")
        a, b = np.nonzero(np.triu(side[:, None] != side))
        scores = similarity([segment.text for segment in group], language=language)[a, b]
        for best in np.argsort(-scores, kind="stable")[:MAX_BAND_JUDGMENTS]:
            scored.append((scores[best], group[a[best]].segment_id, group[b[best]].segment_id))
    return [(a, b) for _, a, b in sorted(scored, reverse=True)[:MAX_BAND_JUDGMENTS]]


def label_until(
    ranker: PairRanker, gold: set[frozenset[str]], recall: float, fixed: list[Pair] | None
) -> int:
    """Judge in the ranker's order, or a fixed one, until `recall` is reached. Returns the gold found."""
    judged = found = 0
    while batch := ranker.propose(max(40, judged // 10)) if fixed is None else fixed[judged:]:
        for pair in batch:
            aligned = frozenset(pair) in gold
            ranker.observe(*pair, aligned)
            judged, found = judged + 1, found + aligned
            if found >= recall * len(gold):
                return found
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--order", choices=ORDERS, default="adaptive")
    parser.add_argument("--recall", type=float, default=0.8)
    parser.add_argument("--size", type=int, default=600)
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()

    print("| Corpus | True recall | Mean estimate | Mean error | Interval holds the truth | Mean width |")
    print("|---" * 6 + "|")
    coverages, widths = [], []
    for name, language, segments, pairs in corpora(arguments.data):
        ranker, gold = PairRanker(segments, language), set(map(frozenset, pairs))
        fixed = band_order(segments, language) if arguments.order == "bands" else None
        truth = label_until(ranker, gold, arguments.recall, fixed) / len(gold)
        audits = (ranker.draw_audit(arguments.size, seed) for seed in range(arguments.draws))
        estimates = [audit.estimate(p for p in audit.pairs if frozenset(p) in gold) for audit in audits]
        recall, low, high = np.array([(each.recall, each.low, each.high) for each in estimates]).T
        coverages.append(np.mean((low <= truth) & (truth <= high)))
        widths.append(np.mean(high - low))
        print(
            f"| {name} | {truth:.2f} | {recall.mean():.2f} | {np.abs(recall - truth).mean():.3f} "
            f"| {coverages[-1]:.0%} | {widths[-1]:.2f} |",
            flush=True,
        )
    print(
        f"\nCoverage: mean {np.mean(coverages):.0%} (target 90%), lowest {min(coverages):.0%} (85%). "
        f"Mean width {np.mean(widths):.2f} (0.3)."
    )
    if np.mean(coverages) < 0.9 or min(coverages) < 0.85 or np.mean(widths) > 0.3:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
