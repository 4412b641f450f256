"""The abstract directed graph, and its coefficient matrix as a heat map."""

import numpy as np

from ...geometry.arrays import Floats, Indices
from ...geometry.layout import graph_layout
from ...solver.components import component_labels
from ..scene.study import Study
from ..scene.viewpoint import View
from ..scene.wording import GROUP_NOUNS
from .guides import number_text
from .primitives import Faces, Legend, Markers, Picture, Segments, Surface, in_space
from .sketch import MOST_EDGES_DRAWN, Sketch, tiles
from .subject import Subject
from .theme import translucent

_MOST_TILED = 200  # in a larger matrix a cell would be smaller than a pixel, so each gets a dot
_FAINTEST = 0.18  # a nonzero coefficient never looks like zero
_LEGEND_STEPS = 32
_STRONG = 0.25
_MOST_NUMBERS = 12


def first_layout(study: Study) -> Floats:
    """With a residual, weak edges join everything to everything, so only strong ones place the nodes."""
    solution, count = study.solution, len(study.solution.points)
    sources, targets, pieces = solution.edges[0], solution.edges[1] % count, solution.labels
    if solution.form.weight is not None:
        strong = study.edge_strengths >= _STRONG
        sources, targets = sources[strong], targets[strong]
        pieces = component_labels(count, sources, targets)
    return graph_layout(sources, targets, pieces)


def graph_picture(subject: Subject) -> Picture:
    layout = subject.scene.layout
    if layout is None:
        return Picture(Surface.FLAT, subject.theme)
    sketch = Sketch(subject, Surface.FLAT, in_space(layout), View.GRAPH)
    sketch.edges()
    sketch.bridging_edges()
    sketch.points()
    sketch.explain_arrows()
    return sketch.finished(1.0, guides=False)


def matrix_picture(subject: Subject) -> Picture:
    if subject.study is None:
        return Picture(Surface.FLAT, subject.theme)
    solution, count, theme = subject.study.solution, subject.count, subject.theme
    colouring, groups = subject.grouped
    order = np.argsort(groups, kind="stable")
    cell = 2 / count
    across = (np.argsort(order) + 0.5) * cell - 1
    sketch = Sketch(subject, Surface.FLAT, np.column_stack([across, -across, np.zeros(count)]), View.MATRIX)

    selected = across[subject.scene.selected_rows()]
    level = np.column_stack([0 * selected, -selected])
    band = max(cell / 2, 0.004)
    sketch.items.append(Faces(tiles(level, (1, band)), colours=translucent(theme.grey(0.5), 0.24)))
    sketch.items.append(Faces(tiles(-level[:, ::-1], (band, 1)), colours=translucent(theme.grey(0.5), 0.1)))
    sizes = np.unique(groups, return_counts=True)[1]
    halves = sizes[:, None] * np.full(2, cell / 2)
    middles = np.cumsum(sizes) * cell - 1 - halves[:, 0]
    blocks = tiles(np.column_stack([middles, -middles]), halves)
    frame = tiles(np.zeros((1, 2)), (1, 1))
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
            sketch.items.append(Faces(tiles(centres, (cell / 2, cell / 2)), colours=colours))
        else:
            sketch.items.append(Markers(in_space(centres), 1.3, colours=colours))
        _legend(sketch, largest)
    if count <= _MOST_TILED:
        sketch.items.append(Markers(sketch.nodes, min(2.0, 120 / count), colours=theme.grey(0.35)))
    _numbers(sketch, across, order)
    sketch.notes.append(
        Legend(f"Row i holds the coefficients that make xᵢ. Points are grouped by {GROUP_NOUNS[colouring]}.")
    )
    return sketch.finished(1.12, guides=False)


def row_at(picture: Picture, position: Floats) -> int | None:
    """The point whose row of the heat map holds the position."""
    if not len(picture.nodes) or np.abs(position).max() > 1:
        return None
    return int(np.abs(picture.nodes[:, 1] - position[1]).argmin())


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
        Faces(tiles(centres, (0.52 / _LEGEND_STEPS, 0.03)), colours=_heat(sketch.subject, shares))
    )
    for sign in (-1.0, 1.0):
        sketch.caption(number_text(sign * largest, 3), (0.5 * sign, -1.13), (sign, 0.0))


def _numbers(sketch: Sketch, across: Floats, order: Indices) -> None:
    """The selected points' numbers, and as many others as there is room for."""
    rows = [
        *sketch.subject.scene.selected_rows()[:10].tolist(),
        *order[:: -(-len(order) // _MOST_NUMBERS)].tolist(),
    ]
    for row in dict.fromkeys(rows):
        sketch.caption(str(row + 1), (-1.0, -across[row]), (-1.0, 0.0))
        sketch.caption(str(row + 1), (across[row], 1.0), (0.0, 1.0))
