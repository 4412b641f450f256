"""From one optimal basis to every column that some optimum uses."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, lengths, unit
from .bases import Tick, apply, row_lengths
from .certify import Verdict
from .frame import Frame


@dataclass(frozen=True, eq=False)
class Supports:
    """For each target, an optimum with the widest support, as unsorted triplets."""

    owners: Indices  # positions in the batch
    members: Indices
    coefficients: Floats
    ties: Mask  # (m,)
    face_ranks: Indices  # (m,): the dimension that each support spans


def widest_supports(frame: Frame, verdict: Verdict, tick: Tick) -> Supports:
    bases, count = verdict.bases, len(verdict.optimal)
    zero = _negligible(frame, verdict)
    weights = np.where(zero, 0.0, verdict.weights)
    _refit(frame, verdict, weights, zero)
    face_ranks = len(zero) - np.add.reduce(zero)
    ties = np.zeros(count, dtype=np.bool_)
    slots, owners = weights.nonzero()
    columns, amounts = bases.columns[slots, owners], weights[slots, owners]

    if verdict.owners.size:
        vectors = frame.directions(verdict.rivals)
        shares, freed, gained = _usable_shares(frame, verdict, zero, vectors, tick)
        face_ranks += gained
        ties = np.bincount(verdict.owners, shares, count) > 0
        # Go halfway along the direction that brings in all the usable columns at once.
        totals = np.array([np.bincount(verdict.owners, shares * axis, count) for axis in vectors], np.float64)
        change = np.where(zero, -freed, apply(bases.inverses, totals))
        speeds = (change / np.where(zero, 1.0, weights)).max(axis=0)
        steps = ties * 0.5 / np.maximum(speeds, 1e-3)
        weights -= steps * change
        slots, owners = weights.nonzero()
        used = shares > 0
        columns = np.concatenate([bases.columns[slots, owners], verdict.rivals[used]])
        amounts = np.concatenate([weights[slots, owners], (shares * steps.take(verdict.owners))[used]])
        owners = np.concatenate([owners, verdict.owners[used]])

    amounts *= frame.sizes.take(bases.targets).take(owners) / frame.sizes.take(columns)
    negated = columns >= len(frame.members)
    members = columns - negated * len(frame.members)
    return Supports(owners, members, np.where(negated, -amounts, amounts), ties, face_ranks)


def _negligible(frame: Frame, verdict: Verdict) -> Mask:
    """The basic weights (r, m) that arithmetic or rounding explains."""
    columns, targets = verdict.bases.columns, verdict.bases.targets
    weights = verdict.weights * frame.sizes.take(targets)
    coefficients = weights / frame.sizes.take(columns)
    contributions = coefficients * frame.true_sizes.take(columns, mode="wrap")
    errors = frame.errors.take(targets)
    if frame.rounding.detected:
        errors = errors + (coefficients * frame.errors.take(columns, mode="wrap")).sum(axis=0)
        # Between subspaces that lie close together, making up a small error takes a larger contribution.
        # What rounding limits is the part of it that the other neighbours could not supply.
        heights = weights / row_lengths(np.linalg.qr(frame.transform, mode="r") @ verdict.bases.inverses)
        small = (contributions <= frame.amplification * errors) & (heights <= errors)
    else:
        small = contributions <= errors
    small |= verdict.weights <= verdict.zero_level
    # Even a point as short as its rounding error keeps a neighbour.
    negligible: Mask = small & (contributions < np.maximum.reduce(contributions) * (1 - 1e-9))
    return negligible


def _refit(frame: Frame, verdict: Verdict, weights: Floats, zero: Mask) -> None:
    """In a nearly singular basis an error can be a sizeable weight. Hand it to the columns that remain."""
    sizes = np.abs(verdict.weights)
    doubtful = zero & (sizes > 1e-11) & (sizes <= verdict.zero_level)
    for owner in np.logical_or.reduce(doubtful).nonzero()[0]:
        matrix = frame.directions(verdict.bases.columns[:, owner])
        goal = matrix @ np.where(zero & ~doubtful, 0, verdict.weights)[:, owner]
        # Columns that could each be spared alone may not all be spared together.
        spare = sorted(doubtful[:, owner].nonzero()[0], key=verdict.weights[:, owner].__getitem__)
        while True:
            used = ~zero[:, owner]
            fit = np.linalg.lstsq(matrix[:, used], goal)[0]
            if not spare or lengths(matrix[:, used] @ fit - goal) <= 10 * frame.precision * (1 + fit.sum()):
                break
            zero[spare.pop(), owner] = False
        weights[used, owner] = np.maximum(fit, 0)
        zero[:, owner] = weights[:, owner] == 0


def _usable_shares(
    frame: Frame, verdict: Verdict, zero: Mask, vectors: Floats, tick: Tick
) -> tuple[Floats, Floats, Indices]:
    """Amounts of the rivals, as many as possible positive, that push no zero weight below zero.

    Also how fast each zero weight then rises (r, m), and how many dimensions each support gains.
    """
    count = zero.shape[1]
    shares = np.ones(len(verdict.owners))
    freed = np.zeros(zero.shape)
    gained = np.zeros(count, dtype=np.intp)
    starts = np.searchsorted(verdict.owners, np.arange(count + 1))
    for owner in np.flatnonzero(zero.any(axis=0) & (starts[1:] > starts[:-1])):
        tick()
        own = slice(starts[owner], starts[owner + 1])
        normals = verdict.bases.inverses[zero[:, owner], :, owner]
        scales = lengths(normals)
        heights = vectors[:, own].T @ (normals.T / scales)
        heights[np.abs(heights) <= 30 * lengths(normals * frame.blur) / scales] = 0
        offsets = np.vstack([np.eye(len(normals)), heights])
        balance = _widest_balance(offsets)
        freed[zero[:, owner], owner] = balance[: len(normals)] * scales
        shares[own] = balance[len(normals) :]
        used = unit(offsets[balance > 0])
        gained[owner] = np.linalg.matrix_rank(used, tol=1e-8) if used.any() else 0
    return shares, freed, gained


def _widest_balance(vectors: Floats) -> Floats:
    """Weights ≥ 0, as many as possible positive, with which the rows sum to zero."""
    from scipy.optimize import nnls

    sizes = lengths(vectors)
    weights: Floats = (sizes == 0).astype(np.float64)
    (live,) = sizes.nonzero()
    while live.size:
        directions = vectors[live] / sizes[live, None]
        extra, _ = nnls(directions.T, -directions.sum(axis=0), maxiter=30 * len(live))
        # What cannot be cancelled is the normal of a plane with no row behind it. Rows in front are unusable.
        ahead = directions @ ((1 + extra) @ directions) > 1e-11 * (1 + extra).sum()
        if not ahead.any():
            weights[live] = (1 + extra) / sizes[live]
            break
        live = live[~ahead]
    return weights
