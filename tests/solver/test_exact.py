import json
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from conescope import counterexample, disconnected_range, solve, verify
from conescope.geometry.rows import Rows
from conescope.solver.cones import neighbour_rows
from conescope.solver.exact_algebra import Basis, ExactPoints
from conescope.solver.exact_filter import clearly_unique
from hypothesis import given, settings
from hypothesis import strategies as st
from point_sets import exact_neighbours, on_sphere, small_integers
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

CASES = json.loads((Path(__file__).parents[1] / "cases" / "graphs.json").read_text())
SEEDS = st.integers(0, 2**32).map(np.random.default_rng)
quick = settings(derandomize=True, deadline=None, max_examples=60)
FAN = [[1, 0], [4, 1], [1, 1], [1, 4], [-1, 2]]
FACE = [[1, 1], [0.5, 1], [-0.5, 1], [-1, 1], [0.1, 0.5]]


def claiming(solution, i, signed, status="ok"):
    """A solution's public fields, with point i given other neighbours."""
    n = len(solution.points)
    matrix = solution.coefficients.toarray()
    sizes, matrix[i] = np.maximum(abs(matrix[i]), 0.01), 0
    for entry in signed:
        matrix[i, entry % n] = sizes[entry % n] * (-1 if entry >= n else 1)
    sources, columns = matrix.nonzero()
    statuses = solution.status.copy()
    statuses[i] = status
    return SimpleNamespace(
        points=solution.points,
        form=solution.form,
        degrees=np.bincount(sources, minlength=n),
        edges=(sources, columns + n * (matrix[sources, columns] < 0)),
        coefficients=csr_array(matrix),
        duals=solution.duals,
        status=statuses,
        labels=connected_components(csr_array(matrix), directed=False)[1],
    )


# The last case has cos(π/2) as 6e-17, so its lower faces hold only up to rounding.
@pytest.mark.parametrize("case", CASES[:-1], ids=lambda case: case["name"])
def test_the_recorded_graphs_are_proved(case):
    assert verify(solve(case["points"])).failures == ()


@pytest.mark.parametrize("arguments", [(9, 0.35), (9, 0.7), (4, 0.3), (5, 0.35, 6)])
def test_the_counterexample_is_proved(arguments):
    assert verify(solve(counterexample(*arguments))).failures == ()


@quick
@given(SEEDS, st.integers(1, 14), st.integers(1, 5), st.sampled_from([1, 10]))
def test_ties_repeats_zeros_and_lower_faces_are_proved(random, n, d, divisor):
    assert verify(solve(small_integers(random, n, d) / divisor)).failures == ()


@pytest.mark.parametrize("scale", [1e-300, 1, 1e290])
def test_points_of_any_size_are_proved(scale):
    random = np.random.default_rng(0)
    assert verify(solve(scale * random.normal(size=(60, 5)) * 10 ** random.uniform(-3, 3, (60, 1)))).proved


def test_exact_subspaces_are_proved_although_every_plane_can_tilt():
    random = np.random.default_rng(1)
    points = np.vstack([random.integers(-50, 50, (12, 2)) @ random.integers(-9, 9, (2, 6)) for _ in range(3)])
    solution = solve(points)
    assert solution.fails_assumption1.all()
    assert verify(solution).proved


@pytest.mark.parametrize(
    ("points", "i", "signed", "status", "reason"),
    [
        (FAN, 2, [1], "ok", "not an exact combination"),
        (FAN, 2, [0, 1, 3], "tie", "do not lie exactly on one plane"),
        (FAN, 2, [1, 8], "ok", "−x₄ has the wrong sign"),
        (FAN, 2, [0, 3], "ok", "using x₂ gives a smaller L1 norm"),
        (FAN, 2, [2], "ok", "its own neighbour"),
        (FAN, 2, [1, 3], "tie", "status is ok"),
        (FAN, 2, [], "unreachable", "the other points span it"),
        (FAN, 2, [], "origin", "not at the origin"),
        (FACE, 4, [1, 2], "ok", "gives the same L1 norm"),
        (FACE, 4, [0, 1, 2, 3], "ok", "status is tie"),
        ([[1, 0], [2, 0], [0, 1]], 0, [1, 2], "ok", "x₃ has a weight of exactly 0"),
        ([[1, 0], [0, 0]], 1, [], "unreachable", "status is origin"),
    ],
)
def test_a_wrong_graph_is_refuted(points, i, signed, status, reason):
    result = verify(claiming(solve(points), i, signed, status))
    (failure,) = result.failures
    assert not result
    assert (failure.point, failure.refuted) == (i, True)
    assert reason in failure.reason


def test_a_lower_face_that_is_not_optimal_is_left_unproved():
    (failure,) = verify(claiming(solve([[1, 0], [2, 0], [3, 1], [3, -1]]), 0, [1])).failures
    assert (failure.point, failure.refuted) == (0, False)


