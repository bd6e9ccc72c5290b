"""Passages that need correcting, when a perfect annotator reads each left document from top to bottom.

python -m benchmarks.suggestions DATA [--only CORPUS ...] [--fit]
"""

import argparse
import json
import random
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from alignment_engine import DocumentAligner, Segment
from alignment_engine.candidates.scope import group_members
from alignment_engine.suggestions.experience import Experience
from alignment_engine.suggestions.history import History
from alignment_engine.suggestions.learner import find_examples
from alignment_engine.suggestions.link_features import describe
from alignment_engine.suggestions.model import PRIOR, Examples, Weights, fit, join_examples
from alignment_engine.suggestions.prior import PRIOR_FILE
from alignment_engine.suggestions.sides import facing_documents
from alignment_engine.suggestions.texts import Texts
from benchmarks.ranking import corpora

# The best of three baselines: a logistic regression on each link, repeating the last answer, and "none".
# The built-in weights are fitted to these corpora. All others are held out.
TARGETS = {"plain-german": 0.088, "fables": 0.316, "lectures": 0.086, "meetings": 0.152}
LEFT = {"plain-german": "original", "lectures": "speech", "meetings": "speech"}
MIN_SHORTLISTED, MAX_LECTURE_ACTIONS = 0.95, 0.3
VISIBLE = 12

Answers = dict[str, set[str]]


@dataclass
class Corpus:
    name: str
    language: str
    left: str | None
    segments: list[Segment]
    gold: list[tuple[str, str]]

    @cached_property
    def documents(self) -> list[Answers]:
        """The right answers, for each left document in reading order."""
        partners: Answers = {segment.segment_id: set() for segment in self.segments}
        for a, b in self.gold:
            partners[a].add(b)
            partners[b].add(a)
        members: dict[tuple[str, str], list[str]] = {}
        for segment in self.segments:
            members.setdefault((segment.group, segment.document), []).append(segment.segment_id)
        documents = []
        for group, left, right in facing_documents(self.segments, self.left):
            faced = {segment_id for document in right for segment_id in members[group, document]}
            documents.append(
                {segment_id: partners[segment_id] & faced for segment_id in members[group, left]}
            )
        return documents

    def aligner(self, segments: Sequence[Segment] | None = None) -> DocumentAligner:
        return DocumentAligner(segments or self.segments, self.language, self.left)

    def mirrored(self) -> "Corpus":
        """The same corpus with its sides swapped."""
        lefts = {segment_id for document in self.documents for segment_id in document}
        return replace(
            self, left=None, segments=sorted(self.segments, key=lambda one: one.segment_id in lefts)
        )


def load(data: Path) -> list[Corpus]:
    return [Corpus(name, language, LEFT.get(name), *rest) for name, language, *rest in corpora(data)]


def read_singly(aligner: DocumentAligner, documents: Iterable[Answers]) -> tuple[int, int]:
    """The passages that needed correcting, and the links among the first five of their shortlists."""
    wrong = shortlisted = 0
    for answers in documents:
        for segment_id, answer in answers.items():
            suggestion = aligner.suggest(segment_id)
            wrong += set(suggestion.counterparts) != answer
            shortlisted += len(answer.intersection(suggestion.shortlist[:5]))
            aligner.observe(segment_id, answer)
    return wrong, shortlisted


def read_in_runs(aligner: DocumentAligner, documents: Iterable[Answers]) -> int:
    """Actions: one to confirm the right suggestions on screen, and one for each link added or removed."""
    actions = 0
    for answers in documents:
        ids, done = list(answers), 0
        while done < len(ids):
            for place, suggestion in enumerate(aligner.suggest_many(ids[done : done + VISIBLE])):
                answer = answers[suggestion.segment_id]
                edits = len(answer.symmetric_difference(suggestion.counterparts))
                actions += edits or place == 0
                aligner.observe(suggestion.segment_id, answer)
                done += 1
                if edits:
                    break
    return actions


