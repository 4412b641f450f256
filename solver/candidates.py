"""Sets of columns that the dual simplex method may use, and its ratio test over them."""

from abc import ABC, abstractmethod

import numpy as np

from ..geometry.arrays import Floats, Indices, block_rows, blocks, unit, with_negatives
from ..geometry.patches import Patches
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


class Nearby(Candidates):
    """For each target, the columns that its patch lists. Targets come in the patches' order."""

    def __init__(self, frame: Frame, patches: Patches, targets: Indices) -> None:
        self._frame, self._patches = frame, patches
        self._seat(targets)

    def _seat(self, targets: Indices) -> None:
        patches = self._patches
        self._seating = seating = patches.seating(targets)
        self._extended = _extended(self._frame, seating.lists, np.float64).swapaxes(0, 1)
        self._signs = patches.signs.take(targets)
        self._own = np.zeros(seating.shape, dtype=np.intp)
        self._own.put(seating.seats, patches.own_places.take(targets))

    def first_hit(self, targets: Indices, speeds: Floats, slacks: Floats) -> tuple[Indices, Floats]:
        if len(targets) < len(self._signs):
            self._seat(targets)
        seating, both = self._seating, np.array([speeds, slacks])
        both[:, :-2] *= self._signs
        numerators, denominators = seating.table(both[0]), seating.table(both[1])
        best, ratios = np.empty(seating.shape, dtype=np.intp), np.empty(seating.shape)
        for block in seating.blocks:
            table = numerators[block] @ self._extended[block]
            table /= denominators[block] @ self._extended[block]
            starts = np.arange(0, table.size, table.shape[2]).reshape(table.shape[:2])
            table.put(starts + self._own[block], 0)
            ratios[block] = table.take(starts + table.argmax(axis=2, out=best[block]))
        columns = seating.lists[seating.rows, best.take(seating.seats)]
        columns = np.where(self._signs > 0, columns, opposite(columns, len(self._frame.members)))
        return columns, ratios.take(seating.seats)


def nearest_columns(frame: Frame, targets: Indices, width: int) -> Indices:
    """For each target, the `width` other signed columns that are nearest to it in direction."""
    nearest = frame.by_direction.nearest(frame.directions(targets).T, targets, width + 1)[1]
    # A target is its own nearest, unless it is repeated.
    return np.where(nearest == targets[:, None], nearest[:, :1], nearest)[:, 1:]


def closest_columns(frame: Frame, targets: Indices, width: int) -> Indices:
    """The same for a few targets, by one pass each and not by a tree."""
    count = len(frame.members)
    goals, members = frame.directions(targets), np.empty((len(targets), width), dtype=np.intp)
    for block in blocks(len(targets), count):
        cosines = goals.T[block] @ frame.signed[:, :count]
        np.abs(cosines, out=cosines)
        cosines /= frame.sizes[:count]
        cosines[np.arange(len(cosines)), targets[block]] = -1
        members[block] = cosines.argpartition(-width)[:, -width:]
    cosines = np.einsum("cmk,cm->mk", frame.directions(members), goals)
    return np.take_along_axis(members + count * (cosines < 0), (-np.abs(cosines)).argsort(), axis=1)


def nearest_pools(frame: Frame, targets: Indices, width: int) -> Pools:
    return Pools(frame, targets, nearest_columns(frame, targets, width))


class Borrowed:
    """Offers a target the bases of its nearest `lenders`, its own `latest` basis and its nearest columns."""

    def __init__(self, frame: Frame, lenders: Indices, latest: Indices) -> None:
        from scipy.spatial import cKDTree

        self._frame, self._latest = frame, latest
        self._tree = cKDTree(with_negatives(frame.directions(lenders).T), balanced_tree=False)
        bases = latest[:, lenders].T
        self._bases = np.concatenate([bases, opposite(bases, len(frame.members))])

    def __call__(self, targets: Indices) -> Pools:
        frame = self._frame
        lent = self._bases[self._tree.query(frame.directions(targets).T, LENDERS_EACH)[1]]
        nearest = nearest_columns(frame, targets, 2 * len(frame.signed))
        pools = np.concatenate([lent.reshape(len(targets), -1), self._latest[:, targets].T, nearest], axis=1)
        usable = (pools >= 0) & (pools % len(frame.members) != targets[:, None])
        return Pools(frame, targets, np.where(usable, pools, nearest[:, :1]))
