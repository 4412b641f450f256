import itertools

import numpy as np
import pytest
from cone_helpers import ICOSAHEDRON, Doctored, generators, grid, overlap_by_lp, random_points
from conescope.geometry.arrays import unit, with_negatives
from conescope.solver.regions import compare_pair, cone_intersection, cone_outlines, cones_overlap
from conescope.solver.solution import solve
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

KINDS = st.sampled_from(["unit", "gaussian", "wide", "integers", "snapped"])
seeds = st.integers(0, 10**6)
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
SAME_CONE = [[2, 0.1], [0.1, 2], [0.5, 0.3], [0.3, 0.6]]


def in_cone(rays, direction):
    return len(rays) > 0 and nnls(unit(rays).T, unit(direction))[1] < 1e-9


def telling_pairs(s, seed):
    """Neighbours, neighbours of neighbours, whose cones often just touch, and pairs at random."""
    rng = np.random.default_rng(seed)
    for i in rng.integers(2 * len(s.points), size=2).tolist():
        j = i
        for _ in range(2):
            j = int(rng.choice(s.signed_neighbours(j))) if s.degrees[j % len(s.points)] else j
            yield i, j
        yield i, int(rng.integers(2 * len(s.points)))


@quick
@given(KINDS, st.integers(2, 6), seeds)
def test_overlap_agrees_with_a_linear_program(kind, d, seed):
    s = solve(random_points(kind, 3 * d, seed, d))
    for i, j in telling_pairs(s, seed):
        assert cones_overlap(s, i, j) == overlap_by_lp(s, i, j)


@pytest.mark.parametrize("kind", ["unit", "gaussian", "wide"])
@pytest.mark.parametrize("d", [2, 3, 5])
def test_corrected_theorem_5_holds_for_every_pair(kind, d):
    s = solve(random_points(kind, 9, seed=d, d=d))
    outcomes = {compare_pair(s, i, j).outcome for i in range(9) for j in range(i + 1, 18)}
    assert outcomes == {"agree"} if kind == "unit" else outcomes <= {"agree", "same-cone"}


def test_the_same_cone_exception_is_explained():
    verdict = compare_pair(solve(SAME_CONE), 2, 3)
    assert (verdict.overlap, verdict.neighbours, verdict.same_cone) == (True, False, True)
    assert verdict.outcome == "same-cone"
    assert "x₃ and x₄" in verdict.explanation
    assert compare_pair(solve(SAME_CONE), 2, 7).explanation.startswith(
        "The cones do not overlap, and neither x₃ nor −x₄"
    )


def test_a_tie_is_outside_the_theorem():
    verdict = compare_pair(solve(ICOSAHEDRON), 0, 1)
    assert verdict.outcome == "not-applicable"
    assert "Assumption 2 fails for x₁ and x₂" in verdict.explanation


def test_the_verdicts_are_independent():
    stale = Doctored(solve(random_points("unit", 8, seed=0)), points=random_points("unit", 8, seed=1))
    assert "disagree" in {compare_pair(stale, 0, j).outcome for j in range(1, 16)}


def test_interior_is_within_the_span():
    embedding = np.array([[0.6, 0, 0.8], [0, 1, 0]])
    flat, tilted = solve(SAME_CONE), solve(SAME_CONE @ embedding)
    for i, j in itertools.combinations(range(8), 2):
        assert cones_overlap(tilted, i, j) == cones_overlap(flat, i, j)
        rays, expected = cone_intersection(tilted, i, j), cone_intersection(flat, i, j) @ embedding
        assert np.allclose(rays, expected) or np.allclose(rays[::-1], expected)


def assert_anticlockwise(rays):
    d = rays.shape[1]
    for k in range(len(rays) if d == 3 else 1):
        assert np.linalg.det(unit(np.roll(rays, -k, axis=0)[:d])) > 1e-12


@quick
@given(KINDS, st.integers(2, 3), seeds)
def test_the_intersection_holds_just_what_both_cones_do(kind, d, seed):
    s, rng = solve(random_points(kind, 8, seed, d)), np.random.default_rng(seed)
    for i, j in telling_pairs(s, seed):
        rays = cone_intersection(s, i, j)
        assert bool(len(rays)) == cones_overlap(s, i, j)
        if len(rays) >= d:
            assert_anticlockwise(rays)
            np.testing.assert_allclose(np.linalg.norm(rays, axis=1), 1)
            assert all(in_cone(generators(s, k), ray) for ray in rays for k in (i, j))
            for direction in rng.dirichlet(np.ones(s.degrees[i % 8]), 10) @ unit(generators(s, i)):
                assert in_cone(rays, direction) == in_cone(generators(s, j), direction)


def assert_outlines_right(s):
    vertices, offsets = cone_outlines(s)
    for i, outline in enumerate(np.split(vertices, offsets[1:-1])):
        rays = with_negatives(s.points)[outline]
        assert set(outline) <= set(s.signed_neighbours(i))
        assert all(in_cone(rays, generator) for generator in generators(s, i))
        assert not any(in_cone(np.delete(rays, k, axis=0), ray) for k, ray in enumerate(rays))
        if len(rays) >= rays.shape[1]:
            assert_anticlockwise(rays)


@quick
@given(KINDS, st.integers(2, 3), st.integers(1, 30), seeds)
def test_outlines_are_the_extreme_rays_in_order(kind, d, n, seed):
    assert_outlines_right(solve(random_points(kind, n, seed, d)))


def test_outlines_of_ties():
    angles = 2 * np.pi * np.arange(23) / 23
    pyramid = np.vstack([[0, 0, 1], np.column_stack([np.cos(angles), np.sin(angles), np.full(23, 0.3)])])
    for points, most in ((grid(2), 4), (grid(3, d=2), 2), (ICOSAHEDRON, 5), (pyramid, 23)):
        s = solve(points)
        assert np.diff(cone_outlines(s)[1]).max() == most
        assert_outlines_right(s)


def test_bad_arguments_are_named():
    s = solve(random_points("unit", 6, 0, d=4))
    with pytest.raises(ValueError, match="12 is out of range"):
        cones_overlap(s, 0, 12)
    with pytest.raises(ValueError, match="two different points"):
        compare_pair(s, 1, 1)
    with pytest.raises(ValueError, match="2D or 3D"):
        cone_intersection(s, 0, 1)
    with pytest.raises(ValueError, match="2D or 3D"):
        cone_outlines(s)


def test_an_overlap_is_found_even_if_nnls_stops_short(monkeypatch):
    s = solve(np.random.default_rng(0).normal(size=(9, 3)))
    pairs = [(i, j) for i in range(9) for j in range(i + 1, 18)]
    expected = [cones_overlap(s, *pair) for pair in pairs]
    assert 0 < sum(expected) < len(pairs)
    monkeypatch.setattr("scipy.optimize.nnls", lambda matrix, *_, **__: (np.zeros(matrix.shape[1]), 0.0))
    assert [cones_overlap(s, *pair) for pair in pairs] == expected
