"""Scene files: exact, whole after any failure, and never a crash to open."""

import json
import random
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conescope.app.picture.compose import compose
from conescope.app.picture.theme import LIGHT
from conescope.app.scene.document import Scene
from conescope.app.scene.scene_file import decode_scene, encode_scene, load_scene, save_scene
from conescope.app.scene.sources import load_preset, preset_names
from conescope.app.scene.study import studied
from conescope.app.scene.style import Colouring, Grouping, Layer, Look
from conescope.app.scene.viewpoint import Camera, View
from conescope.solver.form import Form
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from point_sets import quick

VERSION_1 = Path(__file__).parents[1] / "cases" / "version-1.json"


@quick(60)
@given(arrays(float, st.tuples(st.integers(0, 5), st.integers(1, 4)), elements=st.floats(-1e200, 1e200)))
def test_points_survive_to_the_last_bit(points):
    assert decode_scene(encode_scene(Scene.of(points))).points.tobytes() == points.tobytes()


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_saves_as_it_opens(name):
    content = encode_scene(load_preset(name))
    assert encode_scene(decode_scene(content)) == content


def test_a_large_scene_has_one_point_a_line_and_its_text_is_left_alone():
    points = np.random.default_rng(0).normal(size=(30_000, 3))
    content = encode_scene(replace(Scene.of(points), title="], [", names=("], [",) * len(points)))
    rows = [json.loads(line.rstrip(b",")) for line in content.splitlines() if line.startswith(b"   [")]
    assert rows[: len(points)] == points.tolist()
    again = decode_scene(content)
    assert {again.title, *again.names} == {"], ["}


def test_a_version_1_scene_opens_whole():
    scene = load_scene(VERSION_1)
    assert (scene.title, scene.description) == ("Version 1 <b>", "Every field is set")
    assert scene.points[0].tolist() == [0.1, 1 / 3, -5e-324, 1.0]
    assert (scene.form, scene.grouping) == (Form(noise=2.5, affine=True), Grouping(Colouring.CLASSES, 2))
    assert (scene.views, scene.moment, scene.selection) == ((View.MOTION, View.GRAPH), 1, (1, 7))
    assert scene.camera(View.PROJECTION) == Camera(10.0, -20.0, (0.5, 0.0, 0.0), 2.0, 9.0)
    assert scene.style.points[2] == Look(
        "#102030", {Layer.CONE: True}, "$p$", {"graph x": (3.0, -4.0)}, (0, 6)
    )
    assert [scene.class_of(row) for row in range(5)] == ["left", "left", "right", "right", ""]
    assert [(view, caption, len(panel.points)) for panel, view, caption in scene.figure_panels()] == [
        (View.MATRIX, "Shared", 5),
        (View.PROJECTION, "Own", 40),
    ]

    def assert_kept(old, new):
        if isinstance(old, dict):
            for key in old:
                assert_kept(old[key], new[key])
        elif isinstance(old, list) and old and isinstance(old[0], dict):
            for pair in zip(old, new, strict=True):
                assert_kept(*pair)
        else:
            assert old == new

    assert_kept(json.loads(VERSION_1.read_bytes())["scene"], json.loads(encode_scene(scene))["scene"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file: file.update(version=2), "needs a newer conescope"),
        (lambda file: file.update(format="other"), "not a conescope scene"),
        (lambda file: file["scene"]["points"][1].pop(), "not all of one length"),
        (lambda file: file["scene"].update(dimension=3), "3 coordinates"),
        (lambda file: file["scene"].update(selection=[10]), "selection names a point that does not exist"),
        (lambda file: file["scene"]["form"].update(noise=0), "above 0"),
        (lambda file: file["scene"]["style"].update(layers=["edge"]), "style.layers"),
    ],
)
def test_a_broken_scene_is_refused_with_its_cause(tmp_path, change, cause):
    content = json.loads(VERSION_1.read_bytes())
    change(content)
    (tmp_path / "a.json").write_text(json.dumps(content))
    with pytest.raises(ValueError, match=f"Cannot open .*a.json: .*{cause}"):
        load_scene(tmp_path / "a.json")


def test_a_scene_saved_by_a_windows_editor_opens(tmp_path):
    (tmp_path / "a.JSON").write_bytes(b"\xef\xbb\xbf" + VERSION_1.read_bytes().replace(b"\n", b"\r\n"))
    assert encode_scene(load_scene(tmp_path / "a.JSON")) == encode_scene(load_scene(VERSION_1))


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    7,
    10**30,
    1e308,
    -1e-320,
    0.5,
    "",
    "cone",
    [],
    [[]],
    [0],
    [[0, 0]],
    {},
]


def damaged(content, rng):
    """The JSON with one value somewhere replaced or dropped."""
    holder = content["scene"]
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (holder[key] and isinstance(holder[key], dict | list)) or rng.random() < 0.25:
            break
        holder = holder[key]
    if rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = rng.choice(ODD_VALUES)
    return content


@pytest.mark.parametrize("source", ["figure4", "figure6", "plane", "linked-rings", None])
def test_a_damaged_scene_is_refused_or_can_be_drawn(source):
    from conescope.app.picture.lens import Lens
    from conescope.app.picture.page import on_page

    whole = encode_scene(load_preset(source) if source else load_scene(VERSION_1))
    rng, outcomes = random.Random(8), set()
    for _ in range(150):
        content = (
            json.dumps(damaged(json.loads(whole), rng)) if rng.random() < 0.9 else whole[: rng.randrange(999)]
        )
        try:
            scene = decode_scene(content)
            study = studied(scene)
        except ValueError:
            outcomes.add("refused")
            continue
        for view, picture in compose(scene, study, LIGHT).pictures.items():
            lens = Lens.onto(picture, scene.camera(view), 200, 200)
            on_page(picture, lens, lens.page)
        outcomes.add("drawn")
    assert outcomes == {"refused", "drawn"}


SAVE = """
import os, resource, signal, sys
from pathlib import Path
from conescope.app.scene.scene_file import save_scene
from conescope.app.scene.sources import load_preset
scene = load_preset("motion")
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
save_scene(scene, Path(sys.argv[1]))
"""


@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "killed half way"])
def test_a_save_that_fails_leaves_the_old_file(tmp_path, handler):
    path = tmp_path / "scene.json"
    save_scene(load_preset("plane"), path)
    before = path.read_bytes()
    done = subprocess.run([sys.executable, "-B", "-c", SAVE, path, handler], capture_output=True, text=True)
    assert path.read_bytes() == before
    if handler == "SIG_DFL":
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert f"Cannot write {path}: File too large." in done.stderr
        assert list(tmp_path.iterdir()) == [path]


def test_saving_through_a_link_keeps_the_link_and_the_mode(tmp_path):
    target, link = tmp_path / "real.json", tmp_path / "link.json"
    save_scene(load_preset("plane"), target)
    target.chmod(0o600)
    link.symlink_to(target)
    save_scene(replace(Scene.of(np.eye(2)), title="New"), link)
    assert (link.is_symlink(), load_scene(target).title, target.stat().st_mode & 0o777) == (
        True,
        "New",
        0o600,
    )
