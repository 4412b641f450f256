"""The inspector, layers, table, checks and status line, by real events."""

import re
import threading
from dataclasses import replace

import conescope
import numpy as np
import oracle
import pytest
from conescope.app.picture.theme import DARK, LIGHT
from conescope.app.scene.document import Scene
from conescope.app.scene.viewpoint import View
from conescope.app.ui.dialogs import PerturbDialog, RandomDialog
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QToolBar
from window_driver import LEFT, NO_KEY, SHIFT, count_near, plain_text, wait_until


def test_the_inspector_gives_the_equation_and_the_norm(open_window):
    ui = open_window([[1, 1], [2, 0], [0, -4], [-1, 0.1]])
    ui.click(ui.node(0))
    text = plain_text(ui.window.inspector)
    assert "x1 = 0.5 x2 − 0.25 x3" in text
    assert "0.75, the least possible" in text
    assert "β 1.333" in text
    assert "4 points in 2D · 8 edges · 1 component" in plain_text(ui.window.status.counts)


@pytest.mark.parametrize(
    ("points", "words"),
    [
        ([[0, 0], [1, 0], [0, 1], [1, 2]], "at the origin"),
        ([[0, 1], [1, 0], [2, 0]], "outside the span"),
        ([[1, 0.2], [2, -1], [2, 0], [2, 1]], "A tie"),
    ],
)
def test_degenerate_points_are_explained(open_window, points, words):
    ui = open_window(points)
    ui.press("]")
    assert words in plain_text(ui.window.inspector)


@pytest.mark.parametrize("preset", ["plane", "welcome"])
def test_every_switch_changes_the_picture_and_changes_it_back(open_window, preset):
    ui = open_window(preset)
    for panel in ui.window.open_panels():
        panel.legend.setFixedHeight(20)  # a longer legend must not pass for a changed picture
    ui.press("Esc", "]")
    for box in ui.window.layers.findChildren(QAbstractButton):
        if box.isVisible():
            before = np.hstack([ui.pixels(view) for view in ui.scene.views])
            changed = []
            for _ in range(2):
                ui.push(box)
                after = np.hstack([ui.pixels(view) for view in ui.scene.views])
                changed.append(int((np.abs(after - before).max(axis=2) > 6).sum()))
            assert changed[0] > 20, box.text()
            assert changed[1] == 0, box.text()


def test_a_pair_gets_two_verdicts_and_the_exception_is_named(open_window):
    ui = open_window([[2, 0.1], [0.1, 2], [0.5, 0.3], [0.3, 0.6]])
    ui.click(ui.node(2))
    ui.click(ui.node(3), keys=SHIFT)
    text = plain_text(ui.window.inspector)
    assert "overlap yes" in text
    assert "neighbour no" in text
    assert "same-cone exception" in text
    assert count_near(ui.pixels(), LIGHT.faded(LIGHT.overlap, 0.8)) > 100


def test_a_clicked_hole_shows_its_area_twice_over(open_window):
    ui = open_window("figure6")
    ui.press("Esc")
    canvas = ui.canvas(View.SPHERE)
    towards = canvas.lens(canvas.picture).axes[2]
    hole = max(
        conescope.residual_holes(ui.solution), key=lambda each: each.area * each.corners.mean(0) @ towards
    )
    middle = hole.corners.mean(axis=0)
    spot = ui.at(middle / np.linalg.norm(middle), View.SPHERE)
    assert count_near(
        ui.pixels(View.SPHERE)[spot.y() - 2 : spot.y() + 3, spot.x() - 2 : spot.x() + 3], LIGHT.hole
    )
    ui.click(spot, View.SPHERE)
    area, gauss_bonnet = re.search(
        r"Area ([\d.]+),.*= ([\d.]+) Corner", plain_text(ui.window.inspector)
    ).groups()
    assert [float(area), float(gauss_bonnet)] == pytest.approx([hole.area] * 2, rel=1e-4)


