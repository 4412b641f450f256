"""The noise, outlier and affine forms, against general solvers and their own certificates."""

import pickle

import conescope
import numpy as np
import pytest
from conescope import default_lambda, solve
from conescope.geometry.synthetic import rigid_bodies, subspaces
from conescope.solver import lasso_descent, variants
from conescope.solver.validation import LimitExceeded
from hypothesis import given
from hypothesis import strategies as st
from point_sets import RANDOM, quick, small_integers
from scipy.optimize import linprog, minimize
from scipy.spatial import Delaunay

KINDS = [(None, True), ("noise", False), ("noise", True), ("outliers", False), ("outliers", True)]


def options(kind, affine, weight):
    return {"affine": affine} | ({kind: weight} if kind else {})


def least_cost(points, i, form):
    """The dual optimum, by HiGHS or, under the ball of the noise form, by SLSQP."""
    d = points.shape[1]
    lifted = np.column_stack([points, np.full(len(points), float(form.affine))])
    others = np.delete(lifted, i, axis=0)
    sides = np.vstack([others, -others])
    if form.noise is None:
        box = (-form.outliers, form.outliers) if form.outliers else (None, None)
        best = linprog(-lifted[i], sides, np.ones(len(sides)), bounds=[box] * d + [(None, None)])
        return -best.fun if best.success else np.nan
    best = minimize(
        lambda z: (-lifted[i] @ z, -lifted[i]),
        np.zeros(d + 1),
        jac=True,
        method="SLSQP",
        constraints=[
            {"type": "ineq", "fun": lambda z: 1 - sides @ z, "jac": lambda z: -sides},
            {"type": "ineq", "fun": lambda z: 1 - z[:d] @ z[:d] / form.noise**2},
        ],
        options={"ftol": 1e-11, "maxiter": 500},
    )
    return -best.fun


def assert_feasible(solution):
    form, matrix, solved = solution.form, solution.coefficients, solution.status == "ok"
    left = (solution.points - matrix @ solution.points)[solved]
    assert not matrix.diagonal().any()
    np.testing.assert_allclose(left, solution.residuals[solved], atol=1e-9)
    if form.affine:
        np.testing.assert_allclose(matrix.sum(axis=1)[solved], 1, atol=1e-8)
    if form.weight is None:
        np.testing.assert_allclose(left, 0, atol=1e-8)
    cost = abs(matrix).sum(axis=1)[solved] + (form.weight or 0) * np.linalg.norm(
        left, ord=2 if form.noise else 1, axis=1
    )
    np.testing.assert_allclose(solution.objective_values[solved], cost, rtol=1e-7)


def assert_no_duality_gap(solution):
    """Each dual, shifted and scaled to be feasible, bounds the optimum from below."""
    form, points, duals = solution.form, solution.points, solution.duals
    heights = duals @ points.T
    own = heights.diagonal().copy()
    np.fill_diagonal(heights, np.nan)
    high, low = np.nanmax(heights, axis=1), np.nanmin(heights, axis=1)
    shifts = (1 - high) * form.affine
    excess = np.maximum(np.maximum(high + shifts, -low - shifts), 1)
    if form.weight:
        excess = np.maximum(
            excess, np.linalg.norm(duals, ord=2 if form.noise else np.inf, axis=1) / form.weight
        )
    np.testing.assert_allclose((own + shifts) / excess, solution.objective_values, rtol=2e-6)


@pytest.mark.parametrize(("kind", "affine"), KINDS)
@quick(25)
@given(RANDOM, st.integers(2, 24), st.integers(1, 10), st.sampled_from([0.2, 1, 3, 30]), st.booleans())
def test_every_form_reaches_the_general_solvers_optimum(kind, affine, random, n, d, weight, generic):
    points = random.normal(size=(n, d)) if generic else small_integers(random, n, d)
    solution = solve(points, **options(kind, affine, weight))
    assert_feasible(solution)
    for i in random.permutation(n)[:3]:
        if solution.status[i] != "origin":
            expected = least_cost(points, i, solution.form)
            assert solution.objective_values[i] == pytest.approx(expected, rel=1e-5, nan_ok=True)


@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize("kind", ["noise", "outliers"])
@pytest.mark.parametrize("data", ["noisy", "exact", "corrupted", "tracks", "repeated"])
def test_many_dimensions_are_solved_to_optimality(data, kind, affine):
    points = {
        "noisy": subspaces((3, 4), 70, 25, noise=0.2)[0],
        "exact": subspaces((3, 4), 70, 25)[0],
        "corrupted": subspaces((3, 4), 70, 25, outliers=0.01)[0],
        "tracks": rigid_bodies(2, 25, 36, noise=0.5)[0],
        "repeated": np.tile(subspaces((3, 4), 70, 14, noise=0.2)[0], (2, 1))[:40],
    }[data]
    solution = solve(points, **options(kind, affine, default_lambda(points, kind, affine)))
    assert_feasible(solution)
    assert_no_duality_gap(solution)


@pytest.mark.parametrize("kind", ["noise", "outliers"])
def test_descent_leaves_the_path_nothing_on_noisy_data(kind, monkeypatch):
    left, follow = [], variants.follow_paths
    monkeypatch.setattr(variants, "follow_paths", lambda *given: left.extend(given[1]) or follow(*given))
    points = rigid_bodies(2, 30, 36, noise=0.5)[0]
    solve(points, **options(kind, True, default_lambda(points, kind, True)))
    assert not left


