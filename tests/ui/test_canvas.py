"""The OpenGL side of a view."""

from dataclasses import replace

import numpy as np
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.document import Scene
from OpenGL import GL
from window_driver import count_near


def shared_programs(ui):
    ui.canvas().makeCurrent()
    return sum(bool(GL.glIsProgram(name)) for name in range(30_000))


def test_a_closed_window_gives_back_its_shaders_and_can_draw_again(open_window):
    first = open_window()
    first.pixels()
    alone, second = shared_programs(first), open_window()
    second.press("Ctrl+4", "Ctrl+4")  # a view that was open once
    pixels = second.pixels()
    assert shared_programs(first) > alone + 10
    second.window.close()
    # Qt keeps four of its own to compose each window.
    assert shared_programs(first) <= alone + 4
    second.window.show()
    assert np.abs(second.pixels() - pixels).max() <= 2


def test_a_point_deep_in_a_cloud_is_not_buried_by_edges(open_window):
    points = np.random.default_rng(1).normal(size=(1000, 3))
    innermost = int(np.linalg.norm(points, axis=1).argmin())
    ui = open_window(replace(Scene.of(points), selection=(innermost,)))
    x, y = ui.node(innermost).toTuple()
    assert count_near(ui.pixels()[y - 8 : y + 9, x - 8 : x + 9], LIGHT.focus, 50) > 15
