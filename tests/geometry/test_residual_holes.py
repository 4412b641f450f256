import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from cone_helpers import CUBE, DODECAHEDRON, ICOSAHEDRON, covered, generators, grid, random_points
from conescope.app.scene.sources import load_preset
from conescope.geometry.arrays import unit
from conescope.solver.regions import AssumptionFails, residual_holes
from conescope.solver.solution import solve
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

CASES = json.loads((Path(__file__).parents[1] / "cases" / "holes.json").read_text())
SAMPLES = random_points("unit", 2000, seed=99)
ROTATION = Rotation.from_rotvec([0.3, -1.1, 0.7]).as_matrix()
seeds = st.integers(0, 10**6)
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def depths(hole, directions):
    """The sine of each direction's distance inside the hole; negative outside."""
    return (directions @ unit(np.cross(hole.corners, np.roll(hole.corners, -1, axis=0))).T).min(axis=1)


def assert_right(s, holes):
    in_holes = sum((depths(hole, SAMPLES) > 0 for hole in holes), np.zeros(len(SAMPLES), dtype=int))
    np.testing.assert_array_equal(in_holes, ~covered(s, SAMPLES))
    on_arcs = [
        unit(np.random.default_rng(0).dirichlet(np.ones(s.degrees[i]), 20) @ generators(s, i))
        for i in np.flatnonzero(s.fails_assumption1 & (s.degrees > 0))
    ]
    for hole in holes:
        before, after = (np.cross(hole.corners, np.roll(hole.corners, k, axis=0)) for k in (1, -1))
        angles = np.arctan2(np.linalg.norm(np.cross(before, after), axis=1), (before * after).sum(axis=1))
        np.testing.assert_allclose(hole.angles, angles, atol=1e-7)
        assert hole.angles.max() < np.pi - 1e-9
        assert hole.area == pytest.approx(2 * np.pi - (np.pi - hole.angles).sum(), abs=1e-9)
        assert all(depths(hole, points).max() < 1e-9 for points in on_arcs)
    # Sampling misses small holes, so each is tried at its own centre too.
    centres = np.reshape([hole.corners.mean(axis=0) for hole in holes], (-1, 3))
    assert not covered(s, centres).any()


def assert_same(found, expected):
    np.testing.assert_array_equal(found.offsets, expected.offsets)
    for name in ("corners", "angles", "areas"):
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), rtol=0, atol=1e-11)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{len(case['points'])} points")
def test_areas_match_the_recorded_cases(case):
    areas = sorted(hole.area for hole in residual_holes(solve(case["points"])))
    assert areas == pytest.approx(case["hole_areas"], abs=1e-9)


@quick
@given(st.sampled_from(["unit", "shell", "gaussian", "wide"]), st.integers(4, 40), seeds)
def test_generic_holes_agree_with_sampling_and_gauss_bonnet(kind, n, seed):
    s = solve(random_points(kind, n, seed))
    assert_right(s, residual_holes(s))


@quick
@given(st.sampled_from(["integers", "snapped"]), st.integers(8, 30), seeds)
def test_grid_points_give_right_holes_unless_points_are_parallel(kind, n, seed):
    s = solve(random_points(kind, n, seed))
    try:
        holes = residual_holes(s)
    except AssumptionFails as error:
        offenders = error.points
    else:
        return assert_right(s, holes)
    assert s.fails_assumption1[offenders].all()
    assert s.fails_assumption1.all() or np.linalg.matrix_rank(generators(s, offenders[0])) == 1
    return None


def normalised_cube_surface():
    half = grid(3)[:171]
    return unit(half[np.abs(half).max(axis=1) == 3])


@pytest.mark.parametrize("rotation", [np.eye(3), ROTATION], ids=["upright", "rotated"])
@pytest.mark.parametrize(
    ("points", "count"),
    [
        (CUBE, 0),
        (ICOSAHEDRON, 0),
        (DODECAHEDRON, 12),
        (grid(2), 0),
        (grid(2)[:62], 0),
        (normalised_cube_surface(), 96),
    ],
    ids=["cube", "icosahedron", "dodecahedron", "grid", "half grid", "flat cones divide holes"],
)
def test_symmetric_shapes(points, count, rotation):
    s = solve(points @ rotation)
    holes = residual_holes(s)
    assert len(holes) == count
    assert_right(s, holes)


@pytest.mark.parametrize("seed", range(8))
def test_arcs_that_are_flat_only_to_within_rounding_still_divide_holes(seed):
    s = solve((grid(1)[14:] @ Rotation.random(random_state=seed).as_matrix()).round(6))
    holes = [hole for hole in residual_holes(s) if hole.area > 1e-9]
    np.testing.assert_array_equal(sum(depths(hole, SAMPLES) > 0 for hole in holes), ~covered(s, SAMPLES))
    for i in np.flatnonzero(s.fails_assumption1):
        on_arc = unit(np.random.default_rng(0).dirichlet(np.ones(s.degrees[i]), 20) @ generators(s, i))
        assert all(depths(hole, on_arc).max() < 1e-4 for hole in holes)


def test_flat_cones_alone_can_bound_holes():
    s = solve(unit(np.array([[0.0, 1, -1], [1, -1, 1], [1, -1, -1], [1, 0, -1], [0, 0, 1], [0, 1, 0]])))
    holes = residual_holes(s)
    assert s.fails_assumption1.all()
    assert holes.areas.sum() == pytest.approx(4 * np.pi)
    assert_right(s, holes)


def test_harmless_degeneracies_leave_the_holes_alone():
    points = random_points("unit", 20, seed=1)
    expected = np.sort(residual_holes(solve(points)).areas)
    s = solve(np.vstack([points, np.zeros(3), 0.01 * points[3], 0.01 * points[3]]))
    assert s.fails_assumption1[20:].all()
    np.testing.assert_allclose(np.sort(residual_holes(s).areas), expected, atol=1e-12)


