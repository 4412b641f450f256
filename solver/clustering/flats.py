"""Subspaces fitted to groups of points: whether two agree, how well they describe, and which is nearest."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...geometry.arrays import Floats, Indices, Mask, dots, lengths, unit
from ..solution import Solution
from .spectral import members_of

# Detail finer than this share of the data's spread has no say in how well subspaces describe it.
RESOLUTION = 0.003
_ROUNDS = 5
# Axes are averages, and need fewer digits than the points do. At full price, small groups are never kept.
_AXIS_PRICE = 0.3
_ENOUGH = 1000  # points to measure a group's spread by
# A residual this many times the median one is an outlier, and is taken off its coordinate.
_GROSS = 5
_LEFT_BEHIND = 0.4  # about this share of it stays, since the neighbours have outliers too


@dataclass(frozen=True, eq=False)
class Flats:
    """The points in their span: as directions or, for affine subspaces, about their mean with spread 1."""

    points: Floats
    affine: bool
    noise: float  # the length of a typical residual, or else of rounding

    @classmethod
    def of(cls, solution: Solution) -> Self:
        points, residuals, affine = solution.points, solution.residuals, solution.form.affine
        doubts = np.zeros(len(points))
        if solution.form.outliers:
            gross = residuals * (np.abs(residuals) > _GROSS * np.median(np.abs(residuals)))
            points, residuals = points - gross, residuals - gross
            doubts = _LEFT_BEHIND * lengths(gross)
        sizes = lengths(points)
        if affine:
            points = points - points.mean(axis=0)
            spread = float(lengths(lengths(points))) / np.sqrt(len(points)) or 1.0
            rounding, sizes = solution.tolerance * np.median(sizes) / spread, np.full(len(points), spread)
        else:
            rounding, sizes = solution.tolerance, np.where(sizes > 0, sizes, 1.0)
        if 0 < solution.rank < points.shape[1]:
            points = points @ solution.span.T
        noise = max(np.median(lengths(residuals) / sizes), np.mean(doubts / sizes))
        return cls(points / sizes[:, None], affine, float(max(noise, rounding)))

    @property
    def grain(self) -> float:
        return max(self.noise / 2, RESOLUTION)

    def only(self, members: Indices) -> Self:
        return replace(self, points=self.points[members])

    def _centred(self, members: Indices) -> tuple[Floats, Floats]:
        points = self.points[members]
        centre = points.mean(axis=0) * self.affine
        return centre, points - centre

    def code_length(self, members: Indices) -> float:
        """What it takes to write a group down to within the grain, its subspace and its labels included.

        This is the lossy coding length of Ma, Derksen, Hong and Wright (2007), in nats per point of the data.
        """
        (n, dimension), m = self.points.shape, len(members)
        _, points = self._centred(members[:: 1 + m // max(_ENOUGH, 8 * dimension)])
        gram = points.T @ points if m > dimension else points @ points.T
        gram /= len(points) * self.grain**2
        volume = np.log(np.linalg.cholesky(gram + np.eye(len(gram))).diagonal()).sum()
        return float(((m + _AXIS_PRICE * dimension) * volume + m * np.log(n / m)) / n)

    def fit(self, members: Indices) -> "Flat":
        """The least subspace that holds a group to within the noise."""
        centre, points = self._centred(members)
        _, values, axes = np.linalg.svd(points, full_matrices=False)
        squares = values**2 / len(members)
        rank = np.count_nonzero(squares > self.noise**2)
        return Flat(centre, axes[:rank], 2 * max(float(np.sqrt(squares[rank:].sum())), self.noise))

    def misfits(self, labels: Indices, fitted: Mask) -> Floats:
        """(n, k): how badly each group's Gaussian predicts each point, as if that point had been left out.

        Every point has a scale of its own, so a poorly measured one is not drawn to the loosest group.
        """
        n, dimension = self.points.shape
        columns = []
        for members in members_of(np.where(fitted, labels, labels.max() + 1))[: labels.max() + 1]:
            centre, points = self._centred(members)
            m, offsets = len(members), self.points - centre
            _, values, axes = np.linalg.svd(points, full_matrices=False)
            shares = values**2 / (values**2 + m * self.grain**2)
            reach = (dots(offsets, offsets) - (offsets @ axes.T) ** 2 @ shares) / (m * self.grain**2)
            volumes = np.full(n, -np.log1p(-shares).sum() + dimension * np.log(m))
            leverage = np.minimum(reach[members] * (m / max(m - 1, 1)) ** self.affine, 1 - 1e-9)
            volumes[members] += np.log1p(-leverage)
            reach[members] /= 1 - leverage
            columns.append(volumes + dimension * np.log(np.maximum(reach, 1e-300)))
        return np.column_stack(columns)

    def completed(self, labels: Indices, fitted: Mask) -> Indices:
        """With each point that is not `fitted` in the group that predicts it best."""
        if fitted.all():
            return labels
        labels = labels * fitted
        return np.where(fitted, labels, self.misfits(labels, fitted).argmin(axis=1))

    def refined(self, labels: Indices) -> Indices:
        """With points moved to the groups that predict them best, for a few rounds. No group is emptied."""
        everyone = np.ones(len(labels), dtype=np.bool_)
        for _ in range(_ROUNDS):
            moved: Indices = self.misfits(labels, everyone).argmin(axis=1)
            if (moved == labels).all() or not np.bincount(moved, minlength=labels.max() + 1).all():
                break
            labels = moved
        return labels

    def directions(self) -> Floats:
        """Unit vectors whose linear subspaces are the points' subspaces."""
        return unit(np.column_stack([self.points, np.ones(len(self.points))]) if self.affine else self.points)


@dataclass(frozen=True, eq=False)
class Flat:
    centre: Floats
    axes: Floats  # (rank, d) orthonormal rows
    thickness: float

    def holds(self, points: Floats) -> bool:
        offsets = points - self.centre
        offsets -= offsets @ self.axes.T @ self.axes
        return bool(dots(offsets, offsets).mean() <= self.thickness**2)
