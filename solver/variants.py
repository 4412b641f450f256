"""Representations under the noise, outlier and affine forms.

Where several optima tie, costs that differ from 1 in the seventh digit or later pick one. They depend on each
point's position alone, so the order of the points and the edits that led to them seldom matter. Under the
affine constraint, where every inner point ties, they pick the Delaunay simplex around it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, askew, blocks, dots, lengths
from ..geometry.progress import Progress, Tick, idle
from ..geometry.slabs import MAX_LOCAL_RANK
from . import lasso_descent, outlier_descent
from .form import Form
from .frame import build_frame
from .lasso_path import Dual, Optima, follow_paths
from .representations import Representations
from .rounding import FLOAT64_LEVEL, Level, find_rounding
from .validation import LimitExceeded
from .working_sets import solve_patches

_CURVATURE = 1e-7
_JITTER = 1e-11
# Times the size of the data. Beyond these, float64 cannot tell one λ from the next.
_WEIGHT_RANGE = 1e-100, 1e12
# In fewer dimensions most residuals vanish, and descent would only hand them on.
_LEAST_FOR_NOISE_DESCENT = 7
_LEAST_FOR_OUTLIER_DESCENT = 64
_MANY_TARGETS = 12_000
MAX_OUTLIER_DIMENSION = 4096


@dataclass(frozen=True)
class Chart:
    """Coordinates in which the points lie in the unit ball. Coarse, so that an edit seldom changes them."""

    form: Form
    centre: tuple[float, ...]
    scale: float
    level: Level

    @property
    def weight(self) -> float:
        """λ in these coordinates."""
        low, high = _WEIGHT_RANGE
        return math.inf if self.form.weight is None else min(max(self.form.weight * self.scale, low), high)

    @property
    def curvature(self) -> float:
        return min(_CURVATURE, self.weight / 8) * self.form.affine

    def place(self, points: Floats) -> Floats:
        return np.subtract(points, self.centre, dtype=np.float64) / self.scale

    def costs(self, placed: Floats) -> Floats:
        phases = dots(placed, 1e3 * askew(placed.shape[1]))
        return 1 + self.curvature * dots(placed, placed) + _JITTER * np.cos(phases)


@dataclass(frozen=True, eq=False)
class Setting:
    """A set of points, ready to be solved in one form."""

    chart: Chart
    points: Floats
    span: Floats  # (rank, d) orthonormal rows
    errors: Floats  # how far rounding may have moved each point, in the chart
    members: Indices  # the points that can be solved for
    axes: Floats  # (r, d) orthonormal rows, along which they are solved

    @property
    def key(self) -> tuple[object, ...] | None:
        """What a representation depends on besides the points at its plane; None if every point has a say."""
        rank, dimension = self.axes.shape
        if rank < dimension and self.chart.level.tolerance > FLOAT64_LEVEL:
            return None
        return self.chart, rank


def build_setting(points: Floats, form: Form, tolerance: float | None, tick: Tick = idle) -> Setting:
    n, dimension = points.shape
    if form.outliers and dimension > MAX_OUTLIER_DIMENSION:
        raise LimitExceeded(
            f"{dimension:,} dimensions are past the outlier form's limit of {MAX_OUTLIER_DIMENSION:,}."
        )
    frame = build_frame(points, tolerance, tick)
    middle = np.median(points, axis=0) * form.affine
    scale = math.ldexp(1.0, math.frexp(lengths(points - middle).max())[1])
    grain = scale / 2 ** math.ceil(1 + math.log2(dimension) / 2)
    chart = Chart(form, tuple((np.round(middle / grain) * grain).tolist()), scale, frame.level)
    errors = find_rounding(points.T, tolerance, tick).errors(
        np.arange(n), lengths(points) / scale, dimension, scale
    )
    errors = np.maximum(errors, FLOAT64_LEVEL * form.affine)
    members, axes = np.flatnonzero(points.any(axis=1)), np.eye(dimension) if form.outliers else frame.span
    if form.affine and form.weight is None:
        members, axes = _affine_span((points - middle) / scale, errors)
    elif form.affine:
        members = np.arange(n * (n > 1))
    return Setting(chart, points, frame.span, errors, members, axes)


def _affine_span(centred: Floats, errors: Floats) -> tuple[Indices, Floats]:
    """The points that lie in the affine hull of the others, and the directions of that hull."""
    lifted = np.column_stack([centred, np.full(len(centred), np.median(lengths(centred)) or 1.0)])
    frame = build_frame(lifted, min(float((errors / lengths(lifted)).max()), 0.1))
    if not frame.members.size:
        return frame.members, centred[:0]
    centred, trust = centred[frame.members], 1 / errors[frame.members]
    spread = (centred - np.average(centred, axis=0, weights=trust**2)) * trust[:, None]
    return frame.members, np.linalg.svd(spread, full_matrices=False)[2][: len(frame.signed) - 1]


def disturbed_in(setting: Setting, rows: Representations, positions: Floats) -> Mask:
    """The points whose certificates say nothing about a point that comes or goes at one of `positions`."""
    chart, n = setting.chart, len(setting.points)
    result = np.isnan(rows.l1_norms) | (len(setting.members) < n and chart.form.affine)
    duals, offsets = rows.duals * chart.scale, np.zeros(n)
    if chart.form.affine:
        # The plane passes through each neighbour, which gives its offset.
        sources, first = np.unique(rows.sources, return_index=True)
        anchors = chart.place(setting.points[rows.neighbours[first]])
        offsets[sources] = np.sign(rows.coefficients[first]) * chart.costs(anchors)
        offsets[sources] -= dots(duals[sources], anchors)
    band = 10 * _JITTER * (1 + lengths(duals)) + lengths(duals) * setting.errors.max()
    for block in blocks(len(positions), n):
        placed = chart.place(positions[block])
        result |= (np.abs(placed @ duals.T + offsets) > chart.costs(placed)[:, None] - band).any(axis=0)
    return result


def represent_in(
    setting: Setting, known: Representations, wanted: Mask, progress: Progress | None
) -> Representations:
    """A copy of `known` in which the `wanted` points are solved afresh."""
    chart, members, n = setting.chart, setting.members, len(wanted)
    duals, l1_norms = known.duals.copy(), known.l1_norms.copy()
    duals[wanted], l1_norms[wanted] = 0, np.nan
    kept = ~wanted[known.sources]
    keys, values = [(known.sources * n + known.neighbours)[kept]], [known.coefficients[kept]]
    (targets,) = wanted[members].nonzero()
    done = 0

    def tick() -> None:
        if progress is not None:
            progress(done / len(targets))

    if targets.size:
        placed = chart.place(setting.points[members])
        costs, rank = chart.costs(placed), len(setting.axes)
        dual, starts, shrink = _pose(chart, placed @ setting.axes.T, costs)
        errors = setting.errors[members] * shrink
        for optima in _optima(dual, targets, starts, errors, tick):
            rows = members[optima.targets]
            duals[rows] = optima.duals[:, :rank] @ setting.axes * (shrink / chart.scale)
            sizes = np.abs(optima.coefficients) * lengths(dual.columns[optima.members])
            used = sizes > FLOAT64_LEVEL * lengths(dual.columns[optima.targets])[:, None]
            owners, slots = (used & (optima.members < len(members))).nonzero()
            neighbours = optima.members[owners, slots]
            values.append(
                optima.coefficients[owners, slots] * costs[optima.targets[owners]] / costs[neighbours]
            )
            keys.append(rows[owners] * n + members[neighbours])
            l1_norms[rows] = np.bincount(owners, np.abs(values[-1]), len(rows))
            done += len(rows)

    key = np.concatenate(keys)
    order = key.argsort()
    sources, neighbours = np.divmod(key[order], n)
    coefficients = np.concatenate(values)[order]
    return Representations(duals, l1_norms, known.ties, known.face_ranks, sources, neighbours, coefficients)


def _optima(dual: Dual, targets: Indices, starts: Floats, errors: Floats, tick: Tick) -> Iterator[Optima]:
    """Each target's optimum: by a shorter route that suits the problem and proves it, or else by the path."""
    rank, left = dual.columns.shape[1] - dual.affine, np.ones(len(dual.columns), dtype=np.bool_)
    quick: Iterator[Optima] = iter(())
    if rank <= MAX_LOCAL_RANK and len(targets) >= _MANY_TARGETS:
        quick = solve_patches(dual, targets, starts, errors, tick)
    elif rank >= _LEAST_FOR_NOISE_DESCENT and dual.radius < math.inf:
        quick = lasso_descent.descend(dual, targets, errors[targets], tick)
    elif dual.units >= _LEAST_FOR_OUTLIER_DESCENT:
        quick = outlier_descent.descend(dual, targets, errors[targets], tick)
    for optima in quick:
        left[optima.targets] = False
        yield optima
    targets = targets[left[targets]]
    yield from follow_paths(dual, targets, starts[targets], errors[targets], tick)


