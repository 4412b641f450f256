"""Deciding, as finely as float64 allows, whether bases are optimal and what else lies on their facets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask
from ..geometry.progress import Tick
from .bases import Bases, apply, apply_transposed, row_lengths
from .frame import ARITHMETIC, Frame, column_lengths
from .rivals import find_rivals

# How far a small basis may magnify the error in w · x before a near miss stops counting as a tie.
MAX_LEVERAGE = 300.0
MAX_BAND = 1e-4
_MAX_ZERO_LEVEL = 1e-3


@dataclass(frozen=True, eq=False)
class Verdict:
    """Bases with their primal and dual solutions, and the other columns on or beyond each one's plane."""

    bases: Bases
    optimal: Mask  # (m,)
    weights: Floats  # (r, m)
    zero_level: Floats  # (r, m): weights this close to zero are arithmetic error
    duals: Floats  # (r, m)
    owners: Indices  # for each rival, its position in the batch; sorted
    rivals: Indices  # signed columns
    beyond: Mask  # whether each rival is beyond the plane, and not on it

    def take(self, which: Indices) -> "Verdict":
        places = np.full(len(self.optimal), -1)
        places[which] = np.arange(len(which))
        owners = places.take(self.owners)
        kept = owners >= 0
        return Verdict(
            self.bases.take(which),
            self.optimal.take(which),
            self.weights.take(which, axis=1),
            self.zero_level.take(which, axis=1),
            self.duals.take(which, axis=1),
            owners[kept],
            self.rivals[kept],
            self.beyond[kept],
        )


def judge(frame: Frame, bases: Bases, tick: Tick, leniency: float = 1.0) -> Verdict:
    """Check primal and dual feasibility against all the columns, within `leniency` times the error."""
    inverses, blur = bases.inverses, leniency * frame.blur[:, None]
    costs = 1 / frame.sizes.take(bases.columns)
    matrices = frame.signed.take(bases.columns, axis=1) * costs
    weights, primal_sound = _refined(apply, matrices, inverses, frame.directions(bases.targets), leniency)
    duals, dual_sound = _refined(apply_transposed, matrices, inverses, costs, leniency)
    zero_level = weight_errors(inverses, weights, blur)
    np.minimum(zero_level, _MAX_ZERO_LEVEL, out=zero_level)
    optimal = np.logical_and.reduce(weights >= -zero_level) & primal_sound & dual_sound

    errors = column_lengths(duals * blur)
    bands = np.minimum(MAX_LEVERAGE * frame.sizes.max() * errors, MAX_BAND)
    owners, rivals = find_rivals(frame, bases, duals, bands, tick)
    beyond = np.empty(0, dtype=np.bool_)
    if owners.size:
        vectors = frame.signed.take(rivals, axis=1)
        products = np.einsum("cp,cp->p", vectors, duals.take(owners, axis=1))
        gaps = np.abs(products) - 1
        misfits, errors, bands = np.abs(gaps), errors.take(owners), bands.take(owners)
        allowed = errors * frame.sizes.take(rivals)
        # A column far outside its basis feels the errors of the basis's own columns many times over.
        (unclear,) = ((misfits > allowed) & (misfits < bands)).nonzero()
        if unclear.size:
            parts = apply(inverses.take(owners[unclear], axis=2), vectors[:, unclear])
            allowed[unclear] += errors[unclear] * np.abs(parts).sum(axis=0)
        np.minimum(allowed, bands, out=allowed)
        rivals += len(frame.members) * (products < 0)
        kept = gaps >= -allowed
        owners, rivals, beyond = owners[kept], rivals[kept], (gaps > allowed)[kept]
        optimal[owners[beyond]] = False
    return Verdict(bases, optimal, weights, zero_level, duals, owners, rivals, beyond)


def weight_errors(inverses: Floats, weights: Floats, blur: Floats) -> Floats:
    """How far a unit vector's weights (r, m) may be out, when coordinates are off by `blur` (r, 1)."""
    errors: Floats = row_lengths(inverses * blur) * (1 + np.add.reduce(np.abs(weights)))
    return errors


def _refined(
    multiply: Callable[[Floats, Floats], Floats],
    matrices: Floats,
    inverses: Floats,
    goals: Floats,
    leniency: float,
) -> tuple[Floats, Mask]:
    """Solutions from inverses that may have drifted, and which meet their goals to the last places."""
    solutions = multiply(inverses, goals)
    for _ in range(6):
        misses = goals - multiply(matrices, solutions)
        sound = np.maximum.reduce(np.abs(misses)) <= leniency * ARITHMETIC / 8 * column_lengths(solutions)
        if sound.all():
            break
        solutions += multiply(inverses, misses)
    return solutions, sound