def test_a_failing_assumption_selects_its_offenders_and_a_perturbation_mends_it(open_window):
    ui = open_window([[1, 0.2], [2, -1], [2, 0], [2, 1], [0.1, 1.7]])
    ui.press("Alt+C")
    checks = ui.window.checks
    wait_until(lambda: "Assumption 2 ✗ fails" in plain_text(checks))
    assert "Assumption 2 fails" in plain_text(ui.window.status.counts)
    checks.setFocus()
    ui.press("Tab", "Return")
    tied = [row for row, status in enumerate(oracle.graph(ui.scene.points).status) if status == "tie"]
    assert list(ui.scene.selection) == tied
    ui.canvas().setFocus()
    ui.press("Esc", "P")
    QTest.keyClick(ui.window.findChild(PerturbDialog), Qt.Key.Key_Return)
    wait_until(lambda: "Assumption 2 ✓ holds" in plain_text(checks))
    assert "Assumption" not in plain_text(ui.window.status.counts)
    assert ui.session.history.undo_name == "Perturb"


def test_a_cancelled_perturbation_leaves_the_points(open_window):
    ui = open_window("cube")
    points = ui.scene.points
    ui.press("P")
    assert (ui.scene.points != points).any()
    QTest.keyClick(ui.window.findChild(PerturbDialog), Qt.Key.Key_Escape)
    assert ui.scene.points is points


def test_random_points_are_the_seeds(open_window):
    ui = open_window()
    ui.press("Ctrl+R")
    dialog = ui.window.findChild(RandomDialog)
    wait_until(dialog.count.hasFocus)
    QTest.keyClicks(dialog.count, "7\r")
    ui.settle()
    expected = np.random.default_rng(1).normal(size=(7, 3))
    np.testing.assert_allclose(ui.solution.points, expected / np.linalg.norm(expected, axis=1)[:, None])


@pytest.mark.parametrize(("typed", "value"), [("-0,25", -0.25), ("1e-3", 0.001), ("nan", 0.98), ("x", 0.98)])
def test_coordinates_are_typed_in_the_table(open_window, typed, value):
    ui = open_window("plane")
    ui.press("Alt+P")
    table = ui.window.points.table
    QTest.mouseClick(table.viewport(), LEFT, NO_KEY, table.visualRect(table.model().index(1, 0)).center())
    assert ui.scene.selection == (1,)
    QTest.keyClicks(table, typed[0])
    QTest.keyClicks(QApplication.focusWidget(), typed[1:] + "\r")
    ui.settle()
    assert ui.solution.points[1].tolist() == [value, 0.21]
    assert ("is not a number" in ui.window.status.message.text()) == (value == 0.98)


def test_a_minus_sign_is_typed_in_a_floating_table(open_window):
    ui = open_window("plane")
    ui.press("Alt+P")
    dock, table = ui.window.docks[-1], ui.window.points.table
    dock.setFloating(True)
    dock.activateWindow()
    wait_until(lambda: QApplication.activeWindow() is dock)
    QTest.mouseClick(table.viewport(), LEFT, NO_KEY, table.visualRect(table.model().index(1, 0)).center())
    for letter in "-.5\r":
        QTest.keyClicks(QApplication.focusWidget(), letter)
    ui.settle()
    assert ui.solution.points[1].tolist() == [-0.5, 0.21]


def test_the_graph_and_matrix_share_the_selection_and_the_layout_holds_still(open_window):
    ui = open_window()
    ui.press("Ctrl+4", "Ctrl+5")
    layout = ui.scene.layout
    ui.click(ui.node(5, View.GRAPH), View.GRAPH)
    assert ui.scene.selection == (5,)
    ui.drag(ui.node(5), ui.node(5) + QPoint(60, 30))
    assert ui.scene.layout is layout
    ui.click(ui.node(9, View.MATRIX), View.MATRIX)
    assert ui.scene.selection == (9,)


def test_the_dark_theme_is_used_and_remembered(open_window):
    ui = open_window()
    ui.press("Ctrl+D")
    pixels = open_window().pixels()
    assert count_near(pixels, DARK.background, 1) > pixels[..., 0].size / 2


def test_a_long_solve_shows_progress_and_can_be_cancelled(open_window):
    ui = open_window()
    status = ui.window.status
    ui.session.load(Scene.of(np.random.default_rng(0).normal(size=(20_000, 40))))
    wait_until(status.cancel.isVisible)
    assert status.progress.isVisible()
    ui.push(status.cancel)
    assert "cancelled" in status.message.text()
    assert (ui.session.frame.study, len(ui.scene.points), status.solve.isVisible()) == (None, 20_000, True)


