"""Many convex polygons or segments at once, and cutting them by a plane."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Indices, Mask

_Value = TypeVar("_Value", bound=np.generic)


def ranks_within(sizes: Indices) -> Indices:
    """0 … size − 1 for each size in turn."""
    ends = sizes.cumsum()
    ranks: Indices = np.arange(ends[-1] if len(ends) else 0) - (ends - sizes).repeat(sizes)
    return ranks


@dataclass(frozen=True, eq=False)
class Polygons:
    """Polygon k has the corners `vertices[offsets[k]:offsets[k + 1]]`, in order; at least three."""

    vertices: Floats
    offsets: Indices

    @classmethod
    def packed(cls, vertices: Floats, sizes: Indices) -> Self:
        return cls(vertices, np.concatenate([[0], np.cumsum(sizes)]).astype(np.intp))

    @classmethod
    def stacked(cls, corners: Floats) -> Self:
        """From a (polygons, corners, d) array."""
        count, size, dimension = corners.shape
        return cls(corners.reshape(-1, dimension), np.arange(count + 1) * size)

    @classmethod
    def joined(cls, parts: Sequence["Polygons"]) -> Self:
        vertices = np.concatenate([part.vertices for part in parts])
        return cls.packed(vertices, np.concatenate([part.sizes for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sizes(self) -> Indices:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def owners(self) -> Indices:
        """The polygon that each vertex belongs to."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def successors(self) -> Indices:
        """The next vertex around each vertex's polygon."""
        following = np.arange(1, len(self.vertices) + 1)
        following[self.offsets[1:] - 1] = self.offsets[:-1]
        return following

    def with_vertices(self, vertices: Floats) -> "Polygons":
        return Polygons(vertices, self.offsets)

    def take(self, chosen: Indices) -> "Polygons":
        sizes = self.sizes[chosen]
        rows = np.repeat(self.offsets[chosen], sizes) + ranks_within(sizes)
        return Polygons.packed(self.vertices.take(rows, axis=0), sizes)

    def sides(self) -> Floats:
        """The side that starts at each vertex, as a (vertices, 2, d) array."""
        return np.stack([self.vertices, self.vertices.take(self.successors, axis=0)], axis=1)

    def reduced(self, operation: np.ufunc, values: NDArray[_Value]) -> NDArray[_Value]:
        """One result a polygon, from one value a vertex."""
        result: NDArray[_Value] = operation.reduceat(values, self.offsets[:-1], axis=0)
        return result

    def centres(self) -> Floats:
        return self.reduced(np.add, self.vertices) / self.sizes[:, None]

    def normals(self) -> Floats:
        """In 3D: normals twice as long as the polygons' areas, by the right-hand rule."""
        spokes = self.vertices - self.vertices[self.offsets[self.owners]]
        return self.reduced(np.add, np.cross(spokes, spokes[self.successors]))

    def triangles(self) -> tuple[Floats, Indices]:
        """A (triangles, 3, d) array that tiles the polygons, and the polygon that each came from."""
        if len(self.vertices) == 3 * len(self):
            return self.vertices.reshape(len(self), 3, self.vertices.shape[1]), np.arange(len(self))
        owners = np.repeat(np.arange(len(self)), self.sizes - 2)
        first = self.offsets[owners]
        second = first + 1 + ranks_within(self.sizes - 2)
        return self.vertices.take(np.stack([first, second, second + 1], axis=1), axis=0), owners

    def clipped(self, heights: Floats) -> tuple["Polygons", Indices]:
        """The parts where `heights`, an affine function given at the vertices, is positive; and whose."""
        above = heights > 0
        if above.all():
            return self, np.arange(len(self))
        crosses = above != above[self.successors]
        before = np.flatnonzero(crosses)
        after = self.successors[before]
        emitted = above.astype(np.intp) + crosses
        vertices = np.repeat(self.vertices, emitted, axis=0)
        vertices[np.cumsum(emitted)[before] - 1] = _zero_crossings(
            self.vertices, heights, before, after, above
        )
        sizes = np.add.reduceat(emitted, self.offsets[:-1])
        kept = np.flatnonzero(sizes)
        return Polygons.packed(vertices, sizes[kept]), kept


def clipped_segments(ends: Floats, heights: Floats) -> tuple[Floats, Indices]:
    """As `Polygons.clipped`, for a (segments, 2, d) array with (segments, 2) heights."""
    kept = np.flatnonzero((heights[:, 0] > 0) | (heights[:, 1] > 0))
    vertices = ends.take(kept, axis=0).reshape(-1, ends.shape[2])
    heights = heights.take(kept, axis=0).ravel()
    above = heights > 0
    below = np.flatnonzero(~above)
    vertices[below] = _zero_crossings(vertices, heights, below, below ^ 1, above)
    return vertices.reshape(-1, 2, ends.shape[2]), kept


def _zero_crossings(
    vertices: Floats, heights: Floats, first: Indices, second: Indices, above: Mask
) -> Floats:
    # Starting from the end above makes two polygons that share a side agree to the last bit.
    inner, outer = np.where(above[first], first, second), np.where(above[first], second, first)
    share = heights[inner] / (heights[inner] - heights[outer])
    return vertices[inner] + share[:, None] * (vertices[outer] - vertices[inner])
