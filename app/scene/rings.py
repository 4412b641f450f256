"""Scenes of the counterexample: two rings of points that share no edge."""

from dataclasses import replace

import numpy as np

from ...geometry.arrays import Indices
from ...geometry.counterexample import counterexample, paper_range, ring_labels
from .document import Construction, Scene
from .style import Layer
from .viewpoint import Camera, Turn, View

_DESCRIPTION = (
    "Two rings in one subspace. Drag the δ slider to see where they share no edge, and where they fuse."
)

FIGURE7_M = 9
# The paper's interval is not quite sharp, so its fourth panel fuses only for a margin above 0.0029.
_FIGURE7_MARGIN = 0.01


def with_rings(scene: Scene, construction: Construction) -> Scene:
    """The scene with the counterexample as its points, looked at as before where that still makes sense."""
    points = counterexample(construction.m, construction.delta, construction.d)
    title = f"The counterexample, m = {construction.m}, δ = {construction.delta:g}"
    if scene.construction is None:
        scene = replace(Scene.of(points), turn=Turn(), views=(View.PROJECTION, View.GRAPH))
    scene = replace(scene, title=title, description=_DESCRIPTION)
    if points.shape == scene.points.shape:
        return replace(scene, points=points, construction=construction)
    return replace(
        scene,
        dimension=construction.d,
        points=points,
        construction=construction,
        style=replace(scene.style, points={}, components={}),
        selection=(),
        turn=scene.turn if scene.turn.fits(construction.d) else Turn(scene.turn.angles),
        layout=None,
        truth=None,
        names=(),
        trajectories=False,
        panels=tuple(panel for panel in scene.panels if panel.points is not None),
    )


def rings_scene(construction: Construction) -> Scene:
    return with_rings(Scene.of(np.empty((0, construction.d))), construction)


def as_built(scene: Scene) -> bool:
    """Whether the points are exactly those of the scene's construction."""
    built = scene.construction
    return built is not None and np.array_equal(scene.points, counterexample(built.m, built.delta, built.d))


def figure7_panel(letter: str, scene: Scene | None = None) -> Scene:
    """Panel a, b, c or d of the paper's Figure 7, in the style of `scene` if that has the rings too."""
    interval = paper_range(FIGURE7_M)
    assert interval is not None
    low, high = interval
    deltas = {"a": low + _FIGURE7_MARGIN, "b": low + _FIGURE7_MARGIN, "c": high - _FIGURE7_MARGIN}
    construction = Construction(FIGURE7_M, round(deltas.get(letter, high + _FIGURE7_MARGIN), 4))
    turn = Turn((0.0, 0.0, 40.0, 25.0, 0.0, 0.0)) if letter == "b" else Turn()
    return _posed(scene, construction, turn, stereographic=False)


def linked_rings(scene: Scene | None = None) -> Scene:
    """The rings in stereographic projection, turned so that each is seen to pass through the other."""
    turn = Turn((0.0, 0.0, 45.0, 0.0, 0.0, 0.0))
    return _posed(scene, Construction(12, 0.09), turn, stereographic=True).with_camera(
        View.PROJECTION, Camera(62, 32)
    )


def _posed(scene: Scene | None, construction: Construction, turn: Turn, stereographic: bool) -> Scene:
    posed = with_rings(scene, construction) if scene else rings_scene(construction)
    return replace(posed, turn=turn, cameras={}).with_layer(Layer.STEREOGRAPHIC, stereographic)


def bridges(construction: Construction, sources: Indices, targets: Indices) -> Indices:
    """Which edges of X± join points that were built on different rings."""
    rings = ring_labels(construction.m, construction.d)
    return np.flatnonzero(rings.take(sources, mode="wrap") != rings.take(targets, mode="wrap"))
