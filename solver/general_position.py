"""Optima of points in general position, in as few numpy calls as possible.

On small problems the calls are the cost. This is the method of `dual_simplex` without its defences against
degeneracy, so an optimum counts only where it is proved unique by a wide margin.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import Floats, Indices, Mask, askew, unit
from ..geometry.progress import Tick, idle
from .frame import ARITHMETIC

# Far above the level at which the full solver sees a tie or drops a neighbour.
_MARGIN = 1e-9
LEAST_HEIGHT = -ARITHMETIC / 4  # of a unit goal over a face of its basis, to count as inside
# From here on, facets are far enough apart for float32 to find them.
_ROUGH_RANK = 5
# From here on, this method is quicker than that of `dual_simplex` for any number of points.
HIGH_RANK = 14


class ClearOptima(NamedTuple):
    """One row a target. Rows that are not `proved` mean nothing."""

    proved: Mask
    neighbours: Indices  # (m, d), sorted
    coefficients: Floats
    duals: Floats
    l1_norms: Floats


def clear_optima(coordinates: Floats, targets: Indices, local: Indices, reach: float) -> ClearOptima | None:
    """Represent each of the `targets` by the other `local` points, which are sorted, and check against all.

    The (d, n) `coordinates` must span their space evenly, and no point may be longer than `reach`.
    """
    rank, n = coordinates.shape
    with np.errstate(all="ignore"):
        try:
            columns, inverses, weights, heights = likely_bases(
                coordinates,
                targets,
                coordinates.T[targets],
                local,
                np.float32 if rank >= _ROUGH_RANK else np.float64,
            )
        except np.linalg.LinAlgError:
            return None
        members, l1_norms = local.take(columns, mode="wrap"), np.add.reduce(weights, 1)
        duals = np.add.reduce(inverses, 1)
        # Only the basis may touch the plane, and it must touch it exactly.
        products = duals @ coordinates
        starts = np.arange(0, products.size, n)
        places = members + starts[:, None]
        products.put(targets + starts, 0)
        np.abs(products, out=products)
        drift = np.maximum.reduce(np.abs(products.take(places) - 1), 1)
        products.put(places, 0)
        gaps = 1 - np.maximum.reduce(products, 1)
        proved = (drift < 1e-3 * _MARGIN) & (heights > _MARGIN * reach * l1_norms)
        proved &= gaps > _MARGIN * reach * np.sqrt(np.vecdot(duals, duals))
    order = members.argsort(axis=1) + np.arange(0, members.size, rank)[:, None]
    coefficients = np.copysign(weights, len(local) - 0.5 - columns).take(order)
    return ClearOptima(proved, members.take(order), coefficients, duals, l1_norms)


class _Slacks:
    """1 − w · x for every target and column; infinite for the columns that may not enter."""

    def __init__(self, columns: Floats, count: int, own: Indices) -> None:
        width = columns.shape[1]
        self._columns = columns
        self.starts = np.arange(0, count * width, width)  # of the rows, counted through the table
        memory = np.empty((3, count, width), columns.dtype)
        self.table, self._speeds, self._ratios = memory[0], memory[1], memory[2]
        self.table.fill(1)
        self.table.put(own, np.inf)
        self.table.put(own + width // 2, np.inf)

    def keep(self, which: Indices) -> None:
        count, self.table = len(which), self.table.take(which, 0)
        self.starts, self._speeds, self._ratios = (
            self.starts[:count],
            self._speeds[:count],
            self._ratios[:count],
        )

    def advance(self, directions: Floats) -> Indices:
        """Move each w along its direction until it meets a column, and return those columns."""
        speeds = np.matmul(directions, self._columns, self._speeds)
        hit: Indices = np.divide(speeds, self.table, self._ratios).argmax(1)
        places = self.starts + hit
        speeds /= self._ratios.take(places)[:, None]
        self.table -= speeds
        self.table.put(places, np.inf)
        return hit


def likely_bases(
    coordinates: Floats,
    targets: Indices,
    goals: Floats,
    local: Indices,
    precision: type[np.floating],
    tick: Tick = idle,
) -> tuple[Indices, Floats, Floats, Floats]:
    """For each target and its row of `goals`: columns, inverses, weights, and the least height of a part.

    Columns count through `local` and then its negatives. Ties can give NaN or a LinAlgError.
    """
    (count, rank), width = goals.shape, 2 * len(local)
    signed = coordinates if len(local) == coordinates.shape[1] else coordinates.take(local, axis=1)
    signed = np.concatenate([signed, -signed], axis=1, out=np.empty((rank, width)))
    # Where each target is its own candidate, counted through the table of all targets and columns.
    own = local.searchsorted(targets)
    own = (own + np.arange(0, count * width, width))[local.take(own, mode="clip") == targets]
    rough: NDArray[Any] = signed.astype(precision, copy=False)
    slacks = _Slacks(rough, count, own)
    columns = np.empty((count, rank), dtype=np.intp)
    axes = np.empty((count, rank, rank), precision)
    leftover: NDArray[Any] = goals.astype(precision, copy=False)
    for slot in range(rank - 1):
        tick()
        columns[:, slot] = hit = slacks.advance(leftover)
        free = rough.take(hit, 1).T
        if slot:
            known = axes[:, :slot]
            free -= (free[:, None] @ known.mT @ known)[:, 0]
        free = np.divide(free, np.sqrt(np.vecdot(free, free))[:, None], axes[:, slot])
        leftover = leftover - free * np.vecdot(leftover, free)[:, None]
        if rank >= HIGH_RANK and (spent := np.vecdot(leftover, leftover) < 1e-6).any():
            # In a subspace a few columns span the target, and the plane needs some other way to turn.
            known, rest = axes[spent, : slot + 1], leftover[spent] + 1e-6 * askew(rank)
            for _ in range(2):
                rest -= (rest[:, None] @ known.mT @ known)[:, 0]
            leftover[spent] = unit(rest)
    columns[:, -1] = slacks.advance(leftover)

    inverses = live = np.asarray(np.linalg.inv(signed.take(columns, 1).swapaxes(0, 1)), np.float64)
    rows = np.arange(count)
    weights = np.vecdot(live, goals[:, None])
    heights = weights / np.sqrt(np.vecdot(live, live))
    least = lowest = np.minimum.reduce(heights, 1)
    for _ in range(4 * rank):
        (going,) = (lowest < LEAST_HEIGHT).nonzero()
        if not going.size:
            break
        tick()
        live, rows, slots = live.take(going, 0), rows.take(going), heights.argmin(1).take(going)
        slacks.keep(going)
        # The leaving columns, counted through the live bases and through all.
        leaving, places = np.arange(0, len(rows) * rank, rank) + slots, rows * rank + slots
        flat = live.reshape(-1, rank)
        normals = flat.take(leaving, 0)
        slacks.table.put(slacks.starts + columns.take(places), 0)
        hit = slacks.advance(np.negative(normals, dtype=precision))
        columns.put(places, hit)
        steps = live @ signed.take(hit, 1).T[:, :, None]
        normals /= steps.take(leaving)[:, None]
        live -= steps * normals[:, None]
        flat[leaving], inverses[rows] = normals, live
        weights[rows] = parts = np.vecdot(live, goals.take(rows, 0)[:, None])
        heights = parts / np.sqrt(np.vecdot(live, live))
        least[rows] = lowest = np.minimum.reduce(heights, 1)
    return columns, inverses, weights, least
