import dataclasses
import itertools

import numpy as np
import pytest
from cone_helpers import ICOSAHEDRON, Doctored, random_points
from conescope import AssumptionFails, cones_overlap, free_region, verify
from conescope.geometry.arrays import unit
from conescope.solver import checks
from conescope.solver.checks import run_checks
from conescope.solver.regions import compare_pair, residual_holes
from conescope.solver.solution import solve
from conescope.solver.theorem5 import take_census
from hypothesis import given, settings
from hypothesis import strategies as st

CIRCLE = "The arcs cover the circle"
LEMMAS = ["Lemma 6", "Lemma 7", "Lemma 8"]


def by_title(s):
    return {check.title: check for check in run_checks(s)}


def with_verdict(s, verdict):
    return [check.title for check in run_checks(s) if check.verdict == verdict]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(["unit", "shell", "gaussian", "wide"]),
    st.integers(2, 5),
    st.integers(6, 200),
    st.integers(0, 10**6),
)
def test_every_claim_holds_for_generic_points(kind, d, n, seed):
    claims = {2: [CIRCLE, "Theorem 9"], 3: [*LEMMAS, "Theorem 9"]}.get(d, [])
    s = solve(random_points(kind, n, seed, d))
    assert with_verdict(s, "holds") == ["Assumption 1", "Assumption 2", "Theorem 5", *claims]
    assert not with_verdict(s, "fails")


@pytest.mark.parametrize("stale", [False, True], ids=["true", "doctored"])
@pytest.mark.parametrize(("kind", "d"), [("gaussian", 2), ("unit", 3), ("wide", 3), ("gaussian", 5)])
def test_the_census_equals_comparing_every_pair(kind, d, stale):
    s = solve(random_points(kind, 9, seed=1, d=d))
    if stale:
        s = Doctored(s, points=random_points(kind, 9, seed=2, d=d))
    verdicts = [compare_pair(s, i, j) for i, j in itertools.combinations(range(18), 2)]
    census = take_census(s, np.arange(9), lambda _: None)
    assert census.pairs == len(verdicts)
    assert census.neighbours == sum(verdict.neighbours for verdict in verdicts)
    assert census.same_cone == sum(verdict.outcome == "same-cone" for verdict in verdicts)
    assert census.contradictions == sum(verdict.outcome == "disagree" for verdict in verdicts)
    assert (census.contradictions > 0) == stale


def test_same_cone_pairs_are_counted():
    check = by_title(solve([[2, 0.1], [0.1, 2], [0.5, 0.3], [0.3, 0.6]]))["Theorem 5"]
    assert check.verdict == "holds"
    assert "for 2 with the same cone" in check.detail


def test_offenders_are_listed_and_the_claims_stand_aside():
    points = random_points("unit", 12, seed=0)
    found = by_title(solve(np.vstack([points, np.zeros(3), 0.1 * points[0]])))
    assert (found["Assumption 1"].verdict, found["Assumption 1"].points.tolist()) == ("fails", [12, 13])
    assert "x₁₃: at the origin" in found["Assumption 1"].detail
    assert "2 points left out" in found["Theorem 5"].detail
    assert {found[title].verdict for title in [*LEMMAS, "Theorem 9"]} == {"does not apply"}
    assert with_verdict(solve(ICOSAHEDRON), "fails") == ["Assumption 2"]


@pytest.mark.parametrize("points", [[[0.0, 0.0]], [[1.0]], np.eye(3), [[1.0], [2.0], [3.0]]])
def test_the_smallest_inputs_contradict_no_claim(points):
    assert len(run_checks(solve(points))) == 8
    assert set(with_verdict(solve(points), "fails")) <= {"Assumption 1"}


def test_a_plane_in_space_is_checked_as_2d():
    s = solve(random_points("unit", 9, seed=0, d=2) @ random_points("gaussian", 2, seed=1))
    assert with_verdict(s, "does not apply") == LEMMAS


def test_theorem_5_and_the_circle_can_fail():
    s = solve(random_points("unit", 8, seed=0, d=2))
    # Every arc is made the same as the first.
    found = by_title(Doctored(s, edges=(s.edges[0], np.tile(s.edges[1][:2], 8))))
    assert found[CIRCLE].verdict == "fails"
    stale = by_title(Doctored(s, points=random_points("unit", 8, seed=1, d=2)))["Theorem 5"]
    assert stale.verdict == "fails"
    assert len(stale.points)


def test_theorem_9_can_fail():
    s = solve(random_points("unit", 6, seed=0))
    check = by_title(Doctored(s, n_components=2, labels=np.array([0, 0, 1, 0, 1, 0])))["Theorem 9"]
    assert (check.verdict, check.points.tolist()) == ("fails", [2, 4])


@pytest.mark.parametrize(
    ("name", "value", "failing"),
    [
        ("areas", 1.0, ["Lemma 6"]),
        ("angles", 3.2, ["Lemma 6", "Lemma 7"]),
        ("areas", 7.0, ["Lemma 6", "Lemma 8"]),
    ],
)
def test_the_lemmas_can_fail(monkeypatch, name, value, failing):
    s = solve(random_points("unit", 20, seed=0))
    holes = residual_holes(s)
    doctored = dataclasses.replace(holes, **{name: np.append(value, getattr(holes, name)[1:])})
    monkeypatch.setattr(checks, "residual_holes", lambda *_, **__: doctored)
    assert with_verdict(s, "fails") == failing


def test_the_lemmas_give_the_largest_angle_and_area():
    s = solve(random_points("unit", 20, seed=0))
    holes, found = residual_holes(s), by_title(s)
    assert f"{np.degrees(holes.angles.max()):.1f}°" in found["Lemma 7"].detail
    assert f"{holes.areas.max():.4g}" in found["Lemma 8"].detail


@pytest.mark.parametrize("d", [2, 3, 4, 7])
def test_thousands_of_cones_on_an_ellipsoid_agree_with_their_edges(d):
    points = unit(np.random.default_rng(0).normal(size=(2500, d))) * np.linspace(1, 3, d)
    assert by_title(solve(points))["Theorem 5"].verdict == "holds"


@pytest.mark.parametrize("form", [{"noise": 5}, {"outliers": 2}, {"affine": True}])
def test_the_geometry_is_refused_for_other_forms(form):
    s = solve(np.random.default_rng(0).normal(size=(12, 3)), **form)
    assert [(check.title, check.verdict) for check in run_checks(s)] == [
        (title, "does not apply") for title in by_title(solve(s.points))
    ]
    assert compare_pair(s, 0, 1).outcome == "not-applicable"
    for refused in (residual_holes, verify, lambda s: cones_overlap(s, 0, 1), lambda s: free_region(s, 0, 1)):
        with pytest.raises(AssumptionFails, match="plain problem"):
            refused(s)


def test_progress_rises_and_can_cancel():
    s, fractions = solve(random_points("unit", 1000, seed=0)), []
    run_checks(s, fractions.append)
    assert len(fractions) > 5
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)

    def cancel(fraction):
        if fraction > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        run_checks(s, cancel)
