"""What a step's text and drawings are about: the scene as it is now, and its solution."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....geometry.arrays import Floats, Indices
from ....geometry.counterexample import counterexample
from ....geometry.holes import Hole, Holes
from ....solver.assumptions import AssumptionFails
from ....solver.cones import signed_points
from ....solver.solution import Solution, solve
from ..document import Construction, Scene
from ..stage import Stage, Term
from ..study import Study


class Unavailable(Exception):  # noqa: N818
    """Something that a step speaks of does not exist now. The message is a clause in a lesson's notation."""


def symbol(letter: str, row: int, negative: bool = False) -> str:
    """Small letters are vectors, and so bold."""
    typeset = rf"\mathbf{{{letter}}}" if letter.islower() else letter
    return f"${'-' * negative}{typeset}_{{{row + 1}}}$"


@dataclass(frozen=True, eq=False)
class Situation:
    scene: Scene
    solved: Study | None

    @property
    def count(self) -> int:
        return len(self.scene.points)

    @property
    def stage(self) -> Stage:
        return self.scene.stage or Stage(tuple(range(self.count)))

    @property
    def graph(self) -> Solution:
        """The solution of whichever form of the problem the scene has: good for its edges alone."""
        if self.solved is None:
            raise Unavailable("the points are not solved" if self.count else "there are no points")
        return self.solved.solution

    @property
    def study(self) -> Study:
        """Of the exact problem, which alone has the paper's geometry."""
        if not self.graph.form.is_plain:
            raise Unavailable("the method is not the exact one, with no noise, outliers or affine constraint")
        assert self.solved is not None
        return self.solved

    @property
    def solution(self) -> Solution:
        return self.study.solution

    def arguments(self, term: Term) -> list[int]:
        """The term's points, as indices into X± now, and then its counts."""
        return [*map(self._index, term.points), *term.counts]

    def _index(self, number: int) -> int:
        index = self.stage.index(number, self.count)
        if index is None:
            raise Unavailable(f"the point that began as {symbol('x', abs(number) - 1)} is gone")
        return index

    def name(self, index: int, letter: str = "x") -> str:
        return symbol(letter, index % self.count, index >= self.count)

    def points(self, *indices: int) -> Floats:
        return signed_points(self.graph, np.array(indices, dtype=np.intp))

    def represented(self, index: int) -> int:
        """The row of a point of X±, which must have a representation."""
        if not self.solution.degrees[index % self.count]:
            raise Unavailable(f"{self.name(index)} has no neighbours")
        return index % self.count

    def dual(self, index: int) -> Floats:
        return np.asarray(self.solution.duals[self.represented(index)] * (-1 if index >= self.count else 1))

    def require_dimension(self, *allowed: int) -> None:
        if self.scene.dimension not in allowed:
            raise Unavailable(f"the points are in {self.scene.dimension}D")

    @property
    def holes(self) -> Holes:
        self.require_dimension(3)
        return _certain(self.study)

    @property
    def chosen_hole(self) -> int | None:
        """The one that the user has selected, or else the step's."""
        direction = self.scene.hole or self.stage.hole
        return None if direction is None else self.holes.containing(np.array(direction))

    @property
    def hole(self) -> Hole:
        if (chosen := self.chosen_hole) is None:
            raise Unavailable("no hole is chosen (click one)")
        return self.holes[chosen]

    @cached_property
    def added(self) -> Indices:
        """The rows that were not there when the step began."""
        return np.setdiff1d(np.arange(self.count), self.stage.places)

    @cached_property
    def own_holes(self) -> Holes:
        """The holes that the step's own points leave, without those added since."""
        if not len(self.added):
            return self.holes
        self.require_dimension(3)
        if len(self.added) == self.count:
            raise Unavailable("the step’s own points are gone")
        return _certain(Study(solve(np.delete(self.solution.points, self.added, axis=0))))

    @property
    def construction(self) -> Construction:
        """What the rings were built as. The points may have been moved since."""
        if self.scene.construction is None:
            raise Unavailable("points have been added to the rings, or deleted")
        return self.scene.construction

    @property
    def displacements(self) -> Floats:
        """Of the points from where the rings were built."""
        built = self.construction
        return self.scene.points - counterexample(built.m, built.delta, built.d)


def _certain(study: Study) -> Holes:
    if isinstance(study.holes, AssumptionFails):
        raise Unavailable("an assumption fails, so the holes are not polygons that can be measured")
    return study.holes
