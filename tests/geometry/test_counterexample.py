import json
import math
from pathlib import Path

import numpy as np
import oracle
import pytest
from conescope import counterexample, disconnected_range, solve
from conescope.geometry.counterexample import MAX_POINTS, counterexample_size, paper_range, ring_labels
from hypothesis import given, settings
from hypothesis import strategies as st

CASES = json.loads((Path(__file__).parents[1] / "cases" / "graphs.json").read_text())


@pytest.mark.parametrize(("m", "delta"), [(5, 0.35), (4, 0.3)])
def test_the_points_and_graph_are_those_of_the_recorded_cases(m, delta):
    (case,) = (case for case in CASES if f"m={m}, delta={delta}" in case["name"])
    solution = solve(counterexample(m, delta))
    np.testing.assert_allclose(solution.points, case["points"], atol=1e-15)
    assert [solution.neighbours(i).tolist() for i in range(8 * m)] == case["neighbours"]


@pytest.mark.parametrize(
    ("m", "d"), [*((m, 4) for m in range(5, 17)), (5, 5), (6, 5), (7, 5), (5, 6), (6, 6)]
)
def test_the_graph_splits_exactly_between_the_ends(m, d):
    low, high = disconnected_range(m)
    deltas = (low - 1e-4, low + 1e-4, high - 1e-4, high + 1e-4)
    assert [solve(counterexample(m, delta, d)).n_components for delta in deltas] == [1, 2, 2, 1]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(5, 40), st.floats(0.001, 0.999))
def test_inside_the_interval_every_point_has_the_papers_four_neighbours(m, share):
    delta = np.interp(share, (0, 1), disconnected_range(m))
    points = counterexample(m, delta)
    solution, signed = solve(points), np.vstack([points, -points])
    assert solution.labels.tolist() == ring_labels(m).tolist()
    for i, ring in enumerate(ring_labels(m)):
        x, y, s, t = np.roll(points[i], 2 * ring)
        turned = [complex(x, y) * np.exp(1j * side * np.pi / m) for side in (1, -1)]
        expected = np.roll(
            [*([z.real, z.imag, s, t] for z in turned), [x, y, -s, t], [x, y, s, -t]], 2 * ring, 1
        )
        distances = np.linalg.norm(expected[:, None] - signed, axis=2)
        assert distances.min(axis=1).max() < 1e-12
        assert solution.signed_neighbours(i).tolist() == sorted(distances.argmin(axis=1))


@pytest.mark.parametrize("m", [5, 8])
@pytest.mark.parametrize("end", [0, 1])
def test_exactly_at_an_end_ties_join_the_rings(m, end):
    solution = solve(counterexample(m, disconnected_range(m)[end]))
    oracle.assert_matches(solution)
    assert "tie" in solution.status
    assert solution.n_components == 1


@pytest.mark.parametrize("delta", [0.1, math.sqrt(2) / 4, 0.6])
def test_four_steps_are_too_few(delta):
    solution = solve(counterexample(4, delta))
    oracle.assert_matches(solution)
    assert solution.n_components == 1


def test_the_intervals_have_their_known_ends():
    assert disconnected_range(9) == pytest.approx((0.045383, 0.664425), abs=1e-6)
    assert paper_range(9) == pytest.approx((0.045582, 0.661525), abs=1e-6)
    assert [interval(m) for m in range(1, 5) for interval in (disconnected_range, paper_range)] == [None] * 8


def test_the_papers_interval_is_sharp_only_when_four_divides_m():
    for m in range(5, 60):
        (low, high), (inner_low, inner_high) = disconnected_range(m), paper_range(m)
        if m % 4:
            assert low < inner_low < inner_high < high - 1e-6
        else:
            assert (low, high) == pytest.approx((inner_low, inner_high), rel=1e-14)


@pytest.mark.parametrize(("m", "d"), [(1, 4), (4, 5), (np.uint8(200), np.int8(7))])
def test_the_points_are_distinct_and_equally_long_with_no_opposite_pair(m, d):
    points = counterexample(m, 0.25, d)
    assert points.shape == (counterexample_size(m, d), d) == (int(m) * 2 ** (int(d) - 1), d)
    assert len(np.unique(np.vstack([points, -points]).round(9), axis=0)) == 2 * len(points)
    np.testing.assert_allclose((points**2).sum(axis=1), 1 + (int(d) - 2) / 16)


BAD = [True, None, "9", float("nan"), float("inf"), -1, 10**5000, 1j, [5]]


@pytest.mark.parametrize("bad", [*BAD, 0, 5.5, 9.0], ids=lambda value: type(value).__name__)
def test_a_bad_m_or_d_is_named(bad):
    for call in (
        disconnected_range,
        paper_range,
        ring_labels,
        counterexample_size,
        lambda m: counterexample(m, 0.3),
    ):
        with pytest.raises(ValueError, match="m must be a whole number"):
            call(bad)
    with pytest.raises(ValueError, match="d must be a whole number"):
        counterexample(9, 0.3, bad)


@pytest.mark.parametrize("bad", [*BAD, 1e300], ids=lambda value: type(value).__name__)
def test_a_bad_delta_is_named(bad):
    with pytest.raises(ValueError, match="δ must be a number"):
        counterexample(9, bad)


def test_too_many_points_are_counted_but_not_built():
    assert counterexample_size(1000, 12) == 2_048_000
    with pytest.raises(ValueError, match=f"2,048,000 points, past the limit of {MAX_POINTS:,}"):
        counterexample(1000, 0.3, 12)
