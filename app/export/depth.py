"""Painting things in space so that the nearer covers the farther, with no depth buffer.

The faces go first. Lines and markers go over them, tinted by the faces that they are behind, so no face is
cut for a line's sake. Where two of those meet in the wrong order, a bit of the nearer is painted again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import itemgetter

import numpy as np

from ...geometry.arrays import Floats, Indices, Mask, dots, lengths
from ...geometry.polygons import ranks_within
from ..picture.primitives import DASH, DASH_GAP, MARKER_RIM, Faces, Item, Markers, Segments
from .boxes import boxes_of, overlapping
from .films import Films
from .marks import Mark
from .tracing import Tracer, colour_keys, runs

_MOST_EXACT = 4000  # lines, markers and arrowheads; past it they are ordered by slabs of depth
_MOST_PATCHES = 6000
_SLABS = 12
_ALIKE = 0.03  # colours this close need no order
_GRAIN = 0.05  # lines are cut at multiples of this length, or of a longer one among very many faces
_SHADES = 128


class Hidden(StrEnum):
    """What becomes of a line behind a face, or on the far side of the sphere."""

    FADED = "faded"
    DASHED = "dashed"
    DROPPED = "dropped"


@dataclass(frozen=True, eq=False)
class _Wires:
    """Lines, arrowheads and markers (whose ends are equal), each drawn like one of the picture's items."""

    ends: Floats
    colours: Floats
    pens: Indices

    def __getitem__(self, chosen: Indices | Mask) -> "_Wires":
        return _Wires(self.ends[chosen], self.colours[chosen], self.pens[chosen])

    @staticmethod
    def joined(parts: "list[_Wires]") -> "_Wires":
        return _Wires(
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.colours for part in parts]),
            np.concatenate([part.pens for part in parts]),
        )

    @property
    def middles(self) -> Floats:
        return (self.ends[:, 0] + self.ends[:, 1]) / 2

    @property
    def spans(self) -> Floats:
        return self.ends[:, 1] - self.ends[:, 0]

    def pieces(self, rows: Indices, start: Floats, stop: Floats) -> "_Wires":
        whole = self[rows]
        shares = np.clip(np.stack([start, stop], axis=1), 0, 1)[:, :, None]
        return replace(whole, ends=whole.ends[:, :1] + shares * whole.spans[:, None])


def in_depth(items: list[Item], tracer: Tracer, hidden: Hidden) -> Iterator[Mark]:
    batches, pens = [], []
    for item in items:
        if isinstance(item, Faces):
            batches.append(item)
        elif isinstance(item, Segments) and item.backdrop and hidden is Hidden.FADED:
            yield from _faintest_first(item, tracer)
        else:
            pens.append(item)
    films = Films.of(batches) if batches else None
    for faces, owners in films.in_order() if films else ():
        yield from (mark for _, mark in tracer.fills(faces, owners))
    if not pens:
        return
    wires = _Wires.joined([_wires(pen, number) for number, pen in enumerate(pens)])
    sizes = np.array([pen.size if isinstance(pen, Markers) else pen.width for pen in pens])
    is_marker = np.array([isinstance(pen, Markers) for pen in pens])
    is_line = np.array([isinstance(pen, Segments) and not pen.tapered for pen in pens])
    dashed = np.array([isinstance(pen, Segments) and pen.dashed for pen in pens])

    lines, spots = wires[is_line[wires.pens]], wires[~is_line[wires.pens]]
    lines = _Wires.joined(
        [lines[~dashed[lines.pens]], _dashes(lines[dashed[lines.pens]], sizes, np.ones_like(sizes))]
    )
    if films and len(films.faces):
        lines, covered = _veiled_lines(lines, films)
        spots, covered_spots = _veiled_spots(spots, films)
        if hidden is Hidden.DROPPED:
            lines, spots = lines[~covered], spots[is_marker[spots.pens] | ~covered_spots]
        elif hidden is Hidden.DASHED:
            dashes = _dashes(lines[covered], sizes, np.maximum(sizes, 0.6))
            lines = _Wires.joined([lines[~covered], dashes])

    lines = lines[np.argsort(lines.middles[:, 2], kind="stable")]
    radii = np.where(is_marker, 0.5 + MARKER_RIM, 0.8) * sizes
    patches = (
        _patches(lines, spots, sizes, radii) if len(lines.pens) + len(spots.pens) <= _MOST_EXACT else None
    )
    ordered = _by_slabs(lines, spots) if patches is None else _exactly(lines, spots, patches)
    yield from _traced(ordered, pens, tracer)


