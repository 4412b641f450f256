"""The points where they are, in 2D or 3D, with the geometry behind the selected point's neighbours."""

import numpy as np

from ...geometry.arrays import Floats, dots, lengths, unit
from ...geometry.polygons import Polygons
from ...geometry.polytope import convex_hull
from ...solver.regions import AssumptionFails, free_region
from ..scene.study import Study
from ..scene.style import Layer
from ..scene.viewpoint import View
from .chosen_cones import ChosenCones
from .primitives import Faces, Legend, Markers, Picture, Segments, Surface, in_space
from .sketch import Sketch, cone_sides, film
from .subject import Subject
from .theme import translucent

_CONE_REACH = 1.22  # in lengths of the neighbours
_FREE_REGION_REACH = 1.5  # in radii of the scene
_MOST_CONES = 4000
_MOST_SOLIDS = 4  # polytopes or free regions at once
_FEW_POINTS = 100
_MOST_INK = 20  # the edges of n random unit vectors in 3D are about 7√n long in all


def space_picture(subject: Subject) -> Picture:
    scene = subject.scene
    nodes = subject.signed if scene.shows(Layer.NEGATIVES) else subject.signed[: subject.count]
    sketch = Sketch(subject, Surface.FLAT if scene.dimension == 2 else Surface.SPACE, nodes, View.SPACE)
    anatomy = _Anatomy(sketch, subject.study) if subject.study and scene.form.is_plain else None
    if anatomy:
        anatomy.beneath()
    if scene.shows(Layer.EDGES):
        sketch.explain_arrows()
    if scene.shows(Layer.NEGATIVES):
        sketch.notes.append(Legend("Hollow points are the negatives, −x."))
    if scene.shows(Layer.FREE_REGION):
        sketch.notes.append(Legend("Within its green free region, the selected point changes no edge."))
    if _edges_would_bury_points(subject):
        sketch.edges(Layer.EDGES, strength=0.3, backdrop=True)
    else:
        sketch.edges(Layer.EDGES)
    sketch.points()
    if anatomy:
        anatomy.above()
    elif subject.study:
        _residuals(sketch, subject.study)
    sketch.explain_form("Rays, facets and cones")
    return sketch.finished(subject.radius)


def _edges_would_bury_points(subject: Subject) -> bool:
    """As they do in a cloud, whose inner points all reach for its hull."""
    if subject.study is None or subject.count < _FEW_POINTS:
        return False
    sources, targets = subject.study.solution.edges
    stride = len(sources) // 500 + 1
    ink = stride * lengths(subject.signed[sources[::stride]] - subject.signed[targets[::stride]]).sum()
    return bool(ink > _MOST_INK * subject.radius * subject.count**0.5)


def _residuals(sketch: Sketch, study: Study) -> None:
    """From what the neighbours make of a selected point, to the point itself."""
    subject = sketch.subject
    for index, _ in subject.highlights():
        negative, row = divmod(index, subject.count)
        residual = in_space(study.solution.residuals[row]) * (-1 if negative else 1)
        if residual.any():
            ends, ink = subject.signed[index] - np.outer((1, 0), residual), subject.theme.ink
            sketch.items.append(
                Segments(ends[None], subject.scene.style.line_width, dashed=True, colours=ink)
            )
            sketch.items.append(Markers(ends[:1], 0.7 * subject.marker_size, colours=ink))
            sketch.label(rf"$\mathbf{{e}}_{{{row + 1}}}$", ends.mean(axis=0), ink)


