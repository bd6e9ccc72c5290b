"""A hidden Markov model of one document read against another, for many such chains at once.

At each source segment, a chain is linked to one target segment, or idle and remembering the last one.
It then idles, steps to a nearby target, or leaps to any. The chance of each move is fitted, so order
counts only where the documents show it: with nothing but leaps, every segment is judged alone.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alignment_engine.arrays import Floats, Floats32, Integers

_BACK, _AHEAD = 3, 5
STEPS = np.arange(-_BACK, _AHEAD + 1)
# A table of moves is indexed [chain, state, move]. The moves are the STEPS, then these two.
LEAP, IDLE = len(STEPS), len(STEPS) + 1
STAY = _BACK
MOVES = len(STEPS) + 2
# The states: linked to a target segment, idle at one, or at the start, just before the first one.
LINKED, WAITING, START = 0, 1, 2

_PEER_WEIGHT = 20  # the moves of similar chains count as this many of a chain's own


def initial_moves() -> Floats:
    """Before fitting, idling, stepping and leaping are about equally likely."""
    moves = np.empty(MOVES)
    moves[:LEAP] = 0.5 ** np.abs(STEPS - 0.5)
    moves[:LEAP] *= 0.3 / moves[:LEAP].sum()
    moves[LEAP], moves[IDLE] = 0.3, 0.4
    return moves


@dataclass(frozen=True)
class Posterior:
    linked: Floats32  # per cell: the chance that its source segment is linked to its target segment
    waiting: Floats32  # per cell: the chance that its source segment is idle at its target segment
    made: Floats  # how often each move was made
    offered: Floats  # how often it could have been, as it stays inside the target


class Chains:
    """Chains laid side by side, longest source first, so that one array operation advances them all.

    A cell is a source segment with a target segment. Cells are ordered by step, then chain, then target.
    """

    def __init__(self, lengths: Integers, widths: Integers) -> None:
        self.lengths, self.widths = lengths, widths
        self.edges = np.concatenate([[0], np.cumsum(widths)])
        self.chain = np.repeat(np.arange(len(widths)), widths)
        self.position = np.arange(self.edges[-1]) - self.edges[self.chain]
        self.running = np.searchsorted(-lengths, -np.arange(lengths[0]))
        self.offsets = np.concatenate([[0], np.cumsum(self.edges[self.running])])

    def refit_moves(self, posterior: Posterior) -> Floats:
        """Estimate each chain's moves, smoothed with the chains whose documents have similar proportions."""
        shapes = np.sign(np.round(np.log2(self.lengths / self.widths) / 2))
        moves = np.empty_like(posterior.made)
        for shape in np.unique(shapes):
            made, offered = posterior.made[shapes == shape], posterior.offered[shapes == shape]
            shared = (made.sum(axis=0) + 2 * initial_moves()) / (offered.sum(axis=0) + 2)
            shared /= shared.sum(axis=1, keepdims=True)
            moves[shapes == shape] = (made + _PEER_WEIGHT * shared) / (offered + _PEER_WEIGHT) + 1e-5
        return np.asarray(moves / moves.sum(axis=2, keepdims=True))

    def infer(self, ratios: Floats32, moves: Floats, ahead: Floats32 | None = None) -> Posterior:
        """Forward-backward. `ratios` says, per cell, how much likelier the source's text is if linked.

        `ahead`, indexed [state, cell], is filled with how well each state explains the later sources.
        """
        size, starts = len(self.chain), self.edges[:-1]
        landing = self.position + STEPS[:, None]
        possible = np.ones((MOVES, size), dtype=bool)
        possible[:LEAP] = (landing >= 0) & (landing < self.widths[self.chain])
        chances = np.ascontiguousarray(moves[:, :START].T, dtype=np.float32).take(self.chain, axis=2)
        chances *= possible[:, None]
        chances /= chances.sum(axis=0)
        stepping, leaping, idling = chances[:LEAP], chances[LEAP], chances[IDLE]
        spread = (1 / self.widths).astype(np.float32)

        can_open = np.ones((len(starts), MOVES), dtype=bool)
        can_open[:, :LEAP] = (STEPS > 0) & (self.widths[:, None] >= STEPS)
        opening = moves[:, START] * can_open
        opening /= opening.sum(axis=1, keepdims=True)
        first_move = np.minimum(self.position + 1 + _BACK, LEAP)
        open_step = np.where(first_move < LEAP, opening[self.chain, first_move], 0)
        open_leap = (opening[:, LEAP] * spread)[self.chain]
        open_idle = np.where(self.position == 0, opening[self.chain, IDLE], 0)

        # Two views of one buffer, so that row i of `arriving` is row i of `leaving` shifted by STEPS[i].
        margin = len(STEPS)
        buffer = np.zeros(margin * (size + margin + 1) + margin, dtype=np.float32)
        leaving = buffer[: margin * (size + margin + 1)].reshape(margin, -1)[:, :size]
        arriving = buffer[: margin * (size + margin)].reshape(margin, -1)[:, _BACK : _BACK + size]

        beliefs = np.empty((2, len(ratios)), dtype=np.float32)
        scales = []
        for time, running in enumerate(self.running):
            cells, n = slice(*self.offsets[time : time + 2]), self.edges[running]
            now, heads, widths = beliefs[:, cells], starts[:running], self.widths[:running]
            if time == 0:
                now[:] = open_step + open_leap, open_idle
            else:
                before = beliefs[:, self.offsets[time - 1] :][:, :n]
                np.einsum("msj,sj->mj", stepping[:, :, :n], before, out=leaving[:, :n])
                leaving[:, n : n + margin] = 0
                leaps = np.add.reduceat(np.einsum("sj,sj->j", leaping[:, :n], before), heads)
                now[LINKED] = arriving[:, :n].sum(axis=0) + (leaps * spread[:running]).repeat(widths)
                now[WAITING] = np.einsum("sj,sj->j", idling[:, :n], before)
            now[LINKED] *= ratios[cells]
            scales.append(1 / np.add.reduceat(now[LINKED] + now[WAITING], heads))
            now *= scales[-1].repeat(widths)
            np.maximum(now, 1e-20, out=now)  # subnormal numbers are many times slower

        future = np.ones((2, size), dtype=np.float32)
        made = np.zeros_like(chances)
        padded = np.zeros(size + margin - 1, dtype=np.float32)
        reachable = sliding_window_view(padded, size)
        backward = np.empty((MOVES, size), dtype=np.float32)
        for time in range(len(self.running) - 1, -1, -1):
            running = self.running[time]
            cells, n = slice(*self.offsets[time : time + 2]), self.edges[running]
            beliefs[:, cells] *= future[:, :n]
            if ahead is not None:
                ahead[:, cells] = future[:, :n]
            if time == 0:
                break
            heads, widths = starts[:running], self.widths[:running]
            scale = scales[time].repeat(widths)
            linking = padded[_BACK : _BACK + n] = future[LINKED, :n] * ratios[cells] * scale
            backward[:LEAP, :n] = reachable[:, :n]
            backward[LEAP, :n] = (np.add.reduceat(linking, heads) * spread[:running]).repeat(widths)
            backward[IDLE, :n] = future[WAITING, :n] * scale
            made[:, :, :n] += backward[:, None, :n] * beliefs[:, self.offsets[time - 1] :][:, :n]
            np.einsum("msj,mj->sj", chances[:, :, :n], backward[:, :n], out=future[:, :n])
        made *= chances

        counts, offered = np.zeros_like(moves), np.zeros_like(moves)
        counts[:, :START] = np.add.reduceat(made, starts, axis=2).T
        # Dividing by the share of moves that were possible makes made / offered the improving update.
        room = np.einsum("jsm,mj->sj", moves[self.chain, :START], possible)
        offered[:, :START] = np.add.reduceat(possible[:, None] * (made.sum(axis=0) / room), starts, axis=2).T
        stepped = beliefs[LINKED, :size] * open_step / (open_step + open_leap)
        np.add.at(counts[:, START], (self.chain, first_move), stepped)
        counts[:, START, LEAP] = np.add.reduceat(beliefs[LINKED, :size] - stepped, starts)
        counts[:, START, IDLE] = np.add.reduceat(beliefs[WAITING, :size], starts)
        offered[:, START] = can_open / (moves[:, START] * can_open).sum(axis=1, keepdims=True)
        return Posterior(beliefs[LINKED], beliefs[WAITING], counts, offered)
