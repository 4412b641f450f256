"""The first frame against a bare pyqtgraph window's, and each feature from 10 to 100,000 points."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import INPUTS, milliseconds, print_table
from conescope.app.scene.document import Scene
from conescope.app.scene.style import Layer
from conescope.app.scene.viewpoint import View
from conescope.app.ui.worker import Worker
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from screen import app, median_time, until_painted, window_on

SIZES = (10, 1_000, 10_000, 100_000)
KINDS = ("unit vectors", "Gaussian cloud", "tight clusters", "near-parallel", "wide lengths", "integer grid")
LEFT = Qt.MouseButton.LeftButton

BARE = """
import os, pyqtgraph, pyqtgraph.opengl
app = pyqtgraph.mkQApp()
view = pyqtgraph.opengl.GLViewWidget()
view.resize(1360, 820)
view.frameSwapped.connect(lambda: os._exit(0))
view.show()
app.exec()
"""
OURS = """
import os, conescope
from PySide6.QtWidgets import QApplication
window = conescope.show(block=False)
canvas = window.open_panels()[-1].canvas
canvas.frameSwapped.connect(lambda: window.session.frame.study and ({done}) and os._exit(0))
QApplication.exec()
"""


def first_frame_rows():
    scripts = {
        "bare pyqtgraph GL window": BARE,
        "conescope, solved and drawn": OURS.format(done=True),
        "conescope, with every label typeset": OURS.format(done="not canvas.labels_pending"),
    }
    times = {name: [] for name in scripts}
    for _ in range(5):
        for name, script in scripts.items():
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", script], check=True)
            times[name].append(time.perf_counter() - start)
    bare, *_ = medians = [statistics.median(each) for each in times.values()]
    for name, seconds in zip(scripts, medians, strict=True):
        yield name, milliseconds(seconds), f"{seconds / bare:.2f}"


def feature_times(points, folder):
    """Seconds from each action until its result is on the screen."""
    with window_on(Scene.of(points[-3:])) as window:
        session, do, canvas = window.session, window.commands, window.panels[View.SPACE].canvas
        workers = [session.worker, window.checks.worker]

        def finish(action):
            until_painted(canvas, lambda: (action(), canvas.update()), lambda: session.worker.busy)

        def timed(action):
            for worker in window.findChildren(Worker):
                worker.wait(None)
            start = time.perf_counter()
            finish(action)
            while any(worker.busy for worker in workers) or window.checks.text() == "Checking…":
                app.processEvents()
                time.sleep(0.001)
            return time.perf_counter() - start

        def drag(start, button=LEFT):
            QTest.mousePress(canvas, button, pos=start)
            seconds = median_time(
                lambda k: finish(lambda: QTest.mouseMove(canvas, start + QPoint(4 * k + 8, k))), 7
            )
            QTest.mouseRelease(canvas, button)
            return seconds

        def layer(which, shown):
            return lambda: session.commit(session.scene.with_layer(which, shown), "Layer")

        yield "open and solve", timed(lambda: session.load(Scene.of(points)))
        yield "select a point", timed(do.select_next.trigger)
        x, y, _ = canvas.lens(canvas.picture).project(canvas.picture.nodes[0]) * canvas.pixels_per_point
        yield "drag, a step", drag(QPoint(round(x), round(y)))
        yield "turn, a step", drag(QPoint(3, 3))
        yield "free region", timed(layer(Layer.FREE_REGION, True))
        timed(layer(Layer.FREE_REGION, False))
        yield "compare a pair", timed(do.select_another.trigger)
        yield "add a point", timed(do.add.trigger)
        yield "delete it", timed(do.delete.trigger)
        yield "undo", timed(do.undo.trigger)
        yield "save", timed(lambda: window.documents.save_to(folder / "scene.json"))
        yield "table of points", timed(lambda: window.tabs.setCurrentIndex(1))
        yield "all checks", timed(lambda: window.tabs.setCurrentIndex(2))
        window.tabs.setCurrentIndex(0)
        window.checks.setText("")
        for view in (View.GRAPH, View.MATRIX):
            yield f"{view} view", timed(do.views[view].trigger)
            timed(do.views[view].trigger)
        yield "select all", timed(do.select_all.trigger)


def main():
    print_table(
        "From starting Python to the first frame", ["program", "ms", "ratio (target 2)"], first_frame_rows()
    )
    for name in sys.argv[1:] or KINDS:
        sizes = SIZES[:-1] if name == "integer grid" else SIZES  # the largest is past the limit on edges
        with tempfile.TemporaryDirectory() as folder:
            columns = [dict(feature_times(INPUTS[name](n, 3), Path(folder))) for n in sizes]
        rows = (
            (
                feature,
                *(milliseconds(each[feature]) for each in columns),
                f"{columns[-1][feature] / columns[-2][feature]:.1f}×",
            )
            for feature in columns[0]
        )
        header = ["action", *(f"n = {n:,}" for n in sizes), "growth, last step"]
        print_table(f"The window on {name} in 3D, ms", header, rows)


if __name__ == "__main__":
    main()
