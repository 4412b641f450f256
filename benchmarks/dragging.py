"""A whole step of a drag or of the δ slider (event, solve, holes, buffers, paint), in empty frames.

xvfb-run -s "-screen 0 1600x1000x24" python benchmarks/dragging.py
"""

from dataclasses import replace

import conescope
import numpy as np
from common import against, gaussian_cloud, milliseconds, print_table, unit_vectors
from conescope.app.scene.document import Construction, Scene
from conescope.app.scene.rings import rings_scene
from conescope.app.scene.viewpoint import View
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from screen import SIZE, empty_frame, median_time, until_painted, window_on

STEPS = 60
PIXELS_A_STEP = 4
TARGETS = {50: 2.5, 1_000: 5, 10_000: 15}


def drag_step(points, views, panels):
    """Takes hold of the point that faces the eye on the sphere, and leads it round a circle."""
    with window_on(replace(Scene.of(points), views=views), panels) as window:
        canvas = window.panels[View.SPHERE].canvas
        page = canvas.lens(canvas.picture).project(canvas.picture.nodes) * canvas.pixels_per_point
        x, y, _ = page[page[:, 2].argmax()]
        radius = PIXELS_A_STEP * STEPS / np.pi
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(round(x), round(y)))

        def step(k):
            angle = (k + 2) * PIXELS_A_STEP / radius
            spot = QPoint(round(x + radius * np.sin(angle)), round(y + radius * (1 - np.cos(angle))))
            until_painted(canvas, lambda: QTest.mouseMove(canvas, spot), lambda: window.session.worker.busy)

        seconds = median_time(step, STEPS)
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton)
        assert not np.array_equal(window.session.frame.study.solution.points, points)
        return seconds


def slider_step(views, panels):
    with window_on(replace(rings_scene(Construction(9, 0.02)), views=views), panels) as window:
        canvas, slider = window.panels[View.PROJECTION].canvas, window.rings.slider
        slider.setSliderDown(True)

        def step(k):
            until_painted(canvas, lambda: slider.setValue(300 + 115 * k), lambda: window.session.worker.busy)

        return median_time(step, STEPS)


def frames(seconds, empty, target=None):
    verdict = "" if target is None else f", {'meets' if seconds <= target * empty else 'MISSES'} {target:g}"
    return f"{seconds / empty:.1f} ({milliseconds(seconds)} ms{verdict})"


def drag_rows():
    for name, make in (("unit vectors", unit_vectors), ("Gaussian cloud", gaussian_cloud)):
        for count, target in TARGETS.items():
            points, empty = make(count, 3), empty_frame()
            alone = drag_step(points, (View.SPHERE,), panels=False)
            both = drag_step(points, (View.SPACE, View.SPHERE), panels=True)
            target = target if make is unit_vectors else None
            yield (
                name,
                f"{count:,}",
                milliseconds(empty),
                frames(alone, empty, target),
                frames(both, empty, target),
            )


def mplot3d_rows():
    from mplot3d_scene import draw

    points = unit_vectors(1_000, 3)
    figure = draw(conescope.solve(points), *SIZE)
    theirs = median_time(lambda _: figure.canvas.draw(), 5)
    for name, views, panels in (
        ("sphere", (View.SPHERE,), False),
        ("whole window", (View.SPACE, View.SPHERE), True),
    ):
        ours = drag_step(points, views, panels)
        yield name, milliseconds(theirs), milliseconds(ours), against(theirs / ours, 8)


def slider_rows():
    empty = empty_frame()
    alone, both = slider_step((View.PROJECTION,), False), slider_step((View.PROJECTION, View.GRAPH), True)
    yield milliseconds(empty), frames(alone, empty, 3), frames(both, empty, 3)


def main():
    header = ["points", "n", "empty frame, ms", "sphere view alone", "space, sphere and panels"]
    print_table("One step of a drag, in empty frames", header, drag_rows())
    header = ["view", "mplot3d drawing, ms", "our whole step, ms", "speed-up"]
    print_table("A drag step at n = 1,000, against mplot3d only drawing", header, mplot3d_rows())
    header = ["empty frame, ms", "projection alone", "projection, graph and panels"]
    print_table("One step of the δ slider at m = 9, in empty frames", header, slider_rows())


if __name__ == "__main__":
    main()
