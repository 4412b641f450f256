"""The SSC graph of a set of points, and edits to it."""

from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..geometry.arrays import Floats, Indices, Mask, lengths
from ..geometry.progress import Progress, unwatched
from .components import component_labels
from .edits import dependent, disturbed, extended, restricted
from .form import Form
from .frame import Frame, build_frame
from .parts import with_parts
from .representations import Representations, represent
from .short_cuts import Leeway, find_leeway, head_start, local_move, quick_move
from .threads import threads_for
from .validation import as_array, as_points
from .variants import Setting, build_setting, disturbed_in, find_residuals, represent_in

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_STATUS_NAMES = np.array(["ok", "tie", "unreachable", "origin"])
_MAX_TOLERANCE = 0.1
_Array = TypeVar("_Array", bound=NDArray[Any])


def solve(
    points: ArrayLike,
    *,
    noise: float | None = None,
    outliers: float | None = None,
    affine: bool = False,
    tolerance: float | None = None,
    progress: Progress | None = None,
) -> "Solution":
    """Write each point as the combination of the others with the least L1 norm.

    `points` is (n, d), one row a point. A weight λ as `noise` or `outliers` lets a residual e remain, at a
    cost of λ‖e‖₂ or λ‖e‖₁, and `affine` makes each point's coefficients sum to 1. `tolerance` is the share
    of a point's length that counts as rounding; by default it is read from the values. `progress` is called
    often with the fraction done, and an exception that it raises cancels the solve.
    """
    checked, form = as_points(points), Form(noise, outliers, affine)
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 <= tolerance <= _MAX_TOLERANCE):
        raise ValueError(f"The tolerance must be a number from 0 to {_MAX_TOLERANCE}, not {tolerance!r}.")
    tick = partial(progress or unwatched, 0.0)
    if not form.is_plain:
        with threads_for(checked):
            return _solved_in(build_setting(checked, form, tolerance, tick), tolerance, None, progress)
    frame = with_parts(checked, build_frame(checked, tolerance, tick), tick)
    return _solved(checked, tolerance, frame, None, progress)


def _solved(
    points: Floats,
    tolerance: float | None,
    frame: Frame,
    resume: tuple[Representations, Mask] | None,
    progress: Progress | None,
) -> "Solution":
    """Solve every point or, to `resume` from known representations, only those in its mask."""
    rows, wanted = resume or head_start(points, frame)
    if wanted.any():
        rows = represent(frame, rows, wanted, progress)
    labels = component_labels(len(points), rows.sources, rows.neighbours)
    leeway = find_leeway(frame, rows)
    if progress is not None:
        progress(1.0)
    return Solution(
        points, Form(), labels, frame.span, frame.level.tolerance, rows, tolerance, frame.settings, leeway
    )


def _solved_in(
    setting: Setting,
    tolerance: float | None,
    resume: tuple[Representations, Mask] | None,
    progress: Progress | None,
) -> "Solution":
    """The same for the forms other than the plain LP."""
    points, chart = setting.points, setting.chart
    rows, wanted = resume or (Representations.blank(*points.shape), np.ones(len(points), dtype=np.bool_))
    rows = represent_in(setting, rows, wanted, progress)
    labels = component_labels(len(points), rows.sources, rows.neighbours)
    if progress is not None:
        progress(1.0)
    return Solution(
        points,
        chart.form,
        labels,
        setting.span,
        chart.level.tolerance,
        rows,
        tolerance,
        setting.key,
        Leeway(),
    )


