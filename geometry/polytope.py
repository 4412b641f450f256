"""Convex hulls of up to three dimensions, in a space of any dimension."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Indices, dots

_FLAT = 1e-9


@dataclass(frozen=True, eq=False)
class Polytope:
    """As indices of the points."""

    triangles: Indices  # tile the boundary of a solid, or the whole of a polygon
    edges: Indices  # true edges only, never the diagonal of a face


def convex_hull(points: Floats) -> Polytope | None:
    """A solid, a polygon, an edge or nothing, as the points span; None if they span more than a solid."""
    from scipy.spatial import ConvexHull

    no_triangles = np.empty((0, 3), dtype=np.intp)
    spread = points - points.mean(axis=0)
    size = np.abs(spread).max()
    if size <= _FLAT * np.abs(points).max():
        return Polytope(no_triangles, np.empty((0, 2), dtype=np.intp))
    # Whitened coordinates have the same hull, and keep Qhull well conditioned on thin or huge sets.
    whitened, extents, _ = np.linalg.svd(spread / size, full_matrices=False)
    whitened = whitened[:, extents > _FLAT * extents[0]]
    if whitened.shape[1] == 1:
        return Polytope(no_triangles, np.array([[whitened.argmin(), whitened.argmax()]]))
    if whitened.shape[1] > 3:
        return None
    hull = ConvexHull(whitened)
    simplices = hull.simplices.astype(np.intp)
    if whitened.shape[1] == 2:
        around = hull.vertices.astype(np.intp)
        return Polytope(
            np.column_stack([np.full(len(around) - 2, around[0]), around[1:-1], around[2:]]), simplices
        )
    face, corner = np.nonzero(hull.neighbors > np.arange(len(hull.neighbors))[:, None])
    bend = hull.equations[face, :3] - hull.equations[hull.neighbors[face, corner], :3]
    sides = simplices[face[:, None], (corner[:, None] + (1, 2)) % 3]
    return Polytope(simplices, sides[dots(bend, bend) > _FLAT**2])
