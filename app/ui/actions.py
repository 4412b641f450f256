"""Everything that the menus, the toolbar and the shortcuts can do."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QVariantAnimation
from PySide6.QtGui import QAction, QActionGroup, QKeySequence

from ...geometry.arrays import unit
from ...solver.assumptions import point_name
from ...solver.experiments import DEFAULT_DELTA, DEFAULT_M
from ..picture.dragging import Constraint
from ..picture.lens import with_perspective
from ..picture.theme import DARK, LIGHT
from ..scene import edits
from ..scene.document import Construction, Scene
from ..scene.rings import rings_scene
from ..scene.style import Layer
from ..scene.viewpoint import View
from .dialogs import PerturbDialog, RandomDialog
from .help import show_about, show_controls, show_terms
from .view_panel import VIEW_NAMES

if TYPE_CHECKING:
    from .window import Window

_Key = QKeySequence.StandardKey
_TRANSITION_MS = 2600

_CONSTRAINTS = {
    Constraint.PLANE: ("&Free", "V", "Drag points in the plane of the screen"),
    Constraint.RAY: ("&Ray", "R", "Drag points along their rays, which changes only their length"),
    Constraint.SPHERE: ("&Sphere", "S", "Drag points around the origin, keeping their length"),
    Constraint.X: ("&x", "X", "Drag points along the x axis"),
    Constraint.Y: ("&y", "Y", "Drag points along the y axis"),
    Constraint.Z: ("&z", "Z", "Drag points along the z axis"),
}
_VIEW_TIPS = {
    View.SPACE: "The points where they are, with their cones",
    View.SPHERE: "The cones as triangles on the unit sphere, or arcs on the unit circle",
    View.PROJECTION: "Points in four or more dimensions, projected to three",
    View.GRAPH: "The abstract directed graph",
    View.MATRIX: "The coefficients as a heat map",
    View.CLUSTERS: "The clusters before and after merging, and the Laplacian’s spectrum",
    View.MOTION: "The trajectories, played frame by frame",
}


class Actions(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.window, self.session = window, window.session
        self._file_actions()
        self._edit_actions()
        self._handling_actions()
        self._view_actions()
        self._experiment_actions()
        self.controls = self.make("&Controls", partial(show_controls, window), "F1")
        self.terms = self.make("&Terms and symbols", partial(show_terms, window), "Shift+F1")
        self.about = self.make("&About conescope", partial(show_about, window))
        self.session.scene_changed.connect(self._follow_scene)

    def make(
        self,
        text: str,
        effect: Callable[[], object],
        *keys: str | _Key,
        tip: str = "",
        checkable: bool = False,
    ) -> QAction:
        """An action whose shortcuts work throughout the window."""
        action = QAction(text, self.window, checkable=checkable)
        bound = [
            [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in keys
        ]
        # Qt ignores a shortcut that is bound twice, even to one action.
        action.setShortcuts(list({each.toString(): each for group in bound for each in group}.values()))
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((tip or action.iconText()) + f" ({shortcut})" * bool(shortcut))
        action.triggered.connect(lambda: effect())
        self.window.addAction(action)
        return action

    def _file_actions(self) -> None:
        window, documents, make = self.window, self.window.documents, self.make
        self.new_3d = make("New &3D scene", lambda: documents.start(Scene.of(np.empty((0, 3)))), _Key.New)
        self.new_2d = make(
            "New &2D scene", lambda: documents.start(Scene.of(np.empty((0, 2)))), "Ctrl+Shift+N"
        )
        self.random = make(
            "&Random points…",
            lambda: RandomDialog(window, self.session.scene.dimension, documents.start).open(),
            "Ctrl+R",
            tip="A new scene of seeded random points",
        )
        self.open = make("&Open…", documents.choose_and_open, _Key.Open)
        self.save = make("&Save", documents.save, _Key.Save)
        self.save_as = make("Save &as…", documents.save_as, "Ctrl+Shift+S")
        self.recover = make("Reco&ver unsaved work", documents.recover)
        self.quit = make("&Quit", window.close, "Ctrl+Q", _Key.Close)

    def _edit_actions(self) -> None:
        session, make = self.session, self.make
        self.undo = make("&Undo", partial(self._travel, True), _Key.Undo)
        self.redo = make("&Redo", partial(self._travel, False), "Ctrl+Shift+Z", "Ctrl+Y")
        self.undo.setIconText("Undo")
        self.redo.setIconText("Redo")
        self.add = make("Add p&oint", self._add_point, "A", "Ins", tip="Add a point, to move or to type over")
        self.delete = make("&Delete", self._delete, "Del", "Backspace", tip="Delete the selected points")
        self.perturb = make("&Perturb…", self._perturb, "P", tip="Add seeded Gaussian noise to the points")
        self.perturb.setIconText("Perturb…")
        self.normalise = make(
            "Nor&malise all", lambda: self._normalise(False), "N", tip="Scale every point to length 1"
        )
        self.normalise.setIconText("Normalise")
        self.normalise_selected = make("Normalise se&lected", lambda: self._normalise(True), "Shift+N")
        self.relabel = make("Edit la&bel", self.window.edit_label, "F2")
        self.select_all = make(
            "Select &all", lambda: self._select(range(len(session.scene.points))), _Key.SelectAll
        )
        self.select_none = make("Select &none", self._escape, "Esc")
        self.select_component = make("Select &component", self._select_component, "C")
        self.select_next = make("Select ne&xt point", partial(self._step, 1, False), "]", ".")
        self.select_previous = make("Select pre&vious point", partial(self._step, -1, False), "[", ",")
        self.select_another = make("Also select nex&t point", partial(self._step, 1, True), "}", ">")
        self.select_hole = make("Select next &hole", self._select_hole, "H")

    def _handling_actions(self) -> None:
        group = QActionGroup(self)
        self.constraints = {
            constraint: group.addAction(self.make(text, self._set_handling, key, tip=tip, checkable=True))
            for constraint, (text, key, tip) in _CONSTRAINTS.items()
        }
        self.constraints[Constraint.PLANE].setChecked(True)
        self.snap_to_grid = self.make("Snap to &grid", self._set_handling, "G", checkable=True)
        self.snap_to_unit = self.make("Snap to &unit length", self._set_handling, "U", checkable=True)

    def _view_actions(self) -> None:
        window, make = self.window, self.make
        self.views = {
            view: make(
                VIEW_NAMES[view], partial(self._toggle_view, view), f"Ctrl+{place}", tip=tip, checkable=True
            )
            for place, (view, tip) in enumerate(_VIEW_TIPS.items(), start=1)
        }
        self.fit = make("&Fit", window.fit_views, "F", "Ctrl+0")
        self.next_view = make("&Go to the next view", window.focus_next_view, "F6")
        self.zoom_in = make(
            "Zoom &in", lambda: window.active_panel().gestures.zoom(1.25), _Key.ZoomIn, "+", "="
        )
        self.zoom_out = make("Zoom &out", lambda: window.active_panel().gestures.zoom(0.8), _Key.ZoomOut, "-")
        self.perspective = make(
            "&Perspective", self._set_perspective, tip="Draw nearer things larger", checkable=True
        )
        self.flat_map = make(
            "Flat &map", self._set_flat_map, "M", tip="Unroll the whole sphere", checkable=True
        )
        self.flat_map.setIconText("Map")
        self.transition = make(
            "&Cones to triangles", self._play_transition, "T", tip="Watch the cones become their triangles"
        )
        self.transition.setIconText("▶ From cones")
        self.stereographic = make(
            "&Stereographic",
            self._set_stereographic,
            tip="Project from a pole of the sphere, which keeps linked rings linked",
            checkable=True,
        )
        self.tour = make(
            "&Tour", lambda: None, "Space", tip="Turn smoothly through the fourth dimension", checkable=True
        )
        self.tour.setIconText("▶ Tour")
        self.lay_out = make(
            "&Lay out the graph again",
            self._lay_out,
            tip="Arrange the nodes afresh for the edges as they are now",
        )
        self.lay_out.setIconText("Lay out")
        self.dark = make(
            "&Dark theme",
            lambda: window.set_theme(DARK if self.dark.isChecked() else LIGHT),
            "Ctrl+D",
            checkable=True,
        )
        self.dark.setChecked(self.session.theme is DARK)
        self.animation = QVariantAnimation(self, duration=_TRANSITION_MS, startValue=-0.25, endValue=1.0)
        self.animation.valueChanged.connect(self._show_transition)

    def _experiment_actions(self) -> None:
        start = self.window.documents.start
        self.counterexample = self.make(
            "The &counterexample", lambda: start(rings_scene(Construction(DEFAULT_M, DEFAULT_DELTA)))
        )
        self.phase_diagram = self.make(
            "&Phase diagram…",
            partial(self._show_experiment, False),
            tip="Where the counterexample splits, over m and δ",
        )
        self.robustness = self.make(
            "&Robustness…",
            partial(self._show_experiment, True),
            tip="How much jitter a disconnected graph survives",
        )
        for action in (self.phase_diagram, self.robustness):
            action.setIconText(action.text().replace("&", ""))

    def _show_experiment(self, robustness: bool) -> None:
        from .phase_diagram_dialog import PhaseDiagramDialog  # pyqtgraph is slow to load
        from .robustness_dialog import RobustnessDialog

        kind: type[RobustnessDialog | PhaseDiagramDialog] = (
            RobustnessDialog if robustness else PhaseDiagramDialog
        )
        dialog = self.window.findChild(kind) or kind(self.window, self.window.documents)
        dialog.show()
        dialog.raise_()

    def _follow_scene(self) -> None:
        scene, history = self.session.scene, self.session.history
        for action, word, step in (
            (self.undo, "&Undo", history.undo_name),
            (self.redo, "&Redo", history.redo_name),
        ):
            action.setEnabled(step is not None)
            action.setText(f"{word} {step[0].lower()}{step[1:]}" if step else word)
        for action in (self.delete, self.select_component, self.normalise_selected):
            action.setEnabled(bool(scene.selection))
        for action in (
            self.perturb,
            self.normalise,
            self.select_next,
            self.select_previous,
            self.select_another,
        ):
            action.setEnabled(bool(len(scene.points)))
        for view, action in self.views.items():
            action.setVisible(view in scene.possible_views)
            action.setChecked(view in scene.views)
        self.views[View.SPHERE].setText("Circle" if scene.dimension == 2 else "Sphere")
        for action in (self.flat_map, self.transition, self.select_hole):
            action.setVisible(scene.dimension == 3)
        for action in (self.stereographic, self.tour):
            action.setVisible(scene.dimension > 3)
        self.stereographic.setEnabled(scene.allows(Layer.STEREOGRAPHIC))
        for action in (self.transition, self.select_hole):
            action.setEnabled(scene.form.is_plain)
        self.stereographic.setChecked(scene.shows(Layer.STEREOGRAPHIC))
        self.relabel.setEnabled(len(scene.selection) == 1)
        self.flat_map.setChecked(scene.shows(Layer.FLAT_MAP))
        self.perspective.setVisible(scene.dimension > 2)
        self.perspective.setChecked(scene.camera(scene.possible_views[0]).distance is not None)
        self.constraints[Constraint.Z].setEnabled(scene.dimension > 2)
        if scene.dimension == 2 and self.constraints[Constraint.Z].isChecked():
            self.constraints[Constraint.PLANE].trigger()

    def _set_handling(self) -> None:
        constraint = next(each for each, action in self.constraints.items() if action.isChecked())
        self.session.handling = replace(
            self.session.handling,
            constraint=constraint,
            snap_to_grid=self.snap_to_grid.isChecked(),
            snap_to_unit_length=self.snap_to_unit.isChecked(),
        )

    def _travel(self, back: bool) -> None:
        """Name the step, since some, such as a figure's panel, change nothing in the views."""
        session = self.session
        name = session.history.undo_name if back else session.history.redo_name
        dragging = session.previewing
        (session.undo if back else session.redo)()
        if name and not dragging:
            session.told.emit(f"{'Undone' if back else 'Redone'}: {name[0].lower()}{name[1:]}.")

    def _add_point(self) -> None:
        """Somewhere in the selected hole, or else anywhere."""
        scene, holes = self.session.scene, self.window.holes_on_show()
        random = np.random.default_rng(len(scene.points))
        chosen = holes.containing(np.array(scene.hole)) if holes and scene.hole else None
        if holes and chosen is not None and not scene.selection:
            corners = holes[chosen].corners
            position = unit(random.dirichlet(np.ones(len(corners))) @ corners) * scene.typical_length()
        else:
            direction = unit(random.normal(size=scene.dimension))
            position = np.array([float(f"{value:.2g}") for value in direction * scene.typical_length()])
        self.session.commit(edits.added(scene, position[None]), "Add point")

    def _select_hole(self) -> None:
        """What a click on a hole does, for the keyboard, largest first. The hole turns to face the eye."""
        scene, holes = self.session.scene, self.window.holes_on_show()
        if not holes:
            self.session.told.emit("No hole is on show.")
            return
        last = scene.hole or (scene.stage and scene.stage.hole)
        chosen = holes.containing(np.array(last)) if last else None
        order = np.argsort(-holes.areas, kind="stable").tolist()
        hole = holes[order[0 if chosen is None else (order.index(chosen) + 1) % len(order)]]
        x, y, z = unit(hole.corners.sum(axis=0)).tolist()
        azimuth, elevation = math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y)))
        facing = replace(scene.camera(View.SPHERE), azimuth=azimuth, elevation=elevation)
        self.session.look(replace(scene, selection=(), hole=(x, y, z)).with_camera(View.SPHERE, facing))

    def _delete(self) -> None:
        self.session.commit(edits.removed(self.session.scene, self.session.scene.selected_rows()), "Delete")

    def _perturb(self) -> None:
        PerturbDialog(self.window, self.session).open()

    def _normalise(self, only_selected: bool) -> None:
        scene = self.session.scene
        rows = scene.selected_rows() if only_selected else np.arange(len(scene.points))
        self.session.commit(edits.normalised(scene, rows), "Normalise")

    def _select(self, indices: range | list[int]) -> None:
        self.session.look(edits.selected(self.session.scene, tuple(indices)))

    def _escape(self) -> None:
        if self.session.previewing:
            self.session.cancel_preview()
        elif self.session.slow:
            self.session.cancel_solve()
        else:
            self._select([])

    def _select_component(self) -> None:
        scene, study = self.session.scene, self.session.frame.study
        if study and study.solution.points.shape == scene.points.shape:
            labels = study.solution.labels
            self._select(np.flatnonzero(np.isin(labels, labels[scene.selected_rows()])).tolist())

    def _step(self, step: int, extend: bool) -> None:
        """Move the last of the selection along X±, or add the point after it."""
        scene = self.session.scene
        nodes = len(scene.points) * (1 + scene.shows(Layer.NEGATIVES))
        following = (scene.selection[-1] + step) % nodes if scene.selection else 0
        while following in scene.selection[:-1] and len(scene.selection) < nodes:
            following = (following + step) % nodes
        self._select(list(dict.fromkeys([*(scene.selection if extend else scene.selection[:-1]), following])))
        # In a lesson, or on the far side, the selection's own mark may not be seen.
        self.session.told.emit(f"Selected {point_name(following, len(scene.points))}.")

    def _toggle_view(self, view: View) -> None:
        scene = self.session.scene
        views = tuple(each for each in View if (each in scene.views) != (each is view))
        self.session.look(replace(scene, views=views or scene.views))

    def _set_perspective(self) -> None:
        scene = self.session.scene
        view = scene.possible_views[0]
        if picture := self.session.frame.pictures.get(view):
            self.session.set_camera(
                view, with_perspective(scene.camera(view), picture, self.perspective.isChecked())
            )
        self._follow_scene()

    def _set_flat_map(self) -> None:
        scene = self.session.scene.with_layer(Layer.FLAT_MAP, self.flat_map.isChecked())
        self.session.commit(replace(scene, views=(*scene.views, View.SPHERE)), "Switch map")

    def _set_stereographic(self) -> None:
        scene = self.session.scene.with_layer(Layer.STEREOGRAPHIC, self.stereographic.isChecked())
        refitted = replace(scene.camera(View.PROJECTION), radius=None)
        self.session.commit(scene.with_camera(View.PROJECTION, refitted), "Switch projection")

    def _play_transition(self) -> None:
        scene = self.session.scene
        self.session.look(replace(scene, views=(*scene.views, View.SPHERE)))
        self.animation.stop()
        self.animation.start()

    def _show_transition(self, time: float) -> None:
        share = max(0.0, time)
        self.session.animate(replace(self.session.scene, cones_to_sphere=share * share * (3 - 2 * share)))

    def _lay_out(self) -> None:
        self.session.commit(replace(self.session.scene, layout=None), "Lay out graph")
