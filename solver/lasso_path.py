"""The lasso path, followed in the dual for many targets at once.

For a target g, the dual problem is to maximise g · z subject to |column · z| ≤ 1 for every other column, and
to ‖z‖ ≤ λ. As κ grows, the feasible z nearest to κ·g moves along straight pieces, taking in each column that
it meets and letting go of each whose multiplier falls to zero. Where ‖z‖ reaches λ, or z stops for good, the
multipliers over κ are the coefficients and z is their certificate.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import Floats, Indices, Mask, dots
from ..geometry.progress import Tick

_MARGIN = 1e-14
_BATCH_VALUES = 2**21
_BLOCK_VALUES = 2**15
_MORE_SLOTS = 4
_Array = TypeVar("_Array", bound=NDArray[Any])
TOO_DEGENERATE = "The points are too close to degenerate, or too unequal in length, for float64."


@dataclass(frozen=True, eq=False)
class Dual:
    """The problem. No column is longer than about 1."""

    columns: Floats  # (n, d)
    radius: float
    affine: bool  # the last coordinate is the constant one, which the radius does not bind
    units: int = 0  # how many of the last columns are multiples of the unit vectors, and stand for outliers

    @cached_property
    def transposed(self) -> Floats:
        return self.columns.T.copy()

    @cached_property
    def rough(self) -> NDArray[np.float32]:
        return self.transposed.astype(np.float32)


def row_blocks(count: int, dual: Dual) -> list[slice]:
    """Runs of duals whose products with all the columns stay in cache, yet repay reading the columns."""
    size = max(_BLOCK_VALUES // len(dual.columns), min(dual.columns.shape[1], 64), 4)
    return [slice(first, first + size) for first in range(0, count, size)]


class Optima(NamedTuple):
    """Some of the targets, solved. Unused slots have the coefficient 0."""

    targets: Indices  # (m,)
    duals: Floats  # (m, d)
    members: Indices  # (m, k) columns
    coefficients: Floats  # (m, k)

    def only(self, which: Mask) -> "Optima":
        return Optima(self.targets[which], self.duals[which], self.members[which], self.coefficients[which])


def joined(pieces: list[Optima]) -> Optima:
    width = max(piece.members.shape[1] for piece in pieces)
    even = [(*piece[:2], *(widened(part, width - part.shape[1]) for part in piece[2:])) for piece in pieces]
    return Optima(*map(np.concatenate, zip(*even, strict=True)))


class Batch:
    """Arrays with one row for each target that is still being solved."""

    def keep(self, which: Mask) -> None:
        if not which.all():
            for name, array in vars(self).items():
                setattr(self, name, array[which])


def widened(array: _Array, extra: int = 2) -> _Array:
    """With empty slots added along the second axis."""
    empty = np.zeros((len(array), extra, *array.shape[2:]), array.dtype)
    return cast("_Array", np.concatenate([array, empty], axis=1))


class _ActiveSets(Batch):
    """Each target's active columns A, as orthonormal rows `axes` of their span, with axes = weights.T @ A."""

    def __init__(self, dual: Dual, targets: Indices, starts: Floats, errors: Floats) -> None:
        count, dimension = starts.shape
        self.targets, self.starts, self.errors = targets, starts.copy(), errors
        # The goal, how far z has come and, for an affine problem, the constant axis: projected together.
        self.vectors = np.zeros((count, 2 + dual.affine, dimension))
        self.vectors[:, 0], self.vectors[:, 2:, -1] = dual.columns[targets], 1
        self.kappas, self.margins = np.zeros(count), np.zeros(count)
        self.members = np.zeros((count, 0), dtype=np.intp)
        self.signs = np.zeros((count, 0))
        self.axes = np.zeros((count, 0, dimension))
        self.weights = np.zeros((count, 0, 0))
        self._widen()

    def _widen(self) -> None:
        count, slots, dimension = self.axes.shape
        extra = max(1, min(max(_MORE_SLOTS, slots // 4), dimension - slots))
        self.members, self.signs = widened(self.members, extra), widened(self.signs, extra)
        self.axes = widened(self.axes, extra)
        weights = np.zeros((count, slots + extra, slots + extra))
        weights[:, :slots, :slots] = self.weights
        self.weights = weights

    def split(self, vectors: Floats) -> tuple[Floats, Floats]:
        """The coordinates of (m, v, d) vectors on the axes, and what is left of them."""
        parts = vectors @ self.axes.mT
        return parts, vectors - parts @ self.axes

    def add(self, which: Indices, members: Indices, signs: Floats, columns: Floats) -> None:
        if self.signs[which].all(axis=1).any():
            self._widen()
        entering = np.zeros(self.vectors[:, :1].shape)
        entering[which, 0] = columns[members] * signs[:, None]
        parts, rest = self.split(entering)
        corrections, rest = self.split(rest)
        rest = rest[which, 0]
        heights = np.sqrt(dots(rest, rest))[:, None]
        slots = (self.signs[which] == 0).argmax(axis=1)
        weights = -((parts + corrections) @ self.weights.mT)[which, 0]
        weights[np.arange(len(which)), slots] = 1
        self.axes[which, slots], self.weights[which, :, slots] = rest / heights, weights / heights
        self.members[which, slots], self.signs[which, slots] = members, signs

    def drop(self, which: Indices, slots: Indices) -> None:
        """A reflection gathers in one slot the axis that only its column reaches; that slot is emptied."""
        each = np.arange(len(which))
        axes, weights = self.axes[which], self.weights[which]
        mirrors = weights[each, slots]
        mirrors[each, slots] += np.copysign(np.sqrt(dots(mirrors, mirrors)), mirrors[each, slots])
        mirrors = (mirrors * np.sqrt(2 / dots(mirrors, mirrors))[:, None])[:, None]
        axes -= mirrors.mT * (mirrors @ axes)
        weights -= (weights @ mirrors.mT) * mirrors
        axes[each, slots] = weights[each, slots] = weights[each, :, slots] = self.signs[which, slots] = 0
        self.axes[which], self.weights[which] = axes, weights


def follow_paths(
    dual: Dual, targets: Indices, starts: Floats, errors: Floats, tick: Tick
) -> Iterator[Optima]:
    """Solve for the columns `targets`, from feasible `starts`. A residual within `errors` counts as none."""
    dimension = dual.columns.shape[1]
    size = max(8, _BATCH_VALUES // (dimension * min(dimension + 8, 32)))
    for first in range(0, len(targets), size):
        batch = slice(first, first + size)
        sets = _ActiveSets(dual, targets[batch], starts[batch], errors[batch])
        if dual.affine:
            # Raising the constant coordinate costs nothing, so it comes first.
            members, signs, steps = _first_stops(dual, sets, sets.vectors[:, 2], tick)
            sets.starts[:, -1] += steps
            sets.add(np.arange(len(members)), members, signs, dual.columns)
        for _ in range(1000 + 200 * dimension):
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                finished, multipliers = _advance(dual, sets, tick)
            if finished.any():
                yield _optima(dual, sets, finished, multipliers[finished])
                if finished.all():
                    break
                sets.keep(~finished)
        else:
            raise ValueError(TOO_DEGENERATE)


def _advance(dual: Dual, sets: _ActiveSets, tick: Tick) -> tuple[Mask, Floats]:
    """Follow one straight piece. Gives the targets that are finished, and their multipliers."""
    directions, speeds, gaps, rates, multipliers = _piece(dual, sets)
    each, travelled = np.arange(len(gaps)), sets.vectors[:, 1]
    dust = _MARGIN * np.sqrt(dots(sets.vectors[:, 0], sets.vectors[:, 0]))
    # How far the exact fit would move without each column.
    heights = np.where(sets.signs == 0, np.inf, rates / np.sqrt(dots(sets.weights, sets.weights)))
    weakest = heights.argmin(axis=1)
    least = heights[each, weakest]
    room = np.sqrt(sets.errors**2 - gaps**2)
    fitted = least >= -np.maximum(room, dust)
    needless = fitted & (least < 0.99 * room)
    speeds[fitted | (gaps <= dust)] = 0
    directions[speeds == 0] = 0

    # The margin outgrows the arithmetic error of one stride, so slacks stay positive: ties cannot stall the
    # path, nor can a column that depends on the active ones stop it.
    sizes = 1 + np.sqrt(dots(travelled, travelled))
    sets.margins += _MARGIN * sizes
    members, signs, steps = _first_stops(dual, sets, directions, tick)
    to_column, to_stride = steps / speeds, 8 * sizes / speeds
    to_ball = np.where(speeds > 0, _to_ball(dual, travelled, directions) / speeds, np.inf)
    to_zeros = np.where(heights < -dust[:, None], np.maximum(multipliers, 0) / -rates, np.inf)
    leaving = to_zeros.argmin(axis=1)
    ahead = np.array([to_ball, to_zeros[each, leaving], to_column, to_stride])
    events, growth = ahead.argmin(axis=0), ahead.min(axis=0)
    fitted |= growth == np.inf
    events[fitted], growth[fitted] = -1, 0
    sets.kappas += growth
    travelled += (growth * speeds)[:, None] * directions
    multipliers = np.where(
        fitted[:, None], rates, (multipliers + growth[:, None] * rates) / sets.kappas[:, None]
    )

    if (dropping := ((events == 1) | needless).nonzero()[0]).size:
        sets.drop(dropping, np.where(needless, weakest, leaving)[dropping])
    if (adding := (events == 2).nonzero()[0]).size:
        sets.add(adding, members[adding], signs[adding], dual.columns)
    sets.kappas[fitted & ~needless] = np.inf
    return (events <= 0) & ~needless, widened(multipliers, sets.signs.shape[1] - multipliers.shape[1])


def _piece(dual: Dual, sets: _ActiveSets) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """z's direction and speed, the goal's distance from the active span, and the multipliers with rates."""
    parts, rests = sets.split(sets.vectors)
    rises = rests[:, 0]
    gaps = np.sqrt(dots(rises, rises))
    goal_parts, dual_parts = parts[:, 0], parts[:, 1]
    rate_parts = goal_parts
    if dual.affine:
        # The constant coordinate follows for free, and has no part in the distance.
        lifts = rises[:, -1:] / dots(parts[:, 2], parts[:, 2])[:, None]
        rises = rises + lifts * rests[:, 2]
        rate_parts = goal_parts + lifts * parts[:, 2]
        dual_parts = dual_parts - sets.vectors[:, 1, -1:] * parts[:, 2]
    # Projecting again removes what cancellation has left along the active columns.
    rises = sets.split(rises[:, None])[1][:, 0]
    speeds = np.sqrt(dots(rises, rises))
    both = sets.weights @ np.stack([rate_parts, sets.kappas[:, None] * goal_parts - dual_parts], axis=2)
    return rises / speeds[:, None], speeds, gaps, both[..., 0], both[..., 1]


def _to_ball(dual: Dual, travelled: Floats, directions: Floats) -> Floats:
    if dual.radius == np.inf:
        return np.full(len(travelled), np.inf)
    bound = slice(travelled.shape[1] - dual.affine)
    places, directions = travelled[:, bound] / dual.radius, directions[:, bound]
    along, spare = dots(places, directions), np.maximum(1 - dots(places, places), 1e-30)
    distances: Floats = (
        dual.radius * spare / (along + np.sqrt(along**2 + spare * dots(directions, directions)))
    )
    return distances


def _first_stops(
    dual: Dual, sets: _ActiveSets, directions: Floats, tick: Tick
) -> tuple[Indices, Floats, Floats]:
    """The column that each dual meets first, the side on which it does, and how far away that is."""
    count = len(directions)
    members, signs, steps = np.zeros(count, dtype=np.intp), np.zeros(count), np.full(count, np.inf)
    moving = np.flatnonzero(directions.any(axis=1))
    eased = 1 + sets.margins
    duals = (sets.starts + sets.vectors[:, 1]) / eased[:, None]
    for rows in row_blocks(len(moving), dual):
        tick()
        block = moving[rows]
        each = np.arange(len(block))
        speeds = directions[block] @ dual.transposed
        rates = np.copysign(1.0, speeds)
        rates -= duals[block] @ dual.transposed
        with np.errstate(divide="ignore", invalid="ignore"):
            np.divide(speeds, rates, out=rates)
            rates[each, sets.targets[block]] = 0
            members[block] = best = rates.argmax(axis=1)
            signs[block], steps[block] = np.sign(speeds[each, best]), 1 / np.abs(rates[each, best])
    return members, signs, steps * eased


def _optima(dual: Dual, sets: _ActiveSets, which: Mask, multipliers: Floats) -> Optima:
    """With a round of refinement against the columns themselves."""
    members, signs, travelled = sets.members[which], sets.signs[which], sets.vectors[which, 1]
    residuals = travelled / sets.kappas[which, None]
    residuals[:, -1] *= not dual.affine
    misfit = (
        sets.vectors[which, 0] - residuals - ((multipliers * signs)[:, None] @ dual.columns[members])[:, 0]
    )
    multipliers += (sets.weights[which] @ (sets.axes[which] @ misfit[..., None]))[..., 0]
    duals = (sets.starts[which] + travelled) / (1 + sets.margins[which, None])
    return Optima(sets.targets[which], duals, members, multipliers * signs)
