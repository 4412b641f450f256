"""Any chain of edits ends where a fresh solve does."""

import gc
import weakref

import numpy as np
import oracle
import pytest
from conescope import counterexample
from conescope.solver.components import component_labels, still_joined
from conescope.solver.solution import solve
from hypothesis import given
from hypothesis import strategies as st
from point_sets import RANDOM, assert_certified, graph_of, on_sphere, quick, small_integers, subspaces


def assert_fresh(solution):
    fresh = solve(solution.points)
    assert graph_of(solution) == graph_of(fresh)
    assert solution.tolerance == fresh.tolerance


def awkward_position(random, points):
    a, b = points[random.integers(len(points), size=2)]
    anywhere = random.normal(size=len(a))
    choices = [0 * a, a, -a, (a + b) / 2, a * anywhere[0], anywhere, anywhere.round(), 1e5 * anywhere]
    return choices[random.integers(len(choices))]


@quick(60)
@given(RANDOM, st.integers(1, 25), st.integers(1, 4), st.integers(0, 4))
def test_awkward_edits(random, n, d, kind):
    points = [
        small_integers(random, n, d),
        random.normal(size=(n, d)),
        random.normal(size=(n, d)).round(6),
        subspaces(random, d + 1, [1, d], each=n),
        subspaces(random, d + 2, [1, d], each=n).astype(np.float32),
    ][kind]
    solution = solve(points)
    for edit in random.integers(4, size=6):
        i, position = random.integers(len(solution.points)), awkward_position(random, solution.points)
        if edit == 0:
            solution = solution.added(position)
        elif edit == 1 and len(solution.points) > 1:
            solution = solution.removed(i)
        else:
            solution = solution.moved(i, position)
        assert_fresh(solution)


@quick(20)
@given(RANDOM, st.integers(20, 150), st.integers(1, 5), st.booleans())
def test_smooth_drags_with_the_odd_snap(random, n, d, spherical):
    points = random.normal(size=(n, d))
    solution = solve(on_sphere(points) if spherical else points)
    for step in range(12):
        position = solution.points[0] + 0.15 * random.normal(size=d)
        solution = solution.moved(0, awkward_position(random, points) if step % 6 == 5 else position)
        assert_fresh(solution)
        assert_certified(solution, within=1e-8)


def test_a_drag_splits_and_joins_components():
    rings = counterexample(9, 0.35) + 1e-4 * np.random.default_rng(0).normal(size=(72, 4))
    solution, counts = solve(rings), []
    for share in (1.0, 0.9, 0.7, 0.5, 0.3, 0.5, 0.7, 0.9, 1.0):
        solution = solution.moved(0, share * rings[0] + (1 - share) * rings[36])
        assert_fresh(solution)
        counts.append(solution.n_components)
    assert counts[0] == counts[-1] == 2
    assert 1 in counts


def test_a_jumping_inner_point_bridges_the_rings_or_does_not():
    random = np.random.default_rng(0)
    rings = counterexample(9, 0.35) + 1e-4 * random.normal(size=(72, 4))
    solution, counts = solve(np.vstack([rings, 0.5 * (rings[0] + rings[5]) + 1e-3])), set()
    for position in random.normal(size=(40, 4)) * 0.2:
        solution = solution.moved(72, position)
        assert_fresh(solution)
        counts.add(solution.n_components)
    assert counts == {1, 2}


def test_a_drag_through_the_origin_other_points_and_the_span():
    solution = solve([[1, 0, 0], [0, 1, 0], [1, 1, 0], [2, -1, 0], [0.5, 0.2, 0]])
    path = {(0, 0, 0): "origin", (1, 1, 0): "ok", (1, 1, 1e-3): "unreachable", (0.3, 0.1, 0): "ok"}
    for position, status in path.items():
        solution = solution.moved(4, position)
        assert solution.status[4] == status
        oracle.assert_matches(solution)


def test_the_users_of_a_very_long_point_notice_when_it_leaves():
    random = np.random.default_rng(0)
    points = random.normal(size=(12, 3)) * 10.0 ** np.r_[14, np.zeros(11)][:, None]
    assert_fresh(solve(points).moved(0, [0.5, 0.25, 1]))
    assert_fresh(solve(points).removed(0))


@pytest.mark.parametrize("spherical", [False, True])
def test_edits_to_the_outermost_of_many_points(spherical):
    points = np.random.default_rng(0).normal(size=(3000, 3))
    solution = solve(on_sphere(points) if spherical else points)
    outer = np.bincount(solution.edges[1] % 3000).argsort()[-3:]
    for edit in (
        lambda s: s.moved(outer[0], s.points[outer[0]] + 0.01),
        lambda s: s.moved(outer[1], -1.4 * s.points[0]),
        lambda s: s.moved(outer, 1.3 * s.points[outer]),
        lambda s: s.removed(outer),
        lambda s: s.added(2 * s.points[:40]),
    ):
        solution = edit(solution)
        assert_fresh(solution)


def test_edits_of_no_points_change_nothing():
    solution = solve(np.random.default_rng(0).normal(size=(9, 3)))
    nowhere = np.empty((0, 3))
    assert graph_of(solution.moved([], nowhere).added(nowhere).removed([])) == graph_of(solution)


@pytest.mark.parametrize("edit", [lambda s: s.moved(0, [1.1, 0.3, 0.2]), lambda s: s.removed(0)])
def test_an_edit_neither_changes_nor_keeps_the_old_solution(edit):
    old = solve(np.random.default_rng(0).normal(size=(60, 3)))
    before, points, reference = graph_of(old), old.points.copy(), weakref.ref(old)
    new = edit(old)
    assert graph_of(old) == before != graph_of(new)
    assert np.array_equal(old.points, points)
    del old
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("shape", [np.asarray, on_sphere])
def test_moves_into_and_out_of_ties_among_very_many_points(shape, dimension, monkeypatch):
    random = np.random.default_rng(dimension)
    points = shape(random.normal(size=(10_000, dimension)))
    points[:5] = points[5:10]
    solution = solve(points)
    for i, position in enumerate([points[20], -points[20], 0.9 * points[30], points[9] + 1e-3, points[9]]):
        with monkeypatch.context() as patch:
            patch.delattr("conescope.solver.solution.build_frame")  # none needs the frame of all the points
            solution = solution.moved(i, position)
        assert_fresh(solution)
        np.testing.assert_allclose(solution.coefficients @ solution.points, solution.points, atol=1e-9)
    assert_fresh(solution.moved(0, 3 * points[40]).moved(0, 0 * points[0]).removed(1))


@quick(300)
@given(RANDOM, st.integers(4, 30), st.integers(1, 3))
def test_labels_are_kept_only_where_they_still_hold(random, n, degree):
    def row(node):
        return sorted({(node + int(step)) % n for step in random.choice([-2, -1, 1, 2], degree)})

    def labels(rows):
        return component_labels(n, np.repeat(np.arange(n), list(map(len, rows))), np.concatenate(rows))

    old = [row(node) for node in range(n)]
    changed = [node for node in range(n) if node == 0 or 0 in old[node] or random.random() < 0.1]
    new = [row(node) if node in changed else old[node] for node in range(n)]
    lookups = (lambda nodes, rows=rows: [rows[node] for node in nodes] for rows in (old, new))
    if still_joined(labels(old), 0, changed, *lookups):
        np.testing.assert_array_equal(labels(old), labels(new))
