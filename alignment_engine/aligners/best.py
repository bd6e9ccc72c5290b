"""Our own aligner. It needs no labels and no threshold, as it fits its model to the input by EM.

`evidence` says what the words of a pair suggest, and `chains` adds the neighbours and the order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from alignment_engine.aligners.batches import Batch, Documents
from alignment_engine.aligners.chains import IDLE, LEAP, MOVES, STEPS, WAITING, Floats, Posterior, Table
from alignment_engine.aligners.evidence import Evidence
from alignment_engine.aligners.links import Found, Request
from alignment_engine.records import Segment


@dataclass(frozen=True)
class Settings:
    """The constants that are not fitted to the input. benchmarks/aligners.py measures their effect."""

    unseen: float = 1000  # see Evidence
    share: float = 0.2  # of a linked segment's terms that come from its target, at least
    echo: float = 0.04  # the correlation between the terms of one segment
    pause: float = 3  # segments that a pause on one target may last and still count as linked
    brevity: float = 1.5  # how fast judging pairs alone fades as documents grow


_ROUNDS = 10
_SHARE_ROUNDS = (2, 5)
_OWN_MOVES_AFTER = 20  # a chain trusts its own moves over its peers' once it has made this many
_LEAST_CHANCE = 0.1
_LEAST_CHANCE_OF_SOURCE = 0.2
# EM sees mostly the links that share many terms, so it overstates the share of the rest.
_SHARE_BIAS = 0.1


def best_links(
    segments: Sequence[Segment], request: Request, settings: Settings | None = None
) -> list[Found]:
    """Links scored by their chance under the model."""
    settings = settings or Settings()
    documents = Documents(segments, request.scope, request.source)
    documents.check_fits()
    evidence = Evidence(segments, request.language, settings.unseen)
    if request.source is not None:
        chosen: dict[int, Found] = {}
        for batch in documents.batches():
            for link in _likeliest_targets(batch, evidence, settings):
                if link[0] not in chosen or link[2] > chosen[link[0]][2]:
                    chosen[link[0]] = link
        least = _LEAST_CHANCE_OF_SOURCE if request.threshold is None else request.threshold
        return [link for link in chosen.values() if link[2] >= least]

    least = _LEAST_CHANCE if request.threshold is None else request.threshold
    parts, expected = [], 0.0
    for batch in documents.batches():
        chances = _pair_chances(batch, evidence, settings)
        expected += chances.sum(dtype=np.float64)
        kept = (chances >= least) & (chances > 0)
        parts.append((batch.sources[batch.forward[kept]], batch.targets[batch.forward[kept]], chances[kept]))
    if not parts:
        return []
    a, b, chances = map(np.concatenate, zip(*parts, strict=True))
    if request.threshold is None and len(chances):
        least = _best_cut(chances, expected)
    kept = chances >= least
    return list(zip(a[kept].tolist(), b[kept].tolist(), chances[kept].tolist(), strict=True))


def _best_cut(chances: Floats, expected: float) -> float:
    """The cut with the highest expected F1, if the chances are right and `expected` links exist."""
    ranked = np.sort(chances)[::-1]
    f_scores = np.cumsum(ranked, dtype=np.float64) / (np.arange(1, len(ranked) + 1) + expected)
    return float(ranked[f_scores.argmax()])


def _likeliest_targets(batch: Batch, evidence: Evidence, settings: Settings) -> Iterator[Found]:
    chances, _ = _fit(batch, evidence, settings)
    highest = np.zeros(len(evidence.lengths), dtype=chances.dtype)
    np.maximum.at(highest, batch.sources, chances)
    cells = np.flatnonzero((chances == highest[batch.sources]) & (chances > 0))
    return zip(
        batch.sources[cells].tolist(), batch.targets[cells].tolist(), chances[cells].tolist(), strict=True
    )


def _pair_chances(batch: Batch, evidence: Evidence, settings: Settings) -> Floats:
    """One chance for each pair, from its two readings."""
    chances, log_ratios = _fit(batch, evidence, settings)
    there, back = batch.forward, batch.backward
    lengths, widths = batch.chains.lengths, batch.chains.widths
    # A chain gives each source one target, so reading from the longer document can express more links.
    weight = (lengths / (lengths + widths)).astype(np.float32)[batch.chain[there]]
    in_context = weight * chances[there] + (1 - weight) * chances[back]

    # Documents of two or three segments have no order to show, and often say one thing in each segment.
    shortness = np.minimum(1, 2 / np.maximum(lengths, widths)).astype(np.float32)
    brevity = shortness[batch.chain[there]] ** settings.brevity
    brief = np.flatnonzero(brevity > 0.01)
    alone = _judge_alone((log_ratios[there[brief]] + log_ratios[back[brief]]) / 2, brevity[brief])
    in_context[brief] += brevity[brief] * (alone - in_context[brief])
    return in_context


def _judge_alone(log_ratios: Floats, weights: Floats) -> Floats:
    """Each pair's chance from its words only, with the rate of links fitted by EM."""
    rate = 0.1
    for _ in range(2 * _ROUNDS):
        chances = expit(log_ratios + np.float32(logit(rate)))
        rate = (float(chances @ weights) + 1) / (weights.sum(dtype=np.float64) + 4)
    return np.asarray(chances)


