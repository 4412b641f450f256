"""Translucent faces in space: their order among themselves, and what they do to whatever is behind them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.arrays import Floats, Indices, dots, lengths, unit
from ...geometry.polygons import Polygons, ranks_within
from ..picture.ordering import of_rarer_hues
from ..picture.primitives import Faces
from .boxes import boxes_of, overlapping

_COPLANAR = 1e-3  # in points
_SLIVER = 1e-3  # in square points
_MOST_CUTS = 1200


@dataclass(frozen=True, eq=False)
class Films:
    """Convex faces on the page. Each hides, in part, the prism behind it."""

    faces: Faces

    @classmethod
    def of(cls, batches: list[Faces]) -> "Films":
        faces = Faces.joined(batches)
        return cls(faces.take(np.flatnonzero(np.abs(faces.polygons.normals()[:, 2]) > _SLIVER)))

    @cached_property
    def boxes(self) -> Floats:
        flat = self.faces.vertices[:, :2]
        return np.concatenate([self.faces.reduced(end, flat) for end in (np.minimum, np.maximum)], axis=1)

    @cached_property
    def planes(self) -> Floats:
        """Rows (a, b, −1, c): with (x, y, nearness, 1), each gives how far that is behind the face."""
        normals = self.faces.polygons.normals()
        normals /= -normals[:, 2:]
        return np.column_stack([normals, -dots(normals, self.faces.polygons.centres())])

    @cached_property
    def walls(self) -> Floats:
        """Likewise, for the side that starts at each vertex: how far inside it a position is."""
        polygons = self.faces.polygons
        turning = np.sign(polygons.normals()[:, 2:])[polygons.owners]
        spans = polygons.vertices[polygons.successors] - polygons.vertices
        inward = unit(np.cross((0, 0, 1.0), spans)) * turning
        real = lengths(spans[:, :2]) > 1e-7
        return np.where(
            real[:, None], np.column_stack([inward, -dots(inward, polygons.vertices)]), np.eye(4)[3]
        )

    def in_order(self) -> Iterator[tuple[Faces, Indices]]:
        """Pieces in the order to paint them, and the face that each is of.

        Films of one hue give the same colour in any order. For a face of a rarer hue, all that it covers
        is painted first, then the face, then the rest. So a face is parted only along an edge that
        shows anyway: another's outline, or the line where they cross.
        """
        pending = [(self.faces.polygons, np.arange(len(self.faces)))]
        areas = np.abs(self.faces.polygons.normals()[:, 2])
        cuts = 0
        while pending:
            pieces, owners = pending.pop()
            if not len(owners):
                continue
            faces = self.faces.as_pieces(pieces, owners)
            rare = np.unique(owners[of_rarer_hues(faces)])
            if len(rare) and cuts + len(rare) <= _MOST_CUTS:
                cuts += 1
                pending += reversed(self._parted(pieces, owners, int(rare[areas[rare].argmax()])))
            else:
                nearness = self.faces.polygons.centres()[owners, 2] if len(rare) else owners
                order = np.lexsort((owners, nearness))
                yield faces.take(order), owners[order]

    def _parted(self, pieces: Polygons, owners: Indices, face: int) -> list[tuple[Polygons, Indices]]:
        """What the face covers, the face itself, and everything else."""
        others = np.flatnonzero(owners != face)
        inside, sources = pieces.take(others), others
        offsets = self.faces.polygons.offsets
        outside = []
        for bound in (self.planes[face], *self.walls[offsets[face] : offsets[face + 1]]):
            heights = inside.vertices @ bound[:3] + bound[3]
            if bound[2]:  # of two faces in one plane, the later covers the earlier
                level = inside.reduced(np.maximum, np.abs(heights)) < _COPLANAR
                heights = np.where(level[inside.owners], (face - owners[sources])[inside.owners], heights)
            outside.append(_solid(*inside.clipped(-heights), sources))
            inside, sources = _solid(*inside.clipped(heights), sources)
            if not len(sources):
                break
        untouched = np.setdiff1d(others, sources)
        rest = [(pieces.take(untouched), untouched)]
        for parts, whose in outside:
            kept = np.flatnonzero(np.isin(whose, sources))
            rest.append((parts.take(kept), whose[kept]))
        own = np.flatnonzero(owners == face)
        return [
            (inside, owners[sources]),
            (pieces.take(own), owners[own]),
            (Polygons.joined([parts for parts, _ in rest]), owners[np.concatenate([of for _, of in rest])]),
        ]

    def covering(self, ends: Floats) -> Iterator[tuple[Indices, Indices, Floats]]:
        """Lines, the faces in front of them, and the shares of the line between which they are."""
        polygons = self.faces.polygons
        for lines, faces in overlapping(boxes_of(ends), self.boxes):
            shares = _positive_span(self.planes[faces], ends[lines], _COPLANAR)
            for side in range(int(polygons.sizes[faces].max(initial=0))):
                kept = np.flatnonzero(shares[:, 0] < shares[:, 1])
                lines, faces, shares = lines[kept], faces[kept], shares[kept]
                rows = np.flatnonzero(polygons.sizes[faces] > side)
                inside = _positive_span(self.walls[polygons.offsets[faces[rows]] + side], ends[lines[rows]])
                shares[rows, 0] = np.maximum(shares[rows, 0], inside[:, 0])
                shares[rows, 1] = np.minimum(shares[rows, 1], inside[:, 1])
            kept = np.flatnonzero(shares[:, 0] < shares[:, 1])
            if len(kept):
                yield lines[kept], faces[kept], shares[kept]

    def veils(self, positions: Floats, behind: Indices, faces: Indices) -> Floats:
        """For each position, the premultiplied colour of the `faces` that it is listed as `behind`."""
        gaps = dots(self.planes[faces, :3], positions[behind]) + self.planes[faces, 3]
        order = np.lexsort((-faces, -gaps, behind))
        behind, colours = behind[order], self.faces.colours[faces[order]]
        clear = np.log1p(-np.minimum(colours[:, 3], 1 - 1e-9))
        before = np.cumsum(clear) - clear
        firsts = np.arange(len(behind)) - ranks_within(np.bincount(behind))
        weights = colours[:, 3] * np.exp(before - before[firsts])
        channels = (*(colours[:, :3].T * weights), weights)
        return np.column_stack([np.bincount(behind, channel, len(positions)) for channel in channels])


def _solid(pieces: Polygons, rows: Indices, sources: Indices) -> tuple[Polygons, Indices]:
    kept = np.flatnonzero(np.abs(pieces.normals()[:, 2]) > _SLIVER) if len(rows) else rows
    return pieces.take(kept), sources[rows[kept]]


def _positive_span(bounds: Floats, ends: Floats, least: float = 0.0) -> Floats:
    """The shares of each line between which its affine function is above `least`."""
    first, last = (dots(bounds[:, :3], ends[:, end]) + bounds[:, 3] - least for end in (0, 1))
    crossing = first / np.where((first > 0) == (last > 0), np.inf, first - last)
    return np.column_stack([np.where(first > 0, 0.0, crossing), np.where(last > 0, 1.0, crossing)])
