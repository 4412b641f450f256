"""Finding the members on or beyond each basis's plane w · x = 1."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, sorted_set, with_negatives
from ..geometry.patches import Patches
from ..geometry.progress import Tick
from ..geometry.rows import Rows, distinct_rows
from ..geometry.slabs import MAX_LOCAL_RANK
from .bases import Bases
from .frame import Frame, column_lengths
from .validation import check_edges

_MANY_PLANES = 100
_MANY_PAIRS = 2**18
_MOST_LISTED = 2**22
_WORTH_A_TREE = 1000
_WIDE_CAP = 200  # about how many evenly spread points it would hold


def find_rivals(
    frame: Frame, bases: Bases, duals: Floats, bands: Floats, tick: Tick
) -> tuple[Indices, Indices]:
    """Pairs (position in the batch, member) with |w · x| ≥ 1 − band, other than the basis and the target.

    They are sorted by position. A plane with a member beyond 1 + band is not optimal, and gets only the
    furthest one.
    """
    count = len(frame.members)
    ignored = np.concatenate([bases.columns % count, bases.targets[None]])
    planes = _Planes(frame, bases, duals, bands, ignored, tick)
    if not frame.has_patches:
        return planes.search_all()
    patches: Patches | None = frame.patches
    keys, rest = [np.empty(0, dtype=np.intp)], np.arange(len(bands))
    while patches and count * len(rest) > _MANY_PAIRS and patches.lists.shape[1] * len(rest) < _MOST_LISTED:
        listed, owners, members = planes.take(rest).search_patches(patches)
        keys.append(rest.take(owners) * count + members)
        patches, rest = patches.wider, rest[~listed]
    if rest.size:
        planes = planes.take(rest)
        owners, members = planes.search_all() if len(rest) > _WORTH_A_TREE else planes.search(slice(None))
        keys.append(rest.take(owners) * count + members)
    return np.divmod(sorted_set(np.concatenate(keys)), count)


@dataclass(frozen=True, eq=False)
class _Planes:
    frame: Frame
    bases: Bases
    duals: Floats
    bands: Floats
    ignored: Indices
    tick: Tick

    def take(self, chosen: Indices) -> "_Planes":
        if len(chosen) == len(self.bands):
            return self
        duals, ignored = self.duals.take(chosen, axis=1), self.ignored.take(chosen, axis=1)
        return _Planes(self.frame, self.bases.take(chosen), duals, self.bands[chosen], ignored, self.tick)

    def search_all(self) -> tuple[Indices, Indices]:
        rank, count = len(self.duals), len(self.bands)
        if rank > MAX_LOCAL_RANK or count < _MANY_PLANES or count * len(self.frame.members) <= _MANY_PAIRS:
            return self.search(slice(None))
        return self.search_caps() if self.frame.spherical else self.search_facets()

    def search(self, chosen: Indices | slice) -> tuple[Indices, Indices]:
        normals, bands = self.duals.T[chosen], self.bands[chosen]
        return self.frame.slabs.outside(normals, 1 - bands, self.ignored[:, chosen], self.tick, 1 + bands)

    def search_patches(self, patches: Patches) -> tuple[Mask, Indices, Indices]:
        """Which planes cut off nothing outside the ball of their target's patch, and their rivals in it."""
        frame, duals, bands, targets = self.frame, self.duals, self.bands, self.bases.targets
        self.tick()
        steepness, width, floors = column_lengths(duals), patches.lists.shape[1], 1 - 2 * bands
        listed = patches.list_caps(targets, (duals / steepness).T, floors / (frame.sizes.max() * steepness))
        (chosen,) = listed.nonzero()
        if not chosen.size:
            return listed, chosen, chosen
        chosen = chosen.take(patches.order(targets.take(chosen)))
        seating = patches.seating(targets.take(chosen))
        normals = seating.table((duals / floors).take(chosen, axis=1))
        high = np.empty((*seating.shape, width), dtype=np.bool_)
        for block in seating.blocks:
            products = normals[block] @ frame.signed.take(seating.lists[block], axis=1).swapaxes(0, 1)
            np.greater_equal(np.abs(products, out=products), 1, out=high[block])
        owners, slots = np.divmod(np.flatnonzero(high.reshape(-1, width).take(seating.seats, axis=0)), width)
        members = seating.lists[seating.rows.take(owners), slots] % len(frame.members)
        owners = chosen.take(owners)
        strangers = np.logical_and.reduce(self.ignored.take(owners, axis=1) != members)
        owners, members = owners[strangers], members[strangers]
        heights, tops = np.abs(self._heights(members, owners)), np.zeros(len(bands))
        np.maximum.at(tops, owners, heights)
        kept = heights >= np.where(tops > 1 + bands, tops, 1 - bands).take(owners)
        return listed, owners[kept], members[kept]

    def search_caps(self) -> tuple[Indices, Indices]:
        """Among equally long points a plane cuts off a cap, which seldom holds more than basis and target."""
        frame, duals, bands = self.frame, self.duals, self.bands
        rank, steepness = len(duals), column_lengths(duals)
        reach = frame.sizes.max() * steepness
        # From the middle of a wide gap, as between subspaces, a k-d tree visits much of its rim.
        wide = np.abs(2 - 2 / reach) ** ((rank - 1) / 2) * len(frame.members) > _WIDE_CAP
        (narrow,) = (~wide).nonzero()
        targets = self.bases.targets.take(narrow)
        chords, nearest = frame.by_direction.nearest((duals / steepness).T[narrow], targets, rank + 2)
        columns = self.bases.columns.take(narrow, axis=1)
        touched = 1 + np.add.reduce(columns[1:] != columns[0])  # an arc's basis repeats its first column
        chords = chords[np.arange(len(narrow)), touched + (self._heights(targets, narrow) >= 1)]
        full = (1 - chords**2 / 2) * reach.take(narrow) >= 1 - 2 * bands.take(narrow)

        # The stranger nearest to a cap's centre is the furthest beyond its plane.
        crowded, nearest = narrow[full], nearest[full]
        strangers = (nearest % len(frame.members) != self.ignored[:, crowded, None]).all(axis=0)
        furthest = nearest[np.arange(len(crowded)), strangers.argmax(axis=1)]
        beyond = strangers.any(axis=1) & (self._heights(furthest, crowded) > 1 + 2 * bands[crowded])
        unsettled = np.concatenate([crowded[~beyond], wide.nonzero()[0]])
        owners, members = self.search(unsettled)
        owners = np.concatenate([unsettled.take(owners), crowded[beyond]])
        order = owners.argsort(kind="stable")
        return owners.take(order), np.concatenate([members, furthest[beyond] % len(frame.members)]).take(
            order
        )

    def search_facets(self) -> tuple[Indices, Indices]:
        """Targets behind one and the same facet have the same rivals."""
        frame, duals, bands, columns = self.frame, self.duals, self.bands, self.bases.columns
        facets = Rows(columns.T.ravel(), np.arange(0, columns.size + 1, len(duals)))
        (behind,) = (np.abs(self._heights(self.bases.targets)) < 1 - 2 * bands).nonzero()
        chosen, sides = distinct_rows(facets.fingerprints(len(frame.members)), behind)
        # A nearly singular basis can give two targets different planes.
        drifts = with_negatives(duals.T[chosen]).T.take(sides, axis=1) - duals.take(behind, axis=1)
        same = 100 * column_lengths(drifts) * frame.sizes.max() <= bands.take(behind)
        which = np.full(len(bands), -1)
        which[behind[same]] = sides[same] % len(chosen)
        (apart,) = (which < 0).nonzero()
        which[apart] = len(chosen) + np.arange(len(apart))
        owners, members = self.search(np.concatenate([chosen, apart]))
        found = Rows.packed(members, np.bincount(owners, minlength=len(chosen) + len(apart)))
        check_edges(int(found.sizes.take(which).sum()))
        rivals = found.take(which)
        return rivals.owners, rivals.values

    def _heights(self, columns: Indices, chosen: Indices | slice = slice(None)) -> Floats:
        heights: Floats = np.add.reduce(self.duals[:, chosen] * self.frame.signed.take(columns, axis=1))
        return heights
