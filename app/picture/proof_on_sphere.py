"""The drawings of a proof on the circle and the sphere: walks, growing components, and holes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from ...geometry.arrays import unit
from ...geometry.polygons import Polygons
from ...geometry.sphere import angles_between, arc_chords
from ..scene.lessons import proofs
from .primitives import Faces, Markers, Surface
from .proof_overlay import Overlay, circle, path
from .sketch import both_signs
from .theme import translucent

_HYPOTHETICAL = "The dashed component B is hypothetical: no points produce it."
_LANES = (1.1, 1.42)
_STEP = 0.03  # radians
_WHOLE_SPHERE = Polygons.stacked(np.array([np.diag(signs) for signs in product((1.0, -1.0), repeat=3)]))


class OnCircle(Overlay):
    def drawings(self) -> Mapping[str, Callable[..., None]]:
        return {"left-walk": self._walk, "hypothetical": self._hypothetical}

    def _walk(self, start: int) -> None:
        """Each point's arc in a lane of its own, and on the circle the part from the point leftwards."""
        walk, nodes, theme = proofs.left_walk(self.now, start), self.picture.nodes, self.theme
        shown = np.array(walk.shown)
        ends = self.now.study.cones.take(shown).values.reshape(-1, 2)
        radii = np.linspace(*_LANES, max(len(walk.every), 4))[: len(shown)]
        colours = np.tile(theme.components[0], (len(shown), 1))
        colours[-1] = colours[-1] if walk.finished else theme.focus
        arcs, arc_owners = arc_chords(nodes[ends], _STEP)
        strides, stride_owners = arc_chords(nodes[np.column_stack([shown, ends[:, 0]])], _STEP)
        beads, tips = nodes[shown] * radii[:, None], nodes[ends[:, 0]]
        self.beneath.append(self.lines(np.stack([nodes[shown], beads], axis=1), 0.6, theme.grey(0.3)))
        behind = unit(tips + 0.13 * np.cross((0, 0, 1.0), tips))
        self.above += [
            self.lines(arcs * radii[arc_owners, None, None], 2.6, theme.faded(colours[arc_owners], 0.6)),
            self.dots(beads, colours),
            self.lines(strides, 3.2, colours[stride_owners]),
            self.arrows(np.stack([behind, tips], axis=1), 3.2, colours),
        ]

    def _hypothetical(self) -> None:
        """An arc about the middle of the widest gap between the points."""
        nodes, colour = self.picture.nodes, self.theme.partner
        angles = np.sort(np.arctan2(nodes[:, 1], nodes[:, 0]) % np.pi)
        gaps = np.diff(angles, append=angles[0] + np.pi)
        middle, half = angles[gaps.argmax()] + gaps.max() / 2, gaps.max() / 3
        rim = circle(np.eye(2, 3), middle - half, middle + half)
        wedge = np.concatenate([np.zeros((1, 3)), 1.5 * rim])
        self.beneath.append(Faces(Polygons.stacked(wedge[None]), colours=translucent(colour, 0.13)))
        self.above.append(self.lines(path(0.93 * rim), 2.6, colour, dashed=True))
        self.label("$B$?", 0.7 * rim[len(rim) // 2], colour, (0.0, 1.0))
        self.notes.append(_HYPOTHETICAL)


class OnSphere(Overlay):
    def drawings(self) -> Mapping[str, Callable[..., None]]:
        if self.picture.surface is Surface.SPACE:  # the cones are still on their way to the sphere
            return {}
        return {
            "growth": self._growth,
            "bare-corners": self._bare_corners,
            "exterior-angles": self._exterior_angles,
            "hypothetical": self._hypothetical,
            "hypothetical-hole": self._hypothetical_hole,
            "own-holes": self._own_holes,
            "added-edges": self._added_edges,
        }

    def _growth(self, start: int) -> None:
        """The triangles so far, on the colour of what they leave uncovered."""
        growth, theme = proofs.growth(self.now, start), self.theme
        corners = self.now.study.cones.take(np.array(growth.shown)).values.reshape(-1, 3)
        triangles, blue = Polygons.stacked(self.picture.nodes[corners]), theme.components[0]
        self.beneath += [
            Faces(_WHOLE_SPHERE, colours=theme.hole),
            Faces(triangles, colours=theme.background),
            Faces(triangles, colours=translucent(blue, 0.17)),
            self.lines(triangles.sides(), 0.8, theme.faded(blue, 0.8)),
        ]
        if not growth.finished:
            latest = triangles.take(np.array([len(triangles) - 1]))
            self.above += [
                Faces(latest, colours=translucent(theme.faded(theme.focus, 0.55), 0.7)),
                self.lines(latest.sides(), 1.8, theme.focus),
            ]

    def _bare_corners(self, start: int) -> None:
        positions = self.picture.nodes[proofs.bare_corners(self.now, start)]
        for size in (5.0, 6.2):
            self.above.append(
                Markers(positions, self.subject.marker_size + size, ring=True, colours=self.theme.lost)
            )

    def _exterior_angles(self) -> None:
        """At each corner, the turn from straight on to the next side."""
        corners, colour = self.now.hole.corners, self.theme.lost
        before, after = np.roll(corners, 1, axis=0), np.roll(corners, -1, axis=0)
        reach = 0.3 * float(np.median(angles_between(corners, after)))
        for earlier, corner, later, angle in zip(before, corners, after, self.now.hole.angles, strict=True):
            ahead = unit(np.cross(np.cross(earlier, corner), corner))
            size = min(reach, 0.8 * float(angles_between(corner, later)))
            rim = unit(corner + circle(size * np.array([ahead, np.cross(corner, ahead)]), 0.0, np.pi - angle))
            wedge = Polygons.stacked(np.concatenate([corner[None], rim])[None])
            self.above += [
                Faces(wedge, colours=translucent(colour, 0.55)),
                self.lines(np.array([[corner, unit(corner + 1.8 * size * ahead)]]), 1.3, colour),
            ]

    def _hypothetical(self) -> None:
        """Three overlapping triangles, well inside the chosen hole."""
        corners, colour = self.now.hole.corners, self.theme.partner
        centre = unit(corners.sum(axis=0))
        walls = unit(np.cross(corners, np.roll(corners, -1, axis=0)))
        first = unit(np.cross(centre, corners[0]))
        axes = 0.85 * float((walls @ centre).min()) * np.array([first, np.cross(centre, first)])
        turns = 2 * np.pi / 3 * np.arange(3)[:, None] + np.array([0.0, 1.7, 3.5])
        spots = np.stack([np.cos(turns), np.sin(turns)], axis=2) * np.array([1.0, 0.95, 0.5])[:, None]
        triangles = Polygons.stacked(unit(centre + spots @ axes))
        self.above += [
            Faces(triangles, colours=translucent(colour, 0.22)),
            self.lines(triangles.sides(), 1.2, colour, dashed=True),
        ]
        self.label("$B$?", centre, self.theme.ink, (0.0, 1.0))
        self.notes.append(_HYPOTHETICAL)

    def _hypothetical_hole(self) -> None:
        """Everything outside the chosen hole."""
        hole = Polygons.stacked(self.now.hole.corners[None])
        self.above[:0] = [
            Faces(_WHOLE_SPHERE, colours=translucent(self.theme.faded(self.theme.partner, 0.35), 0.93)),
            Faces(hole, colours=self.theme.hole),
            self.lines(hole.sides(), 1.7, self.theme.ink),
        ]

    def _own_holes(self) -> None:
        holes = self.now.own_holes
        shapes = Polygons(holes.corners, holes.offsets)
        self.beneath.append(Faces(shapes, colours=self.theme.hole))
        self.above.append(self.lines(shapes.sides(), 1.2, self.theme.ink, dashed=True))

    def _added_edges(self) -> None:
        pairs = np.column_stack(both_signs(*proofs.added_edges(self.now), self.now.count))
        arrows = self.arrows(self.picture.nodes[pairs], 1.8, self.theme.partner)
        self.above.append(replace(arrows, gap=self.subject.marker_size / 2))
