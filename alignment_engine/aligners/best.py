"""Our own aligner. It needs no labels and no threshold, as it fits its model to the input by EM.

`evidence` says what the words of a pair suggest, and `chains` adds the neighbours and the order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from alignment_engine.aligners.batches import Batch, Documents
from alignment_engine.aligners.chains import STAY, WAITING, Floats, Integers, first_moves
from alignment_engine.aligners.evidence import Evidence
from alignment_engine.aligners.links import Found, Request, check_links_fit
from alignment_engine.records import Segment


@dataclass(frozen=True)
class Settings:
    """The constants that are not fitted to the input. benchmarks/aligners.py measures their effect."""

    unseen: float = 1000  # see Evidence
    share: float = 0.2  # of a linked segment's terms that come from its target, at least
    echo: float = 0.04  # the correlation between the terms of one segment
    pause: float = 3  # segments that a pause on one target may last and still count as linked
    proof: float = 5  # links borne out by words that a chain needs before its context counts half
    brevity: float = 1.5  # how fast judging pairs alone fades as documents grow


_ROUNDS = 10
_SHARE_ROUNDS = (2, 5)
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
        check_links_fit(sum(len(part[0]) for part in parts), request)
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
    there, back = batch.forward, batch.backward
    lengths, widths = batch.chains.lengths, batch.chains.widths
    # Documents of two or three segments have no order to show, and often say one thing in each segment.
    shortness = np.minimum(1, 4 / (lengths + widths)).astype(np.float32)
    brevity = shortness[batch.chain[there]] ** settings.brevity
    if (shortness == 1).all():
        chances = _fit_alone(batch, evidence, settings)
    else:
        read, log_ratios = _fit(batch, evidence, settings)
        # A chain gives each source one target, so reading from the longer document can express more links.
        weight = (lengths / (lengths + widths)).astype(np.float32)[batch.chain[there]]
        chances = weight * read[there] + (1 - weight) * read[back]
        brief = np.flatnonzero(brevity > 0.01)
        alone = _judge_alone(batch, evidence, log_ratios, brief, brevity[brief])
        chances[brief] += brevity[brief] * (alone - chances[brief])
    return chances * (evidence.written[batch.sources[there]] & evidence.written[batch.targets[there]])


def _judge_alone(
    batch: Batch, evidence: Evidence, readings: Floats, pairs: Integers, weights: Floats
) -> Floats:
    """The chances of some of the batch's pairs from their words only, with the rate of links fitted by EM."""
    there = batch.forward[pairs]
    log_ratios = (readings[there] + readings[batch.backward[pairs]]) / 2
    rate = 0.1
    for _ in range(2 * _ROUNDS):
        chances = expit(log_ratios + np.float32(logit(rate)))
        rate = (float(chances @ weights) + 1) / (weights.sum(dtype=np.float64) + 4)
    # Where links are common, the rate alone would link pairs that have nothing in common.
    doubtful = np.flatnonzero((log_ratios <= 0) & (chances >= _LEAST_CHANCE))
    chances[doubtful] *= evidence.overlap(batch.sources[there[doubtful]], batch.targets[there[doubtful]])
    return np.asarray(chances)


def _fit_alone(batch: Batch, evidence: Evidence, settings: Settings) -> Floats:
    """Each pair's chance when no document is long enough for a chain, as in a table of loose rows."""
    there, share = batch.forward, settings.share
    while True:
        log_ratios, _ = _log_ratios(batch, evidence, share, settings.echo)
        chances = _judge_alone(
            batch, evidence, log_ratios, np.arange(len(there)), np.ones(len(there), np.float32)
        )
        fitted = evidence.fit_share(batch.sources[there], batch.targets[there], chances, settings.share)
        if fitted - _SHARE_BIAS < share + 0.05:
            return chances
        share = fitted - _SHARE_BIAS


def _fit(batch: Batch, evidence: Evidence, settings: Settings) -> tuple[Floats, Floats]:
    """Each cell's chance of a link in its context, and its evidence."""
    moves = np.tile(first_moves(), (len(batch.chains.lengths), 3, 1))
    share = settings.share
    log_ratios, evident = _log_ratios(batch, evidence, share, settings.echo)
    for done in range(_ROUNDS):
        posterior = batch.chains.infer(np.exp(log_ratios), moves)
        moves = batch.chains.refit(posterior)
        if done in _SHARE_ROUNDS:
            fitted = evidence.fit_share(batch.sources, batch.targets, posterior.linked, settings.share)
            fitted = max(settings.share, fitted - _SHARE_BIAS)
            if fitted != share:
                share = fitted
                log_ratios, evident = _log_ratios(batch, evidence, share, settings.echo)
    # Where a chain tends to come back to the target that it left, as a speaker does to the slide on
    # screen, the segments in between belong to that target too.
    returning = np.minimum(1, settings.pause * moves[:, WAITING, STAY]).astype(np.float32)
    chances = posterior.linked + posterior.waiting * returning[batch.chain]
    # Context can carry a segment that its words do not, but only as far as the chain has proved itself,
    # and not a segment that is about something else altogether.
    proofs = np.bincount(batch.chain, posterior.linked * evident)
    trust = (proofs / (proofs + settings.proof)).astype(np.float32)
    chances *= np.where(evident, 1, trust[batch.chain] * evidence.belonging[batch.sources])
    chances *= (
        (batch.sources != batch.targets) & evidence.written[batch.sources] & evidence.written[batch.targets]
    )
    return np.minimum(chances, 1), log_ratios


def _log_ratios(
    batch: Batch, evidence: Evidence, share: float, echo: float
) -> tuple[Floats, NDArray[np.bool_]]:
    """Each cell's evidence, and whether its own words speak for a link."""
    log_ratios = evidence.weigh(batch.sources, batch.targets, share)
    evident = log_ratios > 0
    # The terms of a segment come in phrases, so n of them are less than n independent witnesses.
    log_ratios /= (1 + echo * evidence.lengths).astype(np.float32)[batch.sources]
    itself = batch.sources == batch.targets
    log_ratios[itself] = 0
    # A target that suits every source, such as an outline, says little about any one of them.
    chains = batch.chains
    appeal = np.bincount(batch.state, log_ratios) / (chains.lengths[chains.chain] + 5)
    appeal -= (np.bincount(chains.chain, appeal) / chains.widths)[chains.chain]
    log_ratios -= appeal.astype(np.float32)[batch.state] * (evidence.lengths > 0)[batch.sources]
    log_ratios[itself] = -np.inf
    return np.clip(log_ratios, -12, 15, out=log_ratios), evident & (log_ratios > 0)
