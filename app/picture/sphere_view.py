"""Neighbourhood triangles and residual holes on the unit sphere."""

import numpy as np

from ...geometry.arrays import Floats, Indices, dots, lengths, unit, with_negatives
from ...geometry.polygons import Polygons
from ...geometry.sphere import arc_chords, refined_triangles
from ...solver.regions import AssumptionFails, Holes, cone_intersection
from ..scene.study import Study
from ..scene.style import Layer
from .primitives import Faces, Markers, Picture, Segments, Surface
from .space_view import cone_sides
from .subject import Sketch, Subject
from .theme import translucent

_TRIANGLE_OPACITY = 0.15
_MOST_CONES_IN_TRANSITION = 4000
_TRANSITION_STEP = 0.2  # radians


def sphere_picture(subject: Subject) -> Picture:
    scene, study = subject.scene, subject.study
    if study and scene.cones_to_sphere < 1 and len(study.cones.distinct) <= _MOST_CONES_IN_TRANSITION:
        return _transition(subject, study, scene.cones_to_sphere)
    surface = Surface.MAP if scene.shows(Layer.FLAT_MAP) else Surface.GLOBE
    sketch = Sketch(subject, surface, with_negatives(unit(scene.points)))
    if study:
        holes = _holes(sketch, study) if scene.shows(Layer.HOLES) else None
        if scene.shows(Layer.TRIANGLES):
            _triangles(sketch, study, study.cones.distinct, None)
        for index, colour in subject.highlights():
            if scene.shows(Layer.CONE) or len(scene.selection) == 2:
                _triangles(sketch, study, np.array([index]), colour)
        if len(scene.selection) == 2:
            _intersection(sketch, study)
        if scene.shows(Layer.SPHERE_EDGES):
            sketch.edges(strength=1.0)
        if holes and scene.hole and (chosen := holes.containing(np.array(scene.hole))) is not None:
            _selected_hole(sketch, holes, chosen)
    sketch.points(with_direction(sketch), letter="z")
    return sketch.finished(1.0)


def with_direction(sketch: Sketch) -> Indices:
    """The nodes that have a place on the sphere: all but those at the origin."""
    present = np.flatnonzero(dots(sketch.nodes, sketch.nodes))
    if len(present) < len(sketch.nodes):
        sketch.notes.append("A point at the origin has no direction, so it is not shown here.")
    return present


def _outlines(sketch: Sketch, study: Study, cones: Indices) -> Polygons:
    return Polygons.packed(sketch.nodes.take(study.cones.rays_of(cones), axis=0), study.cones.sizes[cones])


def _triangles(sketch: Sketch, study: Study, cones: Indices, highlight: Floats | None) -> None:
    """A tie's cone has more than three corners, and a flat cone is only an arc."""
    subject = sketch.subject
    sizes = study.cones.sizes[cones]
    for chosen, filled in ((cones[sizes > 2], True), (cones[sizes == 2], False)):
        if not len(chosen):
            continue
        outlines = _outlines(sketch, study, chosen)
        if highlight is None:
            fill, opacity = subject.colours(chosen), _TRIANGLE_OPACITY
            line = subject.theme.faded(subject.colours(chosen[outlines.owners]), 0.75 if filled else 1.0)
        else:
            fill, opacity, line = subject.theme.faded(highlight, 0.42), 0.8, highlight
        width = (
            subject.line_width * (0.65 if filled else 1.5)
            + (highlight is not None) * subject.scene.style.line_width
        )
        if filled:
            sketch.items.append(Faces(outlines, colours=translucent(fill, opacity)))
        sketch.items.append(Segments(outlines.sides(), width, colours=line))


def _intersection(sketch: Sketch, study: Study) -> None:
    corners = cone_intersection(study.solution, *sketch.subject.scene.selection)
    if len(corners):
        shared, colour = Polygons.stacked(corners[None]), sketch.subject.theme.overlap
        sketch.items.append(Faces(shared, colours=translucent(sketch.subject.theme.faded(colour, 0.55), 0.9)))
        sketch.items.append(
            Segments(shared.sides(), 1.7 * sketch.subject.scene.style.line_width, colours=colour)
        )


def _holes(sketch: Sketch, study: Study) -> Holes | None:
    holes = study.holes
    if isinstance(holes, AssumptionFails):
        sketch.notes.append(f"Holes are not drawn: {holes}")
        return None
    if len(holes):
        shapes, colour = Polygons(holes.corners, holes.offsets), sketch.subject.theme.hole
        sketch.items.append(Faces(shapes, colours=colour))
        if not sketch.subject.scene.shows(Layer.TRIANGLES):
            sketch.items.append(Segments(shapes.sides(), sketch.subject.line_width, colours=colour))
    return holes


def _selected_hole(sketch: Sketch, holes: Holes, chosen: int) -> None:
    hole, subject = holes[chosen], sketch.subject
    ink = subject.theme.ink
    sides = Polygons.stacked(hole.corners[None]).sides()
    sketch.items.append(Segments(sides, 1.7 * subject.scene.style.line_width, colours=ink))
    sketch.items.append(Markers(hole.corners, 0.6 * subject.scene.style.point_size, colours=ink))
    for corner, angle in zip(hole.corners, np.degrees(hole.angles), strict=True):
        sketch.label(f"{angle:.0f}°", corner, ink, essential=False)


def _transition(subject: Subject, study: Study, share: float) -> Picture:
    """Each cone's facet, a share of the way along its rays to the sphere."""

    def carried(directions: Floats, distances: Floats) -> Floats:
        return directions * (share + (1 - share) * distances / subject.radius)[..., None]

    def on_facets(directions: Floats, cones: Indices) -> Floats:
        return carried(directions, 1 / dots(directions, duals[cones]))

    duals = with_negatives(study.solution.duals)
    sketch = Sketch(subject, Surface.SPACE, carried(unit(subject.signed), lengths(subject.signed)))
    fog = 0.5 + 0.5 * share
    groups = [(study.cones.distinct, None)] + [
        (np.array([index]), colour) for index, colour in subject.highlights()
    ]
    for cones, highlight in groups:
        cones = cones[study.cones.sizes[cones] > 2]
        if not len(cones):
            continue
        outlines = Polygons.packed(unit(subject.signed[study.cones.rays_of(cones)]), study.cones.sizes[cones])
        triangles, owners = outlines.triangles()
        pieces, sources = refined_triangles(triangles, lambda a, b: lengths(b - a) / _TRANSITION_STEP)
        chords, sides = arc_chords(outlines.sides(), _TRANSITION_STEP)
        capped, edged = cones[owners[sources]], cones[outlines.owners[sides]]
        walled = cones[outlines.owners]
        fill, line, wall = (
            subject.colours(each) if highlight is None else highlight for each in (capped, edged, walled)
        )
        opacity = _TRIANGLE_OPACITY if highlight is None else 0.4
        walls = cone_sides(on_facets(outlines.sides(), walled[:, None]))
        sketch.items += [
            Faces(walls, colours=translucent(wall, 0.35 * opacity * (1 - share) ** 2), fog=fog),
            Faces(
                Polygons.stacked(on_facets(pieces, capped[:, None])),
                colours=translucent(fill, opacity),
                fog=fog,
            ),
            Segments(on_facets(chords, edged[:, None]), 0.8 * subject.line_width, colours=line, fog=fog),
        ]
    sketch.points()
    return sketch.finished(1.0, guides=False)
