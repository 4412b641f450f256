"""A solution's neighbourhood cones: their outlines, and Theorem 5 for one pair of them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..geometry.arrays import Floats, Indices, unit, with_negatives
from ..geometry.cones import NOISE, interiors_meet, shared_rays
from ..geometry.outlines import anticlockwise, extreme_generators
from ..geometry.rows import Rows, opposite
from .assumptions import failing_assumptions, point_name, require_dimension, require_plain, unless_plain
from .solution import Solution

# Arithmetic on the solver's answers loses a little more than the points' own rounding.
LEAST_TOLERANCE = 1e-12


def working_tolerance(s: Solution) -> float:
    return max(2 * s.tolerance, LEAST_TOLERANCE)


def signed_points(s: Solution, indices: Indices) -> Floats:
    """The entries of X± with these indices."""
    n = len(s.points)
    return s.points[indices % n] * np.where(indices < n, 1.0, -1.0)[..., None]


def neighbour_rows(s: Solution) -> Rows:
    return Rows.packed(s.edges[1], s.degrees)


def outline_rows(s: Solution, chosen: Indices | None = None) -> Rows:
    """The outlines of the chosen points' cones, or of all."""
    n, tolerance = len(s.points), working_tolerance(s)
    rows = neighbour_rows(s) if chosen is None else neighbour_rows(s).take(chosen)
    points = np.arange(n) if chosen is None else chosen
    signed = with_negatives(s.points / (np.abs(s.points).max() or 1.0))
    (tied,) = s.fails_assumption2[points].nonzero()
    if tied.size:
        # On a grid thousands of points share each cone. So do those in its facet, once they count themselves.
        in_facet = ((np.abs(s.l1_norms - 1) <= tolerance) & ~s.fails_assumption1)[points]
        selves = Rows.packed(points[in_facet], in_facet.astype(np.intp))
        likeness = rows.fingerprints(n) + selves.fingerprints(n)
        rows = extreme_generators(signed, rows, tied, likeness, s.duals[points], tolerance)
    return anticlockwise(signed, rows)


def cone_outlines(s: Solution) -> tuple[Indices, Indices]:
    """(vertices, offsets): the extreme rays of point i's cone are `vertices[offsets[i]:offsets[i + 1]]`.

    They are indices into X±, anticlockwise seen from outside. Flat cones have fewer than d. For 2D and 3D.
    """
    require_dimension(s, "Cone outlines", 2, 3)
    rows = outline_rows(s)
    return rows.values, rows.offsets


def outline_of(s: Solution, i: int) -> Floats:
    """The extreme rays of the cone of entry i of X±, anticlockwise."""
    n, dimension = s.points.shape
    corners = outline_rows(s, np.array([i % n])).values
    if i >= n:
        # Negation is a half turn in the plane, but a reflection in space.
        corners = opposite(corners, n)[:: 1 if dimension == 2 else -1]
    return signed_points(s, corners)


def cones_overlap(s: Solution, i: int, j: int) -> bool:
    """Whether the neighbourhood cones of entries i and j of X± share interior, within the points' span.

    It is decided from the cones' generators, in any dimension. Flat cones overlap nothing.
    """
    require_plain(s, "Neighbourhood cones belong to")
    return _overlap(s, i, j, NOISE)


def _overlap(s: Solution, i: int, j: int, noise: float) -> bool:
    first, second = (signed_points(s, s.signed_neighbours(k)) for k in (i, j))
    n = len(s.points)
    if s.fails_assumption1[i % n] or s.fails_assumption1[j % n]:
        return False
    return interiors_meet(first @ s.span.T, second @ s.span.T, noise)


def cone_intersection(s: Solution, i: int, j: int) -> Floats:
    """The unit extreme rays of what two cones share, anticlockwise; none unless they overlap. For 2D and 3D.

    Where the points span only a plane there are two rays, and where they span a line, one.
    """
    require_dimension(s, "Intersections of cones", 2, 3)
    dimension = s.points.shape[1]
    if not cones_overlap(s, i, j):
        return np.empty((0, dimension))
    first, second = outline_of(s, i), outline_of(s, j)
    if s.rank == dimension:
        return shared_rays(first, second)
    if s.rank == 1:
        return unit(first[:1])
    arcs = (unit(outline) @ s.span.T for outline in (first, second))
    return shared_rays(*(arc if np.linalg.det(arc) > 0 else arc[::-1] for arc in arcs)) @ s.span


@dataclass(frozen=True)
class PairVerdict:
    """The two sides of Theorem 5 for one pair, worked out independently."""

    overlap: bool  # from the geometry
    neighbours: bool  # from the representations: one is the other's neighbour in X±
    same_cone: bool
    outcome: Literal["agree", "same-cone", "not-applicable", "disagree"]
    explanation: str


def compare_pair(s: Solution, i: int, j: int) -> PairVerdict:
    """Theorem 5, as corrected, for two different entries of X±."""
    of_first, of_second = s.signed_neighbours(i), s.signed_neighbours(j)
    n = len(s.points)
    first, second = point_name(i, n), point_name(j, n)
    if i == j:
        raise ValueError(f"Theorem 5 compares two different points, but both are {first}.")
    uses, used = j in of_first, i in of_second
    if reason := unless_plain(s, "Theorem 5 is about"):
        return PairVerdict(False, uses or used, False, "not-applicable", reason)
    overlap = cones_overlap(s, i, j)
    same_cone = len(of_first) > 0 and np.array_equal(of_first, of_second)
    failures = failing_assumptions(s, np.unique([i % n, j % n]))
    facts = overlap, uses or used, same_cone

    if failures:
        return PairVerdict(*facts, "not-applicable", f"Theorem 5 does not apply: {failures}.")
    if same_cone and overlap and not (uses or used):
        return PairVerdict(
            *facts,
            "same-cone",
            f"The rays of {first} and {second} leave the hull through the same facet, so they have the same "
            "cone and no edge. The paper's Theorem 5 overlooks this case; the corrected theorem allows it.",
        )
    if uses and used:
        relation = f"{first} and {second} are each other's neighbours"
    elif uses or used:
        relation = f"{second} is a neighbour of {first}" if uses else f"{first} is a neighbour of {second}"
    else:
        relation = f"neither {first} nor {second} is the other's neighbour"
    cones = "The cones overlap" if overlap else "The cones do not overlap"
    if overlap == (uses or used):
        return PairVerdict(*facts, "agree", f"{cones}, and {relation}, as Theorem 5 says.")
    if _overlap(s, i, j, NOISE * (1e3 if overlap else 1e-3)) != overlap:
        reason = "The assumptions so nearly fail here that rounding hides whether the cones overlap."
        return PairVerdict(*facts, "not-applicable", reason)
    return PairVerdict(*facts, "disagree", f"{cones}, yet {relation}. That contradicts Theorem 5.")
