"""Our own aligner. It needs no labels and no threshold, as it fits its model to the input by EM.

`word_evidence` says what the words of a pair suggest, and `chains` adds the neighbours and the order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from alignment_engine.aligners.chains import STAY, WAITING, initial_moves
from alignment_engine.aligners.document_pairs import DocumentBatch, Documents
from alignment_engine.aligners.links import PositionLink, Request, check_links_fit, position_links
from alignment_engine.aligners.word_evidence import WordEvidence
from alignment_engine.arrays import Flags, Floats32, Integers
from alignment_engine.candidates.scope import count_pairs, group_members, sides
from alignment_engine.records import Progress, Segment
from alignment_engine.scoring.cross_lingual import CrossLingual, default_embeddings


@dataclass(frozen=True)
class Settings:
    """The constants that are not fitted to the input. benchmarks/aligners.py measures their effect."""

    unseen_terms: float = 1000  # see WordEvidence
    share: float = 0.2  # of a linked segment's terms that come from its target, at least
    term_correlation: float = 0.04  # the correlation between the terms of one segment
    max_pause: float = 3  # segments that a pause on one target may last and still count as linked
    links_for_trust: float = 5  # with this many links that words support, a chain's context counts half
    length_exponent: float = 1.5  # how fast context takes over from words alone as documents grow


_EM_ROUNDS = 10
_SHARE_ROUNDS = (2, 5)
_DEFAULT_MIN_CHANCE = 0.1
_DEFAULT_MIN_SOURCE_CHANCE = 0.2
# EM sees mostly the links that share many terms, so it overstates the share of the rest.
_SHARE_BIAS = 0.1


def best_links(
    segments: Sequence[Segment], request: Request, settings: Settings | None = None
) -> list[PositionLink]:
    """Links scored by their chance under the model."""
    settings = settings or Settings()
    documents = Documents(segments, request.scope, request.source)
    documents.check_fits()
    embeddings = default_embeddings(segments, request.language, request.scope, request.cache_dir)
    across = CrossLingual.of(segments, request.language, embeddings)
    evidence = WordEvidence(segments, request.language, settings.unseen_terms, across)
    if request.source is not None:
        chosen: dict[int, PositionLink] = {}
        for batch in documents.batches():
            for link in _likeliest_targets(batch, evidence, settings):
                if link[0] not in chosen or link[2] > chosen[link[0]][2]:
                    chosen[link[0]] = link
        threshold = _DEFAULT_MIN_SOURCE_CHANCE if request.threshold is None else request.threshold
        return [link for link in chosen.values() if link[2] >= threshold]

    threshold = _DEFAULT_MIN_CHANCE if request.threshold is None else request.threshold
    parts, expected = [], 0.0
    for batch in documents.batches():
        chances = _pair_chances(batch, evidence, settings)
        expected += chances.sum(dtype=np.float64)
        kept = (chances >= threshold) & (chances > 0)
        parts.append((batch.sources[batch.forward[kept]], batch.targets[batch.forward[kept]], chances[kept]))
        check_links_fit(sum(len(part[0]) for part in parts), request)
    if not parts:
        return []
    a, b, chances = map(np.concatenate, zip(*parts, strict=True))
    if request.threshold is None and len(chances):
        threshold = _best_threshold(chances, expected)
    kept = chances >= threshold
    return position_links(a[kept], b[kept], chances[kept])


def pair_chances(
    segments: Sequence[Segment],
    scope: str,
    language: str,
    embeddings: Floats32 | None = None,
    progress: Progress = lambda share: None,
) -> Iterator[tuple[Integers, Integers, Floats32]]:
    """Every pair in scope once, in batches: the positions of its segments, and its chance."""
    settings, documents = Settings(), Documents(segments, scope, None)
    documents.check_fits()
    across = CrossLingual.of(segments, language, embeddings)
    evidence = WordEvidence(segments, language, settings.unseen_terms, across)
    groups = group_members(segments).values()
    done, total = 0, sum(count_pairs(sides([segments[i] for i in members], scope)) for members in groups)
    for batch in documents.batches():
        a, b = batch.sources[batch.forward], batch.targets[batch.forward]
        yield a, b, _pair_chances(batch, evidence, settings)
        done += len(a)
        progress(done / total)


def _best_threshold(chances: Floats32, expected: float) -> float:
    """The threshold with the highest expected F1, if the chances are right and `expected` links exist."""
    ranked = np.sort(chances)[::-1]
    f_scores = np.cumsum(ranked, dtype=np.float64) / (np.arange(1, len(ranked) + 1) + expected)
    return float(ranked[f_scores.argmax()])


def _likeliest_targets(
    batch: DocumentBatch, evidence: WordEvidence, settings: Settings
) -> list[PositionLink]:
    chances, _ = _fit_chains(batch, evidence, settings)
    highest = np.zeros(len(evidence.lengths), dtype=chances.dtype)
    np.maximum.at(highest, batch.sources, chances)
    cells = np.flatnonzero((chances == highest[batch.sources]) & (chances > 0))
    return position_links(batch.sources[cells], batch.targets[cells], chances[cells])


def _pair_chances(batch: DocumentBatch, evidence: WordEvidence, settings: Settings) -> Floats32:
    """One chance for each pair, from reading each of its documents against the other."""
    forward, backward = batch.forward, batch.backward
    lengths, widths = batch.chains.lengths, batch.chains.widths
    # Documents of two or three segments have no order to show, and often say one thing in each segment.
    shortness = np.minimum(1, 4 / (lengths + widths)).astype(np.float32)
    words_weight = shortness[batch.chain[forward]] ** settings.length_exponent
    if (shortness == 1).all():
        chances = _fit_words_only(batch, evidence, settings)
    else:
        in_context, log_ratios = _fit_chains(batch, evidence, settings)
        # A chain gives each source one target, so reading from the longer document can express more links.
        weight = (lengths / (lengths + widths)).astype(np.float32)[batch.chain[forward]]
        chances = weight * in_context[forward] + (1 - weight) * in_context[backward]
        short = np.flatnonzero(words_weight > 0.01)
        alone = _chances_from_words(batch, evidence, log_ratios, short, words_weight[short])
        chances[short] += words_weight[short] * (alone - chances[short])
    return chances * (evidence.has_text[batch.sources[forward]] & evidence.has_text[batch.targets[forward]])


def _chances_from_words(
    batch: DocumentBatch, evidence: WordEvidence, cell_ratios: Floats32, pairs: Integers, weights: Floats32
) -> Floats32:
    """The chances of some of the batch's pairs from their words only, with the rate of links fitted by EM."""
    forward = batch.forward[pairs]
    log_ratios = (cell_ratios[forward] + cell_ratios[batch.backward[pairs]]) / 2
    rate = 0.1
    for _ in range(2 * _EM_ROUNDS):
        chances = expit(log_ratios + np.float32(logit(rate)))
        rate = (float(chances @ weights) + 1) / (weights.sum(dtype=np.float64) + 4)
    # Where links are common, the rate alone would link pairs that have nothing in common.
    doubtful = np.flatnonzero((log_ratios <= 0) & (chances >= _DEFAULT_MIN_CHANCE))
    chances[doubtful] *= evidence.overlap(batch.sources[forward[doubtful]], batch.targets[forward[doubtful]])
    return np.asarray(chances)


