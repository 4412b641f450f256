"""Opening the window: from the command line, a script or IPython."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from ...solver.solution import Solution
from ...solver.validation import as_points
from ..scene.document import Scene
from ..scene.sources import OPENING_PRESET, is_scene_file, load_preset, load_source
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
    check_opengl()
    return running


def show(
    points: ArrayLike | Solution | str | os.PathLike[str] | None = None, *, block: bool | None = None
) -> "Window":
    """Open the window on an (n, d) array, a Solution, a file or a preset.

    In a script this returns when the window closes. In IPython it returns at once, and the window stays
    live beside the prompt. `block` overrides either.
    """
    path = None
    if points is None:
        scene = load_preset(OPENING_PRESET)
    elif isinstance(points, str | os.PathLike):
        scene = load_source(points)
        path = Path(points).absolute() if is_scene_file(Path(points)) else None
    else:
        scene = Scene.of(points.points if isinstance(points, Solution) else as_points(points))
    running = application()
    from .window import Window

    window = Window(scene, path)
    _open_windows[:] = [*(each for each in _open_windows if each.isVisible()), window]
    window.show()
    if window.documents.recovery.abandoned():
        if points is None:
            window.documents.recover()
        else:
            window.session.told.emit(
                "A window did not close properly. File ▸ Recover unsaved work has its scene."
            )
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if block or (block is None and shell is None):
        _run(running)
    elif shell is not None and not shell.active_eventloop:
        shell.enable_gui("qt")
    return window


def _run(running: "QApplication") -> None:
    # Python would see Ctrl-C only at the next event. Unsaved work is safe in its recovery copy.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        running.exec()
    finally:
        signal.signal(signal.SIGINT, handler)
