"""Whether and where convex cones overlap. A cone is given by its generators, one a row."""

from collections.abc import Callable
from itertools import chain

import numpy as np

from .arrays import Floats, Indices, dots, lengths, unit
from .outlines import left_normals
from .polyhedra import Convex
from .rows import matches

NOISE = 1e-14
_NEAR_PLANE = 1e-13
_PLANES_AT_ONCE = 256
_LOPSIDED = 10


def interiors_meet(first: Floats, second: Floats, noise: float = NOISE) -> bool:
    """Whether two cones that each span the whole space share interior, by a margin above `noise`."""
    from scipy.optimize import nnls

    # They do if weights of at least 1 make the generators of one cancel those of the other. If instead a
    # plane separates them, then in these coordinates no such sum is shorter than 1.
    rays, spreads, _ = np.linalg.svd(unit(np.concatenate([first, -second])), full_matrices=False)
    # Charging a little for the weights keeps huge ones from making something out of rounding errors.
    system = np.vstack([rays.T, np.full(len(rays), noise * spreads[0] / spreads[-1])])
    target = -system.sum(axis=1)
    extra, _ = nnls(system, target, maxiter=30 * len(rays))
    return bool(np.linalg.norm(system @ extra - target) < 0.5)


def outward_normals(outline: Floats) -> Floats:
    """Of the walls of a cone in 2D or 3D, from its extreme rays in anticlockwise order."""
    rays = unit(outline)
    if rays.shape[1] == 2:
        return np.array([[rays[0, 1], -rays[0, 0]], [-rays[1, 1], rays[1, 0]]])
    return -left_normals(rays, np.roll(rays, -1, axis=0))


def shared_rays(first: Floats, second: Floats) -> Floats:
    """The outline, as unit vectors, of the intersection of two overlapping cones with these outlines."""
    if first.shape[1] == 3:
        walls = outward_normals(second)
        return unit(Convex.polygon(unit(first)).within(walls, np.zeros(len(walls))).polygons().vertices)
    first, second = unit(first), unit(second)
    return np.where(dots(first, outward_normals(second))[:, None] > 0, second, first)


def overlapping_pairs(points: Floats, cones: Indices, progress: Callable[[float], None]) -> Indices:
    """All pairs (k, l), k < l, of distinct simplicial cones that share interior. `cones` indexes `points`.

    Take the plane through each cone's generators. If neither of two cones has a generator on or past the
    other's plane, bar those they share, then the difference of the two planes' equations separates them.
    So a search for the points past each plane finds every pair that could overlap.
    """
    count, dimension = cones.shape
    used, corners = np.unique(cones, return_inverse=True)
    corners = corners.reshape(cones.shape)
    points = points[used] / np.abs(points[used]).max()
    # Overlap survives any linear map, and the search is quickest among points of nearly one length.
    whitened = points @ np.linalg.inv(np.linalg.qr(points, mode="r"))
    points = max(points, whitened, key=_roundness)
    past = _half_space_search(points)

    sources, intruders, inside = [], [], []
    for start in range(0, count, _PLANES_AT_ONCE):
        progress(0.9 * start / count)
        batch = corners[start : start + _PLANES_AT_ONCE]
        bases = points[batch]
        cone, point = past(np.linalg.solve(bases, np.ones((len(batch), dimension, 1)))[..., 0])
        foreign = (batch[cone] != point[:, None]).all(axis=1)
        cone, point = cone[foreign], point[foreign]
        weights = np.linalg.solve(bases[cone].swapaxes(1, 2), points[point, :, None])[..., 0]
        sources.append(cone + start)
        intruders.append(point)
        inside.append(weights.min(axis=1) > NOISE * np.abs(weights).max(axis=1))

    found, slots = matches(corners.ravel(), np.concatenate(intruders))
    keys = pair_keys(np.concatenate(sources)[found], slots // dimension, count)
    candidates, which = np.unique(keys, return_inverse=True)
    # A generator strictly inside the other cone settles it.
    overlap = np.zeros(len(candidates), dtype=np.bool_)
    overlap[which[np.concatenate(inside)[found]]] = True
    pairs = np.column_stack(np.divmod(candidates, count))
    (unsettled,) = (~overlap).nonzero()
    for done, pair in enumerate(unsettled):
        progress(0.9 + 0.1 * done / len(unsettled))
        overlap[pair] = interiors_meet(*points[corners[pairs[pair]]])
    return pairs[overlap]


def _roundness(points: Floats) -> float:
    sizes = lengths(points)
    return float(sizes.mean() / sizes.max()) if np.linalg.cond(points) < _LOPSIDED else 0.0


def pair_keys(first: Indices, second: Indices, count: int) -> Indices:
    """One number for each unordered pair of indices below `count`."""
    keys: Indices = np.minimum(first, second) * count + np.maximum(first, second)
    return keys


def _half_space_search(points: Floats) -> Callable[[Floats], tuple[Indices, Indices]]:
    """A function from normals w to the pairs (plane, point) with w · x ≥ 1, or very nearly."""
    from scipy.spatial import KDTree

    # Lifted onto a sphere one dimension up, the points in a half-space are those in a ball.
    sizes = lengths(points)
    radius = sizes.max()
    tree = KDTree(np.column_stack([points / radius, np.sqrt(1 - (sizes / radius) ** 2)]))

    def past(normals: Floats) -> tuple[Indices, Indices]:
        depths = (1 - _NEAR_PLANE) / (radius * lengths(normals))
        centres = np.column_stack([unit(normals), np.zeros(len(normals))])
        found = tree.query_ball_point(centres, np.sqrt(2 - 2 * depths + NOISE))
        planes = np.arange(len(normals)).repeat([len(each) for each in found])
        return planes, np.fromiter(chain.from_iterable(found), np.intp)

    return past
