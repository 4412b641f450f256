"""How a scene is looked at: its views, their cameras, and the turn that takes it down to three dimensions."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import numpy as np
from msgspec import Meta

from ...geometry.arrays import Floats, lengths
from ...geometry.projections import PLANES, rotation

Coordinate = Annotated[float, Meta(ge=-1e210, le=1e210)]
Extent = Annotated[float, Meta(ge=1e-290, le=1e210)]
Degrees = Annotated[float, Meta(ge=-360, le=360)]
Vector = tuple[Coordinate, Coordinate, Coordinate]


class View(StrEnum):
    SPACE = "space"
    SPHERE = "sphere"
    PROJECTION = "projection"
    MOTION = "motion"
    GRAPH = "graph"
    MATRIX = "matrix"
    CLUSTERS = "clusters"


def views_for(dimension: int, trajectories: bool = False) -> tuple[View, ...]:
    """The views that can show such points, the main one first."""
    geometric = (View.SPACE, View.SPHERE) if dimension in (2, 3) else (View.PROJECTION,) * (dimension > 3)
    return (*geometric, *[View.MOTION] * trajectories, View.GRAPH, View.MATRIX, View.CLUSTERS)


@dataclass(frozen=True)
class Camera:
    """Looks at `centre` with z up. Flat pictures use only `centre` and `radius`."""

    azimuth: Degrees = 32.0
    elevation: Annotated[float, Meta(ge=-90, le=90)] = 20.0
    centre: Vector = (0.0, 0.0, 0.0)
    radius: Extent | None = None  # of the ball that just fits the view; None fits the picture
    distance: Extent | None = None  # from the eye to the centre; None is orthographic


@dataclass(frozen=True)
class Turn:
    """Four orthonormal axes (by default the first four), turned in the planes 12, 13, 14, 23, 24 and 34."""

    angles: tuple[Degrees, ...] = (0.0,) * len(PLANES)
    axes: tuple[tuple[Annotated[float, Meta(ge=-1.001, le=1.001)], ...], ...] = ()

    def __post_init__(self) -> None:
        if len(self.angles) != len(PLANES):
            raise ValueError("a turn needs six angles")
        if self.axes and not (
            [len(axis) for axis in self.axes] == [len(self.axes[0])] * 4
            and np.allclose(np.inner(self.axes, self.axes), np.eye(4), atol=1e-9, rtol=0)
        ):
            raise ValueError("a turn needs four orthonormal axes")

    def fits(self, dimension: int) -> bool:
        return not self.axes or len(self.axes[0]) == dimension

    def frame(self, dimension: int) -> Floats:
        return rotation(self.angles) @ (np.array(self.axes) if self.axes else np.eye(4, dimension))


def turn_onto(axes: Floats) -> Turn:
    return Turn(axes=tuple(map(tuple, axes.tolist())))


def centred(points: Floats) -> tuple[Floats, float]:
    """The points about their mean, shrunk into the unit ball by a factor that a small edit seldom changes."""
    offsets = points - (points.mean(axis=0) if len(points) else 0.0)
    scale = float(2 ** (np.ceil(8 * np.log2(lengths(offsets).max(initial=0.0) or 1.0)) / 8))
    return offsets / scale, scale
