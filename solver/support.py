"""From one optimal basis to every column that some optimum uses."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, lengths
from ..geometry.progress import Tick
from .bases import row_lengths
from .certify import Verdict
from .frame import Frame
from .ties import spread_over_ties

_REFIT_ABOVE = 8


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
    bases = verdict.bases
    parts = verdict.weights * frame.sizes.take(bases.targets)
    coefficients = parts / frame.sizes.take(bases.columns)
    contributions = coefficients * frame.true_sizes.take(bases.columns, mode="wrap")
    errors = frame.errors.take(bases.targets)
    total_errors = errors + np.add.reduce(coefficients * frame.errors.take(bases.columns, mode="wrap"))
    if frame.level.detected:
        # Between subspaces that lie close together, making up a small error takes a larger contribution.
        # What rounding limits is the part of it that the other neighbours could not supply.
        heights = parts / row_lengths(bases.inverses * frame.stretch[:, None])
        small = (contributions <= frame.amplification * total_errors) & (heights <= total_errors)
    else:
        small = contributions <= errors
    small |= verdict.weights <= verdict.zero_level
    if not small.any():
        return verdict.weights
    # Even a point as short as its rounding error keeps a neighbour.
    small &= contributions < np.maximum.reduce(contributions) * (1 - 1e-9)
    weights = np.where(small, 0.0, verdict.weights)
    # In a nearly singular basis those can be sizeable. Their part then goes to the columns that remain.
    sizeable = small & (np.abs(contributions) > _REFIT_ABOVE * total_errors)
    for owner in np.logical_or.reduce(sizeable).nonzero()[0]:
        matrix = frame.directions(bases.columns[:, owner]) / frame.stretch[:, None]
        allowed = 2 * total_errors[owner] / frame.sizes[bases.targets[owner]]
        weights[:, owner] = _refitted(matrix, verdict.weights[:, owner], small[:, owner], allowed)
    return weights


def _refitted(matrix: Floats, weights: Floats, spare: Mask, allowed: float) -> Floats:
    """Weights with the same sum of columns, to within `allowed`, that leave out most of the `spare` ones."""
    goal, used = matrix @ weights, ~spare
    # Columns that could each be spared alone may not all be spared together.
    for heaviest in sorted(spare.nonzero()[0], key=lambda slot: -weights[slot]):
        fit = np.zeros(len(weights))
        fit[used] = np.maximum(np.linalg.lstsq(matrix[:, used], goal)[0], 0)
        if lengths(matrix @ fit - goal) <= allowed:
            return fit
        used[heaviest] = True
    return np.maximum(weights, 0)
