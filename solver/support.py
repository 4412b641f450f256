"""From one optimal vertex to every column that some optimum uses."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, dots, lengths, unit
from .certify import Vertices
from .frame import Frame
from .simplex import weigh


@dataclass(frozen=True, eq=False)
class Supports:
    """For each target, an optimum with the widest support, as unsorted triplets."""

    owners: Indices  # positions in the batch
    columns: Indices
    coefficients: Floats
    ties: Mask  # (m,)
    face_ranks: Indices  # (m,): the dimension that each support spans


def widest_supports(frame: Frame, vertices: Vertices, tick: Callable[[], None]) -> Supports:
    bases = vertices.bases
    count = len(bases.targets)
    signs = np.sign(bases.weights)
    zero = _negligible(frame, vertices)
    weights = np.where(zero, 0.0, vertices.weights)
    face_ranks = len(zero) - zero.sum(axis=0)
    ties = np.zeros(count, dtype=np.bool_)
    owners, columns, shares = vertices.tight_owners, vertices.tight_columns, np.empty(0)

    if owners.size:
        inverses = bases.inverses * signs[:, None]
        vectors = frame.directions(columns) * vertices.tight_signs[:, None]
        shares, freed, gained = _usable_shares(frame, inverses, zero, owners, vectors, tick)
        face_ranks += gained
        # Move halfway along the direction that brings in all the usable columns at once.
        totals = np.array([np.bincount(owners, shares * axis, count) for axis in vectors.T])
        change = np.where(zero, -freed, weigh(inverses, totals))
        speeds = (change / np.where(zero, 1.0, weights)).max(axis=0)
        ties = np.bincount(owners, shares, count) > 0
        steps = np.divide(0.5, speeds, out=np.zeros(count), where=ties)
        weights -= steps * change
        used = shares > 0
        shares = (shares * steps.take(owners) * vertices.tight_signs)[used]
        owners, columns = owners[used], columns[used]

    basic_owners, slots = (weights.T > 0).nonzero()
    owners = np.concatenate([basic_owners, owners])
    columns = np.concatenate([bases.columns[slots, basic_owners], columns])
    shares = np.concatenate([(weights * signs)[slots, basic_owners], shares])
    coefficients = shares * frame.sizes.take(bases.targets).take(owners) / frame.sizes.take(columns)
    return Supports(owners, columns, coefficients, ties, face_ranks)


def _negligible(frame: Frame, vertices: Vertices) -> Mask:
    """The basic weights (r, m) that arithmetic or rounding explains."""
    columns, targets, weights = vertices.bases.columns, vertices.bases.targets, vertices.weights
    amounts = weights * frame.sizes.take(targets) / frame.sizes.take(columns)
    contributions = amounts * frame.true_sizes.take(columns)
    errors = frame.errors.take(targets)
    if frame.rounding.detected:
        errors = errors + (amounts * frame.errors.take(columns)).sum(axis=0)
        # Between subspaces that lie close together, making up a small error takes a larger contribution.
        # What rounding limits is the part of it that the other neighbours could not supply.
        normals = np.einsum("dc,kcm->kmd", frame.transform, vertices.bases.inverses)
        heights = weights * frame.sizes.take(targets) / lengths(normals)
        small = (contributions <= frame.amplification * errors) & (heights <= errors)
    else:
        small = contributions <= errors
    small |= weights <= vertices.zero_level
    # Even a point as short as its rounding error keeps one neighbour.
    negligible: Mask = small & (contributions < contributions.max(axis=0) * (1 - 1e-9))
    return negligible


def _usable_shares(
    frame: Frame, inverses: Floats, zero: Mask, owners: Indices, vectors: Floats, tick: Callable[[], None]
) -> tuple[Floats, Floats, Indices]:
    """Amounts of the tight columns, as many as possible positive, that push no zero weight below zero.

    Also how fast each zero weight then rises (r, m), and how many dimensions each support gains.
    """
    count = zero.shape[1]
    shares = np.ones(len(owners))
    freed = np.zeros(zero.shape)
    gained = np.zeros(count, dtype=np.intp)
    starts = np.searchsorted(owners, np.arange(count + 1))
    level = 30 * frame.precision
    for owner in np.flatnonzero(zero.any(axis=0) & (starts[1:] > starts[:-1])):
        tick()
        own = slice(starts[owner], starts[owner + 1])
        normals = inverses[zero[:, owner], :, owner]
        scales = lengths(normals)
        heights = vectors[own] @ (normals.T / scales)
        heights[np.abs(heights) <= level] = 0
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
    weights = (sizes == 0).astype(np.float64)
    (live,) = sizes.nonzero()
    while live.size:
        directions = vectors[live] / sizes[live, None]
        extra, _ = nnls(directions.T, -directions.sum(axis=0), maxiter=30 * len(live))
        # What cannot be cancelled is the normal of a plane with no row behind it. Rows in front are unusable.
        leftover = (1 + extra) @ directions
        ahead = dots(directions, leftover) > 1e-11 * (1 + extra).sum()
        if not ahead.any():
            weights[live] = (1 + extra) / sizes[live]
            break
        live = live[~ahead]
    return weights
