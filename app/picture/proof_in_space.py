"""The drawings of a proof in the space view: subspaces, combinations, and both directions of Theorem 5."""

from collections.abc import Callable, Mapping

import numpy as np

from ...geometry.arrays import Floats, lengths, unit
from ...geometry.polygons import Polygons
from ...geometry.sphere import arc_chords
from ...solver.cones import cone_intersection, outline_of
from ..scene.lessons import proofs
from .primitives import Faces, Markers, Segments, in_space
from .proof_overlay import Overlay, circle, path
from .sketch import cone_sides, film
from .theme import translucent

_REACH = 1.4  # of a cone in the plane, in radii of the scene
_ORIGIN = r"$\mathbf{O}$"


class InSpace(Overlay):
    def drawings(self) -> Mapping[str, Callable[..., None]]:
        return {
            "span": self._span,
            "combination": self._combination,
            "cones": self._cones,
            "segment": self._segment,
            "depths": self._depths,
        }

    def _span(self, *indices: int) -> None:
        axes = in_space(proofs.span_of(self.now.points(*indices))) * 1.08 * self.subject.radius
        grey = self.theme.grey(0.5)
        if len(axes) == 1:
            self.beneath.append(self.lines(np.array([[-axes[0], axes[0]]]), 1.0, grey))
        elif len(axes) == 2:
            rim = circle(axes)
            self.beneath += [_filled(rim[1:], grey, 0.13), self.lines(path(rim), 0.7, grey)]
        self.beneath.append(self.dots(np.zeros((1, 3)), grey))

    def _combination(self, index: int, *pair: int) -> None:
        """The terms of a sum, tip to tail."""
        now = self.now
        if pair:
            others, weights, colour = list(pair), proofs.pair_weights(now, index, *pair), self.theme.partner
        else:
            neighbours, weights = proofs.own_terms(now, index)
            others, colour = neighbours.tolist(), self.theme.focus
        points = now.points(*others)
        corners = np.cumsum([np.zeros(points.shape[1]), *(weights[:, None] * points)], axis=0)
        self.beneath.append(self._spokes(points, colour, dashed=True))
        self.above.append(self.arrows(path(corners), 2.0, colour))

    def _cones(self, *indices: int) -> None:
        """Far enough out to be seen to hold their points, as a selected point's cone need not be."""
        now, theme = self.now, self.theme
        for index, colour in zip(indices, (theme.focus, theme.partner), strict=False):
            now.represented(index)
            rays = in_space(outline_of(now.solution, index))
            if self.subject.scene.dimension == 2:
                rim = self._sector(rays, translucent(colour, 0.17), colour)
                spots = 0.85 * rim[[len(rim) // 5, -1 - len(rim) // 5]]
                others = self.subject.signed[[other for other in indices if other != index]].sum(axis=0)
                self.label(now.name(index, "C"), spots[(spots @ others).argmin()], theme.ink, (0.0, -1.0))
            else:
                corners = rays * 1.25 * max(1.0, now.solution.l1_norms[index % now.count])
                sides = Polygons.stacked(corners[None]).sides()
                self.beneath += [film(cone_sides(sides), colour, 0.1), self._spokes(corners, colour)]
            self.above.append(self._ring(index, colour))
        if len(indices) == 2 and len(shared := cone_intersection(now.solution, *indices)):
            self._sector(in_space(shared), translucent(theme.faded(theme.overlap, 0.22), 0.9), theme.overlap)
        self._origin()

    def _sector(self, rays: Floats, fill: Floats, line: Floats) -> Floats:
        """Draws a cone in the plane, and gives the points of its rim."""
        ends = unit(rays[[0, -1]])
        rim = np.concatenate([ends[:1], arc_chords(ends[None], 0.04)[0][:, 1]]) * _REACH * self.subject.radius
        outline = np.concatenate([np.zeros((1, 3)), rim])
        self.beneath += [
            Faces(Polygons.stacked(outline[None]), colours=fill),
            self._spokes(rim[[0, -1]], line),
        ]
        return rim

    def _spokes(self, tips: Floats, colour: Floats, dashed: bool = False) -> Segments:
        return self.lines(np.stack([0 * tips, tips], axis=1), 0.9, self.theme.faded(colour, 0.8), dashed)

    def _ring(self, index: int, colour: Floats) -> Markers:
        return Markers(
            self.subject.signed[index][None], self.subject.marker_size + 4, ring=True, colours=colour
        )

    def _origin(self) -> None:
        if not any(label.text == _ORIGIN for label in (*self.labels, *self.picture.labels)):
            self.above.append(self.dots(np.zeros((1, 3)), self.theme.ink))
            self.label(_ORIGIN, np.zeros(3), self.theme.ink, (0.0, -1.0))

    def _segment(self, start: int, end: int) -> None:
        """From a point to its neighbour, into a ball that lies in the neighbour's cone."""
        radius, ends, green = (
            proofs.ball_radius(self.now, end),
            self.now.points(start, end),
            self.theme.overlap,
        )
        ends = in_space(ends)
        planes = [(0, 1)] if self.subject.scene.dimension == 2 else [(0, 1), (0, 2), (1, 2)]
        for plane in planes:
            rim = ends[1] + circle(radius * np.eye(3)[list(plane)])
            self.above += [_filled(rim[1:], green, 0.08), self.lines(path(rim), 0.9, green, dashed=True)]
        entry = ends[1] + unit(ends[0] - ends[1]) * min(radius, float(lengths(ends[0] - ends[1])))
        self.above += [
            self.lines(ends[None], 1.8, self.theme.ink),
            self.lines(np.array([[entry, ends[1]]]), 4.0, green),
        ]

    def _depths(self, nearer: int, farther: int) -> None:
        """A ray through both cones, and where it meets each facet."""
        now, theme = self.now, self.theme
        hits = proofs.crossings(now, nearer, farther)
        for index, colour in ((nearer, theme.focus), (farther, theme.partner)):
            corners = in_space(outline_of(now.solution, index))
            if len(corners) > 2:
                self.above += [
                    _filled(corners, colour, 0.3),
                    self._spokes(corners, colour),
                    self._ring(index, colour),
                ]
            elif index == nearer:
                along = unit(corners[1] - corners[0]) * 0.6 * self.subject.radius
                line = np.array([[corners[0] - along, corners[1] + along]])
                self.above.append(self.lines(line, 1.0, colour, dashed=True))
            self.above.append(self.lines(Polygons.stacked(corners[None]).sides(), 2.4, colour))
        self.above += [
            self.arrows(np.array([[0 * hits[1], 1.3 * hits[1]]]), 1.2, theme.ink),
            self.dots(hits, theme.ink),
        ]
        self._origin()
        self.label(r"$\mathbf{p}$", hits[0], theme.ink, (-1.0, -0.6))
        self.label(r"$\mathbf{q}$", hits[1], theme.ink, (1.0, 0.6))


def _filled(corners: Floats, colour: Floats, opacity: float) -> Faces:
    return Faces(Polygons.stacked(corners[None]), colours=translucent(colour, opacity))
