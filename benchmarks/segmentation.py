"""Pk of TextTiling and C99 beside even spacing. Lower is better.

DATA/segmentation holds Choi's (2000) texts: a sentence to a line, and a line of = between topics.
"""

import argparse
from itertools import accumulate
from pathlib import Path

import numpy as np

from alignment_engine.segmentation.c99 import c99
from alignment_engine.segmentation.texttiling import texttiling
from alignment_engine.text import terms


def pk(truth: list[int], guess: list[int], sentences: int) -> float:
    """How often two sentences half a mean topic apart are wrongly put together or apart (Beeferman 1999)."""
    k = max(round(sentences / (len(truth) + 1) / 2), 1)
    true, guessed = (np.searchsorted(starts, np.arange(sentences), side="right") for starts in (truth, guess))
    return float(np.mean((true[k:] == true[:-k]) != (guessed[k:] == guessed[:-k])))


def read_topics(path: Path) -> list[list[list[str]]]:
    topics = (topic.strip("=\n ") for topic in path.read_text(encoding="utf-8").split("=========="))
    return [[terms(line) for line in topic.splitlines()] for topic in topics if topic]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    results: dict[str, list[tuple[float, int]]] = {}
    for path in sorted((parser.parse_args().data / "segmentation").glob("*.ref")):
        topics = read_topics(path)
        sentences = [sentence for topic in topics for sentence in topic]
        *truth, count = accumulate(map(len, topics))
        guesses = {
            "C99": c99(sentences),
            "TextTiling": texttiling(sentences),
            "Even spacing, told the count": [round(count * n / len(topics)) for n in range(1, len(topics))],
            "No boundaries": [],
        }
        for name, guess in guesses.items():
            results.setdefault(name, []).append((pk(truth, guess, count), len(guess) + 1))
    print(f"{'Method':30}{'Texts':>6}{'Pk':>7}{'Segments':>10}")
    for name, rows in results.items():
        error, segments = np.mean(rows, axis=0)
        print(f"{name:30}{len(rows):6}{error:7.3f}{segments:10.1f}")


if __name__ == "__main__":
    main()
