"""The scenes on the way from one step of a lesson to another."""

from dataclasses import replace

import numpy as np

from ....geometry.projections import wrapped
from ..document import Scene
from ..viewpoint import Camera, View


def between(start: Scene, end: Scene, share: float) -> Scene:
    """`end`, with whatever the two have in common a share of the way from where `start` has it."""
    if start.dimension != end.dimension or share >= 1:
        return end
    shared = [view for view in end.views if view in start.views]
    cameras = {view: _camera(start.camera(view), end.camera(view), share) for view in shared}
    scene = replace(end, cameras=end.cameras | cameras)
    if View.SPHERE in shared:
        scene = replace(scene, cones_to_sphere=_mixed(start.cones_to_sphere, end.cones_to_sphere, share))
    if start.turn.axes == end.turn.axes:
        angles = _turned(start.turn.angles, end.turn.angles, share)
        scene = replace(scene, turn=replace(end.turn, angles=angles))
    if start.points.shape != end.points.shape or np.array_equal(start.points, end.points):
        return scene
    if start.construction and end.construction:
        delta = _mixed(start.construction.delta, end.construction.delta, share)
        scene = replace(scene, construction=replace(end.construction, delta=delta))
    # A proof's drawings belong to the points that it is about, so they wait for them to arrive.
    stage = end.stage and replace(end.stage, drawings=())
    return replace(scene, points=start.points + share * (end.points - start.points), stage=stage)


def _mixed(start: float, end: float, share: float) -> float:
    return start + share * (end - start)


def _turned(start: tuple[float, ...], end: tuple[float, ...], share: float) -> tuple[float, ...]:
    """Each angle the short way round."""
    return wrapped(np.add(start, share * np.array(wrapped(np.subtract(end, start)))))


def _camera(start: Camera, end: Camera, share: float) -> Camera:
    if start.radius is None or end.radius is None:
        return end
    x, y, z = (_mixed(*pair, share) for pair in zip(start.centre, end.centre, strict=True))
    return replace(
        end,
        azimuth=_turned((start.azimuth,), (end.azimuth,), share)[0],
        elevation=_mixed(start.elevation, end.elevation, share),
        centre=(x, y, z),
        radius=start.radius ** (1 - share) * end.radius**share,
    )