def test_the_bar_holds_still_for_a_job_that_gives_no_progress(open_window, monkeypatch):
    ui, released = open_window(), threading.Event()
    bar = ui.window.status.progress
    monkeypatch.setattr("conescope.app.ui.session.studied", lambda *_: released.wait() and None)
    try:
        ui.session.solve_again()
        wait_until(bar.isVisible)
        assert bar.maximum() > bar.minimum()  # or Qt would animate it, and the repaints would slow the job
    finally:
        released.set()


def test_a_lesson_is_one_click_from_the_opening_window(open_window):
    banner = open_window().window.banner
    words = plain_text(banner)
    spot = QPoint(banner.fontMetrics().horizontalAdvance(words[: words.index("Theorem 5") + 4]) + 8, 13)
    QTest.mouseClick(banner, LEFT, NO_KEY, spot)
    (lesson,) = (
        each for each in QApplication.topLevelWidgets() if hasattr(each, "player") and each.isVisible()
    )
    assert "Theorem 5" in lesson.windowTitle()
    lesson.close()


def test_the_inspector_catches_up_while_a_point_is_still_held(open_window):
    ui = open_window("plane")
    ui.hold(ui.node(0), ui.node(0) + QPoint(12, 0))
    norm = f"{ui.solution.l1_norms[0]:.4g}, the least possible"
    wait_until(lambda: norm in plain_text(ui.window.inspector), 2)
    assert ui.session.previewing
    ui.release(ui.node(0))


def test_a_title_stays_text(open_window):
    ui = open_window(replace(Scene.of(np.eye(2)), title="<b>[*]", description="<img src=x> & <b>"))
    assert plain_text(ui.window.banner) == "<img src=x> & <b>"


@pytest.mark.parametrize("preset", ["welcome", "plane", "counterexample", "motion"])
def test_nothing_is_cut_off_on_a_small_screen(open_window, preset):
    ui = open_window(preset)
    ui.window.resize(1366, 700)
    ui.settle()
    assert ui.window.size().toTuple() == (1366, 700)
    toolbar = ui.window.findChild(QToolBar)
    assert all(toolbar.widgetForAction(each).isVisible() for each in toolbar.actions() if each.isVisible())
    assert ui.window.tabs.tabBar().sizeHint().width() <= ui.window.tabs.width()


def test_no_shortcut_is_bound_twice(open_window):
    window = open_window().window
    keys = [key.toString() for action in window.findChildren(QAction) for key in action.shortcuts()]
    titles = [each.text() for each in window.menuBar().actions()]
    titles += [window.tabs.tabText(tab) for tab in range(window.tabs.count())]
    keys += [f"Alt+{title[title.index('&') + 1].upper()}" for title in titles]
    assert sorted(keys) == sorted(set(keys))


def test_the_inspector_and_the_table_call_points_what_the_views_do(open_window):
    points = np.array([[1, 1], [2, 0], [0, -4], [-1, 0.1]])
    ui = open_window(replace(Scene.of(points), names=("p0", "<i>p1", "p2", "")))
    ui.click(ui.node(0))
    assert "p0 = 0.5 <i>p1 − 0.25 p2" in plain_text(ui.window.inspector)
    ui.click(ui.node(1), keys=SHIFT)
    assert "x1 (p0) and ● x2 (<i>p1)" in plain_text(ui.window.inspector)
    ui.press("Alt+P")
    wait_until(ui.window.points.isVisible)
    headers = [ui.window.points.model.headerData(row, Qt.Orientation.Vertical) for row in (0, 3)]
    assert headers == ["x₁  p0", "x₄"]


def test_too_few_points_are_told_to_add_and_not_to_perturb(open_window):
    ui = open_window([[1, 0, 0], [0, 1, 0], [0, 0, 1]])
    notes = ui.window.panels[View.SPHERE].notes
    assert plain_text(notes).endswith("Add more points.")
    ui = open_window([[1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 2, 0]])
    assert plain_text(ui.window.panels[View.SPHERE].notes).endswith("Perturb the points…")


def test_a_description_is_not_left_to_speak_for_points_that_have_moved(open_window):
    ui = open_window("same-cone")
    description = plain_text(ui.window.banner)
    ui.press("Esc", "]", "Shift+Up")
    assert plain_text(ui.window.banner) == f"As opened: {description}"
    ui.press("Ctrl+Z")
    assert plain_text(ui.window.banner) == description
