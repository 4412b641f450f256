"""Sets of columns that the dual simplex method may use, and its ratio test over them."""

from abc import ABC, abstractmethod

import numpy as np

from ..geometry.arrays import Floats, Indices, block_rows, blocks, unit, with_negatives
from ..geometry.progress import Tick
from ..geometry.rows import opposite
from .frame import Frame

LENDERS_EACH = 4


class Candidates(ABC):
    """Each column x is stored as (x, ‖x‖, 1), so that products with it include their own error margins."""

    noise = 1e-13  # the relative error of those products

    def first_directions(self, goals: Floats) -> Floats:
        """Unit normals of planes that first touch the columns near where each goal's ray leaves them."""
        return goals

    @abstractmethod
    def first_hit(self, targets: Indices, speeds: Floats, slacks: Floats) -> tuple[Indices, Floats]:
        """For each target, the column with the greatest (speeds · x) / (slacks · x), and that ratio."""


def _extended(frame: Frame, columns: Indices | None, dtype: type[np.floating]) -> Floats:
    sizes = frame.sizes if columns is None else frame.sizes.take(columns)
    extended = np.empty((len(frame.signed) + 2, *sizes.shape), dtype)
    extended[:-2] = frame.signed if columns is None else frame.signed.take(columns, axis=1)
    extended[-2], extended[-1] = sizes, 1
    return extended


class Shared(Candidates):
    """The same members for every target, with both signs: those in the sorted `shortlist`, or all."""

    def __init__(
        self, frame: Frame, tick: Tick, shortlist: Indices | None = None, rough: bool = False
    ) -> None:
        self._count = count = len(frame.members)
        self._columns = None if shortlist is None else np.concatenate([shortlist, shortlist + count])
        self._extended = _extended(frame, self._columns, np.float32 if rough else np.float64)
        self._tick = tick
        # Fresh memory for every block would cost more, in page faults, than the arithmetic.
        self._row_size = self._extended[0].nbytes // 8
        self._scratch = np.empty(
            (2, block_rows(self._row_size), self._extended.shape[1]), self._extended.dtype
        )
        if rough:
            self.noise = 4e-7

    def first_hit(self, targets: Indices, speeds: Floats, slacks: Floats) -> tuple[Indices, Floats]:
        extended, columns = self._extended, self._columns
        count, width = len(targets), extended.shape[1]
        left = np.array([speeds.T, slacks.T], extended.dtype)
        # Where each target's own two columns are, counted through the whole table.
        starts = np.arange(0, count * width, width)
        if columns is None:
            own = starts + targets
        else:
            places = columns.searchsorted(targets)
            own = (starts + places)[columns.take(places) == targets]
        best, ratios = np.empty(count, np.intp), np.empty(count)
        for block in blocks(count, self._row_size):
            self._tick()
            numerators, denominators = np.matmul(
                left[:, block], extended, out=self._scratch[:, : len(starts[block])]
            )
            table = np.divide(numerators, denominators, out=numerators).ravel()
            first = block.start * width
            hidden = (
                own[block] if columns is None else own[slice(*own.searchsorted([first, first + table.size]))]
            )
            table[hidden - first] = table[hidden + (width // 2 - first)] = 0
            best[block] = found = numerators.argmax(axis=1)
            ratios[block] = table.take(starts[: len(found)] + found)
        return best if columns is None else columns.take(best), ratios


class Pools(Candidates):
    """For each of the sorted `targets`, its own row of signed `columns`."""

    def __init__(self, frame: Frame, targets: Indices, columns: Indices) -> None:
        self._targets, self._columns = targets, columns
        self._extended = _extended(frame, columns.T, np.float64)
        self._spherical = frame.spherical

    def first_directions(self, goals: Floats) -> Floats:
        if self._spherical:
            return goals
        # The least-squares plane through each patch of columns.
        patch = self._extended[:-2].T
        scatter = patch.mT @ patch
        scatter += 1e-13 * np.trace(scatter.T)[:, None, None] * np.eye(len(goals))
        return unit(np.linalg.solve(scatter, patch.sum(axis=1)[..., None])[..., 0]).T

    def first_hit(self, targets: Indices, speeds: Floats, slacks: Floats) -> tuple[Indices, Floats]:
        if len(targets) < len(self._targets):
            # Finished targets never come back.
            places = self._targets.searchsorted(targets)
            self._targets, self._columns = targets, self._columns.take(places, axis=0)
            self._extended = self._extended.take(places, axis=2)
        table = np.einsum("ckm,cm->km", self._extended, speeds)
        table /= np.einsum("ckm,cm->km", self._extended, slacks)
        best, each = table.argmax(axis=0), np.arange(len(targets))
        return self._columns[each, best], table[best, each]


def nearest_columns(frame: Frame, targets: Indices, width: int) -> Indices:
    """For each target, the `width` other signed columns that are nearest to it in direction."""
    nearest = frame.by_direction.nearest(frame.directions(targets).T, targets, width + 1)[1]
    # A target is its own nearest, unless it is repeated.
    return np.where(nearest == targets[:, None], nearest[:, :1], nearest)[:, 1:]


class Borrowed:
    """Offers a target the bases of its nearest `lenders`, its own `latest` basis and its nearest columns."""

    def __init__(self, frame: Frame, lenders: Indices, latest: Indices) -> None:
        from scipy.spatial import cKDTree

        self._frame, self._latest = frame, latest
        self._tree = cKDTree(with_negatives(frame.directions(lenders).T), balanced_tree=False)
        bases = latest[:, lenders].T
        self._bases = np.concatenate([bases, opposite(bases, len(frame.members))])

    def __call__(self, targets: Indices) -> Indices:
        frame = self._frame
        lent = self._bases[self._tree.query(frame.directions(targets).T, LENDERS_EACH)[1]]
        nearest = nearest_columns(frame, targets, 2 * len(frame.signed))
        pools = np.concatenate([lent.reshape(len(targets), -1), self._latest[:, targets].T, nearest], axis=1)
        return np.where(
            (pools >= 0) & (pools % len(frame.members) != targets[:, None]), pools, nearest[:, :1]
        )
