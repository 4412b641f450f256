"""Uncovered stretches of sides, joined end to start into the boundaries of holes."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Indices, Mask, dots, row_by_row, unit
from .holes_boundary import Stretches
from .holes_cover import Cover, side_keys
from .outlines import cross, left_normals, offsets_from
from .progress import Progress
from .rows import Rows, matches

_SAME_PLACE = 1e-9
_WIDEST_GAP = 1e-7
_MOST_SIDES_MEETING = 16
_HASH_FACTOR = 0x2545F4914F6CDD1D


class IrregularBoundaryError(Exception):
    """The uncovered region is not made of convex polygons, or rounding hides whether it is."""

    def __init__(self, points: Indices) -> None:
        super().__init__()
        self.points = points  # those near the trouble


@dataclass(frozen=True, eq=False)
class Loops:
    """Closed boundaries. Each is named by its first stretch; those with area are holes."""

    stretches: Stretches
    names: Indices  # for each stretch
    holes: Indices  # their names
    corners: Floats
    angles: Floats
    offsets: Indices
    areas: Floats

    def renumbered(self, places: Indices, n: int) -> "Loops":
        """For a cover of n points, in which each entry of X± has the given place. Their order must stay."""
        tails, heads = np.divmod(self.stretches.keys, len(places))
        keys = side_keys(places[tails], places[heads], n)
        return replace(self, stretches=Stretches(keys, self.stretches.spans))

    def replacing(self, stale: Mask, new: "Loops") -> "Loops":
        """These loops without those of the stale stretches, and the new ones, in `join`'s order."""
        (kept,) = (~stale).nonzero()
        renamed = np.empty(len(stale), dtype=np.intp)
        renamed[kept] = np.arange(len(kept))
        stretches = Stretches.joined([self.stretches.take(kept), new.stretches])
        names = np.concatenate([renamed[self.names[kept]], new.names + len(kept)])
        (remaining,) = (~stale[self.holes]).nonzero()
        holes = np.concatenate([renamed[self.holes[remaining]], new.holes + len(kept)])
        order = _in_order(stretches.take(holes))
        sources = np.concatenate([remaining, len(self.holes) + np.arange(len(new.holes))])[order]
        offsets = np.concatenate([self.offsets[:-1], new.offsets + self.offsets[-1]])
        rows = Rows(np.arange(offsets[-1]), offsets).take(sources)
        return Loops(
            stretches,
            names,
            holes[order],
            np.concatenate([self.corners, new.corners]).take(rows.values, axis=0),
            np.concatenate([self.angles, new.angles])[rows.values],
            rows.offsets,
            np.concatenate([self.areas, new.areas])[sources],
        )


def join(cover: Cover, stretches: Stretches, progress: Progress) -> Loops:
    """The loops that the stretches form, in an order that depends on nothing else."""
    stretches = stretches.take(_in_order(stretches))
    progress(0.7)
    sides = stretches.keys[:, 0]
    tails, heads = cover.ends(sides)
    starts = row_by_row(_along, tails, heads, stretches.spans[:, :1])
    normals = left_normals(tails, heads)

    previous = _linked_by_crossing(stretches.keys)
    progress(0.8)
    unsure = previous < 0
    if unsure.any():
        ends = _along(tails, heads, stretches.spans[:, 1:])
        previous[unsure] = _linked_by_position(cover, sides, previous, starts, ends, normals)
    turns = row_by_row(_turns, normals.take(previous, axis=0), normals, starts)
    names, steps = _cycles(previous)
    # Two sides enclose nothing: they are what is left of a hole too thin to measure.
    real = np.bincount(names)[names] >= 3
    cornered = real
    if unsure.any():
        straight = max(_SAME_PLACE, 100 * cover.tolerance)
        cornered = real & ~(unsure & (np.abs(turns) <= straight))
        wrong = real & (np.bincount(names, cornered)[names] < 3) | real & unsure & (turns < -straight)
        _refuse(cover, sides[wrong | (sides[previous] == cover.reversed(sides))])

    progress(0.9)
    (chosen,) = cornered.nonzero()
    chosen = chosen[(names[chosen] * len(names) + steps[chosen]).argsort()]
    sizes = np.bincount(names[chosen])
    (holes,) = sizes.nonzero()
    rows = Rows.packed(chosen, sizes[holes])
    corners = starts.take(chosen, axis=0)
    hubs = corners.take(rows.offsets[rows.owners], axis=0)
    fans = row_by_row(_triangle_areas, hubs, corners, starts.take(rows.following, axis=0))
    areas = np.abs(np.add.reduceat(fans, rows.offsets[:-1]))
    return Loops(stretches, names, holes, corners, np.pi - np.abs(turns[chosen]), rows.offsets, areas)


