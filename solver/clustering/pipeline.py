"""The whole of SSC: choose a form, solve it, divide the graph, and repair what was split."""

from dataclasses import dataclass
from functools import partial
from numbers import Integral

from numpy.typing import ArrayLike

from ...geometry.arrays import Floats, Indices
from ...geometry.progress import Progress, Tick, unwatched
from ..form import Form
from ..solution import Solution, solve
from ..threads import threads_for
from ..validation import UNLABELLED, LimitExceeded, as_points
from . import diagnostics
from .choice import choose_with_reasons
from .division import Division
from .spectral import affinities, renumbered

MAX_CLUSTERS = 500
_SOLVING_SHARE = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """Clusters, numbered in order of first appearance, and how they came about. Made by `cluster`."""

    labels: Indices
    labels_before_merging: Indices  # the graph's components, or the plain spectral clusters
    solution: Solution
    steps: tuple[str, ...]
    spectrum: Floats  # the normalised Laplacian's smallest eigenvalues
    count_is_guess: bool  # the number of clusters was not given, and the spectrum shows no clear one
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
        with threads_for(checked):
            form, reasons = choose_with_reasons(checked, affine)
    report = progress or unwatched
    solution = solve(
        checked,
        noise=form.noise,
        outliers=form.outliers,
        affine=form.affine,
        progress=lambda done: report(_SOLVING_SHARE * done),
    )
    with threads_for(checked):
        found = _clustered(solution, n_clusters, merge, classes, reasons, partial(report, _SOLVING_SHARE))
    report(1.0)
    return found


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
    with threads_for(solution.points):
        return _clustered(solution, n_clusters, merge, classes, [], partial(progress or unwatched, 0.0))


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
    division = Division(solution, graph, None if count is None else int(count), tick)
    before, labels = division.run(merge)
    steps = [*steps, f"Solved for each point: {solution.form.objective}.", *division.steps]
    labels, before = renumbered(labels), renumbered(before)
    found = labels, before, solution, tuple(steps), division.spectrum, division.count_is_guess
    if classes is None or classes.max() == UNLABELLED:
        return Clustering(*found)
    (known,) = (classes != UNLABELLED).nonzero()
    return Clustering(
        *found,
        diagnostics.error_percent(labels[known], classes[known]),
        diagnostics.class_connectivity(graph[known][:, known], classes[known], tick),
        diagnostics.foreign_mass(solution.coefficients[known][:, known], classes[known]),
    )
