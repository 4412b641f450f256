"""Seeing directions of four or more dimensions in three, and moving them from there.

A frame is four orthonormal rows. The first three are seen; the fourth is the one that is dropped.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from .arrays import Floats, lengths, unit

PLANES = tuple(combinations(range(4), 2))
FARTHEST = 40.0  # where the stereographic projection puts its own pole

# Turns in this ratio never bring the tour back to where it has been.
_TOUR_RATES = np.sqrt([2.0, 3.0, 11.0, 5.0, 17.0, 7.0]) * (0, 0, 1, 0, -1, 1)


def rotation(degrees: Sequence[float]) -> Floats:
    """The rotation of R⁴ by an angle in each of PLANES. Those among the seen axes act last."""
    matrix = np.eye(4)
    for (first, second), angle in sorted(
        zip(PLANES, np.radians(degrees), strict=True), key=lambda turn: -turn[0][1]
    ):
        cos, sin = np.cos(angle), np.sin(angle)
        matrix[[first, second]] = np.array([[cos, -sin], [sin, cos]]) @ matrix[[first, second]]
    return matrix


def wrapped(degrees: Floats) -> tuple[float, ...]:
    return tuple(((degrees + 180) % 360 - 180).tolist())


def toured(degrees: Sequence[float], seconds: float) -> tuple[float, ...]:
    """The angles after some seconds of a smooth tour through the fourth dimension."""
    return wrapped(np.array(degrees) + 3.5 * seconds * _TOUR_RATES)


def principal_axes(points: Floats) -> Floats:
    """The frame that keeps most of the points' directions."""
    directions = unit(points[:: max(1, len(points) // 5000)])
    padded = np.vstack([directions, np.zeros((4, points.shape[1]))])
    axes: Floats = np.linalg.svd(padded, full_matrices=False)[2][:4]
    return np.asarray(axes * np.sign(axes[np.arange(4), np.abs(axes).argmax(axis=1)])[:, None])


def projected(framed: Floats, stereographic: bool) -> Floats:
    """From (…, 4) coordinates of unit vectors in a frame, to space."""
    if not stereographic:
        return framed[..., :3]
    sphere = unit(framed)
    sideways = lengths(sphere[..., :3])
    radii = np.minimum(np.tan(np.arctan2(sideways, -sphere[..., 3]) / 2), FARTHEST)
    return np.asarray(unit(sphere[..., :3]) * radii[..., None])


def lifted(points: Floats, frame: Floats, positions: Floats, stereographic: bool) -> Floats:
    """The points, turned as little as it takes for them to be seen at the positions. Lengths are kept."""
    directions = unit(points)
    if stereographic:
        framed = directions @ frame.T
        squared = lengths(positions)[:, None] ** 2
        wanted = np.hstack([2 * positions, squared - 1]) / (squared + 1)
        directions = directions + (wanted * lengths(framed)[:, None] - framed) @ frame
    else:
        hidden = directions - directions @ frame[:3].T @ frame[:3]
        hidden = np.where(lengths(hidden)[:, None] > 1e-12, unit(hidden), frame[3])
        seen = positions / np.maximum(1.0, lengths(positions))[:, None]
        directions = seen @ frame[:3] + hidden * np.sqrt(np.maximum(0.0, 1 - lengths(seen) ** 2))[:, None]
    return np.asarray(directions * lengths(points)[:, None])
