"""The open scene: its history, the edit under way, and the frame on show."""

import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ...geometry.arrays import Floats
from ...geometry.progress import Progress
from ...solver.threads import threads_for
from ..picture.compose import Frame, compose
from ..picture.dragging import Handling
from ..picture.emphasis import Emphasis
from ..picture.theme import Theme
from ..scene.document import Scene
from ..scene.history import History, same_problem, same_work
from ..scene.rings import as_built
from ..scene.study import Study, studied
from ..scene.viewpoint import Camera, View
from .worker import Worker, explanation

_PATIENCE = 0.05  # seconds for which the window stands still, so that a quick result needs no second frame
_SLOW_MS = 250  # after this long, the window shows progress and takes down a graph that is out of date
_FADE_MS = 60


class Session(QObject):
    """`scene` is what the user has asked for. `frame` is what is on show, and may be a moment behind."""

    scene_changed = Signal()
    camera_changed = Signal()
    frame_changed = Signal()
    emphasis_faded = Signal()
    activity_changed = Signal()
    told = Signal(str)

    def __init__(self, parent: QObject, scene: Scene, theme: Theme) -> None:
        super().__init__(parent)
        self.theme = theme
        self.handling = Handling()
        self.emphasis = Emphasis()
        self.path: Path | None = None
        self.problem = ""  # why the points are not solved, if they will not be
        self.generation = 0  # goes up with every change but a preview, so a drag can tell that it is over
        self.frame = Frame(scene, None, {})
        self.worker = Worker(self)
        self._history = History(scene)
        self._saved: Scene | None = scene
        self._preview: tuple[Scene, str] | None = None
        self._latest_study: Study | None = None  # the worker's own
        self._submitted = scene
        self._given_up: Scene | None = None
        self._requests = self._oldest_wanted = 0
        self._slow_timer = QTimer(self, singleShot=True, interval=_SLOW_MS)
        self._slow_timer.timeout.connect(self._show_waiting)
        self._fade_timer = QTimer(self, singleShot=True, interval=_FADE_MS)
        self._fade_timer.timeout.connect(self._fade)

    @property
    def scene(self) -> Scene:
        return self._preview[0] if self._preview else self._history.scene

    @property
    def history(self) -> History:
        return self._history

    @property
    def previewing(self) -> bool:
        return self._preview is not None

    @property
    def slow(self) -> bool:
        return self.worker.busy and not self._slow_timer.isActive()

    @property
    def modified(self) -> bool:
        """Whether closing would lose work. Layers, methods and rings count only once there is a file."""
        if self.scene.stage and self.path is None:  # a lesson's step is there to be played with
            return False
        if self._saved is None:
            return True
        saved = self._saved
        if self.path is None:
            style = replace(saved.style, layers=self.scene.style.layers)
            saved = replace(saved, style=style, form=self.scene.form, grouping=self.scene.grouping)
            if as_built(self.scene):
                return saved.style != self.scene.style or saved.panels != self.scene.panels
        return not same_work(saved, self.scene)

    def load(self, scene: Scene, path: Path | None = None, saved: bool = True) -> None:
        self._history, self._preview = History(scene), None
        self.path, self._saved = path, scene if saved else None
        self.emphasis = Emphasis()
        self.frame = Frame(scene, None, {})
        self._changed()
        if not self.frame.pictures:
            self._show(compose(self.scene, None, self.theme))

    def mark_saved(self, path: Path) -> None:
        self.path, self._saved = path, self.scene
        self.scene_changed.emit()

    def commit(self, scene: Scene, name: str) -> None:
        """Make an edit, as one step of undo."""
        self._keep_preview()
        self._record(scene, name)
        self._changed()

    def look(self, scene: Scene) -> None:
        """Change what is selected or which views are open. This is no step of undo."""
        self._keep_preview()
        self._history.amend(scene)
        self._changed()

    def animate(self, scene: Scene) -> None:
        """As `look`, for one step of many: slow frames are shown late rather than dropped."""
        if not self._preview:
            self._history.amend(scene)
            self._refresh(following=True)
            self.scene_changed.emit()

    def set_camera(self, view: View, camera: Camera) -> None:
        self._history.amend(self._history.scene.with_camera(view, camera))
        if self._preview:
            self._preview = self._preview[0].with_camera(view, camera), self._preview[1]
        self.camera_changed.emit()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self._refresh()

    def preview(self, scene: Scene, name: str) -> None:
        """Show an edit that is still under way."""
        self._preview = scene, name
        self._refresh(following=True)
        self.scene_changed.emit()

    def finish_preview(self) -> None:
        if self._preview:
            self._keep_preview()
            self.generation += 1
            self.scene_changed.emit()

    def cancel_preview(self) -> None:
        if self._preview:
            self._preview = None
            self._changed()

    def undo(self) -> None:
        self._keep_preview()
        self._history.undo()
        self._changed()

    def redo(self) -> None:
        self._keep_preview()
        self._history.redo()
        self._changed()

    def cancel_solve(self) -> None:
        self.worker.cancel()
        self._give_up("Solving was cancelled.")

    def solve_again(self) -> None:
        self._given_up = None
        self._refresh()

    def _keep_preview(self) -> None:
        if self._preview:
            preview, self._preview = self._preview, None
            self._record(*preview)

    def _record(self, scene: Scene, name: str) -> None:
        current = self._history.scene
        if same_work(current, scene) and current.layout is scene.layout:
            self._history.amend(scene)
        else:
            self._history.commit(scene, name)

    def _changed(self) -> None:
        self.generation += 1
        self._refresh()
        self.scene_changed.emit()

    def _refresh(self, following: bool = False) -> None:
        """Ask for a frame. While `following` a drag, frames that are a few moves behind are still shown."""
        scene, theme = self.scene, self.theme
        if self._given_up and same_problem(scene, self._given_up):
            self._show(compose(scene, None, theme))
            return
        self.problem, self._given_up = "", None
        self._requests += 1
        request = self._requests
        if not following:
            self._oldest_wanted = request
            if not same_problem(scene, self._submitted):
                self.worker.cancel()
        self._submitted = scene

        def job(progress: Progress) -> Frame:
            with threads_for(scene.points):
                self._latest_study = studied(scene, self._latest_study, progress)
                return compose(scene, self._latest_study, theme)

        was_busy = self.worker.busy
        self.worker.submit(job, lambda frame: self._finished(frame, request), self._failed)
        if not was_busy:
            self._slow_timer.start()
            self.worker.wait(_PATIENCE)
        elif self.slow and not following:
            self._show_waiting()

    def _finished(self, frame: Frame, request: int) -> None:
        if self.worker.busy and self._preview:
            self._slow_timer.start()
        if request >= self._oldest_wanted:
            if request == self._requests and self.scene.layout is None and frame.scene.layout is not None:
                self._adopt_layout(frame.scene.layout)
            self._show(frame)
        self.activity_changed.emit()

    def _adopt_layout(self, layout: Floats) -> None:
        if self._preview:
            self._preview = replace(self._preview[0], layout=layout), self._preview[1]
        else:
            self._history.amend(replace(self.scene, layout=layout))

    def _failed(self, error: Exception) -> None:
        if not self.worker.busy:
            self._give_up("The points could not be solved.")
            self.problem = explanation(error)
            self.activity_changed.emit()

    def _give_up(self, problem: str) -> None:
        self.problem, self._given_up = problem, self.scene
        self._show(compose(self.scene, None, self.theme))
        self.activity_changed.emit()

    def _show_waiting(self) -> None:
        if not self.worker.busy:
            return
        if not self._preview and (self.frame.study is None or not same_problem(self.frame.scene, self.scene)):
            self._show(compose(self.scene, None, self.theme))
        self.activity_changed.emit()

    def _show(self, frame: Frame) -> None:
        before, after = (each.study.solution if each.study else None for each in (self.frame, frame))
        self._age_emphasis()
        self.emphasis.note(before, after)
        self.frame = frame
        self.frame_changed.emit()

    def _fade(self) -> None:
        if self.emphasis:
            self._age_emphasis()
            self.emphasis_faded.emit()

    def _age_emphasis(self) -> None:
        """Only here does its clock move, so that all the views show the same marks."""
        self.emphasis.advance(time.monotonic())
        self._fade_timer.start()
