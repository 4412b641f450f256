"""Optima of points in general position, in as few numpy calls as possible.

On small problems the calls are the cost. This is the method of `dual_simplex` without its defences against
degeneracy, so an optimum counts only where it is proved unique by a wide margin.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import Floats, Indices, Mask

# Far above the level at which the full solver sees a tie or drops a neighbour.
_MARGIN = 1e-9
# From here on, facets are far enough apart for float32 to find them.
_ROUGH_RANK = 5


@dataclass(frozen=True, eq=False)
class ClearOptima:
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
    signed = coordinates if len(local) == n else coordinates.take(local, axis=1)
    signed = np.concatenate([signed, -signed], axis=1, out=np.empty((rank, 2 * len(local))))
    # Where each target is its own candidate, counted through the table of all targets and columns.
    own = local.searchsorted(targets)
    own = (own + np.arange(0, len(own) * signed.shape[1], signed.shape[1]))[
        local.take(own, mode="clip") == targets
    ]
    with np.errstate(all="ignore"):
        try:
            columns, inverses, weights, heights = _likely_bases(signed, coordinates.T[targets], own)
        except np.linalg.LinAlgError:
            return None
        members, l1_norms = local.take(columns, mode="wrap"), np.add.reduce(weights, 1)
        duals = np.ones(rank) @ inverses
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
        self._starts = np.arange(0, count * width, width)
        memory = np.empty((3, count, width), columns.dtype)
        self.table, self._scratch = memory[0], memory[1:]
        self.table.fill(1)
        self.table.put(own, np.inf)
        self.table.put(own + width // 2, np.inf)

    def advance(self, directions: Floats) -> Indices:
        """Move each w along its direction until it meets a column, and return those columns."""
        speeds, ratios = self._scratch[:, : len(directions)]
        np.divide(np.matmul(directions, self._columns, out=speeds), self.table, out=ratios)
        hit: Indices = ratios.argmax(axis=1)
        places = self._starts[: len(hit)] + hit
        speeds /= ratios.take(places)[:, None]
        self.table -= speeds
        self.table.put(places, np.inf)
        return hit


def _likely_bases(signed: Floats, goals: Floats, own: Indices) -> tuple[Indices, Floats, Floats, Floats]:
    """For each row of `goals`: columns, inverses, weights, and the least height of a weight's part."""
    count, rank = goals.shape
    precision = np.dtype(np.float32 if rank >= _ROUGH_RANK else np.float64)
    rough: NDArray[Any] = signed.astype(precision, copy=False)
    slacks = _Slacks(rough, count, own)
    columns = np.empty((count, rank), dtype=np.intp)
    axes = np.empty((count, rank, rank), rough.dtype)
    leftover: NDArray[Any] = goals.astype(precision, copy=False)
    for slot in range(rank - 1):
        columns[:, slot] = hit = slacks.advance(leftover)
        free = rough.take(hit, axis=1).T
        if slot:
            free -= ((axes[:, :slot] @ free[:, :, None]).mT @ axes[:, :slot])[:, 0]
        axes[:, slot] = free = free / np.sqrt(np.vecdot(free, free))[:, None]
        leftover = leftover - free * np.vecdot(leftover, free)[:, None]
    columns[:, -1] = slacks.advance(leftover)

    inverses = live = np.asarray(np.linalg.inv(signed.take(columns, axis=1).swapaxes(0, 1)), np.float64)
    rows, goals = np.arange(count), goals[:, :, None]
    weights, least = np.empty((count, rank)), np.empty(count)
    for pivots_left in range(4 * rank, -1, -1):
        weights[rows] = parts = (live @ goals)[:, :, 0]
        heights = parts / np.sqrt(np.einsum("mkc,mkc->mk", live, live))
        least[rows] = lowest = np.minimum.reduce(heights, 1)
        (going,) = (lowest < 0).nonzero()
        if not going.size or not pivots_left:
            break
        live, rows, goals = live.take(going, axis=0), rows.take(going), goals.take(going, axis=0)
        slacks.table = slacks.table.take(going, axis=0)
        each, slots = np.arange(len(going)), heights.argmin(axis=1).take(going)
        normals = live[each, slots]
        slacks.table[each, columns[rows, slots]] = 0
        columns[rows, slots] = hit = slacks.advance(np.negative(normals, dtype=rough.dtype))
        steps = live @ signed.take(hit, axis=1).T[:, :, None]
        normals /= steps[each, slots]
        live -= steps * normals[:, None]
        live[each, slots] = normals
        inverses[rows] = live
    return columns, inverses, weights, least
