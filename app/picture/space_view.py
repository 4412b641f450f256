"""The points where they are, in 2D or 3D, with the geometry behind the selected point's neighbours."""

import numpy as np

from ...geometry.arrays import Floats, Indices, dots, lengths, unit
from ...geometry.polygons import Polygons
from ...geometry.polytope import convex_hull
from ...solver.regions import AssumptionFails, cone_intersection, free_region
from ..scene.study import Study
from ..scene.style import Layer
from .primitives import Faces, Markers, Picture, Segments, Surface, in_space
from .subject import Sketch, Subject
from .theme import translucent

_CONE_REACH = 1.22  # in lengths of the neighbours
_FREE_REGION_REACH = 1.5  # in radii of the scene
_MOST_CONES = 4000


def space_picture(subject: Subject) -> Picture:
    scene = subject.scene
    nodes = subject.signed if scene.shows(Layer.NEGATIVES) else subject.signed[: subject.count]
    sketch = Sketch(subject, Surface.FLAT if scene.dimension == 2 else Surface.SPACE, nodes)
    anatomy = _Anatomy(sketch, subject.study) if subject.study else None
    if anatomy:
        anatomy.beneath()
    if scene.shows(Layer.EDGES):
        sketch.edges()
    sketch.points()
    if anatomy:
        anatomy.above()
    return sketch.finished(subject.radius)


def film(polygons: Polygons, colours: Floats, opacity: float, fog: float = 0.0) -> Faces:
    """Translucent faces, shaded through their opacity so that faces of one hue still need no sorting."""
    normals = unit(
        polygons.with_vertices(
            polygons.vertices / (np.abs(polygons.vertices).max(initial=0.0) or 1.0)
        ).normals()
    )
    shade = 1.25 - 0.5 * np.abs(normals @ (0.36, -0.48, 0.8))
    return Faces(polygons, colours=translucent(colours, opacity * shade), fog=fog)


def cone_sides(rims: Floats) -> Polygons:
    """The triangles from the origin to each of a (k, 2, 3) array of segments."""
    return Polygons.stacked(np.concatenate([np.zeros((len(rims), 1, 3)), rims], axis=1))


