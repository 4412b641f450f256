"""A figure that was laid out once, rebuilt for points that have changed."""

from dataclasses import replace

import conescope
import numpy as np
import pytest
from conescope.app.cli import main
from conescope.app.export.figure import with_views
from conescope.app.export.likeness import drawn_like
from conescope.app.scene.document import Scene
from conescope.app.scene.scene_file import save_scene
from conescope.app.scene.sources import load_source
from conescope.app.scene.style import Look
from conescope.app.scene.viewpoint import Camera, View
from figure_helpers import words_in

POINTS = np.random.default_rng(0).normal(size=(8, 3)).round(2)


def model(names=()):
    scene = replace(Scene.of(POINTS), selection=(2, 13), layout=POINTS[:, :2] / 3, names=names)
    scene = replace(
        scene, style=replace(scene.style, points={2: Look(label="third"), 5: Look(label="sixth")})
    )
    scene = scene.with_camera(View.SPACE, Camera(70, 10, radius=3.5))
    return with_views(scene, [View.SPACE, View.SPHERE, View.GRAPH], ["Cones", "Holes", "Edges"])


def labels_of(scene):
    return {look.label: row for row, look in scene.style.points.items()}


def test_a_changed_file_gives_the_figure_that_moving_the_point_would(tmp_path):
    changed = POINTS.copy()
    changed[2] = (9, 1, -4)  # beyond what the camera took in
    np.savetxt(tmp_path / "points.csv", changed, delimiter=",", fmt="%g")
    save_scene(model(), tmp_path / "scene.json")
    words = ["render", tmp_path / "points.csv", "--like", tmp_path / "scene.json", "-o", tmp_path / "new.pdf"]
    assert main(list(map(str, words))) == 0
    moved = replace(model(), points=changed).with_camera(View.SPACE, Camera(70, 10))
    views, captions = zip(*((panel.view, panel.caption) for panel in moved.panels), strict=True)
    conescope.render(moved, tmp_path / "moved.pdf", view=views, caption=captions)
    assert (tmp_path / "new.pdf").read_bytes() == (tmp_path / "moved.pdf").read_bytes()
    assert words_in(tmp_path / "new.pdf").count("third") >= 3


def test_a_figure_that_carries_its_scene_can_be_its_own_model(tmp_path):
    path = tmp_path / "figure.svg"
    conescope.render(model(), path, embed_scene=True)
    with pytest.raises(ValueError, match="would overwrite"):
        conescope.render(2 * POINTS, path, like=path)
    conescope.render(2 * POINTS, path, like=path, embed_scene=True)
    scene = load_source(path)
    assert np.array_equal(scene.points, 2 * POINTS)
    assert [panel.caption for panel in scene.panels] == ["Cones", "Holes", "Edges"]


def test_looks_follow_their_points_through_sorting_and_an_edit():
    points = POINTS[::-1].copy()
    points[5] += 0.5
    scene = drawn_like(Scene.of(points), model())
    assert labels_of(scene) == {"third": 5, "sixth": 2}
    assert scene.selection == scene.panels[0].selection == (5, 10)
    assert np.array_equal(scene.layout, model().layout[::-1])


def test_looks_follow_their_points_when_rows_come_and_go():
    scene = drawn_like(Scene.of(np.vstack([[1, 1, 1], POINTS])), model())
    assert (labels_of(scene), scene.selection, scene.layout) == ({"third": 3, "sixth": 6}, (3, 15), None)
    scene = drawn_like(Scene.of(np.delete(POINTS, 2, axis=0)), model())
    assert (labels_of(scene), scene.selection) == ({"sixth": 4}, (11,))
    assert np.array_equal(scene.layout, np.delete(model().layout, 2, axis=0))


def test_names_decide_which_point_is_which():
    renamed = replace(Scene.of(POINTS + 1), names=tuple("cabdeXgh"))
    assert labels_of(drawn_like(renamed, model(tuple("abcdefgh")))) == {"third": 0}


def test_points_of_another_dimension_are_refused():
    with pytest.raises(ValueError, match="in 2D, so they cannot be drawn like a scene in 3D"):
        drawn_like(Scene.of(POINTS[:, :2]), model())
