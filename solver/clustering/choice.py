"""Choosing the form and its λ from the points alone."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.arrays import Floats, Indices, Mask, dots, lengths, unit
from ..form import Form
from ..representations import Representations
from ..validation import as_points
from ..variants import build_setting, find_residuals, represent_in

_SAMPLE = 256
_PROBES = 24
# How many times the λ at which a typical point first takes a neighbour.
_MARGIN = 4.0
_NEAREST = 4
_LOPSIDED = 1 / 3
_MOST_RANK_TO_PROBE = 32


def default_lambda(points: ArrayLike, kind: Literal["noise", "outliers"], affine: bool = False) -> float:
    """A λ for the noise or the outlier form: four times the one at which a typical point takes a neighbour."""
    if kind not in ("noise", "outliers"):
        raise ValueError(f'The kind must be "noise" or "outliers", not {kind!r}.')
    checked = as_points(points)
    checked = checked - checked.mean(axis=0) if affine else checked
    sample = _sample(len(checked), _SAMPLE)
    pulls = np.abs((unit if kind == "noise" else np.sign)(checked[sample]) @ checked.T)
    pulls[np.arange(len(sample)), sample] = 0
    strongest = pulls.max(axis=1)
    if not strongest.any():
        return 1.0
    # A subspace of short points must not be left without neighbours.
    low, middle = np.quantile(strongest[strongest > 0], [0.05, 0.5])
    return float(f"{_MARGIN / min(middle, 2 * low):.2g}")


def choose_form(points: ArrayLike, n_clusters: int | None = None) -> Form:
    """The form that `cluster` solves when it is given none. It is the same for every `n_clusters`."""
    return choose_with_reasons(as_points(points), None)[0]


def choose_with_reasons(points: Floats, affine: bool | None) -> tuple[Form, list[str]]:
    """A form, affine or not as asked, and sentences that say why it was chosen."""
    lopsided = _lopsidedness(points) > _LOPSIDED if affine is None else affine
    form = Form(noise=default_lambda(points, "noise", lopsided), affine=lopsided)
    fitted, sparse = _probe(
        points, Form(noise=1e6 * default_lambda(points, "noise"), affine=bool(affine)), True
    )
    if sparse:
        return Form(affine=bool(affine)), ["The points lie exactly in subspaces, so no residual is allowed."]
    reasons = []
    if affine is None and lopsided:
        reasons.append("The points are unlike their negatives, so their subspaces are taken to be affine.")
    if not lopsided and _probe(points, form, False)[0]:
        return Form(), ["Exact representations are cheap for these points, so no residual is allowed."]
    return form, [
        *reasons,
        f"The points are taken to be noisy, and λ = {form.noise:g} is set from their size.",
    ]


def _sample(count: int, most: int) -> Indices:
    return np.random.default_rng(0).permutation(count)[:most]


def _probe(points: Floats, form: Form, only_low_rank: bool) -> tuple[bool, bool]:
    """Whether most of a sample is left with no residual, and whether by fewer neighbours than the rank."""
    n, dimension = points.shape
    setting = build_setting(points, form, None)
    rank = len(setting.span)
    if only_low_rank and rank > _MOST_RANK_TO_PROBE:
        return False, False
    wanted: Mask = np.isin(np.arange(n), _sample(n, _PROBES))
    rows = represent_in(setting, Representations.blank(n, dimension), wanted, None)
    fitted = lengths(find_residuals(points, rows)) <= 2 * setting.errors * setting.chart.scale
    sparse = fitted & (np.bincount(rows.sources, minlength=n) < rank)
    return bool(fitted[wanted].mean() > 0.5), bool(sparse[wanted].mean() > 0.5)


def _lopsidedness(points: Floats) -> float:
    """About 0 where −x has neighbours as near as x has, as in linear subspaces, and up to 1 where it has not."""
    if len(points) <= 2 * _NEAREST or not points.any():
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
