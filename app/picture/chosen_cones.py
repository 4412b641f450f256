"""The cones drawn for single points: the solver's or, on a tie, one optimum that the scene has chosen."""

import numpy as np

from ...geometry.arrays import Floats, Indices
from ...geometry.cones import interiors_meet, shared_rays
from ...solver.assumptions import point_name
from ...solver.cones import cone_intersection, signed_points
from ..scene.choices import chosen_optimum
from ..scene.study import Study
from .primitives import in_space
from .sketch import Sketch


class ChosenCones:
    def __init__(self, sketch: Sketch, study: Study) -> None:
        self.sketch, self.study = sketch, study

    def rays(self, index: int) -> Indices:
        """The extreme rays to draw for a point of X±, anticlockwise."""
        choice = self._choice(index)
        return self.study.cones.take(np.array([index])).values if choice is None else choice

    def shared_by_pair(self) -> Floats:
        """The unit rays of what the cones of the two selected points share; none if there is no such pair."""
        pair, solution = self.sketch.subject.scene.selection, self.study.solution
        if len(pair) != 2:
            return np.empty((0, 3))
        if all(self._choice(index) is None for index in pair):
            return in_space(cone_intersection(solution, *pair))
        first, second = (signed_points(solution, self.rays(index)) for index in pair)
        solid = min(len(first), len(second)) >= solution.points.shape[1]
        return (
            in_space(shared_rays(first, second))
            if solid and interiors_meet(first, second)
            else np.empty((0, 3))
        )

    def _choice(self, index: int) -> Indices | None:
        subject, solution = self.sketch.subject, self.study.solution
        if (choice := chosen_optimum(subject.scene, solution, index)) is None:
            return None
        row = index % subject.count
        self.sketch.notes.append(
            f"The cone drawn for {point_name(row, subject.count)} is a choice: one of its several optima."
        )
        return choice if np.linalg.slogdet(signed_points(solution, choice)).sign > 0 else choice[::-1]
