"""The abstract directed graph, and its coefficient matrix as a heat map."""

import numpy as np

from ...geometry.arrays import Floats, Indices
from ...geometry.polygons import Polygons
from ..scene.viewpoint import View
from .guides import number_text
from .primitives import Faces, Label, Legend, Markers, Picture, Segments, Surface, in_space
from .sketch import MOST_EDGES_DRAWN, Sketch
from .subject import Subject
from .theme import translucent

_MOST_TILED = 200  # in a larger matrix a cell would be smaller than a pixel, so each gets a dot
_FAINTEST = 0.18  # a nonzero coefficient never looks like zero
_LEGEND_STEPS = 32


def graph_picture(subject: Subject) -> Picture:
    layout = subject.scene.layout
    if layout is None:
        return Picture(Surface.FLAT, subject.theme)
    sketch = Sketch(subject, Surface.FLAT, in_space(layout), View.GRAPH)
    sketch.edges()
    sketch.points()
    sketch.notes.append(Legend("Arrows lead to neighbours; dashed where the coefficient is negative."))
    return sketch.finished(1.0, guides=False)


def matrix_picture(subject: Subject) -> Picture:
    if subject.study is None:
        return Picture(Surface.FLAT, subject.theme)
    solution, count, theme = subject.study.solution, subject.count, subject.theme
    order = np.argsort(solution.labels, kind="stable")
    cell = 2 / count
    across = (np.argsort(order) + 0.5) * cell - 1
    sketch = Sketch(subject, Surface.FLAT, np.column_stack([across, -across, np.zeros(count)]), View.MATRIX)

    selected = across[subject.scene.selected_rows()]
    level = np.column_stack([0 * selected, -selected])
    band = max(cell / 2, 0.004)
    sketch.items.append(Faces(_tiles(level, (1, band)), colours=translucent(theme.focus, 0.25)))
    sketch.items.append(Faces(_tiles(-level[:, ::-1], (band, 1)), colours=translucent(theme.focus, 0.1)))
    sizes = np.bincount(solution.labels)
    halves = sizes[:, None] * np.full(2, cell / 2)
    middles = np.cumsum(sizes) * cell - 1 - halves[:, 0]
    blocks = _tiles(np.column_stack([middles, -middles]), halves)
    frame = _tiles(np.zeros((1, 2)), (1, 1))
    sketch.items.append(
        Segments(
            np.concatenate([blocks.sides(), frame.sides()]),
            0.7 * subject.line_width,
            colours=theme.grey(0.45),
        )
    )

    sources, targets = solution.edges
    if len(sources) > MOST_EDGES_DRAWN:
        sketch.notes.append(f"{len(sources):,} coefficients are too many to draw.")
    elif len(sources):
        values = solution.coefficients.data
        largest = float(np.abs(values).max())
        centres = np.column_stack([across[targets % count], -across[sources]])
        colours = _heat(subject, values / largest)
        if count <= _MOST_TILED:
            sketch.items.append(Faces(_tiles(centres, (cell / 2, cell / 2)), colours=colours))
        else:
            sketch.items.append(Markers(in_space(centres), 1.3, colours=colours))
        _legend(sketch, largest)
    if count <= _MOST_TILED:
        sketch.items.append(Markers(sketch.nodes, min(2.0, 120 / count), colours=theme.grey(0.35)))
    _numbers(sketch, across, order)
    sketch.notes.append(Legend("Row i holds the coefficients that make xᵢ. Points are grouped by component."))
    return sketch.finished(1.12, guides=False)


def row_at(picture: Picture, position: Floats) -> int | None:
    """The point whose row of the heat map holds the position."""
    if not len(picture.nodes) or np.abs(position).max() > 1:
        return None
    return int(np.abs(picture.nodes[:, 1] - position[1]).argmin())


def _tiles(centres: Floats, halves: Floats | tuple[float, float]) -> Polygons:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * np.reshape(halves, (-1, 1, 2))
    return Polygons.stacked(in_space(centres[:, None] + corners))


def _heat(subject: Subject, shares: Floats) -> Floats:
    theme = subject.theme
    hues = theme.components[(shares < 0).astype(np.intp)]
    return theme.background + (_FAINTEST + (1 - _FAINTEST) * np.abs(shares))[:, None] * (
        hues - theme.background
    )


def _legend(sketch: Sketch, largest: float) -> None:
    shares = (np.arange(_LEGEND_STEPS) + 0.5) * 2 / _LEGEND_STEPS - 1
    centres = np.column_stack([0.5 * shares, np.full(_LEGEND_STEPS, -1.13)])
    sketch.items.append(
        Faces(_tiles(centres, (0.52 / _LEGEND_STEPS, 0.03)), colours=_heat(sketch.subject, shares))
    )
    for sign in (-1.0, 1.0):
        _caption(sketch, number_text(sign * largest, 3), (0.5 * sign, -1.13), (sign, 0.0))


def _numbers(sketch: Sketch, across: Floats, order: Indices) -> None:
    """The selected points' numbers, and as many others as there is room for."""
    rows = [*sketch.subject.scene.selected_rows()[:10].tolist(), *order[:: -(-len(order) // 24)].tolist()]
    for row in dict.fromkeys(rows):
        _caption(sketch, str(row + 1), (-1.0, -across[row]), (-1.0, 0.0))
        _caption(sketch, str(row + 1), (across[row], 1.0), (0.0, 1.0))


def _caption(sketch: Sketch, text: str, position: tuple[float, float], side: tuple[float, float]) -> None:
    subject = sketch.subject
    size = 0.78 * subject.scene.style.font_size
    sketch.labels.append(Label(text, in_space(np.array(position)), subject.theme.grey(0.8), size, 3.0, side))
