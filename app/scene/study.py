"""A solution with what the views work out from it, each thing at most once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.arrays import Floats, Indices
from ...geometry.polygons import ranks_within
from ...solver.regions import AssumptionFails, Holes, cone_outlines, residual_holes
from ...solver.representations import Progress
from ...solver.solution import Solution, solve


@dataclass(frozen=True, eq=False)
class Cones:
    """Cone k has the extreme rays `rays[starts[k]:starts[k] + sizes[k]]`: indices into X±, anticlockwise."""

    rays: Indices
    starts: Indices
    sizes: Indices

    def rays_of(self, cones: Indices) -> Indices:
        sizes = self.sizes[cones]
        places: Indices = np.repeat(self.starts[cones], sizes) + ranks_within(sizes)
        return self.rays[places]

    @cached_property
    def representatives(self) -> Indices:
        """For each point of X±, the first one with the same cone. Inner points often share one."""
        keys = np.random.default_rng(0).integers(2**64, size=len(self.sizes), dtype=np.uint64)
        sums = np.concatenate([np.zeros(1, dtype=np.uint64), np.cumsum(keys[self.rays])])
        _, first, group = np.unique(
            sums[self.starts + self.sizes] - sums[self.starts], return_index=True, return_inverse=True
        )
        return first[group]

    @cached_property
    def distinct(self) -> Indices:
        """One point of X± for each cone that has any rays."""
        return np.flatnonzero((self.representatives == np.arange(len(self.sizes))) & (self.sizes > 0))


class Study:
    def __init__(self, solution: Solution, earlier: "Study | None" = None) -> None:
        self.solution = solution
        self._latest_holes: Holes | None = earlier._latest_holes if earlier else None

    @cached_property
    def holes(self) -> Holes | AssumptionFails:
        """The residual holes of points in 3D, or why there is no certain answer."""
        try:
            self._latest_holes = residual_holes(self.solution, self._latest_holes)
        except AssumptionFails as failure:
            return failure.with_traceback(None)
        return self._latest_holes

    @cached_property
    def cones(self) -> Cones:
        """The neighbourhood cones of X±, in 2D or 3D."""
        count, dimension = self.solution.points.shape
        rays, offsets = cone_outlines(self.solution)
        sizes = np.diff(offsets)
        opposite = np.where(rays < count, rays + count, rays - count)
        if dimension == 3:  # negation mirrors space, but only turns the plane
            opposite = opposite[np.repeat(offsets[1:] - 1, sizes) - ranks_within(sizes)]
        starts = np.concatenate([offsets[:-1], offsets[:-1] + len(rays)])
        return Cones(np.concatenate([rays, opposite]), starts, np.tile(sizes, 2))


def studied(points: Floats, earlier: Study | None = None, progress: Progress | None = None) -> Study | None:
    """The study of the points, carried on from an earlier one where they differ by one edit; None of none."""
    if not len(points):
        return None
    if earlier is None or earlier.solution.points.shape[1] != points.shape[1]:
        return Study(solve(points, progress=progress))
    solution = _updated(earlier.solution, points, progress)
    return earlier if solution is earlier.solution else Study(solution, earlier)


def _updated(solution: Solution, points: Floats, progress: Progress | None) -> Solution:
    old = solution.points
    shared = min(len(old), len(points))
    differing = np.unique(np.flatnonzero(old[:shared] != points[:shared]) // points.shape[1])
    if len(old) == len(points):
        return solution.moved(differing, points[differing], progress=progress) if len(differing) else solution
    if len(points) > len(old) and not len(differing):
        return solution.added(points[shared:], progress=progress)
    first = differing[0] if len(differing) else shared
    run = np.arange(first, first + len(old) - len(points))
    if len(run) and np.array_equal(np.delete(old, run, axis=0), points):
        return solution.removed(run, progress=progress)
    return solve(points, progress=progress)
