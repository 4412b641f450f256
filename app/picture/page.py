"""From a picture to items on a page, in the order in which they are painted."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...geometry.arrays import Floats, Indices, dots, lengths, unit
from ...geometry.polygons import Polygons
from ...geometry.sphere import along_arcs, angles_between, arc_chords, refined_triangles
from .guides import guide_items
from .lens import Box, Lens
from .primitives import DASH, DASH_GAP, Faces, Item, Markers, Picture, Segments, Surface
from .theme import Theme, translucent

SCREEN_TOLERANCE = 0.15  # how far, in points, a chord may stray from its arc
_FAR_SIDE_OPACITY = 0.22
_FEW = 6  # elements: painting these costs less than asking whether they can be seen
_USUAL_OVERHANG = 5.0
_HEAD_WIDTH = 0.62  # of its length
_REMOTE = 2e4  # page coordinates beyond this lose too much in single precision, and overflow TeX


def on_page(
    picture: Picture, lens: Lens, box: Box, tolerance: float = SCREEN_TOLERANCE, whole_faces: bool = False
) -> list[Item]:
    """What reaches into the box, in page coordinates. Curves have become chords, and arrowheads tapers.

    A curved face becomes many triangles or, with `whole_faces`, one polygon that need not be convex.
    In space the order means nothing: nearness decides.
    """
    items = [*guide_items(picture, lens)[0], *picture.items]
    if not lens.spherical:
        return [part for item in items for part in _straight(item, picture, lens, box) if len(part)]
    step = np.sqrt(8 * tolerance / lens.scale)
    if lens.surface is Surface.MAP:
        parts = [_curved(item, lens, box, side, step, whole_faces) for item in items for side in (-1.0, 1.0)]
    else:
        sides = (-1.0, 1.0) if picture.far_side else (1.0,)
        parts = [_curved(item, lens, box, side, step, whole_faces) for side in sides for item in items]
    return [*(part for group in parts for part in group if len(part)), _rim(picture.theme, lens, step)]


def overhang(item: Item) -> float:
    """How far an item's ink reaches past its vertices, smoothing included."""
    if isinstance(item, Markers):
        return 0.6 * item.size + 1.0
    return max(item.width, item.head) / 2 + 1.5 if isinstance(item, Segments) else 1.0


@lru_cache(maxsize=8)
def _walls(lens: Lens, box: Box, reach: float, side: float) -> tuple[Floats, Floats]:
    return lens.walls((box[0] - reach, box[1] - reach, box[2] + reach, box[3] + reach), side)


def _reaching(item: Item, lens: Lens, box: Box, side: float = 1.0) -> Item:
    if len(item) <= _FEW:
        return item
    normals, levels = _walls(lens, box, _USUAL_OVERHANG * math.ceil(overhang(item) / _USUAL_OVERHANG), side)
    beyond = (normals @ item.vertices.T < levels[:, None]).view(np.uint8)
    walls_passed = beyond[0]
    for wall in range(1, len(beyond)):
        walls_passed = walls_passed + beyond[wall] * np.uint8(1 << wall)
    kept = np.flatnonzero(item.reduced(np.bitwise_and, walls_passed) == 0)
    return item if len(kept) == len(item) else item.take(kept)


def _straight(item: Item, picture: Picture, lens: Lens, box: Box) -> Iterator[Item]:
    item = _reaching(item, lens, box)
    if not len(item):
        return
    item = item.with_vertices(lens.turned(item.vertices))
    if item.fog and lens.surface is Surface.SPACE:
        item = _fogged(item, picture, lens)
    if lens.camera.distance is not None and (clearance := lens.clearance(item.vertices)).min() <= 0:
        item = item.clipped(clearance)
    item = item.with_vertices(lens.flattened(item.vertices))
    if isinstance(item, Segments) and item.head:
        spans = item.ends[:, 1] - item.ends[:, 0]
        parts: tuple[Item, ...] = _with_heads(item, lengths(spans[:, :2]), _along_lines)
    else:
        parts = (item,)
    for part in parts:
        yield _trimmed(part, lens)


def _fogged(item: Item, picture: Picture, lens: Lens) -> Item:
    depths = item.vertices[:, 2] - lens.turned(np.zeros(3))[2]
    middles = (item.reduced(np.minimum, depths) + item.reduced(np.maximum, depths)) / 2
    clearness = 1 - item.fog * np.clip(0.5 - 0.75 * middles / picture.fog_radius, 0, 1)
    if isinstance(item, Faces):
        return replace(item, colours=translucent(item.colours, item.colours[:, 3] * clearness))
    colours = picture.theme.background + clearness[:, None] * (item.colours - picture.theme.background)
    colours[:, 3] = item.colours[:, 3]
    return replace(item, colours=colours)


