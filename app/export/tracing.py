"""From items on a page to marks: few, long paths, with true curves on a globe."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...geometry.arrays import Floats, Indices, Mask, dots, lengths, unit
from ...geometry.polygons import Polygons, ranks_within
from ...geometry.sphere import angles_between
from ..picture.primitives import MARKER_OUTLINE, MARKER_RIM, RING_WIDTH, Faces, Item, Markers, Segments
from .marks import CLOSE, CUBIC, DECIMALS, LINE, MOVE, Dots, Mark, Shape, colour_of

FLATNESS = 0.015  # how far, in points, a straight line may stray from the curve it stands for

_LONGEST_STROKE = 400  # segments in one path: TeX and rasterisers choke on far more


def colour_keys(colours: Floats) -> Indices:
    """Equal for colours that a file cannot tell apart."""
    keys: Indices = np.rint(colours * 255).astype(np.int64) @ (1 << np.arange(0, 32, 8, dtype=np.int64))
    return keys


def runs(keys: NDArray[np.generic]) -> list[tuple[int, int]]:
    """The start and stop of each run of equal keys."""
    changes = np.flatnonzero(keys[1:] != keys[:-1]) + 1
    return list(pairwise([0, *changes.tolist(), len(keys)])) if len(keys) else []


@dataclass(frozen=True)
class Tracer:
    shift: Floats  # added to every position
    background: Floats
    rims: bool = True  # whether markers are set off by a rim of background
    globe: Floats | None = None  # the centre of the sphere whose great circles all sides follow
    round_ends: bool = False

    def marks(self, item: Item) -> Iterator[Mark]:
        if not (isinstance(item, Faces) or item.one_colour):
            item = item.take(np.argsort(colour_keys(item.colours), kind="stable"))
        return (mark for _, mark in self.in_order(item, np.zeros(len(item), dtype=np.intp)))

    def in_order(self, item: Item, turns: Indices) -> Iterator[tuple[int, Mark]]:
        """Each mark with its first element. Elements of different `turns` never share a mark."""
        if isinstance(item, Segments) and item.tapered:
            item = _arrowheads(item)
        keys = colour_keys(item.colours)
        fresh = np.append(True, (keys[1:] != keys[:-1]) | (turns[1:] != turns[:-1]))
        if isinstance(item, Faces):
            return self.fills(item, np.cumsum(fresh | (item.colours[:, 3] < 1)))
        return self._dots(item, np.cumsum(fresh)) if isinstance(item, Markers) else self._strokes(item, fresh)

    def fills(self, faces: Faces, groups: Indices) -> Iterator[tuple[int, Mark]]:
        """A run of faces of one group is one path, so no seam shows between them."""
        polygons = _anticlockwise(faces.polygons)
        first = np.zeros(len(polygons.vertices), dtype=bool)
        first[polygons.offsets[:-1]] = True
        vertices, codes, places = self._path(polygons.sides(), first, np.roll(first, -1))
        starts = places[polygons.offsets].tolist()
        for start, stop in runs(groups):
            span = slice(starts[start], starts[stop])
            yield start, Shape(vertices[span], codes[span], colour_of(faces.colours[start]))

    def _strokes(self, lines: Segments, fresh: Mask) -> Iterator[tuple[int, Mark]]:
        ends = lines.ends
        first = fresh | np.append(True, _apart(ends[1:, 0], ends[:-1, 1]))
        chain_starts = np.flatnonzero(first)[np.cumsum(first) - 1]
        closing = np.roll(first, -1) & ~first & ~_apart(ends[:, 1], ends[chain_starts, 0])
        vertices, codes, places = self._path(ends, first, closing)
        for start, stop in runs(np.cumsum(fresh) + chain_starts // _LONGEST_STROKE):
            span = slice(places[start], places[stop])
            colour = colour_of(lines.colours[start])
            yield (
                start,
                Shape(vertices[span], codes[span], colour, lines.width, lines.dashed, self.round_ends),
            )

    def _dots(self, markers: Markers, groups: Indices) -> Iterator[tuple[int, Mark]]:
        centres = (markers.vertices[:, :2] + self.shift).round(DECIMALS)
        radius, background = markers.size / 2, colour_of(self.background)[:3]
        for start, stop in runs(groups):
            where, colour = centres[start:stop], colour_of(markers.colours[start])
            paper = (*background, colour[3])
            rim = MARKER_RIM * markers.size if self.rims and colour[3] == 1 else 0.0
            if markers.ring:
                yield start, Dots(where, radius - RING_WIDTH / 2, None, colour, RING_WIDTH)
            elif markers.hollow:
                if rim:
                    yield start, Dots(where, radius + rim, paper)
                width = MARKER_OUTLINE * markers.size
                yield start, Dots(where, radius - width / 2, paper, colour, width)
            else:
                yield start, Dots(where, radius + rim / 2, colour, paper if rim else None, rim)

    def _path(self, sides: Floats, first: Mask, closing: Mask) -> tuple[Floats, NDArray[np.uint8], Indices]:
        """Vertices, codes, and where each side's share of them starts."""
        start, end = sides[:, 0], sides[:, 1]
        slots = np.stack([start, start, end, end, end], axis=1)
        curved = np.zeros(len(sides), dtype=bool)
        if self.globe is not None:
            slots[:, 1:3] = _handles(start - self.globe, end - self.globe) + self.globe
            chord, bulge = unit((end - start)[:, :2]), (slots[:, 1] - start)[:, :2]
            curved = 0.75 * np.abs(chord[:, 0] * bulge[:, 1] - chord[:, 1] * bulge[:, 0]) > FLATNESS
        codes = np.tile(np.array([MOVE, CUBIC, CUBIC, CUBIC, CLOSE], dtype=np.uint8), (len(sides), 1))
        codes[~curved, 3] = LINE
        used = np.column_stack([first, curved, curved, curved | ~closing, closing])
        places = np.concatenate([[0], np.cumsum(used.sum(axis=1))])
        return (slots[used][:, :2] + self.shift).round(DECIMALS), codes[used], places


def _apart(first: Floats, second: Floats) -> Mask:
    return np.asarray(np.abs(first - second).max(axis=1) > 1e-6)


def _handles(start: Floats, end: Floats) -> Floats:
    """The control points of the cubics that follow great circles about the origin."""
    towards, onwards = unit(start), unit(end)
    reach = (4 / 3 * np.tan(angles_between(towards, onwards) / 4) * lengths(start))[:, None]
    cosines = dots(towards, onwards)[:, None]
    leaving, arriving = unit(onwards - cosines * towards), unit(towards - cosines * onwards)
    return np.stack([start + reach * leaving, end + reach * arriving], axis=1)


def _anticlockwise(polygons: Polygons) -> Polygons:
    """Polygons that share a path must turn the same way, or they would cancel where they overlap."""
    ranks, owners = ranks_within(polygons.sizes), polygons.owners
    reverse = (polygons.normals()[:, 2] < 0)[owners]
    rows = polygons.offsets[owners] + np.where(reverse, polygons.sizes[owners] - 1 - ranks, ranks)
    return polygons.with_vertices(polygons.vertices[rows])


def _arrowheads(heads: Segments) -> Faces:
    base, tip = heads.ends[:, 0], heads.ends[:, 1]
    aside = unit(np.cross(tip - base, (0, 0, 1.0))) * heads.width / 2
    return Faces(Polygons.stacked(np.stack([base + aside, tip, base - aside], axis=1)), colours=heads.colours)
