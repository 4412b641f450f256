"""The few things that a picture is made of. The screen and every file format can draw them all.

Positions are (…, 3) arrays, colours are (elements, 4) RGBA in 0 … 1, and sizes are in printer's points.
"""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...geometry.arrays import Floats, Indices
from ...geometry.polygons import Polygons, clipped_segments
from .theme import Theme

_Value = TypeVar("_Value", bound=np.generic)

DASH = 3.0  # the length of a dash
DASH_GAP = 2.0
MARKER_OUTLINE = 0.2  # of a hollow marker's size
MARKER_RIM = 0.09  # of its size: the background that sets a marker off from the lines that meet it
RING_WIDTH = 0.9


class Surface(Enum):
    """Where a picture's positions lie, which decides what hides what."""

    FLAT = auto()  # in the plane z = 0; later items cover earlier ones
    SPACE = auto()  # anywhere; nearer things cover farther ones
    GLOBE = auto()  # on the unit sphere, with great-circle sides; later items cover earlier ones
    MAP = auto()  # as GLOBE, but the whole sphere is unrolled


@dataclass(frozen=True, eq=False, kw_only=True)
class _Batch:
    """Many elements of one kind. A single colour stands for all of them."""

    colours: Floats
    fog: float = 0.0  # in space: how far the farthest elements fade into the background

    def __post_init__(self) -> None:
        if self.colours.ndim == 1:
            object.__setattr__(self, "colours", np.broadcast_to(self.colours, (len(self), 4)))

    def __len__(self) -> int:
        raise NotImplementedError

    @property
    def one_colour(self) -> bool:
        return len(self.colours) > 0 and self.colours.strides[0] == 0

    def colours_of(self, chosen: Indices) -> Floats:
        return self.colours[0] if self.one_colour else self.colours.take(chosen, axis=0)


@dataclass(frozen=True, eq=False)
class Markers(_Batch):
    """Discs of diameter `size`. A hollow one is filled with the background; a ring is not filled."""

    vertices: Floats
    size: float
    hollow: bool = False
    ring: bool = False

    def __len__(self) -> int:
        return len(self.vertices)

    def take(self, chosen: Indices) -> Self:
        return replace(self, colours=self.colours_of(chosen), vertices=self.vertices.take(chosen, axis=0))

    def with_vertices(self, vertices: Floats) -> Self:
        return replace(self, vertices=vertices)

    def reduced(self, operation: np.ufunc, values: NDArray[_Value]) -> NDArray[_Value]:
        """One result an element, from one value a vertex."""
        return values

    def clipped(self, heights: Floats) -> Self:
        """The part where `heights`, an affine function given at the vertices, is positive."""
        return self.take(np.flatnonzero(heights > 0))


@dataclass(frozen=True, eq=False)
class Segments(_Batch):
    """Lines from `ends[:, 0]` to `ends[:, 1]`, with arrowheads of length `head` that stop `gap` short."""

    ends: Floats
    width: float
    dashed: bool = False
    head: float = 0.0
    gap: float = 0.0
    tapered: bool = False  # narrows to a point: on the page, this is what an arrowhead has become
    backdrop: bool = False  # in space: painted before all else, and hiding nothing

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def vertices(self) -> Floats:
        return self.ends.reshape(-1, 3)

    def take(self, chosen: Indices) -> Self:
        return self.as_pieces(self.ends.take(chosen, axis=0), chosen)

    def as_pieces(self, ends: Floats, owners: Indices) -> Self:
        return replace(self, colours=self.colours_of(owners), ends=ends)

    def with_vertices(self, vertices: Floats) -> Self:
        return replace(self, ends=vertices.reshape(-1, 2, 3))

    def reduced(self, operation: np.ufunc, values: NDArray[_Value]) -> NDArray[_Value]:
        result: NDArray[_Value] = operation(values[0::2], values[1::2])
        return result

    def clipped(self, heights: Floats) -> Self:
        return self.as_pieces(*clipped_segments(self.ends, heights.reshape(-1, 2)))


@dataclass(frozen=True, eq=False)
class Faces(_Batch):
    """Filled convex polygons, with no outline."""

    polygons: Polygons

    @staticmethod
    def joined(batches: "list[Faces]") -> "Faces":
        if len(batches) == 1:
            return batches[0]
        colours = np.concatenate([batch.colours for batch in batches])
        return Faces(Polygons.joined([batch.polygons for batch in batches]), colours=colours)

    def __len__(self) -> int:
        return len(self.polygons)

    @property
    def vertices(self) -> Floats:
        return self.polygons.vertices

    def take(self, chosen: Indices) -> Self:
        return self.as_pieces(self.polygons.take(chosen), chosen)

    def as_pieces(self, polygons: Polygons, owners: Indices) -> Self:
        return replace(self, colours=self.colours_of(owners), polygons=polygons)

    def with_vertices(self, vertices: Floats) -> Self:
        return replace(self, polygons=self.polygons.with_vertices(vertices))

    def reduced(self, operation: np.ufunc, values: NDArray[_Value]) -> NDArray[_Value]:
        return self.polygons.reduced(operation, values)

    def clipped(self, heights: Floats) -> Self:
        return self.as_pieces(*self.polygons.clipped(heights))


Item = Markers | Segments | Faces


@dataclass(frozen=True, eq=False)
class Label:
    """Text, with maths between dollar signs, drawn over everything else."""

    text: str
    position: Floats
    colour: Floats
    size: float
    clearance: float = 0.0  # from the position to the nearest side of the text
    side: tuple[float, float] | None = None  # the direction, right and up; None finds a free side
    essential: bool = False  # drawn even where there is no free side
    offset: tuple[float, float] | None = None  # to the middle of the text, right and up, where set by hand
    owner: tuple[int, str] | None = None  # the row that it names, and its key among that row's offsets


@dataclass(frozen=True)
class Guides:
    """Axes and a grid, whose extent and spacing follow the camera."""

    axes: bool
    grid: bool
    line_width: float
    font_size: float


class Legend(str):
    """A note that only says how to read a picture. A figure leaves it to the author's caption."""


@dataclass(frozen=True, eq=False)
class Picture:
    """One view of a scene, for any camera."""

    surface: Surface
    theme: Theme
    items: tuple[Item, ...] = ()
    labels: tuple[Label, ...] = ()  # in order of importance
    radius: float = 1.0  # of a ball about the origin that holds what matters
    guides: Guides | None = None
    far_side: bool = False  # whether the far side of a globe shows through
    nodes: Floats = field(default_factory=lambda: np.empty((0, 3)))  # where X, or all of X±, is drawn
    has_edges: bool = False  # whether the graph is drawn between the nodes
    notes: tuple[str, ...] = ()  # what the reader must know about this picture

    @property
    def fog_radius(self) -> float:
        """The radius in coarse steps, so that the fog holds still while the outermost point moves."""
        return float(2 ** (np.round(4 * np.log2(self.radius)) / 4))


def in_space(points: Floats) -> Floats:
    """Points of the plane or of space, with three coordinates."""
    if points.shape[-1] == 3:
        return points
    return np.concatenate([points, np.zeros((*points.shape[:-1], 1))], axis=-1)
