"""Edits to how a scene is solved and divided."""

from dataclasses import replace

import numpy as np

from ...geometry.projections import principal_axes
from ...solver.form import Form
from .document import UNLABELLED, Scene
from .style import Colouring, Grouping, Layer
from .viewpoint import Turn, View, centred, turn_onto


def with_form(scene: Scene, form: Form) -> Scene:
    """A new kind of form is a new graph, and so gets a new layout; a new λ keeps the old one."""
    old = scene.form
    if (old.noise is None, old.outliers is None, old.affine) == (
        form.noise is None,
        form.outliers is None,
        form.affine,
    ):
        return replace(scene, form=form)
    selection = tuple(scene.selected_rows().tolist()) if form.affine else scene.selection
    scene = replace(scene, form=form, selection=selection, hole=None, layout=None)
    if old.affine != form.affine and scene.dimension > 4 and len(scene.points):
        scene = replace(scene, turn=principal_turn(scene))
    # Without their simplices, the projected points would show no graph at all.
    return scene.with_layer(Layer.SPHERE_EDGES, not form.is_plain) if scene.dimension > 3 else scene


def principal_turn(scene: Scene) -> Turn:
    return turn_onto(principal_axes(centred(scene.points)[0] if scene.form.affine else scene.points))


def with_chosen_form(scene: Scene) -> Scene:
    """In the form that `cluster` would choose, and coloured by cluster."""
    from ...solver.clustering.choice import choose_form  # slow to load

    grouping = replace(scene.grouping, colouring=Colouring.CLUSTERS)
    return replace(with_form(scene, choose_form(scene.points)), grouping=grouping)


def first_look(scene: Scene) -> Scene:
    """How the window opens a points file. The exact LP says little of measurements in many dimensions."""
    if not scene.trajectories and scene.dimension <= 4:
        return scene
    classes = 0 if scene.truth is None else len(np.setdiff1d(scene.truth, UNLABELLED))
    chosen = with_chosen_form(replace(scene, grouping=Grouping(count=classes or None)))
    if scene.trajectories:
        return replace(chosen, views=(View.MOTION, View.GRAPH))
    return scene if chosen.form.is_plain else chosen
