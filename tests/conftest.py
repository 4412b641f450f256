"""Fixtures for every test."""

import pytest


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's settings or recovery copies."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))


@pytest.fixture(scope="session")
def qapp():
    from conescope.app.ui.launch import application

    return application()


@pytest.fixture
def open_window(qapp, qtbot, tmp_path):
    """Opens the real window on a preset, a file, an array or a Scene, and gives its Driver."""
    import numpy as np
    from conescope.app.scene.document import Scene
    from conescope.app.scene.sources import load_source
    from conescope.app.ui.window import Window
    from PySide6.QtCore import QEvent, QSettings
    from window_driver import Driver

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    windows = []

    def opened(source="welcome"):
        if isinstance(source, list | np.ndarray):
            source = Scene.of(np.array(source, dtype=float))
        window = Window(source if isinstance(source, Scene) else load_source(source))
        windows.append(window)
        with qtbot.waitExposed(window):
            window.show()
        with qtbot.waitActive(window):
            window.activateWindow()
        driver = Driver(window)
        driver.settle()
        return driver

    yield opened
    for window in windows:
        window.documents.may_discard = lambda: True
        window.close()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