def test_a_repeated_vertex_gives_right_holes_or_is_named():
    points, refusals = random_points("unit", 12, seed=1), {}
    for k, point in enumerate(points):
        s = solve(np.vstack([points, point]))
        try:
            assert_right(s, residual_holes(s))
        except AssumptionFails as error:
            refusals[k] = pickle.loads(pickle.dumps(error))
    assert 0 < len(refusals) < len(points)
    for k, error in refusals.items():
        assert error.points.tolist() == [k, 12]
        assert re.match("Assumption 1 fails for x.+ and x₁₃: each is a multiple of another point", str(error))


@pytest.mark.parametrize(
    ("points", "cause"),
    [([[1, 0, 0], [0, 1, 0], [1, 2, 0]], "one plane"), (np.eye(3), "wider than a ray")],
)
def test_points_without_triangles_are_refused(points, cause):
    with pytest.raises(AssumptionFails, match=cause):
        residual_holes(solve(points))


def test_a_refusal_says_when_it_names_only_some_offenders():
    s = solve(load_preset("lines-and-planes").points)
    with pytest.raises(AssumptionFails, match="among others") as refusal:
        residual_holes(s)
    assert len(refusal.value.points) < s.fails_assumption1.sum()


def test_only_3d_points_have_holes():
    with pytest.raises(ValueError, match="need points in 3D, and these are in 2D"):
        residual_holes(solve(random_points("unit", 5, 0, d=2)))


@pytest.mark.parametrize("scales", [[1, 1e-6, 1e-6], [1, 1, 1e-6], [1e140] * 3, [1e-140] * 3])
def test_a_linear_map_carries_the_holes_along(scales):
    points, stretch = random_points("unit", 100, seed=2), np.diag(scales) @ ROTATION
    plain, stretched = residual_holes(solve(points)), residual_holes(solve(points @ stretch))
    images = [stretched.containing(hole.corners.mean(axis=0) @ stretch) for hole in plain]
    assert sorted(images) == list(range(len(stretched)))
    for hole in stretched:
        assert hole.area == pytest.approx(2 * np.pi - (np.pi - hole.angles).sum(), abs=1e-9)


def drags(kind):
    rng, s = np.random.default_rng(3), solve(random_points(kind, 60, seed=3))
    for step in range(60):
        if step % 6 == 0:
            k = int(np.argsort(s.l1_norms)[-rng.integers(1, 10)])
        position = s.points[k] + rng.normal(size=3) * (1 if kind == "lattice" else 0.1)
        position *= (5 if kind == "lattice" else rng.choice([0.7, 1, 1])) / np.linalg.norm(position)
        s = s.moved(k, np.rint(position) if kind == "lattice" else position)
        yield s


def comings_and_goings(kind):
    rng, pool = np.random.default_rng(7), random_points(kind, 70, seed=7)
    present = np.arange(len(pool)) < 45
    for _ in range(60):
        first = rng.integers(len(pool))
        present[first : first + rng.choice([1, 1, 3])] ^= True
        present[rng.integers(len(pool))] ^= rng.random() < 0.2
        yield solve(pool[present])


@pytest.mark.parametrize("kind", ["unit", "shell", "gaussian", "lattice"])
@pytest.mark.parametrize("edits", [drags, comings_and_goings])
def test_updated_holes_equal_fresh_ones(edits, kind):
    holes, compared = None, 0
    for s in edits(kind):
        try:
            fresh = residual_holes(s)
        except AssumptionFails:
            with pytest.raises(AssumptionFails):
                residual_holes(s, holes)
            continue
        holes = residual_holes(s, holes)
        assert_same(holes, fresh)
        compared += 1
    assert compared > 20


def test_any_previous_holes_will_do():
    s = solve(random_points("unit", 30, seed=4))
    others = [s, s.removed(2), s.added([0.6, 0, 0.8]), solve(s.points[::-1]), solve(-s.points)]
    others += [solve(random_points(kind, 30, seed=5)) for kind in ("unit", "gaussian")]
    for other in others:
        assert_same(residual_holes(s, residual_holes(other)), residual_holes(s))


def test_an_edit_recomputes_only_the_holes_nearby():
    s = solve(np.vstack([random_points("unit", 1000, seed=6), [0.1, 0.2, 0.3]]))
    holes = residual_holes(s)
    assert holes.recomputed == len(holes) > 700
    assert 0 < residual_holes(s.moved(0, unit(s.points[0] + 0.01)), holes).recomputed < 80
    assert residual_holes(s.moved(1000, [0.2, 0.4, 0.6]), holes).recomputed == 0
    assert 0 < residual_holes(s.added([0.6, 0, 0.8]), holes).recomputed < 80
    fewer = residual_holes(s.removed(500), holes)
    assert 0 < fewer.recomputed < 80
    assert 0 < residual_holes(s, fewer).recomputed < 80


def test_holes_are_a_read_only_sequence():
    s = solve(CASES[2]["points"])
    holes = residual_holes(s)
    assert [hole.area for hole in holes[-2:]] == holes.areas[-2:].tolist()
    assert [holes.containing(5 * hole.corners.mean(axis=0)) for hole in holes] == list(range(8))
    assert holes.containing(s.points[0]) is None
    assert residual_holes(solve(CUBE)).containing([1, 0, 0]) is None
    with pytest.raises(IndexError):
        holes[8]
    with pytest.raises(ValueError, match="read-only"):
        holes[0].corners[0] = 0
    with pytest.raises(ValueError, match="3 finite numbers"):
        holes.containing([1, np.nan, 0])
