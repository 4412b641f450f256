import numpy as np
import pytest
from conescope.app.scene import scene_file
from conescope.app.scene.document import Scene
from conescope.app.scene.embedded import embeddable, load_embedded
from conescope.app.scene.lessons.lesson_file import read_lesson

SCENE = Scene.of(np.ones((100, 2)))


@pytest.mark.parametrize("limit", ["MOST_VALUES", "MOST_LISTS"])
def test_too_many_values_are_refused_before_they_are_decoded(limit, tmp_path, monkeypatch):
    (tmp_path / "a.svg").write_text(embeddable(SCENE))
    (tmp_path / "a.json").write_text("[]," * 100)
    monkeypatch.setattr(scene_file, limit, 99)
    for read, name in ((scene_file.load_scene, "a.json"), (read_lesson, "a.json"), (load_embedded, "a.svg")):
        with pytest.raises(ValueError, match=f"{name}: it is past the limit"):
            read(tmp_path / name)


def test_a_scene_that_would_not_open_does_not_replace_one_that_does(tmp_path, monkeypatch):
    scene_file.save_scene(Scene.of(np.eye(2)), tmp_path / "a.json")
    monkeypatch.setattr(scene_file, "MOST_LISTS", 99)
    with pytest.raises(ValueError, match="would not open again"):
        scene_file.save_scene(SCENE, tmp_path / "a.json")
    np.testing.assert_array_equal(scene_file.load_scene(tmp_path / "a.json").points, np.eye(2))


def test_a_slip_in_a_scene_file_is_told_by_its_line():
    with pytest.raises(ValueError, match=r"trailing comma.*\(line 3\)"):
        scene_file.decode_scene('{\n"version": 1,\n}')
