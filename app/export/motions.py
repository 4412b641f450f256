"""The scenes of an animation, one for each frame."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.projections import toured
from ..scene.document import Scene
from ..scene.rings import with_rings
from ..scene.viewpoint import View

DEFAULT_SECONDS = 6.0
DEFAULT_FPS = 20.0
DEFAULT_DELTAS = (0.02, 0.75)
FPS_LIMITS = (1.0, 50.0)  # browsers slow down a GIF that is any faster
MOST_FRAMES = 3000


class Motion(StrEnum):
    ORBIT = "orbit"
    TOUR = "tour"
    DELTA = "delta"
    DRAG = "drag"


def frame_count(seconds: float, fps: float) -> int:
    if not FPS_LIMITS[0] <= fps <= FPS_LIMITS[1]:
        raise ValueError(f"The frames a second must be from {FPS_LIMITS[0]:g} to {FPS_LIMITS[1]:g}.")
    if not 2 <= seconds * fps <= MOST_FRAMES:
        raise ValueError(f"An animation has 2 to {MOST_FRAMES:,} frames, not {seconds * fps:,.0f}.")
    return round(seconds * fps)


def hindrance(motion: Motion, scene: Scene) -> str | None:
    """Why the scene's views cannot move in this way, if they cannot."""
    if motion is Motion.ORBIT and not _turnable(scene):
        return "An orbit needs the space, sphere or projection view of points in 3D or more."
    if motion is Motion.TOUR and View.PROJECTION not in scene.views:
        return "A tour needs the projection view of points in 4D or more."
    if motion is Motion.DELTA and scene.construction is None:
        return "A sweep of δ needs the counterexample, such as the preset of that name."
    if motion is Motion.DRAG and len(scene.selection) != 1:
        return "A drag needs one selected point."
    return None


def _turnable(scene: Scene) -> list[View]:
    return [view for view in scene.views if view not in (View.GRAPH, View.MATRIX) and scene.dimension > 2]


def moving(
    scene: Scene,
    motion: Motion,
    seconds: float = DEFAULT_SECONDS,
    fps: float = DEFAULT_FPS,
    deltas: Sequence[float] = DEFAULT_DELTAS,
    destination: Floats | None = None,
) -> list[Scene]:
    """An orbit is one whole turn, and a drag goes to `destination` and back, so both loop smoothly."""
    if reason := hindrance(motion, scene):
        raise ValueError(reason)
    count = frame_count(seconds, fps)
    shares = (np.arange(count) / count).tolist()
    if motion is Motion.ORBIT:
        view = _turnable(scene)[0]
        camera = scene.camera(view)
        azimuths = [(camera.azimuth + 360 * share) % 360 for share in shares]
        return [scene.with_camera(view, replace(camera, azimuth=azimuth)) for azimuth in azimuths]
    if motion is Motion.TOUR:
        turns = [replace(scene.turn, angles=toured(scene.turn.angles, seconds * share)) for share in shares]
        return [replace(scene, turn=turn) for turn in turns]
    if motion is Motion.DELTA:
        assert scene.construction is not None
        if len(deltas) != 2:
            raise ValueError("A sweep of δ needs two numbers: where it starts and where it ends.")
        steps = np.linspace(deltas[0], deltas[1], count).round(4).tolist()
        return [with_rings(scene, replace(scene.construction, delta=delta)) for delta in steps]
    if destination is None or destination.shape != (scene.dimension,):
        raise ValueError(f"A drag needs the {scene.dimension} coordinates of where the point goes to.")
    return [_dragged(scene, destination, np.sin(np.pi * share) ** 2) for share in shares]


def _dragged(scene: Scene, destination: Floats, share: float) -> Scene:
    negative, row = divmod(scene.selection[0], len(scene.points))
    points = scene.points.copy()
    points[row] += share * ((-destination if negative else destination) - points[row])
    return replace(scene, points=points)
