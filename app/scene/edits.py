"""Edits, each a pure function from a scene to a scene."""

from dataclasses import replace

import numpy as np

from ...geometry.arrays import Floats, Indices, lengths, unit
from .document import Scene


def moved(scene: Scene, rows: Indices, positions: Floats) -> Scene:
    points = scene.points.copy()
    points[rows] = positions + 0.0  # −0.0 would show in the table and in files
    return replace(scene, points=points)


def added(scene: Scene, positions: Floats) -> Scene:
    """With a (k, d) array of new points, which become the selection."""
    count = len(scene.points)
    points = np.concatenate([scene.points, positions + 0.0])
    layout = None if scene.layout is None else _layout_with(scene, positions)
    return replace(scene, points=points, layout=layout, selection=tuple(range(count, len(points))), hole=None)


def _layout_with(scene: Scene, positions: Floats) -> Floats | None:
    """A new node goes beside the most nearly parallel point, which is likely to be its neighbour."""
    if scene.layout is None or len(positions) > 1:
        return None
    nearest = np.abs(unit(scene.points) @ unit(positions[0])).argmax()
    turn = 2.4 * len(scene.points)
    step = np.array([np.cos(turn), np.sin(turn)]) * 0.6 / np.sqrt(len(scene.points) + 4)
    return np.vstack([scene.layout, scene.layout[nearest] + step])


def removed(scene: Scene, rows: Indices) -> Scene:
    points = np.delete(scene.points, rows, axis=0)
    layout = None if scene.layout is None or not len(points) else np.delete(scene.layout, rows, axis=0)
    return replace(scene, points=points, layout=layout, selection=())


def perturbed(scene: Scene, rows: Indices, size: float, seed: int) -> Scene:
    """With Gaussian noise of standard deviation `size` on each coordinate of the rows."""
    noise = np.random.default_rng(seed).normal(scale=size, size=(len(rows), scene.dimension))
    return moved(scene, rows, scene.points[rows] + noise)


def normalised(scene: Scene, rows: Indices) -> Scene:
    """With the rows scaled to length 1. A point at the origin stays there."""
    rows = rows[np.abs(lengths(scene.points[rows]) - 1) > 4 * np.finfo(float).eps]
    return moved(scene, rows, unit(scene.points[rows]))


def toggled(scene: Scene, index: int) -> Scene:
    """With a point of X± added to the selection, or taken out of it."""
    others = tuple(chosen for chosen in scene.selection if chosen != index)
    return selected(scene, others if index in scene.selection else (*others, index))


def selected(scene: Scene, indices: tuple[int, ...]) -> Scene:
    return replace(scene, selection=indices, hole=None)
