"""The coordinates that the linear programs are solved in: the span of the points, evened out."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import Floats, Indices, unit
from ..geometry.nearest import NearestSearch
from ..geometry.patches import Patches
from ..geometry.progress import Tick, idle
from ..geometry.slabs import SlabSearch
from .rounding import FLOAT64_LEVEL, Level, Rounding, find_rounding
from .span import blind_to, split_span
from .validation import MAX_LENGTH_RATIO, LimitExceeded, check_edges

# The relative error of float64 input and of one well-conditioned solve with it.
ARITHMETIC = 1e-14
_EVEN = 10
_MAX_AMPLIFICATION = 1024.0


@dataclass(frozen=True, eq=False)
class Frame:
    """The points that have a representation, in coordinates where they span the whole space.

    Per-point arrays have one entry for each of the k `members`. Lengths are in multiples of `scale`.
    """

    level: Level
    span: Floats  # (rank, d), of all the points
    members: Indices  # the points that are neither at the origin nor unreachable
    scale: float
    transform: Floats  # (d, r): coordinates = points / scale @ transform
    stretch: Floats  # (r,): how much the frame lengthens each of its axes
    signed: Floats  # (r, 2k): the coordinates of the members, then of their negatives
    sizes: Floats  # (2k,) lengths in the frame
    true_sizes: Floats  # lengths as given
    errors: Floats  # how far rounding may have moved each point
    blur: Floats  # (r,): each coordinate's error, as a share of the point's length
    precision: float  # the greatest blur, roughly
    amplification: float  # how much more than its own size it can cost to represent a rounding error
    spare_moves: int | None  # if the frame is plain and at float64's level, for how many moves it stays so
    parts: tuple["Frame", ...] = ()  # the independent subspaces, if they are solved apart

    def directions(self, columns: Indices) -> Floats:
        """Unit vectors (r, …) along the given signed columns."""
        return self.signed.take(columns, axis=1) / self.sizes.take(columns)

    @cached_property
    def spherical(self) -> bool:
        """Whether the members are all about equally long."""
        return bool(self.sizes.min() > (1 - 1e-5) * self.sizes.max())

    @cached_property
    def by_direction(self) -> NearestSearch:
        """Over the signed columns."""
        return NearestSearch((self.signed / self.sizes).T)

    @cached_property
    def patches(self) -> Patches:
        return Patches(self.directions(np.arange(len(self.members))))

    @property
    def has_patches(self) -> bool:
        """Whether they are built already."""
        return "patches" in vars(self)

    @cached_property
    def slabs(self) -> SlabSearch:
        return SlabSearch(self.signed[:, : len(self.members)], check_edges)

    @property
    def settings(self) -> tuple[object, ...] | None:
        """What a representation depends on besides its facet; None if every point has a say in it."""
        dimension, rank = self.transform.shape
        if (rank < dimension or self.parts) and self.level.tolerance > FLOAT64_LEVEL:
            return None  # The spans are fits to all the points.
        parts = frozenset(part.settings for part in self.parts)
        return self.level, len(self.span), rank, self.precision, self.amplification, parts


def build_frame(points: Floats, tolerance: float | None, tick: Tick = idle) -> Frame:
    """The frame of (n, d) points, at the rounding level that they show or that `tolerance` sets."""
    n, dimension = points.shape
    scale = math.ldexp(0.5, math.frexp(np.abs(points).max())[1])
    members = np.arange(n)
    scaled = points.T.copy()
    rounding = find_rounding(scaled, tolerance, tick)
    scaled /= scale
    sizes = column_lengths(scaled)
    if sizes.min() * MAX_LENGTH_RATIO < 1:
        members = members[points.any(axis=1)]
        scaled, sizes = scaled[:, members], sizes[members]
        if (sizes * MAX_LENGTH_RATIO < 1).any():
            raise LimitExceeded(f"The points' lengths differ by more than {MAX_LENGTH_RATIO:g} times.")
    errors = rounding.errors(members, sizes, dimension, scale)
    return fit_frame(members, scaled, sizes, errors, scale, rounding, tick)


def fit_frame(
    members: Indices,
    scaled: Floats,
    sizes: Floats,
    errors: Floats,
    scale: float,
    rounding: Rounding,
    tick: Tick,
) -> Frame:
    """Find the rank and the unreachable points among the columns `scaled`, and choose coordinates."""
    dimension = len(scaled)
    tick()
    spread = _even_spread(scaled / sizes, errors / sizes)
    spare_moves = None
    if spread is not None:
        span = transform = np.eye(dimension)
        coordinates, frame_sizes = scaled, sizes
        stretch = np.ones(dimension)
        blur, precision = ARITHMETIC * stretch, ARITHMETIC
        # A move changes each squared singular value by at most 1.
        low, high = float(spread[0]) ** 2, float(spread[-1]) ** 2
        if rounding.level.tolerance == FLOAT64_LEVEL:
            spare_moves = min(rounding.spare_moves, int(min(low - 1.1, (_EVEN * low - high) / (_EVEN + 1))))
    else:
        span, reachable, axes = split_span(scaled.T, sizes, errors, tick)
        tick()
        outsiders = unit(scaled[:, ~reachable].T)
        members, scaled = members[reachable], scaled[:, reachable]
        sizes, errors = sizes[reachable], errors[reachable]
        _, spread, turn = np.linalg.svd((axes @ scaled / sizes).T, full_matrices=False)
        tick()
        stretch = spread[:1] / spread
        if stretch.max(initial=1.0) ** 2 < _EVEN:
            stretch.fill(1)  # Even enough, and points of one length stay so, which is quicker.
        transform = axes.T @ turn.T * stretch
        coordinates = transform.T @ scaled
        frame_sizes = column_lengths(coordinates)
        # Stretching a thin direction stretches its errors too.
        cancellation = (np.abs(transform.T) @ np.abs(scaled) / frame_sizes).max(axis=1, initial=1.0)
        blur = ARITHMETIC * np.maximum(cancellation / 4, 1)
        precision = ARITHMETIC * 8.0 ** math.floor(math.log(cancellation.max(initial=1.0), 8))
        if 0 < len(axes) < len(span):
            transform = blind_to(outsiders, transform, span, axes)

    # This and the precision go in coarse steps, so that an edit seldom changes them.
    amplification = 1.0
    if rounding.level.detected and spread.size:
        flatness = math.sqrt(spread @ spread / len(spread)) / spread.min()
        amplification = min(2.0 ** math.ceil(math.log2(1.5 * flatness)), _MAX_AMPLIFICATION)
    return Frame(
        level=rounding.level,
        span=span,
        members=members,
        scale=scale,
        transform=transform,
        stretch=stretch,
        signed=np.concatenate([coordinates, -coordinates], axis=1),
        sizes=np.concatenate([frame_sizes, frame_sizes]),
        true_sizes=sizes,
        errors=errors,
        blur=blur,
        precision=precision,
        amplification=amplification,
        spare_moves=spare_moves,
    )


def column_lengths(vectors: Floats) -> Floats:
    """Lengths along the first axis. Within a frame their squares are always in range."""
    result: Floats = np.sqrt(np.add.reduce(vectors * vectors))
    return result


def _even_spread(directions: Floats, errors: Floats) -> Floats | None:
    """The singular values of unit columns, if they plainly fill the space evenly even with one left out."""
    dimension, count = directions.shape
    if count <= dimension:
        return None
    squares = np.linalg.eigvalsh(directions @ directions.T)
    if squares[0] > max(1.1 + 2 * (errors @ errors), squares[-1] / _EVEN):
        return np.asarray(np.sqrt(squares), dtype=np.float64)
    return None
