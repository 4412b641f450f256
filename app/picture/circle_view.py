"""Neighbourhood arcs on the unit circle, stacked in lanes so that overlaps can be read."""

import heapq
from dataclasses import replace

import numpy as np

from ...geometry.arrays import Floats, Indices, unit
from ...geometry.polygons import Polygons
from ...geometry.rows import distinct_rows
from ...geometry.sphere import arc_chords
from ..scene.study import Study
from ..scene.style import Layer
from ..scene.viewpoint import View
from .chosen_cones import ChosenCones
from .primitives import Faces, Legend, Markers, Picture, Segments, Surface
from .sketch import Sketch
from .subject import Subject
from .theme import translucent

_FIRST_LANE, _LAST_LANE = 1.12, 1.5
_WIDEST_LANE = 0.08
_OWN_LANES = 8  # up to this many points, each keeps a lane to itself however it is dragged
_STEP = 0.03  # radians


def circle_picture(subject: Subject) -> Picture:
    sketch = Sketch(subject, Surface.FLAT, unit(subject.signed), View.SPHERE)
    turn = np.linspace(0, 2 * np.pi, 256, endpoint=False)
    circle = Polygons.stacked(np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])[None])
    study = subject.study if subject.scene.form.is_plain else None
    if study:
        _wedges(sketch, study)
    sketch.items.append(
        Segments(circle.sides(), subject.scene.style.line_width, colours=subject.theme.grey(0.7))
    )
    if study:
        _arcs(sketch, study)
    sketch.notes.append(Legend("z is the direction of x. Its arc runs between its two neighbours."))
    sketch.explain_form("Arcs")
    sketch.edges(Layer.SPHERE_EDGES)
    sketch.points(sketch.with_direction(sketch.nodes), letter="z")
    sketch.labels = [replace(label, side=(-label.position[0], -label.position[1])) for label in sketch.labels]
    return sketch.finished(_LAST_LANE / 1.1, guides=False)


def arc_lanes(starts: Floats, spans: Floats) -> Indices:
    """Lanes in which no two arcs meet, on a circle of circumference π, where x and −x are one."""
    lanes = np.empty(len(starts), dtype=np.intp)
    starts = starts % np.pi
    ends = starts + spans * 1.02 + 1e-9
    first_starts: list[float] = []
    free_from: list[tuple[float, int]] = []
    for arc, start, end in zip(
        *(each[np.argsort(starts)].tolist() for each in (np.arange(len(starts)), starts, ends)), strict=True
    ):
        if free_from and free_from[0][0] < start and end - np.pi < first_starts[free_from[0][1]]:
            lane = heapq.heappop(free_from)[1]
        else:
            lane = len(first_starts)
            first_starts.append(start)
        heapq.heappush(free_from, (end, lane))
        lanes[arc] = lane
    return lanes


def _arcs(sketch: Sketch, study: Study) -> None:
    subject, cones, count = sketch.subject, study.cones, sketch.subject.count
    rows = np.flatnonzero((cones.sizes[:count] == 2) & subject.showing(Layer.TRIANGLES))
    if not len(rows):
        return
    if count <= _OWN_LANES:
        drawn, lanes, lane_count = rows, rows, count
    else:
        drawn, group = distinct_rows(study.cone_fingerprints, rows)
        start, end = (np.arctan2(ray[:, 1], ray[:, 0]) for ray in _ends(sketch, study, drawn).swapaxes(0, 1))
        lanes = arc_lanes(start, (end - start) % (2 * np.pi))[group % len(drawn)]
        lane_count = int(lanes.max()) + 1
    radii = np.zeros(count)
    radii[rows] = _FIRST_LANE + lanes * min(_WIDEST_LANE, (_LAST_LANE - _FIRST_LANE) / max(1, lane_count - 1))
    radii = np.tile(radii, 2)

    def stack(indices: Indices, width: float, colours: Floats | None) -> None:
        chords, owners = arc_chords(_ends(sketch, study, indices), _STEP)
        colours = subject.theme.faded(subject.colours(indices[owners]), 0.6) if colours is None else colours
        sketch.items.append(Segments(chords * radii[indices[owners], None, None], width, colours=colours))

    owners = np.concatenate([rows, rows + count])
    beads = sketch.nodes[owners] * radii[owners, None]
    spokes = np.stack([sketch.nodes[owners], sketch.nodes[owners] * radii.max()], axis=1)
    sketch.items.append(Segments(spokes, 0.6 * subject.line_width, colours=subject.theme.grey(0.25)))
    stack(np.concatenate([drawn, drawn + count]), 3 * subject.line_width, None)
    for index, colour in subject.highlights():
        if radii[index]:
            stack(np.array([index]), 4.2 * subject.line_width, colour)
    sketch.items.append(Markers(beads, 0.8 * subject.marker_size, colours=subject.colours(owners)))


def _ends(sketch: Sketch, study: Study, indices: Indices) -> Floats:
    return sketch.nodes[study.cones.take(indices).values].reshape(-1, 2, 3)


def _wedges(sketch: Sketch, study: Study) -> None:
    subject = sketch.subject
    cones = ChosenCones(sketch, study)
    wedges = [
        (sketch.nodes[cones.rays(index)], translucent(colour, 0.2))
        for index, colour in subject.featured(Layer.CONE)
    ]
    wedges.append(
        (cones.shared_by_pair(), translucent(subject.theme.faded(subject.theme.overlap, 0.35), 0.9))
    )
    for ends, colour in wedges:
        if len(ends) == 2:
            rim = arc_chords(ends[None], _STEP)[0]
            outline = np.concatenate([np.zeros((1, 3)), rim[:, 0], rim[-1:, 1]])
            sketch.items.append(Faces(Polygons.stacked(outline[None]), colours=colour))
