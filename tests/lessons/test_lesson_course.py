"""The five lessons: every claim holds, every number is right, and every task can be met."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import oracle
import pytest
from conescope.app.export.lesson_text import check_typesetting
from conescope.app.picture.compose import compose
from conescope.app.picture.theme import LIGHT
from conescope.app.scene import edits
from conescope.app.scene.document import Construction
from conescope.app.scene.lessons import proofs
from conescope.app.scene.lessons.claims import CLAIMS
from conescope.app.scene.lessons.lesson import COURSE
from conescope.app.scene.lessons.lesson_file import check_lesson, course_lesson
from conescope.app.scene.lessons.situation import Situation
from conescope.app.scene.lessons.text import Tone, paragraphs, read
from conescope.app.scene.lessons.transition import between
from conescope.app.scene.lessons.values import VALUES
from conescope.app.scene.rings import with_rings
from conescope.app.scene.stage import DRAWINGS
from conescope.app.scene.study import studied
from conescope.solver.form import Form

STEPS = {(name, at): step for name in COURSE for at, step in enumerate(course_lesson(name).steps, start=1)}
every_step = pytest.mark.parametrize("key", STEPS, ids="{0[0]}-{0[1]}".format)


def situation(scene):
    return Situation(scene, studied(scene))


def tones(step, scene):
    return [passage.tone for passage in read(step.text, situation(scene))]


def value(phrase, now):
    return float(read(f"[[{phrase}]]", now)[0].text.replace("−", "-"))


def move(number, *position):
    return lambda scene: edits.moved(scene, np.array([number - 1]), np.array([position], dtype=float))


def delta(offset):
    return lambda scene: with_rings(scene, Construction(9, offset))


def reveal_all(scene):
    return replace(scene, stage=replace(scene.stage, shown=99))


def in_a_hole(scene):
    return np.array(STEPS["theorem9", 5].scene.hole)


def fill_the_hole(scene):
    return edits.added(scene, in_a_hole(scene) + 0.1 * np.random.default_rng(0).normal(size=(4, 3)))


# What each task's words ask for.
SOLUTIONS = {
    ("ssc", 2): move(5, 1.1, 1.4),
    ("ssc", 3): move(3, 0.1, 0.3),
    ("ssc", 4): move(6, 0.9, -0.4, 0.3),
    ("ssc", 6): move(1, 0.6, 0.5),
    ("ssc", 7): move(1, -0.3, 0.7, 1.0),
    ("ssc", 8): move(3, 1.1, 0.45),
    ("ssc", 10): move(3, 0.45, 1.1),
    ("theorem5", 1): move(1, -0.3, 0.3, 1.2),
    ("theorem5", 2): move(2, 1.3, -0.2),
    ("theorem5", 7): move(3, 1.7, 0.9),
    ("circle", 2): move(1, -1.0, 1.0),
    ("circle", 3): reveal_all,
    ("circle", 5): lambda scene: edits.added(scene, np.array([(1, 0.1), (0.3, 0.4), (-2, 0.7)])),
    ("theorem9", 3): reveal_all,
    ("theorem9", 4): lambda scene: replace(scene, hole=tuple(in_a_hole(scene))),
    ("theorem9", 10): fill_the_hole,
    ("counterexample", 4): delta(0.7),
    ("counterexample", 5): delta(0.06),
    ("counterexample", 6): delta(0.67),
    ("counterexample", 8): lambda scene: edits.perturbed(scene, np.arange(72), 0.02, 1),
}


@pytest.mark.parametrize("name", COURSE)
def test_each_lesson_has_its_title_and_can_be_typeset(name):
    lesson = course_lesson(name)
    assert lesson.title == COURSE[name]
    check_lesson(lesson, check_typesetting)


@every_step
def test_claims_hold_and_tasks_wait_until_they_are_done(key):
    step = STEPS[key]
    before = tones(step, step.staged())
    assert Tone.WITHDRAWN not in before
    assert Tone.DONE not in before
    assert (Tone.TASK in before) == (key in SOLUTIONS)
    if key in SOLUTIONS:
        after = tones(step, SOLUTIONS[key](step.staged()))
        assert (Tone.DONE in after, Tone.TASK in after, Tone.WITHDRAWN in after) == (True, False, False)


@every_step
def test_no_paragraph_is_written_in_vain(key):
    """Each is shown at the start or once the task is done, unless it is about a broken assumption."""
    step = STEPS[key]
    moments = [
        situation(change(step.staged())) for change in (lambda same: same, SOLUTIONS.get(key)) if change
    ]
    for paragraph in paragraphs(step.text):
        fallback = any(each.term.form == "assumptions" and not each.wanted for each in paragraph.conditions)
        assert fallback or any(paragraph.unmet("when", now) is None for now in moments)


def test_the_graphs_that_the_text_describes_are_those_of_highs():
    distinct = {step.scene.points.tobytes(): step.scene for step in STEPS.values()}
    for scene in distinct.values():
        oracle.assert_matches(studied(scene).solution)


def test_quoted_numbers_agree_with_direct_calculation():
    now = situation(STEPS["ssc", 2].staged())
    x = now.scene.points
    assert value("cost x1", now) == pytest.approx(oracle.representation(x, 0)[2], abs=0.005)
    assert value("beta x1", now) == pytest.approx(1 / oracle.representation(x, 0)[2], abs=0.0005)
    for phrase, rows in (("equation x1", [1, 2]), ("equation x1 x4 x5", [3, 4]), ("equation x5", [2, 3])):
        text = read(f"[[{phrase}]]", now)[0].text
        weights = [float(found) for found in re.findall(r"(-?[\d.]+)\\,", text)]
        np.testing.assert_allclose(weights @ x[rows], x[int(phrase.split()[1][1]) - 1], atol=0.01)


def test_the_ray_meets_the_two_facets_where_it_is_drawn():
    for key in (("theorem5", 5), ("theorem5", 6)):
        now = situation(STEPS[key].staged())
        near, far = proofs.crossings(now, 0, 1)
        np.testing.assert_allclose(near / np.linalg.norm(near), far / np.linalg.norm(far))
        assert value("near-depth x1 x2", now) < value("far-depth x1 x2", now)
        for row, hit in enumerate((near, far)):
            weights = np.linalg.solve(now.points(*oracle.representation(now.scene.points, row)[1]).T, hit)
            assert weights.min() > 0
            assert weights.sum() == pytest.approx(1)


def test_the_ball_lies_in_the_neighbours_cone():
    now = situation(STEPS["theorem5", 3].staged())
    angles = np.linspace(0, 2 * np.pi, 100)
    rim = now.scene.points[1] + proofs.ball_radius(now, 1) * np.column_stack([np.cos(angles), np.sin(angles)])
    assert np.linalg.solve(now.points(*oracle.representation(now.scene.points, 1)[1]).T, rim.T).min() > 0


@pytest.mark.parametrize("seed", range(8))
def test_a_walk_goes_clockwise_along_edges_and_round_the_circle(seed):
    points = np.random.default_rng(seed).normal(size=(7, 2))
    now = situation(replace(STEPS["circle", 4].staged(), points=points))
    walk, graph = proofs.left_walk(now, 0).every, oracle.graph(points)
    walk.append(proofs.left_of(now, walk[-1]))
    for here, there in pairwise(walk):
        assert (there + 7 * (here >= 7)) % 14 in graph.signed_neighbours[here % 7]
    ends = now.points(*walk) @ (1, 1j)
    strides = np.angle(ends[1:] / ends[:-1])
    assert strides.max() < 0
    assert strides.sum() <= -2 * np.pi + 1e-9


def test_a_growth_has_bare_corners_until_it_is_complete_and_the_areas_agree_with_sampling():
    scene = STEPS["theorem9", 3].staged()
    now, signed = situation(scene), np.concatenate([scene.points, -scene.points])
    triangles = [signed[each] for each in oracle.graph(scene.points).signed_neighbours]
    assert sorted(proofs.growth(now, 0).every) == list(range(18))
    assert proofs.bare_corners(now, 0) == oracle.representation(scene.points, 0)[1]
    assert proofs.bare_corners(situation(reveal_all(scene)), 0) == []
    samples = np.random.default_rng(0).normal(size=(200_000, 3))
    inside = (samples @ np.linalg.inv(triangles[0]) > 0).all(axis=1)
    assert value("triangle-area x1", now) == pytest.approx(4 * np.pi * inside.mean(), abs=0.03)
    now = situation(STEPS["theorem9", 7].staged())
    corners = now.hole.corners
    inside = (samples @ np.cross(corners, np.roll(corners, -1, axis=0)).T > 0).all(axis=1)
    assert value("hole-area", now) == pytest.approx(4 * np.pi * inside.mean(), abs=0.03)
    assert value("hole-area", now) + value("hole-turning", now) == pytest.approx(2 * np.pi, abs=0.01)
    for triangle in triangles:
        assert not (np.abs(np.sign(samples[inside] @ np.linalg.inv(triangle)).sum(axis=1)) == 3).any()


def test_the_plane_in_the_counterexample_is_the_facet():
    scene = STEPS["counterexample", 4].scene
    offset, sag = scene.construction.delta, 1 - np.cos(np.pi / 9)
    signed = np.concatenate([scene.points, -scene.points])
    heights = signed @ (1, 0, sag / (2 * offset), sag / (2 * offset))
    assert signed[0].tolist() == [1, 0, offset, offset]
    assert np.flatnonzero(np.isclose(heights, 1)).tolist() == oracle.representation(scene.points, 0)[1]
    assert np.flatnonzero(heights > 1 + 1e-9).tolist() == [0]


def test_a_claim_that_stops_being_true_is_withdrawn_with_the_reason():
    step = STEPS["theorem5", 3]
    text = read(step.text, situation(move(2, 1.3, -0.2)(step.staged())))
    assert text[0].tone is Tone.WITHDRAWN
    assert r"$\mathbf{x}_{2}$ is not a neighbour of $\mathbf{x}_{1}$" in text[0].text
    assert not any("segment" in passage.text for passage in text)


def test_names_follow_the_points_when_one_is_deleted():
    scene = edits.removed(STEPS["ssc", 3].staged(), np.array([1]))
    kept, gone = read("[[x3]]\n\n[[x2]]", situation(scene))
    assert kept.text == r"$\mathbf{x}_{2}$"
    assert (gone.tone, "is gone" in gone.text) == (Tone.WITHDRAWN, True)


def test_other_forms_of_the_problem_have_edges_but_no_geometry():
    scene = replace(STEPS["theorem5", 5].staged(), form=Form(noise=5.0))
    graph, geometry = read("[[components]]\n\n[[cost x1]]", situation(scene))
    assert (graph.text, geometry.tone) == ("1 component", Tone.WITHDRAWN)
    assert any("left out" in note for note in compose(scene, studied(scene), LIGHT).pictures["space"].notes)


@every_step
def test_text_and_drawings_survive_whatever_is_done_to_the_points(key):
    step, rng = STEPS[key], np.random.default_rng(list(STEPS).index(key))
    scene = step.staged()
    count = len(scene.points)
    for changed in (
        edits.removed(scene, np.arange(count)),
        edits.removed(scene, np.arange(1, count)),
        edits.removed(scene, rng.choice(count, 2, replace=False)),
        edits.moved(scene, np.arange(2), np.zeros((2, scene.dimension))),
        edits.moved(scene, np.array([0]), scene.points[1:2]),
        replace(scene, points=scene.points * (np.arange(scene.dimension) > 0)),
        replace(scene, points=np.round(2 * scene.points)),
        replace(scene, points=scene.points * 1e150),
        edits.added(scene, np.stack([0 * scene.points[0], scene.points[0]])),
        replace(scene, form=Form(affine=True)),
    )[:: 1 if count < 20 else 3]:
        now = situation(changed)
        assert not any(re.search(r"\b(nan|inf)\b", passage.text) for passage in read(step.text, now))
        for picture in compose(changed, now.solved, LIGHT).pictures.values():
            assert all(np.isfinite(item.vertices).all() for item in picture.items)


def test_a_transition_runs_from_one_step_to_the_next():
    start, end = (STEPS["counterexample", at].staged() for at in (5, 6))
    np.testing.assert_array_equal(between(start, end, 0).points, start.points)
    assert between(start, end, 1) is end
    halfway = between(start, end, 0.5)
    np.testing.assert_allclose(halfway.points, with_rings(halfway, halfway.construction).points, atol=1e-15)
    assert halfway.turn.angles[2] == (start.turn.angles[2] + end.turn.angles[2]) / 2


def example(form):
    for number in "123":
        form = form.replace("POINT", f"x{number}", 1)
    return form


def test_every_value_and_claim_can_be_worked_out_in_some_step():
    keys = [("ssc", 1), ("theorem5", 5), ("theorem5", 9), ("circle", 3), ("theorem9", 3), ("theorem9", 7)]
    situations = [situation(STEPS[key].staged()) for key in (*keys, ("counterexample", 8))]
    tags = [*(f"[[{form}]]" for form in VALUES), *(f"[[goal {form}]] Task." for form in CLAIMS)]
    for tag in tags:
        text = example(tag).replace("COUNT", "2")
        assert any(read(text, now)[0].tone is not Tone.WITHDRAWN for now in situations), tag


def test_the_manual_lists_the_whole_vocabulary():
    manual = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
    for form in (*VALUES, *CLAIMS, *DRAWINGS):
        assert f"`{example(form).replace('COUNT', 'K')}`" in manual