def _fit_words_only(batch: DocumentBatch, evidence: WordEvidence, settings: Settings) -> Floats32:
    """Each pair's chance when no document is long enough for a chain, as in a table of loose rows."""
    forward, share = batch.forward, settings.share
    pairs, weights = np.arange(len(forward)), np.ones(len(forward), np.float32)
    while True:
        log_ratios, _ = _log_ratios(batch, evidence, share, settings.term_correlation)
        chances = _chances_from_words(batch, evidence, log_ratios, pairs, weights)
        fitted = evidence.fit_share(batch.sources[forward], batch.targets[forward], chances, settings.share)
        if fitted - _SHARE_BIAS < share + 0.05:
            return chances
        share = fitted - _SHARE_BIAS


def _fit_chains(
    batch: DocumentBatch, evidence: WordEvidence, settings: Settings
) -> tuple[Floats32, Floats32]:
    """Each cell's chance of a link in its context, and its evidence."""
    moves = np.tile(initial_moves(), (len(batch.chains.lengths), 3, 1))
    share = settings.share
    log_ratios, supported = _log_ratios(batch, evidence, share, settings.term_correlation)
    for done in range(_EM_ROUNDS):
        posterior = batch.chains.infer(np.exp(log_ratios), moves)
        moves = batch.chains.refit_moves(posterior)
        if done in _SHARE_ROUNDS:
            fitted = evidence.fit_share(batch.sources, batch.targets, posterior.linked, settings.share)
            fitted = max(settings.share, fitted - _SHARE_BIAS)
            if fitted != share:
                share = fitted
                log_ratios, supported = _log_ratios(batch, evidence, share, settings.term_correlation)
    # Where a chain tends to come back to the target that it left, as a speaker does to the slide on
    # screen, the segments in between belong to that target too.
    returning = np.minimum(1, settings.max_pause * moves[:, WAITING, STAY]).astype(np.float32)
    chances = posterior.linked + posterior.waiting * returning[batch.chain]
    # Context alone may link a segment, but only in a chain that has many links with shared words,
    # and only if the segment is on the group's subject.
    supported_links = np.bincount(batch.chain, posterior.linked * supported)
    trust = (supported_links / (supported_links + settings.links_for_trust)).astype(np.float32)
    chances *= np.where(supported, 1, trust[batch.chain] * evidence.on_topic[batch.sources])
    chances *= batch.sources != batch.targets
    chances *= evidence.has_text[batch.sources] & evidence.has_text[batch.targets]
    return np.minimum(chances, 1), log_ratios


def _log_ratios(
    batch: DocumentBatch, evidence: WordEvidence, share: float, term_correlation: float
) -> tuple[Floats32, Flags]:
    """Each cell's evidence, and whether its own words support a link."""
    log_ratios = evidence.log_ratios(batch.sources, batch.targets, share)
    supported = log_ratios > 0
    # The terms of a segment come in phrases, so n of them count for less than n independent ones.
    log_ratios /= (1 + term_correlation * evidence.lengths).astype(np.float32)[batch.sources]
    itself = batch.sources == batch.targets
    log_ratios[itself] = 0
    # A target that suits every source, such as an outline, says little about any one of them.
    chains = batch.chains
    target_bias = np.bincount(batch.state, log_ratios) / (chains.lengths[chains.chain] + 5)
    target_bias -= (np.bincount(chains.chain, target_bias) / chains.widths)[chains.chain]
    log_ratios -= target_bias.astype(np.float32)[batch.state] * (evidence.lengths > 0)[batch.sources]
    log_ratios[itself] = -np.inf
    return np.clip(log_ratios, -12, 15, out=log_ratios), supported & (log_ratios > 0)
