"""The regions that a solution defines: its cones, their overlaps, the residual holes and the free region."""

import numpy as np

from ..geometry.arrays import Indices, Mask, dots
from ..geometry.holes import Hole, Holes, find_holes
from ..geometry.holes_cover import Cover
from ..geometry.holes_loops import IrregularBoundaryError
from ..geometry.progress import Progress, unwatched
from ..geometry.rows import Rows
from .assumptions import AssumptionFails, point_names, require_dimension, require_plain
from .cones import (
    LEAST_TOLERANCE,
    PairVerdict,
    compare_pair,
    cone_intersection,
    cone_outlines,
    cones_overlap,
    outline_rows,
    working_tolerance,
)
from .free_region import FreeRegion, free_region
from .rounding import FLOAT64_LEVEL
from .solution import Solution

__all__ = [
    "AssumptionFails",
    "FreeRegion",
    "Hole",
    "Holes",
    "PairVerdict",
    "compare_pair",
    "cone_intersection",
    "cone_outlines",
    "cones_overlap",
    "free_region",
    "residual_holes",
]


def residual_holes(s: Solution, previous: Holes | None = None, *, progress: Progress | None = None) -> Holes:
    """The connected parts of the unit sphere that no neighbourhood cone covers, exactly. For 3D.

    With the holes of an earlier solution as `previous`, only those that have changed are worked out.
    Raises AssumptionFails where a degeneracy leaves an uncovered region that is not a convex polygon.
    """
    require_dimension(s, "Residual holes", 3)
    require_plain(s, "Residual holes belong to")
    n = len(s.points)
    rows, tolerance = outline_rows(s), working_tolerance(s)
    if s.rank < 3 or rows.sizes.max() < 2:
        cause = (
            "The points lie in one plane through the origin" if s.rank < 3 else "No cone is wider than a ray"
        )
        raise AssumptionFails(
            f"{cause}, so Assumption 1 fails for all of them and there are no triangles to leave holes.",
            np.arange(n),
        )
    # The planes tell the vertices, since a norm lacks the neighbours that were dropped as rounding.
    heights = dots(s.duals, s.points) if s.tolerance > FLOAT64_LEVEL else s.l1_norms
    # A repeated vertex is its twin's one neighbour, at a cost of exactly 1.
    outer = heights > np.where(rows.sizes == 1, 1 - tolerance, 1 + LEAST_TOLERANCE)
    try:
        return find_holes(Cover(s.points, rows, outer, tolerance), previous, progress or unwatched)
    except IrregularBoundaryError as error:
        raise _blame(s, rows, error.points) from None


def _blame(s: Solution, rows: Rows, near: Indices) -> AssumptionFails:
    n = len(s.points)
    (rays,) = (rows.sizes[near] == 1).nonzero()
    if rays.size:
        parallel = np.union1d(near[rays], rows.take(near[rays]).values % n)
        return AssumptionFails(
            f"Assumption 1 fails for {_some(parallel, s.fails_assumption1)}: each is a multiple of another "
            "point, so its cone is a single ray, and the uncovered part of the sphere is not made of convex "
            "polygons.",
            parallel,
        )
    if (flat := near[s.fails_assumption1[near]]).size:
        outcome = "so the uncovered part of the sphere is not made of convex polygons"
        if s.tolerance > FLOAT64_LEVEL:
            outcome = "but only to within the points' rounding, which hides the shape of the holes"
        return AssumptionFails(
            f"Assumption 1 fails for {_some(flat, s.fails_assumption1)}: the cone there is flat, {outcome}.",
            flat,
        )
    near = np.union1d(near, rows.owners[np.isin(rows.values % n, near)])
    tied = near[s.fails_assumption2[near]]
    offenders = tied if tied.size else near
    fails = "fails" if tied.size else "all but fails"
    return AssumptionFails(
        f"Assumption 2 {fails} for {_some(offenders, s.fails_assumption2)}: "
        "the points there are so nearly coplanar that rounding hides the shape of the holes.",
        offenders,
    )


def _some(named: Indices, failing: Mask) -> str:
    return point_names(named, len(failing)) + ", among others" * bool(np.delete(failing, named).any())