def _faintest_first(lines: Segments, tracer: Tracer) -> Iterator[Mark]:
    colours = np.rint(lines.colours * 255) / 255
    order = np.lexsort((colour_keys(colours), np.abs(colours - tracer.background).sum(axis=1)))
    return (mark for _, mark in tracer.in_order(lines.take(order), np.zeros_like(order)))


def _traced(wires: _Wires, pens: list[Markers | Segments], tracer: Tracer) -> Iterator[Mark]:
    """In the wires' order. Each pen traces all of its own at once, which is far quicker than in turns."""
    placed: list[tuple[int, Mark]] = []
    for number in np.unique(wires.pens).tolist():
        places, pen = np.flatnonzero(wires.pens == number), pens[number]
        ends, colours = wires.ends[places], wires.colours[places]
        if isinstance(pen, Markers):
            pen = replace(pen, vertices=ends[:, 0], colours=colours)
        else:
            pen = replace(pen, ends=ends, colours=colours, dashed=False)
        turns = places - np.arange(len(places))
        placed += [(int(places[first]), mark) for first, mark in tracer.in_order(pen, turns)]
    return (mark for _, mark in sorted(placed, key=itemgetter(0)))


def _wires(item: Markers | Segments, pen: int) -> _Wires:
    """Lifted towards the eye by their size, as on the screen, so that they cover what they lie on."""
    if isinstance(item, Markers):
        ends, lift = np.repeat(item.vertices[:, None], 2, axis=1), item.size + 1.0
    else:
        ends, lift = item.ends, item.width
    return _Wires(np.add(ends, (0, 0, lift)), np.array(item.colours), np.full(len(item), pen))


def _dashes(lines: _Wires, widths: Floats, scales: Floats) -> _Wires:
    """Each dash as a line of its own, shortened by its round ends. Widths and scales are the pens'."""
    sizes = np.maximum(lengths(lines.spans[:, :2]), 1e-9)
    counts = np.ceil(sizes / scales[lines.pens] / (DASH + DASH_GAP)).astype(np.intp)
    rows = np.repeat(np.arange(len(sizes)), counts)
    scale = scales[lines.pens[rows]]
    inset = np.minimum(widths[lines.pens[rows]], 0.8 * scale * DASH) / 2
    start = ranks_within(counts) * scale * (DASH + DASH_GAP)
    return lines.pieces(rows, (start + inset) / sizes[rows], (start + scale * DASH - inset) / sizes[rows])


def _tinted(wires: _Wires, veils: Floats) -> _Wires:
    colours = wires.colours.copy()
    colours[:, :3] = veils[:, :3] + (1 - veils[:, 3:]) * colours[:, :3]
    return replace(wires, colours=colours)


def _veiled_spots(spots: _Wires, films: Films) -> tuple[_Wires, Mask]:
    middles, veils = spots.middles, np.zeros((len(spots.pens), 4))
    for rows, faces, _ in films.covering(np.repeat(middles[:, None], 2, axis=1)):
        first, last = rows[0], rows[-1] + 1
        veils[first:last] = films.veils(middles[first:last], rows - first, faces)
    return _tinted(spots, veils), veils[:, 3] > 0


def _veiled_lines(lines: _Wires, films: Films) -> tuple[_Wires, Mask]:
    """The lines, cut where they pass behind a face or come out again; and which pieces are behind any."""
    grain = float(np.clip(len(lines.pens) * len(films.faces) / 2e6, _GRAIN, 8.0))
    steps = np.maximum(np.rint(lengths(lines.spans[:, :2]) / grain), 1).astype(np.intp)
    origins = np.cumsum(steps + 1) - steps - 1  # every line's possible cuts, numbered in one row
    untouched = np.ones(len(steps), dtype=bool)
    parts, covered = [], []
    for rows, faces, shares in films.covering(lines.ends):
        marks = origins[rows, None] + np.rint(shares * steps[rows, None]).astype(np.intp)
        untouched[rows] = False
        cuts = np.unique(np.concatenate([marks.ravel(), origins[rows], origins[rows] + steps[rows]]))
        owners = np.searchsorted(origins, cuts, side="right") - 1
        along = (cuts - origins[owners]) / steps[owners]
        pieces = lines.pieces(owners[:-1], along[:-1], along[1:])
        first, last = np.searchsorted(cuts, marks).T
        behind = np.repeat(first, last - first) + ranks_within(last - first)
        veils = films.veils(pieces.middles, behind, np.repeat(faces, last - first))
        real = np.flatnonzero(owners[:-1] == owners[1:])
        shades = np.ceil(veils[real] * _SHADES) / _SHADES
        alike = np.array(runs(colour_keys(shades) + (owners[real] << 32)))
        start, stop = real[alike[:, 0]], real[alike[:, 1] - 1] + 1
        parts.append(_tinted(lines.pieces(owners[start], along[start], along[stop]), veils[start]))
        covered.append(veils[start, 3] > 0)
    clear = np.zeros(untouched.sum(), dtype=bool)
    return _Wires.joined([lines[untouched], *parts]), np.concatenate([clear, *covered])