def _in_order(stretches: Stretches) -> Indices:
    """By side, and then along it. Two plain sorts are several times quicker than `lexsort`."""
    along = stretches.spans[:, 0].argsort()
    count = max(len(along), 1)
    places: Indices = np.sort(stretches.keys[along, 0] * count + np.arange(len(along))) % count
    return along.take(places)


def _along(tails: Floats, heads: Floats, shares: Floats) -> Floats:
    return unit(tails + shares * (heads - tails))


def _refuse(cover: Cover, sides: Indices) -> None:
    if sides.size:
        n = len(cover.points)
        raise IrregularBoundaryError(np.union1d(sides // (2 * n) % n, sides % n))


def _linked_by_crossing(keys: Indices) -> Indices:
    """The stretch before each one, where both name the other as what crosses them; otherwise −1."""
    sides, before, after = keys.T
    later, earlier = matches(sides * _HASH_FACTOR + after, before * _HASH_FACTOR + sides)
    true = (
        (sides[earlier] == before[later])
        & (after[earlier] == sides[later])
        & (sides[earlier] != sides[later])
    )
    previous = np.full(len(keys), -1)
    previous[later[true]] = earlier[true]
    return previous


def _linked_by_position(
    cover: Cover, sides: Indices, previous: Indices, starts: Floats, ends: Floats, normals: Floats
) -> Indices:
    """The missing links, where several sides meet in a point: the hole lies within the sharpest left turn."""
    from scipy.spatial import KDTree

    (later,) = (previous < 0).nonzero()
    loose = np.setdiff1d(np.arange(len(previous)), previous)
    count = min(len(loose), _MOST_SIDES_MEETING)
    distances, found = (np.reshape(a, (-1, count)) for a in KDTree(ends[loose]).query(starts[later], count))
    earlier, repeated = loose[found].ravel(), later.repeat(count)
    turns = _turns(normals[earlier], normals[repeated], starts[repeated])
    turns[sides[earlier] == cover.reversed(sides[repeated])] = -np.pi
    turns = np.where(distances <= distances[:, :1] + _SAME_PLACE, turns.reshape(-1, count), -np.inf)
    linked: Indices = loose[found[np.arange(len(later)), turns.argmax(axis=1)]]
    too_far = distances[:, 0] > max(_WIDEST_GAP, 10 * cover.tolerance)
    _refuse(cover, sides[later[too_far | (np.bincount(linked)[linked] > 1)]])
    _refuse(cover, sides[np.setdiff1d(loose, linked)])
    return linked


def _turns(incoming: Floats, outgoing: Floats, corners: Floats) -> Floats:
    """The angle, positive to the left, between great circles with these normals."""
    return np.arctan2(dots(corners, cross(incoming, outgoing)), dots(incoming, outgoing))


def _cycles(previous: Indices) -> tuple[Indices, Indices]:
    """The least element of each one's cycle, and how many steps back that is, by pointer doubling."""
    least, steps, stride = np.arange(len(previous)), np.zeros(len(previous), dtype=np.intp), 1
    while (better := least[previous] < least).any():
        steps = np.where(better, steps[previous] + stride, steps)
        least = np.minimum(least, least[previous])
        previous, stride = previous[previous], 2 * stride
    return least, steps


def _triangle_areas(first: Floats, second: Floats, third: Floats) -> Floats:
    """Signed areas by Van Oosterom and Strackee's formula, kept accurate for close or opposite corners."""
    u, v = offsets_from(first, second), offsets_from(first, third)
    near_u, near_v = (np.copysign(1.0, dots(first, corner)) for corner in (second, third))
    # This is (first + second) · (first + third), with what is known of unit vectors put in for the rest.
    base = (1 + near_u) * (1 + near_v) + dots(u, v)
    base -= ((1 + near_u) * near_v * dots(v, v) + (1 + near_v) * near_u * dots(u, u)) / 2
    areas: Floats = 2 * np.arctan2(dots(first, cross(u, v)), base)
    return areas
