"""How many aligned pairs lie in the strata of an audit, given that their share (the yield) falls with rank.

Weighting each hit by its chance of selection is unbiased but varies widely: one hit among millions of
unlikely pairs moves it far, and no hit there suggests a certainty that the sample does not have. So the
log-odds of a stratum's yield are taken as a chain that steps down from the stratum before, at an unknown
slope and with noise. On a grid, the chain's posterior is exact and can be sampled directly.
"""

import numpy as np
from scipy.special import expit, log_expit, ndtri

from alignment_engine.arrays import Floats, Integers

_LOG_ODDS = np.arange(-26, 6, 0.125)
# The fall in log-odds per unit of depth, and its prior weight. At 0 the order is no better than chance.
_SLOPES = {0.0: 0.03, 0.5: 0.15, 1.0: 0.35, 1.5: 0.3, 2.0: 0.12, 3.0: 0.05}
_NOISE = 0.7
# Where the order is nearly perfect, the yield drops from all to nothing within a stratum or two.
_DROP_CHANCE = 0.02
_DROP_SIZE = 5.0
_SAMPLES = 4000


def sample_missed(sizes: Integers, draws: Integers, hits: Integers) -> Integers:
    """Posterior samples of the aligned pairs in all strata. The same counts give the same samples."""
    if (draws == sizes).all():
        return np.array([hits.sum()])
    rng = np.random.default_rng(0)
    log_likelihood = np.outer(hits, log_expit(_LOG_ODDS)) + np.outer(draws - hits, log_expit(-_LOG_ODDS))
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    # Depth is the normal score of rank: were scores normal, log-odds would fall in a straight line along it.
    spans = 2 * np.diff(ndtri((np.cumsum(sizes) - sizes / 2) / sizes.sum()))
    chains = [_forward_filter(likelihood, spans, slope) for slope in _SLOPES]
    evidence = np.array([chain[0] for chain in chains]) + np.log(list(_SLOPES.values()))
    shares = np.exp(evidence - evidence.max())
    counts = rng.multinomial(_SAMPLES, shares / shares.sum())
    states = np.hstack([_sample_paths(*chain[1:], n, rng) for chain, n in zip(chains, counts, strict=True)])
    return hits.sum() + rng.binomial((sizes - draws)[:, None], expit(_LOG_ODDS[states])).sum(axis=0)


def _forward_filter(
    likelihood: Floats, spans: Floats, slope: float
) -> tuple[float, list[Floats], list[Floats]]:
    """The log evidence for one slope, each stratum's belief given those above it, and the steps between."""
    chance = expit(_LOG_ODDS)
    belief = np.sqrt(chance * (1 - chance))  # Jeffreys' prior
    evidence, beliefs, steps = 0.0, [], []
    for stratum, row in enumerate(likelihood):
        if stratum:
            steps.append(_transitions(spans[stratum - 1], slope))
            belief = belief @ steps[-1]
        belief = belief * row
        evidence += np.log(belief.sum())
        belief = belief / belief.sum()
        beliefs.append(belief)
    return evidence, beliefs, steps


def _transitions(span: float, slope: float) -> Floats:
    """The chance of each next state (columns) given the one before (rows)."""
    rise = _LOG_ODDS - np.maximum(_LOG_ODDS - slope * span, _LOG_ODDS[0])[:, None]
    smooth = np.exp(-(rise**2) / (2 * _NOISE**2 * span)) + 1e-200
    drop = np.exp(rise / _DROP_SIZE) * (rise <= 0)
    smooth, drop = (part / part.sum(axis=1, keepdims=True) for part in (smooth, drop))
    return (1 - _DROP_CHANCE) * smooth + _DROP_CHANCE * drop


def _sample_paths(
    beliefs: list[Floats], steps: list[Floats], count: int, rng: np.random.Generator
) -> Integers:
    """Paths through the grid, drawn from the last stratum back to the first: strata x count."""
    states = [rng.choice(len(_LOG_ODDS), count, p=beliefs[-1])]
    for belief, step in zip(beliefs[-2::-1], steps[::-1], strict=True):
        # Row r is shifted to run from r to r + 1, so one search serves every path.
        cumulative = np.cumsum(step.T * belief, axis=1)
        shifted = cumulative / cumulative[:, -1:] + np.arange(len(belief))[:, None]
        states.append(np.searchsorted(shifted.ravel(), states[-1] + rng.random(count)) % len(belief))
    return np.array(states[::-1])
