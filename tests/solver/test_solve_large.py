"""Sets that are large enough for every shortcut in the search."""

import numpy as np
import oracle
import pytest
from conescope import counterexample, solve, verify
from point_sets import graph_of, on_sphere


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
