"""A seeded monkey in the real window. CONESCOPE_ACTIONS=10000 makes a long run; `-s` shows its memory."""

import gc
import os
import random
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import conescope
import numpy as np
import pytest
from conescope.app.picture import emphasis
from conescope.app.picture.compose import compose
from conescope.app.scene.document import Scene
from conescope.app.scene.history import same_problem
from conescope.app.scene.lessons.lesson import COURSE
from conescope.app.scene.sources import Cloud, load_preset, preset_names, random_scene
from conescope.app.scene.study import Study
from conescope.app.ui.documents import Documents
from conescope.app.ui.lesson_window import LessonWindow
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QDockWidget,
    QFileDialog,
    QMainWindow,
    QSlider,
)
from window_driver import CONTROL, LEFT, NO_KEY, SHIFT, Driver, pixels_of, wait_until

ACTIONS = int(os.environ.get("CONESCOPE_ACTIONS", "250"))
SEED = int(os.environ.get("CONESCOPE_SEED", "0"))
EDITS = ["Del", "A", "N", "Shift+N", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Esc", "Left", "Shift+Up", "Ctrl+A", "C"]
KEYS = [
    *EDITS,
    *"][}VRSXYZGUFMTH+-",
    "F6",
    "Space",
    "Ctrl+Right",
    "Ctrl+D",
    *(f"Ctrl+{view}" for view in range(1, 8)),
]
DIALOGS = ["P", "Ctrl+R", "Ctrl+E", "Ctrl+Shift+C", "Ctrl+S", "Ctrl+C", "Ctrl+V"]


class Monkey:
    def __init__(self, ui, folder):
        self.home = self.ui = ui
        self.rng, self.folder = random.Random(SEED), folder
        self.weights = {
            self.click: 12,
            self.drag: 18,
            self.key: 25,
            self.control: 22,
            self.wheel: 3,
            self.new_scene: 4,
            self.edit_during_a_solve: 0.7,
            self.dialog: 2,
            self.export: 0.6,
            self.float_dock: 1,
            self.resize: 0.6,
            self.lesson: 0.6,
            self.turn_page: 4,
        }

    def act(self):
        action = self.rng.choices(list(self.weights), list(self.weights.values()))[0]
        if not self.ui.window.isActiveWindow():
            self.ui.window.activateWindow()
            wait_until(self.ui.window.isActiveWindow)
        action()
        QApplication.processEvents()
        for dialog in self.ui.window.findChildren(QDialog):
            dialog.close()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return action.__name__

    def canvas(self):
        return self.ui.canvas(self.rng.choice(self.ui.scene.views))

    def spot(self, canvas):
        """On a point, at the origin, or anywhere."""
        picture, chance = canvas.picture, self.rng.random()
        if picture is None or chance < 0.3:
            return QPoint(self.rng.randrange(canvas.width()), self.rng.randrange(canvas.height()))
        position = self.rng.choice(picture.nodes) if len(picture.nodes) and chance < 0.85 else np.zeros(3)
        x, y, _ = np.clip(canvas.lens(picture).project(position) * canvas.pixels_per_point, -2000, 2000)
        return QPoint(round(x) or 1, round(y))

    def type(self, shortcut):
        QTest.keySequence(self.canvas(), QKeySequence(shortcut))

    def click(self):
        canvas = self.canvas()
        QTest.mouseClick(canvas, LEFT, self.rng.choice([NO_KEY, NO_KEY, SHIFT]), self.spot(canvas))

    def drag(self):
        canvas, button = self.canvas(), self.rng.choice([LEFT] * 7 + [Qt.MouseButton.RightButton])
        canvas.setFocus()
        QTest.mousePress(canvas, button, self.rng.choice([NO_KEY] * 6 + [SHIFT, CONTROL]), self.spot(canvas))
        for _ in range(self.rng.randint(1, 4)):
            QTest.mouseMove(canvas, self.spot(canvas))
            if self.rng.random() < 0.15:
                self.rng.choice([lambda: self.type(self.rng.choice(EDITS)), self.key, self.new_scene])()
            if self.rng.random() < 0.1:
                self.check()
        QTest.mouseRelease(canvas, button, NO_KEY, self.spot(canvas))

    def key(self):
        self.canvas().setFocus()
        self.type(self.rng.choice(KEYS))

    def control(self):
        window = self.ui.window
        window.tabs.setCurrentIndex(
            self.rng.choice(list(filter(window.tabs.isTabVisible, range(window.tabs.count()))))
        )
        holders = (window.tabs, window.centralWidget())
        kinds = (QAbstractButton, QSlider, QComboBox, QAbstractSpinBox)
        controls = [each for holder in holders for kind in kinds for each in holder.findChildren(kind)]
        # The colour dialog is the system's, and experiments measure for seconds.
        usable = [
            each
            for each in controls
            if each.isVisible()
            and each.isEnabled()
            and not (isinstance(each, QAbstractButton) and "…" in each.text())
        ]
        control = self.rng.choice(usable)
        if isinstance(control, QAbstractButton):
            QTest.mouseClick(control, LEFT, NO_KEY, QPoint(8, control.height() // 2))
        else:
            keys = [Qt.Key.Key_Up, Qt.Key.Key_Down] + [Qt.Key.Key_PageUp, Qt.Key.Key_End] * isinstance(
                control, QSlider
            )
            QTest.keyClick(control, self.rng.choice(keys))

    def wheel(self):
        canvas = self.canvas()
        spot, turn = QPointF(self.spot(canvas)), QPoint(0, self.rng.randint(-900, 900))
        phase = Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            canvas, QWheelEvent(spot, spot, QPoint(), turn, Qt.MouseButton.NoButton, NO_KEY, phase, False)
        )

    def new_scene(self):
        rng = self.rng
        count, dimension = rng.choice([0, 1, 2, 3, 9, 40, 150]), rng.choice([1, 2, 2, 3, 3, 3, 4, 6])
        points = random_scene(count, dimension, rng.choice(list(Cloud)), rng.randrange(99)).points
        points = rng.choice([points, points.round(), points * 1e-9, points * 1e12])
        self.ui.window.documents.start(
            rng.choice([load_preset(rng.choice(preset_names())), Scene.of(points)])
        )

    def edit_during_a_solve(self):
        self.ui.window.documents.start(random_scene(1500, 8, Cloud.GAUSSIAN, self.rng.randrange(99)))
        for shortcut in ("]", *self.rng.sample(EDITS, 3)):
            self.type(shortcut)
        self.check()
        self.new_scene()

    def dialog(self):
        self.type(self.rng.choice(DIALOGS))
        for dialog in self.ui.window.findChildren(QDialog):
            self.rng.choice([dialog.accept, dialog.reject])()
        self.ui.settle()

    def export(self):
        path = self.folder / f"figure.{self.rng.choice(['pdf', 'svg', 'png', 'tex'])}"
        with suppress(ValueError):  # no points, or too much for TeX
            conescope.render(self.ui.scene, path, view=self.rng.choice(self.ui.scene.views), dpi=50)
            assert path.stat().st_size

    def float_dock(self):
        dock = self.rng.choice(self.ui.window.findChildren(QDockWidget)[:2])
        dock.setFloating(not dock.isFloating())

    def resize(self):
        self.ui.window.resize(self.rng.randint(900, 1300), self.rng.randint(600, 800))

    def lesson(self):
        if self.ui is self.home:
            self.ui.window.lessons.open(self.rng.choice(list(COURSE)))
            (window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, LessonWindow))
            self.ui = Driver(window)
        else:
            self.leave_lesson()

    def leave_lesson(self):
        if self.ui is not self.home:
            assert self.ui.window.close()
            self.ui = self.home

    def turn_page(self):
        self.type(self.rng.choice(["PgDown", "Ctrl+PgDown", "Ctrl+PgDown", "PgUp", "Ctrl+Backspace"]))

    def check(self):
        """Once all is quiet, the screen shows what a fresh solve and a fresh paint of the scene would."""
        ui = self.ui
        window, session = ui.window, ui.session
        window.commands.tour.setChecked(False)
        window.motion.play.setChecked(False)
        window.commands.animation.stop()
        wait_until(lambda: not session.emphasis)
        ui.settle()
        if session.problem == "Solving was cancelled.":
            ui.push(window.status.solve)
        frame = session.frame
        assert same_problem(frame.scene, ui.scene)
        assert (frame.scene.selection, frame.scene.views) == (ui.scene.selection, ui.scene.views)
        if not len(ui.scene.points):
            assert frame.study is None
            return
        fresh = conescope.solve(ui.scene.points, **asdict(ui.scene.form))
        np.testing.assert_array_equal(ui.solution.edges, fresh.edges)
        np.testing.assert_array_equal(ui.solution.labels, fresh.labels)
        for view, picture in compose(frame.scene, Study(fresh), session.theme).pictures.items():
            shown = frame.pictures[view]
            assert [len(item) for item in shown.items] == [len(item) for item in picture.items], view
            canvas = ui.canvas(view)
            assert canvas.picture.nodes is shown.nodes
            patched = canvas.grabFramebuffer()
            if canvas.labels_pending or session.frame is not frame:
                continue
            canvas.repaint_whole()
            whole = canvas.grabFramebuffer()
            # Marks drawn exactly on one another may differ in their smoothing; a whole marker is 60 pixels.
            if (stale := (np.abs(pixels_of(whole) - pixels_of(patched)).max(axis=2) > 24).sum()) > 40:
                patched.save(str(self.folder / "patched.png"))
                whole.save(str(self.folder / "whole.png"))
                pytest.fail(f"{stale} pixels of the {view} view were stale. See {self.folder}")


def main_windows():
    return {each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)}


def resident_megabytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_random_actions_leave_no_error_no_stale_picture_and_nothing_behind(
    open_window, tmp_path, monkeypatch, qtbot
):
    monkeypatch.setattr(Documents, "may_discard", lambda _: True)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "saved.json"), ""))
    monkeypatch.setattr(emphasis, "SECONDS", 0.05)
    monkey, done = Monkey(open_window(), tmp_path), []
    windows = main_windows()
    with qtbot.captureExceptions() as errors:
        try:
            for number in range(ACTIONS):
                done.append(monkey.act())
                if monkey.rng.random() < 0.3:
                    monkey.check()
                assert not errors
                if number % 500 == 499:
                    print(f"{number + 1:,} actions: {resident_megabytes()} MB")
        finally:
            print(f"{len(done)} actions, ending with {done[-5:]}, on “{monkey.ui.scene.title}”")
            monkey.leave_lesson()
    monkey.check()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert main_windows() <= windows
    assert sum(isinstance(each, Study) and each.solution.points.size > 5000 for each in gc.get_objects()) <= 2
