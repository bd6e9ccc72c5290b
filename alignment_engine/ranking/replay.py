"""Plays a gold file as the annotator, and counts the judgments that each order needs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from alignment_engine.arrays import slices
from alignment_engine.candidates.scope import group_members, sides
from alignment_engine.defaults import DEFAULT_LANGUAGE, DEFAULT_SCOPE
from alignment_engine.errors import InputError, check_choice
from alignment_engine.ranking.layout import Layout, Pair
from alignment_engine.ranking.ranker import PairRanker
from alignment_engine.readers.files import read_segments
from alignment_engine.readers.tables import read_table
from alignment_engine.records import Segment
from alignment_engine.scales import BINARY, FOUR_GRADES
from alignment_engine.scoring.methods import Method, fit_group

ORDERS = ("adaptive", "bands")
RECALLS = (50, 80, 90, 95)


@dataclass(frozen=True)
class Replay:
    pairs: int  # in scope
    gold: int  # distinct gold pairs in scope
    out_of_scope: int  # gold pairs that no order can show, left out of recall
    judgments: dict[str, dict[int, int]]  # by order, then by recall in percent


def read_folder(folder: str | Path, language: str = DEFAULT_LANGUAGE) -> tuple[list[Segment], list[Pair]]:
    """The segments and aligned pairs of a folder that holds segments.csv and gold.csv.

    Where gold.csv has a `label` column, as an export does, its rejected pairs are not aligned.
    """
    folder = Path(folder)
    for name in ("segments.csv", "gold.csv"):
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}. Name a folder that holds segments.csv and gold.csv.")
    segments = read_segments(folder / "segments.csv", language=language)
    known = {segment.segment_id for segment in segments}
    columns = ("segment_a", "segment_b")
    table = read_table(folder / "gold.csv", columns, optional=("label",))
    gold = []
    for row in table.rows:
        pair = row["segment_a"], row["segment_b"]
        for segment_id in pair:
            if segment_id not in known:
                raise InputError(f"{row.where}: segments.csv has no segment {segment_id!r}. Correct the id.")
        if row["label"].casefold() not in (FOUR_GRADES[0], BINARY[0], "0", "false", "no"):
            gold.append(pair)
    return segments, gold


def replay(
    segments: Sequence[Segment],
    gold: Iterable[Pair],
    *,
    orders: Sequence[str] = ORDERS,
    language: str = DEFAULT_LANGUAGE,
    scope: str = DEFAULT_SCOPE,
    error_rate: float = 0.0,
    seed: int = 0,
    embeddings: ArrayLike | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Replay:
    """Count the judgments until each of RECALLS of the gold has been shown, under each order.

    `error_rate` is as in `simulate_annotator`. `progress` is told the judgments made and the gold shown.
    """
    for order in orders:
        check_choice("order", order, ORDERS)
    if not 0 <= error_rate < 1:
        raise InputError(f"The error rate is {error_rate}. Give a share from 0 to below 1, such as 0.15.")
    layout = Layout(segments, scope)
    listed = {(min(pair), max(pair)) for pair in gold}
    aligned = sorted(pair for pair in listed if pair in layout)
    if not aligned:
        raise InputError(
            f"None of the {len(listed)} gold pairs is in the scope {scope!r}. "
            "Check the ids and groups, or use the scope 'all'."
        )
    needed = {recall: -(-recall * len(aligned) // 100) for recall in RECALLS}
    judgments = {}
    for order in orders:
        if order == "bands":
            found_at = _band_positions(segments, aligned, language, scope)
        else:
            found_at, judged = [], 0
            ranker = PairRanker(segments, language, scope, seed, embeddings=embeddings)
            for batch in simulate_annotator(ranker, aligned, error_rate, seed):
                found_at.extend(judged + place for place, is_gold in enumerate(batch, 1) if is_gold)
                judged += len(batch)
                if progress:
                    progress(judged, len(found_at))
                if len(found_at) >= max(needed.values()):
                    break
        judgments[order] = {recall: found_at[count - 1] for recall, count in needed.items()}
    return Replay(layout.pair_count, len(aligned), len(listed) - len(aligned), judgments)


def simulate_annotator(
    ranker: PairRanker, gold: Iterable[Pair], error_rate: float = 0.0, seed: int = 0
) -> Iterator[list[bool]]:
    """Judge what the ranker proposes, in batches of max(40, a tenth of those judged), until none is left.

    Yields which pairs of each batch are gold. The annotator rejects `error_rate` of the gold. Of the other
    pairs it accepts a third as many among the lookalikes (the first 5 x gold of the starting order), and a
    thirtieth as many elsewhere.
    """
    aligned = set(map(frozenset, gold))
    lookalikes = set(ranker.propose(5 * len(aligned))) if error_rate else set()
    rng = np.random.default_rng(seed)
    judged = 0
    while batch := ranker.propose(max(40, judged // 10)):
        truths = [frozenset(pair) in aligned for pair in batch]
        for pair, truth, draw in zip(batch, truths, rng.random(len(batch)).tolist(), strict=True):
            is_wrong = draw < error_rate / (1 if truth else 3 if pair in lookalikes else 30)
            ranker.observe(*pair, aligned=truth != is_wrong)
        judged += len(batch)
        yield truths


def _band_positions(segments: Sequence[Segment], gold: list[Pair], language: str, scope: str) -> list[int]:
    """The sorted places of the gold pairs among all pairs in falling SVSM order, with no threshold.

    Pairs are counted block by block and never listed. Gold is spread evenly among pairs of equal score.
    """
    groups = [[segments[index] for index in members] for members in group_members(segments).values()]
    scorers = [fit_group(group, Method(), language) for group in groups]
    where = {s.segment_id: (n, row) for n, group in enumerate(groups) for row, s in enumerate(group)}
    rows: dict[int, list[tuple[int, int]]] = {}
    for a, b in gold:
        rows.setdefault(where[a][0], []).append((where[a][1], where[b][1]))
    scores = np.concatenate([scorers[number].pairs(*np.transpose(pairs)) for number, pairs in rows.items()])
    levels, gold_at = np.unique(scores.round(9), return_counts=True)
    above, tied = np.zeros((2, len(levels)), dtype=np.int64)
    for group, scorer in zip(groups, scorers, strict=True):
        side, everyone = sides(group, scope), np.arange(len(group))
        for batch in slices(len(group), 128):
            some, later = everyone[batch], everyone[batch.start :]
            wanted = (some[:, None] < later) & (side[some, None] != side[later])
            block = np.sort(scorer.block(some, later)[wanted].round(9))
            low, high = np.searchsorted(block, levels), np.searchsorted(block, levels, side="right")
            above += len(block) - high
            tied += high - low
    return sorted(
        int(ahead + max(place, place * (ties + 1) // (count + 1)))
        for ahead, ties, count in zip(above, tied, gold_at, strict=True)
        for place in range(1, count + 1)
    )
