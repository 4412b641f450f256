"""A shorter route for the outlier form, where most coordinates keep a residual.

A vertex is k columns and k coordinates that they fit exactly. Each step frees a column or a coordinate, and
goes on past every change of sign for as long as the objective falls, as Barrodale and Roberts (1973) do.
An answer counts only if its dual proves it and it owes nothing to rounding; `lasso_path.py` solves the rest.
"""

from collections.abc import Iterator

import numpy as np

from ..geometry.arrays import Floats, Indices, dots, lengths
from ..geometry.progress import Tick
from .lasso_path import Batch, Dual, Optima, row_blocks, widened

_MARGIN = 1e-9
_NUDGE = 1e-10  # moves each target off the vertices where many residuals vanish at once
_FAINT = 1e-7
_BATCH_VALUES = 2**15


class _Vertices(Batch):
    """Each slot that is `used` holds a column and a coordinate. The constant one is never let go."""

    def __init__(self, dual: Dual, targets: Indices, floors: Floats) -> None:
        count, columns = len(targets), dual.columns[: -dual.units]
        self.targets, self.floors = targets, floors
        goals = columns[targets]
        nudges = np.sin(np.arange(1.0, goals.shape[1] + 1) ** 2) * (np.arange(goals.shape[1]) < dual.units)
        self.goals = goals + _NUDGE * lengths(goals)[:, None] * nudges
        self.members = (targets == 0).astype(np.intp)[:, None]
        self.tight = np.full((count, 1), goals.shape[1] - 1)
        self.used = np.full((count, 1), dual.affine)


def descend(dual: Dual, targets: Indices, errors: Floats, tick: Tick) -> Iterator[Optima]:
    """The optima that can be proved this way. It gives up early where most are not."""
    size = max(_BATCH_VALUES // dual.units, 16)
    floors = np.maximum(_FAINT * lengths(dual.columns[targets]), 4 * errors)
    for first in range(0, len(targets), size):
        state, proved = _Vertices(dual, targets[first : first + size], floors[first : first + size]), 0
        for _ in range(100 + 20 * dual.units):
            tick()
            try:
                with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                    found = _step(dual, state)
            except np.linalg.LinAlgError:
                break
            if found.targets.size:
                proved += len(found.targets)
                yield found
            if not state.targets.size:
                break
        if proved < size / 4:
            return


def _step(dual: Dual, state: _Vertices) -> Optima:
    columns, weight = dual.columns[: -dual.units], 1 / dual.columns[-dual.units, 0]
    each, used, tight = np.arange(len(state.targets)), state.used, state.tight
    rows, width = each[:, None], used.shape[1]
    active = columns.take(state.members, axis=0)
    square = np.take_along_axis(active, tight[:, None], axis=2)
    inverses = np.linalg.inv(np.where(used[:, None] & used[..., None], square, np.eye(width)))
    inverses *= used[:, None]
    # Row s is the combination of the active columns that is 1 on slot s's coordinate and 0 on the others.
    edges = inverses @ active
    loose = np.ones(state.goals.shape, dtype=np.bool_)
    loose[used.nonzero()[0], tight[used]] = False

    def split(vectors: Floats) -> tuple[Floats, Floats]:
        """The weights that match these vectors on the tight coordinates, and what they leave."""
        matched = vectors[rows, tight][:, None]
        return (matched @ inverses)[:, 0], (vectors - (matched @ edges)[:, 0]) * loose

    weights, residuals = split(state.goals)
    duals = weight * np.sign(residuals)
    free = (inverses @ np.sign(weights)[..., None] - edges @ duals[..., None])[..., 0]
    duals[used.nonzero()[0], tight[used]] = free[used]

    entering = np.empty_like(each)
    for block in row_blocks(len(each), dual):
        table = np.abs(duals[block] @ dual.transposed[:, : len(columns)])
        table[rows[: len(table)], np.where(used, state.members, state.targets[:, None])[block]] = 0
        table[each[: len(table)], state.targets[block]] = 0
        entering[block] = table.argmax(axis=1)
    heights = dots(duals, columns[entering]) * (entering != state.targets)
    column_weights, column_rest = split(columns[entering])
    column_gain = np.abs(heights) - 1
    gains = (np.abs(free) - weight) * (tight < dual.units)
    steepness = np.where(used & (gains > _MARGIN * weight), gains / np.sqrt(dots(edges, edges)), -1)
    slots = steepness.argmax(axis=1)
    adding = (column_gain > _MARGIN) & (column_gain > steepness[each, slots] * lengths(column_rest))
    going = adding | (steepness[each, slots] > 0)

    # Along the edge the weights and residuals fall at these rates, and each sign that changes slows the gain.
    signs = np.sign(np.where(adding, heights, free[each, slots]))[:, None]
    weight_rates = signs * np.where(adding[:, None], column_weights, inverses[each, slots])
    rates = signs * np.where(adding[:, None], column_rest, -edges[each, slots] * loose)
    rates, values = np.hstack([weight_rates, weight * rates]), np.hstack([weights, weight * residuals])
    stops = np.where(values * rates > 0, values / rates, np.inf)
    order = stops.argsort(axis=1)
    spent = 2 * np.abs(rates[rows, order]).cumsum(axis=1)
    leaving = order[
        each, (spent >= np.where(adding, column_gain, gains[each, slots])[:, None]).argmax(axis=1)
    ]

    exact, left = split(columns[state.targets])
    touches = (active @ duals[..., None])[..., 0]
    doubtful = (np.abs(exact) * lengths(active) < state.floors[:, None]) | ~(
        np.abs(touches - np.sign(exact)) < _MARGIN
    )
    gaps = (weight * np.abs(left) - duals * left).sum(axis=1)
    done = ~going & ~(doubtful & used).any(axis=1) & (gaps < _MARGIN * np.abs(exact).sum(axis=1) + 1e-300)
    found = Optima(state.targets[done], duals[done], state.members[done], exact[done])
    going &= np.isfinite(stops[each, leaving])
    _pivot(state, *(part[going] for part in (each, adding, entering, slots, leaving - width)))
    state.keep(going)
    return found


def _pivot(state: _Vertices, which: Indices, *move: Indices) -> None:
    """`leaving` is the coordinate that becomes tight or, counted back from the end, the slot that empties."""
    adding, entering, slots, leaving = move
    width = state.used.shape[1]
    growing = adding & (leaving >= 0)
    if (growing & state.used[which].all(axis=1)).any():
        state.members, state.tight, state.used = map(widened, (state.members, state.tight, state.used))
    slots = np.where(growing, state.used[which].argmin(axis=1), np.where(adding, leaving + width, slots))
    state.used[which, slots] = True
    state.members[which, slots] = np.where(adding, entering, state.members[which, slots])
    # Where a coordinate and a column both go, the column's coordinate moves into the other's slot.
    state.tight[which, slots] = np.where(leaving >= 0, leaving, state.tight[which, leaving % width])
    shrinking = (adding == 0) & (leaving < 0)
    state.used[which[shrinking], leaving[shrinking] + width] = False
