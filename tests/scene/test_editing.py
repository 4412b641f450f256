"""Edits, their history, and the study that follows them."""

from dataclasses import replace

import numpy as np
import oracle
import pytest
from conescope.app.scene import edits, history
from conescope.app.scene.document import Scene
from conescope.app.scene.history import History
from conescope.app.scene.sources import load_preset
from conescope.app.scene.study import studied
from conescope.app.scene.style import Look
from conescope.app.scene.viewpoint import Camera, View


def test_deleting_a_point_keeps_what_belongs_to_the_others():
    scene = Scene.of(np.arange(8.0).reshape(4, 2))
    scene = replace(scene, truth=np.array([5, 6, 7, 8]), names=("a", "b", "c", "d"), selection=(1, 6, 3))
    scene = edits.restyled(scene, [1, 3], lambda _: Look(label="mine", choice=(0, 1, 6)))
    fewer = edits.removed(scene, np.array([1]))
    assert [fewer.signed_point(index).tolist() for index in fewer.selection] == [[-4, -5], [6, 7]]
    assert fewer.style.points == {2: Look(label="mine", choice=(0, 4))}
    more = edits.added(fewer, np.ones((1, 2)))
    assert (more.truth.tolist(), more.names, more.selection) == ([5, 7, 8, -1], ("a", "c", "d", ""), (3,))


def test_a_perturbation_is_seeded_sized_and_spares_other_points():
    scene, rows = Scene.of(np.ones((4000, 3))), np.arange(1, 4000)
    first, again, other = (edits.perturbed(scene, rows, 0.01, seed).points for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first[1:] != other[1:]).all()
    assert first[0].tolist() == [1, 1, 1]
    assert first[1:].std() == pytest.approx(0.01, rel=0.03)


def test_normalising_spares_the_origin_and_does_nothing_twice():
    once = edits.normalised(Scene.of(np.array([[3.0, 4], [0, 0], [1e-200, 1e-200]])), np.arange(3))
    np.testing.assert_allclose(once.points, [[0.6, 0.8], [0, 0], [0.5**0.5] * 2])
    assert (edits.normalised(once, np.arange(3)).points == once.points).all()


def test_undo_restores_the_points_and_leaves_the_camera():
    start = load_preset("welcome")
    steps = History(start)
    steps.commit(edits.removed(start, np.array([0])), "Delete")
    steps.amend(steps.scene.with_camera(View.SPACE, Camera(azimuth=77)))
    steps.undo()
    assert steps.scene.points is start.points
    assert steps.scene.camera(View.SPHERE).azimuth == 77
    assert (steps.undo_name, steps.redo_name) == (None, "Delete")
    steps.commit(edits.added(start, np.ones((1, 3))), "Add")
    assert steps.redo_name is None


def test_history_forgets_its_oldest_steps_when_they_outgrow_their_room(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 5 * 1600 + 1)
    steps = History(Scene.of(np.zeros((100, 2))))
    for value in range(1, 21):
        steps.commit(Scene.of(np.full((100, 2), float(value))), "Move")
    while steps.undo_name:
        steps.undo()
    assert steps.scene.points[0, 0] == 16


@pytest.mark.parametrize("seed", range(4))
def test_a_study_carried_through_any_edits_matches_highs(seed):
    rng = np.random.default_rng(seed)
    scene, study = Scene.of(rng.normal(size=(9, 2 + seed % 2))), None
    for _ in range(12):
        rows = np.sort(rng.choice(len(scene.points), rng.integers(1, 3), replace=False))
        positions = rng.integers(-2, 3, size=(len(rows), scene.dimension)).astype(float)
        scene = [
            edits.moved(scene, rows, positions),
            edits.added(scene, positions),
            edits.removed(scene, rows),
        ][rng.integers(2 + (len(scene.points) > 4))]
        study = studied(scene, study)
        assert (study.solution.points == scene.points).all()
        oracle.assert_matches(study.solution)