class _Anatomy:
    """The layers that explain a solution."""

    def __init__(self, sketch: Sketch, study: Study) -> None:
        self.sketch, self.study, self.solution = sketch, study, study.solution
        self.subject, self.theme = sketch.subject, sketch.subject.theme
        self.cones = ChosenCones(sketch, study)
        self.width = self.subject.scene.style.line_width
        self.solid = sketch.surface is Surface.SPACE

    def beneath(self) -> None:
        self._all_cones()
        for index, _ in self.subject.featured(Layer.POLYTOPE)[-_MOST_SOLIDS:]:
            self._polytope(index)
        for index, _ in self.subject.featured(Layer.FREE_REGION)[-_MOST_SOLIDS:]:
            self._free_region(index)
        for layer, draw in ((Layer.PLANE, self._plane), (Layer.CONE, self._cone), (Layer.FACET, self._facet)):
            for index, colour in self._solved(layer):
                draw(index, colour)
        for index, _ in self.subject.featured(Layer.RAY):
            self._ray(index)
        self._intersection()

    def above(self) -> None:
        subject = self.subject
        labelled = subject.showing(Layer.LABELS)
        for index, _ in self._solved(Layer.EXIT_POINT):
            exit_point = subject.signed[index] / self._norm(index)
            self.sketch.items.append(
                Markers(exit_point[None], 0.7 * subject.marker_size, colours=self.theme.ink)
            )
            if labelled[index % subject.count]:
                self.sketch.name(index, "y", exit_point, self.theme.ink)
        if not subject.scene.shows(Layer.AXES) and (subject.featured(Layer.RAY) or self._solved(Layer.CONE)):
            self.sketch.items.append(
                Markers(np.zeros((1, 3)), 0.5 * subject.marker_size, colours=self.theme.ink)
            )
            if labelled.any():
                self.sketch.label(r"$\mathbf{O}$", np.zeros(3), self.theme.ink, essential=False)
        if subject.scene.shows(Layer.NEGATIVES):
            return
        # The view of X alone would leave the corners of some cones unmarked.
        featured = [index for layer in (Layer.CONE, Layer.FACET) for index, _ in self._solved(layer)]
        corners = {corner for index in featured for corner in (index, *self.cones.rays(index).tolist())}
        for corner in sorted(corner for corner in corners if corner >= subject.count):
            position, colours = subject.signed[corner], subject.colours(np.array([corner]))
            self.sketch.items.append(
                Markers(position[None], 0.9 * subject.marker_size, hollow=True, colours=colours)
            )
            if labelled[corner % subject.count]:
                self.sketch.name(corner, "x", position, self.theme.grey(0.68), essential=False)

    def _solved(self, layer: Layer) -> list[tuple[int, Floats]]:
        featured = self.subject.featured(layer)
        return [
            (index, colour) for index, colour in featured if self.solution.degrees[index % self.subject.count]
        ]

    def _norm(self, index: int) -> float:
        return float(self.solution.l1_norms[index % self.subject.count])

    def _dual(self, index: int) -> Floats:
        negative, row = divmod(index, self.subject.count)
        return in_space(self.solution.duals[row]) * (-1 if negative else 1)

    def _corners(self, index: int) -> Floats:
        return self.subject.signed[self.cones.rays(index)]

    def _polytope(self, index: int) -> None:
        others = np.delete(self.subject.signed, index, axis=0)
        hull = convex_hull(others)
        assert hull is not None
        width, grey = 0.6 * self.subject.line_width, self.theme.grey
        self.sketch.items += [
            film(Polygons.stacked(others[hull.triangles]), grey(0.55), 0.075 if self.solid else 0.12),
            Segments(others[hull.edges], width, colours=grey(0.5), fog=self.sketch.fog),
        ]

    def _ray(self, index: int) -> None:
        norm = self._norm(index)
        tip = 1.3 * self.subject.signed[index] / (norm if 0 < norm < 1 else 1.0)
        ends = np.array([[np.zeros(3), tip]])
        self.sketch.items.append(Segments(ends, self.width, dashed=True, colours=self.theme.grey(0.85)))

    def _facet(self, index: int, colour: Floats) -> None:
        corners = self._corners(index)
        if len(corners) > 2:
            self.sketch.items.append(
                Faces(Polygons.stacked(corners[None]), colours=translucent(colour, 0.38))
            )
        self.sketch.items.append(
            Segments(_rim(corners), (1.3 if self.solid else 2.2) * self.width, colours=colour)
        )

    def _plane(self, index: int, colour: Floats) -> None:
        corners, normal = self._corners(index), unit(self._dual(index))
        centre = corners.mean(axis=0)
        half = max(1.15 * float(lengths(corners - centre).max()), 0.45 * self.subject.radius)
        along = unit(np.cross(normal, (0, 0, 1.0) if abs(normal[2]) < 0.999 else (0, 1.0, 0)))
        if self.solid:
            frame = np.array([along, np.cross(normal, along)])
            square = Polygons.stacked(
                centre + half * np.array([[(1, 1), (-1, 1), (-1, -1), (1, -1)]]) @ frame
            )
            self.sketch.items.append(Faces(square, colours=translucent(colour, 0.1)))
            outline = square.sides()
        else:
            outline = centre + 2 * half * np.array([[-along, along]])
        self.sketch.items.append(Segments(outline, 0.7 * self.width, colours=self.theme.faded(colour, 0.7)))

    def _cone(self, index: int, colour: Floats) -> None:
        capped = len(self.subject.scene.selection) == 2
        self._wedge(self._corners(index) * _CONE_REACH, colour, 0.12, 0.7 * self.width, capped)

    def _wedge(self, corners: Floats, colour: Floats, opacity: float, width: float, capped: bool) -> None:
        rays = np.stack([np.zeros_like(corners), corners], axis=1)
        if len(corners) > 1:
            flat = len(corners) == 2
            self.sketch.items.append(film(cone_sides(_rim(corners)), colour, opacity * (1.7 if flat else 1)))
        outline = np.concatenate([rays, _rim(corners)]) if capped else rays
        self.sketch.items.append(Segments(outline, width, colours=self.theme.faded(colour, 0.8)))

    def _intersection(self) -> None:
        if len(rays := self.cones.shared_by_pair()):
            # Cut off by one plane, so that the corners make a flat cap.
            first, second = self.subject.scene.selection
            cap = (self._dual(first) + self._dual(second)) / (2 * _CONE_REACH)
            corners, colour = rays / dots(rays, cap)[:, None], self.theme.overlap
            if not self.solid:  # pale and nearly opaque, or three tints would make mud
                pale = translucent(self.theme.faded(colour, 0.2), 0.85)
                self.sketch.items.append(Faces(cone_sides(_rim(corners)), colours=pale))
            self._wedge(corners, colour, 0.2 if self.solid else 0.05, 1.3 * self.width, True)

    def _all_cones(self) -> None:
        rows = self.subject.rows_showing(Layer.ALL_CONES)
        if not len(rows):
            return
        shown = self.study.distinct_cones(rows, self.subject.scene.shows(Layer.NEGATIVES))
        shown = shown[self.study.cones.sizes[shown] > 1]
        if len(shown) > _MOST_CONES:
            self.sketch.notes.append(
                f"{len(shown):,} cones are too many to draw here. The sphere view shows them all."
            )
        elif len(shown):
            cones = self.study.cones.take(shown)
            # A flat cone has one side, not the same side twice.
            kept = (cones.sizes[cones.owners] > 2) | (cones.values < cones.following)
            rims = self.subject.signed[np.stack([cones.values, cones.following], axis=1)[kept]]
            opacity = np.clip(0.3 / np.sqrt(len(shown)), 0.012, 0.08) if self.solid else 0.14
            self.sketch.items.append(
                film(cone_sides(rims), self.subject.colours(shown[cones.owners[kept]]), opacity)
            )

    def _free_region(self, index: int) -> None:
        negative, row = divmod(index, self.subject.count)
        try:
            region = free_region(self.solution, row, _FREE_REGION_REACH * self.subject.radius)
        except AssumptionFails as failure:
            self.sketch.notes.append(f"There is no free region. {failure}")
            return
        faces = Polygons(in_space(region.vertices) * (-1 if negative else 1), region.offsets)
        self.sketch.items += [
            film(faces, self.theme.free, 0.14 if self.solid else 0.26),
            Segments(faces.sides(), self.width, colours=self.theme.free),
        ]
        if region.clipped:
            self.sketch.notes.append("The free region goes on beyond the box that it is cut to.")


def _rim(corners: Floats) -> Floats:
    """The sides of a polygon, the one side between two corners, or none."""
    sides = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
    return sides if len(corners) > 2 else sides[: len(corners) - 1]
