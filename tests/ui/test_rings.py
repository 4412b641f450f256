"""The counterexample in the window."""

import conescope
import numpy as np
import oracle
import pytest
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.sources import load_preset
from conescope.app.scene.viewpoint import Turn
from conescope.app.ui.phase_diagram_dialog import PhaseDiagramDialog
from conescope.app.ui.robustness_dialog import RobustnessDialog
from figure_helpers import words_in
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from window_driver import CONTROL, LEFT, NO_KEY, count_near, plain_text, wait_until


def test_figure_7s_panels_split_three_times_and_then_fuse(open_window):
    ui = open_window("counterexample")
    for letter, components in zip("abcd", (2, 2, 2, 1), strict=True):
        ui.push(ui.window.rings.poses[letter])
        assert ui.solution.n_components == components
        pixels = ui.pixels()
        assert (count_near(pixels, LIGHT.components[1], 40) > 300) == (components == 2)
        assert (count_near(pixels, LIGHT.partner) > 100) == (components == 1)
        assert "not a contact" in plain_text(ui.window.active_panel().notes)


def test_the_slider_fuses_the_rings_at_both_ends_while_it_is_held(open_window):
    ui = open_window("counterexample")
    slider, (low, high) = ui.window.rings.slider, conescope.disconnected_range(9)
    ui.grab_slider(slider)
    seen = []
    for share in (0.0, 0.03, 0.1, 0.8, 0.88):
        ui.move_slider(slider, share)
        seen.append((low < ui.scene.construction.delta < high, ui.solution.n_components))
    ui.release_slider(slider)
    assert seen[1:] == [(False, 1), (True, 2), (True, 2), (False, 1)]
    ui.press("Ctrl+Z")
    assert ui.scene.construction.delta == 0.2


def test_a_size_past_the_limit_is_refused_and_nothing_changes(open_window):
    ui = open_window("counterexample")
    rings = ui.window.rings
    rings.m.setValue(rings.m.maximum())
    rings.d.setValue(rings.d.maximum())
    assert "limit" in ui.window.status.message.text()
    assert (rings.d.value(), ui.scene.dimension) == (4, 4)


@pytest.mark.parametrize("preset", ["counterexample", "linked-rings"])
def test_a_point_is_dragged_within_the_projection(open_window, preset):
    ui = open_window(preset)
    start = ui.node(3)
    end = start * 0.9 + ui.at((0, 0, 0)) * 0.1
    ui.drag(start, end)
    (index,) = ui.scene.selection
    assert (ui.node(index) - end).manhattanLength() <= 2
    built = ui.scene.construction
    rings = conescope.counterexample(built.m, built.delta)
    assert (ui.scene.points != rings).any(axis=1).sum() == 1
    np.testing.assert_allclose(np.linalg.norm(ui.scene.points, axis=1), np.linalg.norm(rings, axis=1))
    oracle.assert_matches(ui.solution)


def test_turning_touring_and_restoring_the_projection(open_window):
    ui = open_window("counterexample")
    panel, straight = ui.window.turn, ui.pixels()
    ui.press("Alt+4")
    for plane, slider in enumerate(panel.sliders):
        QTest.keyClick(slider, Qt.Key.Key_PageUp)
        assert ui.scene.turn.angles[plane] == 15
    ui.drag(QPoint(8, 8), QPoint(58, 8), keys=CONTROL)
    turn, turned = ui.scene.turn, ui.pixels()
    assert turn.angles[2] == pytest.approx(35)
    assert (turned != straight).any(axis=2).sum() > 5000
    ui.push(panel.buttons["Copy"])
    ui.window.commands.tour.trigger()
    wait_until(lambda: ui.scene.turn != turn)
    ui.push(panel.buttons["Paste"])
    assert ui.scene.turn == turn
    assert np.abs(ui.pixels() - turned).max() <= 2
    panel.buttons["Reset"].setFocus()
    ui.press("Space")
    assert ui.scene.turn == Turn()


def click_chart(ui, dialog, x, y):
    ui.settle()
    spot = dialog.chart.mapFromScene(dialog.chart.getViewBox().mapViewToScene(QPointF(x, y)))
    QTest.mouseMove(dialog.chart.viewport(), spot)
    QTest.mouseClick(dialog.chart.viewport(), LEFT, NO_KEY, spot)
    ui.settle()


def test_a_click_on_the_phase_diagram_loads_its_cell(open_window):
    ui = open_window("counterexample")
    ui.window.commands.phase_diagram.trigger()
    dialog = ui.window.findChild(PhaseDiagramDialog)
    for m, delta, components in ((7, 0.4, 2), (12, 0.75, 1)):
        click_chart(ui, dialog, delta, m)
        assert (ui.scene.construction.m, ui.solution.n_components) == (m, components)
        assert ui.scene.construction.delta == pytest.approx(delta, abs=0.02)
    QTest.keyClick(dialog.chart, Qt.Key.Key_Up)
    QTest.keyClick(dialog.chart, Qt.Key.Key_Return)
    assert ui.scene.construction.m == 13


def test_a_trial_opens_as_the_scene_that_was_measured(open_window):
    ui = open_window("counterexample")
    ui.window.commands.robustness.trigger()
    dialog = ui.window.findChild(RobustnessDialog)
    ui.settle()
    jitters = dialog.measured.jitters
    for jitter, split in ((jitters[0], True), (jitters[-1], False)):
        click_chart(ui, dialog, np.log10(jitter), 0.5)
        assert (ui.solution.n_components > 1) == split
        assert (ui.scene.points - conescope.counterexample(9, 0.2)).std() == pytest.approx(jitter, rel=0.2)


def test_robustness_is_measured_again_for_another_scene_but_not_for_its_own_trial(open_window):
    ui = open_window("counterexample")
    ui.window.commands.robustness.trigger()
    dialog = ui.window.findChild(RobustnessDialog)
    click_chart(ui, dialog, -3, 0.5)

    def reopened():
        dialog.close()
        ui.window.commands.robustness.trigger()
        ui.settle()
        return dialog.measured

    first = dialog.measured
    assert reopened() is first
    ui.window.documents.start(load_preset("plane"))
    assert reopened().trial_points(0, 0).shape == ui.scene.points.shape


def test_the_charts_are_exported(open_window, monkeypatch, tmp_path):
    ui = open_window("counterexample")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: (str(tmp_path / given[2]), ""))
    for action, kind, name, word in (
        (ui.window.commands.phase_diagram, PhaseDiagramDialog, "phase-diagram.pdf", "Sharp"),
        (ui.window.commands.robustness, RobustnessDialog, "robustness.pdf", "Disconnected"),
    ):
        action.trigger()
        ui.settle()
        ui.push(ui.window.findChild(kind).export)
        assert word in words_in(tmp_path / name)