def _trimmed(item: Item, lens: Lens) -> Item:
    furthest = max(item.vertices.max(initial=0.0), -item.vertices.min(initial=0.0))
    if furthest < _REMOTE + max(lens.width, lens.height):
        return item
    for axis, size in enumerate((lens.width, lens.height)):
        item = item.clipped(item.vertices[:, axis] + 100)
        item = item.clipped(size + 100 - item.vertices[:, axis])
    return item


def _along_lines(ends: Floats, shares: Floats) -> Floats:
    return ends[:, 0] + shares[:, None] * (ends[:, 1] - ends[:, 0])


def _with_heads(
    arrows: Segments, page_lengths: Floats, along: Callable[[Floats, Floats], Floats]
) -> tuple[Segments, Segments]:
    """Shafts and heads. An arrow too short for its head stays a plain line."""
    headed: Indices = np.flatnonzero(page_lengths > 2 * arrows.gap + arrows.head)
    ends, sizes = arrows.ends[headed], page_lengths[headed]
    base, neck, tip = (along(ends, 1 - (arrows.gap + back * arrows.head) / sizes) for back in (1.0, 0.8, 0.0))
    shafts = arrows.ends.copy()
    shafts[headed, 1] = neck
    if arrows.dashed:
        # Two opposite arrows would fill each other's gaps, so both count their dashes from the same end.
        period = DASH + DASH_GAP
        skipped = period * ((arrows.gap + arrows.head) // period)
        backwards = np.flatnonzero((ends[:, 0] - ends[:, 1]) @ (1.0, np.pi, 0.0) > 0)
        shafts[headed[backwards], 1] = ends[backwards, 0]
        shafts[headed[backwards], 0] = along(ends, 1 - skipped / sizes)[backwards]
    heads = Segments(
        np.stack([base, tip], axis=1),
        max(_HEAD_WIDTH * arrows.head, 2.2 * arrows.width),
        tapered=True,
        colours=arrows.colours_of(headed),
    )
    return replace(arrows, ends=shafts, head=0.0), heads


def _curved(item: Item, lens: Lens, box: Box, side: float, step: float, whole_faces: bool) -> Iterator[Item]:
    """The part of an item on one half of the sphere: near or far on a globe, right or left on a map."""
    on_map = lens.surface is Surface.MAP
    item = item if on_map else _reaching(item, lens, box, side)
    if not len(item):
        return
    if side < 0 and not on_map:
        item = replace(item, colours=translucent(item.colours, item.colours[:, 3] * _FAR_SIDE_OPACITY))
    item = item.with_vertices(lens.turned(item.vertices))
    parts: tuple[Item, ...] = (item,)
    if isinstance(item, Segments) and item.head:
        parts = _with_heads(item, angles_between(item.ends[:, 0], item.ends[:, 1]) * lens.scale, along_arcs)
    for part in parts:
        # What lies exactly on the dividing circle belongs to the positive half.
        heights = side * (part.vertices[:, 0 if on_map else 2] + 1e-12)
        if heights.min(initial=1.0) <= 0:
            part = part.clipped(heights)
            part = part.with_vertices(unit(part.vertices))
        part = _as_chords(part, step, on_map, whole_faces)
        turned = part.vertices
        if on_map:
            turned = np.column_stack([np.copysign(turned[:, 0], side), turned[:, 1:]])
        yield _trimmed(part.with_vertices(lens.flattened(turned)), lens)


def _as_chords(item: Item, step: float, on_map: bool, whole_faces: bool) -> Item:
    def excess(start: Floats, end: Floats) -> Floats:
        spans = end - start
        squared = dots(spans, spans) / step**2
        if not on_map:
            return squared
        # The map bends most at the poles.
        parallel = np.sqrt(np.maximum(1 - np.maximum(start[..., 1] ** 2, end[..., 1] ** 2), 0.002))
        return np.asarray(squared / parallel / 2)

    line_step = step / 3 if on_map else step
    if isinstance(item, Segments) and not item.tapered:
        return item.as_pieces(*arc_chords(item.ends, line_step))
    if not isinstance(item, Faces) or not len(item):
        return item
    if whole_faces:
        chords, sides = arc_chords(item.polygons.sides(), line_step)
        return replace(item, polygons=Polygons.packed(chords[:, 0], np.bincount(item.polygons.owners[sides])))
    triangles, owners = item.polygons.triangles()
    pieces, sources = refined_triangles(triangles, excess)
    return item.as_pieces(Polygons.stacked(pieces), owners[sources])


@lru_cache(maxsize=4)
def _rim(theme: Theme, lens: Lens, step: float) -> Segments:
    angles = np.linspace(0, 2 * np.pi, int(2 * np.pi / step) + 8)[:-1]
    squash = 0.5 if lens.surface is Surface.MAP else 1.0
    outline = np.column_stack([np.cos(angles), squash * np.sin(angles), np.zeros_like(angles)])
    centre = replace(lens, surface=Surface.GLOBE).flattened(np.zeros(3))
    return Segments(
        Polygons.stacked(centre + lens.scale * outline[None]).sides(), 0.7, colours=theme.grey(0.7)
    )
