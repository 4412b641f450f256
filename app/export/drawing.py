"""One picture, seen through one camera, drawn into a rectangle of a page."""

from dataclasses import dataclass, replace

import numpy as np

from ...geometry.arrays import Floats
from ..picture.guides import guide_items
from ..picture.labels import HALO, PlacedLabel, placed_labels
from ..picture.lens import Box, Lens
from ..picture.page import on_page, overhang
from ..picture.primitives import Item, Picture, Segments, Surface
from ..picture.theme import translucent
from ..scene.viewpoint import Camera
from .depth import Hidden, in_depth
from .marks import HALO_OPACITY, Layer, Mark, Text, colour_of
from .tracing import FLATNESS, Tracer

FARTHEST = 3.0  # in radii of the picture: no frame is widened for what lies beyond

_EVERYWHERE = (-1e4, -1e4, 1e4, 1e4)
_CURVE_STEP = 0.6  # radians: a cubic follows an arc of this length to a millionth of its radius
_LARGEST_CURVED = 4000.0  # the radius, in points, of a globe that is magnified too far for its arcs to bend
_AXES_MARGIN = 10.0
_FITTING_ROUNDS = 16
_MOST_LABEL_TESTS = 100_000


@dataclass(frozen=True, eq=False)
class Framing:
    """The part `box` of the lens's page is what is drawn."""

    lens: Lens
    box: Box
    labels: list[PlacedLabel]
    whole: bool  # whether all the ink is inside the box

    @property
    def size(self) -> tuple[float, float]:
        return self.box[2] - self.box[0], self.box[3] - self.box[1]


def shows_all(camera: Camera, picture: Picture) -> bool:
    """Whether the camera was left to take in the whole picture, not zoomed in or panned."""
    if camera.radius is None or (not any(camera.centre) and camera.radius >= picture.radius):
        return True
    # The space view's camera holds still while points are added or dragged outwards.
    lens = Lens.onto(picture, camera, 1, 1)
    return picture.guides is not None and not lens.spherical and takes_in(lens, picture.nodes)


def takes_in(lens: Lens, positions: Floats) -> bool:
    """Whether the lens looks at the origin, and has all of these on its page."""
    spots = lens.project(positions)[:, :2]
    return not any(lens.camera.centre) and bool(((spots >= 0) & (spots <= lens.page[2:])).all())


def as_seen(picture: Picture, camera: Camera, width: float, height: float, moving: bool = False) -> Framing:
    """What a view of this size shows. Labels that dodged `moving` lines would flicker."""
    lens = Lens.onto(picture, camera, width, height)
    labels = placed_labels(picture, lens) if moving else _labels(picture, lens, lens.page)
    return Framing(lens, lens.page, labels, whole=False)


def framed(picture: Picture, camera: Camera, width: float, height: float, largest: float = np.inf) -> Framing:
    """At most width × height. A camera that shows everything gives just the room that the ink needs.

    `largest` limits that framing's lens, so that several pictures can share one scale.
    """
    if not shows_all(camera, picture) or _runs_to_infinity(picture):
        return as_seen(picture, camera, width, height)
    # The axes of the plane have no ends of their own: they fill whatever frame the rest is given.
    guides = picture.guides
    endless = picture.surface is Surface.FLAT and guides is not None and (guides.axes or guides.grid)
    bounded = replace(picture, guides=None) if endless else picture
    margin = min(_AXES_MARGIN, min(width, height) / 8) * endless
    room, side = np.array([width, height]) - 2 * margin, min(width, height, largest)
    for attempt in range(_FITTING_ROUNDS):
        lens = Lens.onto(picture, replace(camera, radius=None), side, side)
        labels = _labels(bounded, lens, _EVERYWHERE)
        low, high = _extent(bounded, lens, labels, endless)
        growth = float((room / np.maximum(high - low, side / 4)).min())
        if growth >= 1 and (growth < 1.004 or attempt > 3 or side >= largest):
            break
        side = min(largest, side * growth * (1 - 0.0004 * 1.5**attempt))
    else:
        raise ValueError(
            "The labels do not fit in a figure this small. Make it larger, or the labels smaller or shorter."
        )
    if not endless:
        return Framing(lens, (low[0], low[1], high[0], high[1]), labels, whole=True)
    width, height = np.clip(high - low + 2 * margin, min(width, height) / 3, (width, height)).tolist()
    centred = lens.panned((lens.width - low - high) / 2)
    return as_seen(picture, replace(centred, radius=min(width, height) / 2 / lens.scale), width, height)