def _frozen(array: _Array) -> _Array:
    array.setflags(write=False)
    return array


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """The L1 representations of n points and their graph. Immutable; made by `solve`.

    Indices into X± run to 2n − 1, where i + n stands for −x_i.
    """

    points: Floats
    form: Form
    labels: Indices  # each point's connected component, numbered in order of first appearance
    span: Floats  # (rank, d) orthonormal rows
    tolerance: float
    _rows: Representations
    _requested_tolerance: float | None
    _settings: tuple[object, ...] | None
    _leeway: Leeway

    def __post_init__(self) -> None:
        for array in (self.points, self.labels, self.span, *vars(self._rows).values()):
            _frozen(array)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Going through the constructor freezes the copies, and leaves out what is only cached.
        return Solution, tuple(getattr(self, name) for name in self.__dataclass_fields__)

    def __repr__(self) -> str:
        n, dimension = self.points.shape
        return (
            f"Solution(points={n}, dimension={dimension}, rank={self.rank}, "
            f"edges={len(self._rows.neighbours)}, components={self.n_components}"
            f"{'' if self.form.is_plain else f', form={self.form}'})"
        )

    @property
    def rank(self) -> int:
        return len(self.span)

    @cached_property
    def degrees(self) -> Indices:
        """How many neighbours each point has."""
        return _frozen(np.diff(self._starts))

    @property
    def l1_norms(self) -> Floats:
        """‖a‖₁ of each representation; NaN where there is none."""
        return self._rows.l1_norms

    @cached_property
    def residuals(self) -> Floats:
        """(n, d): e = x_i − Σ a_j x_j. It is the whole point where there is no representation."""
        return _frozen(find_residuals(self.points, self._rows))

    @cached_property
    def objective_values(self) -> Floats:
        """What each representation costs under the `form`; NaN where there is none."""
        if self.form.weight is None:
            return self.l1_norms
        sizes = lengths(self.residuals) if self.form.noise else np.abs(self.residuals).sum(axis=1)
        return _frozen(self.l1_norms + self.form.weight * sizes)

    @property
    def duals(self) -> Floats:
        """(n, d) certificates: w_i · x = 1 on i's signed neighbours, |w_i · x_j| ≤ 1 for j ≠ i; or zeros."""
        return self._rows.duals

    @cached_property
    def _starts(self) -> Indices:
        return _frozen(self._rows.sources.searchsorted(np.arange(len(self.points) + 1)))

    @property
    def coefficients(self) -> "csr_array[np.float64]":
        """The sparse (n, n) matrix with points ≈ coefficients @ points. Its arrays are read-only."""
        from scipy.sparse import csr_array

        n = len(self.points)
        return csr_array((self._rows.coefficients, self._rows.neighbours, self._starts), shape=(n, n))

    @cached_property
    def edges(self) -> tuple[Indices, Indices]:
        """(sources, targets), sorted by source. Sources are points, and targets are indices into X±."""
        n = len(self.points)
        targets = self._rows.neighbours + n * (self._rows.coefficients < 0)
        return self._rows.sources, _frozen(targets)

    @cached_property
    def status(self) -> NDArray[np.str_]:
        """Each is "ok", "tie" (several optima), "origin" or "unreachable" (outside the others' span)."""
        at_origin = ~self.points.any(axis=1) & (not self.form.affine)
        codes: Indices = self._rows.ties + 2 * np.isnan(self.l1_norms) + at_origin
        status: NDArray[np.str_] = _STATUS_NAMES[codes]
        return _frozen(status)

    @cached_property
    def n_components(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def fails_assumption1(self) -> Mask:
        """Where the ray leaves the others' hull through a face smaller than a facet, or there is no exit.

        Both assumptions are about the plain LP: under another form, no point is marked.
        """
        return _frozen((self._rows.face_ranks < max(self.rank, 1)) & self.form.is_plain)

    @property
    def fails_assumption2(self) -> Mask:
        """Where the representation is not unique."""
        return self._rows.ties

    def neighbours(self, i: int) -> Indices:
        """The points that some optimal representation of point i uses, sorted."""
        (i,) = _as_indices([i], len(self.points))
        return self._rows.neighbours[self._starts[i] : self._starts[i + 1]]

    def signed_neighbours(self, i: int) -> Indices:
        """The neighbours of entry i of X±, as sorted indices into X±."""
        n = len(self.points)
        negated, i = divmod(int(_as_indices([i], 2 * n)[0]), n)
        row = slice(self._starts[i], self._starts[i + 1])
        signed: Indices = self._rows.neighbours[row] + n * ((self._rows.coefficients[row] < 0) != negated)
        return np.sort(signed)

    def moved(self, i: ArrayLike, position: ArrayLike, *, progress: Progress | None = None) -> "Solution":
        """The solution with point i at `position`, or with k points at (k, d) positions."""
        indices, positions = _as_indices(i, len(self.points)), self._as_positions(position)
        if len(positions) != len(indices):
            raise ValueError(f"{len(indices)} points to move need as many positions, not {len(positions)}.")
        if len(set(indices.tolist())) < len(indices):
            raise ValueError("A point to move is listed twice.")
        points = self.points.copy()
        points[indices] = positions
        if len(indices) == 1:
            move = points, int(indices[0]), self._rows, self.labels, self._leeway
            quick = quick_move(*move) or local_move(*move)
            if quick is not None:
                if progress is not None:
                    progress(1.0)
                rows, labels, leeway = quick
                kept = self._requested_tolerance, self._settings
                return Solution(points, self.form, labels, self.span, self.tolerance, rows, *kept, leeway)
        changes = np.concatenate([self.points[indices], positions])
        return self._edited(points, self._rows, dependent(self._rows, indices), changes, progress)

    def added(self, position: ArrayLike, *, progress: Progress | None = None) -> "Solution":
        """The solution with one more point at the end, or with (k, d) more."""
        positions = self._as_positions(position)
        points = as_points(np.vstack([self.points, positions]))
        new = np.arange(len(points)) >= len(self.points)
        return self._edited(points, extended(self._rows, len(positions)), new, positions, progress)

    def removed(self, i: ArrayLike, *, progress: Progress | None = None) -> "Solution":
        """The solution without point i, or without several. Later points move up."""
        indices, kept = _as_indices(i, len(self.points)), np.ones(len(self.points), dtype=np.bool_)
        kept[indices] = False
        if not kept.any():
            raise ValueError("Removing every point would leave the points empty.")
        rows, stale = restricted(self._rows, kept), dependent(self._rows, indices)[kept]
        return self._edited(self.points[kept], rows, stale, self.points[indices], progress)

    def _edited(
        self, points: Floats, rows: Representations, stale: Mask, changes: Floats, progress: Progress | None
    ) -> "Solution":
        """Solve `points`, keeping the `rows` that are neither `stale` nor near the positions in `changes`."""
        tick = partial(progress or unwatched, 0.0)
        if not self.form.is_plain:
            with threads_for(points):
                setting = build_setting(points, self.form, self._requested_tolerance, tick)
                comparable = self._settings is not None and self._settings == setting.key
                resume = (rows, stale | disturbed_in(setting, rows, changes)) if comparable else None
                return _solved_in(setting, self._requested_tolerance, resume, progress)
        frame = with_parts(points, build_frame(points, self._requested_tolerance, tick), tick)
        comparable = self._settings is not None and self._settings == frame.settings
        resume = (
            (rows, stale | disturbed(rows, changes, frame.scale * frame.precision)) if comparable else None
        )
        return _solved(points, self._requested_tolerance, frame, resume, progress)

    def _as_positions(self, value: ArrayLike) -> Floats:
        dimension = self.points.shape[1]
        array = as_array(value)
        if array.shape == (0, dimension):
            return np.empty(array.shape)
        positions = as_points(array[None] if array.ndim == 1 else array)
        if positions.shape[1] != dimension:
            raise ValueError(f"A position needs {dimension} coordinates, not {positions.shape[1]}.")
        return positions


def _as_indices(value: ArrayLike, count: int) -> Indices:
    indices = np.array(value, ndmin=1)
    if indices.ndim > 1 or (indices.size and indices.dtype.kind not in "iu"):
        raise ValueError(f"A point's index must be a whole number, not {value!r}.")
    for index in indices.tolist():
        if not 0 <= index < count:
            raise ValueError(f"Index {index} is out of range: it must be from 0 to {count - 1}.")
    return indices.astype(np.intp)
