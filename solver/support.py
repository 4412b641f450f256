"""From one optimal basis to every column that some optimum uses."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, lengths
from .bases import Tick, row_lengths
from .certify import Verdict
from .frame import Frame
from .ties import spread_over_ties


@dataclass(frozen=True, eq=False)
class Supports:
    """For each target, an optimum with the widest support. `members` lists the supports in turn, sorted."""

    members: Indices
    coefficients: Floats
    degrees: Indices  # (m,)
    l1_norms: Floats  # (m,)
    ties: Mask  # (m,)
    face_ranks: Indices  # (m,): the dimension that each support spans


def widest_supports(frame: Frame, verdict: Verdict, tick: Tick) -> Supports:
    bases = verdict.bases
    weights = _significant_weights(frame, verdict)
    if verdict.owners.size:
        weights, shares, ties, face_ranks = spread_over_ties(frame, verdict, weights, tick)
    else:
        ties, face_ranks = np.zeros(len(bases.targets), dtype=np.bool_), np.add.reduce(weights > 0)
    owners, slots = weights.T.nonzero()
    columns, amounts = bases.columns[slots, owners], weights[slots, owners]
    if verdict.owners.size:
        used = shares > 0
        columns = np.concatenate([columns, verdict.rivals[used]])
        amounts = np.concatenate([amounts, shares[used]])
        owners = np.concatenate([owners, verdict.owners[used]])
    amounts *= frame.sizes.take(bases.targets).take(owners) / frame.sizes.take(columns)
    negated, members = np.divmod(columns, len(frame.members))
    order = (owners * len(frame.members) + members).argsort(kind="stable")
    coefficients = np.where(negated, -amounts, amounts).take(order)
    degrees, l1_norms = np.bincount(owners), np.bincount(owners, amounts).astype(np.float64)
    return Supports(members.take(order), coefficients, degrees, l1_norms, ties, face_ranks)


def _significant_weights(frame: Frame, verdict: Verdict) -> Floats:
    """The basic weights (r, m), with zeros for those that arithmetic or rounding explains."""
    columns, targets = verdict.bases.columns, verdict.bases.targets
    weights = verdict.weights * frame.sizes.take(targets)
    coefficients = weights / frame.sizes.take(columns)
    contributions = coefficients * frame.true_sizes.take(columns, mode="wrap")
    errors = frame.errors.take(targets)
    if frame.level.detected:
        errors = errors + (coefficients * frame.errors.take(columns, mode="wrap")).sum(axis=0)
        # Between subspaces that lie close together, making up a small error takes a larger contribution.
        # What rounding limits is the part of it that the other neighbours could not supply.
        heights = weights / row_lengths(np.linalg.qr(frame.transform, mode="r") @ verdict.bases.inverses)
        small = (contributions <= frame.amplification * errors) & (heights <= errors)
    else:
        small = contributions <= errors
    small |= verdict.weights <= verdict.zero_level
    if not small.any():
        return verdict.weights
    # Even a point as short as its rounding error keeps a neighbour.
    small &= contributions < np.maximum.reduce(contributions) * (1 - 1e-9)
    weights = np.where(small, 0.0, verdict.weights)
    _refit(frame, verdict, weights, small)
    return weights


def _refit(frame: Frame, verdict: Verdict, weights: Floats, zero: Mask) -> None:
    """In a nearly singular basis an error can be a sizeable weight. Hand it to the columns that remain."""
    sizes = np.abs(verdict.weights)
    doubtful = zero & (sizes > 1e-11) & (sizes <= verdict.zero_level)
    for owner in np.logical_or.reduce(doubtful).nonzero()[0]:
        matrix = frame.directions(verdict.bases.columns[:, owner])
        goal = matrix @ np.where(zero & ~doubtful, 0, verdict.weights)[:, owner]
        # Columns that could each be spared alone may not all be spared together.
        spare = sorted(doubtful[:, owner].nonzero()[0], key=verdict.weights[:, owner].__getitem__)
        while spare:
            used = ~zero[:, owner]
            fit = np.maximum(np.linalg.lstsq(matrix[:, used], goal)[0], 0)
            if lengths(matrix[:, used] @ fit - goal) <= 10 * frame.precision * (1 + fit.sum()):
                weights[used, owner] = fit
                break
            slot = spare.pop()
            zero[slot, owner], weights[slot, owner] = False, max(verdict.weights[slot, owner], 0)
