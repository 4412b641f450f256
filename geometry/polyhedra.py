"""One convex polygon or polyhedron, cut down by half-spaces."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats
from .polygons import Polygons

# A vertex this close to a plane, relative to the size of the numbers involved, is on it.
_ON_PLANE = 1e-13

_SQUARE = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
_CUBE = np.column_stack([np.tile(_SQUARE, (2, 1)), np.repeat([-1.0, 1], 4)])
_CUBE_FACES = [[3, 2, 1, 0], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]]


@dataclass(frozen=True, eq=False)
class Convex:
    """A polygon has one face. A solid has several, anticlockwise from outside. With none it is empty."""

    vertices: Floats
    faces: list[list[int]]

    @classmethod
    def cube(cls, dimension: int, bound: float) -> "Convex":
        return cls.polygon(bound * _SQUARE) if dimension == 2 else cls(bound * _CUBE, _CUBE_FACES)

    @classmethod
    def polygon(cls, corners: Floats) -> "Convex":
        return cls(corners, [list(range(len(corners)))])

    @cached_property
    def reach(self) -> float:
        """The largest coordinate, in size."""
        return float(np.abs(self.vertices).max(initial=0.0))

    def polygons(self) -> Polygons:
        corners = np.array([corner for face in self.faces for corner in face], dtype=np.intp)
        return Polygons.packed(self.vertices[corners], np.array([len(f) for f in self.faces], dtype=np.intp))

    def excess(self, normals: Floats, limits: Floats) -> Floats:
        """How far the shape reaches past each plane normal · x = limit, less what rounding explains."""
        furthest: Floats = (self.vertices @ normals.T).max(axis=0, initial=-np.inf)
        return furthest - limits - self._slack(normals)

    def _slack(self, normals: Floats) -> Floats:
        slack: Floats = np.abs(normals) @ np.full(normals.shape[-1], _ON_PLANE * self.reach)
        return slack

    def within(self, normals: Floats, limits: Floats) -> "Convex":
        """The part where normals @ x ≤ limits; empty if that part is thinner than the shape's dimension."""
        shape = self
        while shape.faces:
            excess = shape.excess(normals, limits)
            (cutting,) = (excess > 0).nonzero()
            if not cutting.size:
                break
            # The deepest cut first: it leaves most of the others with nothing to do.
            deepest = excess.argmax()
            shape = shape._cut(normals[deepest], limits[deepest])
            cutting = cutting[cutting != deepest]
            normals, limits = normals.take(cutting, axis=0), limits[cutting]
        return shape

    def _cut(self, normal: Floats, limit: float) -> "Convex":
        slack = float(self._slack(normal))
        heights = [h if abs(h) > slack else 0.0 for h in (self.vertices @ normal - limit).tolist()]
        if min(heights) >= 0:
            return Convex(self.vertices[:0], [])
        old = self.vertices.tolist()
        kept = {corner: new for new, corner in enumerate(c for c, h in enumerate(heights) if h <= 0)}
        vertices = [old[corner] for corner in kept]
        crossings: dict[tuple[int, int], int] = {}

        def crossing(inner: int, outer: int) -> int:
            if heights[inner] == 0:
                return kept[inner]
            if (inner, outer) not in crossings:
                share = heights[inner] / (heights[inner] - heights[outer])
                crossings[inner, outer] = len(vertices)
                vertices.append([a + share * (b - a) for a, b in zip(old[inner], old[outer], strict=True)])
            return crossings[inner, outer]

        faces: list[list[int]] = []
        rim: dict[int, int] = {}
        for face in self.faces:
            path, exits, entries = [], [], []
            for tail, head in zip(face, face[1:] + face[:1], strict=True):
                if tail in kept:
                    path.append(kept[tail])
                    if head not in kept:
                        exits.append(crossing(tail, head))
                        path.append(exits[-1])
                elif head in kept:
                    entries.append(crossing(head, tail))
                    path.append(entries[-1])
            rim.update((entry, left) for entry, left in zip(entries, exits, strict=True) if entry != left)
            if len(path := list(dict.fromkeys(path))) >= 3:
                faces.append(path)
        while rim and len(self.faces) > 1:
            lid = [next(iter(rim))]
            while (following := rim.pop(lid[-1])) in rim:
                lid.append(following)
            if len(lid) >= 3:
                faces.append(lid)
        return Convex(np.array(vertices), faces)
