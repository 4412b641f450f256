"""Pointer and keyboard in the real window."""

import threading
from dataclasses import replace

import conescope
import numpy as np
import pytest
from conescope.app.picture import emphasis
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.document import Scene
from conescope.app.scene.method import with_form
from conescope.app.scene.study import studied
from conescope.app.scene.style import Layer
from conescope.app.scene.viewpoint import View
from conescope.app.ui import session
from conescope.solver.form import Form
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window_driver import LEFT, SHIFT, count_near


def edges_of(solution):
    return set(zip(*(part.tolist() for part in solution.edges), strict=True))


@pytest.mark.parametrize("preset", ["plane", "welcome"])
def test_the_graph_follows_a_drag_before_release_and_undoes_in_one_step(open_window, preset):
    ui = open_window(preset)
    points, before, picture = ui.scene.points, edges_of(ui.solution), ui.pixels()
    start = ui.node(0)
    end = start + QPoint(-190, 40)
    ui.hold(start, end)
    assert (ui.node(0) - end).manhattanLength() <= 1
    assert edges_of(ui.solution) != before
    assert edges_of(ui.solution) == edges_of(conescope.solve(ui.scene.points))
    assert (ui.pixels() != picture).any(axis=2).sum() > 2000
    ui.release(end)
    np.testing.assert_array_equal(ui.scene.points[1:], points[1:])
    ui.press("Ctrl+Z")
    np.testing.assert_array_equal(ui.scene.points, points)
    assert ui.session.history.undo_name is None
    assert np.abs(ui.pixels() - picture).max() <= 2
    ui.press("Ctrl+Shift+Z")
    assert (ui.node(0) - end).manhattanLength() <= 1


def test_changed_edges_are_marked_and_then_fade(open_window, monkeypatch):
    monkeypatch.setattr(emphasis, "SECONDS", 1e6)  # however slow the machine
    ui = open_window("plane")
    assert count_near(ui.pixels(), LIGHT.gained, 45) == 0
    ui.hold(ui.node(0), ui.node(0) + QPoint(-190, 40), steps=1)
    assert count_near(ui.pixels_now(), LIGHT.gained, 45) > 200
    monkeypatch.setattr(emphasis, "SECONDS", 0.1)
    assert count_near(ui.pixels(), LIGHT.gained, 45) == 0
    ui.release(ui.node(0))


def test_the_marks_leave_every_view_at_once(open_window, monkeypatch):
    monkeypatch.setattr(emphasis, "SECONDS", 1e6)
    ui = open_window("welcome")
    ui.hold(ui.node(0), ui.node(0) + QPoint(-190, 40), steps=1)
    ui.release(ui.node(0))
    monkeypatch.setattr(emphasis, "SECONDS", 1e-6)
    ui.window.panels[View.SPHERE].refresh()  # alone, as on hovering, before any timer has had its turn
    still_marked = len(ui.canvas().picture.items) > len(ui.session.frame.pictures[View.SPACE].items)
    assert still_marked == bool(ui.session.emphasis)


@pytest.mark.parametrize("view", [View.GRAPH, View.PROJECTION])
def test_a_picture_of_the_last_form_is_not_dragged_while_the_next_is_solved(open_window, monkeypatch, view):
    monkeypatch.setattr(session, "_SLOW_MS", 10**6)
    ui = open_window(replace(Scene.of(np.random.default_rng(0).normal(size=(12, 4))), views=(view,)))
    start, released = ui.node(0), threading.Event()
    monkeypatch.setattr(session, "studied", lambda *arguments: released.wait() and studied(*arguments))
    affine = with_form(ui.scene, Form(affine=True))
    try:
        ui.session.commit(affine, "Form")
        QTest.mousePress(ui.canvas(), LEFT, pos=start)
        QTest.mouseMove(ui.canvas(), start + QPoint(30, 0))
        QTest.mouseRelease(ui.canvas(), LEFT)
    finally:
        released.set()
    ui.settle()
    assert ui.session.history.undo_name == "Form"
    assert ui.scene.points is affine.points


def test_dragging_a_negative_moves_its_point_the_other_way(open_window):
    ui = open_window("plane")
    start, other = ui.node(5 + 1), ui.node(1)
    ui.drag(start, start + QPoint(30, 20))
    assert (ui.node(1) - (other - QPoint(30, 20))).manhattanLength() <= 2


@pytest.mark.parametrize("perspective", [False, True])
@pytest.mark.parametrize("key", ["V", "R", "S", "X", "Y", "Z"])
def test_each_constraint_keeps_what_it_should(open_window, key, perspective):
    ui = open_window("welcome")
    if perspective:
        ui.window.commands.perspective.trigger()
    ui.press(key)
    old, start = ui.scene.points[0], ui.node(0)
    ui.drag(start, start + QPoint(-30, 35))
    new = ui.scene.points[0]
    assert np.linalg.norm(new - old) > 0.03
    if key == "V":
        assert (new - old) @ ui.canvas().lens(ui.canvas().picture).axes[2] == pytest.approx(0, abs=1e-12)
    elif key == "R":
        np.testing.assert_allclose(np.cross(old, new), 0, atol=1e-12)
    elif key == "S":
        assert np.linalg.norm(new) == pytest.approx(np.linalg.norm(old))
    else:
        assert np.flatnonzero(new != old).tolist() == ["XYZ".index(key)]
    if key in "VS":
        assert (ui.node(0) - start - QPoint(-30, 35)).manhattanLength() <= 2


