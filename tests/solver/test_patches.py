"""The balls around patches hold what they claim to, since proofs of optimality rest on them."""

import numpy as np
import pytest
from conescope import solve, verify
from conescope.geometry.patches import Patches
from hypothesis import given
from hypothesis import strategies as st
from point_sets import RANDOM, assert_certified, graph_of, on_sphere, quick


def uneven_directions(random, n, d, kind):
    points = random.normal(size=(n, d))
    centres = random.normal(size=(7, d))[random.integers(7, size=n)]
    choices = [points, points * np.geomspace(1, 8, d), centres + 0.02 * points, (2 * points).round() + 0.5]
    return on_sphere(choices[kind])


@quick(40)
@given(RANDOM, st.integers(2, 3000), st.integers(2, 4), st.integers(0, 3))
def test_a_listed_cap_has_no_vector_outside_the_list(random, n, d, kind):
    directions = uneven_directions(random, n, d, kind)
    patches, some = Patches(directions.T.copy()), random.integers(n, size=300)
    spacing = n ** (-1 / (d - 1))
    axes = on_sphere(directions[some] + spacing * random.normal(size=(300, d)))
    cosines = np.cos(np.minimum(spacing * 10 ** random.uniform(-1, 1.7, 300), 1.5))
    while patches:
        claimed = patches.list_caps(some, axes, cosines)
        missing = np.abs(axes @ directions.T) >= cosines[:, None]
        np.put_along_axis(missing, patches.lists[patches.homes[some]] % n, False, axis=1)
        assert not missing[claimed].any()
        assert kind or claimed.any()
        patches = patches.wider


@quick(12)
@given(RANDOM, st.integers(520, 1500), st.integers(2, 4), st.integers(0, 2))
def test_unevenly_spread_unit_vectors_have_the_graph_of_their_stretched_image(random, n, d, kind):
    points = uneven_directions(random, n, d, kind if d > 2 else 0)
    points[:20] = -points[20:40]
    solution = solve(points)
    assert_certified(solution, within=1e-8)
    assert graph_of(solution) == graph_of(solve(points * np.linspace(1, 1.3, d)))


@pytest.mark.parametrize("dimension", [3, 4])
def test_more_unit_vectors_than_one_batch_holds_are_proved(dimension):
    points = on_sphere(np.random.default_rng(0).normal(size=(2**18 // dimension**2 + 500, dimension)))
    assert verify(solve(points)).proved
