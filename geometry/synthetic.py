"""Seeded points with known subspaces. Each generator returns (n, d) points and their n true labels."""

from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Indices, unit

Labelled = tuple[Floats, Indices]

_SIDES = np.array([[1.0, 0.62, 0.45], [0.7, 0.7, 0.7], [0.45, 0.5, 0.95]])


def lines_and_planes(
    lines: int = 1, planes: int = 1, per_line: int = 6, per_plane: int = 14, seed: int = 0
) -> Labelled:
    """Planes, then lines, through the origin of 3D, well apart and with their points well spread.

    One line and one plane are independent, and so are up to three lines. Any more are not.
    """
    _check_counts(0, lines=lines, planes=planes)
    _check_counts(1, subspaces=lines + planes, per_line=per_line, per_plane=per_plane)
    random = np.random.default_rng(seed)
    groups = []
    for plane in range(planes):
        turns = (np.arange(per_plane) + random.uniform(0.15, 0.85, per_plane)) * np.pi / per_plane
        sizes = random.uniform(0.8, 1, per_plane) * (-1) ** np.arange(per_plane)
        tilt = np.pi * plane / planes
        axes = np.array([[1, 0, 0], [0, np.cos(tilt), np.sin(tilt)]])
        groups.append(sizes[:, None] * np.column_stack([np.cos(turns), np.sin(turns)]) @ axes)
    for line in range(lines):
        turn = 2 * np.pi * line / lines + 0.6
        sizes = 0.25 + 0.85 * (np.arange(per_line) + random.uniform(0.3, 0.7, per_line)) / per_line
        direction = unit(np.array([np.cos(turn), np.sin(turn), 1.2]))
        groups.append(np.outer(sizes * (-1) ** np.arange(per_line), direction))
    return _labelled(groups)


def subspaces(
    ranks: Sequence[int] = (2, 3, 4),
    dimension: int = 20,
    each: int = 30,
    noise: float = 0.0,
    outliers: float = 0.0,
    seed: int = 0,
) -> Labelled:
    """Unit vectors in random subspaces, which are independent if the ranks add up to at most `dimension`.

    `noise` is the typical length of a Gaussian error on each point. `outliers` is the share of all the
    coordinates that get a gross error, of 0.5 to 1 in size.
    """
    _check_counts(1, subspaces=len(ranks), rank=min(ranks, default=1), each=each)
    _check_counts(max(ranks), dimension=dimension)
    if not (noise >= 0 and 0 <= outliers <= 1):
        raise ValueError(f"noise must be 0 or more, and outliers from 0 to 1, not {noise} and {outliers}.")
    random = np.random.default_rng(seed)
    bases = [np.linalg.qr(random.normal(size=(dimension, rank)))[0].T for rank in ranks]
    points, labels = _labelled([unit(random.normal(size=(each, len(axes)))) @ axes for axes in bases])
    points += noise / np.sqrt(dimension) * random.normal(size=points.shape)
    gross = random.uniform(0.5, 1, points.shape) * random.choice([-1, 1], points.shape)
    return points + gross * (random.random(points.shape) < outliers), labels


def rigid_bodies(
    bodies: int = 3, each: int = 40, frames: int = 40, noise: float = 0.0, seed: int = 0
) -> Labelled:
    """Tumbling boxes that pass one another before an affine camera, as rows x₁, y₁, x₂, y₂, … over frames.

    Each box's points lie on its edges, and their rows in an affine subspace of 3 dimensions. The picture is
    about 640 by 480 pixels, `noise` is the tracking error in pixels, and the last frame leads into the first.
    """
    _check_counts(1, bodies=bodies, each=each, frames=frames)
    if not noise >= 0:
        raise ValueError(f"noise must be 0 or more, not {noise}.")
    random = np.random.default_rng(seed)
    times = 2 * np.pi * np.arange(frames) / frames
    groups = []
    for body in range(bodies):
        shape = _box_edges(each) * _SIDES[body % len(_SIDES)] * 130 / np.sqrt(bodies + 1)
        phase, axes = 2 * np.pi * body / bodies, unit(random.normal(size=(3, 3)))
        # Every body sways at rates of its own, which keeps the subspaces independent.
        sways = np.sin(np.outer(times, [1, body + 2]) + random.uniform(0, 2 * np.pi, 2))
        turns = _rotations(axes[0], times) @ _rotations(axes[1], 0.8 * sways[:, 0] + phase)
        turns = turns @ _rotations(axes[2], 0.9 / (body + 2) * sways[:, 1])
        path = np.column_stack([205 * np.cos(times + phase), 125 * np.sin(2 * (times + phase))])
        path += np.array([320, 240]) + 12 * sways[:, ::-1]
        groups.append((np.einsum("fij,pj->pfi", turns[:, :2], shape) + path).reshape(each, -1))
    points, labels = _labelled(groups)
    return points + noise * random.normal(size=points.shape), labels


def _box_edges(count: int) -> Floats:
    """The corners of the cube [−1, 1]³, and then points evenly along its twelve edges."""
    corners = 1 - 2.0 * (np.arange(8)[:, None] >> np.arange(3) & 1)
    rank, edge = np.divmod(np.arange(max(count - 8, 0)), 12)
    along = 2 * (rank + 1) / (np.bincount(edge)[edge] + 1) - 1
    inner = np.column_stack([along, corners[edge % 4, :2]])
    turned = np.take_along_axis(inner, (np.arange(3) + edge[:, None] // 4) % 3, axis=1)
    return np.vstack([corners, turned])[:count]


def _rotations(axis: Floats, angles: Floats) -> Floats:
    cross = np.cross(np.eye(3), axis)
    sines, cosines = np.sin(angles)[:, None, None], np.cos(angles)[:, None, None]
    rotations: Floats = np.eye(3) + sines * cross + (1 - cosines) * (cross @ cross)
    return rotations


def _labelled(groups: list[Floats]) -> Labelled:
    return np.vstack(groups), np.repeat(np.arange(len(groups)), [len(group) for group in groups])


def _check_counts(least: int, **counts: int) -> None:
    for name, count in counts.items():
        if count < least:
            raise ValueError(f"{name} must be at least {least}, not {count}.")
