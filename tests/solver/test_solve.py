"""Cold solves against recorded cases, HiGHS, exact arithmetic and their own certificates."""

import json
from itertools import count
from pathlib import Path

import numpy as np
import oracle
import pytest
import scipy.optimize
from conescope import counterexample
from conescope.solver.solution import solve
from hypothesis import given
from hypothesis import strategies as st
from point_sets import (
    RANDOM,
    assert_certified,
    exact_neighbours,
    graph_of,
    on_sphere,
    quick,
    small_integers,
    well_conditioned,
)
from scipy.sparse.csgraph import connected_components

CASES = json.loads((Path(__file__).parents[1] / "cases" / "graphs.json").read_text())


def neighbour_lists(solution):
    return [solution.neighbours(i).tolist() for i in range(len(solution.points))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_cases(case):
    solution = solve(case["points"])
    assert neighbour_lists(solution) == case["neighbours"]
    assert solution.n_components == case["components"]
    np.testing.assert_allclose(solution.l1_norms, np.array(case["l1_norm"], dtype=float), rtol=1e-9)
    assert_certified(solution)


def test_every_status_and_both_assumptions():
    points = [[1, 1, 0], [0, 1, 0], [-1, 1, 0], [0.1, 0.5, 0], [0, 0, 0], [0, 0, 1]]
    solution = solve(points)
    assert solution.status.tolist() == ["ok", "ok", "ok", "tie", "origin", "unreachable"]
    assert solution.labels.tolist() == [0, 0, 0, 0, 1, 2]
    assert solution.fails_assumption2.tolist() == [False, False, False, True, False, False]
    assert solution.fails_assumption1.all()  # the plane has no facets in the space that all the points span
    assert solve(points[:5]).fails_assumption1.tolist() == [False, False, False, False, True]


def test_only_the_origin():
    solution = solve(np.zeros((2, 3)))
    assert (solution.rank, solution.span.shape, solution.n_components) == (0, (0, 3), 2)
    assert solution.fails_assumption1.all()


@quick(40)
@given(RANDOM, st.integers(1, 12), st.integers(1, 5))
def test_degenerate_sets_match_highs(random, n, d):
    points = small_integers(random, n, d)
    solution = solve(points)
    oracle.assert_matches(solution)
    assert_certified(solution)
    rank = np.linalg.matrix_rank(points)
    assert solution.rank == rank
    np.testing.assert_allclose(points @ solution.span.T @ solution.span, points, atol=1e-12)
    flat = [not row or np.linalg.matrix_rank(points[row]) < rank for row in neighbour_lists(solution)]
    assert solution.fails_assumption1.tolist() == flat


@pytest.mark.parametrize("d", [1, 2, 3, 4, 7, 15])
def test_generic_sets_match_highs(d):
    oracle.assert_matches(solve(np.random.default_rng(d).normal(size=(25, d))))


@quick(60)
@given(RANDOM, st.integers(3, 7), st.integers(2, 3), st.integers(0, 3))
def test_badly_scaled_sets_match_exact_arithmetic(random, n, d, kind):
    points = [
        small_integers(random, n, d) * 2.0 ** random.integers(-10, 10, (n, 1)),
        small_integers(random, n, d) * 2.0 ** random.integers(-12, 12, d),
        random.normal(size=d) + 1e-7 * random.normal(size=(n, d)),
        random.normal(size=(n, d)) * 10 ** random.uniform(-4, 4, (n, 1)),
    ][kind]
    solution = solve(points, tolerance=0)
    for i in range(n):
        assert solution.signed_neighbours(i).tolist() == exact_neighbours(points, i)


@quick(80)
@given(RANDOM, st.integers(1, 40), st.integers(1, 7), st.booleans())
def test_order_signs_scale_and_linear_maps_do_not_matter(random, n, d, generic):
    points = random.normal(size=(n, d)) if generic else small_integers(random, n, d)
    order = random.permutation(n)
    mapped = (points * random.choice([-1, 1], (n, 1)))[order] @ well_conditioned(random, d, d + n % 3)
    plain, changed = solve(points), solve(mapped * 10 ** random.uniform(-100, 100))
    renamed = [sorted(order[row].tolist()) for row in neighbour_lists(changed)]
    assert renamed == [plain.neighbours(i).tolist() for i in order]
    assert changed.status.tolist() == plain.status[order].tolist()
    assert changed.fails_assumption1.tolist() == plain.fails_assumption1[order].tolist()
    assert_certified(changed)


@pytest.mark.parametrize("seed", [76, 86, 87, 90, 100])
def test_errors_between_opposite_points_hide_no_tie(seed):
    random = np.random.default_rng(seed)
    n, d = random.integers(100, 400), random.integers(3, 8)
    points = small_integers(random, n, d)
    assert graph_of(solve(points @ well_conditioned(random, d))) == graph_of(solve(points))


def test_no_tie_is_lost_where_scipys_least_squares_stop_short(monkeypatch):
    points = np.random.default_rng(0).integers(-1, 2, (80, 5))
    expected, calls, nnls = graph_of(solve(points)), count(), scipy.optimize.nnls

    def unreliable(matrix, goal, **options):
        weights, misfit = nnls(matrix, goal, **options)
        return weights * (next(calls) % 5 > 0), misfit

    monkeypatch.setattr(scipy.optimize, "nnls", unreliable)
    assert graph_of(solve(points)) == expected
    assert next(calls) > 10


@quick(120)
@given(RANDOM, st.integers(3, 40), st.integers(2, 6), st.integers(-9, -5))
def test_nearly_degenerate_sets_are_still_optimal(random, n, d, exponent):
    jitter = 10.0**exponent * random.normal(size=(n, d)) * (random.random((n, 1)) < 0.5)
    assert_certified(solve(small_integers(random, n, d) + jitter), within=1e-3)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_scales_whose_squares_do_not_exist(scale):
    points = np.random.default_rng(0).normal(size=(20, 3))
    assert neighbour_lists(solve(points * scale)) == neighbour_lists(solve(points))


@pytest.mark.parametrize("m", range(5, 17))
def test_the_rings_split_exactly_between_the_two_ends(m):
    angles = np.pi * np.arange(m) / m
    g = (np.abs(np.cos(angles)) + np.abs(np.sin(angles))).max()
    root = np.sqrt(1 - 2 * g**2 * (1 - np.cos(np.pi / m)))
    low, high = (1 - root) / (2 * g), (1 + root) / (2 * g)
    for delta, components in (low - 1e-4, 1), (low + 1e-4, 2), (high - 1e-4, 2), (high + 1e-4, 1):
        assert solve(counterexample(m, delta)).n_components == components
        assert solve(counterexample(m, delta).round(6)).n_components == components


def large_set(kind, n, d):
    random = np.random.default_rng(n + d)
    cloud = random.normal(size=(n, d))
    sphere = on_sphere(cloud)
    return {
        "cloud": cloud,
        "sphere": sphere,
        "spike": np.vstack([1.5 * sphere[:1], sphere[1:]]),
        "ellipsoid": sphere * np.linspace(1, 3, d),
        "shell": sphere + 0.01 * random.normal(size=(n, d)),
        "cube": random.uniform(-1, 1, (n, d)),
        "clusters": sphere[np.arange(n) % (2 * d)] + 1e-3 * cloud,
        "parallel": sphere[0] + 1e-5 * cloud,
        "lengths": sphere * 10 ** random.uniform(-3, 3, (n, 1)),
    }[kind]


@pytest.mark.parametrize(("n", "d"), [(2500, 2), (2500, 3), (1200, 4), (450, 8)])
@pytest.mark.parametrize(
    "kind", ["cloud", "sphere", "spike", "ellipsoid", "shell", "cube", "clusters", "parallel", "lengths"]
)
def test_large_sets_are_certified(kind, n, d):
    solution = solve(large_set(kind, n, d))
    assert_certified(solution, within=1e-8)
    assert (solution.degrees == d).all()
    assert (solution.status == "ok").all()
    labels = connected_components(solution.coefficients, directed=False)[1]
    assert solution.labels.tolist() == labels.tolist()


def test_repeated_points_on_a_large_sphere_all_tie():
    points = large_set("sphere", 1500, 3)
    plain, repeated = solve(points), solve(np.vstack([points, -points[:50]]))
    for i in range(50, 1500):
        row = plain.neighbours(i)
        assert repeated.neighbours(i).tolist() == [*row, *(row[row < 50] + 1500)]
    assert neighbour_lists(repeated)[:50] == [[i + 1500] for i in range(50)]


def test_points_inside_a_grid_use_the_whole_face_that_they_hit():
    points = np.indices((13, 13, 13)).reshape(3, -1).T - 6
    solution = solve(points)
    assert_certified(solution)
    signed = np.vstack([points, -points])
    for i in np.flatnonzero((np.abs(points).max(axis=1) < 6) & points.any(axis=1)):
        axes = np.abs(points[i]) == np.abs(points[i]).max()
        face = (signed[:, axes] == 6 * np.sign(points[i, axes])).all(axis=1)
        assert np.array_equal(solution.signed_neighbours(i), np.flatnonzero(face))
        assert solution.fails_assumption1[i] == (axes.sum() > 1)
