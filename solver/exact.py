"""Proof of a solution's graph in exact rational arithmetic.

The signed points S are exactly those that the optimal representations of x_i use if, and only if,

- x_i is a combination of S with every weight positive, and
- some plane w · x = 1 holds all of S, and has every other point of X±, but ±x_i, strictly below it.

The optimum is then unique exactly when S is linearly independent. Floating point proposes weights and
planes, and decides only what a bound on its errors leaves beyond doubt.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

import numpy as np

from ..geometry.arrays import Floats, Indices
from ..geometry.progress import Progress, Tick, unwatched
from .assumptions import point_name, require_plain
from .cones import neighbour_rows
from .exact_algebra import Basis, ExactPoints, Integers, Values, Vector, natural_values, to_integers
from .exact_filter import clearly_unique
from .solution import Solution

_EDGES_AT_ONCE = 500_000
_MOST_PLANES = 60
_RIVALS_PER_DIMENSION = 8


@dataclass(frozen=True)
class Failure:
    point: int
    refuted: bool  # the claim is false of the exact values; otherwise no proof was found either way
    reason: str


@dataclass(frozen=True)
class Verification:
    """True as a condition when the whole graph is proved."""

    values: Values
    failures: tuple[Failure, ...]

    @property
    def proved(self) -> bool:
        return not self.failures

    def __bool__(self) -> bool:
        return self.proved


class _UnprovedError(Exception):
    def __init__(self, reason: str, refuted: bool = True) -> None:
        self.reason, self.refuted = reason, refuted


def verify(
    solution: Solution, *, values: Values | None = None, progress: Progress | None = None
) -> Verification:
    """Prove every point's signed neighbours and status, and the components, or list where that fails.

    With `values="decimal"` the proof is about the shortest decimals that give each float, so 0.1 + 0.2 is
    0.3. With "binary" it is about the floats themselves. The default is decimal if most points have at most
    15 significant digits. Neither allows for rounding, as `solve` does. An exception that `progress` raises
    cancels the proof.
    """
    if not hasattr(solution, "edges"):
        raise ValueError("verify needs the Solution that solve returns, not points.")
    if values not in (None, *get_args(Values)):
        raise ValueError(f'The values must be "decimal" or "binary", not {values!r}.')
    require_plain(solution, "Exact proofs are for")
    values, report = values or natural_values(solution.points), progress or unwatched
    claimed = neighbour_rows(solution)
    settled = clearly_unique(solution.points, claimed, lambda done: report(done / 2)) & (
        solution.status == "ok"
    )
    (doubtful,) = (~settled).nonzero()
    failures = _exact_failures(solution, values, doubtful, lambda done: report((1 + done) / 2))
    for i in _misplaced(solution, lambda: report(1.0)):
        failures.setdefault(i, Failure(i, True, "its component does not follow from the edges"))
    report(1.0)
    return Verification(values, tuple(failures[i] for i in sorted(failures)))


def _exact_failures(
    solution: Solution, values: Values, chosen: Indices, progress: Progress
) -> dict[int, Failure]:
    if not chosen.size:
        return {}
    points = ExactPoints(solution.points, values, lambda: progress(0.0))
    claimed, weights = neighbour_rows(solution), np.abs(solution.coefficients.data)
    duals = solution.duals * np.abs(solution.points).max()
    unreachable = np.flatnonzero(solution.status == "unreachable")
    alone = _outside_the_span(points, unreachable, lambda: progress(0.0))
    failures, faces = {}, set[bytes]()
    for done, (i, status) in enumerate(zip(chosen.tolist(), solution.status[chosen].tolist(), strict=True)):
        progress(done / len(chosen))
        row = slice(*claimed.offsets[i : i + 2])
        try:
            if row.start == row.stop:
                _prove_no_neighbours(points, i, status, i in alone)
            else:
                _prove_neighbours(points, i, status, claimed.values[row], weights[row], duals[i], faces)
        except _UnprovedError as error:
            failures[i] = Failure(i, error.refuted, error.reason)
    return failures


def _misplaced(solution: Solution, tick: Tick) -> list[int]:
    """The points whose labels differ from those that scipy finds."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n, (sources, targets) = len(solution.points), solution.edges
    labels: Indices = np.arange(n)
    for start in range(0, len(sources), _EDGES_AT_ONCE):
        tick()
        part = slice(start, start + _EDGES_AT_ONCE)
        links = coo_array(
            (np.ones(len(sources[part])), (labels[sources[part]], labels[targets[part] % n])), (n, n)
        )
        labels = connected_components(links, directed=False)[1].astype(np.intp)[labels]
    misplaced: list[int] = np.flatnonzero(labels != solution.labels).tolist()
    return misplaced


def _outside_the_span(points: ExactPoints, claimed: Indices, tick: Tick) -> set[int]:
    """The claimed points that the others do not span: members of a basis that no other point needs."""
    if not claimed.size:
        return set()
    rows = points.signed[: points.count].tolist()
    basis = Basis(rows)
    alone = set(claimed.tolist()).intersection(basis.chosen)
    for other in set(range(points.count)).difference(basis.chosen):
        if not alone:
            break
        tick()
        weights = basis.weights(rows[other]) or []
        alone.difference_update(i for i, weight in zip(basis.chosen, weights, strict=True) if weight)
    return alone


