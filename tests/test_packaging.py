"""The package as users install it: from a wheel and from a git URL, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHIPPED_FOLDERS = ("app", "assets", "geometry", "solver")
# Building with the setuptools that is already here saves a download for each build.
PIP_INSTALL = (sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation")


def run(*command, cwd, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def files():
    listed = run("git", "ls-files", "-z", cwd=ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def repository(files, tmp_path_factory):
    """A copy of the project, since building litters the tree."""
    copy = tmp_path_factory.mktemp("repository")
    for name in files:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    for command in ("init", "add .", "-c user.name=test -c user.email= commit -m copy"):
        run("git", *command.split(), cwd=copy, GIT_CONFIG_GLOBAL=os.devnull)
    return copy


@pytest.fixture(scope="module")
def wheel(repository):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=repository)  # the sdist, then the wheel from it
    (built,) = (repository / "dist").glob("*.whl")
    return built


@pytest.fixture(scope="module", params=["wheel", "git URL"])
def installed(request, repository, wheel, tmp_path_factory):
    target = tmp_path_factory.mktemp("installed")
    source = wheel if request.param == "wheel" else f"git+{repository.as_uri()}"
    run(*PIP_INSTALL, "--no-compile", "--target", target, source, cwd=target)
    return target


def test_the_wheel_holds_the_sources_and_assets_and_nothing_else(files, wheel):
    shipped = {"__init__.py", "py.typed"} | {name for name in files if name.split("/")[0] in SHIPPED_FOLDERS}
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {f"conescope/{name}" for name in shipped}


def test_importing_loads_the_installed_copy_and_neither_qt_nor_matplotlib(installed, tmp_path):
    program = "import conescope, sys; print(conescope.__file__); print(*sys.modules)"
    file, modules = run(sys.executable, "-c", program, cwd=tmp_path, PYTHONPATH=installed).splitlines()
    assert Path(file) == installed / "conescope" / "__init__.py"
    assert not {"PySide6", "pyqtgraph", "OpenGL", "matplotlib"} & set(modules.split())


@pytest.mark.parametrize("opening", ["main([])", "conescope.show([[1, 0], [0, 1], [1, 2]])"])
def test_the_window_opens_and_draws(installed, tmp_path, opening):
    program = f"""
import conescope
from conescope.app.cli import main
from conescope.app.ui.launch import application
from PySide6.QtCore import QTimer

def look():
    window = next(each for each in app.topLevelWidgets() if hasattr(each, "session"))
    image = window.active_panel().canvas.grabFramebuffer()
    if window.session.frame.study and window.isVisible():
        print(len({{image.pixel(x, x) for x in range(min(image.width(), image.height()))}}))
        window.close()

app, timer = application(), QTimer(interval=200)
timer.timeout.connect(look)
timer.start()
{opening}
"""
    colours = run(sys.executable, "-c", program, cwd=tmp_path, PYTHONPATH=installed)
    assert int(colours) > 3


def test_the_command_solves_a_file_beside_a_users_own_modules(installed, tmp_path):
    for name in SHIPPED_FOLDERS:
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module was imported')")
    (tmp_path / "points.csv").write_text("1,0\n2,0\n0,1\n0,3\n")
    path = os.pathsep.join([str(tmp_path), str(installed)])
    output = run(
        installed / "bin" / "conescope", "solve", "points.csv", "--json", cwd=tmp_path, PYTHONPATH=path
    )
    result = json.loads(output)
    assert (result["n_points"], result["dimension"], result["components"]) == (4, 2, 2)
    assert result["neighbours"] == [[1], [0], [3], [2]]
    assert result["labels"] == [0, 0, 1, 1]
    assert result["status"] == ["ok"] * 4


@pytest.mark.parametrize("script", ["scripts/run", "scripts/test", ".ci/run"])
def test_the_scripts_refuse_an_old_python_before_installing_anything(script, repository, tmp_path):
    python = tmp_path / "python"
    python.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.10.12\n')
    python.chmod(0o755)
    environment = os.environ | {"PYTHON": str(python)}
    done = subprocess.run(
        [repository / script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "Python 3.11 or newer is needed" in done.stderr
    assert "Python 3.10.12" in done.stderr
    assert not (repository / ".venv").exists()
