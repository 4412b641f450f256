"""The two jobs that must keep up with a hand: solving a small scene, and one step of a drag."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask
from .certify import MAX_BAND
from .components import component_labels, still_joined
from .frame import Frame
from .general_position import clear_optima
from .representations import Representations

_MAX_DIMENSION = 12
_MAX_SCENE = 400
_MAX_TARGETS = 600
_MAX_PAIRS = 1_500_000
_SECOND_TRY_PAIRS = 12_000
_FEW_PAIRS = 2_500
_FEW_PLANES = 24


@dataclass(frozen=True)
class Leeway:
    """This many moves, to lengths near `reach`, are sure to leave the rank and the rounding as they are."""

    moves: int = 0
    reach: float = 0.0  # no point is longer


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
    n, dimension = rows.duals.shape
    if not frame.spare_moves or len(rows.sources) != n * dimension or rows.face_ranks.min() < dimension:
        return Leeway()
    return Leeway(frame.spare_moves, _reach(frame))


def quick_move(
    points: Floats, moved: int, rows: Representations, labels: Indices, leeway: Leeway
) -> tuple[Representations, Indices] | None:
    """The representations and labels of `points`, from those before the point `moved` moved; or None."""
    n, dimension = points.shape
    if leeway.moves < 1 or not 1e-9 * leeway.reach < math.hypot(*points[moved].tolist()) <= leeway.reach:
        return None
    # Planes without ties touch only their neighbours. One that the new position comes near needs a new proof.
    disturbed = np.abs(rows.duals @ points[moved]) > 1 - MAX_BAND
    disturbed[rows.sources[rows.neighbours == moved]] = disturbed[moved] = True
    (targets,) = disturbed.nonzero()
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
    if not still_joined(labels, moved, targets, old, neighbours):
        labels = component_labels(n, rows.sources, neighbours.ravel())
    edges = rows.sources, neighbours.ravel(), coefficients.ravel()
    return Representations(duals, l1_norms, rows.ties, rows.face_ranks, *edges), labels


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
    closeness = np.maximum.reduce(np.abs(planes @ coordinates))
    ahead = np.abs(coordinates[:, moved] @ coordinates)
    np.maximum(closeness, ahead / ahead[ahead.argmax()], out=closeness)
    outer, fewest = np.count_nonzero(rows.l1_norms.take(targets) > 1), 8 * 2**dimension
    for most in (fewest, max(_SECOND_TRY_PAIRS // len(targets), 3 * fewest)):
        width = min(n, outer + most)
        yield (closeness >= np.partition(closeness, -width)[-width]).nonzero()[0]
