"""A camera applied to a page: from positions to the page and back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...geometry.arrays import Floats, Indices, Mask, lengths, unit
from ...geometry.sphere import from_map, to_map
from ..scene.viewpoint import Camera
from .primitives import Picture, Surface

Box = tuple[float, float, float, float]  # left, top, right, bottom

_MARGIN = 1.16  # leaves room for labels around a fitted picture
_EYE_DISTANCE = 4.5  # in radii of the picture
_NEAREST = 0.02  # share of the eye's distance within which nothing is drawn


def fitted(camera: Camera, picture: Picture) -> Camera:
    """The camera, looking the same way, with the whole picture in view."""
    distance = None if camera.distance is None else _EYE_DISTANCE * picture.radius
    return replace(camera, centre=(0.0, 0.0, 0.0), radius=_MARGIN * picture.radius, distance=distance)


def with_perspective(camera: Camera, picture: Picture, wanted: bool) -> Camera:
    return replace(camera, distance=_EYE_DISTANCE * picture.radius if wanted else None)


@dataclass(frozen=True)
class Lens:
    """Page positions are (x, y, nearness): points right and down from the top left corner.

    Nearness grows towards the eye, in the same unit. Lines and planes stay lines and planes.
    """

    camera: Camera
    surface: Surface
    width: float
    height: float

    @classmethod
    def onto(cls, picture: Picture, camera: Camera, width: float, height: float) -> "Lens":
        if camera.radius is None:
            camera = fitted(camera, picture)
        if picture.surface is not Surface.SPACE:
            camera = replace(camera, distance=None)
        return cls(camera, picture.surface, width, height)

    @property
    def spherical(self) -> bool:
        return self.surface in (Surface.GLOBE, Surface.MAP)

    @property
    def page(self) -> Box:
        return (0.0, 0.0, self.width, self.height)

    @cached_property
    def axes(self) -> Floats:
        """Rows: right, up, and towards the eye."""
        if self.surface is Surface.FLAT:
            return np.eye(3)
        azimuth, elevation = np.radians([self.camera.azimuth, self.camera.elevation])
        level = np.array([np.cos(azimuth), np.sin(azimuth), 0.0])
        zenith = np.array([0.0, 0.0, 1.0])
        up = np.cos(elevation) * zenith - np.sin(elevation) * level
        return np.array(
            [[-level[1], level[0], 0.0], up, np.cos(elevation) * level + np.sin(elevation) * zenith]
        )

    @cached_property
    def scale(self) -> float:
        """Points on the page for one unit of length at the centre."""
        room = (
            min(self.width * 1.1, self.height * 2)
            if self.surface is Surface.MAP
            else min(self.width, self.height)
        )
        return room / 2 / (self.camera.radius or 1.0)

    @cached_property
    def _middle(self) -> Floats:
        """Where on the page the centre of turning is. A sphere turns about its own, wherever it is panned."""
        shift = np.array([*self.camera.centre[:2], 0.0]) * self._stretch if self.spherical else 0.0
        return np.asarray(np.array([self.width / 2, self.height / 2, 0.0]) - shift)

    @cached_property
    def _stretch(self) -> Floats:
        return np.array([self.scale, -self.scale, self.scale])

    @cached_property
    def _stretching(self) -> Floats:
        return np.diag(self._stretch)

    @cached_property
    def _pivot(self) -> Floats:
        return np.zeros(3) if self.spherical else np.array(self.camera.centre)

    def turned(self, positions: Floats) -> Floats:
        """Positions along the camera's axes, from its centre of turning."""
        rows = positions.reshape(-1, 3)
        if not self.spherical and any(self.camera.centre):
            rows = rows - self._pivot
        return (rows @ self.axes.T).reshape(positions.shape)

    def clearance(self, turned: Floats) -> Floats:
        """Positive where a turned position is far enough in front of the eye to be drawn."""
        return (1 - _NEAREST) * (self.camera.distance or np.inf) - turned[..., 2]

    def flattened(self, turned: Floats) -> Floats:
        """From turned positions to the page."""
        if self.surface is Surface.MAP:
            turned = np.concatenate([to_map(turned), turned[..., 2:]], axis=-1)
        elif self.camera.distance is not None:
            turned = turned / np.maximum(1 - turned[..., 2:] / self.camera.distance, _NEAREST)
        # Broadcasting along a short last axis takes several times as long as this.
        page: Floats = turned @ self._stretching
        page[..., 0] += self._middle[0]
        page[..., 1] += self._middle[1]
        return page

    def project(self, positions: Floats) -> Floats:
        return self.flattened(self.turned(positions))

    def visible(self, positions: Floats, far_side: bool = False) -> Mask:
        turned = self.turned(positions)
        if self.surface is Surface.GLOBE and not far_side:
            return turned[..., 2] >= -1e-12
        return self.clearance(turned) > 0

    def walls(self, box: Box, side: float = 1.0) -> tuple[Floats, Floats]:
        """Normals and levels: an element whose vertices all have `normal @ vertex < level` misses the box.

        On a globe, `side` is 1 for the near half and −1 for the far half.
        """
        corners = np.array([self._unflattened(np.array(box[:2])), self._unflattened(np.array(box[2:]))])
        low, high = corners.min(axis=0), corners.max(axis=0)
        normals = np.array([[1.0, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0], [0, 0, side]])
        levels = np.array([*low, *-high, -1e-12])
        if self.surface is Surface.GLOBE:
            # Arcs bulge out of any cap larger than a hemisphere, so those walls become great circles.
            across = np.tile(np.clip(0.0, low, high)[::-1], 2)
            sines = np.minimum(levels[:4] / np.sqrt(np.maximum(1 - across**2, 1e-12)), 1.0)
            tilted = np.flatnonzero(sines > 0)
            normals[tilted] *= np.sqrt(1 - sines[tilted, None] ** 2)
            normals[tilted, 2] = -side * sines[tilted]
            levels[tilted] = 0.0
        else:
            normals, levels = normals[:4], levels[:4]
            normals[:, 2] = levels / (self.camera.distance or np.inf)
        normals = normals @ self.axes
        return normals, levels + normals @ self._pivot

    def _unflattened(self, spot: Floats) -> Floats:
        offset: Floats = (spot[:2] - self._middle[:2]) / self._stretch[:2]
        return offset

    def on_plane(self, spot: Floats, through: Floats) -> Floats:
        """The position under a spot of the page, on the plane through `through` that faces the eye."""
        depth = float(self.turned(through)[2])
        shrink = 1 - depth / (self.camera.distance or np.inf)
        position: Floats = np.append(self._unflattened(spot) * shrink, depth) @ self.axes + self._pivot
        return position

    def sight_line(self, spot: Floats) -> tuple[Floats, Floats]:
        """A position under the spot, and the unit vector from there towards the eye."""
        position = self.on_plane(spot, self._pivot)
        if self.camera.distance is None:
            return position, self.axes[2]
        return position, unit(self._pivot + self.camera.distance * self.axes[2] - position)

    def on_sphere(self, spot: Floats, radius: float = 1.0, far: bool = False) -> tuple[Floats, bool]:
        """The direction under the spot on a sphere about the origin, or else on its rim; and which it was."""
        if self.surface is Surface.MAP:
            offset = self._unflattened(spot)
            return from_map(offset) @ self.axes, bool(np.hypot(offset[0], 2 * offset[1]) <= 1)
        position, towards = self.sight_line(spot)
        nearest = (position - (position @ towards) * towards) / radius
        miss = float(lengths(nearest))
        if self.surface is Surface.FLAT or miss > 1:
            return unit(nearest), miss <= 1
        return nearest + (-1 if far else 1) * np.sqrt(1 - miss * miss) * towards, True

    def panned(self, shift: Floats) -> Camera:
        """The camera under which the picture has moved by `shift` on the page."""
        offset = np.append(shift / self._stretch[:2], 0.0)
        x, y, z = np.array(self.camera.centre) - (offset if self.spherical else offset @ self.axes)
        return replace(self.camera, centre=(float(x), float(y), float(z)))

    def orbited(self, degrees: Floats) -> Camera:
        """The camera under which the picture has turned to the right and downwards."""
        azimuth = (self.camera.azimuth - degrees[0] + 180) % 360 - 180
        elevation = np.clip(self.camera.elevation + degrees[1], -90, 90)
        return replace(self.camera, azimuth=float(azimuth), elevation=float(elevation))

    def zoomed(self, factor: float, spot: Floats, picture: Picture) -> Camera:
        """The camera that magnifies by `factor`, leaving what is under the spot in place."""
        before = self.camera.radius or 1.0
        deepest = 1e-3 if self.spherical else 1e-9
        radius = float(
            np.clip(before / factor, min(before, picture.radius * deepest), max(before, picture.radius * 1e3))
        )
        closer = replace(self, camera=replace(self.camera, radius=radius))
        return closer.panned((spot - (self.width / 2, self.height / 2)) * (1 - before / radius))


def node_at(picture: Picture, lens: Lens, spot: Floats, reach: float) -> int | None:
    """The nearest visible node within `reach` of the spot; of two drawn on one another, the one in front."""
    page = lens.project(picture.nodes)
    distances = np.hypot(page[:, 0] - spot[0], page[:, 1] - spot[1])
    near = np.flatnonzero(distances <= reach)
    near = near[lens.visible(picture.nodes[near], picture.far_side)]
    if not len(near):
        return None
    near = near[distances[near] <= distances[near].min() + reach / 8]
    return int(near[np.lexsort((distances[near], -page[near, 2]))[0]])


def nodes_within(picture: Picture, lens: Lens, corner: Floats, opposite: Floats) -> Indices:
    page = lens.project(picture.nodes)[:, :2]
    inside = ((page >= np.minimum(corner, opposite)) & (page <= np.maximum(corner, opposite))).all(axis=1)
    return np.flatnonzero(inside & lens.visible(picture.nodes, picture.far_side))
