"""The drawings of a proof in the space view: subspaces, combinations, and both directions of Theorem 5."""

from collections.abc import Callable, Mapping

import numpy as np

from ...geometry.arrays import Floats, lengths, unit
from ...geometry.polygons import Polygons
from ...solver.cones import outline_of
from ..scene.lessons import proofs
from .primitives import Faces, in_space
from .proof_overlay import Overlay, circle, path
from .theme import translucent


class InSpace(Overlay):
    def drawings(self) -> Mapping[str, Callable[..., None]]:
        return {
            "span": self._span,
            "combination": self._combination,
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
        spokes = np.stack([0 * points, points], axis=1)
        self.beneath.append(self.lines(spokes, 0.9, self.theme.faded(colour, 0.8), dashed=True))
        self.above.append(self.arrows(path(corners), 2.0, colour))

    def _segment(self, start: int, end: int) -> None:
        """From a point to its neighbour, into a ball that lies in the neighbour's cone."""
        radius, ends, green = proofs.clearance(self.now, end), self.now.points(start, end), self.theme.overlap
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

    def _depths(self, farther: int, nearer: int) -> None:
        """A ray through both cones, and where it meets each facet."""
        now, theme = self.now, self.theme
        hits = proofs.crossings(now, farther, nearer)
        for index, colour in ((farther, theme.focus), (nearer, theme.partner)):
            corners = in_space(outline_of(now.solution, index))
            if len(corners) > 2:
                self.above.append(_filled(corners, colour, 0.3))
            elif index == nearer:
                along = unit(corners[1] - corners[0]) * 0.6 * self.subject.radius
                line = np.array([[corners[0] - along, corners[1] + along]])
                self.above.append(self.lines(line, 1.0, colour, dashed=True))
            self.above.append(self.lines(Polygons.stacked(corners[None]).sides(), 2.4, colour))
        self.above += [
            self.arrows(np.array([[0 * hits[1], 1.3 * hits[1]]]), 1.2, theme.ink),
            self.dots(hits, theme.ink),
        ]
        self.label(r"$\mathbf{p}$", hits[0], theme.ink, (-1.0, -0.6))
        self.label(r"$\mathbf{q}$", hits[1], theme.ink, (1.0, 0.6))


def _filled(corners: Floats, colour: Floats, opacity: float) -> Faces:
    return Faces(Polygons.stacked(corners[None]), colours=translucent(colour, opacity))
