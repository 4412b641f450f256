"""Where points go when they are dragged, nudged or placed in a view."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ...geometry.arrays import Floats, Indices, lengths, unit
from ...geometry.projections import lifted
from ...geometry.sphere import turned_with
from ..scene import edits
from ..scene.document import LARGEST_COORDINATE, Scene
from ..scene.style import Layer
from ..scene.viewpoint import View, centred
from .guides import grid_step
from .lens import Lens
from .primitives import Picture, in_space

FIXED_VIEWS = (View.MOTION, View.MATRIX, View.CLUSTERS)  # whose points can be selected, but not moved

_END_ON = 0.02  # the sine of the least angle at which a line can be dragged along


class Constraint(StrEnum):
    PLANE = "plane"
    RAY = "ray"
    SPHERE = "sphere"
    X = "x"
    Y = "y"
    Z = "z"


@dataclass(frozen=True)
class Handling:
    constraint: Constraint = Constraint.PLANE
    snap_to_grid: bool = False
    snap_to_unit_length: bool = False
    turning_planes: tuple[int, int] | None = (
        None  # what dragging a projection's background turns, if not the camera
    )


@dataclass(frozen=True, eq=False)
class Grip:
    """A hold on one node of a view, which takes the other selected points with it."""

    scene: Scene
    view: View
    picture: Picture
    node: int
    handling: Handling

    def pulled_to(self, lens: Lens, spot: Floats) -> Scene:
        """The scene with the node under the spot, as nearly as its constraint allows."""
        scene, start = self.scene, self.picture.nodes[self.node]
        rows, signs = self._held()
        if self.view is View.GRAPH:
            assert scene.layout is not None
            layout = scene.layout.copy()
            layout[rows] += (lens.on_plane(spot, start) - start)[:2]
            return replace(scene, layout=np.clip(layout, -1e5, 1e5))
        if self.view is View.PROJECTION and scene.form.affine:
            nodes = self.picture.nodes[rows]
            shifts = _unprojected(scene, self._carried(nodes, start, lens, spot) - nodes)
            held = (scene.points[rows] + shifts) * signs
        elif self.view is View.PROJECTION:
            nodes = self.picture.nodes[rows + len(scene.points) * (signs[:, 0] < 0)]
            held = _lifted(scene, scene.points[rows] * signs, self._carried(nodes, start, lens, spot))
        else:
            point = in_space(scene.signed_point(self.node))
            held = self._carried(in_space(scene.points[rows] * signs), point, lens, spot)[
                :, : scene.dimension
            ]
        if self.handling.snap_to_unit_length and self.view is not View.SPHERE:
            held = unit(held)
        return edits.moved(scene, rows, np.clip(held * signs, -LARGEST_COORDINATE, LARGEST_COORDINATE))

    def _carried(self, held: Floats, point: Floats, lens: Lens, spot: Floats) -> Floats:
        """The held positions, moved as `point` must be."""
        constraint = Constraint.SPHERE if self.view is View.SPHERE else self.handling.constraint
        if constraint in (Constraint.SPHERE, Constraint.RAY) and not point.any():
            return held
        if constraint is Constraint.RAY:
            return np.asarray(held * (1 + _travel(lens, spot, point, unit(point)) / lengths(point)))
        if constraint is Constraint.SPHERE:
            start = self.picture.nodes[self.node]
            facing = unit(start) @ lens.sight_line(lens.project(start))[1]
            direction = lens.on_sphere(spot, float(lengths(start)), far=bool(facing < -1e-9))[0]
            return turned_with(held, unit(point), direction) if direction.any() else held
        if constraint is Constraint.PLANE:
            free, target = np.ones(3, dtype=bool), lens.on_plane(spot, point)
        else:
            axis = np.eye(3)["xyz".index(constraint)]
            free, target = axis > 0, point + axis * _travel(lens, spot, point, axis)
        return np.where(free, held - point + _on_grid(target, lens, self.handling), held)

    def nudged(self, lens: Lens, shift: Floats) -> Scene:
        """The scene with the node moved a little, in the direction of `shift` on the page."""
        start = lens.project(self.picture.nodes[self.node])[:2]
        if self.handling.snap_to_grid and self.view is View.SPACE:
            shift = unit(shift) * grid_step(lens) * lens.scale
        return self.pulled_to(lens, start + shift)

    def _held(self) -> tuple[Indices, Floats]:
        """The rows that move, and the sign with which each is held."""
        count = len(self.scene.points)
        held = np.array([self.node, *self.scene.selection]) % len(self.picture.nodes)
        rows, first = np.unique(held % count, return_index=True)
        return rows, np.where(held[first] < count, 1.0, -1.0)[:, None]


def placed_at(scene: Scene, view: View, lens: Lens, spot: Floats, handling: Handling) -> Floats | None:
    """The point that a click adds, if any. In 3D it lies on the sphere of the points' typical length."""
    length = scene.typical_length()
    if view is View.SPHERE:
        direction, inside = lens.on_sphere(spot)
        if not direction.any() or not (inside or scene.dimension == 2):
            return None
        position = direction * (1.0 if handling.snap_to_unit_length else length)
    elif view is View.SPACE:
        direction, inside = lens.on_sphere(spot, length)
        on_ball = inside and scene.dimension == 3
        position = _on_grid(
            direction * length if on_ball else lens.on_plane(spot, np.zeros(3)), lens, handling
        )
        position = unit(position) if handling.snap_to_unit_length else position
    elif view is View.PROJECTION:
        position = lens.on_plane(spot, np.zeros(3))
        if scene.form.affine:
            mean: Floats = scene.points.sum(axis=0) / max(1, len(scene.points))
            return mean + _unprojected(scene, position)
        if lengths(position) > 1 and not scene.shows(Layer.STEREOGRAPHIC):
            return None
        dropped = scene.turn.frame(scene.dimension)[3:] * (1.0 if handling.snap_to_unit_length else length)
        return np.asarray(_lifted(scene, dropped, position[None])[0])
    else:
        return None
    return position[: scene.dimension]


def _lifted(scene: Scene, points: Floats, positions: Floats) -> Floats:
    return lifted(points, scene.turn.frame(scene.dimension), positions, scene.shows(Layer.STEREOGRAPHIC))


def _unprojected(scene: Scene, shifts: Floats) -> Floats:
    """What shifts in the projection of an affine scene are among its points."""
    return shifts @ scene.turn.frame(scene.dimension)[:3] * centred(scene.points)[1]


def _on_grid(position: Floats, lens: Lens, handling: Handling) -> Floats:
    if not handling.snap_to_grid:
        return position
    step = grid_step(lens)
    # Through text, so that three steps of 0.1 are the 0.3 that a person would type.
    return np.array([float(f"{value:.14g}") for value in np.round(position / step) * step])


def _travel(lens: Lens, spot: Floats, start: Floats, direction: Floats) -> float:
    """How far along a line its closest approach to the line of sight is; 0 for a line seen end on."""
    position, towards = lens.sight_line(spot)
    across = direction - (direction @ towards) * towards
    return float((position - start) @ across / (across @ across)) if across @ across > _END_ON**2 else 0.0
