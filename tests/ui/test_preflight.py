import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest
from conescope.app.ui import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the failures are those of X11 and Wayland")

SYSTEM_ONLY = "check_system()"
WITH_OPENGL = """
    check_system()
    from PySide6.QtWidgets import QApplication
    application = QApplication([])
    check_opengl()"""


def outcome(steps=WITH_OPENGL, **changes):
    """'ready', or the message for the user. It runs in a new process, which must not abort."""
    program = f"""
from conescope.app.ui.preflight import WindowUnavailable, check_opengl, check_system
try:
    {steps.strip()}
    print("ready")
except WindowUnavailable as error:
    print(error)
"""
    desktop = dict.fromkeys(["QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_SESSION_TYPE"])
    environment = {name: str(value) for name, value in (os.environ | desktop | changes).items() if value}
    done = subprocess.run(
        [sys.executable, "-P", "-c", program], env=environment, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def broken(folder, *libraries):
    """A folder for LD_LIBRARY_PATH whose empty files hide the real libraries."""
    for library in libraries:
        (folder / library).touch()
    return folder


@pytest.mark.parametrize("platform", [None, "xcb", "wayland;xcb", "xcb:nograb"])
def test_a_working_display_passes(platform, tmp_path):
    assert outcome(QT_QPA_PLATFORM=platform, XDG_RUNTIME_DIR=tmp_path) == "ready"


def test_no_display():
    assert re.search("DISPLAY is not set.*ssh -X.*conescope solve", outcome(DISPLAY=None))


def test_a_display_that_cannot_be_opened():
    unused = next(number for number in range(7391, 7999) if not Path(f"/tmp/.X{number}-lock").exists())
    assert f"'unix/:{unused}' cannot be opened" in outcome(DISPLAY=f"unix/:{unused}")


@pytest.mark.parametrize(
    ("libraries", "packages"),
    [
        (["libxcb-cursor.so.0"], "libxcb-cursor0"),
        (["libxcb-image.so.0"], "libxcb-image0"),
        (["libEGL.so.1", "libxcb-icccm.so.4"], "libegl1 libxcb-icccm4"),
    ],
)
def test_missing_libraries_are_named_with_their_packages(libraries, packages, tmp_path):
    message = outcome(LD_LIBRARY_PATH=broken(tmp_path, *libraries))
    assert ", ".join(libraries) in message
    assert message.endswith(f"sudo apt-get install {packages}")


def test_an_unlisted_library_is_still_named(tmp_path):
    assert "libXau.so.6" in outcome(LD_LIBRARY_PATH=broken(tmp_path, "libXau.so.6"))


def test_wayland_needs_neither_an_x_display_nor_its_libraries(tmp_path):
    if system_libraries.missing(system_libraries.WAYLAND):
        pytest.skip("the Wayland client libraries are not installed")
    session = {"DISPLAY": None, "WAYLAND_DISPLAY": "w", "XDG_RUNTIME_DIR": tmp_path}
    assert "Wayland display 'w' cannot be opened" in outcome(**session)
    with socket.socket(socket.AF_UNIX) as compositor:
        compositor.bind(str(tmp_path / "w"))
        compositor.listen()
        libraries = broken(tmp_path, "libxcb-cursor.so.0")
        assert outcome(SYSTEM_ONLY, LD_LIBRARY_PATH=libraries, **session) == "ready"


def test_a_dead_wayland_session_falls_back_to_x11(tmp_path):
    assert outcome(WAYLAND_DISPLAY="gone", XDG_RUNTIME_DIR=tmp_path) == "ready"


def test_the_offscreen_platform_needs_no_display_and_has_no_opengl():
    assert "offscreen platform cannot show OpenGL" in outcome(QT_QPA_PLATFORM="offscreen", DISPLAY=None)


def test_an_unknown_platform():
    assert "no platform plugin called 'xbc'" in outcome(QT_QPA_PLATFORM="xbc")


@pytest.mark.parametrize(
    ("change", "offered"),
    [({"MESA_GL_VERSION_OVERRIDE": "2.1"}, "only OpenGL 2.1"), ({"QT_XCB_GL_INTEGRATION": "none"}, "none")],
)
def test_opengl_that_is_too_old_or_absent(change, offered):
    assert re.search(f"OpenGL 3.3.*offers {offered}.*libgl1-mesa-dri", outcome(**change))


def test_the_list_has_every_x11_library_that_qt_links_to():
    qt = Path(PySide6.__file__).parent / "Qt"
    files = [qt / "lib" / "libQt6XcbQpa.so.6", *(qt / "plugins" / "xcbglintegrations").iterdir()]
    linked = {
        name for file in files for name in re.findall(rb"\0(lib[xX][\w-]+\.so\.\d)(?=\0)", file.read_bytes())
    }
    assert b"libxcb-cursor.so.0" in linked
    assert set(map(bytes.decode, linked)) <= set(system_libraries.QT | system_libraries.X11)
