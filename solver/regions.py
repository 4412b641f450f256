"""The regions that a solution defines: its cones, their overlaps, the residual holes and the free region."""

import numpy as np

from ..geometry.arrays import Indices
from ..geometry.holes import Hole, Holes, find_holes
from ..geometry.holes_boundary import Cover
from ..geometry.holes_loops import IrregularBoundaryError
from ..geometry.outlines import outlines
from ..geometry.rows import Rows
from .assumptions import AssumptionFails, point_names
from .solution import Solution

__all__ = ["AssumptionFails", "Hole", "Holes", "cone_outlines", "residual_holes"]

# Arithmetic on the solver's answers loses a little more than the points' own rounding.
_LEAST_TOLERANCE = 1e-12


def cone_outlines(s: Solution) -> tuple[Indices, Indices]:
    """(vertices, offsets): the extreme rays of point i's cone are `vertices[offsets[i]:offsets[i + 1]]`.

    They are indices into X±, anticlockwise seen from outside. Flat cones have fewer than d. For 2D and 3D.
    """
    rows = _outlines(s)
    return rows.values, rows.offsets


def _tolerance(s: Solution) -> float:
    return max(2 * s.tolerance, _LEAST_TOLERANCE)


def _outlines(s: Solution) -> Rows:
    _require_dimension(s, "Cone outlines", 2, 3)
    return outlines(s.points, Rows.packed(s.edges[1], s.degrees), s.fails_assumption2, s.duals, _tolerance(s))


def _require_dimension(s: Solution, what: str, *allowed: int) -> None:
    if (dimension := s.points.shape[1]) not in allowed:
        wanted = " or ".join(f"{d}D" for d in allowed)
        raise ValueError(f"{what} need points in {wanted}, and these are in {dimension}D.")


def residual_holes(s: Solution, previous: Holes | None = None) -> Holes:
    """The connected parts of the unit sphere that no neighbourhood cone covers, exactly. For 3D.

    With the holes of an earlier solution as `previous`, only those that have changed are worked out.
    Raises AssumptionFails where a degeneracy leaves an uncovered region that is not a convex polygon.
    """
    _require_dimension(s, "Residual holes", 3)
    n = len(s.points)
    if s.rank < 3 or s.fails_assumption1.all():
        cause = "The points lie in one plane through the origin" if s.rank < 3 else "Every cone is flat"
        raise AssumptionFails(
            f"{cause}, so Assumption 1 fails for all of them and there are no triangles to leave holes.",
            np.arange(n),
        )
    rows, tolerance = _outlines(s), _tolerance(s)
    # A repeated vertex is its twin's one neighbour, at a cost of exactly 1.
    outer = s.l1_norms > np.where(rows.sizes == 1, 1 - tolerance, 1 + tolerance)
    try:
        return find_holes(Cover(s.points, rows, outer, tolerance), previous)
    except IrregularBoundaryError as error:
        raise _blame(s, error.points) from None


def _blame(s: Solution, near: Indices) -> AssumptionFails:
    n = len(s.points)
    if (flat := near[s.fails_assumption1[near]]).size:
        return AssumptionFails(
            f"Assumption 1 fails for {point_names(flat, n)}: the cone there is flat, "
            "so the uncovered part of the sphere is not made of convex polygons.",
            flat,
        )
    sources, targets = s.edges
    near = np.union1d(near, sources[np.isin(targets % n, near)])
    tied = near[s.fails_assumption2[near]]
    offenders = tied if tied.size else near
    return AssumptionFails(
        f"Assumption 2 {'fails' if tied.size else 'all but fails'} for {point_names(offenders, n)}: "
        "the points there are so nearly coplanar that rounding hides the shape of the holes.",
        offenders,
    )
