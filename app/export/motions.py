"""The scenes of an animation, one for each frame."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from ...geometry.arrays import Floats, lengths
from ...geometry.projections import toured
from ..scene.document import Scene
from ..scene.edits import moved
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
    PLAY = "play"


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
    if motion is Motion.PLAY and View.MOTION not in scene.views:
        return "Playing needs the motion view of trajectories."
    return None


def _turnable(scene: Scene) -> list[View]:
    solid = (View.SPACE, View.SPHERE, View.PROJECTION) if scene.dimension > 2 else ()
    return [view for view in scene.views if view in solid]


def moving(
    scene: Scene,
    motion: Motion,
    seconds: float = DEFAULT_SECONDS,
    fps: float = DEFAULT_FPS,
    deltas: Sequence[float] = DEFAULT_DELTAS,
    stops: Floats | None = None,
) -> list[Scene]:
    """An orbit is one whole turn, and a drag goes through `stops` and back, so both loop smoothly."""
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
    if motion is Motion.PLAY:
        return [replace(scene, moment=frame * (scene.dimension // 2) // count) for frame in range(count)]
    if motion is Motion.DELTA:
        assert scene.construction is not None
        if len(deltas) != 2:
            raise ValueError("A sweep of δ needs two numbers: where it starts and where it ends.")
        steps = np.linspace(deltas[0], deltas[1], count).round(4).tolist()
        return [with_rings(scene, replace(scene.construction, delta=delta)) for delta in steps]
    if stops is None or not stops.size or stops.size % scene.dimension:
        raise ValueError(
            f"A drag needs the {scene.dimension} coordinates of each place that the point goes to."
        )
    return _dragged(scene, stops.reshape(-1, scene.dimension), np.array(shares))


def _dragged(scene: Scene, stops: Floats, shares: Floats) -> list[Scene]:
    negative, row = divmod(scene.selection[0], len(scene.points))
    start = scene.points[row]
    route = np.vstack([start, -stops if negative else stops, start])
    travelled = np.append(0.0, np.cumsum(lengths(np.diff(route, axis=0))))
    # The point comes to rest wherever it turns back.
    rests = 2 * np.pi * (2 if len(stops) == 1 else 1)
    along = travelled[-1] * (shares - np.sin(rests * shares) / rests)
    positions = np.column_stack([np.interp(along, travelled, axis) for axis in route.T])
    return [moved(scene, np.array([row]), position) for position in positions]
