"""Two rings of points whose SSC graph can be disconnected (section 5.6 of the paper).

These are positions and predictions only. Edges and components always come from the solver.
"""

import math
from itertools import product

import numpy as np

from .arguments import real_number, whole_number
from .arrays import Floats, Indices

MIN_M = 1
MAX_M = 1_000
MIN_DIMENSION = 4
MAX_DIMENSION = 12
MAX_DELTA = 1_000.0
MAX_POINTS = 20_000

Interval = tuple[float, float]


def counterexample(m: int, delta: float, d: int = 4) -> Floats:
    """The m · 2^(d−1) points of the two rings, without their negatives.

    The first ring is (cos θ, sin θ, ±δ, …, ±δ) for θ = kπ/m and k = 0 … m − 1, with the signs changing
    faster than k, and + before −. The second is the first with coordinates 1, 2 and 3, 4 exchanged.
    """
    check_size(m, d)
    delta, m = real_number("δ", delta, MAX_DELTA), int(m)
    offsets = delta * np.array(list(product((1, -1), repeat=d - 2)))
    ring = np.hstack([_half_circle(m).repeat(len(offsets), axis=0), np.tile(offsets, (m, 1))])
    return np.vstack([ring, ring[:, [2, 3, 0, 1, *range(4, d)]]])


def counterexample_size(m: int, d: int = 4) -> int:
    """How many points the rings have, even where that is past MAX_POINTS."""
    return _checked_m(m) << (whole_number("The dimension d", d, MIN_DIMENSION, MAX_DIMENSION) - 1)


def check_size(m: int, d: int) -> int:
    """How many points the rings have, or a ValueError if they are too many to build."""
    size = counterexample_size(m, d)
    if size > MAX_POINTS:
        raise ValueError(
            f"m = {m} in {d} dimensions gives {size:,} points, past the limit of {MAX_POINTS:,}. "
            "The count doubles with each dimension."
        )
    return size


def ring_labels(m: int, d: int = 4) -> Indices:
    """The ring, 0 or 1, that each point was built on. These are not the graph's components."""
    return np.arange(2).repeat(check_size(m, d) // 2)


def disconnected_range(m: int) -> Interval | None:
    """The open interval of δ on which the rings share no edge, in any dimension; None for m ≤ 4."""
    m = _checked_m(m)
    return _interval(m, float(np.abs(_half_circle(m)).sum(axis=1).max()))


def paper_range(m: int) -> Interval | None:
    """The paper's (Δ, √2/2 − Δ). It lies inside `disconnected_range`, and equals it when 4 divides m."""
    return _interval(_checked_m(m), math.sqrt(2))


def _interval(m: int, reach: float) -> Interval | None:
    """Between the roots of g δ² − δ + g c / 2, where c = 1 − cos(π/m) and g bounds |cos θ| + |sin θ|."""
    sag = 2 * math.sin(math.pi / (2 * m)) ** 2
    discriminant = 1 - 2 * reach**2 * sag
    if discriminant <= 0:
        return None
    high = (1 + math.sqrt(discriminant)) / (2 * reach)
    return sag / (2 * high), high


def _half_circle(m: int) -> Floats:
    # Both coordinates are sines of angles within a quarter turn, so mirror images agree to the last bit.
    twice = 2 * np.arange(m)
    steps = np.column_stack([m - twice, np.minimum(twice, 2 * m - twice)])
    circle: Floats = np.sin(steps * (np.pi / (2 * m)))
    return circle


def _checked_m(m: int) -> int:
    return whole_number("m", m, MIN_M, MAX_M)
