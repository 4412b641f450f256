"""The slow and sure route: primal pivots, each from a fresh inverse and checked against every column."""

from collections.abc import Iterator

import numpy as np

from ..geometry.arrays import Floats, Indices, askew
from ..geometry.progress import Tick
from .bases import Bases, apply, spread_basis
from .certify import Verdict, judge, weight_errors
from .frame import ARITHMETIC, Frame


def descend(frame: Frame, targets: Indices, columns: Indices, tick: Tick) -> Iterator[Verdict]:
    """Optimal bases, in the groups in which they are proved. They start at `columns` that are not −1."""
    unusable = columns[0] < 0
    # A determinant is cheaper than the least singular value, and seldom leaves it in doubt.
    matrices = frame.directions(columns).T
    doubtful = ~unusable & (np.abs(np.linalg.det(matrices)) < 1e-11)
    unusable[doubtful] = np.linalg.svd(matrices[doubtful], compute_uv=False)[:, -1] <= 1e-12
    if unusable.any():
        columns[:, unusable] = _spread_columns(frame, targets[unusable])
    rank, count = len(columns), len(frame.members)
    patience = 60 + 20 * rank
    # Weights are kept this far from zero, by uneven amounts, so that no pivot is degenerate and none cycles.
    nudge = 1e-15 * (3 + askew(rank))[:, None]
    carried = np.zeros(columns.shape)
    for attempt in range(patience + 40):
        bases = Bases(
            targets, columns, np.array(np.linalg.inv(frame.directions(columns).T).T, np.float64, order="C")
        )
        # Only input at the very edge of float64 needs the tolerance to widen before it settles.
        verdict = judge(frame, bases, tick, leniency=2.0 ** (max(0, attempt - patience) / 2))
        if verdict.optimal.any():
            yield verdict.take(verdict.optimal.nonzero()[0])
        (open_,) = (~verdict.optimal).nonzero()
        if not open_.size:
            return
        verdict, carried = verdict.take(open_), carried[:, open_]
        targets, columns = verdict.bases.targets, verdict.bases.columns

        # A negative weight is a positive one on the column's negative.
        negative = verdict.weights < -verdict.zero_level
        flipping = np.logical_or.reduce(negative)
        restart = flipping | ~carried.any(axis=0)
        carried[:, restart] = (np.maximum(np.where(negative, -1, 1) * verdict.weights, 0) + nudge)[:, restart]
        usable = verdict.beyond & ~flipping[verdict.owners]
        movers, first = np.unique(verdict.owners[usable], return_index=True)
        entering = verdict.rivals[usable][first]
        inverses = verdict.bases.inverses[:, :, movers]
        steps = apply(inverses, frame.directions(entering))
        errors = weight_errors(inverses, steps, np.array(ARITHMETIC))
        leaving, carried[:, movers] = _ratio_test(carried[:, movers], steps, errors)
        columns[leaving, movers] = entering
        columns[negative] = (columns[negative] + count) % (2 * count)
    raise ValueError("The points are too close to degenerate, or too unequal in length, for float64.")


def _ratio_test(weights: Floats, steps: Floats, errors: Floats) -> tuple[Indices, Floats]:
    """The slots whose weights reach zero first, and the weights after the exchange."""
    each = np.arange(weights.shape[1])
    blocking = steps >= np.minimum(errors, steps.max(axis=0))
    leaving = np.where(blocking, steps / weights, -np.inf).argmax(axis=0)
    distances = weights[leaving, each] / steps[leaving, each]
    weights = weights - distances * steps
    weights[leaving, each] = distances
    return leaving, np.maximum(weights, 1e-100)


def _spread_columns(frame: Frame, targets: Indices) -> Indices:
    """One well-spread basis (r, m) for all the targets, with a stand-in where a target is part of it."""
    count = len(frame.members)
    directions, sizes = frame.directions(np.arange(count)), frame.sizes[:count]
    chosen = spread_basis(directions, sizes)  # the longest are the cheapest
    columns = np.repeat(chosen[:, None], len(targets), axis=1)
    slots, owners = np.nonzero(columns == targets)
    parts = np.abs(np.linalg.inv(directions[:, chosen])[slots] @ directions)
    parts[:, chosen] = 0
    columns[slots, owners] = parts.argmax(axis=1)
    return columns
