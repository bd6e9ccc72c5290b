"""Right first choices between English and other languages, on Django's own translations, shuffled.

python -m benchmarks.languages [--languages de ja ...] [--model MODEL] [--cache FOLDER]
"""

import argparse
import gettext
from collections.abc import Iterator
from pathlib import Path

import django
import numpy as np

from alignment_engine import DocumentAligner, PairRanker, Segment
from alignment_engine.aligners.best import pair_chances
from alignment_engine.ranking.replay import simulate_annotator
from alignment_engine.scoring.cross_lingual import DEFAULT_MODEL
from alignment_engine.scoring.embeddings import embed
from alignment_engine.scoring.methods import Method, fit_group
from alignment_engine.text import check_language

MIN_SENTENCE_WORDS = 4


def translations(locale: str) -> dict[str, str]:
    """Django's singular messages with their translations. Each text comes once on its side."""
    found: dict[str, str] = {}
    for path in sorted(Path(django.__file__).parent.glob(f"**/locale/{locale}/LC_MESSAGES/*.mo")):
        with path.open("rb") as file:
            for message, translation in gettext.GNUTranslations(file)._catalog.items():
                if isinstance(message, str) and message and translation not in ("", *found.values()):
                    found.setdefault(message.rpartition("\x04")[2], translation)
    return found


def first_choices(segments: list[Segment], method: Method, cache: Path | None) -> Iterator[np.ndarray]:
    """For each way of choosing, the position of each English segment's first choice."""
    size = len(segments) // 2
    english, others = np.arange(size), np.arange(size, 2 * size)
    vectors = embed([segment.text for segment in segments], method.model, cache)
    yield size + fit_group(segments, Method(), "en").block(english, others).argmax(axis=1)
    yield size + (vectors[english] @ vectors[others].T).argmax(axis=1)
    yield size + fit_group(segments, method, "en", cache_dir=cache).block(english, others).argmax(axis=1)
    chances = np.zeros((size, 2 * size))
    for a, b, found in pair_chances(segments, "cross-document", "en", vectors):
        chances[np.minimum(a, b), np.maximum(a, b)] = found
    yield chances.argmax(axis=1)
    positions = {segment.segment_id: position for position, segment in enumerate(segments)}
    aligner, suggested = DocumentAligner(segments, embeddings=vectors), []
    for segment in segments[:size]:
        suggested.append(positions[aligner.suggest(segment.segment_id).shortlist[0]])
        aligner.observe(segment.segment_id, [segment.segment_id.replace("a", "b")])
    yield np.array(suggested)


def judgments_per_find(segments: list[Segment], vectors: np.ndarray) -> float:
    """Under the adaptive order, until 95% of the translations are found."""
    gold = [(f"a{number}", f"b{number}") for number in range(len(segments) // 2)]
    wanted, found = int(0.95 * len(gold)), []
    for batch in simulate_annotator(PairRanker(segments, embeddings=vectors), gold):
        found += batch
        if sum(found) >= wanted:
            break
    return float(np.flatnonzero(found)[wanted - 1] + 1) / wanted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--languages", nargs="+", default=["de", "ja", "fr", "ru", "ar", "ko"])
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the embeddings")
    arguments = parser.parse_args()
    method, rng = Method("embeddings", model=arguments.model), np.random.default_rng(0)
    print(
        "| Language | Texts | Pairs | svsm | Plain cosine | embeddings | best | Editor | Judgments per find |"
    )
    print("|---" * 9 + "|")
    for locale in arguments.languages:
        everything, language = list(translations(locale).items()), check_language(locale)
        sentences = [pair for pair in everything if len(pair[0].split()) >= MIN_SENTENCE_WORDS]
        for name, pairs in (("sentences", sentences), ("all", everything)):
            order = rng.permutation(len(pairs))
            segments = [Segment(f"a{n}", pairs[n][0], "English") for n in range(len(pairs))]
            segments += [Segment(f"b{n}", pairs[n][1], "other", language=language) for n in order]
            right = len(pairs) + np.argsort(order)
            cells = [
                f"{np.mean(found == right):.0%}" for found in first_choices(segments, method, arguments.cache)
            ]
            vectors = embed([segment.text for segment in segments], method.model, arguments.cache)
            cells.append(f"{judgments_per_find(segments, vectors):.2f}")
            print(f"| {locale} | {name} | {len(pairs)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
