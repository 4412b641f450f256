"""The part of a proof that floating point can settle, with bounds on all its errors.

A point is settled if it is sure that its d neighbours are independent, its weights positive, and all other
points below their plane. Each bound is doubled, which covers the rounding of the bound itself.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, blocks, dots
from ..geometry.progress import Progress, Tick
from ..geometry.rows import Rows, opposite
from ..geometry.slabs import SlabSearch

_UNDERFLOW = 1e-290
_WIDEST_DOUBT = 1e-3
_ENTRIES_AT_ONCE = 2**17


def clearly_unique(points: Floats, claimed: Rows, progress: Progress) -> Mask:
    """Where the `claimed` entries of X± are the support of the one optimum.

    That then holds for any values that round to these floats, so for decimals as well.
    """
    n, dimension = points.shape
    settled = np.zeros(n, dtype=np.bool_)
    (square,) = (claimed.sizes == dimension).nonzero()
    if not square.size or n <= dimension:
        return settled
    step = max(1, _ENTRIES_AT_ONCE // dimension**2)
    with np.errstate(all="ignore"):
        inexact = _InexactPoints(points)
        for start in range(0, len(square), step):
            targets = square[start : start + step]
            supports = claimed.take(targets).values.reshape(-1, dimension)
            settled[targets] = inexact.settle(targets, supports, partial(progress, start / n))
    return settled


@dataclass(frozen=True, eq=False)
class _Facets:
    """Norms of matrices are their greatest absolute row sums."""

    members: Indices  # (m, d)
    bases: Floats  # (m, d, d): B, one row a signed member
    inverses: Floats  # R, nearly the inverse of B
    defects: Floats  # bounds on the norm of I − B R, for the true B
    gains: Floats  # bounds on the norm of the true inverse; infinite if there may be none
    planes: Floats  # (m, d): w
    misses: Floats  # bounds on |w · x − 1| at the true members


class _InexactPoints:
    """The points under a linear map that evens them out, which changes no representation."""

    def __init__(self, points: Floats) -> None:
        dimension = points.shape[1]
        shift = -np.frexp(np.abs(points).max())[1]
        scaled = np.ldexp(points, shift)
        sample = scaled[:: 1 + len(points) // (1000 + 4 * dimension)]
        _, spread, turn = np.linalg.svd(sample, full_matrices=False)
        evening = turn.T / np.maximum(spread, 1e-12 * spread[0] + 1e-100)
        self._rows = scaled @ evening
        # How far each coordinate may be from the truth, plus its share in the rounding of a product.
        spacing = np.ldexp(np.finfo(np.float64).smallest_subnormal, shift) + _UNDERFLOW
        bounds = (dimension + 3) * 2.0**-51 * np.abs(scaled) + spacing
        self._slacks: Floats = bounds @ np.abs(evening) + _UNDERFLOW
        self._totals, self._widest = self._slacks.sum(axis=1), self._slacks.max(axis=0)
        self._reach = (np.abs(self._rows).sum(axis=1) + self._totals).max()
        self._search = SlabSearch(self._rows.T.copy())

    def settle(self, targets: Indices, supports: Indices, tick: Tick) -> Mask:
        n, dimension = self._rows.shape
        flipped = supports[:, :1] >= n
        supports = np.where(flipped, opposite(supports, n), supports)
        keys = supports.view((np.void, supports.itemsize * dimension)).ravel()
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        facets = self._facets(supports[firsts])

        goals = np.where(flipped, -1, 1) * self._rows[targets]
        inverses = facets.inverses[which]
        weights = goals[:, None] @ inverses
        misses = np.abs(goals[:, None] - weights @ facets.bases[which]) + self._slacks[targets, None]
        misses += np.abs(weights) @ self._slacks[supports % n]
        doubts = (misses @ np.abs(inverses))[:, 0]
        doubts += 2 * (facets.defects[which] * doubts.sum(axis=1))[:, None]
        positive = (weights[:, 0] > 2 * doubts).all(axis=1)

        # Each plane may pass its first target. Where it does, it proves nothing for any other.
        leaders = targets[firsts]
        clear = self._clear(facets, leaders, tick)
        shared = self._below(facets, np.arange(len(leaders)), leaders)
        strangers = (supports % n != targets[:, None]).all(axis=1)
        settled: Mask = positive & strangers & clear[which] & (shared[which] | (leaders[which] == targets))
        return settled

    def _facets(self, supports: Indices) -> _Facets:
        n, dimension = self._rows.shape
        negated, members = np.divmod(supports, n)
        bases, identity = self._rows[members] * (1 - 2 * negated)[..., None], np.eye(dimension)
        singular = ~np.isfinite(np.linalg.slogdet(bases)[1])
        inverses = np.asarray(np.linalg.inv(np.where(singular[:, None, None], identity, bases)), np.float64)
        # If I − B R has a norm below 1/2, then B R has an inverse with a norm below 2.
        gains = 2 * np.abs(inverses).sum(axis=2).max(axis=1)
        slacks = self._slacks[members]
        defects = (np.abs(identity - bases @ inverses) + slacks @ np.abs(inverses)).sum(axis=2).max(axis=1)
        gains[~(defects < 1 / 4)] = np.inf
        planes = inverses.sum(axis=2, keepdims=True)
        planes += inverses @ (1 - bases @ planes)
        misses = np.abs(1 - bases @ planes) + slacks @ np.abs(planes)
        return _Facets(members, bases, inverses, defects, gains, planes[..., 0], misses.max(axis=(1, 2)))

    def _clear(self, facets: _Facets, leaders: Indices, tick: Tick) -> Mask:
        """Whether each plane surely has all points below it, bar its own and its leader."""
        doubts = 2 * (facets.gains * facets.misses * self._reach + np.abs(facets.planes) @ self._widest)
        clear: Mask = doubts < _WIDEST_DOUBT
        (asked,) = clear.nonzero()
        ignored, doubts = np.column_stack([facets.members, leaders])[asked].T, doubts[asked]
        planes, near = self._search.outside(facets.planes[asked], 1 - doubts, ignored, tick, 1 + 2 * doubts)
        for block in blocks(len(near), self._rows.shape[1] ** 2):
            tick()
            chosen = asked[planes[block]]
            clear[chosen[~self._below(facets, chosen, near[block])]] = False
        return clear

    def _below(self, facets: _Facets, chosen: Indices, points: Indices) -> Mask:
        """Whether each point is surely below its plane. It feels the plane's misses through its weights."""
        rows, planes = self._rows[points], facets.planes[chosen]
        weights = 2 * np.abs(rows[:, None] @ facets.inverses[chosen]).sum(axis=(1, 2))
        weights += self._totals[points] * facets.gains[chosen]
        doubts = 2 * (weights * facets.misses[chosen] + dots(self._slacks[points], np.abs(planes)))
        below: Mask = 1 - np.abs(dots(rows, planes)) > doubts
        return below
