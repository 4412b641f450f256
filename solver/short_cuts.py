"""The two jobs that must keep up with a hand: solving a small scene, and one step of a drag."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, blocks, sorted_set
from .certify import MAX_BAND
from .components import component_labels, still_joined
from .edits import clear_heights, dependent, disturbed, spliced
from .frame import ARITHMETIC, Frame, build_frame
from .general_position import clear_optima
from .representations import Representations, represent
from .validation import check_edges

_MAX_DIMENSION = 12
_MAX_SCENE = 400
_MAX_TARGETS = 600
_MAX_PAIRS = 1_500_000
_SECOND_TRY_PAIRS = 12_000
_FEW_PAIRS = 2_500
_FEW_PLANES = 24
_MANY_POINTS = 10_000
_FEW_TARGETS = 40
_SPREAD = 256


@dataclass(frozen=True)
class Leeway:
    """This many moves, to lengths near `reach`, are sure to leave the rank and the rounding as they are."""

    moves: int = 0
    reach: float = 0.0  # no point is longer
    generic: bool = False  # whether every point has one optimum, with d neighbours

    def allows(self, position: Floats) -> bool:
        return self.moves > 0 and 1e-9 * self.reach < math.hypot(*position.tolist()) <= self.reach


_Move = tuple[Representations, Indices, Leeway] | None  # with the labels; None where the route does not apply


def _are_generic(rows: Representations) -> bool:
    return len(rows.sources) == rows.duals.size and bool(rows.face_ranks.min() == rows.duals.shape[1])


def _reach(frame: Frame) -> float:
    """A bound on the points' lengths, with room to grow; 0 if the short cuts do not apply."""
    if frame.spare_moves is None or len(frame.span) > _MAX_DIMENSION or not 1e-9 < frame.scale < 1e9:
        return 0.0
    return 4 * frame.scale * float(frame.sizes.max())


def head_start(points: Floats, frame: Frame) -> tuple[Representations, Mask]:
    """The representations that come cheaply, if the points are few, and which points are left to solve."""
    n, dimension = points.shape
    reach = _reach(frame) if len(frame.members) == n <= _MAX_SCENE else 0.0
    optima = clear_optima(points.T, np.arange(n), np.arange(n), reach) if reach else None
    if optima is None:
        return Representations.blank(n, dimension), np.ones(n, dtype=np.bool_)
    edges = np.arange(n).repeat(dimension), optima.neighbours.ravel(), optima.coefficients.ravel()
    ties, face_ranks = np.zeros(n, dtype=np.bool_), np.full(n, dimension)
    return Representations(optima.duals, optima.l1_norms, ties, face_ranks, *edges), ~optima.proved


def find_leeway(frame: Frame, rows: Representations) -> Leeway:
    if not frame.spare_moves or frame.parts or len(frame.members) < len(rows.duals):
        return Leeway()
    return Leeway(frame.spare_moves, _reach(frame), _are_generic(rows))


def quick_move(points: Floats, moved: int, rows: Representations, labels: Indices, leeway: Leeway) -> _Move:
    """What holds for `points` in general position, from what held before the point `moved` moved."""
    n, dimension = points.shape
    if not (leeway.generic and leeway.allows(points[moved])):
        return None
    # Planes without ties touch only their neighbours. One that the new position comes near needs a new proof.
    stale = np.abs(rows.duals @ points[moved]) > 1 - MAX_BAND
    stale[rows.sources[rows.neighbours == moved]] = stale[moved] = True
    (targets,) = stale.nonzero()
    if len(targets) > _MAX_TARGETS or len(targets) * n > _MAX_PAIRS:
        return None
    coordinates = points.T.copy()
    for local in _candidates(coordinates, moved, targets, rows):
        optima = clear_optima(coordinates, targets, local, leeway.reach)
        if optima is not None and optima.proved.all():
            break
    else:
        return None

    old = rows.neighbours.reshape(n, dimension)
    duals, l1_norms = rows.duals.copy(), rows.l1_norms.copy()
    neighbours, coefficients = old.copy(), rows.coefficients.reshape(n, dimension).copy()
    duals[targets], l1_norms[targets] = optima.duals, optima.l1_norms
    neighbours[targets], coefficients[targets] = optima.neighbours, optima.coefficients
    if not still_joined(labels, moved, targets.tolist(), partial(_listed, old), partial(_listed, neighbours)):
        labels = component_labels(n, rows.sources, neighbours.ravel())
    edges = rows.sources, neighbours.ravel(), coefficients.ravel()
    rows = Representations(duals, l1_norms, rows.ties, rows.face_ranks, *edges)
    return rows, labels, Leeway(leeway.moves - 1, leeway.reach, generic=True)


