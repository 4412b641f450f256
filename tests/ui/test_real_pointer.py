"""The X server's own pointer, moved by xdotool, and the X server's own pixels."""

import os
import subprocess
import sys

import numpy as np
import oracle
import pytest
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.style import Layer
from PySide6.QtCore import QPoint
from window_driver import count_near, pixels_of, wait_until


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True)


def point_at(ui, spot):
    place = ui.canvas().mapToGlobal(spot) * ui.canvas().devicePixelRatioF()
    xdotool("mousemove", place.x(), place.y())


def on_screen(ui):
    wait_until(lambda: not ui.session.emphasis)
    ui.settle()
    ui.window.repaint()
    ratio, canvas = ui.canvas().devicePixelRatioF(), ui.canvas()
    corner = canvas.mapTo(ui.window, QPoint())
    whole = pixels_of(ui.window.screen().grabWindow(ui.window.winId()).toImage())
    return whole[round(corner.y() * ratio) :, round(corner.x() * ratio) :], ratio


@pytest.mark.parametrize("preset", ["plane", "welcome"])
def test_the_graph_on_the_screen_follows_the_pointer_and_is_highs(open_window, preset):
    ui = open_window(preset)
    scene = ui.scene
    for layer in set(Layer) - {Layer.EDGES, Layer.NEGATIVES}:
        scene = scene.with_layer(layer, False)
    ui.session.look(scene)
    start, graphs = ui.node(0), []
    # Seven pixels off the point still picks it, at any display scale.
    point_at(ui, start + QPoint(7, 0))
    wait_until(lambda: ui.window.active_panel().gestures.hovered == 0)
    xdotool("mousedown", 1)
    try:
        for step in range(1, 5):
            spot = start + QPoint(-round(ui.canvas().width() * step / 11), 9 * step)
            point_at(ui, spot + QPoint(7, 0))
            wait_until(lambda spot=spot: (ui.node(0) - spot).manhattanLength() <= 2)
            assert ui.session.previewing
            oracle.assert_matches(ui.solution)
            graphs.append(oracle.graph(ui.scene.points).signed_neighbours)
        pixels, ratio = on_screen(ui)
        for neighbour in graphs[-1][0]:
            x, y = np.round(np.array((ui.node(0) * 0.5 + ui.node(neighbour) * 0.5).toTuple()) * ratio).astype(
                int
            )
            assert count_near(pixels[y - 4 : y + 5, x - 4 : x + 5], LIGHT.focus, 40)
    finally:
        xdotool("mouseup", 1, "mousemove", 0, 0)
    wait_until(lambda: not ui.session.previewing)
    assert graphs[0] != graphs[-1]


def test_the_same_holds_at_twice_the_display_scale():
    test = f"{__file__}::test_the_graph_on_the_screen_follows_the_pointer_and_is_highs[plane]"
    command = [sys.executable, "-m", "pytest", "-q", "-o", "xvfb_width=2732", "-o", "xvfb_height=1536", test]
    done = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "2"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
