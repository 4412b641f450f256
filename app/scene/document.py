"""The scene: everything that a file holds and that undo restores."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, Self

import numpy as np
from msgspec import Meta

from ...geometry.arrays import Floats, Indices, lengths
from .style import Layer, Style

# Drawing multiplies and squares coordinates, so it needs room that the solver does not.
LARGEST_COORDINATE = 1e200

Coordinate = Annotated[float, Meta(ge=-1e210, le=1e210)]
Extent = Annotated[float, Meta(gt=0, le=1e210)]
Degrees = Annotated[float, Meta(ge=-360, le=360)]
Vector = tuple[Coordinate, Coordinate, Coordinate]


class View(StrEnum):
    SPACE = "space"
    SPHERE = "sphere"
    PROJECTION = "projection"
    GRAPH = "graph"
    MATRIX = "matrix"


def views_for(dimension: int) -> tuple[View, ...]:
    """The views that can show points of this dimension, the main one first."""
    geometric = (View.SPACE, View.SPHERE) if dimension in (2, 3) else (View.PROJECTION,) * (dimension > 3)
    return (*geometric, View.GRAPH, View.MATRIX)


@dataclass(frozen=True)
class Camera:
    """Looks at `centre` with z up. Flat pictures use only `centre` and `radius`."""

    azimuth: Degrees = 32.0
    elevation: Annotated[float, Meta(ge=-90, le=90)] = 20.0
    centre: Vector = (0.0, 0.0, 0.0)
    radius: Extent | None = None  # of the ball that just fits the view; None fits the picture
    distance: Extent | None = None  # from the eye to the centre; None is orthographic


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    title: str = ""
    description: str = ""
    dimension: Annotated[int, Meta(ge=1, le=1_000_000)]
    style: Style = field(default_factory=Style)
    views: tuple[View, ...] = ()
    cameras: dict[View, Camera] = field(default_factory=dict)
    selection: tuple[int, ...] = ()  # indices into X±
    hole: Vector | None = None  # a direction inside the selected residual hole
    cones_to_sphere: Annotated[float, Meta(ge=0, le=1)] = 1.0  # the sphere view: 0 shows cones, 1 triangles
    points: Floats
    layout: Floats | None = None  # where the graph view puts each point

    def __post_init__(self) -> None:
        if not self.points.size:
            object.__setattr__(self, "points", np.empty((0, self.dimension)))
        count = len(self.points)
        if self.points.shape != (count, self.dimension):
            raise ValueError(f"the points must each have {self.dimension} coordinates")
        if not np.abs(self.points).max(initial=0.0) <= LARGEST_COORDINATE:
            raise ValueError(f"coordinates must be numbers no larger than {LARGEST_COORDINATE:g}")
        if self.selection and not 0 <= min(self.selection) <= max(self.selection) < 2 * count:
            raise ValueError("the selection names a point that does not exist")
        if self.layout is not None and not (
            self.layout.shape == (count, 2) and np.abs(self.layout).max() < 1e6
        ):
            raise ValueError("the layout must have two numbers, each below a million, for each point")
        possible = views_for(self.dimension)
        shown = tuple(view for view in possible if view in self.views)
        object.__setattr__(self, "views", shown or possible[:1])
        self.points.flags.writeable = False

    @classmethod
    def of(cls, points: Floats, title: str = "") -> Self:
        """A scene with the usual style around an (n, d) array, which may have no rows."""
        count, dimension = points.shape
        layers = Style().layers | ({Layer.GRID} if dimension == 2 else set())
        if count <= 200:
            layers |= {Layer.POLYTOPE}
        return cls(
            title=title,
            dimension=dimension,
            points=np.array(points, dtype=np.float64),
            style=Style(layers=layers),
            views=views_for(dimension)[:2],
        )

    def shows(self, layer: Layer) -> bool:
        return layer in self.style.layers

    def camera(self, view: View) -> Camera:
        return self.cameras.get(view, Camera())

    def with_camera(self, view: View, camera: Camera) -> Self:
        """The space and sphere views always look the same way, so that one can be read against the other."""
        cameras = {**self.cameras, view: camera}
        linked = (View.SPACE, View.SPHERE)
        for other in linked if view in linked else ():
            looking = cameras.get(other, Camera())
            cameras[other] = replace(looking, azimuth=camera.azimuth, elevation=camera.elevation)
        return replace(self, cameras=cameras)

    def with_layer(self, layer: Layer, shown: bool) -> Self:
        layers = self.style.layers | {layer} if shown else self.style.layers - {layer}
        return replace(self, style=replace(self.style, layers=layers))

    def selected_rows(self) -> Indices:
        """The rows of `points` that are selected, as themselves or as their negatives."""
        return np.unique(np.array(self.selection, dtype=np.intp) % max(1, len(self.points)))

    def signed_point(self, index: int) -> Floats:
        """The point of X± with this index."""
        negative, row = divmod(index, len(self.points))
        point: Floats = self.points[row]
        return -point if negative else point

    def typical_length(self) -> float:
        sizes = lengths(self.points)
        return float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0
