"""Axes, grids and the sphere's graticule."""

import math
from functools import lru_cache

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.polygons import Polygons
from .lens import Lens
from .primitives import Guides, Item, Label, Markers, Picture, Segments, Surface, in_space
from .theme import Theme

Drawn = tuple[list[Item], list[Label]]

_GRID_SPACING = 11.0  # the least, in points
_NUMBER_SPACING = 40.0


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    exponent = math.floor(math.log10(least))
    return next(step for digit in (1, 2, 5, 10, 20) if (step := float(f"{digit}e{exponent}")) >= least)


def grid_step(lens: Lens) -> float:
    return round_step(_GRID_SPACING / lens.scale)


def number_text(value: float, digits: int = 4) -> str:
    """A number with a true minus sign."""
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def guide_items(picture: Picture, lens: Lens) -> Drawn:
    return ([], []) if picture.guides is None else _guide_items(picture.guides, picture.theme, lens)


@lru_cache(maxsize=8)
def _guide_items(guides: Guides, theme: Theme, lens: Lens) -> Drawn:
    if lens.spherical:
        return _graticule(guides, theme)
    return _plane(guides, theme, lens) if lens.surface is Surface.FLAT else _space(guides, theme, lens)


def _multiples(step: float, low: float, high: float) -> Floats:
    first = math.ceil(low / step)
    return (
        float(first) + np.arange(min(500, max(0, math.floor(high / step) - first + 1)), dtype=np.float64)
    ) * step


def _ruled(step: float, low: Floats, high: Floats) -> Floats:
    upright = [[(x, low[1]), (x, high[1])] for x in _multiples(step, low[0], high[0])]
    level = [[(low[0], y), (high[0], y)] for y in _multiples(step, low[1], high[1])]
    return in_space(np.array(upright + level).reshape(-1, 2, 2))


def _plane(guides: Guides, theme: Theme, lens: Lens) -> Drawn:
    low = lens.on_plane(np.array([0.0, lens.height]), np.zeros(3))
    high = lens.on_plane(np.array([lens.width, 0.0]), np.zeros(3))
    items: list[Item] = []
    labels = []
    if guides.grid:
        items.append(
            Segments(_ruled(grid_step(lens), low, high), 0.7 * guides.line_width, colours=theme.grey(0.07))
        )
    if guides.axes:
        axes = np.array([[low * (1, 0, 0), high * (1, 0, 0)], [low * (0, 1, 0), high * (0, 1, 0)]])
        step, tick, room = round_step(_NUMBER_SPACING / lens.scale), 1.5 / lens.scale, 10 / lens.scale
        ticks = [axes]
        for axis, side in enumerate([(0.0, -1.0), (-1.0, 0.0)]):
            for value in _multiples(step, low[axis] + room, high[axis] - room):
                position, across = value * np.eye(3)[axis], tick * np.eye(3)[1 - axis]
                if abs(value) > step / 2:
                    ticks.append(np.array([[position - across, position + across]]))
                    labels.append(_scale_label(number_text(value, 12), position, guides, theme, side))
        items.append(Segments(np.concatenate(ticks), 0.7 * guides.line_width, colours=theme.grey(0.42)))
    return items, labels


def _space(guides: Guides, theme: Theme, lens: Lens) -> Drawn:
    reach = 0.92 * (lens.camera.radius or 1.0)
    items: list[Item] = []
    labels = []
    if guides.grid:
        step = grid_step(lens)
        corner = np.full(2, step * math.floor(reach / step))
        items.append(
            Segments(_ruled(step, -corner, corner), 0.7 * guides.line_width, colours=theme.grey(0.1))
        )
    if guides.axes:
        axes = np.stack([-reach * np.eye(3), reach * np.eye(3)], axis=1)
        mark = round_step(0.39 * reach)
        items.append(Segments(axes, 0.6 * guides.line_width, head=3.5, colours=theme.grey(0.36)))
        items.append(Markers(mark * np.eye(3), 1.8, colours=theme.grey(0.5)))
        for name, direction in zip("xyz", np.eye(3), strict=True):
            labels.append(Label(f"${name}$", reach * direction, theme.grey(0.62), guides.font_size, 1.0))
        labels.append(_scale_label(number_text(mark), mark * np.eye(3)[2], guides, theme, (-1.0, 0.0)))
    return items, labels


def _scale_label(
    text: str, position: Floats, guides: Guides, theme: Theme, side: tuple[float, float]
) -> Label:
    return Label(text, position, theme.grey(0.62), 0.78 * guides.font_size, 2.5, side)


def _graticule(guides: Guides, theme: Theme) -> Drawn:
    if not guides.grid:
        return [], []
    turn = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    cos, sin = np.cos(turn), np.sin(turn)
    meridians = [
        np.column_stack([cos * np.cos(at), cos * np.sin(at), sin]) for at in np.radians(range(0, 180, 30))
    ]
    parallels = [
        np.column_stack([cos * np.cos(at), sin * np.cos(at), np.full_like(turn, np.sin(at))])
        for at in np.radians(range(-60, 90, 30))
    ]
    circles = Polygons.stacked(np.array(meridians + parallels))
    return [Segments(circles.sides(), 0.6 * guides.line_width, colours=theme.grey(0.3))], []
