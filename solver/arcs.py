"""Targets on an arc between two columns, as in planes through a space of more dimensions.

Their full bases would reach far off to other subspaces. The least steep plane through the two proves as much.
"""

import numpy as np

from ..geometry.arrays import Indices
from .bases import Bases
from .frame import ARITHMETIC, Frame, column_lengths


def arc_bases(frame: Frame, targets: Indices, nearest: Indices) -> Bases:
    """For the targets in line with their `nearest` (m, k) on either side: those two, with a pseudo-inverse.

    The spare slots repeat a column, and have no weight.
    """
    goals = frame.directions(targets)
    offsets = frame.directions(nearest) - goals[..., None]
    opposed = np.einsum("cmk,cm->mk", offsets, offsets[..., 0]) < 0
    columns = np.tile(nearest[:, 0], (len(goals), 1))
    columns[1] = nearest[np.arange(len(targets)), opposed.argmax(axis=1)]
    first, second = frame.directions(columns[0]), frame.directions(columns[1])
    # Starting from differences keeps the digits that nearly parallel vectors have in common out of it.
    across, rest = second - first, goals - first
    for vectors in (across, rest):
        vectors -= first * np.add.reduce(first * vectors)
    gaps = np.maximum(column_lengths(across), ARITHMETIC)
    across /= gaps
    in_line = column_lengths(rest - across * np.add.reduce(across * rest)) < ARITHMETIC / 8
    inverses = np.zeros((len(goals), *goals.shape))
    inverses[1] = across / gaps
    inverses[0] = first - inverses[1] * np.add.reduce(first * second)
    return Bases(targets, columns, inverses).take((in_line & (gaps > 1e-7)).nonzero()[0])
