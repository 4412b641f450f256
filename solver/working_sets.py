"""Many points in few dimensions: solving each patch of targets among the few columns that can matter."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, lengths
from .bases import Tick, blocks
from .lasso_path import Dual, Optima, follow_paths, joined

_CELL = 128
_PATCH = 768
_MARGIN = 1e-12


class _Cells:
    """The points' columns in compact cells, each with the box around it."""

    def __init__(self, dual: Dual) -> None:
        from scipy.spatial import cKDTree

        columns = dual.columns[: len(dual.columns) - dual.units]
        self.order = np.asarray(cKDTree(columns, leafsize=32).indices, dtype=np.intp)
        self._members = np.resize(self.order, (-(-len(columns) // _CELL), _CELL))
        self._members.flat[len(columns) :] = self.order[-1]
        self._columns = columns[self._members]
        low, high = self._columns.min(axis=1), self._columns.max(axis=1)
        self._centres, self._halves = (low + high).T / 2, (high - low).T / 2

    def rivals(self, duals: Floats, working: Indices) -> Indices:
        """For each dual, the column outside `working` that reaches furthest beyond its plane, or else −1."""
        bars = 1 + _MARGIN * (1 + lengths(duals))
        owners, cells = (
            np.abs(duals @ self._centres) + np.abs(duals) @ self._halves > bars[:, None]
        ).nonzero()
        outside = ~np.isin(self._members, working, kind="table")
        heights, members = np.empty(len(cells)), np.empty_like(cells)
        for block in blocks(len(cells), _CELL):
            table = np.abs(self._columns[cells[block]] @ duals[owners[block], :, None])[..., 0]
            table *= outside[cells[block]]
            heights[block], members[block] = (
                table.max(axis=1),
                self._members[cells[block], table.argmax(axis=1)],
            )
        (beyond,) = (heights > bars[owners]).nonzero()
        beyond = beyond[heights[beyond].argsort()]
        result = np.full(len(duals), -1)
        result[owners[beyond]] = members[beyond]
        return result


def solve_patches(
    dual: Dual, targets: Indices, starts: Floats, errors: Floats, tick: Tick
) -> Iterator[Optima]:
    """The optima that hold against all the columns. `starts` and `errors` have a row for every point."""
    cells, units = _Cells(dual), np.arange(len(dual.columns) - dual.units, len(dual.columns))
    ordered = cells.order[np.isin(cells.order, targets, kind="table")]
    inherited = cells.order[:: len(cells.order) // _CELL]
    for first in range(0, len(ordered), _PATCH):
        patch = ordered[first : first + _PATCH]
        working, used = np.unique(np.concatenate([patch, inherited, units])), [patch[:0]]
        while patch.size:
            local = replace(dual, columns=dual.columns[working])
            found = joined(
                list(follow_paths(local, working.searchsorted(patch), starts[patch], errors[patch], tick))
            )
            found = found._replace(targets=working[found.targets], members=working[found.members])
            rivals = cells.rivals(found.duals, working)
            proved = (rivals < 0) & _feasible(dual, found, errors)
            if proved.any():
                yield Optima(*(part[proved] for part in found))
            used.append(found.members[proved][found.coefficients[proved] != 0])
            patch, working = found.targets[rivals >= 0], np.union1d(working, rivals[rivals >= 0])
        inherited = np.concatenate(used)[-4 * _PATCH :]


def _feasible(dual: Dual, found: Optima, errors: Floats) -> Mask:
    """Where no residual is allowed, the working set may have been too flat to hold a target."""
    if dual.radius < np.inf:
        return np.ones(len(found.targets), dtype=np.bool_)
    misfits = dual.columns[found.targets] - (found.coefficients[:, None] @ dual.columns[found.members])[:, 0]
    return lengths(misfits) <= errors[found.targets] + _MARGIN
