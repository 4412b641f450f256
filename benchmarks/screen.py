"""The real window and an empty one, for the benchmarks that time frames. Run them under Xvfb."""

import os
import statistics
import tempfile
import time
from contextlib import contextmanager

from conescope.app.ui.launch import application

SIZE = (1280, 800)

# The benchmarks leave no settings or recovery copies behind.
_private = tempfile.TemporaryDirectory()
os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = _private.name
app = application()


def pump(seconds):
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        app.processEvents()
        time.sleep(0.002)


def median_time(step, count):
    """The median wall time of `step(k)`, after a few steps to warm up."""
    times = []
    for k in range(count + 3):
        start = time.perf_counter()
        step(k)
        times.append(time.perf_counter() - start)
    return statistics.median(times[3:])


def until_painted(widget, action, busy=lambda: False):
    """Do something, and return when its frame has reached the screen."""
    frames = []
    connection = widget.frameSwapped.connect(lambda: frames.append(busy()))
    action()
    while not frames or frames[-1]:
        app.processEvents()
        if busy():
            time.sleep(0.0005)
    widget.disconnect(connection)


def empty_frame():
    """Seconds for one frame of a bare pyqtgraph GL window."""
    from pyqtgraph.opengl import GLViewWidget

    view = GLViewWidget()
    view.resize(*SIZE)
    view.show()
    pump(0.2)
    seconds = median_time(lambda _: until_painted(view, view.update), 40)
    view.close()
    return seconds


@contextmanager
def window_on(scene, panels=True):
    from conescope.app.ui.window import Window

    window = Window(scene)
    for dock in window.docks:
        dock.setVisible(panels)
    window.resize(*SIZE)
    window.show()
    window.session.worker.wait(None)
    pump(0.3)
    while any(panel.canvas.labels_pending for panel in window.open_panels()):
        pump(0.1)
    try:
        yield window
    finally:
        window.documents.may_discard = lambda: True
        window.close()
        window.deleteLater()
