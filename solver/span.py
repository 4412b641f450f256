"""The span of the points at their rounding level, and the points outside the span of the others."""

import numpy as np

from ..geometry.arrays import Floats, Mask, dots, lengths
from ..geometry.progress import Tick


def split_span(points: Floats, sizes: Floats, errors: Floats, tick: Tick) -> tuple[Floats, Mask, Floats]:
    """Orthonormal rows that span the points, which points are reachable, and rows that span those."""
    # In these units rounding has moved no row by more than 1.
    weighted, sizes = points / errors[:, None], sizes / errors
    tick()
    span, reachable = _span_and_reachable(weighted, sizes)
    axes, inside = span, reachable
    # In exact arithmetic one pass is enough. At the rounding level, a removal can strand another point.
    while not inside.all():
        tick()
        turn, inside = _span_and_reachable(weighted[reachable] @ axes.T, sizes[reachable])
        axes = turn @ axes
        reachable = reachable.copy()
        reachable[reachable.nonzero()[0][~inside]] = False
    return span, reachable, axes


def _span_and_reachable(points: Floats, sizes: Floats) -> tuple[Floats, Mask]:
    whitened, values, turn = np.linalg.svd(points, full_matrices=False)
    turned = points @ turn.T
    leftover = np.cumsum(turned[:, ::-1] ** 2, axis=1).max(axis=0, initial=0.0)
    rank = np.count_nonzero(leftover > 1)
    whitened, values = whitened[:, :rank], values[:rank]
    # A point no longer than its own rounding error can stick out of the span without raising the rank.
    reachable = lengths(turned[:, :rank]) > sizes / 2

    # A point is unreachable if all the others lie in one hyperplane. Only a high leverage allows that.
    (suspects,) = np.nonzero(dots(whitened, whitened) > 0.5)
    heights = np.abs(whitened[suspects] @ whitened.T) / lengths(whitened[suspects] / values)[:, None]
    heights[np.arange(len(suspects)), suspects] = 0
    reachable[suspects[heights.max(axis=1, initial=0.0) <= 1]] = False
    return turn[:rank], reachable


def blind_to(outsiders: Floats, functionals: Floats, span: Floats, axes: Floats) -> Floats:
    """The `functionals` (columns), unchanged along `axes` but zero on the `outsiders` (rows) in `span`."""
    spare = np.linalg.svd(axes @ span.T)[2][len(axes) :] @ span
    tilted: Floats = functionals - spare.T @ np.linalg.lstsq(outsiders @ spare.T, outsiders @ functionals)[0]
    return tilted
