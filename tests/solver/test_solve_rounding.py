"""Rounding must neither join independent subspaces nor disturb generic points."""

from pathlib import Path

import numpy as np
import oracle
import pytest
from conescope.solver.solution import solve
from point_sets import assert_certified, graph_of, on_sphere, subspaces

SAVED_AS = {
    "float64": lambda points: points,
    "6 decimals": lambda points: points.round(6),
    "5 decimals": lambda points: points.round(5),
    "10 decimals": lambda points: points.round(10),
    "float32": lambda points: points.astype(np.float32),
    "printed float32": lambda points: points.astype(np.float32).astype(str).astype(float),
    "6 digits": lambda points: np.char.mod("%g", points).astype(float),
    "15 digits": lambda points: np.char.mod("%.15g", points).astype(float),
}


def test_the_saved_subspaces():
    points = np.loadtxt(Path(__file__).parents[1] / "cases/files/subspaces-6-decimals.csv", delimiter=",")
    solution = solve(points)
    assert solution.labels.tolist() == [0] * 30 + [1] * 30 + [2] * 30
    assert (solution.rank, solution.tolerance) == (9, 1e-5)
    assert_certified(solution, within=1e-4)
    assert graph_of(solve(points, tolerance=solution.tolerance)) == graph_of(solution)
    naive = solve(points, tolerance=0)
    assert (naive.rank, naive.n_components) == (20, 1)


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize(("d", "ranks"), [(20, [4, 3, 2]), (3, [1, 2])])
def test_independent_subspaces_stay_apart(form, d, ranks):
    for seed in range(12):
        points = subspaces(np.random.default_rng(seed), d, ranks, each=20)
        if seed % 2:
            points = on_sphere(points)
        if seed % 3 == 0:
            points[seed] *= 1e6
        solution = solve(SAVED_AS[form](points))
        assert solution.rank == sum(ranks)
        assert solution.labels.tolist() == np.repeat(range(len(ranks)), 20).tolist()


def test_a_line_close_to_a_plane_stays_apart():
    random = np.random.default_rng(0)
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    line, plane = np.outer(random.normal(size=15), [1, 0, 0.01]), random.normal(size=(15, 3)) * [1, 1, 0]
    assert solve((np.vstack([line, plane]) @ turn).round(6)).labels.tolist() == [0] * 15 + [1] * 15


@pytest.mark.parametrize("form", ["6 decimals", "float32"])
def test_generic_points_keep_their_neighbours(form):
    points = SAVED_AS[form](on_sphere(np.random.default_rng(0).normal(size=(10_000, 3))))
    solution, literal = solve(points), solve(points, tolerance=0)
    assert (solution.status == "ok").all()
    assert (literal.degrees == 3).all()
    dropped = (literal.coefficients * (solution.coefficients != 0) - literal.coefficients).data
    assert len(dropped) == 30_000 - solution.degrees.sum() <= 3
    assert np.abs(dropped).max(initial=0) < 1e-5


def test_short_numbers_are_exact_as_typed():
    points = np.array([[1, 0], [1, 0.0001], [1, 0.0003], [2, 0.0005]])
    solution = solve(points)
    assert (solution.rank, solution.tolerance) == (2, 1e-13)
    oracle.assert_matches(solution)
    assert graph_of(solve(points / 1000)) == graph_of(solution)


def test_one_long_number_among_short_and_dragged_ones_changes_nothing():
    random = np.random.default_rng(0)
    points = np.vstack([random.normal(size=(4, 2)).round(1), [[0.123456, 1]], random.normal(size=(4, 2))])
    assert solve(points).tolerance == 1e-13


def test_dragging_a_few_points_keeps_the_level():
    random = np.random.default_rng(1)
    solution = solve(subspaces(random, 8, [2, 3], each=20).round(6))
    edited = solution.moved([0, 25], np.pi * solution.points[[1, 26]]).added(random.normal(size=8))
    assert edited.tolerance == solution.tolerance
    assert edited.labels.tolist() == [0] * 20 + [1] * 20 + [2]
    assert edited.status[-1] == "unreachable"
    assert_certified(edited, within=1e-4)


def test_a_tolerance_drops_what_lies_below_it_and_outlives_edits():
    points = [[1, 0], [0, 1], [0.5, 0.0002]]
    assert solve(points).neighbours(2).tolist() == [0, 1]
    coarse = solve(points, tolerance=1e-3)
    assert coarse.neighbours(2).tolist() == [0]
    assert coarse.moved(2, [0.5, 0.0003]).neighbours(2).tolist() == [0]
    assert coarse.moved(2, [0.5, 0.002]).neighbours(2).tolist() == [0, 1]
