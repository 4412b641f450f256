"""Whether and where convex cones overlap. A cone is given by its generators, one a row."""

from functools import partial

import numpy as np

from .arrays import Floats, Indices, blocks, dots, missing_from, sorted_set, unit, with_negatives
from .outlines import left_normals
from .polyhedra import Convex
from .progress import Progress
from .rows import matches, opposite
from .slabs import SlabSearch

NOISE = 1e-14
_NEAR_PLANE = 1e-13


def interiors_meet(first: Floats, second: Floats, noise: float = NOISE) -> bool:
    """Whether two cones that each span the whole space share interior, by a margin above `noise`."""
    from scipy.optimize import lsq_linear, nnls

    # They do if weights of at least 1 make the generators of one cancel those of the other. If instead a
    # plane separates them, then in these coordinates no such sum is shorter than 1.
    rays, spreads, _ = np.linalg.svd(unit(np.concatenate([first, -second])), full_matrices=False)
    # Charging a little for the weights keeps huge ones from making something out of rounding errors.
    system = np.vstack([rays.T, np.full(len(rays), noise * spreads[0] / spreads[-1])])
    target = -system.sum(axis=1)
    left = target - system @ nnls(system, target, maxiter=30 * len(rays))[0]
    if np.linalg.norm(left) >= 0.5 and (left @ system).max() > 1e-3:
        # What is left is no separating plane: among repeated columns, nnls very rarely stops short.
        left = lsq_linear(system, target, (0, np.inf), method="bvls").fun
    return bool(np.linalg.norm(left) < 0.5)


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


def overlapping_pairs(points: Floats, cones: Indices, progress: Progress) -> Indices:
    """All pairs (k, l), k < l, that share interior, among m simplicial cones followed by their opposites.

    `cones` indexes the points followed by their negatives, and no two of the 2m are the same.

    Take the plane through each cone's generators. If neither of two cones has a generator on or past the
    other's plane, bar those they share, then the difference of the two planes' equations separates them.
    So a search for the points past each plane finds every pair that could overlap.
    """
    half, dimension = cones.shape
    negated, members = np.divmod(cones, len(points))
    used, members = np.unique(members, return_inverse=True)
    members = members.reshape(cones.shape)
    corners = members + len(used) * negated
    # Overlap survives any linear map, and this one keeps the planes accurate.
    points = points[used] / np.abs(points[used]).max()
    points = points @ np.linalg.inv(np.linalg.qr(points, mode="r"))
    search, points = SlabSearch(points.T.copy()), with_negatives(points)

    sources, intruders, inside = [], [], []
    for block in blocks(half, dimension**2 // 4):
        tick = partial(progress, 0.8 * block.start / half)
        bases = points[corners[block]]
        planes = np.linalg.solve(bases, np.ones((len(bases), dimension, 1)))[..., 0]
        levels = np.full(len(bases), 1 - _NEAR_PLANE)
        cone, point = search.outside(planes, levels, members[block].T, tick)
        point += len(used) * (dots(planes[cone], points[point]) < 0)
        weights = np.linalg.solve(bases[cone].mT, points[point, :, None])[..., 0]
        sources.append(cone + block.start)
        intruders.append(point)
        inside.append(weights.min(axis=1) > NOISE * np.abs(weights).max(axis=1))

    corners = np.concatenate([corners, opposite(corners, len(used))])
    found, slots = matches(corners.ravel(), np.concatenate(intruders))
    progress(0.8)
    pairs = np.array([np.concatenate(sources)[found], slots // dimension])
    pairs = np.concatenate([pairs, opposite(pairs, half)], axis=1)
    keys = pair_keys(pairs[0], pairs[1], 2 * half)
    # A generator strictly inside the other cone settles it.
    sure = np.tile(np.concatenate(inside)[found], 2)
    overlapping, rest = [sorted_set(keys[sure])], keys[~sure]
    unsettled = sorted_set(rest[missing_from(rest, overlapping[0])])
    for number, key in enumerate(unsettled.tolist()):
        progress(0.8 + 0.2 * number / len(unsettled))
        if interiors_meet(*points[corners[list(divmod(key, 2 * half))]]):
            overlapping.append(np.array([key]))
    return np.column_stack(np.divmod(np.concatenate(overlapping), 2 * half))


def pair_keys(first: Indices, second: Indices, count: int) -> Indices:
    """One number for each unordered pair of indices below `count`."""
    keys: Indices = np.minimum(first, second) * count + np.maximum(first, second)
    return keys
