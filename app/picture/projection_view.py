"""Points of four or more dimensions: their neighbourhood simplices on the unit sphere, projected to three."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from ...geometry.arrays import Floats, Indices, lengths, unit, with_negatives
from ...geometry.polygons import Polygons
from ...geometry.polytope import convex_hull
from ...geometry.projections import FARTHEST, projected
from ...geometry.rows import Rows, opposite
from ...geometry.sphere import arc_chords, refined_triangles
from ...solver.cones import neighbour_rows
from ...solver.solution import Solution
from ..scene.style import Layer
from ..scene.viewpoint import View, centred
from .primitives import Picture, Segments, Surface
from .sketch import Sketch, film
from .subject import Subject

_STEP = 0.07  # radians of a geodesic for each chord
_SOLID_STEP = 0.3
_MOST_SIDES = 150_000
_MOST_GEODESICS = 30_000
_MOST_FACES = 20_000
_MOST_TIES = 300
_LARGEST_VIEW = 3.2


def projection_picture(subject: Subject) -> Picture:
    scene = subject.scene
    sketch = _Projection(subject)
    if subject.study:
        solution = subject.study.solution
        if scene.form.is_plain:
            sketch.simplices(solution)
        for index, colour in subject.highlights():
            if scene.form.is_plain:
                sketch.highlighted_simplex(solution, index, colour)
            if not scene.shows(Layer.SPHERE_EDGES):
                sketch.selected_edges(index, colour)
        sketch.edges(Layer.SPHERE_EDGES)
        sketch.bridging_edges()
    if scene.form.affine:
        sketch.points()
    else:
        sketch.points(sketch.with_direction(sketch.directions), letter="z")
    sketch.explain_form("Simplices")
    kind = "Stereographic" if sketch.stereographic else "Orthographic"
    sketch.notes.append(f"{kind} projection from {scene.dimension}D: a crossing here is not a contact.")
    reach = float(lengths(sketch.nodes).max(initial=1.0)) if sketch.stereographic else 1.0
    return sketch.finished(min(_LARGEST_VIEW, reach), guides=False)


class _Projection(Sketch):
    def __init__(self, subject: Subject) -> None:
        scene = subject.scene
        self.stereographic = scene.shows(Layer.STEREOGRAPHIC)
        # Straight chords could pass on the wrong side of each other, and so hide that the rings are linked.
        self.geodesic = self.stereographic or scene.shows(Layer.GEODESIC)
        self.frame = scene.turn.frame(scene.dimension)
        self.directions = (
            centred(scene.points)[0] if scene.form.affine else with_negatives(unit(scene.points))
        )
        super().__init__(subject, Surface.SPACE, self._seen(self.directions), View.PROJECTION)

    def _seen(self, directions: Floats) -> Floats:
        return projected(directions @ self.frame.T, self.stereographic)

    def joins(self, pairs: Indices, width: float, colours: Floats, fog: float, head: float = 0.0) -> Segments:
        straight = super().joins(pairs, width, colours, fog, head)
        if not self.geodesic or len(pairs) * self.frame.shape[1] > 4 * _MOST_GEODESICS:
            if self.geodesic:
                self.notes.append("There are too many edges to curve them all, so some are drawn straight.")
            return straight
        chords, owners = arc_chords(self.directions[pairs], _STEP)
        ends = self._seen(chords)
        finite = np.flatnonzero(lengths(ends).max(axis=1) < FARTHEST / 4)
        return replace(straight.as_pieces(ends[finite], owners[finite]), head=0.0)

    def simplices(self, solution: Solution) -> None:
        subject = self.subject
        skeletal, solid = (subject.rows_showing(layer) for layer in (Layer.SKELETON, Layer.SOLIDS))
        sides = self._faces(solution, skeletal, 2, _MOST_SIDES)
        if sides is None:
            self.notes.append("The simplices have too many sides to draw, so these are the graph’s edges.")
            if not subject.scene.shows(Layer.SPHERE_EDGES):
                self.edges()
        else:
            sides = _both_signs(sides, subject.count)
            self.items.append(
                self.joins(sides, 0.8 * subject.line_width, subject.colours(sides[:, 0]), self.fog)
            )
        triangles = self._faces(solution, solid, 3, _MOST_FACES)
        if triangles is None:
            self.notes.append("The simplices have too many faces to fill.")
        elif len(triangles):
            triangles = _both_signs(triangles, subject.count)
            self._fill(triangles, subject.colours(triangles[:, 0]), 0.05)

    def highlighted_simplex(self, solution: Solution, index: int, colour: Floats) -> None:
        negative, row = divmod(index, self.subject.count)
        for corners in (3, 2):
            faces = self._faces(solution, np.array([row]), corners, _MOST_FACES // 10)
            if faces is not None and len(faces):
                faces = opposite(faces, self.subject.count) if negative else faces
                if corners == 3:
                    self._fill(faces, colour, min(0.2, 0.4 / np.sqrt(len(faces))))
                else:
                    self.items.append(
                        self.joins(faces, 1.3 * self.subject.scene.style.line_width, colour, 0.0)
                    )

    def _fill(self, triangles: Indices, colours: Floats, opacity: float) -> None:
        corners = self.directions[triangles]
        owners = np.arange(len(corners))
        if self.geodesic and len(corners) <= _MOST_FACES // 10:
            step = _SOLID_STEP if len(corners) > 50 else 2 * _STEP
            corners, owners = refined_triangles(corners, lambda start, end: lengths(end - start) / step)
        seen = self._seen(corners)
        finite = lengths(seen).max(axis=1) < FARTHEST / 4
        colours = colours[owners[finite]] if colours.ndim > 1 else colours
        self.items.append(film(Polygons.stacked(seen[finite]), colours, opacity))

    def _faces(self, solution: Solution, rows: Indices, corners: int, most: int) -> Indices | None:
        """The sides (2 corners) or triangles (3) of these cones, as indices into X±; None if too many."""
        neighbours = neighbour_rows(solution)
        tied = solution.fails_assumption2[rows]
        simplices = neighbours.take(rows[~tied])
        sizes, counts = np.unique(simplices.sizes, return_counts=True)
        if (
            sum(
                math.comb(size, corners) * count
                for size, count in zip(sizes.tolist(), counts.tolist(), strict=True)
            )
            > most
        ):
            return None
        faces = [np.empty((0, corners), dtype=np.intp), *self._tie_faces(neighbours, rows[tied], corners)]
        for size in sizes[sizes >= corners].tolist():
            members = simplices.take(np.flatnonzero(simplices.sizes == size)).values.reshape(-1, size)
            faces.append(members[:, list(combinations(range(size), corners))].reshape(-1, corners))
        return np.concatenate(faces)

    def _tie_faces(self, neighbours: Rows, rows: Indices, corners: int) -> list[Indices]:
        """A tie's cone is no simplex: its sides are those of its neighbours' hull."""
        faces = []
        signed = with_negatives(self.subject.scene.points) if len(rows) else np.empty(0)
        for row in rows[:_MOST_TIES].tolist():
            members = neighbours.values[neighbours.offsets[row] : neighbours.offsets[row + 1]]
            if (hull := convex_hull(signed[members])) is not None:
                faces.append(members[hull.edges if corners == 2 else hull.triangles])
        if len(faces) < len(rows):
            self.notes.append("The cones of some ties are too intricate to draw, and are left out.")
        return faces


def _both_signs(faces: Indices, count: int) -> Indices:
    """The faces and their opposites, each once."""
    faces = np.sort(np.concatenate([faces, opposite(faces, count)]), axis=1)
    _, first = np.unique(
        np.ravel_multi_index(tuple(faces.T), (2 * count,) * faces.shape[1]), return_index=True
    )
    return faces[first]
