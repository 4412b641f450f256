"""The whole of SSC: choose a form, solve it, divide the graph, and repair what was split."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.arrays import Floats, Indices
from ..bases import Tick
from ..form import Form
from ..representations import Progress
from ..solution import Solution, solve
from ..validation import LimitExceeded, as_points
from . import diagnostics
from .choice import choose_with_reasons
from .flats import Flats
from .merging import agglomerations, agreeing, bridged, merged_to, score
from .proposals import EXTRA_PIECES, proposals
from .spectral import Graph, affinities, assign, lowest_modes, renumbered

MAX_CLUSTERS = 500
_LEAST_SPECTRUM = 12
_MOST_ESTIMATED = 50
_SOLVING_SHARE = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """Clusters, numbered in order of first appearance, and how they came about. Made by `cluster`."""

    labels: Indices
    labels_before_merging: Indices  # the graph's components, or the plain spectral clusters
    solution: Solution
    steps: tuple[str, ...]
    spectrum: Floats  # the normalised Laplacian's smallest eigenvalues
    # The rest need true labels.
    error_percent: float | None = None
    class_connectivity: Floats | None = None  # λ₂ of each class, in the sorted order of their labels
    foreign_mass: float | None = None  # the mean share of a point's L1 mass that is on other classes

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1

    def __repr__(self) -> str:
        return f"Clustering(points={len(self.labels)}, clusters={self.n_clusters}, form={self.solution.form})"


def cluster(
    points: ArrayLike,
    n_clusters: int | None = None,
    *,
    noise: float | None = None,
    outliers: float | None = None,
    affine: bool | None = None,
    exact: bool = False,
    merge: bool = True,
    truth: ArrayLike | None = None,
    progress: Progress | None = None,
) -> Clustering:
    """Divide (n, d) points among subspaces: exactly `n_clusters` of them, or as many as there seem to be.

    A λ as `noise` or `outliers` fixes the form, as in `solve`, and so does `exact`, which allows no residual.
    Otherwise it is chosen from the points, and is affine or not as `affine` says, if it does. `merge=False`
    leaves out everything after the components or the plain spectral step. `truth` is used only for the
    diagnostics, which leave out the points that it marks with −1.
    """
    checked, form = as_points(points), Form(noise, outliers, False if affine is None else affine)
    _check_count(n_clusters, len(checked))
    classes = None if truth is None else diagnostics.as_classes(truth, len(checked))
    reasons: list[str] = []
    if exact and form.weight is not None:
        raise ValueError("The exact form allows no residual, so it takes no λ.")
    if form.weight is None and not exact:
        form, reasons = choose_with_reasons(checked, affine)
    report = progress or (lambda _: None)
    solution = solve(
        checked,
        noise=form.noise,
        outliers=form.outliers,
        affine=form.affine,
        progress=lambda done: report(_SOLVING_SHARE * done),
    )
    return _clustered(solution, n_clusters, merge, classes, reasons, lambda: report(_SOLVING_SHARE))


def cluster_solution(
    solution: Solution,
    n_clusters: int | None = None,
    *,
    merge: bool = True,
    truth: ArrayLike | None = None,
    progress: Progress | None = None,
) -> Clustering:
    """What `cluster` does once the graph is solved."""
    _check_count(n_clusters, len(solution.points))
    classes = None if truth is None else diagnostics.as_classes(truth, len(solution.points))
    return _clustered(solution, n_clusters, merge, classes, [], lambda: progress and progress(0.0))


def _check_count(count: int | None, n: int) -> None:
    if count is None:
        return
    if isinstance(count, bool) or not isinstance(count, Integral) or not 1 <= int(count) <= n:
        raise ValueError(f"The number of clusters must be a whole number from 1 to {n}, not {count!r}.")
    if count > MAX_CLUSTERS:
        raise LimitExceeded(f"{count:,} clusters are past the limit of {MAX_CLUSTERS}.")


def _clustered(
    solution: Solution, count: int | None, merge: bool, classes: Indices | None, steps: list[str], tick: Tick
) -> Clustering:
    graph = affinities(solution.coefficients)
    division = _Division(solution, graph, None if count is None else int(count), tick)
    before, labels = division.run(merge)
    steps = [*steps, f"Solved for each point: {solution.form.objective}.", *division.steps]
    found = renumbered(labels), renumbered(before), solution, tuple(steps), division.spectrum
    if classes is None or classes.max() == diagnostics.UNLABELLED:
        return Clustering(*found)
    (known,) = (classes != diagnostics.UNLABELLED).nonzero()
    return Clustering(
        *found,
        diagnostics.error_percent(labels[known], classes[known]),
        diagnostics.class_connectivity(graph[known][:, known], classes[known]),
        diagnostics.foreign_mass(solution.coefficients[known][:, known], classes[known]),
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class _Division:
    """One graph's way to its clusters, with a sentence for each step."""

    def __init__(self, solution: Solution, graph: Graph, count: int | None, tick: Tick) -> None:
        self._components, self._exact = solution.labels, solution.form.weight is None
        self._flats, self._graph, self._count, self._tick = Flats.of(solution), graph, count, tick
        self._linked = np.diff(graph.indptr) > 0
        n = len(self._linked)
        decided = self._exact and len(np.unique(self._components[self._linked])) > 1
        most = count + EXTRA_PIECES if count else 0 if decided else min(n // 4, _MOST_ESTIMATED) + 1
        self._wanted = max(most, _LEAST_SPECTRUM)
        self.spectrum, self._modes = lowest_modes(graph, self._wanted)
        self.steps = [f"The graph has {_counted(solution.n_components, 'component')}."]

    def run(self, merge: bool) -> tuple[Indices, Indices]:
        """The labels before and after merging."""
        components, count = self._components, self._count
        groups = components
        if merge and components.any():
            groups = agreeing(self._flats, components, self._tick)
            if groups.max() < components.max():
                self.steps.append(f"Merging components whose subspaces agree leaves {groups.max() + 1:,}.")
        graph = bridged(self._flats, self._graph, components, groups)
        (members,) = np.diff(graph.indptr).nonzero()
        several = len(np.unique(components[self._linked])) > 1
        if count is None and ((self._exact and several) or len(members) < 4):
            return components, groups
        if count is not None and groups.max() + 1 >= count:
            if (
                self._exact
                or len(members) < count
                or (not merge and len(np.unique(groups[members])) >= count)
            ):
                return components, self._reduced(graph, groups, count)
        if len(members) < (count or 0):
            members = np.arange(len(groups))

        flats, values, modes = self._flats.only(members), self.spectrum, self._modes
        if graph is not self._graph or len(members) < len(groups):
            graph = graph[members][:, members]
            values, modes = lowest_modes(graph, self._wanted)
        if count is None:
            first, last = self._estimated(flats, graph, values, modes, merge)
        else:
            first, last = self._divided(flats, graph, modes, count, merge)
        if merge and last.any():
            refined = flats.refined(last)
            if moved := np.count_nonzero(refined != last):
                self.steps.append(f"Moved {_counted(moved, 'point')} to the fitted subspace that suits best.")
            last = refined
        if strays := len(groups) - len(members):
            self.steps.append(f"Gave {_counted(strays, 'point')} without an edge to the nearest subspace.")
        before, after = self._completed(first, members), self._completed(last, members)
        return components if several and components.max() >= after.max() else before, after

    def _completed(self, labels: Indices, members: Indices) -> Indices:
        everyone = np.full(len(self._components), -1)
        everyone[members] = labels
        return self._flats.completed(everyone, everyone >= 0)

    def _reduced(self, graph: Graph, groups: Indices, count: int) -> Indices:
        if groups.max() < count:
            return groups
        self.steps.append(f"Merged those whose subspaces are most alike, to leave the {count} asked for.")
        return merged_to(self._flats, graph, groups, count, self._tick)

    def _estimated(
        self, flats: Flats, graph: Graph, values: Floats, modes: Floats, merge: bool
    ) -> tuple[Indices, Indices]:
        gaps = np.diff(values[: max(len(modes) // 4, 2) + 1])
        pieces = int(gaps.argmax()) + 1 if gaps.any() else len(gaps)
        self.steps.append(
            f"The widest gap in the Laplacian's spectrum suggests {_counted(pieces, 'cluster')}."
        )
        first = assign(modes[:, :pieces])
        if not merge:
            return first, first
        finer = assign(modes[:, : pieces + EXTRA_PIECES])
        levels = [
            level for start in (first, finer) for level in agglomerations(flats, graph, start, self._tick)
        ]
        count = int(min(levels, key=lambda level: level[0])[1].max()) + 1
        self.steps.append(f"Merging spectral pieces, the points are described most briefly by {count}.")
        return first, self._divided(flats, graph, modes, count, merge, [level for _, level in levels])[1]

    def _divided(
        self,
        flats: Flats,
        graph: Graph,
        modes: Floats,
        count: int,
        merge: bool,
        known: list[Indices] | None = None,
    ) -> tuple[Indices, Indices]:
        first = assign(modes[:, :count])
        if not merge or count == 1:
            self.steps.append(f"Spectral clustering gives {_counted(count, 'cluster')}.")
            return first, first
        found = list(proposals(flats, graph, modes, count, self._tick))
        found += [("merged spectral pieces", each) for each in known or () if each.max() + 1 == count]
        distinct = {renumbered(labels).tobytes(): (way, labels) for way, labels in reversed(found)}
        way, labels = min(distinct.values(), key=lambda each: score(flats, graph, each[1]))
        self.steps.append(
            f"Of {_counted(len(distinct), 'division')} into {count}, the one that best fits subspaces "
            f"and least cuts the graph came from {way}."
        )
        return first, labels
