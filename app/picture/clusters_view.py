"""The clusters before and after merging, over the spectrum of the graph's Laplacian."""

from itertools import pairwise

import numpy as np

from ...geometry.arrays import Floats, Indices
from ...geometry.polygons import Polygons, ranks_within
from ..scene.document import UNLABELLED
from ..scene.viewpoint import View
from .guides import number_text
from .primitives import Faces, Legend, Markers, Picture, Segments, Surface, in_space
from .sketch import Sketch, tiles
from .subject import Subject
from .theme import translucent

_TOP, _BOTTOM = 0.8, -0.15  # of the columns
_GAPS = 0.16  # of a column's height
_BAR = 0.035  # half its width
_CHART_LEFT, _CHART_RIGHT, _CHART_LOW, _CHART_HIGH = -0.8, 0.85, -0.9, -0.42
_MOST_NUMBERED = 12


def clusters_picture(subject: Subject) -> Picture:
    sketch = Sketch(subject, Surface.FLAT, np.empty((0, 3)), View.CLUSTERS)
    found = subject.study.clustering(subject.scene) if subject.study else None
    if isinstance(found, ValueError):
        sketch.notes.append(f"There are no clusters. {found}")
    elif found is not None:
        columns = {"Before": found.labels_before_merging, "After": found.labels}
        if subject.scene.truth is not None:
            columns["Truth"] = subject.scene.classes_by_rank()
        sketch.caption("Clusters before and after merging", (0.0, _TOP + 0.14), (0.0, 1.0))
        _flow(sketch, columns)
        _spectrum(sketch, found.spectrum, found.n_clusters)
    sketch.notes.append(
        Legend(
            "Bands follow the points from group to group. Each zero eigenvalue is a component, "
            "and one dot is filled for each cluster."
        )
    )
    return sketch.finished(1.0, guides=False)


def _flow(sketch: Sketch, columns: dict[str, Indices]) -> None:
    subject = sketch.subject
    per_point = (_TOP - _BOTTOM) * (1 - _GAPS) / subject.count
    places = np.linspace(-0.72, 0.72, len(columns))
    merged = columns["After"]
    stacks = [_stacked(groups, merged, per_point) for groups in columns.values()]
    for (left, right), (before, after) in zip(pairwise(places), pairwise(stacks), strict=True):
        _bands(sketch, left + _BAR, right - _BAR, before, after, merged, per_point)
    for place, (title, groups), (ranks, tops) in zip(places.tolist(), columns.items(), stacks, strict=True):
        _, members, sizes = np.unique(ranks, return_index=True, return_counts=True)
        centres = np.column_stack([np.full(len(tops), place), tops - sizes * per_point / 2])
        halves = np.column_stack([np.full(len(tops), _BAR), sizes * per_point / 2])
        sketch.items.append(Faces(tiles(centres, halves), colours=subject.group_colours(groups[members])))
        sketch.caption(
            f"{title}: {np.sum(groups[members] != UNLABELLED):,}", (place, _TOP + 0.02), (0.0, 1.0)
        )
        side = -1.0 if place == places[0] else 1.0
        for size, height in (
            zip(sizes.tolist(), centres[:, 1].tolist(), strict=True) if len(tops) <= _MOST_NUMBERED else ()
        ):
            sketch.caption(f"{size:,}", (place + side * _BAR, height), (side, 0.0))


def _stacked(groups: Indices, merged: Indices, per_point: float) -> tuple[Indices, Floats]:
    """Each point's bar, counted from the top, and each bar's top. A bar stands beside its clusters."""
    _, own, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(np.bincount(own, merged) / sizes, kind="stable")
    spare = (_TOP - _BOTTOM) * _GAPS
    gaps = np.linspace(0, spare, len(sizes)) if len(sizes) > 1 else spare / 2
    return np.argsort(order)[own], _TOP - gaps - (np.cumsum(sizes[order]) - sizes[order]) * per_point


def _bands(
    sketch: Sketch,
    left: float,
    right: float,
    before: tuple[Indices, Floats],
    after: tuple[Indices, Floats],
    merged: Indices,
    per_point: float,
) -> None:
    pairs, members, sizes = np.unique(
        np.column_stack([before[0], after[0]]), axis=0, return_index=True, return_counts=True
    )
    corners = np.empty((len(pairs), 4, 2))
    for side, (across, tops) in enumerate(((left, before[1]), (right, after[1]))):
        order = np.argsort(pairs[:, side], kind="stable")
        above = np.cumsum(sizes[order]) - sizes[order]
        within = above - above[np.arange(len(order)) - ranks_within(np.bincount(pairs[:, side]))]
        upper = np.empty(len(pairs))
        upper[order] = tops[pairs[order, side]] - within * per_point
        corners[:, [3 * side, 1 + side], 0] = across
        corners[:, 3 * side, 1], corners[:, 1 + side, 1] = upper, upper - sizes * per_point
    colours = translucent(sketch.subject.group_colours(merged[members]), 0.28)
    sketch.items.append(Faces(Polygons.stacked(in_space(corners)), colours=colours))


def _spectrum(sketch: Sketch, values: Floats, clusters: int) -> None:
    """The first eigenvalues, one for each cluster, are filled."""
    theme, style = sketch.subject.theme, sketch.subject.scene.style
    largest = float(values.max(initial=0.0)) or 1.0
    across = _CHART_LEFT + (np.arange(len(values)) + 0.5) * (_CHART_RIGHT - _CHART_LEFT) / max(1, len(values))
    dots = in_space(np.column_stack([across, _CHART_LOW + values / largest * (_CHART_HIGH - _CHART_LOW)]))
    corner = (_CHART_LEFT, _CHART_LOW)
    axes = in_space(np.array([[corner, (_CHART_LEFT, _CHART_HIGH)], [corner, (_CHART_RIGHT, _CHART_LOW)]]))
    size = style.point_size * min(1.0, 25 / max(1, len(values))) ** 0.5
    sketch.items += [
        Segments(axes, 0.7 * style.line_width, colours=theme.grey(0.5)),
        Markers(dots[:clusters], size, colours=theme.ink),
        Markers(dots[clusters:], size, hollow=True, colours=theme.ink),
    ]
    sketch.caption("Smallest eigenvalues of the normalised Laplacian", (0.0, _CHART_HIGH + 0.06), (0.0, 1.0))
    sketch.caption("0", corner, (-1.0, 0.0))
    sketch.caption(number_text(largest, 2), (_CHART_LEFT, _CHART_HIGH), (-1.0, 0.0))
    for place in range(0, len(values), max(1, -(-len(values) // _MOST_NUMBERED))):
        sketch.caption(str(place + 1), (across[place], _CHART_LOW - 0.02), (0.0, -1.0))