def _prove_no_neighbours(points: ExactPoints, i: int, status: str, alone: bool) -> None:
    if not any(points.signed[i]):
        _check_status(status, "origin")
    elif status != "unreachable":
        raise _UnprovedError("it has no neighbours, yet is not at the origin")
    elif not alone:
        raise _UnprovedError("it is marked unreachable, but the other points span it")


def _check_status(claimed: str, true: str) -> None:
    if claimed != true:
        raise _UnprovedError(f"its status is {true}, not {claimed}")


def _prove_neighbours(
    points: ExactPoints,
    i: int,
    status: str,
    support: Indices,
    weights: Floats,
    dual: Floats,
    faces: set[bytes],
) -> None:
    """`faces` gathers the supports whose planes clear all of X±, so that each is proved once."""
    face = support.tobytes()
    # A tie's basis takes up the rounding of the other weights, so it is given the largest ones.
    order = (-weights).argsort(kind="stable")
    support, weights = support[order], weights[order]
    members = set(support.tolist())
    if i in members or i + points.count in members:
        raise _UnprovedError("it is its own neighbour")
    vectors = points.signed[support]
    basis = Basis(row.tolist() for row in vectors)
    combined = _prove_combination(points, i, support, vectors, basis, weights)
    if face not in faces and _prove_plane(points, i, members, vectors, basis, dual):
        faces.add(face)
    if not combined:
        raise _UnprovedError("no combination was found that uses all its neighbours", refuted=False)
    _check_status(status, "ok" if len(basis.chosen) == len(support) else "tie")


def _prove_combination(
    points: ExactPoints, i: int, support: Indices, vectors: Integers, basis: Basis, proposed: Floats
) -> bool:
    """False if a tie's proposed weights lead to no positive ones, which does not show that none exist."""
    target, tied = points.signed[i], len(basis.chosen) < len(support)
    weights = np.zeros(len(support), dtype=object)
    remainder = target
    if tied:
        weights[:], scale = to_integers(proposed)
        weights[basis.chosen] = 0
        target = target * scale
        remainder = target - weights @ vectors
        weights *= basis.denominator
    solved = basis.weights(remainder.tolist())
    if solved is not None:
        weights[basis.chosen] = solved
    if solved is None or (weights @ vectors).tolist() != (target * basis.denominator).tolist():
        raise _UnprovedError("it is not an exact combination of its neighbours")
    least: int = weights.min()
    if least > 0 or tied:
        return least > 0
    name = _name(support[weights.argmin()], points)
    raise _UnprovedError(f"its neighbour {name} has {'the wrong sign' if least else 'a weight of exactly 0'}")


def _prove_plane(
    points: ExactPoints, i: int, members: set[int], vectors: Integers, basis: Basis, dual: Floats
) -> bool:
    """Whether the plane that is found clears point i as well."""
    rivals: list[int] = []
    itself = (i, i + points.count)
    for guess, scale in _proposed_planes(points, members, basis, dual, rivals):
        normal, level = (
            basis.normal(guess, scale * points.largest),
            basis.denominator * scale * points.largest,
        )
        exact_normal = np.array(normal, dtype=object)
        if ((vectors @ exact_normal) != level).any():
            raise _UnprovedError("its neighbours do not lie exactly on one plane")
        near = [j for j in points.reaching(normal, level).tolist() if j not in members and j not in itself]
        heights = zip((points.signed[near] @ exact_normal).tolist(), near, strict=True) if near else ()
        reached = sorted((pair for pair in heights if pair[0] >= level), reverse=True)
        if not reached:
            return bool(abs(points.signed[i] @ exact_normal) < level)
        for height, j in reached[: _RIVALS_PER_DIMENSION * points.dimension]:
            # No plane through the neighbours can avoid a point that they span.
            if basis.weights(points.signed[j].tolist()) is not None:
                gain = "a smaller" if height > level else "the same"
                raise _UnprovedError(f"using {_name(j, points)} gives {gain} L1 norm")
            rivals.append(j)
    raise _UnprovedError("no plane was found that holds only its neighbours", refuted=False)


def _proposed_planes(
    points: ExactPoints, members: set[int], basis: Basis, dual: Floats, rivals: list[int]
) -> Iterator[tuple[Vector, int]]:
    """Planes for `points.rounded`. The caller adds to `rivals` the points that each one fails to clear."""
    if len(basis.chosen) == points.dimension:
        yield [0] * points.dimension, 1
        return
    face = _rounded(points, sorted(members))
    yield to_integers(np.linalg.lstsq(face, np.ones(len(face)))[0].astype(np.float64))
    if np.isfinite(dual).all():
        yield to_integers(dual)
    from scipy.optimize import linprog

    # The ray hits a lower face, about which the plane can tilt: take the tilt that clears the rivals most.
    for _ in range(_MOST_PLANES):
        below = _rounded(points, rivals)
        best = linprog(
            np.r_[np.zeros(points.dimension), -1],
            A_ub=np.c_[np.r_[below, -below], np.ones(2 * len(below))],
            b_ub=np.ones(2 * len(below)),
            A_eq=np.c_[face, np.zeros(len(face))],
            b_eq=np.ones(len(face)),
            bounds=(None, None),
        )
        if best.x is None or best.x[-1] <= 0:
            return
        yield to_integers(best.x[:-1])


def _rounded(points: ExactPoints, entries: list[int]) -> Floats:
    negated, rows = np.divmod(entries, points.count)
    signed: Floats = (points.rounded[:, rows] * (1 - 2 * negated)).T
    return signed


def _name(entry: int, points: ExactPoints) -> str:
    return point_name(int(entry), points.count)