def _patches(lines: _Wires, spots: _Wires, widths: Floats, radii: Floats) -> _Wires | None:
    """The bits of line that are in front of a later line or of a spot; None if there are too many."""
    spans, halves = lines.spans, widths[lines.pens] / 2
    sizes = np.maximum(lengths(spans[:, :2]), 1e-9)
    boxes = boxes_of(lines.ends, halves[:, None])
    patches = [lines[np.empty(0, dtype=np.intp)]]

    def patch(rows: Indices, shares: Floats, reach: Floats) -> None:
        patches.append(lines.pieces(rows, shares - reach / sizes[rows], shares + reach / sizes[rows]))

    for early, late in overlapping(boxes, boxes):
        differ = np.abs(lines.colours[early] - lines.colours[late]).max(axis=1, initial=0) > _ALIKE
        turn = _cross(spans[early], spans[late])
        crossing = (early < late) & differ & (np.abs(turn) > 1e-9)
        early, late, turn = early[crossing], late[crossing], turn[crossing]
        between = lines.ends[late, 0] - lines.ends[early, 0]
        here, there = _cross(between, spans[late]) / turn, _cross(between, spans[early]) / turn
        lead = here * spans[early, 2] - there * spans[late, 2] - between[:, 2]
        wrong = (np.maximum(np.abs(here - 0.5), np.abs(there - 0.5)) < 0.5 - 1e-6) & (lead > 1e-3)
        early, late, here, turn = (each[wrong] for each in (early, late, here, turn))
        sines = np.abs(turn) / (sizes[early] * sizes[late])
        patch(early, here, (halves[early] + halves[late]) / np.maximum(sines, 0.1))
        if sum(len(each.pens) for each in patches) > _MOST_PATCHES:
            return None
    middles = spots.middles
    for spot, line in overlapping(boxes_of(middles[:, None], radii[spots.pens, None]), boxes):
        offset = middles[spot] - lines.ends[line, 0]
        shares = np.clip(dots(offset[:, :2], spans[line, :2]) / sizes[line] ** 2, 0, 1)
        miss = shares[:, None] * spans[line] - offset
        reach = radii[spots.pens[spot]] + halves[line]
        ahead = (lengths(miss[:, :2]) < reach) & (miss[:, 2] > 0)
        patch(line[ahead], shares[ahead], reach[ahead])
    return _Wires.joined(patches)


def _cross(first: Floats, second: Floats) -> Floats:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def _exactly(lines: _Wires, spots: _Wires, patches: _Wires) -> _Wires:
    """Spots and patches are small, so their middles put them in order."""
    small = _Wires.joined([spots, patches[patches.colours[:, 3] == 1]])
    return _Wires.joined([lines, small[np.argsort(small.middles[:, 2], kind="stable")]])


def _by_slabs(lines: _Wires, spots: _Wires) -> _Wires:
    nearness = np.concatenate([lines.ends[..., 2].ravel(), spots.middles[:, 2]])
    low, thickness = nearness.min(), max(np.ptp(nearness), 1e-9) / _SLABS
    start, stop = (lines.ends[..., 2].T - low) / thickness
    first = np.minimum(start, stop).astype(np.intp)
    counts = np.maximum(start, stop).astype(np.intp) - first + 1
    rows = np.repeat(np.arange(len(first)), counts)
    slabs = first[rows] + ranks_within(counts)
    level = counts[rows] == 1
    rise = np.where(level, 1.0, (stop - start)[rows])
    entry, leaving = (np.where(level, end, (slabs + end - start[rows]) / rise) for end in (0, 1))
    wires = _Wires.joined([lines.pieces(rows, entry, leaving), spots])
    wires = replace(wires, colours=np.rint(wires.colours * 85) / 85)
    turns = np.concatenate([2 * slabs, 2 * ((spots.middles[:, 2] - low) // thickness) + 1])
    return wires[np.lexsort((colour_keys(wires.colours), wires.pens, turns))]
