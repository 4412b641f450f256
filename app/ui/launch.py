"""Opening the window: from the command line, a script or IPython."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ...solver.solution import Solution
from ...solver.validation import as_points
from ..scene.document import Scene
from ..scene.method import first_look, with_form
from ..scene.opening import try_reading
from ..scene.scene_file import SCENE_SUFFIX
from ..scene.sources import OPENING_PRESET, contents_of, holds_points, is_scene_file, load_preset, open_source
from ..scene.tables.reading import AmbiguousFile, Dataset, Reading
from .preflight import check_opengl, check_system

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from .window import Window

_open_windows: list["Window"] = []


def application() -> "QApplication":
    """The running Qt application, or a new one set up for the views."""
    check_system()
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QSurfaceFormat
    from PySide6.QtWidgets import QApplication

    from .focus_ring import ring_the_focus

    surface = QSurfaceFormat()
    surface.setVersion(3, 3)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface.setDepthBufferSize(24)
    running = QApplication.instance()
    if not isinstance(running, QApplication):
        QSurfaceFormat.setDefaultFormat(surface)
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
        running = QApplication(["conescope"])
        running.setStyle("Fusion")
        running.focusChanged.connect(ring_the_focus)
    check_opengl()
    return running


def show(
    points: ArrayLike | Solution | Dataset | str | os.PathLike[str] | None = None,
    *,
    block: bool | None = None,
    **options: Any,
) -> "Window":
    """Open the window on an (n, d) array, a Solution, what `read_data` gave, a file or a preset.

    A points file takes the options of `read_data`. Where it is still ambiguous, the window asks.

    In a script this returns when the window closes. In IPython it returns at once, and the window stays
    live beside the prompt. `block` overrides either.
    """
    path, opening, reading = None, None, Reading(**options)
    if not isinstance(points, str | os.PathLike):
        if reading != Reading():
            raise ValueError("The options for reading a points file need a file.")
        scene = _scene_of(points)
    elif holds_points(points):
        opening = try_reading(contents_of(Path(points)), reading)
        if opening.problem and not isinstance(opening.problem, AmbiguousFile):
            raise opening.problem
        scene = opening.scene if opening.settled else Scene.of(np.empty((0, 3)))
    else:
        scene = open_source(points, reading)[0]
        path = Path(points).absolute() if is_scene_file(Path(points)) else None
    running = application()
    from .recovery import abandoned_copies
    from .window import Window

    window = Window(scene, path)
    _open_windows[:] = [*(each for each in _open_windows if each.isVisible()), window]
    window.show()
    if opening:
        (window.documents.remember if opening.settled else window.documents.ask)(opening)
    if abandoned_copies(SCENE_SUFFIX):
        if points is None:
            window.documents.recover()
        else:
            window.session.told.emit(
                "A window did not close properly. File ▸ Recover unsaved work has its scene."
            )
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if block or (block is None and shell is None):
        run_until_closed(running)
    elif shell is not None and not shell.active_eventloop:
        shell.enable_gui("qt")
    return window


def _scene_of(points: ArrayLike | Solution | Dataset | None) -> Scene:
    if points is None:
        return load_preset(OPENING_PRESET)
    if isinstance(points, Dataset):
        return first_look(points.scene())
    if isinstance(points, Solution):
        return with_form(Scene.of(points.points), points.form)
    return Scene.of(as_points(points))


def run_until_closed(running: "QApplication") -> None:
    # Python would see Ctrl-C only at the next event. Unsaved work is safe in its recovery copy.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        running.exec()
    finally:
        signal.signal(signal.SIGINT, handler)
