"""Neighbourhood triangles and residual holes on the unit sphere."""

import numpy as np

from ...geometry.arrays import Floats, Indices, dots, lengths, unit, with_negatives
from ...geometry.polygons import Polygons
from ...geometry.rows import Rows
from ...geometry.sphere import arc_chords, refined_triangles
from ...solver.regions import AssumptionFails, Holes
from ..scene.study import Study
from ..scene.style import Layer
from ..scene.viewpoint import View
from .chosen_cones import ChosenCones
from .primitives import Faces, Legend, Markers, Picture, Segments, Surface
from .sketch import Sketch, cone_sides
from .subject import Subject
from .theme import translucent

_TRIANGLE_OPACITY = 0.15
_MOST_POINTS_IN_TRANSITION = 2000
_TRANSITION_STEP = 0.15  # radians


def sphere_picture(subject: Subject) -> Picture:
    scene = subject.scene
    study = subject.study if scene.form.is_plain else None
    if study and scene.cones_to_sphere < 1 and subject.count <= _MOST_POINTS_IN_TRANSITION:
        return _transition(subject, study, scene.cones_to_sphere)
    surface = Surface.MAP if scene.shows(Layer.FLAT_MAP) else Surface.GLOBE
    sketch = Sketch(subject, surface, with_negatives(unit(scene.points)), View.SPHERE)
    sketch.notes.append(Legend("z is the direction of x."))
    if scene.shows(Layer.HOLES):
        sketch.notes.append(Legend("Solid patches are holes, which no triangle covers."))
    if study:
        holes = _holes(sketch, study) if scene.shows(Layer.HOLES) else None
        _triangles(sketch, study)
        cones = ChosenCones(sketch, study)
        for index, colour in subject.featured(Layer.CONE):
            _highlight(sketch, sketch.nodes[cones.rays(index)], colour, 0.42, 0.8)
        _highlight(sketch, cones.shared_by_pair(), subject.theme.overlap, 0.55, 0.9)
        sketch.edges(Layer.SPHERE_EDGES, strength=1.0)
        if holes and scene.hole and (chosen := holes.containing(np.array(scene.hole))) is not None:
            _selected_hole(sketch, holes, chosen)
    else:
        sketch.edges(Layer.SPHERE_EDGES, strength=1.0)
        sketch.explain_form("Triangles and holes")
    sketch.points(sketch.with_direction(sketch.nodes), letter="z")
    if scene.cones_to_sphere < 1 and study:
        sketch.notes.append(f"The cones are animated for up to {_MOST_POINTS_IN_TRANSITION:,} points.")
    return sketch.finished(1.0)


def _outlines(directions: Floats, cones: Rows) -> Polygons:
    return Polygons(directions.take(cones.values, axis=0), cones.offsets)


def _triangles(sketch: Sketch, study: Study) -> None:
    """A tie's cone has more than three corners, and a flat cone is only an arc."""
    subject = sketch.subject
    cones = study.distinct_cones(subject.rows_showing(Layer.TRIANGLES), True)
    sizes = study.cones.sizes[cones]
    for chosen, filled in ((cones[sizes > 2], True), (cones[sizes == 2], False)):
        outlines = _outlines(sketch.nodes, study.cones.take(chosen))
        if filled:
            sketch.items.append(
                Faces(outlines, colours=translucent(subject.colours(chosen), _TRIANGLE_OPACITY))
            )
        colours = subject.theme.faded(subject.colours(chosen[outlines.owners]), 0.75 if filled else 1.0)
        sketch.items.append(
            Segments(outlines.sides(), subject.line_width * (0.65 if filled else 1.5), colours=colours)
        )


def _highlight(sketch: Sketch, corners: Floats, colour: Floats, strength: float, opacity: float) -> None:
    """Pale and nearly opaque, so that it does not turn to mud over the triangles beneath."""
    if len(corners) > 1:
        shape, subject = Polygons.stacked(corners[None]), sketch.subject
        if len(corners) > 2:
            sketch.items.append(
                Faces(shape, colours=translucent(subject.theme.faded(colour, strength), opacity))
            )
        sketch.items.append(Segments(shape.sides(), 1.6 * subject.scene.style.line_width, colours=colour))


def _holes(sketch: Sketch, study: Study) -> Holes | None:
    holes, subject = study.holes, sketch.subject
    if isinstance(holes, AssumptionFails):
        sketch.notes.append(f"Holes are not drawn. {holes}")
        return None
    shapes = Polygons(holes.corners, holes.offsets)
    sketch.items.append(Faces(shapes, colours=subject.theme.hole))
    if not subject.scene.shows(Layer.TRIANGLES):
        sketch.items.append(Segments(shapes.sides(), subject.line_width, colours=subject.theme.hole))
    return holes


def _selected_hole(sketch: Sketch, holes: Holes, chosen: int) -> None:
    hole, style, ink = holes[chosen], sketch.subject.scene.style, sketch.subject.theme.ink
    sketch.items.append(
        Segments(Polygons.stacked(hole.corners[None]).sides(), 1.7 * style.line_width, colours=ink)
    )
    sketch.items.append(Markers(hole.corners, 0.6 * style.point_size, colours=ink))
    for corner, angle in zip(hole.corners, np.degrees(hole.angles), strict=True):
        sketch.label(f"{angle:.0f}°", corner, ink, essential=False)


def _transition(subject: Subject, study: Study, share: float) -> Picture:
    """Each cone's facet, a share of the way along its rays to the sphere."""

    def carried(directions: Floats, distances: Floats) -> Floats:
        return directions * (share + (1 - share) * distances / subject.radius)[..., None]

    def on_facets(directions: Floats, cones: Indices) -> Floats:
        return carried(directions, 1 / dots(directions, duals[cones, None]))

    duals, directions = with_negatives(study.solution.duals), unit(subject.signed)
    sketch = Sketch(subject, Surface.SPACE, carried(directions, lengths(subject.signed)), View.SPHERE)
    sketch.notes.append(Legend("Each cone meets the sphere in a triangle."))
    fog = 0.5 + 0.5 * share
    every = study.distinct_cones(subject.rows_showing(Layer.TRIANGLES), True)
    featured = [(np.array([index]), colour) for index, colour in subject.featured(Layer.CONE)]
    for cone, _ in featured:
        every = every[study.cone_fingerprints[every] != study.cone_fingerprints[cone]]
    for cones, highlight in [(every, None), *featured]:
        cones = cones[study.cones.sizes[cones] > 2]
        if not len(cones):
            continue
        outlines = _outlines(directions, study.cones.take(cones))
        triangles, owners = outlines.triangles()
        pieces, sources = refined_triangles(triangles, lambda a, b: lengths(b - a) / _TRANSITION_STEP)
        chords, sides = arc_chords(outlines.sides(), _TRANSITION_STEP)
        capped, edged, walled = cones[owners[sources]], cones[outlines.owners[sides]], cones[outlines.owners]
        fill, line, wall = (
            subject.colours(each) if highlight is None else highlight for each in (capped, edged, walled)
        )
        opacity = _TRIANGLE_OPACITY if highlight is None else 0.5
        walls = cone_sides(on_facets(outlines.sides(), walled))
        sketch.items += [
            Faces(walls, colours=translucent(wall, 0.35 * opacity * (1 - share) ** 2), fog=fog),
            Faces(Polygons.stacked(on_facets(pieces, capped)), colours=translucent(fill, opacity), fog=fog),
            Segments(on_facets(chords, edged), 0.8 * subject.line_width, colours=line, fog=fog),
        ]
    sketch.points()
    return sketch.finished(1.0, guides=False)