def local_move(points: Floats, moved: int, rows: Representations, labels: Indices, leeway: Leeway) -> _Move:
    """The same among many points with ties: the full solver sees only the points near the planes at stake."""
    if len(points) < _MANY_POINTS or not leeway.allows(points[moved]):
        return None
    stale = dependent(rows, np.array([moved])) | disturbed(rows, points[[moved]], ARITHMETIC * leeway.reach)
    (targets,) = stale.nonzero()
    fresh = _solved_locally(points, moved, targets, rows, leeway) if len(targets) <= _FEW_TARGETS else None
    if fresh is None:
        return None
    new = spliced(rows, targets, fresh)
    check_edges(len(new.sources))
    if not still_joined(labels, moved, targets.tolist(), rows.neighbours_of, new.neighbours_of):
        labels = component_labels(len(points), new.sources, new.neighbours)
    return new, labels, Leeway(leeway.moves - 1, leeway.reach, _are_generic(new))


def _solved_locally(
    points: Floats, moved: int, targets: Indices, rows: Representations, leeway: Leeway
) -> Representations | None:
    """An entry for each target, and their edges, if a few points give planes that are clear of all others."""
    coordinates = points.T.copy()
    # A spread of the points keeps the frame plain, and the longest gives it the same bands for ties.
    longest = np.einsum("cn,cn->n", coordinates, coordinates).argmax()
    always = np.r_[targets, longest, 0 : len(points) : len(points) // _SPREAD]
    for near in _candidates(coordinates, moved, targets, rows):
        local = sorted_set(np.concatenate([near, always]))
        frame = build_frame(points[local], tolerance=0)
        if frame.spare_moves is None or len(frame.members) < len(local):
            return None
        wanted = np.isin(local, targets)
        found = represent(frame, Representations.blank(*points[local].shape), wanted, None)
        duals = found.duals[wanted]
        for dual, clear in zip(duals, clear_heights(duals, ARITHMETIC * leeway.reach), strict=True):
            heights = dual @ coordinates
            heights[local] = 0
            if not np.abs(heights, out=heights).max() < clear:
                break
        else:
            entries = duals, found.l1_norms[wanted], found.ties[wanted], found.face_ranks[wanted]
            return Representations(
                *entries, local[found.sources], local[found.neighbours], found.coefficients
            )
    return None


def _listed(table: Indices, nodes: list[int]) -> list[list[int]]:
    rows: list[list[int]] = table.take(nodes, axis=0).tolist()
    return rows


def _candidates(
    coordinates: Floats, moved: int, targets: Indices, rows: Representations
) -> Iterator[Indices]:
    """Ever wider choices of points to make the targets' new facets of."""
    dimension, n = coordinates.shape
    if len(targets) * n <= _FEW_PAIRS:
        yield np.arange(n)
        return
    planes = rows.duals.take(targets, axis=0)
    if len(planes) > _FEW_PLANES:
        # Inner points share a few facets.
        planes = planes[np.unique(np.abs(planes).sum(axis=1, dtype=np.float32), return_index=True)[1]]
    # They nearly always lie close to the old planes, or far out in the new direction.
    closeness = np.abs(coordinates[:, moved] @ coordinates)
    closeness /= closeness[closeness.argmax()]
    for block in blocks(n, len(planes)):
        heights = np.abs(planes @ coordinates[:, block])
        np.maximum(closeness[block], np.maximum.reduce(heights), out=closeness[block])
    outer, fewest = np.count_nonzero(rows.l1_norms.take(targets) > 1), 8 * 2**dimension
    for most in (fewest, max(_SECOND_TRY_PAIRS // len(targets), 3 * fewest)):
        width = min(n, outer + most)
        yield (closeness >= np.partition(closeness, -width)[-width]).nonzero()[0]
