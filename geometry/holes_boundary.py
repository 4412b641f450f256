"""Which stretches of the neighbourhood cones' sides border uncovered sphere."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Indices, dots
from .holes_cover import Change, Cover, side_keys
from .outlines import left_normals
from .progress import Progress
from .rows import Rows, distinct_rows, matches, opposite, ranges

# As shares of a side. Stretches shorter than the first are what rounding leaves where three sides meet.
_SHORTEST = 1e-10
_ARC_WIDTH = 1e-12
_ON_CIRCLE = 2e-15
_SIDES_AT_ONCE = 4_000
_TESTS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Stretches:
    """Uncovered parts of sides."""

    keys: Indices  # (m, 3): the side, and the sides that cross it at the start and the end; else itself
    spans: Floats  # (m, 2): the start and the end, as shares of the chord

    def take(self, chosen: Indices) -> "Stretches":
        return Stretches(self.keys.take(chosen, axis=0), self.spans.take(chosen, axis=0))

    @staticmethod
    def joined(parts: "list[Stretches]") -> "Stretches":
        return Stretches(np.concatenate([p.keys for p in parts]), np.concatenate([p.spans for p in parts]))


class _Cones:
    """The distinct cones with interior among those of some points, and their opposites."""

    def __init__(self, cover: Cover, points: Indices) -> None:
        n = len(cover.points)
        solid = points[cover.outlines.sizes[points] >= 3]
        chosen, which = distinct_rows(cover.fingerprints, solid)
        half = cover.outlines.take(chosen)
        tails = np.concatenate([half.following, opposite(half.values, n)])
        heads = np.concatenate([half.values, opposite(half.following, n)])
        self.corners = Rows.packed(tails, np.concatenate([half.sizes, half.sizes]))
        self.keys = side_keys(tails, heads, n)
        self.centres = np.concatenate([chosen, chosen + n])
        self.of_point = np.full(2 * n, -1)
        self.of_point[solid], self.of_point[solid + n] = which, opposite(which, len(chosen))
        self.inward = -left_normals(*cover.ends(self.keys))


def uncovered_stretches(cover: Cover, change: Change | None, progress: Progress) -> Stretches:
    """Of all the sides, or of those that a change affects."""
    n = len(cover.points)
    points = np.arange(n) if change is None else change.points_needed(cover)
    progress(0.0)
    cones, arcs = _Cones(cover, points), _arcs(cover, points)
    progress(0.05)

    keys = np.concatenate([cones.keys, arcs])
    centres = np.concatenate([cones.centres[cones.corners.owners], np.full(len(arcs), -1)])
    tails, heads = np.divmod(keys, 2 * n)
    # Of each side and its mirror image, one is enough.
    wanted = np.where(tails % n < heads % n, tails, heads) < n
    (sides,) = (wanted if change is None else wanted & change.affects(keys)).nonzero()
    sides = sides[np.unique(keys[sides], return_index=True)[1]]
    sides = np.delete(sides, matches(cones.keys, side_keys(heads[sides], tails[sides], n))[0])
    keys, centres = keys[sides], centres[sides]
    progress(0.1)

    at_ends = np.column_stack([cones.of_point[tails[sides]], cones.of_point[heads[sides]]])
    users, corners = matches(cones.corners.values, centres)
    others = cones.corners.owners[corners]
    further = (others != at_ends[users, 0]) & (others != at_ends[users, 1])
    users, others = users[further], others[further]

    parts = [Stretches(np.empty((0, 3), dtype=np.intp), np.empty((0, 2)))]
    for start in range(0, len(keys), _SIDES_AT_ONCE):
        progress(0.2 + 0.4 * start / len(keys))
        block = slice(start, start + _SIDES_AT_ONCE)
        every, used = np.arange(len(keys[block])), slice(*users.searchsorted([block.start, block.stop]))
        tested = np.concatenate([every, every, users[used] - start])
        testers = np.concatenate([*at_ends[block].T, others[used]])
        covered = list(_covered(cones, cover, keys[block], tested[testers >= 0], testers[testers >= 0]))
        if len(arcs):
            covered.append(_arc_crossings(cover, arcs, keys[block], centres[block]))
        parts.append(_gaps(keys[block], *(np.concatenate(column) for column in zip(*covered, strict=True))))
    half = Stretches.joined(parts)
    return Stretches.joined(
        [half, Stretches(cover.mirrored(half.keys[:, [0, 2, 1]]), 1 - half.spans[:, ::-1])]
    )


# Covered intervals: which side, from, to, and the keys of the sides that cross it there.
_Intervals = tuple[Indices, Floats, Floats, Indices, Indices]


def _covered(
    cones: _Cones, cover: Cover, keys: Indices, tested: Indices, testers: Indices
) -> Iterator[_Intervals]:
    """What lies past each side's ends, and what the testers cover of the tested sides."""
    every, ends = np.arange(len(keys)), cover.ends(keys)
    yield every, np.full(len(keys), -1.0), np.zeros(len(keys)), keys, keys
    yield every, np.ones(len(keys)), np.full(len(keys), 2.0), keys, keys
    batch = max(1, _TESTS_AT_ONCE * len(testers) // max(1, int(cones.corners.sizes[testers].sum())))
    for start in range(0, len(tested), batch):
        yield _inside(cones, ends, tested[start : start + batch], testers[start : start + batch])


def _heights(normals: Floats, directions: Floats) -> Floats:
    heights = dots(normals, directions)
    heights[np.abs(heights) <= _ON_CIRCLE] = 0
    return heights


def _inside(cones: _Cones, ends: tuple[Floats, Floats], sides: Indices, testers: Indices) -> _Intervals:
    """The part of each side that is strictly inside its tester."""
    sizes = cones.corners.sizes[testers]
    walls = ranges(cones.corners.offsets[testers], sizes)
    pairs = np.arange(len(sides)).repeat(sizes)
    normals, repeated = cones.inward.take(walls, axis=0), sides[pairs]
    first, last = (_heights(normals, end.take(repeated, axis=0)) for end in ends)
    starts_in, ends_in = first > 0, last > 0
    limits, causes = [], []
    for crossing, bound, outermost in (
        (ends_in > starts_in, np.maximum, -1.0),
        (starts_in > ends_in, np.minimum, 2.0),
    ):
        (at,) = crossing.nonzero()
        shares, whose = first[at] / (first[at] - last[at]), pairs[at]
        limit, cause = np.full(len(sides), outermost), np.zeros(len(sides), dtype=np.intp)
        bound.at(limit, whose, shares)
        decisive = shares == limit[whose]
        cause[whose[decisive]] = walls[at[decisive]]
        limits.append(limit)
        causes.append(cause)
    met = limits[0] < limits[1]
    met[pairs[~(starts_in | ends_in)]] = False
    return sides[met], limits[0][met], limits[1][met], cones.keys[causes[0][met]], cones.keys[causes[1][met]]


def _arcs(cover: Cover, points: Indices) -> Indices:
    """The flat cones, both ways round, as edges of the hull. They have no area but can divide a hole."""
    n = len(cover.points)
    flat = points[cover.outlines.sizes[points] == 2]
    if not flat.size:
        return np.empty(0, dtype=np.intp)
    ends = cover.outlines.take(flat).values.reshape(-1, 2)
    outer = cover.outer[flat]
    # A vertex divides its arc in two. A half that leads to an inner point lies within that point's cone.
    halves = np.column_stack([flat[outer].repeat(2), ends[outer].ravel()])
    edges = np.concatenate([ends[~outer], halves])
    edges = edges[cover.outer[edges % n].all(axis=1)]
    keys = side_keys(edges[:, 0], edges[:, 1], n)
    keys = np.concatenate([keys, cover.mirrored(keys)])
    return np.union1d(keys, cover.reversed(keys))


def _arc_crossings(cover: Cover, arcs: Indices, keys: Indices, centres: Indices) -> _Intervals:
    """Where arcs leave a cone from the point that it belongs to."""
    sides, found = matches(arcs // len(cover.directions), centres)
    leaving = arcs[found]
    normals = left_normals(*cover.ends(leaving))
    first, last = (_heights(normals, end) for end in cover.ends(keys[sides]))
    met = (
        (first > 0)
        & (last < 0)
        & (_heights(left_normals(*cover.ends(keys[sides])), cover.ends(leaving)[1]) > 0)
    )
    shares = first[met] / (first[met] - last[met])
    return sides[met], shares - _ARC_WIDTH, shares + _ARC_WIDTH, leaving[met], cover.reversed(leaving[met])


def _gaps(
    keys: Indices, sides: Indices, lows: Floats, highs: Floats, entered: Indices, left: Indices
) -> Stretches:
    """With starts and ends sorted apart, a gap is where the k-th end comes before start k + 1."""
    resumed, ended = np.lexsort((lows, sides))[1:], np.lexsort((highs, sides))[:-1]
    (gaps,) = (lows[resumed] - highs[ended] > _SHORTEST).nonzero()
    resumed, ended = resumed[gaps], ended[gaps]
    return Stretches(
        np.array([keys[sides[ended]], left[ended], entered[resumed]]).T,
        np.array([highs[ended], lows[resumed]]).T,
    )
