"""Choosing the form and its λ from the points alone."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.arrays import Floats, Indices, dots, lengths, unit
from ..form import Form
from ..representations import Representations
from ..rounding import find_rounding
from ..threads import threads_for
from ..validation import as_points
from ..variants import Setting, build_setting, find_residuals, represent_in

_SAMPLE = 256
_PROBES = 24
# How many times the λ at which a typical point first takes a neighbour.
_MARGINS = {"noise": 4.0, "outliers": 2.5}
_NEAREST = 4
_LOPSIDED = 1 / 3
_SPIKY = 1.35
# In fewer, one bad coordinate cannot be told; in more, the outlier form is slow.
_DIMENSIONS_FOR_OUTLIERS = range(8, 129)
_MOST_RANK_TO_PROBE = 32
# Rounding alone lets noisy points do with a few neighbours less than the rank, but not with this share.
_THIN = 0.75
_FEW_DIMENSIONS = 7
_FAINT = 0.01


def default_lambda(points: ArrayLike, kind: Literal["noise", "outliers"], affine: bool = False) -> float:
    """A λ for the noise or the outlier form: a few times the one at which most points take a neighbour."""
    if kind not in _MARGINS:
        raise ValueError(f'The kind must be "noise" or "outliers", not {kind!r}.')
    checked = as_points(points)
    checked = checked - checked.mean(axis=0) if affine else checked
    sample = _sample(len(checked), _SAMPLE)
    directions = (unit if kind == "noise" else np.sign)(checked[sample])
    strongest = np.zeros(len(sample))
    for first in range(0, len(checked), _SAMPLE):
        pulls = np.abs(directions @ checked[first : first + _SAMPLE].T)
        pulls[sample[:, None] == first + np.arange(pulls.shape[1])] = 0
        np.maximum(strongest, pulls.max(axis=1), out=strongest)
    if not strongest.any():
        return 1.0
    # A subspace of short points must not be left without neighbours.
    low, middle = np.quantile(strongest[strongest > 0], [0.05, 0.5]).tolist()
    return float(f"{min(_MARGINS[kind] / min(middle, 2 * low), 1e300):.2g}")


def choose_form(points: ArrayLike, n_clusters: int | None = None) -> Form:
    """The form that `cluster` solves when it is given none. It is the same for every `n_clusters`."""
    checked = as_points(points)
    with threads_for(checked):
        return choose_with_reasons(checked, None)[0]


def choose_with_reasons(points: Floats, asked: bool | None) -> tuple[Form, list[str]]:
    """A form, affine or not if `asked`, and sentences that say why it was chosen."""
    exact = Form(affine=bool(asked))
    spiky = points.shape[1] in _DIMENSIONS_FOR_OUTLIERS and _have_outliers(points)
    # A point with few outliers lies in a thin subspace too, so then every point must.
    if _share_in_subspaces(points, exact.affine) > (0.99 if spiky else 0.5):
        return exact, ["The points lie exactly in subspaces, so no residual is allowed."]
    reasons = []
    affine = _lopsidedness(points) > _LOPSIDED if asked is None else asked
    if affine and asked is None:
        reasons.append("The points are unlike their negatives, so their subspaces are taken to be affine.")
    if spiky:
        form = Form(outliers=default_lambda(points, "outliers", affine), affine=affine)
        reasons.append("Single coordinates stand out, so they are taken to be outliers.")
    else:
        form = Form(noise=default_lambda(points, "noise", affine), affine=affine)
        if not affine and _are_cheap(build_setting(points, form, None)):
            return exact, ["Exact representations are cheap for these points, so no residual is allowed."]
        reasons.append("The points are taken to be noisy.")
    return form, [*reasons, f"λ = {form.weight:g} is set from the points' size."]


def _sample(count: int, most: int) -> Indices:
    return np.random.default_rng(0).permutation(count)[:most]


def _probe(setting: Setting) -> tuple[Representations, Indices]:
    """The representations of a sample, and those of its points that are left with no residual."""
    points = setting.points
    wanted = np.zeros(len(points), dtype=np.bool_)
    wanted[_sample(len(points), _PROBES)] = True
    rows = represent_in(setting, Representations.blank(*points.shape), wanted, None)
    fitted = lengths(find_residuals(points, rows)) <= 2 * setting.errors * setting.chart.scale
    return rows, np.flatnonzero(wanted & fitted)


def _are_cheap(setting: Setting) -> bool:
    """Whether the noise form would leave most points with no residual, or there is no room for noise."""
    count, rank = len(setting.points), len(setting.span)
    if rank <= _FEW_DIMENSIONS and count > 4 * rank:
        return True
    return len(_probe(setting)[1]) > min(_PROBES, count) / 2


def _share_in_subspaces(points: Floats, affine: bool) -> float:
    """How much of a sample is spanned exactly by clearly fewer neighbours than the rank."""
    some = points[_sample(len(points), _SAMPLE)]
    values = np.linalg.svd(unit(some), compute_uv=False)
    rank = int(np.count_nonzero(values > find_rounding(some.T, None).level.tolerance * values[0]))
    # Probing in many dimensions is slow, and is worth it only where the points as a whole are thin.
    if rank > max(_MOST_RANK_TO_PROBE, _THIN * len(values)):
        return 0.0
    # Where most directions are faint and yet none is empty, they hold noise.
    if rank == len(values) > _FEW_DIMENSIONS and np.median(values) < _FAINT * values[0]:
        return 0.0
    weight = min(1e6 * default_lambda(points, "noise"), 1e300)
    setting = build_setting(points, Form(noise=weight, affine=affine), None)
    rows, fitted = _probe(setting)
    degrees, rank = np.bincount(rows.sources, minlength=len(points))[fitted], len(setting.span)
    sparse = degrees < rank if rank <= _FEW_DIMENSIONS else degrees <= _THIN * rank
    return int(np.count_nonzero(sparse)) / min(_PROBES, len(points))


def _have_outliers(points: Floats) -> bool:
    """Whether single coordinates stand out, and still more so in what each point's nearest leaves of it."""
    some = points[_sample(len(points), 4 * _SAMPLE)]
    if _spikiness(unit(some - np.median(some, axis=0))) < _SPIKY:
        return False
    some = unit(some)
    cosines = some @ some.T - np.eye(len(some))
    nearest = some[np.abs(cosines).argmax(axis=1)]
    return _spikiness(some - dots(some, nearest)[:, None] * nearest) > _SPIKY**2