class _Anatomy:
    """The layers that explain a solution."""

    def __init__(self, sketch: Sketch, study: Study) -> None:
        self.sketch, self.study, self.solution = sketch, study, study.solution
        self.subject = sketch.subject
        self.theme, self.shows = self.subject.theme, self.subject.scene.shows
        self.width = self.subject.scene.style.line_width
        self.highlights = self.subject.highlights()
        self.single = self.highlights if len(self.highlights) == 1 else []

    def beneath(self) -> None:
        if self.shows(Layer.ALL_CONES):
            self._all_cones()
        for index, colour in self.single:
            if self.shows(Layer.POLYTOPE):
                self._polytope(index)
            if self.shows(Layer.FREE_REGION):
                self._free_region(index)
            if self.shows(Layer.PLANE) and self._solved(index):
                self._plane(index, colour)
        for index, colour in self.highlights:
            if self._solved(index) and (self.shows(Layer.CONE) or not self.single):
                self._cone(index, colour)
            if self._solved(index) and self.shows(Layer.FACET) and self.single:
                self._facet(index, colour)
            if self.shows(Layer.RAY):
                self._ray(index)
        if len(self.highlights) == 2:
            self._intersection(self.highlights[0][0], self.highlights[1][0])

    def above(self) -> None:
        subject = self.subject
        for index, _ in self.single:
            if self._solved(index) and self.shows(Layer.EXIT_POINT):
                exit_point = subject.signed[index] / self._norm(index)
                self.sketch.items.append(
                    Markers(exit_point[None], 0.7 * subject.marker_size, colours=self.theme.ink)
                )
                if self.shows(Layer.LABELS):
                    self.sketch.label(subject.name(index, "y"), exit_point, self.theme.ink)
        if not self.shows(Layer.NEGATIVES) and (self.shows(Layer.FACET) or self.shows(Layer.CONE)):
            for index, _ in self.highlights:
                self._negative_neighbours(index)

    def _solved(self, index: int) -> bool:
        return bool(self.solution.degrees[index % self.subject.count])

    def _norm(self, index: int) -> float:
        return float(self.solution.l1_norms[index % self.subject.count])

    def _dual(self, index: int) -> Floats:
        negative, row = divmod(index, self.subject.count)
        return in_space(self.solution.duals[row]) * (-1 if negative else 1)

    def _corners(self, index: int) -> Floats:
        return self.subject.signed[self.study.cones.rays_of(np.array([index]))]

    def _polytope(self, index: int) -> None:
        hull = convex_hull(np.delete(self.subject.signed, index, axis=0))
        self.sketch.items += [
            film(hull.faces, self.theme.grey(0.55), 0.075 if self.sketch.fog else 0.12),
            Segments(
                hull.edges, 0.6 * self.subject.line_width, colours=self.theme.grey(0.34), fog=self.sketch.fog
            ),
        ]

    def _ray(self, index: int) -> None:
        point = self.subject.signed[index]
        tip = 1.3 * point * (max(1.0, 1 / self._norm(index)) if self._solved(index) else 1.0)
        ends = np.array([[np.zeros(3), tip]])
        self.sketch.items.append(Segments(ends, self.width, dashed=True, colours=self.theme.grey(0.85)))

    def _facet(self, index: int, colour: Floats) -> None:
        corners = self._corners(index)
        if len(corners) > 2:
            self.sketch.items.append(
                Faces(Polygons.stacked(corners[None]), colours=translucent(colour, 0.38))
            )
        self.sketch.items.append(
            Segments(_rim(corners), (1.3 if self.sketch.fog else 2.2) * self.width, colours=colour)
        )

    def _plane(self, index: int, colour: Floats) -> None:
        corners, normal = self._corners(index), unit(self._dual(index))
        centre = corners.mean(axis=0)
        half = max(1.25 * float(lengths(corners - centre).max()), 0.45 * self.subject.radius)
        along = unit(np.cross(normal, (0, 0, 1.0) if abs(normal[2]) < 0.999 else (0, 1.0, 0)))
        if self.sketch.surface is Surface.FLAT:
            outline = centre + 2 * half * np.array([[-along, along]])
        else:
            frame = np.array([along, np.cross(normal, along)])
            square = Polygons.stacked(
                centre + half * np.array([[(1, 1), (-1, 1), (-1, -1), (1, -1)]]) @ frame
            )
            self.sketch.items.append(Faces(square, colours=translucent(colour, 0.1)))
            outline = square.sides()
        self.sketch.items.append(Segments(outline, 0.7 * self.width, colours=self.theme.faded(colour, 0.7)))

    def _cone(self, index: int, colour: Floats) -> None:
        self._wedge(self._corners(index) * _CONE_REACH, colour, 0.12, 0.7 * self.width, not self.single)

    def _wedge(self, corners: Floats, colour: Floats, opacity: float, width: float, capped: bool) -> None:
        rays = np.stack([np.zeros_like(corners), corners], axis=1)
        if len(corners) > 1:
            flat = len(corners) == 2
            self.sketch.items.append(film(cone_sides(_rim(corners)), colour, opacity * (1.7 if flat else 1)))
        outline = np.concatenate([rays, _rim(corners)]) if capped else rays
        self.sketch.items.append(Segments(outline, width, colours=self.theme.faded(colour, 0.8)))

    def _intersection(self, first: int, second: int) -> None:
        rays = in_space(cone_intersection(self.solution, first, second))
        if len(rays):
            # Cut off by one plane, so that the corners make a flat cap.
            cap = (self._dual(first) + self._dual(second)) / (2 * _CONE_REACH)
            corners = rays / dots(rays, cap)[:, None]
            self._wedge(corners, self.theme.overlap, 0.2, 1.3 * self.width, True)

    def _all_cones(self) -> None:
        cones = self.study.cones
        shown = (
            cones.distinct
            if self.shows(Layer.NEGATIVES)
            else np.unique(cones.representatives[: self.subject.count])
        )
        shown = shown[cones.sizes[shown] > 1]
        if len(shown) > _MOST_CONES:
            self.sketch.notes.append(
                f"{len(shown):,} cones are too many to draw here. The sphere view shows them all."
            )
        elif len(shown):
            outlines = Polygons.packed(self.subject.signed[cones.rays_of(shown)], cones.sizes[shown])
            # A flat cone has one side, not the same side twice.
            kept = np.flatnonzero(
                (outlines.sizes[outlines.owners] > 2)
                | (outlines.successors > np.arange(len(outlines.vertices)))
            )
            owners: Indices = shown[outlines.owners[kept]]
            opacity = 0.14 if self.sketch.surface is Surface.FLAT else min(0.08, 0.3 / np.sqrt(len(shown)))
            self.sketch.items.append(
                film(cone_sides(outlines.sides()[kept]), self.subject.colours(owners), max(opacity, 0.012))
            )

    def _free_region(self, index: int) -> None:
        negative, row = divmod(index, self.subject.count)
        try:
            region = free_region(self.solution, row, _FREE_REGION_REACH * self.subject.radius)
        except AssumptionFails as failure:
            self.sketch.notes.append(f"No free region: {failure}")
            return
        faces = Polygons(in_space(region.vertices) * (-1 if negative else 1), region.offsets)
        self.sketch.items += [
            film(faces, self.theme.free, 0.14 if self.sketch.fog else 0.26),
            Segments(faces.sides(), self.width, colours=self.theme.free),
        ]
        if region.clipped:
            self.sketch.notes.append("The free region goes on beyond the box that it is cut to.")

    def _negative_neighbours(self, index: int) -> None:
        """The corners of a cone that the view of X alone would leave unmarked."""
        subject = self.subject
        corners = np.append(self.study.cones.rays_of(np.array([index])), index)
        for corner in corners[corners >= subject.count].tolist():
            position = subject.signed[corner]
            colours = subject.colours(np.array([corner]))
            self.sketch.items.append(
                Markers(position[None], 0.9 * subject.marker_size, hollow=True, colours=colours)
            )
            if self.shows(Layer.LABELS):
                self.sketch.label(subject.name(corner), position, self.theme.grey(0.68), essential=False)


def _rim(corners: Floats) -> Floats:
    """The sides of a polygon, the one side between two corners, or none."""
    sides = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
    return sides if len(corners) > 2 else sides[: len(corners) - 1]