@pytest.mark.parametrize("flat_map", [False, True])
def test_a_drag_on_the_sphere_keeps_the_length_and_moves_both_views(open_window, flat_map):
    ui = open_window("welcome")
    if flat_map:
        ui.press("M")
    old, in_space, start = ui.scene.points[0], ui.node(0), ui.node(0, View.SPHERE)
    ui.drag(start, start + QPoint(-60, 30), View.SPHERE)
    assert np.linalg.norm(ui.scene.points[0]) == pytest.approx(np.linalg.norm(old))
    assert (ui.node(0, View.SPHERE) - start - QPoint(-60, 30)).manhattanLength() <= 2
    assert (ui.node(0) - in_space).manhattanLength() > 40


def test_snapping_gives_the_numbers_that_one_would_type(open_window):
    ui = open_window("plane")
    ui.press("G")
    ui.drag(ui.node(0), ui.at([0.61, 0.79, 0]))
    assert ui.scene.points[0].tolist() == [0.6, 0.8]
    ui.press("G", "U")
    ui.drag(ui.node(1), ui.at([0.5, -0.2, 0]))
    assert np.linalg.norm(ui.scene.points[1]) == pytest.approx(1)


def test_picking_reaches_eight_pixels_and_a_click_farther_off_adds_a_point(open_window):
    ui = open_window("plane")
    ui.push(ui.window.layers.box(Layer.LABELS))
    ui.click(ui.node(2) + QPoint(0, -7))
    assert (ui.scene.selection, len(ui.scene.points)) == ((2,), 5)
    spot = ui.node(3) + QPoint(0, -10)
    ui.click(spot)
    assert (ui.scene.selection, len(ui.scene.points)) == ((5,), 6)
    assert ui.node(5) == spot


def test_hidden_points_are_not_picked(open_window):
    ui = open_window("welcome")
    behind = len(ui.scene.points) + 1
    ui.click(ui.node(behind, View.SPHERE), View.SPHERE)
    assert behind not in ui.scene.selection


@pytest.mark.parametrize("shortcut", ["Ctrl+N", "Ctrl+Shift+N"])
def test_clicks_build_a_connected_graph_in_a_new_scene(open_window, shortcut):
    ui = open_window("welcome")
    ui.press(shortcut)
    middle = ui.canvas().rect().center()
    for offset in [(120, 10), (-40, 130), (-90, -110), (30, -60), (70, 90)]:
        ui.click(middle + QPoint(*offset))
    assert ui.solution.rank == ui.scene.dimension
    assert "5 points" in ui.window.status.counts.text()
    assert "1 component" in ui.window.status.counts.text()


def test_several_points_are_selected_moved_and_deleted_together(open_window):
    ui = open_window("plane")
    ui.press("Esc")
    ui.drag(ui.at([-1.2, 1.2, 0]), ui.at([0.2, 0.3, 0]), keys=SHIFT)
    assert sorted(ui.scene.selection) == [2, 3, 4]
    ui.click(ui.node(4), keys=SHIFT)
    old = ui.scene.points
    ui.drag(ui.node(2), ui.node(2) + QPoint(10, 25))
    shift = ui.scene.points - old
    np.testing.assert_allclose(shift[3], shift[2])
    assert np.flatnonzero(shift.any(axis=1)).tolist() == [2, 3]
    ui.press("Del")
    np.testing.assert_array_equal(ui.solution.points, old[[0, 1, 4]])


def test_arrow_keys_nudge(open_window):
    ui = open_window("plane")
    start = ui.node(0)
    ui.press("Right", "Right", "Shift+Up")
    assert ui.node(0) - start == QPoint(4, -20)


def test_escape_cancels_a_drag_and_deleting_ends_one(open_window):
    ui = open_window("plane")
    old, start = ui.scene.points, ui.node(1)
    ui.hold(start, start + QPoint(40, 40))
    ui.press("Esc")
    ui.move(start + QPoint(60, 60))
    ui.release(start + QPoint(60, 60))
    np.testing.assert_array_equal(ui.scene.points, old)
    ui.hold(start, start + QPoint(40, 40))
    ui.press("Del")
    ui.move(start + QPoint(60, 60))
    ui.release(start + QPoint(60, 60))
    np.testing.assert_array_equal(ui.solution.points, np.delete(old, 1, axis=0))


def test_orbit_pan_zoom_and_fit_move_the_camera_and_not_the_points(open_window):
    ui = open_window("welcome")
    old, home, corner = ui.scene.points, ui.node(0), QPoint(15, 15)
    ui.drag(corner, corner + QPoint(30, 10), button=Qt.MouseButton.RightButton)
    assert ui.node(0) - home == QPoint(30, 10)
    under, far = ui.node(0), ui.node(1)
    wheel = QWheelEvent(
        QPointF(under),
        QPointF(),
        QPoint(),
        QPoint(0, 240),
        Qt.NoButton,
        Qt.NoModifier,
        Qt.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(ui.canvas(), wheel)
    assert (ui.node(0) - under).manhattanLength() <= 1
    assert (ui.node(1) - under).manhattanLength() > 1.3 * (far - under).manhattanLength()
    ui.press("F")
    assert ui.node(0) == home
    ui.drag(corner, corner + QPoint(50, 0))
    assert ui.node(0).x() > home.x() + 20
    assert ui.scene.camera(View.SPHERE).azimuth == ui.scene.camera(View.SPACE).azimuth
    assert ui.scene.points is old
    assert not ui.session.modified
