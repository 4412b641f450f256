"""Sets that are large enough for every shortcut in the search."""

import numpy as np
import oracle
import pytest
from conescope import counterexample, solve, verify
from conescope.geometry.synthetic import subspaces
from conescope.solver.components import component_labels
from point_sets import graph_of, on_sphere
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def gaussian(n, d):
    return np.random.default_rng(d).normal(size=(n, d))


SETS = {
    "circle": lambda: on_sphere(gaussian(2500, 2)),
    "sphere": lambda: on_sphere(gaussian(4000, 3)),
    "ellipsoid": lambda: on_sphere(gaussian(4000, 3)) * [1, 2, 3],
    "sphere with spikes": lambda: on_sphere(gaussian(6000, 3)) * np.r_[2, 2, np.ones(5998)][:, None],
    "cylinder": lambda: np.c_[on_sphere(gaussian(2500, 2)), np.tanh(gaussian(2500, 1))],
    "cube": lambda: np.random.default_rng(0).uniform(-1, 1, (4000, 3)),
    "clusters": lambda: np.tile(gaussian(6, 3), (500, 1)) + 1e-3 * gaussian(3000, 3),
    "near-parallel": lambda: 1 + 1e-6 * gaussian(3000, 3),
    "wide lengths": lambda: gaussian(3000, 6) * np.geomspace(1e-3, 1e3, 3000)[:, None],
    "rings": lambda: counterexample(270, 0.35),
}


@pytest.mark.parametrize("name", SETS)
def test_the_graph_is_proved_and_agrees_with_highs(name):
    points = SETS[name]()
    solution = solve(points)
    assert verify(solution).proved
    # HiGHS cannot resolve the near-parallel points as given, and a linear map changes nothing.
    evened = np.linalg.qr(points)[0]
    for i in (0, len(points) - 1):
        expected = oracle.representation(evened, i)[2]
        assert solution.l1_norms[i] == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("name", ["sphere", "ellipsoid", "cube"])
def test_pulling_a_point_far_out_ends_where_a_fresh_solve_does(name):
    moved = solve(SETS[name]()).moved(0, [4, 3, 5])
    assert graph_of(moved) == graph_of(solve(moved.points))


def independent(ranks, dimension, each=150):
    points, truth = subspaces(ranks, dimension, each)
    order = np.random.default_rng(0).permutation(len(points))
    return (points * np.random.default_rng(1).uniform(0.5, 1, (len(points), 1)))[order], truth[order]


def assert_optimal(solution):
    points = solution.points
    for i in range(0, len(points), len(points) // 8):
        status, neighbours, norm = oracle.representation(points, i)
        assert (solution.status[i], solution.signed_neighbours(i).tolist()) == (status, neighbours)
        assert solution.l1_norms[i] == pytest.approx(norm, rel=1e-7, nan_ok=True)
    heights = solution.duals @ points.T
    np.testing.assert_allclose(heights.diagonal(), np.nan_to_num(solution.l1_norms), atol=1e-9)
    np.fill_diagonal(heights, 0)
    assert np.abs(heights).max() < 1 + 1e-9


@pytest.mark.parametrize(
    ("ranks", "dimension"), [((2, 3, 4), 20), ((1, 1, 2), 4), ((5, 6, 1), 13), ((3, 3, 3), 7)]
)
def test_subspaces_agree_with_highs_and_their_duals_hold_for_all_points(ranks, dimension):
    points, _ = independent(ranks, dimension)
    points[0], points[len(points) // 8] = 0, gaussian(1, dimension)
    assert_optimal(solve(points))


def test_edits_that_join_and_part_independent_subspaces():
    points, truth = independent((2, 3, 4), 20)
    other = points[np.flatnonzero(truth != truth[0])[0]]
    solution = solve(points)
    for position, components in ((2 * points[0], 3), (points[0] + other, 2), (3 * other, 3), (points[0], 3)):
        solution = solution.moved(0, position)
        assert solution.n_components == components
        assert graph_of(solution) == graph_of(solve(solution.points))
        assert_optimal(solution)


@pytest.mark.parametrize("saved", [lambda x: x.round(6), lambda x: x.astype(np.float32)])
@pytest.mark.parametrize("dimension", [9, 20])
def test_many_rounded_points_keep_the_graph_of_their_subspaces(saved, dimension):
    points, _ = independent((2, 3, 4), dimension)
    assert graph_of(solve(saved(points))) == graph_of(solve(points))


def test_a_faint_link_between_subspaces_is_not_taken_for_rounding():
    points, truth = independent((2, 3, 4), 20)
    points[0] += 1e-9 * points[np.flatnonzero(truth != truth[0])[0]]
    assert solve(points).n_components == 2


@pytest.mark.parametrize(("ranks", "dimension"), [((2, 2, 2), 3), ((2, 3, 2), 3), ((2, 2, 3), 4)])
def test_unit_vectors_in_planes_that_meet(ranks, dimension):
    points = subspaces(ranks, dimension, 500)[0]
    points[1::50] = points[2::50]
    solution = solve(points)
    assert_optimal(solution)
    # A linear map leaves the graph as it is, and takes the points off the sphere and its short cuts.
    assert graph_of(solution) == graph_of(solve(points * np.linspace(1, 1.3, dimension)))


def test_long_chains_in_any_order_have_the_components_that_scipy_finds():
    random, n = np.random.default_rng(0), 40_000
    order, kept = random.permutation(n), random.random(n - 1) > 1e-3
    first, second = order[:-1][kept], order[1:][kept]
    expected = connected_components(coo_array((np.ones(len(first)), (first, second)), (n, n)), False)[1]
    np.testing.assert_array_equal(component_labels(n, first, second), expected)


@pytest.mark.parametrize("shape", [np.asarray, on_sphere])
@pytest.mark.parametrize("dimension", [2, 3, 5])
def test_jumps_of_the_most_used_points_end_where_a_fresh_solve_does(shape, dimension):
    solution = solve(shape(gaussian(1000, dimension)))
    for position in shape(np.random.default_rng(9).normal(size=(8, dimension))):
        solution = solution.moved(np.bincount(solution.edges[1] % 1000).argmax(), position)
        assert graph_of(solution) == graph_of(solve(solution.points))


HIGH_RANK_SETS = {
    "cloud": lambda: gaussian(200, 16),
    "wide lengths": lambda: gaussian(300, 16) * np.geomspace(0.1, 10, 300)[:, None],
    "clusters": lambda: np.tile(gaussian(25, 16), (8, 1)) + 1e-3 * gaussian(200, 16)[::-1],
    "subspaces that meet": lambda: subspaces((8, 8, 8), 16, 60)[0],
    "integers": lambda: np.sign(gaussian(160, 14).round()),
}


@pytest.mark.parametrize("name", HIGH_RANK_SETS)
def test_points_of_high_rank_agree_with_highs(name):
    assert_optimal(solve(HIGH_RANK_SETS[name]()))
