"""The coordinates that the linear programs are solved in: the span of the points, evened out."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, dots, lengths, unit
from .rounding import Rounding
from .validation import MAX_LENGTH_RATIO, LimitExceeded

# The relative error of float64 input and of one well-conditioned solve with it.
_ARITHMETIC = 1e-14
_MAX_AMPLIFICATION = 1024.0


@dataclass(frozen=True, eq=False)
class Frame:
    """The points that have a representation, in coordinates where they span the whole space.

    Per-point arrays have one entry for each of `members`. Lengths are in multiples of `scale`.
    """

    rounding: Rounding
    span: Floats  # (rank, d), of all the points
    origin: Mask  # (n,)
    members: Indices  # the points that are neither at the origin nor unreachable
    scale: float
    transform: Floats  # (d, r): coordinates = points / scale @ transform
    coordinates: Floats
    sizes: Floats  # lengths in the frame
    true_sizes: Floats  # lengths as given
    errors: Floats  # how far rounding may have moved each point
    precision: float  # the relative error of the coordinates
    amplification: float  # how much more than its own size it can cost to represent a rounding error

    def directions(self, members: Indices) -> Floats:
        """Unit vectors along the given members."""
        return self.coordinates.take(members, axis=0) / self.sizes.take(members)[..., None]


def build_frame(points: Floats, counts: Indices, rounding: Rounding) -> Frame:
    """Find the rank and the unreachable points at the rounding level, and choose coordinates."""
    n, dimension = points.shape
    largest = max(points.max(), -points.min())
    scale = float(np.ldexp(0.5, np.frexp(largest)[1]))
    origin = np.zeros(n, dtype=np.bool_)
    members = np.arange(n)
    scaled = points / scale
    sizes = np.sqrt(dots(scaled, scaled))
    if sizes.min() * MAX_LENGTH_RATIO < 1:
        origin = ~points.any(axis=1)
        members = members[~origin]
        scaled, sizes, counts = scaled[members], sizes[members], counts[:, members]
        if (sizes * MAX_LENGTH_RATIO < 1).any():
            raise LimitExceeded(
                f"The points' lengths differ by more than the limit of {MAX_LENGTH_RATIO:g} times."
            )
    errors = rounding.errors(counts, sizes, dimension, scale)

    spread = _even_spread(scaled, sizes, errors)
    if spread is not None:
        span = transform = np.eye(dimension)
        coordinates, frame_sizes, precision = scaled, sizes, _ARITHMETIC
    else:
        span, reachable, axes = _split_span(scaled, sizes, errors)
        members, scaled, sizes, errors = (
            members[reachable],
            scaled[reachable],
            sizes[reachable],
            errors[reachable],
        )
        _, spread, turn = np.linalg.svd(scaled @ axes / sizes[:, None], full_matrices=False)
        transform = axes @ turn.T * (spread[:1] / spread)
        coordinates = scaled @ transform
        frame_sizes = lengths(coordinates)
        cancellation = lengths(np.abs(scaled) @ np.abs(transform)) / frame_sizes
        precision = _ARITHMETIC * max(1.0, float(cancellation.max(initial=0.0)) / 4)

    amplification = 1.0
    if rounding.detected and spread.size:
        # A power of two, so that an edit seldom changes it.
        flatness = np.sqrt(np.mean(spread**2)) / spread.min()
        amplification = min(2.0 ** np.ceil(np.log2(1.5 * flatness)), _MAX_AMPLIFICATION)
    return Frame(
        rounding, span, origin, members, scale, transform, coordinates, frame_sizes, sizes, errors, precision,
        amplification,
    )  # fmt: skip


def _even_spread(points: Floats, sizes: Floats, errors: Floats) -> Floats | None:
    """The singular values of the unit rows, if they plainly fill the space evenly even with one left out."""
    if len(points) <= points.shape[1]:
        return None
    squares = np.linalg.eigvalsh((points.T / sizes**2) @ points)
    relative = errors / sizes
    if squares[0] > max(1.1 + 2 * relative @ relative, squares[-1] / 10):
        return np.sqrt(squares, dtype=np.float64)
    return None


def _split_span(points: Floats, sizes: Floats, errors: Floats) -> tuple[Floats, Mask, Floats]:
    """The span (rows), which points are reachable, and axes (columns) that the others have no part in."""
    # In these units rounding has moved no row by more than 1.
    weighted = points / errors[:, None]
    _, values, turn = np.linalg.svd(weighted, full_matrices=False)
    turned = weighted @ turn.T
    leftover = np.cumsum(turned[:, ::-1] ** 2, axis=1).max(axis=0, initial=0.0)
    rank = np.count_nonzero(leftover > 1)
    span, turned, values = turn[:rank], turned[:, :rank], values[:rank]

    # A point is unreachable if all the others lie in one hyperplane. Only a high leverage allows that.
    whitened = turned / values
    (suspects,) = np.nonzero(dots(whitened, whitened) > 0.5)
    heights = np.abs(unit(whitened[suspects] / values) @ turned.T)
    heights[np.arange(len(suspects)), suspects] = 0
    alone = suspects[heights.max(axis=1, initial=0.0) <= 1]
    axes = span.T
    if alone.size:
        axes = axes @ np.linalg.svd(unit(turned[alone]))[2][len(alone) :].T
    # A point no longer than its own rounding error can stick out of the span without raising the rank.
    reachable = (lengths(turned) * errors > sizes / 2) & (axes.size > 0)
    reachable[alone] = False
    return span, reachable, axes
