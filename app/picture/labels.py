"""Placing labels on the page, clear of one another and of the points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Floats, Mask, lengths, unit
from .guides import guide_items
from .lens import Box, Lens
from .lettering import Lettering, typeset
from .primitives import Label, Picture, Segments

HALO = 0.13  # of the font size: the rim of background that keeps a label legible over lines

_TURNS = np.radians([0, 45, -45, 90, -90, 135, -135, 180])
_MOST_OBSTACLES = 400
_NODE_RADIUS = 2.0
_BREATHING_ROOM = 0.8
_RELUCTANCE = 0.15  # square points of ink for each radian


@dataclass(frozen=True, eq=False)
class PlacedLabel:
    label: Label
    lettering: Lettering
    box: Floats  # of the ink: left, top, right, bottom

    @property
    def baseline(self) -> Floats:
        """Where on the page the lettering's origin is."""
        return self.box[[0, 3]] - self.label.size * self.lettering.low * (1, -1)


def placed_labels(
    picture: Picture,
    lens: Lens,
    letter: Callable[[str], Lettering | None] = typeset,
    within: Box | None = None,
    lines: Sequence[Segments] = (),
) -> list[PlacedLabel]:
    """Labels that have no free side are left out, unless essential; so are those that `letter` declines.

    They keep `within` a box, which is the lens's page unless given. Of its free sides, each takes the
    one that covers least of the `lines`, which are on the page.
    """
    room = within or lens.page
    labels = sorted([*picture.labels, *guide_items(picture, lens)[1]], key=lambda label: not label.essential)
    positions = np.reshape([label.position for label in labels], (-1, 3))
    anchors = lens.project(positions)[:, :2]
    seen = np.flatnonzero(lens.visible(positions) & _within(anchors, np.add(room, (-1, -1, 1, 1))))
    lettered = [(index, lettering) for index in seen if (lettering := letter(labels[index].text)) is not None]
    if not lettered:
        return []
    labels = [labels[index] for index, _ in lettered]
    letterings = [lettering for _, lettering in lettered]
    boxes = _candidates(labels, letterings, anchors[[index for index, _ in lettered]], lens)
    edges = np.ascontiguousarray(np.moveaxis(boxes, 2, 0))
    blocked = _obstructed(edges, picture, lens, room)
    placed = []
    for label, lettering, options, taken in zip(labels, letterings, boxes, blocked, strict=True):
        choice = (1e6 * taken + _ink_under(options, lines, picture) if lines else taken).argmin()
        if taken[choice] and not label.essential:
            continue
        placed.append(PlacedLabel(label, lettering, options[choice]))
        blocked |= _touching(edges, options[choice].tolist(), 0.8)
    return placed


def _candidates(labels: list[Label], letterings: list[Lettering], anchors: Floats, lens: Lens) -> Floats:
    """Eight boxes around each anchor, the one away from the origin first."""
    outward = anchors - lens.project(np.zeros(3))[:2] + (1e-6, -1e-6)
    angles = np.arctan2(outward[:, 1], outward[:, 0])[:, None] + _TURNS
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=2)
    for row, label in enumerate(labels):
        if label.side is not None:
            directions[row] = unit(np.array(label.side) * (1, -1))
    sizes, clearances = np.array([(label.size, label.clearance) for label in labels]).T
    halves = (np.array([each.high - each.low for each in letterings]) * sizes[:, None] / 2)[:, None]
    # The corner or side of the box that faces the anchor ends up a clearance away from it.
    centres = (
        anchors[:, None] + directions * clearances[:, None, None] + np.clip(1.5 * directions, -1, 1) * halves
    )
    for row, label in enumerate(labels):
        if label.offset is not None:
            centres[row] = anchors[row] + np.multiply(label.offset, (1, -1))
    return np.concatenate([centres - halves, centres + halves], axis=2)


def _ink_under(boxes: Floats, lines: Sequence[Segments], picture: Picture) -> Floats:
    """How much ink each box would cover, with a little added for each step away from the first side."""
    ink = _RELUCTANCE * np.abs(_TURNS)
    for item in lines:
        start, span = item.ends[:, 0, :2], item.ends[:, 1, :2] - item.ends[:, 0, :2]
        corners = boxes.reshape(-1, 2, 1, 2) + _BREATHING_ROOM * np.array([-1, 1])[:, None, None]
        shares = np.clip((corners - start) / np.where(span == 0, 1e-12, span), 0, 1)
        inside = np.maximum(shares.max(axis=1).min(axis=2) - shares.min(axis=1).max(axis=2), 0)
        contrast = np.abs(item.colours - picture.theme.background)[:, :3].mean(axis=1) * item.colours[:, 3]
        ink = ink + inside @ (item.width * contrast * lengths(span))
    return ink


def _within(spots: Floats, box: Floats) -> Mask:
    return np.asarray(((spots >= box[:2]) & (spots <= box[2:])).all(axis=1))


def _touching(edges: Floats, box: Sequence[float | Floats], margin: float) -> Mask:
    left, top, right, bottom = box
    across = (edges[0] < right + margin) & (edges[2] > left - margin)
    return np.asarray(across & (edges[1] < bottom + margin) & (edges[3] > top - margin))


def _obstructed(edges: Floats, picture: Picture, lens: Lens, room: Box) -> Mask:
    blocked: Mask = (edges[0] < room[0]) | (edges[1] < room[1]) | (edges[2] > room[2]) | (edges[3] > room[3])
    if len(picture.nodes) <= _MOST_OBSTACLES:
        x, y, _ = lens.project(picture.nodes[lens.visible(picture.nodes)]).T
        blocked |= _touching(edges[..., None], (x, y, x, y), _NODE_RADIUS).any(axis=2)
    return blocked
