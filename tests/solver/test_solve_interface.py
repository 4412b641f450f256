"""What a Solution promises its callers, and what bad input is told."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from conescope.solver.solution import solve
from conescope.solver.validation import MAX_POINTS, LimitExceeded
from point_sets import graph_of

POINTS = [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]
ARRAYS = "points labels span status degrees l1_norms duals fails_assumption1 fails_assumption2"


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([[1, 2], [3, np.nan]], "NaN at row 1, column 1"),
        ([[1, -np.inf], [3, 4]], "infinity at row 0, column 1"),
        ([[1, None]], "NaN at row 0, column 1"),
        ([], "empty"),
        (np.empty((3, 0)), "empty"),
        ([[1, 2], [3]], "ragged"),
        (np.array([[1, 2], [3]], dtype=object), "ragged"),
        ([["1", "2"]], "text"),
        (np.array([[1, "two"]], dtype=object), "text"),
        ([[1j, 2]], "complex"),
        ([1, 2, 3], "2 axes"),
        (np.ones((2, 2, 2)), "2 axes"),
        (np.ma.masked_equal([[1, 2]], 2), "masked"),
        (np.array([["2020-01-01"]], dtype="datetime64[D]"), "real numbers"),
    ],
)
def test_bad_points_are_told_the_cause(points, cause):
    with pytest.raises(ValueError, match=cause):
        solve(points)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.neighbours(3), "out of range"),
        (lambda s: s.signed_neighbours(6), "out of range"),
        (lambda s: s.removed(-1), "out of range"),
        (lambda s: s.moved(0.5, [1, 2]), "whole number"),
        (lambda s: s.removed([True, False, False]), "whole number"),
        (lambda s: s.moved(0, [1, 2, 3]), "2 coordinates"),
        (lambda s: s.moved([0, 1], [1, 2]), "as many positions"),
        (lambda s: s.moved([0, 0], [[1, 2], [3, 4]]), "twice"),
        (lambda s: s.added([1, np.nan]), "NaN"),
        (lambda s: s.removed([0, 1, 2]), "empty"),
        (lambda s: solve(POINTS, tolerance=-1), "tolerance"),
        (lambda s: solve(POINTS, tolerance=np.nan), "tolerance"),
        (lambda s: solve(POINTS, tolerance="small"), "tolerance"),
    ],
)
def test_bad_arguments_are_told_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(solve(POINTS))


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (np.broadcast_to(1.0, (MAX_POINTS + 1, 3)), "points"),
        (np.broadcast_to(1.0, (10, 10**9)), "coordinates"),
        (np.broadcast_to(1.0, (30_000, 1)), "edges"),
        (np.indices((47, 47, 47)).reshape(3, -1).T - 23, "edges"),
        ([[1, 0], [0, 1e-200]], "lengths"),
    ],
)
def test_limits(points, cause):
    with pytest.raises(LimitExceeded, match=cause):
        solve(points)


def test_signed_indices():
    solution = solve(POINTS)
    assert [solution.signed_neighbours(i).tolist() for i in (0, 3, 2, 5)] == [[2, 4], [1, 5], [0, 1], [3, 4]]
    assert [part.tolist() for part in solution.edges] == [[0, 0, 1, 1, 2, 2], [4, 2, 3, 2, 0, 1]]
    np.testing.assert_allclose(solution.coefficients.toarray(), [[0, -1, 1], [-1, 0, 1], [1, 1, 0]])
    assert repr(solution) == "Solution(points=3, dimension=2, rank=2, edges=6, components=1)"


def test_a_solution_and_its_pickle_are_read_only():
    points = np.random.default_rng(0).normal(size=(40, 3))
    original = solve(points).moved(0, points[0] + 0.1)
    points[:] = 0
    copy = pickle.loads(pickle.dumps(original))
    assert graph_of(copy.removed(1)) == graph_of(original.removed(1))
    for solution in original, copy:
        assert solution.points.all()
        arrays = [getattr(solution, name) for name in ARRAYS.split()]
        arrays += [*solution.edges, solution.neighbours(0), solution.coefficients.data]
        assert not any(array.flags.writeable for array in arrays)
        with pytest.raises(AttributeError):
            solution.points = points


def test_progress_rises_to_one_and_can_cancel():
    points, fractions = np.random.default_rng(0).normal(size=(5000, 3)), []
    solution = solve(points, progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[0] == 0 < fractions[len(fractions) // 2] < fractions[-1] == 1

    def cancel(fraction):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        solve(points, progress=cancel)
    with pytest.raises(InterruptedError):
        solution.added([9, 9, 9], progress=cancel)


def test_a_small_scene_does_not_wait_for_scipy():
    script = (
        "import sys, numpy; from conescope import solve;"
        "solve(numpy.random.default_rng(0).normal(size=(50, 3))).moved(0, [1, 2, 3]).edges;"
        "sys.exit('scipy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
