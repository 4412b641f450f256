"""The convex hull of points in 3D as faces and edges, flat hulls included."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, dots
from .polygons import Polygons

_FLAT = 1e-9


@dataclass(frozen=True, eq=False)
class Polytope:
    faces: Polygons
    edges: Floats  # (edges, 2, 3); true edges only, never the diagonal of a face


def convex_hull(points: Floats) -> Polytope:
    """A solid, one polygon, one edge or nothing, according to the dimension that the points span."""
    from scipy.spatial import ConvexHull

    no_faces = Polygons.stacked(np.empty((0, 3, 3)))
    spread = points - points.mean(axis=0)
    size = np.abs(spread).max()
    if size <= _FLAT * np.abs(points).max():
        return Polytope(no_faces, np.empty((0, 2, 3)))
    # Whitened coordinates have the same hull, and keep Qhull well conditioned on thin or huge sets.
    whitened, extents, _ = np.linalg.svd(spread / size, full_matrices=False)
    whitened = whitened[:, extents > _FLAT * extents[0]]
    if whitened.shape[1] == 1:
        return Polytope(no_faces, points[[whitened.argmin(), whitened.argmax()]][None])
    hull = ConvexHull(whitened)
    if whitened.shape[1] == 2:
        outline = Polygons.stacked(points[hull.vertices][None])
        return Polytope(outline, outline.sides())
    face, corner = np.nonzero(hull.neighbors > np.arange(len(hull.neighbors))[:, None])
    bend = hull.equations[face, :3] - hull.equations[hull.neighbors[face, corner], :3]
    side = hull.simplices[face[:, None], (corner[:, None] + (1, 2)) % 3]
    return Polytope(Polygons.stacked(points[hull.simplices]), points[side[dots(bend, bend) > _FLAT**2]])
