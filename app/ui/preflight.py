"""Checks that say why the window cannot open, where Qt would abort or draw nothing."""

import ctypes
import os
import sys
from functools import cache
from pathlib import Path

from . import system_libraries

_NO_WINDOW_NEEDED = "`conescope solve` works without a window."
_USE_A_DESKTOP = f"Start conescope from a desktop session, or connect with `ssh -X`. {_NO_WINDOW_NEEDED}"


class WindowUnavailable(ValueError):  # noqa: N818
    """The window cannot open on this system. The message says what to do."""


@cache
def check_system() -> None:
    """Raise WindowUnavailable if creating a QApplication would fail. Call it before importing Qt."""
    if sys.platform != "linux":
        return
    platforms = _platforms()
    failures = []
    for platform in platforms:
        try:
            _check_platform(platform)
        except WindowUnavailable as failure:
            failures.append(str(failure))
        else:
            return
    raise WindowUnavailable("\n".join(dict.fromkeys(failures)))


def check_opengl() -> None:
    """Raise WindowUnavailable unless the application can have an OpenGL 3.3 core context."""
    from PySide6.QtGui import QGuiApplication, QOpenGLContext, QSurfaceFormat

    platform = QGuiApplication.platformName()
    if platform in ("offscreen", "minimal"):
        raise WindowUnavailable(
            f"Qt's {platform} platform cannot show OpenGL. Unset QT_QPA_PLATFORM; "
            f"on a machine with no screen, use `xvfb-run conescope`. {_NO_WINDOW_NEEDED}"
        )
    context = QOpenGLContext()
    wanted = QSurfaceFormat.defaultFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    context.setFormat(wanted)
    if not context.create():
        raise _no_opengl("none")
    version = context.format().majorVersion(), context.format().minorVersion()
    if context.isOpenGLES() or version < (3, 3):
        raise _no_opengl(f"only OpenGL {'ES ' * context.isOpenGLES()}{version[0]}.{version[1]}")


def _no_opengl(offered: str) -> WindowUnavailable:
    advice = "Update the graphics driver."
    if sys.platform == "linux":
        advice = (
            "Update the graphics driver, or install Mesa (`sudo apt-get install libgl1-mesa-dri`) "
            "and draw in software with `LIBGL_ALWAYS_SOFTWARE=1 conescope`."
        )
    return WindowUnavailable(
        f"The window needs OpenGL 3.3, and this display offers {offered}. {advice} {_NO_WINDOW_NEEDED}"
    )


def _platforms() -> list[str]:
    """The platform plugins that Qt will try, in order."""
    chosen = [
        entry.partition(":")[0].lower() for entry in os.getenv("QT_QPA_PLATFORM", "").split(";") if entry
    ]
    wayland = os.getenv("WAYLAND_DISPLAY") or os.getenv("XDG_SESSION_TYPE") == "wayland"
    return chosen or (["wayland", "xcb"] if wayland else ["xcb"])


def _check_platform(platform: str) -> None:
    if platform == "xcb":
        if not os.getenv("DISPLAY"):
            raise WindowUnavailable(f"There is no display: DISPLAY is not set. {_USE_A_DESKTOP}")
        _load_plugin("xcb", system_libraries.X11)
        _connect_to_x11()
    elif platform.startswith("wayland"):
        _load_plugin("wayland", system_libraries.WAYLAND)
        _connect_to_wayland()
    else:
        _load_plugin(platform, {})


def _load_plugin(platform: str, packages: dict[str, str]) -> None:
    """Load what Qt is about to load: the loader names a missing library, and Qt does not."""
    try:
        from PySide6 import QtCore, QtGui  # noqa: F401

        roots = os.getenv("QT_PLUGIN_PATH", "").split(":")
        roots.append(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
        folders = [os.getenv("QT_QPA_PLATFORM_PLUGIN_PATH"), *(f"{root}/platforms" for root in roots if root)]
        plugins = [file for folder in folders if folder for file in Path(folder).glob("libq*.so")]
        # In older versions of Qt the Wayland plugin is libqwayland-generic.so.
        plugins = [file for file in plugins if file.stem.partition("-")[0] == f"libq{platform}"]
        if not plugins:
            raise WindowUnavailable(f"Qt has no platform plugin called {platform!r}. Unset QT_QPA_PLATFORM.")
        ctypes.CDLL(str(plugins[-1]))
    except (ImportError, OSError) as error:
        missing = system_libraries.missing(system_libraries.QT | packages)
        if not missing:
            raise WindowUnavailable(
                f"Qt cannot be loaded: {error}. Install what is missing, or reinstall conescope."
            ) from error
        raise WindowUnavailable(
            f"The window needs system libraries that are missing: {', '.join(missing)}. "
            f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(missing.values())}"
        ) from error


def _connect_to_x11() -> None:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # It stays open: an X server resets when its last client leaves, and would turn Qt away meanwhile.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, ctypes.byref(ctypes.c_int())))
    if xcb.xcb_connection_has_error(connection):
        raise WindowUnavailable(
            f"The display {os.environ['DISPLAY']!r} cannot be opened: DISPLAY names no running X server, "
            f"or this user may not use it. {_USE_A_DESKTOP}"
        )


def _connect_to_wayland() -> None:
    if os.getenv("WAYLAND_SOCKET"):
        return  # a connection that is already open, and can be taken only once
    wayland = ctypes.CDLL("libwayland-client.so.0")
    wayland.wl_display_connect.restype = ctypes.c_void_p
    connection = wayland.wl_display_connect(None)
    if not connection:
        name = os.getenv("WAYLAND_DISPLAY", "wayland-0")
        raise WindowUnavailable(f"The Wayland display {name!r} cannot be opened. {_USE_A_DESKTOP}")
    wayland.wl_display_disconnect(ctypes.c_void_p(connection))