def _labels(picture: Picture, lens: Lens, room: Box) -> list[PlacedLabel]:
    """A figure has the time, which a drag has not, to keep its labels off the lines too."""
    affordable = 0 < len(picture.labels) * sum(map(len, picture.items)) <= _MOST_LABEL_TESTS
    items = on_page(picture, lens, room, 1.0, whole_faces=True) if affordable else []
    return placed_labels(
        picture, lens, within=room, lines=[item for item in items if isinstance(item, Segments)]
    )


def _runs_to_infinity(picture: Picture) -> bool:
    """As a stereographic projection may."""
    reaches = (np.abs(item.vertices).max(initial=0.0) for item in picture.items)
    return picture.surface is Surface.SPACE and max(reaches, default=0.0) > FARTHEST * picture.radius


def _extent(picture: Picture, lens: Lens, labels: list[PlacedLabel], origin: bool) -> tuple[Floats, Floats]:
    centre = np.array([lens.width, lens.height]) / 2
    corners = [centre[None]] if origin or not picture.items else []
    items = [*guide_items(picture, lens)[0], *picture.items]
    if lens.spherical:
        radii = lens.scale * np.array([1.0, 0.5 if lens.surface is Surface.MAP else 1.0])
        reach = radii + max(map(overhang, items), default=1.0)
        corners.append(np.array([centre - reach, centre + reach]))
    for item in () if lens.spherical else items:
        spots = lens.project(item.vertices[lens.visible(item.vertices)])[:, :2]
        if len(spots):
            corners.append(np.array([spots.min(axis=0) - overhang(item), spots.max(axis=0) + overhang(item)]))
    for placed in labels:
        corners.append(placed.box.reshape(2, 2) + HALO * placed.label.size * np.array([[-1], [1]]))
    every = np.concatenate(corners)
    return every.min(axis=0), every.max(axis=0)


def draw_picture(
    picture: Picture,
    camera: Camera,
    box: Box,
    *,
    hidden: Hidden | None = None,
    transparent: bool = False,
) -> Layer:
    """The picture, as large as fits in the box and centred there. `hidden=None` does as the screen does."""
    picture = with_hidden(picture, hidden)
    framing = framed(picture, camera, box[2] - box[0], box[3] - box[1])
    return drawn(picture, framing, ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2), hidden, transparent)


def with_hidden(picture: Picture, hidden: Hidden | None) -> Picture:
    return picture if hidden is None else replace(picture, far_side=hidden is not Hidden.DROPPED)


def drawn(
    picture: Picture, framing: Framing, centre: tuple[float, float], hidden: Hidden | None, transparent: bool
) -> Layer:
    lens, background = framing.lens, picture.theme.background
    shift = np.array(centre) - np.reshape(framing.box, (2, 2)).mean(axis=0)
    curved = lens.surface is Surface.GLOBE and lens.scale < _LARGEST_CURVED
    tolerance = _CURVE_STEP**2 * lens.scale / 8 if curved else FLATNESS
    items = on_page(picture, lens, framing.box, tolerance, whole_faces=True)
    in_space = lens.surface is Surface.SPACE
    tracer = Tracer(
        shift, background, not transparent, lens.project(np.zeros(3)) if curved else None, in_space
    )
    marks: list[Mark] = []
    if in_space:
        marks += in_depth(items, tracer, hidden or Hidden.FADED)
    for item in () if in_space else items:
        dashed = hidden is Hidden.DASHED and lens.surface is Surface.GLOBE
        marks += tracer.marks(_dashed_if_far(item) if dashed else item)
    halo = None if transparent else colour_of(translucent(background, HALO_OPACITY))
    for placed in framing.labels:
        label, (left, baseline) = placed.label, (placed.baseline + shift).tolist()
        marks.append(
            Text(label.text, left, baseline, label.size, colour_of(label.colour), halo, centred=True)
        )
    left, top, right, bottom = np.add(framing.box, np.tile(shift, 2)).tolist()
    return Layer(marks, None if framing.whole else (left, top, right, bottom))


def _dashed_if_far(item: Item) -> Item:
    if not isinstance(item, Segments) or item.tapered or item.vertices[:, 2].mean() > -1e-6:
        return item
    return replace(
        item, dashed=True, colours=translucent(item.colours, np.minimum(2.5 * item.colours[:, 3], 1))
    )
