"""The paper's assumptions, lemmas and theorems, checked on one set of points."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..geometry.arrays import Floats, Indices
from ..geometry.counting import counted
from ..geometry.holes import Holes
from ..geometry.progress import Progress, unwatched
from .assumptions import AssumptionFails, failing_assumptions, point_names, unless_plain
from .cones import signed_points
from .regions import residual_holes
from .solution import Solution
from .theorem5 import take_census

_CIRCLE = "The arcs cover the circle"
_TITLES = ("Assumption 1", "Assumption 2", "Theorem 5", _CIRCLE, "Lemma 6", "Lemma 7", "Lemma 8", "Theorem 9")
_ANGLE_NOISE = 1e-12
_GAUSS_BONNET_NOISE = 1e-7

Verdict = Literal["holds", "fails", "does not apply"]


def _nobody() -> Indices:
    return np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Check:
    title: str
    verdict: Verdict
    detail: str  # a sentence with the live numbers, or why the claim does not apply
    points: Indices = field(default_factory=_nobody)  # the offenders


def run_checks(s: Solution, progress: Progress | None = None) -> list[Check]:
    """Always the same eight checks, in the paper's order.

    `progress` is called often with the fraction done, and an exception that it raises cancels the run.
    """
    report = progress or unwatched
    if reason := unless_plain(s, "The paper's claims are about"):
        return [Check(title, "does not apply", reason) for title in _TITLES]
    report(0.0)
    checks = [_assumption1(s), _assumption2(s), _theorem5(s, lambda done: report(done / 2)), _circle(s)]
    checks += [*_lemmas(s, lambda done: report((1 + done) / 2)), _theorem9(s)]
    report(1.0)
    return checks


def _verdict(holds: object) -> Verdict:
    return "holds" if holds else "fails"


def _unassumed(s: Solution, title: str, remark: str = "") -> Check | None:
    """The check of a claim that needs both assumptions, if one of them fails."""
    (offenders,) = (s.fails_assumption1 | s.fails_assumption2).nonzero()
    if not offenders.size:
        return None
    return Check(title, "does not apply", f"{failing_assumptions(s, offenders)}. {remark}".strip(), offenders)


def _assumption1(s: Solution) -> Check:
    n, dimension = s.points.shape
    (offenders,) = s.fails_assumption1.nonzero()
    span = "" if s.rank == dimension else f", within the {s.rank}D subspace that the points span"
    causes = {
        "at the origin": s.status[offenders] == "origin",
        "outside the span of the others": s.status[offenders] == "unreachable",
        "the ray leaves the others' hull through a face smaller than a facet": s.degrees[offenders] > 0,
    }
    failures = [f"{point_names(offenders[m], n)}: {cause}." for cause, m in causes.items() if m.any()]
    detail = " ".join(failures) or f"Every ray leaves the others' hull through the inside of a facet{span}."
    return Check("Assumption 1", _verdict(not failures), detail, offenders)


def _assumption2(s: Solution) -> Check:
    (offenders,) = s.fails_assumption2.nonzero()
    detail = "No point has more than one optimal representation."
    if offenders.size:
        detail = (
            f"{point_names(offenders, len(s.points))}: the face that the ray meets holds more points than it "
            "needs, so several representations are optimal."
        )
    return Check("Assumption 2", _verdict(not offenders.size), detail, offenders)


def _theorem5(s: Solution, progress: Progress) -> Check:
    title, n = "Theorem 5", len(s.points)
    (passing,) = (~(s.fails_assumption1 | s.fails_assumption2)).nonzero()
    if not passing.size:
        return Check(title, "does not apply", "No point passes both assumptions.", np.arange(n))
    census = take_census(s, passing, progress)
    among = f"{counted(census.pairs, 'pair')} in X±"
    if len(passing) < n:
        among += f" that pass both assumptions ({counted(n - len(passing), 'point')} left out)"
    if census.contradictions:
        detail = f"Of the {among}, {census.contradictions:,} overlap without an edge or the other way round."
        return Check(title, "fails", detail, census.offenders)
    detail = f"Of the {among}, the cones overlap for the {census.neighbours:,} that are neighbours"
    if census.same_cone:
        detail += f", for {census.same_cone:,} with the same cone (the exception that the paper overlooks)"
    return Check(title, "holds", f"{detail}, and for no others.")


def _circle(s: Solution) -> Check:
    title = _CIRCLE
    if s.rank != 2:
        return Check(title, "does not apply", f"This is a claim about 2D, and the points span {s.rank}D.")
    if unassumed := _unassumed(s, title):
        return unassumed
    ends = signed_points(s, s.edges[1]) @ s.span.T
    angles = np.arctan2(ends[:, 1], ends[:, 0]).reshape(-1, 2)
    turns = (angles[:, 1] - angles[:, 0] + np.pi) % (2 * np.pi) - np.pi
    # Opposite arcs come in pairs, so half the circle tells all.
    starts = np.where(turns > 0, angles[:, 0], angles[:, 1]) % np.pi
    order = starts.argsort()
    stops = (starts + np.abs(turns))[order]
    reached = np.maximum.accumulate(np.concatenate([[stops.max() - np.pi], stops[:-1]]))
    gaps = starts[order] - reached
    if (open_gaps := gaps > _ANGLE_NOISE).any():
        detail = f"The arcs leave {np.degrees(2 * gaps[open_gaps].sum()):.4g}° of the circle uncovered."
        return Check(title, "fails", detail, np.sort(order[open_gaps]))
    depth = np.abs(turns).sum() / np.pi
    return Check(
        title, "holds", f"The {2 * len(starts):,} arcs leave no gap; on average they lie {depth:.3g} deep."
    )


def _lemmas(s: Solution, progress: Progress) -> list[Check]:
    claims = {"Lemma 6": _discs, "Lemma 7": _angles, "Lemma 8": _areas}
    if s.rank != 3 or s.points.shape[1] != 3:
        reason = f"This is a claim about 3D, and the points span {s.rank}D."
        if s.rank == 3:
            reason = f"Not checked: holes are found for points with 3 coordinates, not {s.points.shape[1]}."
        return [Check(title, "does not apply", reason) for title in claims]
    try:
        holes = residual_holes(s, progress=progress)
    except AssumptionFails as error:
        return [Check(title, "does not apply", str(error), error.points) for title in claims]
    noise = max(_GAUSS_BONNET_NOISE, 1000 * s.tolerance)
    checks = []
    for title, claim in claims.items():
        holds, detail = claim(holes, noise) if holes else (True, "The triangles cover the sphere: no holes.")
        checks.append(_unassumed(s, title, detail) or Check(title, _verdict(holds), detail))
    return checks


def _discs(holes: Holes, noise: float) -> tuple[bool, str]:
    """By Gauss–Bonnet, area and exterior angles add up to 2π for a disc and for no other region."""
    turning: Floats = np.add.reduceat(np.pi - holes.angles, holes.offsets[:-1])
    errors = np.abs(holes.areas + turning - 2 * np.pi)
    if wrong := np.count_nonzero(~(errors <= noise)):
        return (
            False,
            f"For {wrong:,} of {len(holes):,} holes, area and exterior angles miss a disc's sum of 2π.",
        )
    return True, f"All {len(holes):,} holes are discs: area and exterior angles add up to 2π for each."


def _angles(holes: Holes, _: float) -> tuple[bool, str]:
    largest = float(holes.angles.max())
    if largest < np.pi:
        short = np.degrees(np.pi - largest)
        decimals = max(1, int(np.ceil(-np.log10(short))))
        return True, f"The largest angle of a hole is {180 - short:.{decimals}f}°, which is less than 180°."
    return False, f"The largest angle of a hole is {np.degrees(largest):.1f}°, which is not less than 180°."


def _areas(holes: Holes, _: float) -> tuple[bool, str]:
    largest = float(holes.areas.max())
    holds = largest < 2 * np.pi
    return (
        holds,
        f"The largest hole has area {largest:.4g}, {'' if holds else 'not '}less than a hemisphere's 2π.",
    )


def _theorem9(s: Solution) -> Check:
    title = "Theorem 9"
    found = (
        "The graph is connected." if s.n_components == 1 else f"The graph has {s.n_components:,} components."
    )
    if s.rank > 3:
        return Check(
            title, "does not apply", f"The points span {s.rank}D, where the graph can split. {found}"
        )
    if unassumed := _unassumed(s, title, found):
        return unassumed
    if s.n_components == 1:
        return Check(title, "holds", f"Both assumptions hold in {s.rank}D, and the graph is connected.")
    (cut_off,) = (s.labels != np.bincount(s.labels).argmax()).nonzero()
    return Check(
        title, "fails", f"{found} Both assumptions hold in {s.rank}D, so it should have one.", cut_off
    )
