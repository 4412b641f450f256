"""A short cut for the usual step of a drag: one point moves among points in general position.

Such a step disturbs a handful of points, so its cost is the number of numpy calls. This route makes a third
as many as the full one, by having no answer to degeneracy: it returns only optima that it has proved unique
by a wide margin, and otherwise None.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices
from .components import component_labels, still_joined
from .frame import Frame
from .representations import Representations

_MARGIN = 1e-9
_MAX_TARGETS = 200
_MAX_TABLE = 1_500_000
_LOCAL_COLUMNS = 7
_MAX_RANK = 6


@dataclass(frozen=True)
class Leeway:
    """This many moves, to lengths near `reach`, are sure to leave the rank and the rounding as they are."""

    moves: int = 0
    reach: float = 0.0  # no point is longer


def find_leeway(frame: Frame, rows: Representations) -> Leeway:
    n, dimension = rows.duals.shape
    if frame.spare_moves < 1 or dimension > _MAX_RANK or not 1e-50 < frame.scale < 1e50:
        return Leeway()
    if len(rows.sources) != n * dimension or rows.face_ranks.min() < dimension:
        return Leeway()
    return Leeway(frame.spare_moves, 4 * frame.scale * float(frame.sizes.max()))


def quick_move(
    points: Floats, moved: int, rows: Representations, labels: Indices, leeway: Leeway
) -> tuple[Representations, Indices] | None:
    """The representations and labels of `points`, given those from before the point `moved` moved."""
    n, rank = points.shape
    if leeway.moves < 1 or not 1e-6 * leeway.reach < math.hypot(*points[moved].tolist()) <= leeway.reach:
        return None
    # Rows without ties touch only their neighbours. One that the new position comes near needs a new proof.
    disturbed = np.abs(rows.duals @ points[moved]) > 1 - 1e-4
    disturbed[rows.sources[rows.neighbours == moved]] = disturbed[moved] = True
    (targets,) = disturbed.nonzero()
    if len(targets) > _MAX_TARGETS or len(targets) * n > _MAX_TABLE:
        return None
    # The new facets are nearly always made of points that lie close to the old planes.
    coordinates = points.T.copy()
    closeness = np.maximum.reduce(np.abs(rows.duals.take(targets, axis=0) @ coordinates))
    closeness[targets] = -1
    width = min(n - len(targets), _LOCAL_COLUMNS * rank**2)
    local = np.concatenate([targets, (-closeness).argpartition(width)[:width]])
    vectors = points.take(local, axis=0)
    with np.errstate(all="ignore"):
        try:
            columns, inverses, weights = _local_optima(np.concatenate([vectors, -vectors]), len(targets))
        except np.linalg.LinAlgError:
            return None
        members, new_duals = local.take(columns, mode="wrap"), np.add.reduce(inverses, 2)
        products = np.abs(new_duals @ coordinates)
        starts = np.arange(0, products.size, n)
        products.put(members + starts[:, None], 0)
        products.put(targets + starts, 0)
        # Each weight, and each gap to another point, must be far larger than any that the full route doubts.
        margin = _MARGIN * leeway.reach
        heights = np.minimum.reduce(weights / np.sqrt(np.add.reduce(inverses * inverses, 1)), 1)
        proved = heights > margin * np.add.reduce(weights, 1)
        proved &= 1 - np.maximum.reduce(products, 1) > margin * np.sqrt(np.vecdot(new_duals, new_duals))
    if np.count_nonzero(proved[:, None] & (members != targets[:, None])) < members.size:
        return None

    order = members.argsort(axis=1) + np.arange(0, columns.size, rank)[:, None]
    members = members.take(order)
    old = rows.neighbours.reshape(n, rank)
    duals, l1_norms = rows.duals.copy(), rows.l1_norms.copy()
    neighbours, coefficients = old.copy(), rows.coefficients.reshape(n, rank).copy()
    duals[targets], l1_norms[targets], neighbours[targets] = new_duals, np.add.reduce(weights, 1), members
    coefficients[targets] = np.copysign(weights, len(local) - 0.5 - columns).take(order)
    if not still_joined(labels, targets, old, neighbours):
        labels = component_labels(n, rows.sources, neighbours.ravel())
    edges = rows.sources, neighbours.ravel(), coefficients.ravel()
    return Representations(duals, l1_norms, rows.ties, rows.face_ranks, *edges), labels


def _local_optima(vectors: Floats, count: int) -> tuple[Indices, Floats, Floats]:
    """Bases for the first `count` of the signed rows, by the method of `dual_simplex` on a table of slacks.

    They are given as columns (m, r), inverses (m, r, r) and weights (m, r), and may be wrong.
    """
    width, rank = vectors.shape
    signed, goals = vectors.T, vectors[:count]
    starts = np.arange(0, count * width, width)
    slacks = np.ones((count, width))
    slacks.flat[:: width + 1] = slacks.flat[width // 2 :: width + 1] = np.inf

    columns = np.empty(goals.shape, dtype=np.intp)
    directions, axes = goals, list[tuple[Floats, Floats]]()
    for slot in range(rank):
        speeds = directions @ signed
        ratios = speeds / slacks
        columns[:, slot] = hit = ratios.argmax(axis=1)
        places = starts + hit
        speeds *= 1 / ratios.take(places)[:, None]
        slacks -= speeds
        slacks.put(places, np.inf)
        if slot < rank - 1:
            free = vectors.take(hit, axis=0)
            for axis, reciprocal in axes:
                free -= axis * np.vecdot(free, reciprocal)[:, None]
            reciprocal = free / np.vecdot(free, free)[:, None]
            directions = directions - free * np.vecdot(directions, reciprocal)[:, None]
            axes.append((free, reciprocal))

    for pivots_left in range(4 * rank, -1, -1):
        inverses = np.linalg.inv(vectors.take(columns, axis=0))
        weights = (goals[:, None] @ inverses)[:, 0]
        astray = [(row, values) for row, values in enumerate(weights.tolist()) if min(values) < 0]
        if not astray or not pivots_left:
            break
        for row, values in astray:
            slot, slack = values.index(min(values)), slacks[row]
            speeds = -inverses[row, :, slot] @ signed
            entering = (speeds / slack).argmax()
            slack[columns[row, slot]] = 0
            slack -= speeds * (slack[entering] / speeds[entering])
            slack[entering], columns[row, slot] = np.inf, entering
    return columns, inverses, weights