def test_wrong_components_are_refuted():
    claim = claiming(solve(FAN), 2, [1, 3])
    assert verify(claim)
    claim.labels[4] = 1
    assert [failure.point for failure in verify(claim).failures] == [4]


@quick
@given(SEEDS, st.integers(2, 7), st.integers(1, 3))
def test_no_neighbours_but_the_true_ones_are_ever_proved(random, n, d):
    points = small_integers(random, n, d)
    solution, true = solve(points), set(exact_neighbours(points, 0))
    for _ in range(6):
        claimed = true ^ set(random.choice(2 * n, random.integers(1, 4)).tolist())
        if len({entry % n for entry in claimed}) == len(claimed):
            for status in ("ok", "tie") if claimed else ("origin", "unreachable"):
                assert [f.point for f in verify(claiming(solution, 0, claimed, status)).failures] == [0]


def test_typed_decimals_are_taken_as_typed():
    solution = solve([[0.1, 0.7, 0.8], [0.2, 0.1, 0.3], [0.3, 0.8, 1.1]])
    assert verify(solution).values == "decimal"
    assert verify(solution).proved
    assert len(verify(solution, values="binary").failures) == 3


def test_computed_floats_are_taken_as_they_are():
    points = np.random.default_rng(0).normal(size=(6, 3))
    solution = solve(np.vstack([points, 64 * points]))
    assert verify(solution).values == "binary"
    assert verify(solution).proved
    assert not verify(solution, values="decimal").proved


def test_a_tie_that_holds_only_up_to_rounding_is_not_proved():
    solution = solve(counterexample(9, disconnected_range(9)[1]))
    unproved = [failure.point for failure in verify(solution).failures]
    assert unproved == np.flatnonzero(solution.status == "tie").tolist() != []


@pytest.mark.parametrize("step", [-1, 0, 1])
def test_one_unit_in_the_last_place_decides(step):
    points = np.array([[0.1, 0.5], [1, 1], [-1, 1], [0.5, np.nextafter(1, 1 + step)]])
    failures = verify(claiming(solve(points), 0, [1, 2]), values="binary").failures
    assert (0 in [failure.point for failure in failures]) == (step >= 0)


@quick
@given(SEEDS, st.integers(1, 6))
def test_the_filter_keeps_a_point_that_lies_exactly_on_the_plane(random, d):
    points = ExactPoints(
        random.normal(size=(d + 3, d)) * 10.0 ** random.integers(-9, 1, d), "binary", lambda: None
    )
    basis = Basis(points.signed[:d].tolist())
    assert set(range(d)) <= set(points.reaching(basis.normal([0] * d, 1), basis.denominator).tolist())


@quick
@given(SEEDS, st.integers(1, 3), st.integers(-17, -11), st.sampled_from([1, 1e-7]))
def test_floating_point_settles_only_true_supports(random, d, exponent, thinness):
    n = d + 3
    exact = small_integers(random, n, d)
    stretch = np.linalg.qr(random.normal(size=(d, d)))[0] * np.geomspace(1, thinness, d)
    points = (exact + 10.0**exponent * random.normal(size=(n, d))) @ stretch.T
    true = exact_neighbours(points, 0)
    for members in combinations(range(n), d):
        for signs in product((0, n), repeat=d):
            support = np.add(members, signs)
            if clearly_unique(points, Rows.packed(support, d * (np.arange(n) == 0)), lambda _: None)[0]:
                assert sorted(support) == true


@pytest.mark.parametrize(("n", "d"), [(3000, 2), (3000, 3), (150, 50)])
def test_floating_point_settles_general_position_and_no_swapped_neighbour(n, d):
    solution = solve(on_sphere(np.random.default_rng(0).normal(size=(n, d))))
    rows = neighbour_rows(solution)
    assert clearly_unique(solution.points, rows, lambda _: None).mean() > 0.99
    # A neighbour's neighbour is the most plausible mistake.
    supports = rows.values.reshape(n, d)
    wrong = supports.copy()
    wrong[:, 0] = (supports[supports[:, 0] % n, -1] + supports[:, 0] // n * n) % (2 * n)
    settled = clearly_unique(solution.points, Rows(wrong.ravel(), rows.offsets), lambda _: None)
    assert not settled[wrong[:, 0] != supports[:, 0]].any()


@quick
@given(SEEDS, st.integers(1, 7), st.integers(1, 6))
def test_elimination_is_exact(random, n, d):
    vectors = small_integers(random, n, d).astype(int)
    basis = Basis(vectors.tolist())
    chosen = vectors[basis.chosen].astype(object)
    assert len(chosen) == np.linalg.matrix_rank(vectors)
    for vector in vectors.tolist():
        assert ([Fraction(w, basis.denominator) for w in basis.weights(vector)] @ chosen).tolist() == vector
    assert (chosen @ basis.normal(random.integers(-9, 9, d).tolist(), 7) == 7 * basis.denominator).all()


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="Solution"):
        verify(FAN)
    with pytest.raises(ValueError, match="decimal"):
        verify(solve(FAN), values="octal")
