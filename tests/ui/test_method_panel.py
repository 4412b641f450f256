"""Forms, clusters and motion in the window."""

import conescope
import numpy as np
import pytest
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.document import Scene
from conescope.app.scene.sources import load_preset
from conescope.app.scene.style import Layer
from conescope.app.scene.viewpoint import View
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from window_driver import count_near, plain_text, wait_until


def choose(ui, box, key=Qt.Key.Key_Down):
    QTest.keyClick(box, key)
    ui.settle()


def test_the_noise_form_has_a_live_lambda_and_shows_its_objective(open_window):
    ui = open_window("welcome")
    ui.press("Alt+M")
    panel = ui.window.method
    choose(ui, panel.kind)
    start = conescope.default_lambda(ui.scene.points, "noise")
    assert f"‖a‖₁ + {start:g}·‖e‖₂" in plain_text(panel.objective)
    assert not count_near(ui.pixels(View.SPHERE), LIGHT.hole)
    ui.grab_slider(panel.slider)
    for share in (0.05, 0.4, 0.9):
        ui.move_slider(panel.slider, share)
        fresh = conescope.solve(ui.scene.points, noise=panel.weight.value())
        assert ui.solution.form == fresh.form
        assert (ui.solution.coefficients != fresh.coefficients).nnz == 0
        assert (len(fresh.edges[0]) == 0) == (share == 0.05)
    ui.release_slider(panel.slider)
    ui.press("Ctrl+Z")
    assert panel.weight.value() == start
    ui.press("Alt+C")
    wait_until(lambda: "does not apply" in plain_text(ui.window.checks))
    assert "holds" not in plain_text(ui.window.checks).replace("holds only", "")
    ui.press("Ctrl+Z")
    assert ui.scene.shows(Layer.HOLES)
    assert count_near(ui.pixels(View.SPHERE), LIGHT.hole) > 500


@pytest.mark.parametrize("typed", ["0", "-1", "nan"])
def test_a_lambda_that_is_not_above_zero_is_refused(open_window, typed):
    ui = open_window("noise")
    ui.press("Alt+M")
    before, box = ui.scene.form, ui.window.method.weight
    box.selectAll()
    QTest.keyClicks(box, typed + "\r")
    assert ui.scene.form == before
    assert box.value() == before.noise


def test_one_click_clusters_noisy_data(open_window):
    known = load_preset("noise")
    ui = open_window(Scene.of(known.points))
    ui.press("Alt+M")
    ui.push(ui.window.method.automatic)
    assert ui.solution.form == conescope.cluster(known.points).solution.form
    assert "3 clusters" in plain_text(ui.window.method.report)
    assert all(count_near(ui.pixels(View.GRAPH), hue) > 300 for hue in LIGHT.components[:3])


def test_merging_rejoins_the_rings_and_any_number_of_clusters_can_be_asked_for(open_window):
    ui = open_window("merging")
    ui.press("Alt+M")
    panel = ui.window.method
    report = plain_text(panel.report)
    assert "2 clusters, with 0.00% of the points wrong" in report
    assert "Class 0: 0, so it is split" in report
    assert not count_near(ui.pixels(View.GRAPH), LIGHT.components[2])
    choose(ui, panel.colouring, Qt.Key.Key_Up)
    assert count_near(ui.pixels(View.GRAPH), LIGHT.components[2]) > 300
    panel.count.selectAll()
    QTest.keyClicks(panel.count, "5\r")
    ui.settle()
    assert plain_text(panel.report).startswith("5 clusters")


def test_bodies_play_beside_their_graph_and_a_track_can_be_picked(open_window):
    ui = open_window("motion")
    wait_until(lambda: ui.scene.moment >= 3)
    ui.push(ui.window.motion.play)
    moment, paused = ui.scene.moment, ui.pixels(View.MOTION)
    assert all(count_near(paused, hue) > 200 for hue in LIGHT.components[:3])
    choose(ui, ui.window.motion.slider, Qt.Key.Key_Right)
    assert ui.scene.moment == (moment + 1) % 40
    assert (ui.pixels(View.MOTION) != paused).any(axis=2).sum() > 2000
    ui.click(ui.node(0, View.MOTION), View.MOTION)
    assert "True class 0" in plain_text(ui.window.inspector)
    assert not ui.session.modified


def test_a_point_of_an_affine_scene_follows_the_pointer_in_the_projection(open_window):
    ui = open_window("motion")
    ui.push(ui.window.motion.play)
    ui.press("Ctrl+3")
    points, start = ui.scene.points, ui.node(60, View.PROJECTION)
    end = start + (ui.at((0, 0, 0), View.PROJECTION) - start) * 0.4 + QPoint(0, 5)
    ui.drag(start, end, View.PROJECTION)
    (row,) = np.flatnonzero((ui.scene.points != points).any(axis=1))
    assert (ui.node(row, View.PROJECTION) - end).manhattanLength() <= 4
