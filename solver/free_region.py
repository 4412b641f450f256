"""Where one point can go without changing anybody's signed neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..geometry.arrays import Floats, Indices, dots, unit, with_negatives
from ..geometry.cones import outward_normals
from ..geometry.polygons import ranks_within
from ..geometry.polyhedra import Convex
from ..geometry.rows import distinct_rows
from ..geometry.swings import swing_walls
from .assumptions import AssumptionFails, point_name, point_names, require_dimension, require_plain
from .cones import LEAST_TOLERANCE, neighbour_rows, outline_of, outline_rows, signed_points, working_tolerance
from .solution import Solution

# Cutting loses digits in proportion to the starting cube, so a region far smaller than it is cut again.
_MUCH_SMALLER = 1e-3
_ON_FACE = 1e-9


@dataclass(frozen=True, eq=False)
class FreeRegion:
    """A convex region, cut to a cube. Face k has the corners `vertices[offsets[k]:offsets[k + 1]]`.

    In 2D there is one face. Corners run anticlockwise, seen from outside in 3D. A cube that misses the
    region leaves no faces.
    """

    vertices: Floats
    offsets: Indices
    clipped: bool  # whether the cube cut it
    _normals: Floats
    _limits: Floats
    _slabs: Floats
    _wedges: list[Floats]

    def contains(self, position: ArrayLike) -> bool:
        """Whether a position is strictly inside the whole region, uncut."""
        place = np.asarray(position, dtype=np.float64)
        if place.shape != self._normals.shape[1:] or not np.isfinite(place).all():
            raise ValueError(f"A position is {self._normals.shape[1]} finite numbers, not {position!r}.")
        return bool(
            (self._normals @ place < self._limits).all()
            and (np.abs(self._slabs @ place) < 1).all()
            and not any((wedge @ place >= 1).all() for wedge in self._wedges)
        )


def free_region(s: Solution, k: int, bound: float) -> FreeRegion:
    """The positions of point k that keep every signed neighbour set, with |coordinate| ≤ bound. 2D and 3D.

    Raises AssumptionFails where a degeneracy leaves the region with no interior, or not convex.
    """
    require_dimension(s, "Free regions", 2, 3)
    require_plain(s, "The free region belongs to")
    s.neighbours(k)
    if not (isinstance(bound, Real) and 0 < float(bound) < np.inf):
        raise ValueError(f"The bound must be a positive number, not {bound!r}.")
    n, dimension = s.points.shape
    sources, targets = s.edges
    users = sources[(targets == k) | (targets == k + n)]
    _require_assumption1(s, k, users)

    own_walls = outward_normals(outline_of(s, k))
    walls = np.concatenate(
        [np.column_stack([own_walls, np.zeros(len(own_walls))]), _users_walls(s, k, users)]
    )
    normals, limits = walls[:, :-1], walls[:, -1]
    # Every other point keeps its neighbours while x_k stays between its facet's plane and the opposite one.
    others = np.ones(n, dtype=np.bool_)
    others[users] = others[k] = False
    slabs = s.duals.compress(others & ~s.fails_assumption1, axis=0)

    both_sides, size = with_negatives(slabs), float(bound)
    while True:
        shape = Convex.cube(dimension, size).within(normals, limits)
        shape = shape.within(both_sides, np.ones(len(both_sides)))
        reach = shape.reach or np.abs(s.points[k]).max()
        if reach >= _MUCH_SMALLER * size:
            break
        size = max(2 * reach, 1e-6 * size)
    (flat,) = (others & s.fails_assumption1 & (s.degrees > 0)).nonzero()
    wedges: list[Floats] = []
    if flat.size:
        shape, certificates, wedges = _allow_for_flat_cones(s, k, flat, shape, bound)
        slabs = np.concatenate([slabs, certificates])
    faces = shape.polygons()
    clipped = not shape.faces or shape.reach >= bound
    region = FreeRegion(faces.vertices, faces.offsets, bool(clipped), normals, limits, slabs, wedges)
    if not region.contains(s.points[k]) or (not shape.faces and np.abs(s.points[k]).max() < bound):
        raise AssumptionFails(
            f"The assumptions all but fail for {point_name(k, n)}: its free region is thinner than rounding.",
            np.array([k]),
        )
    return region


def _no_room(s: Solution, k: int, assumption: int, offenders: Indices) -> AssumptionFails:
    n = len(s.points)
    return AssumptionFails(
        f"Assumption {assumption} fails for {point_names(offenders, n)}, "
        f"so the slightest move of {point_name(k, n)} can change the graph.",
        offenders,
    )


def _require_assumption1(s: Solution, k: int, users: Indices) -> None:
    n, dimension = s.points.shape
    if s.rank < dimension:
        raise _no_room(s, k, 1, np.arange(n))
    if s.degrees[k] == 0 and s.points[k].any():
        raise AssumptionFails(
            f"Assumption 1 fails for {point_name(k, n)}: the others do not span the space, "
            "so it can go anywhere outside their span, and that is not a convex region.",
            np.array([k]),
        )
    involved = np.zeros(n, dtype=np.bool_)
    involved[users] = involved[k] = True
    # Any move that takes x_k out of the plane of the rest brings an unreachable point within reach.
    involved |= s.status == "unreachable"
    if (offenders := (involved & s.fails_assumption1).nonzero()[0]).size:
        raise _no_room(s, k, 1, offenders)


def _users_walls(s: Solution, k: int, users: Indices) -> Floats:
    """Rows (a, b), each asking a · x_k < b, that keep the cones of which x_k is a corner."""
    n, dimension = s.points.shape
    if not users.size:
        return np.empty((0, dimension + 1))
    rows = outline_rows(s, users)
    hinged = np.zeros(len(users), dtype=np.bool_)
    hinged[rows.owners[rows.values % n == k]] = True
    if not (hinged := hinged & (rows.sizes == dimension)).all():
        raise _no_room(s, k, 2, users[~hinged])
    # Negating the users of −x_k makes them users of x_k.
    signs = np.where(rows.values[rows.values % n == k] == k, 1.0, -1.0)
    supports = neighbour_rows(s).take(users)
    firsts, which = distinct_rows(supports.fingerprints(n), np.arange(len(users)))
    cones, supports = which % len(firsts), supports.take(firsts)

    corners = rows.values.reshape(-1, dimension)[firsts]
    corners = np.take_along_axis(corners, np.argsort(corners % n != k, axis=1), axis=1)
    # For each cone, the linear forms that give coordinates in its basis, x_k's first.
    bases = signs[firsts, None, None] * signed_points(s, corners)
    forms = np.asarray(np.linalg.inv(bases.swapaxes(1, 2)), dtype=np.float64)
    members = supports.values % n
    off_hinge = np.abs(dots(s.points[members], forms[supports.owners, 0]))
    off_hinge *= (members != k) & s.fails_assumption2[users[firsts]][supports.owners]
    if (stiff := supports.owners[off_hinge > max(_ON_FACE, 100 * working_tolerance(s))]).size:
        raise _no_room(s, k, 2, users[np.isin(cones, stiff)])

    # Each user's ray stays inside its cone.
    weights = dots(forms.take(cones, axis=0), (signs[:, None] * s.points[users])[:, None])
    ratios = np.full((len(firsts), dimension - 1), np.inf)
    for column in range(dimension - 1):
        np.minimum.at(ratios[:, column], cones, weights[:, column + 1] / weights[:, 0])
    sides = unit(forms[:, 1:] - ratios[..., None] * forms[:, :1]).reshape(-1, dimension)

    # A cone's plane may pass its only user, but no other point.
    alone = np.where(np.bincount(cones) == 1, users[firsts], k)
    exempt = np.tile(alone, (int(supports.sizes.max()) + 1, 1))
    exempt[ranks_within(supports.sizes), supports.owners] = members
    swings = swing_walls(s.points, signs[firsts, None] * s.duals[users[firsts]], forms[:, 0], exempt)
    return np.concatenate([np.column_stack([sides, np.zeros(len(sides))]), swings])


def _allow_for_flat_cones(
    s: Solution, k: int, flat: Indices, shape: Convex, bound: float
) -> tuple[Convex, Floats, list[Floats]]:
    """A flat cone's face lasts until x_k is past every facet that meets there: a wedge is out of bounds.

    Returns the shape that is left, the certificates that it stays clear of, and the other cones' wedges.
    """
    n = len(s.points)
    flat, _ = distinct_rows(neighbour_rows(s).fingerprints(n), flat)
    certificates = s.duals[flat]
    reached = (np.abs(shape.vertices @ certificates.T) > 1 + _ON_FACE).any(axis=0)
    reached |= not 0 < shape.reach < bound
    wedges = [(i, sign * wedge) for i, wedge in _wedges(s, k, flat[reached]) for sign in (1, -1)]

    pending = wedges
    while pending:
        awkward = []
        for i, wedge in pending:
            ones = np.ones(len(wedge))
            lost = shape.within(-wedge, -ones - _ON_FACE)
            if not lost.faces:
                continue
            # What is left is convex only if a single one of the wedge's planes does all the cutting.
            for plane in wedge[:, None]:
                if (shape.within(-plane, -ones[:1]).excess(-wedge, _ON_FACE - ones) <= 0).all():
                    shape = shape.within(plane, ones[:1])
                    break
            else:
                awkward.append((i, wedge))
        if len(awkward) == len(pending):
            offenders = np.unique([i for i, _ in awkward])
            raise AssumptionFails(
                f"Assumption 1 fails for {point_names(offenders, n)}, "
                f"which leaves {point_name(k, n)} a free region that is not convex.",
                offenders,
            )
        pending = awkward
    return shape, certificates[~reached], [wedge for _, wedge in wedges]


def _wedges(s: Solution, k: int, flat: Indices) -> Iterator[tuple[int, Floats]]:
    """For each flat i, the planes w · x = 1 of the facets through its exit point, without points i and k."""
    scale = np.abs(s.points).max()

    @cache
    def facets(*left_out: int) -> Floats:
        from scipy.spatial import ConvexHull

        hull = ConvexHull(with_negatives(np.delete(s.points, left_out, axis=0)) / scale)
        planes: Floats = np.unique(hull.equations[:, :-1] / (-scale * hull.equations[:, -1:]), axis=0)
        return planes

    for i in flat.tolist():
        # Leaving out a point that is no vertex changes nothing, so those share one hull.
        planes = facets(k, i) if s.l1_norms[i] > 1 + LEAST_TOLERANCE else facets(k)
        heights = planes @ s.points[i]
        yield i, planes[heights >= heights.max() * (1 - max(_ON_FACE, working_tolerance(s)))]
