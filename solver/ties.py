"""Several optima: which of the columns on a facet can take part, and one optimum that uses them all."""

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, lengths
from ..geometry.progress import Tick
from .bases import apply
from .certify import Verdict
from .frame import Frame

_MOST_ROUNDS = 8


def spread_over_ties(
    frame: Frame, verdict: Verdict, weights: Floats, tick: Tick
) -> tuple[Floats, Floats, Mask, Indices]:
    """New weights for the basic columns and for the rivals, which targets tie, and their supports' ranks."""
    count = weights.shape[1]
    vectors = frame.directions(verdict.rivals)
    used = weights > 0
    face_ranks = np.add.reduce(used)
    # Where the ray passes through the inside of its basis, some of every rival can replace part of the basis.
    shares = np.ones(len(verdict.rivals))
    starts = verdict.owners.searchsorted(np.arange(count + 1))
    (contested,) = (starts[1:] > starts[:-1]).nonzero()
    totals = np.zeros(weights.shape)
    totals[:, contested] = np.add.reduceat(vectors, starts.take(contested), axis=1)
    replaced = apply(verdict.bases.inverses, totals)
    ties = np.zeros(count, dtype=np.bool_)
    ties[contested] = True

    # Otherwise a column can take part only with others that cancel what it has outside the support's span.
    for owner in contested[face_ranks.take(contested) < len(weights)]:
        tick()
        own, support = slice(starts[owner], starts[owner + 1]), used[:, owner]
        basis = frame.directions(verdict.bases.columns[:, owner])
        others = np.concatenate([basis[:, ~support], vectors[:, own]], axis=1)
        axes, values, turn = np.linalg.svd(basis[:, support])
        inside, outside = axes[:, : len(values)], axes[:, len(values) :]
        offsets = others.T @ outside
        leverage = 1 + np.abs(others.T @ inside) @ (1 / values)
        noise = 2 * leverage * lengths(outside.T * frame.blur).max()
        amounts, gained = _widest_balance(offsets, noise)
        replaced[support, owner] = (others @ amounts) @ inside / values @ turn
        replaced[~support, owner], shares[own] = -amounts[: outside.shape[1]], amounts[outside.shape[1] :]
        ties[owner] = amounts.any()
        face_ranks[owner] += gained

    # Go half the way that the basic weights allow.
    steps = ties * 0.5 / np.maximum(np.maximum.reduce(replaced * used / (weights + ~used)), 1e-3)
    return weights - steps * replaced, shares * steps.take(verdict.owners), ties, face_ranks


def _widest_balance(vectors: Floats, noise: Floats) -> tuple[Floats, int]:
    """Weights ≥ 0, as many as possible positive, with which the rows sum to zero; and those rows' rank.

    Each row is known to within its `noise`.
    """
    sizes = lengths(vectors)
    weights: Floats = (sizes <= noise).astype(np.float64)
    (live,) = (sizes > noise).nonzero()
    while live.size:
        directions, wobble = vectors[live] / sizes[live, None], noise[live] / sizes[live]
        amounts, leftover = np.ones(len(live)), np.add.reduce(directions)
        # What cannot be cancelled is the normal of a plane with no row behind it. Rows in front are unusable.
        # Among opposite or repeated rows scipy's solver can stop short of that, and then goes on from there.
        for _ in range(_MOST_ROUNDS):
            amounts += _cancelling(directions, wobble, leftover)
            leftover = amounts @ directions
            doubt = min(float(amounts @ wobble), 1e-4)
            heights = directions @ leftover / (1 + lengths(leftover))
            if heights.min() >= -doubt:
                break
        ahead = heights > doubt
        if not ahead.any():
            weights[live] = amounts / sizes[live]
            return weights, int(np.linalg.matrix_rank(directions, tol=max(doubt, 1e-8)))
        live = live[~ahead]
    return weights, 0


def _cancelling(directions: Floats, wobble: Floats, total: Floats) -> Floats:
    """Weights ≥ 0 for the unit rows that cancel as much of `total` as they can, without using `wobble`."""
    opposed = directions @ total < 0
    if len(total) == 1 or not opposed.any():
        # The usual cases need no solver, nor the time that it takes to import one.
        return np.where(opposed, abs(total[0]) / max(1, np.count_nonzero(opposed)), 0.0)
    from scipy.optimize import nnls

    # Huge weights on rows that cancel each other could make any vector out of their errors. So the rows are
    # chosen at a charge for each weight that exceeds such a gain, and then weighed free of it.
    charged, goal = np.vstack([directions.T, wobble]), -np.append(total, 1 + lengths(total))
    weights: Floats = nnls(charged, goal, maxiter=30 * len(directions))[0]
    if (chosen := weights > 0).any():
        weights[chosen] = nnls(directions[chosen].T, -total, maxiter=30 * len(directions))[0]
    return weights
