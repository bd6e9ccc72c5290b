from itertools import product

import numpy as np
import pytest

from alignment_engine.aligners.chains import IDLE, LEAP, LINKED, MOVES, START, STEPS, WAITING, Chains


def enumerate_paths(ratios, moves):
    """The posterior and the expected moves, from every path spelled out."""
    length, width = ratios.shape

    def next_moves(state, position):
        ways = [(m, LINKED, position + d, 1) for m, d in enumerate(STEPS) if 0 <= position + d < width]
        ways += [(LEAP, LINKED, target, 1 / width) for target in range(width)]
        ways.append((IDLE, WAITING, max(position, 0), 1))
        total = sum(moves[state, move] * share for move, _, _, share in ways)
        return [(move, to, at, moves[state, move] * share / total) for move, to, at, share in ways]

    paths = [([(None, START, -1)], 1.0)]
    for time in range(length):
        paths = [
            ([*path, (move, to, at)], weight * chance * (ratios[time, at] if to == LINKED else 1))
            for path, weight in paths
            for move, to, at, chance in next_moves(*path[-1][1:])
        ]
    beliefs, made = np.zeros((2, length, width)), np.zeros((3, MOVES))
    for (path, weight), time in product(paths, range(length)):
        move, state, position = path[time + 1]
        beliefs[state, time, position] += weight
        made[path[time][1], move] += weight
    total = sum(weight for _, weight in paths)
    return beliefs / total, made / total


@pytest.mark.parametrize("seed", range(3))
def test_forward_backward_equals_summing_over_every_path(seed):
    rng = np.random.default_rng(seed)
    lengths, widths = np.array([4, 3, 3, 2, 1]), np.array([2, 8, 1, 11, 3])
    chains = Chains(lengths, widths)
    ratios = rng.lognormal(0, 2, chains.offsets[-1]).astype(np.float32)
    moves = rng.dirichlet(np.ones(MOVES), (len(lengths), 3))
    posterior = chains.infer(ratios, moves)
    for chain, (length, width) in enumerate(zip(lengths, widths, strict=True)):
        cells = chains.offsets[:length, None] + chains.edges[chain] + np.arange(width)
        beliefs, made = enumerate_paths(ratios[cells].astype(float), moves[chain])
        assert posterior.linked[cells] == pytest.approx(beliefs[LINKED], abs=1e-5)
        assert posterior.waiting[cells] == pytest.approx(beliefs[WAITING], abs=1e-5)
        assert posterior.made[chain] == pytest.approx(made, abs=1e-5)
