"""Which representations an edit leaves standing, and carrying them over to the new numbering."""

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, blocks
from .certify import MAX_BAND, MAX_LEVERAGE
from .frame import Frame
from .representations import Representations


def disturbed(rows: Representations, positions: Floats, frame: Frame) -> Mask:
    """The points whose certificates say nothing about a point that comes or goes at one of `positions`.

    A plane that passes clear of them all still proves the same optimum, with the same ties.
    """
    reach = np.zeros(len(rows.duals))
    with np.errstate(over="ignore", invalid="ignore"):
        for block in blocks(len(positions), len(reach)):
            np.maximum(reach, np.maximum.reduce(np.abs(positions[block] @ rows.duals.T)), out=reach)
        result: Mask = ~(reach < 1 - MAX_BAND)
        (near,) = result.nonzero()
        # Far wider than any band in which the solver sees a tie.
        widths = np.abs(rows.duals.take(near, axis=0)).sum(axis=1) * frame.scale
        result[near] = ~(reach.take(near) < 1 - 1e3 * MAX_LEVERAGE * frame.precision * widths)
    # Points without a representation have no plane to vouch for them.
    result |= rows.face_ranks == 0
    return result


def dependent(rows: Representations, indices: Indices) -> Mask:
    """The given points, and those that have one of them as a neighbour."""
    result = np.zeros(len(rows.duals), dtype=np.bool_)
    result[indices] = True
    result[rows.sources[result.take(rows.neighbours)]] = True
    return result


def extended(rows: Representations, extra: int) -> Representations:
    """With `extra` unsolved points at the end."""
    blank = Representations.blank(extra, rows.duals.shape[1])
    return Representations(*map(np.concatenate, zip(vars(rows).values(), vars(blank).values(), strict=True)))


def restricted(rows: Representations, kept: Mask) -> Representations:
    """Only the `kept` points, and the edges among them."""
    numbers = kept.cumsum() - 1
    edges = kept.take(rows.sources) & kept.take(rows.neighbours)
    return Representations(
        rows.duals[kept],
        rows.l1_norms[kept],
        rows.ties[kept],
        rows.face_ranks[kept],
        numbers.take(rows.sources[edges]),
        numbers.take(rows.neighbours[edges]),
        rows.coefficients[edges],
    )
