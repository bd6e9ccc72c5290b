"""How many aligned pairs lie in the strata of an audit, given that yield tends to fall with rank.

Weighting each hit by its chance of selection is unbiased but wild: one hit among millions of unlikely pairs
moves it far, and no hit there suggests a certainty that the sample does not have. So the log-odds of a
stratum's yield are taken as a chain that steps down from the stratum before, at an unknown pace and with
noise. On a grid, the chain's posterior is exact and can be sampled directly.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, ndtri

from alignment_engine.ranking.layout import Ints

Grid = NDArray[np.float64]

_LOG_ODDS = np.arange(-26, 6, 0.125)
# The fall in log-odds per unit of depth, and its prior weight. At 0 the order is no better than chance.
_PACES = {0.0: 0.03, 0.5: 0.15, 1.0: 0.35, 1.5: 0.3, 2.0: 0.12, 3.0: 0.05}
_NOISE = 0.7
# Where the order is nearly perfect, yield drops from all to nothing within a stratum or two.
_CLIFF_CHANCE = 0.02
_CLIFF_FALL = 5.0
_SAMPLES = 4000


def draw_missed(sizes: Ints, draws: Ints, hits: Ints) -> Ints:
    """Posterior samples of the aligned pairs in all strata. The same counts give the same samples."""
    if (draws == sizes).all():
        return np.array([hits.sum()])
    random = np.random.default_rng(0)
    log_likelihood = np.outer(hits, log_expit(_LOG_ODDS)) + np.outer(draws - hits, log_expit(-_LOG_ODDS))
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    # Depth is the normal score of rank: were scores normal, log-odds would fall in a straight line along it.
    spans = 2 * np.diff(ndtri((np.cumsum(sizes) - sizes / 2) / sizes.sum()))
    chains = [_filter(likelihood, spans, pace) for pace in _PACES]
    evidence = np.array([chain[0] for chain in chains]) + np.log(list(_PACES.values()))
    shares = np.exp(evidence - evidence.max())
    counts = random.multinomial(_SAMPLES, shares / shares.sum())
    states = np.hstack(
        [_sample(*chain[1:], count, random) for chain, count in zip(chains, counts, strict=True)]
    )
    return hits.sum() + random.binomial((sizes - draws)[:, None], expit(_LOG_ODDS[states])).sum(axis=0)


def _filter(likelihood: Grid, spans: Grid, pace: float) -> tuple[float, list[Grid], list[Grid]]:
    """The log evidence for one pace, each stratum's belief given those above it, and the steps between."""
    chance = expit(_LOG_ODDS)
    belief = np.sqrt(chance * (1 - chance))  # Jeffreys' prior
    evidence, beliefs, steps = 0.0, [], []
    for stratum, row in enumerate(likelihood):
        if stratum:
            steps.append(_step(spans[stratum - 1], pace))
            belief = belief @ steps[-1]
        belief = belief * row
        evidence += np.log(belief.sum())
        belief = belief / belief.sum()
        beliefs.append(belief)
    return evidence, beliefs, steps


def _step(span: float, pace: float) -> Grid:
    """The chance of each next state (columns) given the one before (rows)."""
    rise = _LOG_ODDS - np.maximum(_LOG_ODDS - pace * span, _LOG_ODDS[0])[:, None]
    smooth = np.exp(-(rise**2) / (2 * _NOISE**2 * span)) + 1e-200
    cliff = np.exp(rise / _CLIFF_FALL) * (rise <= 0)
    smooth, cliff = (part / part.sum(axis=1, keepdims=True) for part in (smooth, cliff))
    return (1 - _CLIFF_CHANCE) * smooth + _CLIFF_CHANCE * cliff


def _sample(beliefs: list[Grid], steps: list[Grid], count: int, random: np.random.Generator) -> Ints:
    """Paths through the grid, drawn from the last stratum back to the first: strata x count."""
    states = [random.choice(len(_LOG_ODDS), count, p=beliefs[-1])]
    for belief, step in zip(beliefs[-2::-1], steps[::-1], strict=True):
        # Row r is shifted to run from r to r + 1, so one search serves every path.
        cumulative = np.cumsum(step.T * belief, axis=1)
        ladder = cumulative / cumulative[:, -1:] + np.arange(len(belief))[:, None]
        states.append(np.searchsorted(ladder.ravel(), states[-1] + random.random(count)) % len(belief))
    return np.array(states[::-1])
