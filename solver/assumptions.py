"""Saying in words why something cannot be worked out for these points."""

import numpy as np

from ..geometry.arrays import Indices
from .solution import Solution

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MOST_NAMED = 6


class AssumptionFails(ValueError):  # noqa: N818
    """The points are too degenerate for what was asked. `points` holds the offenders' indices."""

    def __init__(self, message: str, points: Indices) -> None:
        super().__init__(message)
        self.points = points

    def __reduce__(self) -> tuple[type, tuple[str, Indices]]:
        return AssumptionFails, (str(self), self.points)


def unless_plain(s: Solution, subject: str) -> str:
    """Why the paper's geometry says nothing of this solution; empty if it does. `subject` ends in a verb."""
    if s.form.is_plain:
        return ""
    forms = ["noise"] * (s.form.noise is not None) + ["outlier"] * (s.form.outliers is not None)
    name = " ".join(["affine"] * s.form.affine + forms)
    return f"{subject} the plain problem, and these points are solved in the {name} form."


def require_plain(s: Solution, subject: str) -> None:
    if reason := unless_plain(s, subject):
        raise AssumptionFails(reason, np.empty(0, dtype=np.intp))


def require_dimension(s: Solution, what: str, *allowed: int) -> None:
    if (dimension := s.points.shape[1]) not in allowed:
        wanted = " or ".join(f"{d}D" for d in allowed)
        raise ValueError(f"{what} need points in {wanted}, and these are in {dimension}D.")


def point_name(index: int, n: int) -> str:
    """x₁ for 0, and −x₁ for n."""
    return "−" * int(index >= n) + f"x{index % n + 1}".translate(_SUBSCRIPTS)


def point_names(indices: Indices, n: int) -> str:
    """Such as "x₁, x₂ and x₅"; a long list is cut short."""
    names = [point_name(int(index), n) for index in np.asarray(indices)[:_MOST_NAMED]]
    if len(indices) > _MOST_NAMED:
        names.append(f"{len(indices) - _MOST_NAMED:,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def failing_assumptions(s: Solution, among: Indices) -> str:
    """Such as "Assumption 2 fails for x₁ and x₃"; empty if these points pass both."""
    return ", and ".join(
        f"Assumption {number} fails for {point_names(among[fails[among]], len(s.points))}"
        for number, fails in enumerate((s.fails_assumption1, s.fails_assumption2), 1)
        if fails[among].any()
    )
