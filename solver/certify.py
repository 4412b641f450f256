"""Proving bases optimal from fresh inverses, and pivoting on where they are not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Indices, dots, lengths
from .frame import Frame
from .pricing import Scan
from .simplex import NUDGE, Bases, descend, duals_of, invert, nudged, weigh

# How far a small basis may magnify the error in |w · x| before a near miss stops counting as a tie.
_MAX_LEVERAGE = 300.0
_MAX_BAND = 1e-4
_PATIENCE = 30


@dataclass(frozen=True, eq=False)
class Vertices:
    """Optimal bases, and the other columns that lie on each one's facet."""

    bases: Bases
    weights: Floats  # (r, m), not nudged, and positive where they have the sign that the dual gives them
    zero_level: Floats  # (r, m): weights up to this are arithmetic error
    duals: Floats  # (r, m)
    tight_owners: Indices  # positions in the batch, sorted
    tight_columns: Indices
    tight_signs: Floats


def band_widths(frame: Frame, dual_lengths: Floats) -> Floats:
    """Columns whose |w · x| is further than this from 1 are certainly off the facet."""
    reach = frame.precision * _MAX_LEVERAGE * frame.sizes.max()
    return np.minimum(reach * dual_lengths, _MAX_BAND)


def optimise(frame: Frame, bases: Bases, search: Scan, tick: Callable[[], None]) -> Iterator[Vertices]:
    """Optimal bases for all the targets, in the groups in which they are proved."""
    attempt = 0
    while True:
        descend(frame, bases, search, tick)
        # Only input at the very edge of float64 gets this far; a widening tolerance lets it end.
        leniency = 2.0 ** max(0, attempt - _PATIENCE)
        attempt += 1
        matrices = frame.directions(bases.columns.T)
        bases.inverses = inverses = invert(matrices)
        costs = bases.costs(frame)
        duals = duals_of(inverses, costs)
        duals += duals_of(inverses, costs - np.einsum("mkc,cm->km", matrices, duals))
        goals = frame.directions(bases.targets).T
        weights = weigh(inverses, goals)
        weights += weigh(inverses, goals - np.einsum("mkc,km->cm", matrices, weights))
        sensitivity = np.sqrt(np.einsum("kcm,kcm->km", inverses, inverses))
        zero_level = np.minimum(sensitivity, 1e5) * (frame.precision * (1 + np.abs(weights).sum(axis=0)))
        aligned = weights * np.sign(costs)
        # The nudge can hide a tiny weight of the wrong sign.
        unsound = (aligned < -leniency * zero_level).any(axis=0)

        owners, columns, products, excess = _rivals(frame, bases, duals, search, leniency)
        (beaten,) = (excess > 1).nonzero()
        failed = unsound.copy()
        failed[owners[beaten]] = True
        tight = excess >= -1
        if not failed.any():
            yield Vertices(
                bases, aligned, zero_level, duals, owners[tight], columns[tight], np.sign(products[tight])
            )
            return
        (done,) = (~failed).nonzero()
        if done.size:
            tight &= ~failed[owners]
            yield Vertices(
                bases.take(done),
                aligned[:, done],
                zero_level[:, done],
                duals[:, done],
                np.searchsorted(done, owners[tight]),
                columns[tight],
                np.sign(products[tight]),
            )

        signs = np.where(aligned < -zero_level, weights, costs)
        bases.weights[:, unsound] = nudged(weights, signs, NUDGE * 1e-4)[:, unsound]
        beaten = beaten[~unsound[owners[beaten]]]
        beaten = beaten[np.argsort(-np.abs(products[beaten]))]
        movers, best = np.unique(owners[beaten], return_index=True)
        moving, entering = bases.take(movers), columns[beaten[best]]
        gains = (np.abs(products[beaten[best]]) - 1) / frame.sizes[entering]
        moving.pivot(entering, weigh(moving.inverses, frame.directions(entering).T), costs[:, movers], gains)
        bases.columns[:, movers], bases.weights[:, movers] = moving.columns, moving.weights
        bases.inverses[:, :, movers] = moving.inverses
        bases = bases.take(failed.nonzero()[0])


def _rivals(
    frame: Frame, bases: Bases, duals: Floats, search: Scan, leniency: float
) -> tuple[Indices, Indices, Floats, Floats]:
    """Pairs (owner, column) near or past the facet, their w · x, and |w · x| − 1 in units of its error."""
    dual_lengths = lengths(duals.T)
    bands = leniency * band_widths(frame, dual_lengths)
    owners, columns = search.rivals(np.vstack([bases.columns, bases.targets]), duals, bands)
    if not owners.size:
        return owners, columns, np.empty(0), np.empty(0)
    vectors = frame.coordinates.take(columns, axis=0)
    products = dots(vectors, duals.T.take(owners, axis=0))
    gaps = np.abs(products) - 1
    errors = (leniency * frame.precision * dual_lengths).take(owners)
    reach, bands = frame.sizes.take(columns), bands.take(owners)
    # A column far outside its basis feels the errors of the basis's own columns many times over.
    (unclear,) = ((np.abs(gaps) > errors * reach) & (np.abs(gaps) < bands)).nonzero()
    if unclear.size:
        parts = weigh(bases.inverses.take(owners[unclear], axis=2), vectors[unclear].T)
        reach[unclear] += np.abs(parts).sum(axis=0)
    return owners, columns, products, gaps / np.minimum(errors * reach, bands)
