"""A solution with what the views work out from it, each thing at most once."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...geometry.arrays import Floats, Indices
from ...geometry.polygons import ranks_within
from ...geometry.progress import Progress
from ...geometry.rows import Rows, distinct_rows, opposite
from ...solver.cones import outline_rows
from ...solver.regions import AssumptionFails, Holes, residual_holes
from ...solver.solution import Solution, solve
from .document import Scene

if TYPE_CHECKING:
    from ...solver.clustering.pipeline import Clustering


class Study:
    def __init__(self, solution: Solution, earlier: "Study | None" = None) -> None:
        self.solution = solution
        self._latest_holes: Holes | None = earlier._latest_holes if earlier else None
        self._clustered: tuple[int | None, Indices | None, Clustering | ValueError] | None = None

    def clustering(self, scene: Scene, progress: Progress | None = None) -> "Clustering | ValueError":
        """The clusters that the scene asks for, or why there are none."""
        count, known = scene.grouping.count, self._clustered
        if known is not None and known[0] == count and known[1] is scene.truth:
            return known[2]
        from ...solver.clustering.pipeline import cluster_solution  # slow to load

        found: Clustering | ValueError
        try:
            found = cluster_solution(self.solution, count, truth=scene.truth, progress=progress)
        except ValueError as error:
            found = error.with_traceback(None)
        self._clustered = count, scene.truth, found
        return found

    @cached_property
    def holes(self) -> Holes | AssumptionFails:
        """The residual holes of points in 3D, or why there is no certain answer."""
        try:
            self._latest_holes = residual_holes(self.solution, self._latest_holes)
        except AssumptionFails as failure:
            return failure.with_traceback(None)
        return self._latest_holes

    @cached_property
    def edge_strengths(self) -> Floats:
        """Each edge's coefficient, as a share of the largest that its point has."""
        sizes, sources = np.abs(self.solution.coefficients.data), self.solution.edges[0]
        largest = np.zeros(len(self.solution.points))
        np.maximum.at(largest, sources, sizes)
        return np.asarray(sizes / largest[sources])

    @cached_property
    def cones(self) -> Rows:
        """For each point of X± in 2D or 3D, its cone's extreme rays: indices into X±, anticlockwise."""
        count, dimension = self.solution.points.shape
        own = outline_rows(self.solution)
        mirrored = opposite(own.values, count)
        if dimension == 3:  # negation mirrors space, but only turns the plane
            mirrored = mirrored[np.repeat(own.offsets[1:] - 1, own.sizes) - ranks_within(own.sizes)]
        return Rows.packed(np.concatenate([own.values, mirrored]), np.tile(own.sizes, 2))

    @cached_property
    def cone_fingerprints(self) -> Indices:
        return self.cones.fingerprints(len(self.solution.points))

    def distinct_cones(self, rows: Indices, with_negatives: bool) -> Indices:
        """Of these points, and perhaps their negatives, one for each cone. Inner points often share one."""
        if with_negatives:
            rows = distinct_rows(self.cone_fingerprints, rows)[0]
            return np.sort(np.concatenate([rows, rows + len(self.solution.points)]))
        return np.sort(rows[np.unique(self.cone_fingerprints[rows], return_index=True)[1]])


def studied(scene: Scene, earlier: Study | None = None, progress: Progress | None = None) -> Study | None:
    """The study of the points, carried on from an earlier one where they differ by one edit; None of none."""
    points, form = scene.points, scene.form
    if not len(points):
        return None
    solution = None
    if earlier and (earlier.solution.points.shape[1], earlier.solution.form) == (scene.dimension, form):
        solution = _updated(earlier.solution, points, progress)
    else:
        earlier = None
    if solution is None:
        solution = solve(points, **asdict(form), progress=progress)
    study = earlier if earlier and solution is earlier.solution else Study(solution, earlier)
    if scene.wants_clusters:
        study.clustering(scene, progress)
    return study


def _updated(solution: Solution, points: Floats, progress: Progress | None) -> Solution | None:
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
    return None
