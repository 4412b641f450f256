"""The objects that the proofs construct, worked out for the points on show."""

from dataclasses import dataclass

import numpy as np

from ....geometry.arrays import Floats, Indices, unit
from ....geometry.cones import outward_normals
from ....geometry.counterexample import ring_labels
from ....geometry.rows import opposite
from ....solver.cones import cone_intersection, outline_of
from .situation import Situation, Unavailable

MOST_POINTS_FOLLOWED = 300

_FLAT = 1e-9


def own_terms(now: Situation, index: int) -> tuple[Indices, Floats]:
    """A point's neighbours in X±, and their positive weights."""
    row = now.represented(index)
    sources, targets = now.solution.edges
    own = slice(*sources.searchsorted([row, row + 1]))
    neighbours = targets[own] if index == row else opposite(targets[own], now.count)
    return neighbours, np.abs(now.solution.coefficients.data[own])


def pair_weights(now: Situation, index: int, first: int, second: int) -> Floats:
    """The coefficients that make a point of the plane from two others, whether or not that is optimal."""
    now.require_dimension(2)
    pair = now.points(first, second)
    if abs(np.linalg.det(unit(pair))) < _FLAT:
        raise Unavailable(f"{now.name(first)} and {now.name(second)} lie on one line through the origin")
    return np.asarray(np.linalg.solve(pair.T, now.points(index)[0]), dtype=np.float64)


def spans(now: Situation) -> list[Floats]:
    """Orthonormal rows for each subspace that the step draws."""
    drawn = [now.arguments(term) for term in now.stage.terms() if term.form.startswith("span ")]
    return [span_of(now.points(*indices)) for indices in drawn]


def span_of(points: Floats) -> Floats:
    _, extents, axes = np.linalg.svd(unit(points), full_matrices=False)
    return np.asarray(axes[extents > _FLAT])


def require_regular(now: Situation, *indices: int) -> None:
    """The points pass both assumptions, and their cones are solid in the whole space."""
    solution = now.solution
    for index in indices:
        for number, fails in enumerate((solution.fails_assumption1, solution.fails_assumption2), start=1):
            if fails[index % now.count] or solution.rank < now.scene.dimension:
                raise Unavailable(f"Assumption {number} fails for {now.name(index)}")


def ball_radius(now: Situation, index: int) -> float:
    """Of a ball about a point that lies well inside the point's own cone."""
    now.require_dimension(2, 3)
    require_regular(now, index)
    return float(-(outward_normals(outline_of(now.solution, index)) @ now.points(index)[0]).max() / 2)


def crossings(now: Situation, nearer: int, farther: int) -> Floats:
    """Where a ray through both cones meets the facet of `nearer`, and then that of `farther`."""
    now.require_dimension(2, 3)
    require_regular(now, farther, nearer)
    corners = cone_intersection(now.solution, farther, nearer)
    if not len(corners):
        raise Unavailable(f"the cones of {now.name(farther)} and {now.name(nearer)} do not overlap")
    rays = unit(corners + corners.mean(axis=0))
    depths = 1 / (rays @ np.array([now.dual(nearer), now.dual(farther)]).T)
    best = (depths[:, 1] / depths[:, 0]).argmax()
    if depths[best, 1] <= depths[best, 0] * (1 + _FLAT):
        raise Unavailable(f"the facet of {now.name(nearer)} is not the nearer one")
    return np.asarray(np.outer(depths[best], rays[best]))


@dataclass(frozen=True)
class Sequence:
    """Points of X± in the order in which a proof visits them, of which the first `shown` are drawn."""

    every: list[int]
    limit: int | None

    @property
    def shown(self) -> list[int]:
        return self.every[: self.limit]

    @property
    def finished(self) -> bool:
        return len(self.shown) == len(self.every)


def _require_few(now: Situation) -> None:
    if now.count > MOST_POINTS_FOLLOWED:
        raise Unavailable(f"a walk or a growth is drawn for at most {MOST_POINTS_FOLLOWED} points")


def left_of(now: Situation, index: int) -> int:
    """The clockwise one of a point's two neighbours in the plane."""
    now.require_dimension(2)
    require_regular(now, index)
    cones = now.study.cones
    return int(cones.values[cones.offsets[index]])


def left_walk(now: Situation, start: int) -> Sequence:
    """From each point to its left-hand neighbour, until the next would be one that was visited before."""
    _require_few(now)
    visited: dict[int, None] = {}
    while start not in visited:
        visited[start] = None
        start = left_of(now, start)
    return Sequence(list(visited), now.stage.shown)


def growth(now: Situation, start: int) -> Sequence:
    """A component of the graph on X±, in which each point is joined to an earlier one."""
    now.require_dimension(3)
    _require_few(now)
    sources, targets = now.solution.edges
    order, seen = [start], {start}
    for index in order:
        require_regular(now, index)
        users = [
            sources[targets == index],
            sources[targets == (index + now.count) % (2 * now.count)] + now.count,
        ]
        for other in np.concatenate([now.solution.signed_neighbours(index), *users]).tolist():
            if other not in seen:
                seen.add(other)
                order.append(other)
    return Sequence(order, now.stage.shown)


def bare_corners(now: Situation, start: int) -> list[int]:
    """The corners of the triangles grown so far that lie strictly inside none of them."""
    triangles = now.study.cones.take(np.array(growth(now, start).shown)).values.reshape(-1, 3)
    corners = np.unique(triangles)
    generators = unit(now.points(*triangles.ravel().tolist())).reshape(-1, 3, 3)
    weights = unit(now.points(*corners.tolist())) @ np.linalg.inv(generators)
    covered = (weights > _FLAT).all(axis=2) & (triangles[:, None] != corners[:, None]).all(axis=2)
    return [int(corner) for corner in corners[~covered.any(axis=0)]]


def counted_drawing(now: Situation) -> Sequence:
    """The walk or the growth that the step draws."""
    for term in now.stage.terms():
        if follow := {"left-walk POINT": left_walk, "growth POINT": growth}.get(term.form):
            return follow(now, *now.arguments(term))
    raise Unavailable("the step draws no walk and no growth")


def parts_to_reveal(now: Situation) -> int:
    """How many parts the step's walk or growth has; 0 unless it is revealed one part at a time."""
    try:
        return len(counted_drawing(now).every) if now.stage.shown else 0
    except Unavailable:
        return 0


def component_rank(now: Situation, index: int) -> int:
    solution = now.solution
    members = solution.points[solution.labels == solution.labels[index % now.count]]
    return len(span_of(members @ solution.span.T))


def ring_gap(now: Situation) -> float:
    """Between the nearest points of the two rings, in X±."""
    from scipy.spatial import KDTree

    rings = ring_labels(now.construction.m, now.construction.d)
    first, second = (now.scene.points[rings == ring] for ring in (0, 1))
    return float(np.min(KDTree(first).query(np.concatenate([second, -second]))[0]))


def ring_step(now: Situation) -> float:
    return float(2 * np.sin(np.pi / (2 * now.construction.m)))


def added_edges(now: Situation) -> tuple[Indices, Indices]:
    """The edges between the step's own points and those added since."""
    sources, targets = now.graph.edges
    joining = np.isin(sources, now.added) != np.isin(targets % now.count, now.added)
    return sources[joining], targets[joining]
