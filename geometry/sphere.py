"""Great-circle arcs and triangles on the unit sphere, and the sphere's flat map."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Indices, dots, lengths, unit
from .polygons import ranks_within

_MOST_BISECTIONS = 24
_TURNED = np.array([(0, 1, 2), (1, 2, 0), (2, 0, 1)])


def angles_between(first: Floats, second: Floats) -> Floats:
    """Angles between unit vectors, accurate near 0 and near π."""
    return 2 * np.arctan2(lengths(first - second), lengths(first + second))


def along_arcs(ends: Floats, shares: Floats) -> Floats:
    """The point at a share of the way along each arc of an (arcs, 2, d) array of unit vectors."""
    start, end = ends[:, 0], ends[:, 1]
    heading = unit(end - dots(start, end)[:, None] * start)
    travelled = (angles_between(start, end) * shares)[:, None]
    return np.cos(travelled) * start + np.sin(travelled) * heading


def arc_chords(ends: Floats, step: float) -> tuple[Floats, Indices]:
    """Arcs as runs of chords that each span at most `step` radians, and the arc that each came from."""
    spans = ends[:, 1] - ends[:, 0]
    long = np.flatnonzero(dots(spans, spans) > step * step)
    if not len(long):
        return ends, np.arange(len(ends))
    counts = np.ones(len(ends), dtype=np.intp)
    counts[long] = np.ceil(angles_between(ends[long, 0], ends[long, 1]) / step)
    owners = np.repeat(np.arange(len(ends)), counts)
    chords = ends.take(owners, axis=0)
    ranks = ranks_within(counts)
    inner = np.flatnonzero(ranks)
    joints = along_arcs(chords[inner], ranks[inner] / counts[owners[inner]])
    chords[inner, 0] = chords[inner - 1, 1] = joints
    return chords, owners


def refined_triangles(corners: Floats, excess: Callable[[Floats, Floats], Floats]) -> tuple[Floats, Indices]:
    """Spherical triangles bisected until `excess(start, end)` is at most 1 on every side; and their sources.

    Whether a side is split depends on that side alone, so neighbouring triangles leave no cracks.
    """
    owners = np.arange(len(corners))
    finished, finished_owners = [], []
    for _ in range(_MOST_BISECTIONS):
        sides = excess(corners, corners.take(_TURNED[1], axis=1))
        coarse = np.maximum(np.maximum(sides[:, 0], sides[:, 1]), sides[:, 2]) > 1
        (rows,), (fine,) = coarse.nonzero(), (~coarse).nonzero()
        if not len(rows):
            break
        finished.append(corners.take(fine, axis=0))
        finished_owners.append(owners.take(fine))
        worst_first = _TURNED.take(sides.take(rows, axis=0).argmax(axis=1), axis=0) + 3 * rows[:, None]
        turned = corners.reshape(-1, corners.shape[2]).take(worst_first, axis=0)
        middles = unit(turned[:, 0] + turned[:, 1])
        corners = np.concatenate([turned, turned])
        corners[: len(rows), 1] = corners[len(rows) :, 0] = middles
        owners = owners.take(np.concatenate([rows, rows]))
    if not finished:
        return corners, owners
    owners = np.concatenate([*finished_owners, owners])
    order = np.argsort(owners, kind="stable")
    return np.concatenate([*finished, corners]).take(order, axis=0), owners[order]


def turned_with(vectors: Floats, start: Floats, end: Floats) -> Floats:
    """The vectors under the shortest rotation that takes the unit vector `start` to `end`."""
    # Two reflections; between opposite vectors the first is void, which still takes one to the other.
    for mirror in (unit(start + end), end) if dots(start, end) > -1 + 1e-12 else (end,):
        vectors = vectors - 2 * (vectors @ mirror)[..., None] * mirror
    return vectors


def to_map(directions: Floats) -> Floats:
    """Hammer's equal-area map, 2 wide and 1 high, centred on +z with +y up.

    The seam is x = 0, z < 0; the sign bit of x says which edge of the map a point on it goes to.
    """
    x, y, z = directions[..., 0], directions[..., 1], directions[..., 2]
    parallel = np.hypot(x, z)
    half_longitude = np.arctan2(x, z) / 2
    scale = 1 / np.sqrt(1 + parallel * np.cos(half_longitude))
    return np.stack([parallel * np.sin(half_longitude) * scale, y * scale / 2], axis=-1)


def from_map(position: Floats) -> Floats:
    """The direction at a position on the map; outside the map, the one on its edge."""
    x, y = position * (1, 2) / max(1.0, float(np.hypot(position[0], 2 * position[1])))
    scale = np.sqrt(2 - x * x - y * y)
    longitude = 2 * np.arctan2(x * scale, scale * scale - 1)
    height = y * scale
    parallel = np.sqrt(max(0.0, 1 - height * height))
    return np.array([parallel * np.sin(longitude), height, parallel * np.cos(longitude)])
