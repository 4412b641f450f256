"""No work is lost: not on closing, not on a failed save, not on a kill."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conescope.app.scene.scene_file import encode_scene, load_scene
from conescope.app.ui.launch import show
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QFileDialog, QMessageBox
from window_driver import Driver, wait_until

Button = QMessageBox.StandardButton


def answer(button):
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().button(button).click())


@pytest.fixture
def edited(open_window):
    ui = open_window("plane")
    ui.drag(ui.node(0), ui.node(0) + QPoint(31, 17))
    return ui


def test_a_saved_scene_opens_as_it_was(edited, open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "mine"), ""))
    edited.drag(QPoint(5, 5), QPoint(40, 30))
    assert edited.window.isWindowModified()
    edited.press("Ctrl+S")
    assert not edited.window.isWindowModified()
    pixels, again = edited.pixels(), open_window(tmp_path / "mine.json")
    assert encode_scene(again.scene) == encode_scene(edited.scene)
    assert abs(again.pixels() - pixels).max() <= 2


@pytest.mark.parametrize(
    ("button", "closes"), [(Button.Cancel, False), (Button.Discard, True), (Button.Save, True)]
)
def test_closing_asks_about_unsaved_work(edited, tmp_path, monkeypatch, button, closes):
    path = tmp_path / "mine.json"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    answer(button)
    assert edited.window.close() == closes
    assert path.exists() == (button == Button.Save)


def test_a_failed_save_keeps_the_window_open_and_says_why(edited, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "no" / "mine.json"), ""))
    answer(Button.Save)
    assert not edited.window.close()
    assert any("folder does not exist" in box.text() for box in edited.window.findChildren(QMessageBox))
    assert edited.session.modified


EDIT_AND_WAIT = """
import conescope, numpy
from conescope.app.scene import edits
from PySide6.QtWidgets import QApplication
session = conescope.show("plane", block=False).session
session.commit(edits.added(session.scene, numpy.array([[0.1, 1 / 3]])), "Add point")
QApplication.exec()
"""


def test_unsaved_work_comes_back_after_a_kill(qapp):
    folder = Path(os.environ["XDG_DATA_HOME"]) / "conescope" / "recovery"
    with subprocess.Popen([sys.executable, "-c", EDIT_AND_WAIT]) as process:
        try:
            wait_until(lambda: list(folder.glob("[!.]*.json")), 60)
            bystander = show(block=False)
            assert len(bystander.session.scene.points) == 16, "a live window's work is not taken from it"
            bystander.close()
        finally:
            process.kill()
    window = show(block=False)
    Driver(window).settle()
    assert window.session.scene.points[-1].tolist() == [0.1, 1 / 3]
    assert [len(load_scene(copy).points) for copy in folder.glob("*.json")] == [6]
    answer(Button.Discard)
    assert window.close()
    assert not list(folder.glob("*.json"))


def test_a_scene_read_from_a_points_file_is_saved_beside_it(open_window, tmp_path, monkeypatch):
    source = tmp_path / "my data.csv"
    source.write_text("x,y\n1,1\n2,0\n0,4\n")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: (given[2], ""))
    monkeypatch.chdir(tmp_path.parent)
    ui = open_window("plane")
    ui.window.documents.open(source)
    ui.settle()
    ui.press("Ctrl+S")
    assert (tmp_path / "my data.json").exists()


@pytest.mark.parametrize("box", ["table", "size"])
def test_a_value_that_is_typed_but_not_entered_is_saved(open_window, tmp_path, box):
    ui = open_window([[1, 1], [2, 0], [0, 4]])
    assert ui.window.documents.save_to(tmp_path / "mine.json")
    if box == "table":
        ui.press("]", "Alt+P")
        wait_until(ui.window.points.isVisible)
        ui.window.points.table.setFocus()
    else:
        ui.window.layers.findChild(QDoubleSpinBox).setFocus()
        ui.press("Ctrl+A")
    ui.press("7", "Ctrl+S")
    saved = load_scene(tmp_path / "mine.json")
    assert (saved.points[0, 0] if box == "table" else saved.style.point_size) == 7
    assert ui.window.tabs.isAncestorOf(QApplication.focusWidget())