def _pose(chart: Chart, coordinates: Floats, costs: Floats) -> tuple[Dual, Floats, float]:
    """The dual problem, a start for each point, and the factor by which the columns were shrunk."""
    form, rank = chart.form, coordinates.shape[1]
    columns, starts = coordinates, np.zeros(coordinates.shape)
    if form.affine:
        # This plane is nearest to the constraints of the nearest points.
        columns = np.column_stack([coordinates, np.ones(len(costs))])
        starts = np.column_stack([2 * chart.curvature * coordinates, np.full(len(costs), 0.5)])
    columns, shrink, radius = columns / costs[:, None], 1.0, chart.weight
    if form.outliers:
        shrink, radius = min(chart.weight, 1.0), math.inf
        columns = np.vstack([columns, np.eye(rank, columns.shape[1]) / chart.weight]) * shrink
    return Dual(columns, radius, form.affine, len(columns) - len(costs)), starts / shrink, shrink


def find_residuals(points: Floats, rows: Representations) -> Floats:
    """What each representation leaves of its point, without the dust of arithmetic."""
    from scipy.sparse import csr_array

    matrix = csr_array((rows.coefficients, (rows.sources, rows.neighbours)), shape=(len(points),) * 2)
    residuals: Floats = points - matrix @ points
    dust = FLOAT64_LEVEL * np.asarray(abs(matrix) @ lengths(points))
    residuals[np.abs(residuals) <= dust[:, None]] = 0
    return residuals
