"""Which representations an edit leaves standing, and carrying them over to the new numbering."""

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, blocks
from .certify import MAX_BAND, MAX_LEVERAGE
from .representations import Representations


def disturbed(rows: Representations, positions: Floats, grain: float) -> Mask:
    """The points whose certificates say nothing about a point that comes or goes at one of `positions`.

    A plane that passes clear of them all still proves the same optimum, with the same ties.
    """
    reach = np.zeros(len(rows.duals))
    with np.errstate(over="ignore", invalid="ignore"):
        for block in blocks(len(positions), len(reach)):
            np.maximum(reach, np.maximum.reduce(np.abs(positions[block] @ rows.duals.T)), out=reach)
        result: Mask = ~(reach < 1 - MAX_BAND)
        (near,) = result.nonzero()
        result[near] = ~(reach.take(near) < clear_heights(rows.duals.take(near, axis=0), grain))
    # Points without a representation have no plane to vouch for them.
    result |= rows.face_ranks == 0
    return result


def clear_heights(duals: Floats, grain: float) -> Floats:
    """For each plane, a height |w · x| well below any at which the solver sees a tie.

    `grain` is the error of arithmetic in the longest point's coordinates.
    """
    heights: Floats = 1 - np.minimum(1e3 * MAX_LEVERAGE * grain * np.abs(duals).sum(axis=1), MAX_BAND)
    return heights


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


def spliced(rows: Representations, few: Indices, fresh: Representations) -> Representations:
    """With the sorted `few` points as in `fresh`, which has an entry for each and only their edges."""
    old, new = list(vars(rows).values()), list(vars(fresh).values())
    entries = [array.copy() for array in old[:-3]]
    for array, values in zip(entries, new, strict=False):
        array[few] = values
    starts, ends = rows.sources.searchsorted([few, few + 1]).tolist()
    gaps, cuts = list(map(slice, [0, *ends], [*starts, None])), fresh.sources.searchsorted(few[1:])
    edges = []
    for kept, values in zip(old[-3:], new[-3:], strict=True):
        pairs = zip(gaps, [*np.split(values, cuts), values[:0]], strict=True)
        edges.append(np.concatenate([piece for gap, own in pairs for piece in (kept[gap], own)]))
    return Representations(*entries, *edges)
