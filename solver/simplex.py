"""The simplex method for min ‖a‖₁, run on many targets at once.

Columns and targets are scaled to unit length, and a column costs 1 / its length. Any independent columns
are a feasible basis, since a weight may have either sign. Arrays keep the target on their last axis,
which is where numpy is fast when the dimension is small.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, dots
from .frame import Frame

# Given targets (m,) and their duals (r, m), the column that each should try next.
Pricing = Callable[[Indices, Floats], Indices]

# Weights start this far from zero, by uneven amounts, so that no pivot is degenerate and none can cycle.
NUDGE = 1e-11
_SMALLEST_PIVOT = 1e-11


@dataclass(eq=False)
class Bases:
    """One basis for each of m targets."""

    targets: Indices  # (m,)
    columns: Indices  # (r, m)
    inverses: Floats  # (r, r, m): inverses[k] · v is the weight of column k in v
    weights: Floats  # (r, m), nudged

    @classmethod
    def start(cls, frame: Frame, targets: Indices, columns: Indices, inverses: Floats) -> Self:
        weights = weigh(inverses, frame.directions(targets).T)
        return cls(targets, columns, inverses, nudged(weights, weights, NUDGE))

    def take(self, which: Indices) -> "Bases":
        return Bases(
            self.targets.take(which),
            self.columns.take(which, axis=-1),
            self.inverses.take(which, axis=-1),
            self.weights.take(which, axis=-1),
        )

    def costs(self, frame: Frame) -> Floats:
        """The columns' costs, with the signs of their weights."""
        costs: Floats = np.copysign(1 / frame.sizes.take(self.columns), self.weights)
        return costs

    def pivot(self, entering: Indices, steps: Floats, costs: Floats, gains: Floats) -> None:
        """Bring in a column whose weights in the basis are `steps`, and whose use saves `gains` a unit.

        The cost along the step is convex and piecewise linear. Going to its minimum, past weights that
        only change sign, saves about a third of the pivots.
        """
        each = np.arange(len(entering))
        slopes = costs * steps
        signs = np.sign(slopes.sum(axis=0))
        slopes *= signs
        sizes = np.abs(steps)
        blocking = (slopes > 0) & (sizes > _SMALLEST_PIVOT * sizes.max(axis=0))
        # The reciprocal of the step length at which each weight reaches zero.
        nearness = sizes * blocking / (np.abs(self.weights) + 1e-200)
        before = np.einsum("klm,lm->km", nearness > nearness[:, None], slopes)
        leaving = np.where(blocking & (2 * before < gains), nearness, np.inf).argmin(axis=0)

        pivots = steps[leaving, each]
        row = self.inverses[leaving, :, each].T / pivots
        self.inverses -= steps[:, None] * np.ascontiguousarray(row)
        self.inverses[leaving, :, each] = row.T
        weight = self.weights[leaving, each] / pivots
        self.weights -= steps * weight
        self.weights[leaving, each] = weight
        self.columns[leaving, each] = entering


def weigh(inverses: Floats, vectors: Floats) -> Floats:
    """The weights (r, m) of each vector (r, m) in its basis."""
    weights: Floats = np.einsum("kcm,cm->km", inverses, np.ascontiguousarray(vectors))
    return weights


def duals_of(inverses: Floats, costs: Floats) -> Floats:
    """The vectors (r, m) whose products with the columns are `costs`."""
    duals: Floats = np.einsum("kcm,km->cm", inverses, costs)
    return duals


def nudged(weights: Floats, signs: Floats, size: float) -> Floats:
    uneven = size * (1.5 + np.sin(np.arange(len(weights)) ** 2 + 1.0) / 2)
    result: Floats = np.copysign(np.abs(weights) + uneven[:, None], signs)
    return result


def invert(matrices: Floats) -> Floats:
    """Inverses in the layout of `Bases`, for columns given as (m, r, r) with one column a row."""
    return np.ascontiguousarray(np.linalg.inv(matrices).T)


def first_bases(frame: Frame, targets: Indices) -> Bases:
    """Start every target from one well-spread set of columns, with a stand-in where it is one of them."""
    directions = frame.coordinates / frame.sizes[:, None]
    rank = directions.shape[1]
    chosen = np.empty(rank, dtype=np.intp)
    axes = np.zeros((rank, rank))
    leftover = np.ones(len(directions))
    chosen[0] = frame.sizes.argmax()
    for k in range(1, rank):
        axis = directions[chosen[k - 1]] - axes @ directions[chosen[k - 1]] @ axes
        axes[k] = axis / np.sqrt(axis @ axis)
        leftover -= (directions @ axes[k]) ** 2
        # Among columns that are nearly as independent as the best, the longest is the cheapest.
        chosen[k] = (frame.sizes * (leftover >= leftover.max() / 2)).argmax()
    inverse = np.linalg.inv(directions[chosen]).T
    columns = np.repeat(chosen[:, None], len(targets), axis=1)
    inverses = np.repeat(inverse[:, :, None], len(targets), axis=2)
    slots, owners = np.nonzero(chosen[:, None] == targets)
    if owners.size:
        parts = np.abs(inverse[slots] @ directions.T)
        parts[:, chosen] = 0
        columns[slots, owners] = parts.argmax(axis=1)
        inverses[:, :, owners] = invert(directions[columns[:, owners].T])
    return Bases.start(frame, targets, columns, inverses)


def descend(frame: Frame, bases: Bases, pricing: Pricing, tick: Callable[[], None]) -> None:
    """Pivot until `pricing` offers no clear gain. Updates `columns` and `weights`; `inverses` go stale."""
    live, places = bases, np.arange(len(bases.targets))
    for _ in range(50 + 20 * len(bases.columns)):
        tick()
        costs = live.costs(frame)
        duals = duals_of(live.inverses, costs)
        entering = pricing(live.targets, duals)
        steps = weigh(live.inverses, frame.directions(entering).T)
        gains = np.abs(dots(costs.T, steps.T)) - 1 / frame.sizes.take(entering)
        # Small gains may be drift in the inverses. They are left for fresh ones to judge.
        going: Mask = (gains > 1e-10 * np.abs(costs).max(axis=0)) & (entering != live.targets)
        if not going.all():
            bases.columns[:, places], bases.weights[:, places] = live.columns, live.weights
            (keep,) = going.nonzero()
            if not keep.size:
                return
            live, places, entering, gains = live.take(keep), places[keep], entering[keep], gains[keep]
            steps, costs = steps.take(keep, axis=1), costs.take(keep, axis=1)
        live.pivot(entering, steps, costs, gains)
    bases.columns[:, places], bases.weights[:, places] = live.columns, live.weights