@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize("many_columns", [100, 1000])
def test_pools_of_candidates_and_float32_lose_no_optimum(affine, many_columns, monkeypatch):
    monkeypatch.setattr(lasso_descent, "_MANY_COLUMNS", many_columns)
    monkeypatch.setattr(lasso_descent, "_WORTH_ROUGH", 0)
    assert_no_duality_gap(solve(subspaces((2, 3), 12, 107, noise=0.2)[0], noise=3, affine=affine))


@pytest.mark.parametrize(("kind", "affine"), KINDS)
@pytest.mark.parametrize("shape", ["cloud", "two planes"])
def test_patches_lose_no_optimum(shape, kind, affine, monkeypatch):
    monkeypatch.setattr(variants, "_MANY_TARGETS", 100)
    points = np.random.default_rng(0).normal(size=(1100, 3))
    if shape == "two planes":
        points[:, 2] = np.where(np.arange(1100) < 1097, 0, 5)
    solution = solve(points, **options(kind, affine, 0.6))
    assert_feasible(solution)
    assert_no_duality_gap(solution)


def test_inner_points_of_the_affine_form_use_their_delaunay_simplex():
    points = np.random.default_rng(1).normal(size=(40, 2))
    solution, inner = solve(points, affine=True), 0
    for i in range(40):
        others = np.delete(np.arange(40), i)
        mesh = Delaunay(points[others])
        if (simplex := mesh.find_simplex(points[i])) >= 0:
            assert solution.neighbours(i).tolist() == sorted(others[mesh.simplices[simplex]])
            inner += 1
    assert inner > 25


@pytest.mark.parametrize(("kind", "affine"), KINDS)
@quick(10)
@given(RANDOM, st.integers(3, 40), st.sampled_from([2, 3, 9]))
def test_edits_give_the_graph_of_a_fresh_solve(kind, affine, random, n, d):
    form = options(kind, affine, 1.5)
    solution = solve(random.normal(size=(n, d)), **form)
    for _ in range(3):
        places = random.normal(size=(3, d)) * random.choice([0.3, 1, 4])
        solution = solution.moved([0, 2], places[:2]).added(places[2]).removed(1)
        fresh = solve(solution.points, **form)
        assert (solution.form, solution.status.tolist()) == (fresh.form, fresh.status.tolist())
        np.testing.assert_allclose(solution.coefficients.toarray(), fresh.coefficients.toarray(), atol=1e-6)
        assert solution.labels.tolist() == fresh.labels.tolist()


@pytest.mark.parametrize(("kind", "affine"), KINDS)
def test_a_small_move_solves_few_points_again(kind, affine, monkeypatch):
    points = np.random.default_rng(0).normal(size=(300, 3))
    solution, counts, optima = solve(points, **options(kind, affine, 2)), [], variants._optima
    monkeypatch.setattr(variants, "_optima", lambda *given: counts.append(len(given[1])) or optima(*given))
    inner = np.linalg.norm(points, axis=1).argmin()
    solution.moved(inner, points[inner] + 0.01)
    assert 0 < sum(counts) < 30


@pytest.mark.parametrize("kind", ["noise", "outliers"])
def test_lambda_runs_from_no_neighbours_to_the_exact_graph(kind):
    points = np.random.default_rng(0).normal(size=(30, 3))
    loose, tight = solve(points, **{kind: 1e-3}), solve(points, **{kind: 1e9})
    assert (loose.n_components, set(loose.status)) == (30, {"ok"})
    assert (loose.residuals == points).all()
    assert not loose.fails_assumption1.any()
    np.testing.assert_allclose(tight.coefficients.toarray(), solve(points).coefficients.toarray(), atol=1e-9)


@pytest.mark.parametrize("scale", [1e-150, 1e-6, 1e6, 1e150])
@pytest.mark.parametrize(("kind", "affine"), KINDS[1:])
def test_the_default_lambda_follows_the_scale(kind, affine, scale):
    points = subspaces(noise=0.1, each=10)[0]
    graphs = [
        solve(each, **options(kind, affine, default_lambda(each, kind, affine))).coefficients.toarray()
        for each in (points, points * scale)
    ]
    assert graphs[0].any(axis=1).all()
    np.testing.assert_allclose(*graphs, atol=1e-5)


def test_the_outlier_form_finds_a_gross_error():
    points = subspaces((2, 3), 30, 20)[0]
    points[7, 4] += 3
    residuals = solve(points, outliers=1).residuals
    assert np.argwhere(np.abs(residuals) > 0.5).tolist() == [[7, 4]]
    assert residuals[7, 4] == pytest.approx(3)


@pytest.mark.parametrize("weight", [0, -1, np.nan, np.inf, "1", True])
@pytest.mark.parametrize("kind", ["noise", "outliers"])
def test_a_bad_lambda_is_refused(kind, weight):
    with pytest.raises(ValueError, match=f"λ for {kind} must be a finite number above 0"):
        solve(np.eye(3), **{kind: weight})


def test_other_refusals():
    with pytest.raises(ValueError, match="not for both"):
        solve(np.eye(3), noise=1, outliers=1)
    with pytest.raises(LimitExceeded, match="4,097 dimensions"):
        solve(np.ones((2, 4097)), outliers=1)
    with pytest.raises(ValueError, match=r"exact|plain"):
        conescope.residual_holes(solve(np.random.default_rng(0).normal(size=(9, 3)), noise=5))


def test_a_form_survives_pickling_and_can_be_cancelled():
    points = subspaces(noise=0.1)[0]
    copy = pickle.loads(pickle.dumps(solve(points, noise=3, affine=True)))
    assert copy.removed(0).form.objective.startswith("minimise ‖a‖₁ + 3·‖e‖₂")

    def cancel(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        solve(points, noise=3, progress=cancel)