def read_by_group(corpus: Corpus) -> int:
    """The passages that needed correcting with an aligner for each group, which hands on its experience."""
    wrong, experience = 0, None
    for positions in group_members(corpus.segments).values():
        segments = [corpus.segments[position] for position in positions]
        ids = {segment.segment_id for segment in segments}
        aligner = corpus.aligner(segments).fresh(experience)
        wrong += read_singly(aligner, [own for own in corpus.documents if next(iter(own)) in ids])[0]
        experience = aligner.experience()
    return wrong


def training_examples(corpus: Corpus) -> Examples:
    """Every passage as met from top to bottom, and some as met with only a few scattered answers."""
    texts, rng, parts = Texts(corpus.segments, corpus.language, corpus.left), random.Random(0), []
    for document in corpus.documents:
        grid, _ = texts.find_row(next(iter(document)), "")
        assert grid
        answers = {
            row: tuple(sorted(texts.find_column(left, right, "") for right in answer))
            for row, (left, answer) in enumerate(document.items())
        }
        parts.append(find_examples(grid, answers, answers))
        share = rng.choice([0, 0.1, 0.3])
        few = {row: answer for row, answer in answers.items() if rng.random() < share}
        history, whole = History(grid, few), History(grid, answers)
        unanswered = [row for row in answers if row not in few and rng.random() < 0.3]
        for tile, together in groupby(unanswered, grid.tile):
            rows = np.array(list(together))
            candidates = describe(grid, tile, tile.read_with(few), history, rows)
            linked = whole.is_linked(rows[:, None], candidates.columns) & candidates.valid
            parts.append(Examples(candidates, linked, whole.size(rows)))
    return join_examples(parts)


def fit_prior(examples: Sequence[Examples]) -> Experience:
    """Weights for which no corpus counts as more than a thousand passages."""
    importance = np.concatenate(
        [np.full(len(own.sizes), min(1, 1000 / len(own.sizes)), np.float32) for own in examples]
    )
    return Experience(
        0, fit(join_examples(examples), Weights(0 * PRIOR.link, 0 * PRIOR.answer), 1, importance)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", metavar="CORPUS")
    parser.add_argument("--fit", action="store_true", help="rewrite the built-in weights, and stop")
    arguments = parser.parse_args()
    everything = load(arguments.data)
    examples = [
        (corpus.name, training_examples(direction))
        for corpus in everything
        if corpus.name in TARGETS
        for direction in (corpus, corpus.mirrored())
    ]
    if arguments.fit:
        fitted = fit_prior([own for _, own in examples]).to_json()
        PRIOR_FILE.write_text(
            json.dumps({part: fitted[part] for part in ("link", "answer")}, indent=2) + "\n"
        )
        return

    print(
        "| Corpus | Passages | Target | Corrected | Left out | By group | Always none | In five | Actions |"
    )
    print("|---" * 9 + "|")
    missed = False
    for corpus in everything:
        if arguments.only and corpus.name not in arguments.only:
            continue
        answers = [answer for document in corpus.documents for answer in document.values()]
        aligner, count = corpus.aligner(), len(answers)
        wrong, shortlisted = read_singly(aligner, corpus.documents)
        in_five = shortlisted / sum(map(len, answers))
        actions = read_in_runs(aligner.fresh(), corpus.documents) / count
        target, left_out = TARGETS.get(corpus.name), None
        if target:
            others = fit_prior([own for name, own in examples if name != corpus.name])
            left_out = read_singly(aligner.fresh(others.to_json()), corpus.documents)[0] / count
            missed |= wrong / count > target or in_five < MIN_SHORTLISTED
            missed |= corpus.name == "lectures" and actions > MAX_LECTURE_ACTIONS
        by_group, none = read_by_group(corpus) / count, sum(map(bool, answers)) / count
        shares = (target, wrong / count, left_out, by_group, none, in_five, actions)
        cells = ["" if share is None else f"{share:.3f}" for share in shares]
        print(f"| {' | '.join([corpus.name, f'{count:,}', *cells])} |", flush=True)
    if missed:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
