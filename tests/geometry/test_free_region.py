import numpy as np
import pytest
from cone_helpers import grid, random_points, signed_graph
from conescope.geometry import swings
from conescope.geometry.polygons import Polygons
from conescope.geometry.polyhedra import Convex
from conescope.solver.regions import AssumptionFails, free_region
from conescope.solver.solution import solve
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, HalfspaceIntersection

seeds = st.integers(0, 10**6)
quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)


def keeps_graph(s, k, position):
    points = s.points.copy()
    points[k] = position
    return signed_graph(solve(points)) == signed_graph(s)


def assert_right(s, k, bound):
    region = free_region(s, k, bound)
    assert region.contains(s.points[k])
    assert region.clipped == np.isclose(np.abs(region.vertices).max(), bound)
    centre = region.vertices.mean(axis=0)
    faces = Polygons(region.vertices, region.offsets)
    if len(centre) == 3:
        assert ((faces.centres() - centre) * faces.normals()).sum(axis=1).min() > 0
    for corner in np.unique(region.vertices, axis=0):
        inside = corner + 1e-4 * (centre - corner)
        assert region.contains(inside)
        assert keeps_graph(s, k, inside)
    for middle in faces.centres() if len(centre) == 3 else faces.sides().mean(axis=1):
        outside = middle + 1e-4 * (middle - centre)
        assert region.contains(outside) == keeps_graph(s, k, outside)
        assert np.abs(outside).max() > bound or not region.contains(outside)
    return region


@quick
@given(st.sampled_from(["unit", "gaussian", "wide"]), st.integers(2, 3), st.integers(4, 20), seeds)
def test_the_graph_changes_just_outside_and_not_just_inside(kind, d, n, seed):
    s = solve(random_points(kind, n, seed, d))
    assert_right(s, int(np.argsort(-s.l1_norms)[seed % 4]), 3 * np.abs(s.points).max())


@quick
@given(st.sampled_from(["integers", "snapped"]), st.integers(2, 3), st.integers(5, 12), seeds)
def test_grid_points_get_the_right_region_or_a_true_refusal(kind, d, n, seed):
    s = solve(random_points(kind, n, seed, d))
    try:
        assert_right(s, 0, 12)
    except AssumptionFails as error:
        if "slightest move" in str(error):
            assert not keeps_graph(s, 0, s.points[0] + 1e-6 * np.random.default_rng(seed).normal(size=d))


def test_a_point_inside_a_grid_has_a_pyramid():
    s = solve(np.vstack([[0.1, 0.2, 0.5], grid(1)]))
    corners = np.unique(assert_right(s, 0, 5).vertices.round(9), axis=0)
    assert corners.tolist() == [[-1, -1, 1], [-1, 1, 1], [0, 0, 0], [1, -1, 1], [1, 1, 1]]


def test_a_tie_that_only_hinges_on_the_point_leaves_it_room():
    s = solve([[0.3, 2.1], [2, 0.2], [2, 0.2], [0.5, 0.6]])
    assert s.status[3] == "tie"
    assert_right(s, 0, 10)


@pytest.mark.parametrize(
    ("points", "message", "offenders"),
    [
        ([[2, 0], [1, 0], [0, 1], [1, 3]], "Assumption 1 fails for x₁", [0, 1]),
        ([[1, 0], [1, 1], [1, -1], [0.5, 0.1]], "Assumption 2 fails for x₄", [3]),
        ([[1, 0, 0], [0, 1, 0], [1, 2, 0]], "Assumption 1 fails", [0, 1, 2]),
        ([[0, 1], [1, 0], [2, 0]], "not a convex region", [0]),
        ([[0, 0], [1, 0], [0, 1], [1, 3]], "Assumption 1 fails for x₁", [0]),
    ],
)
def test_a_degeneracy_that_involves_the_point_is_named(points, message, offenders):
    with pytest.raises(AssumptionFails, match=message) as caught:
        free_region(solve(points), 0, 10)
    assert caught.value.points.tolist() == offenders


@pytest.mark.parametrize(("scale", "bound"), [(1, 1e12), (1e-100, 1), (1e100, 1e101)])
def test_a_small_region_does_not_depend_on_the_bound(scale, bound):
    points = random_points("unit", 500, seed=0)
    expected, found = free_region(solve(points), 0, 2), free_region(solve(scale * points), 0, bound)
    assert not found.clipped
    gaps = np.linalg.norm(found.vertices[:, None] / scale - expected.vertices, axis=2)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-10


@pytest.mark.parametrize("squeeze", [[1, 1e-6, 1e-6], [1, 1, 1e-6]])
def test_a_linear_map_carries_the_region_along(squeeze):
    points, stretch = random_points("unit", 100, seed=0), np.diag(squeeze) @ random_points("unit", 3, seed=1)
    plain, squeezed = solve(points), solve(points @ stretch)
    for k in range(20):
        corners, region = free_region(plain, k, 100).vertices, free_region(squeezed, k, 1000)
        spokes = corners - corners.mean(axis=0)
        assert all(map(region.contains, (corners - 1e-3 * spokes) @ stretch))
        assert not any(map(region.contains, (corners + 1e-3 * spokes) @ stretch))


def test_a_cube_that_misses_the_region_leaves_no_faces():
    s = solve(random_points("unit", 50, seed=0))
    region = free_region(s, 0, 0.01)
    assert (region.vertices.shape, region.offsets.tolist(), region.clipped) == ((0, 3), [0], True)
    assert region.contains(s.points[0])


def test_bad_arguments_are_named():
    s = solve(random_points("unit", 6, seed=0))
    for k, bound, cause in ((6, 1, "out of range"), (0, 0, "positive"), (0, np.inf, "positive")):
        with pytest.raises(ValueError, match=cause):
            free_region(s, k, bound)
    with pytest.raises(ValueError, match="3 finite numbers"):
        free_region(s, 0, 2).contains([1, 2])
    with pytest.raises(ValueError, match="2D or 3D"):
        free_region(solve(random_points("unit", 6, 0, d=4)), 0, 1)


@quick
@given(st.sampled_from(["unit", "integers"]), st.integers(1, 40), seeds)
def test_cutting_a_cube_agrees_with_qhull(kind, count, seed):
    normals = np.vstack([random_points(kind, count, seed), np.eye(3) / 2, -np.eye(3) / 2])
    limits = np.ones(len(normals))
    faces = Convex.cube(3, 2).within(normals, limits).polygons()
    corners = HalfspaceIntersection(np.column_stack([normals, -limits]), np.zeros(3)).intersections
    assert (faces.centres() * faces.normals()).sum() / 6 == pytest.approx(ConvexHull(corners).volume)


@pytest.mark.parametrize("d", [2, 3])
def test_a_corner_of_many_cones_has_the_region_that_trying_every_point_gives(monkeypatch, d):
    points = random_points("unit", 3000, seed=0, d=d)
    points[0] *= 3
    s = solve(points)
    monkeypatch.setattr(swings, "_PAIRS_TRIED_FIRST", 0)
    searched = free_region(s, 0, 5)
    monkeypatch.setattr(swings, "_PAIRS_TRIED_FIRST", 10**9)
    np.testing.assert_allclose(searched._limits, free_region(s, 0, 5)._limits, atol=1e-9)
