from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import oracle
import pytest
from conescope import counterexample, disconnected_range, phase_diagram, random_robustness, robustness, solve

RINGS = counterexample(9, 0.35)


def test_the_phase_diagram_agrees_with_the_sharp_interval():
    ms, deltas = [12, 4, 6], np.linspace(0.02, 0.8, 27)
    fractions = []
    diagram = phase_diagram(ms, deltas, progress=fractions.append)
    assert (diagram.ms.tolist(), diagram.deltas.tolist(), diagram.d) == (ms, deltas.tolist(), 4)
    for m, row in zip(ms, diagram.components, strict=True):
        low, high = disconnected_range(m) or (0, 0)
        assert row.tolist() == (1 + ((low < deltas) & (deltas < high))).tolist()
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)


def test_the_phase_diagram_is_measured_where_the_interval_says_nothing():
    assert (
        phase_diagram([2], [0], 5).components[0, 0] == oracle.graph(counterexample(2, 0, 5)).n_components > 2
    )


def test_small_jitter_keeps_the_rings_apart_and_large_jitter_joins_them():
    assert robustness(RINGS, [0, 0.002, 0.02], 10).disconnected_share.tolist() == [1, 1, 0]


def test_a_trial_can_be_had_again():
    result = robustness(RINGS, [0.0065, 0.006], 12, seed=3)
    assert set(result.components.ravel()) == {1, 2}
    for cell, components in np.ndenumerate(result.components):
        assert solve(result.trial_points(*cell)).n_components == components
    assert (result.trial_points(1, 5) - RINGS).std() == pytest.approx(0.006, rel=0.15)
    assert not np.array_equal(result.trial_points(0, 0), robustness(RINGS, [0.0065], 1, 4).trial_points(0, 0))
    with pytest.raises(ValueError, match="trial must be"):
        result.trial_points(0, 12)


def test_random_trials_are_fresh_unit_vectors():
    result = random_robustness(7, 3, [0], 5)
    sets = np.array([result.trial_points(0, trial) for trial in range(5)])
    assert len(np.unique(sets.reshape(35, 3), axis=0)) == 35
    np.testing.assert_allclose(np.linalg.norm(sets, axis=2), 1)
    assert result.components[0].tolist() == [oracle.graph(points).n_components for points in sets]


def test_an_executor_changes_nothing():
    alone = robustness(RINGS, [0.006, 0.007], 30)
    with ThreadPoolExecutor(3) as executor:
        assert np.array_equal(
            robustness(RINGS, [0.006, 0.007], 30, executor=executor).components, alone.components
        )


class Stalled(Executor):
    def __init__(self):
        self.futures = []

    def submit(self, *_):
        self.futures.append(Future())
        return self.futures[-1]


@pytest.mark.parametrize("executor", [None, Stalled()])
def test_an_exception_from_progress_cancels_even_while_nothing_finishes(executor):
    allowed = [None]
    with pytest.raises(IndexError, match="empty list"):
        phase_diagram(executor=executor, progress=lambda _: allowed.pop())
    if executor:
        assert {future.cancelled() for future in executor.futures} == {True}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: phase_diagram([], [0.3]), "At least one value of m"),
        (lambda: phase_diagram(9, [0.3]), "must be a list"),
        (lambda: phase_diagram([5, 5.5], [0.3]), "m must be"),
        (lambda: phase_diagram([5], [0.3, -1]), "δ must be"),
        (lambda: phase_diagram([5, 900], [0.3], 9), "past the limit"),
        (lambda: phase_diagram([5], range(10**15)), "past the limit"),
        (lambda: robustness(RINGS, [np.nan]), "jitter must be"),
        (lambda: robustness(RINGS, [0.1], 0), "trials must be"),
        (lambda: robustness(RINGS, [0.1, 0.2], 10**6), "past the limit"),
        (lambda: robustness(RINGS, seed=-1), "seed must be"),
        (lambda: robustness([[np.nan]]), "NaN"),
        (lambda: random_robustness(10**9, 3), "number of points"),
        (lambda: random_robustness(10, 0), "dimension"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
