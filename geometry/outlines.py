"""The extreme rays of many cones at once, in order, in the plane and in space."""

import numpy as np

from .arrays import Floats, Indices, dots, lengths, row_by_row, unit
from .rows import Rows, distinct_rows, opposite

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def cross(first: Floats, second: Floats) -> Floats:
    """Cross products of (m, 3) arrays, at a fraction of `np.cross`'s overhead."""
    return first.take(_NEXT, 1) * second.take(_LAST, 1) - first.take(_LAST, 1) * second.take(_NEXT, 1)


def offsets_from(first: Floats, second: Floats) -> Floats:
    """The shorter of second ∓ first. It has the same cross product with `first`, without the cancellation."""
    return second - np.copysign(1.0, dots(first, second))[:, None] * first


def left_normals(tails: Floats, heads: Floats) -> Floats:
    """Unit normals of the arcs between unit vectors, pointing to their left as seen from outside."""
    return row_by_row(lambda start, end: unit(cross(start, offsets_from(start, end))), tails, heads)


def anticlockwise(signed: Floats, generators: Rows) -> Rows:
    """The rows, with those of as many generators as dimensions put in anticlockwise order from outside."""
    dimension = signed.shape[1]
    values = generators.values.copy()
    starts = generators.offsets[:-1][generators.sizes == dimension]
    first, second, *third = (signed.take(values[starts + k], axis=0) for k in range(dimension))
    if third:
        volumes = dots(first, cross(second - first, third[0] - first))
    else:
        volumes = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    swapped = starts[volumes < 0]
    values[swapped], values[swapped + 1] = values[swapped + 1], values[swapped]
    return Rows(values, generators.offsets)


def extreme_generators(
    signed: Floats, generators: Rows, tied: Indices, likeness: Indices, normals: Floats, tolerance: float
) -> Rows:
    """The rows, with the `tied` ones cut down to their extreme rays, anticlockwise in 3D.

    Such a row lies in a plane with the given outward normal, to within `tolerance` of its length. Rows with
    the same `likeness` are worked out once. Of repeated points the first stands for all.
    """
    n, dimension = len(signed) // 2, signed.shape[1]
    chosen, which = distinct_rows(likeness, tied)
    in_space = np.eye(dimension, 3)
    rings = _plane_hulls(signed @ in_space, generators.take(chosen), normals[chosen] @ in_space, tolerance)
    # Negation turns a ring over.
    mirrored = opposite(rings.values, n)[::-1]
    plain = generators.take(np.setdiff1d(np.arange(len(generators)), tied, assume_unique=True))
    pool = Rows.packed(
        np.concatenate([plain.values, rings.values, mirrored]),
        np.concatenate([plain.sizes, rings.sizes, rings.sizes[::-1]]),
    )
    sources = np.full(len(generators), -1)
    sources[tied] = len(plain) + np.where(which < len(chosen), which, 3 * len(chosen) - 1 - which)
    sources[sources < 0] = np.arange(len(plain))
    return pool.take(sources)


def _plane_hulls(signed: Floats, sets: Rows, normals: Floats, tolerance: float) -> Rows:
    """Quickhull for all the coplanar sets together."""
    members, owners = sets.values, sets.owners
    positions = signed.take(members, axis=0)
    slack = tolerance * np.maximum.reduceat(lengths(positions), sets.offsets[:-1])
    seniority = -(members % (len(signed) // 2)).astype(np.float64)

    def best(groups: Indices, among: Indices, *scores: Floats) -> Indices:
        """The highest scorer of each group. Later scores, and then the lowest index, settle near ties."""
        close = np.arange(len(among))
        for score in (*scores, seniority[among]):
            top = np.full(groups.max() + 1, -np.inf)
            np.maximum.at(top, groups[close], score[close])
            close = close[score[close] >= top[groups[close]] - slack[owners[among[close]]]]
        return among[close[np.unique(groups[close], return_index=True)[1]]]

    live = np.arange(len(members))
    ends = [sets.offsets[:-1]]
    for _ in range(2):
        ends.append(best(owners, live, lengths(positions - positions[ends[-1][owners]])))
    wide = ends[1] != ends[2]
    rings = Rows.packed(np.column_stack(ends[1:])[np.column_stack([wide, np.ones_like(wide)])], wide + 1)

    def beyond(sides: Indices, among: Indices) -> tuple[Floats, Floats]:
        """How far outside each side a point lies, and how far along it."""
        tails = positions[rings.values]
        along = unit(positions[rings.following] - tails)
        outward = unit(cross(along, normals[rings.owners]))
        offsets = positions[among] - tails[sides]
        return dots(offsets, outward[sides]), dots(offsets, along[sides])

    live = live[wide[owners]]
    sides = rings.offsets[owners[live]]
    while True:
        # A point that was outside a side may be outside the first or the second of the two that replaced it.
        sides = sides + (beyond(sides, live)[0] <= slack[owners[live]])
        heights, distances = beyond(sides, live)
        outside = heights > slack[owners[live]]
        if not outside.any():
            return Rows(members[rings.values], rings.offsets)
        live, sides = live[outside], sides[outside]
        split = np.unique(sides)
        farthest = best(sides, live, heights[outside], distances[outside])
        sizes = rings.sizes + np.bincount(owners[farthest], minlength=len(rings))
        rings = Rows.packed(np.insert(rings.values, split + 1, farthest), sizes)
        sides = sides + split.searchsorted(sides)
