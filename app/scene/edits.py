"""Edits, each a pure function from a scene to a scene."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from ...geometry.arrays import Floats, Indices, lengths, unit
from .document import UNLABELLED, Scene
from .style import Look


def moved(scene: Scene, rows: Indices, positions: Floats) -> Scene:
    points = scene.points.copy()
    points[rows] = positions + 0.0  # −0.0 would show in the table and in files
    return replace(scene, points=points)


def added(scene: Scene, positions: Floats) -> Scene:
    """With a (k, d) array of new points, which become the selection."""
    count = len(scene.points)
    points = np.concatenate([scene.points, positions + 0.0])
    layout = None if scene.layout is None else _layout_with(scene, positions)
    return selected(renumbered(scene, points, np.arange(count), layout), tuple(range(count, len(points))))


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
    places = np.full(len(scene.points), -1)
    places[np.delete(np.arange(len(places)), rows)] = np.arange(len(points))
    return renumbered(scene, points, places, layout)


def renumbered(scene: Scene, points: Floats, places: Indices, layout: Floats | None) -> Scene:
    """With other points, where old row i has become `places[i]`, or has gone if that is −1."""

    def signed(indices: tuple[int, ...]) -> tuple[int, ...]:
        negative, rows = np.divmod(np.array(indices, dtype=np.intp), max(1, len(places)))
        return tuple((places[rows] + negative * len(points))[places[rows] >= 0].tolist())

    def carried(looks: dict[int, Look]) -> dict[int, Look]:
        return {
            int(places[row]): replace(look, choice=signed(look.choice))
            for row, look in looks.items()
            if places[row] >= 0
        }

    # Rows keep their order, and new ones come last.
    kept = np.flatnonzero(places >= 0)
    new = len(points) - len(kept)
    return replace(
        scene,
        points=points,
        layout=layout,
        truth=None
        if scene.truth is None
        else np.pad(scene.truth[kept], (0, new), constant_values=UNLABELLED),
        names=scene.names and (*(scene.names[row] for row in kept.tolist()), *[""] * new),
        construction=None,
        stage=scene.stage and scene.stage.renumbered(places),
        selection=signed(scene.selection),
        style=replace(
            scene.style, points=carried(scene.style.points), components=carried(scene.style.components)
        ),
        panels=tuple(
            replace(panel, selection=signed(panel.selection)) if panel.points is None else panel
            for panel in scene.panels
        ),
    )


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


def restyled(
    scene: Scene, rows: Iterable[int], change: Callable[[Look], Look], components: bool = False
) -> Scene:
    """With the looks that are kept under these rows changed: the points' own, or their components'."""
    looks = scene.style.components if components else scene.style.points
    looks = looks | {row: change(looks.get(row, Look())) for row in rows}
    looks = {row: look for row, look in looks.items() if look != Look()}
    return replace(
        scene,
        style=replace(scene.style, components=looks) if components else replace(scene.style, points=looks),
    )


def with_label_offset(scene: Scene, row: int, key: str, offset: tuple[float, float]) -> Scene:
    return restyled(
        scene, [row], lambda look: replace(look, label_offsets=look.label_offsets | {key: offset})
    )