def _spikiness(vectors: Floats) -> float:
    """The coordinates' kurtosis over that along random directions. Gross errors lie along the axes."""
    turned = vectors @ np.random.default_rng(0).normal(size=(vectors.shape[1], 64))
    squares = [(each - each.mean(axis=0)) ** 2 for each in (vectors, turned)]
    along_axes, at_random = (np.median((each**2).mean(0) / (each.mean(0) ** 2 + 1e-300)) for each in squares)
    return float(along_axes / at_random) if at_random else 0.0


def _lopsidedness(points: Floats) -> float:
    """About 0 where −x has neighbours as near as x has, as in linear subspaces, and else up to 1."""
    sizes = lengths(points)
    # Points that were scaled to one length are meant as directions.
    if len(points) <= 2 * _NEAREST or np.ptp(sizes) <= 1e-4 * sizes.max():
        return 0.0
    # Evening out the spread lets a small offset from the origin count.
    axes, values, _ = np.linalg.svd(points[_sample(len(points), 4 * _SAMPLE)], full_matrices=False)
    evened = axes * np.sqrt(values / (values[0] or 1.0))
    squares, products = dots(evened, evened), 2 * evened[:_SAMPLE] @ evened.T
    sums = squares[:_SAMPLE, None] + squares
    np.fill_diagonal(sums, np.inf)
    near, far = (
        np.partition(np.abs(sums + sign * products), _NEAREST)[:, :_NEAREST].sum(axis=1) for sign in (-1, 1)
    )
    return float(np.mean((far - near) / (far + near + 1e-12)))