def _fit(batch: Batch, evidence: Evidence, settings: Settings) -> tuple[Floats, Floats]:
    """Each cell's chance of a link, and its evidence."""
    moves = np.tile(_first_moves(), (len(batch.chains.lengths), 3, 1))
    log_ratios = _log_ratios(batch, evidence, settings.share, settings.echo)
    for done in range(_ROUNDS):
        posterior = batch.chains.infer(np.exp(log_ratios), moves)
        moves = _refit_moves(batch, posterior)
        if done in _SHARE_ROUNDS:
            share = evidence.fit_share(batch.sources, batch.targets, posterior.linked, settings.share)
            share = max(settings.share, share - _SHARE_BIAS)
            log_ratios = _log_ratios(batch, evidence, share, settings.echo)
    # Where a chain tends to come back to the target that it left, as a speaker does to the slide on
    # screen, the segments in between belong to that target too.
    returning = np.minimum(1, settings.pause * moves[:, WAITING, :LEAP][:, STEPS == 0].ravel())
    chances = posterior.linked + posterior.waiting * returning.astype(np.float32)[batch.chain]
    # Context can carry a segment that shares no term with its target, but not a whole document.
    related = np.bincount(batch.chain, log_ratios > 0) > 0
    chances *= related[batch.chain] & (batch.sources != batch.targets)
    return np.minimum(chances, 1), log_ratios


def _log_ratios(batch: Batch, evidence: Evidence, share: float, echo: float) -> Floats:
    log_ratios = evidence.weigh(batch.sources, batch.targets, share)
    # The terms of a segment come in phrases, so n of them are less than n independent witnesses.
    log_ratios /= (1 + echo * evidence.lengths).astype(np.float32)[batch.sources]
    itself = batch.sources == batch.targets
    log_ratios[itself] = 0
    # A target that suits every source, such as an outline, says little about any one of them.
    chains = batch.chains
    appeal = np.bincount(batch.state, log_ratios) / (chains.lengths[chains.chain] + 5)
    appeal -= (np.bincount(chains.chain, appeal) / chains.widths)[chains.chain]
    log_ratios -= appeal.astype(np.float32)[batch.state]
    log_ratios[itself] = -np.inf
    return np.clip(log_ratios, -12, 15, out=log_ratios)


def _first_moves() -> Table:
    """Before fitting, idling, stepping and leaping are about equally likely."""
    moves = np.empty(MOVES)
    moves[:LEAP] = 0.5 ** np.abs(STEPS - 0.5)
    moves[:LEAP] *= 0.3 / moves[:LEAP].sum()
    moves[LEAP], moves[IDLE] = 0.3, 0.4
    return moves


def _refit_moves(batch: Batch, posterior: Posterior) -> Table:
    """Each chain's own moves, drawn towards those of the chains with its shape: long to short, even, or back."""
    shapes = np.sign(np.round(np.log2(batch.chains.lengths / batch.chains.widths) / 2))
    moves = np.empty_like(posterior.made)
    for shape in np.unique(shapes):
        made, offered = posterior.made[shapes == shape], posterior.offered[shapes == shape]
        usual = (made.sum(axis=0) + 2 * _first_moves()) / (offered.sum(axis=0) + 2)
        usual /= usual.sum(axis=1, keepdims=True)
        moves[shapes == shape] = (made + _OWN_MOVES_AFTER * usual) / (offered + _OWN_MOVES_AFTER) + 1e-5
    return moves / moves.sum(axis=2, keepdims=True)
