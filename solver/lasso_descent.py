"""A shorter route for the noise form: descent over active sets, straight at the λ that is asked for.

On a set of signed columns the optimum has a closed form. Each step moves towards it, and either lets go of a
column whose weight reaches zero or takes in the one that most violates the dual. An answer counts only if it
leaves a real residual and is proved unique by a margin; `lasso_path.py` solves whatever is left.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import Floats, Indices, Mask, dots, lengths, unit
from ..geometry.progress import Tick
from .lasso_path import Batch, Dual, Optima, joined, row_blocks, widened

_MARGIN = 1e-8
_LEAST_RESIDUAL = 1e-6
_BATCH_VALUES = 2**17
# With more columns than this, one pass over them all finds a pool of candidates for the next several steps.
_MANY_COLUMNS = 6000
_POOL = 48
_WORTH_SORTING = 12_000
_WORTH_ROUGH = 1_000_000


class _Descent(Batch):
    """A batch of targets. Slots with the sign 0 are empty, and have a row of the identity in `grams`."""

    # It is too large to copy at every step, and `keep` does not see a slot. `rows` indexes it.
    __slots__ = ("nearness",)

    def __init__(self, dual: Dual, targets: Indices, floors: Floats) -> None:
        count, columns, pooled = len(targets), dual.columns, len(dual.columns) > _MANY_COLUMNS
        self.targets, self.floors, self.rows = targets, floors, np.arange(count)
        self.polished = np.zeros(count, dtype=np.bool_)
        self.members, self.signs = np.zeros((count, 1), dtype=np.intp), np.zeros((count, 1))
        self.weights, self.grams = np.zeros((count, 1)), np.ones((count, 1, 1))
        self.pools = np.zeros((count, _POOL * pooled), dtype=np.intp)
        self.nearness = np.empty((count, _POOL if pooled else len(columns)), np.float32)
        each, nearest, sizes = np.arange(count), np.empty_like(targets), lengths(columns)
        for block in row_blocks(count, dual):
            along = np.abs(unit(columns[targets[block]]) @ dual.transposed)
            along[each[: len(along)], targets[block]] = 0
            cosines = along / sizes
            nearest[block] = np.where(cosines.any(axis=1), cosines.argmax(axis=1), targets[block] == 0)
            if pooled:
                self.choose_pools(each[block], cosines, dual)
            else:
                self.nearness[block] = _nearness(sizes**2, along)
        if dual.affine:
            self.add(each, nearest, np.ones(count), columns)
            self.weights[:, 0] = columns[targets, -1] / columns[nearest, -1]

    def choose_pools(self, which: Indices, table: Floats, dual: Dual) -> Indices:
        """The highest column of each stretch of the table, the short last one included."""
        stretch = table.shape[1] // (_POOL - 1)
        whole = stretch * (_POOL - 1)
        highest = table[:, :whole].reshape(len(which), _POOL - 1, stretch).argmax(axis=2)
        last = table[:, whole - 1 :].argmax(axis=1) + whole - 1
        self.pools[which] = pools = np.column_stack([highest + np.arange(0, whole, stretch), last])
        pooled, goals = dual.columns.take(pools, axis=0), unit(dual.columns[self.targets[which]])
        along = (pooled @ goals[..., None])[..., 0]
        self.nearness[self.rows[which]] = _nearness(dots(pooled, pooled), along)
        return pools

    def add(self, which: Indices, members: Indices, signs: Floats, columns: Floats) -> None:
        if self.signs[which].all(axis=1).any():
            count, width = self.signs.shape
            self.members, self.signs = widened(self.members), widened(self.signs)
            self.weights, grams = widened(self.weights), np.tile(np.eye(self.signs.shape[1]), (count, 1, 1))
            grams[:, :width, :width], self.grams = self.grams, grams
        slots, entering = (self.signs[which] == 0).argmax(axis=1), columns[members] * signs[:, None]
        self.members[which, slots], self.signs[which, slots] = members, signs
        products = (columns.take(self.members[which], axis=0) @ entering[..., None])[..., 0]
        products *= self.signs[which]
        # The nudge keeps a dependent column from making the matrix exactly singular.
        products[np.arange(len(which)), slots] += 1e-15
        self.grams[which, slots] = self.grams[which, :, slots] = products

    def solve(self, sides: Floats) -> Floats:
        """With the `grams`. Most sets are far smaller than the largest, and are solved at their own size."""
        count, width = self.signs.shape
        if count * width**2 < _WORTH_SORTING:
            return np.asarray(np.linalg.solve(self.grams, sides), np.float64)
        sizes = -(-((self.signs != 0) * np.arange(1, width + 1)).max(axis=1) // 3) * 3
        solved = np.zeros(sides.shape)
        for size in np.bincount(sizes).nonzero()[0].tolist():
            (rows,) = (sizes == size).nonzero()
            solved[rows, :size] = np.linalg.solve(self.grams[rows, :size, :size], sides[rows, :size])
        return solved

    def drop(self, which: Indices, slots: Indices) -> None:
        self.signs[which, slots] = self.weights[which, slots] = 0
        self.grams[which, slots] = self.grams[which, :, slots] = 0
        self.grams[which, slots, slots] = 1


def _nearness(squares: Floats, along: Floats) -> Floats:
    """1 over a column's distance from the target's line. Taking near ones first saves two steps in five."""
    return 1 / np.sqrt(np.maximum(squares - along**2, 1e-12))


def descend(dual: Dual, targets: Indices, errors: Floats, tick: Tick) -> Iterator[Optima]:
    """The optima that can be proved this way. It gives up early where most residuals vanish."""
    count, dimension = dual.columns.shape
    size = max(_BATCH_VALUES // max(dimension, 128), 16)
    floors = np.maximum(_LEAST_RESIDUAL * lengths(dual.columns[targets]), 4 * errors)
    for first in range(0, len(targets), size):
        state = _Descent(dual, targets[first : first + size], floors[first : first + size])
        pieces = []
        for _ in range(20 + 8 * min(count, dimension)):
            tick()
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                pieces.append(_step(dual, state, tick))
            if not state.targets.size:
                break
        yield (proved := _proved(dual, joined(pieces)))
        if len(proved.targets) < size / 4:
            return


def _best_on_sets(dual: Dual, state: _Descent, active: Floats) -> tuple[Floats, Floats, Floats]:
    """Each set's best weights whatever their signs, the dual that goes with them, and its least ‖e‖."""
    # Starting from the present residual, and not from the target, spares small residuals from cancellation.
    goals = dual.columns[state.targets] - ((state.weights * state.signs)[:, None] @ active)[:, 0]
    sides = [(active @ goals[..., None])[..., 0] * state.signs, np.abs(state.signs)]
    if dual.affine:
        sides.append(active[..., -1] * state.signs)
    stacked = np.stack(sides, axis=2)
    solved = state.solve(stacked)
    products = stacked.mT @ solved
    gaps, spent = dots(goals, goals) - products[:, 0, 0], products[:, 1, 1]
    if dual.affine:
        short, tilt, give = goals[:, -1] - products[:, 2, 0], products[:, 2, 1], products[:, 2, 2]
        gaps, spent = gaps + short**2 / give, spent - tilt**2 / give
    gaps = np.sqrt(gaps)
    # Where the set alone takes the dual out of its ball, the weights fall without end until one is zero.
    penalties = gaps / np.sqrt(np.maximum(dual.radius**2 - spent, 1e-12 * dual.radius**2))
    changes = solved[..., 0] - penalties[:, None] * solved[..., 1]
    if dual.affine:
        lifts = (short + penalties * tilt) / give
        changes += lifts[:, None] * solved[..., 2]
        goals[:, -1] += lifts
    goals -= ((changes * state.signs)[:, None] @ active)[:, 0]
    return state.weights + changes, goals / penalties[:, None], gaps


def _step(dual: Dual, state: _Descent, tick: Tick) -> Optima:
    """Take one step, and give the targets that no other column comes near."""
    best, duals, gaps = _best_on_sets(dual, state, dual.columns.take(state.members, axis=0))
    going = (gaps > state.floors) & np.isfinite(best.sum(axis=1))
    reaches = np.where(best < 0, state.weights / (state.weights - best), 1.0)
    shares = reaches.min(axis=1)
    state.weights += shares[:, None] * (best - state.weights)
    (blocked,) = (going & (shares < 1)).nonzero()
    state.drop(blocked, reaches[blocked].argmin(axis=1))

    (ready,) = (going & (shares == 1)).nonzero()
    targets, members, signs = state.targets[ready], state.members[ready], state.signs[ready]
    coefficients, duals = best[ready] * signs, duals[ready]
    entering, heights = _most_violated(dual, state, ready, duals, tick)
    violated = np.abs(heights) > 1 + _MARGIN
    # A small residual loses digits in the step that reaches it. One more on the same set restores them.
    rough = ~(violated | state.polished[ready] | _on_ball(dual, duals))
    going[ready], state.polished[ready] = violated | rough, rough
    state.add(ready[violated], entering[violated], np.sign(heights[violated]), dual.columns)
    state.keep(going)

    clear = (np.abs(heights) < 1 - _MARGIN) & ~rough
    return Optima(targets[clear], duals[clear], members[clear], coefficients[clear])


def _proved(dual: Dual, found: Optima) -> Optima:
    """Those whose dual lies on the ball and touches just their columns, none of which has a faint weight."""
    _, duals, members, coefficients = found
    heights = (dual.columns.take(members, axis=0) @ duals[..., None])[..., 0]
    sizes = np.abs(coefficients)
    doubtful = (np.abs(heights - np.sign(coefficients)) > _MARGIN) | (sizes < _MARGIN * sizes.max(1)[:, None])
    return found.only(_on_ball(dual, duals) & ~(doubtful & (sizes > 0)).any(axis=1))


def _on_ball(dual: Dual, duals: Floats) -> Mask:
    bound = duals[:, : duals.shape[1] - dual.affine] / dual.radius
    result: Mask = np.abs(dots(bound, bound) - 1) < _MARGIN
    return result


def _most_violated(
    dual: Dual, state: _Descent, ready: Indices, duals: Floats, tick: Tick
) -> tuple[Indices, Floats]:
    """For each dual, a column outside its set that violates it or nearly so, if any does, and its height."""
    targets = state.targets[ready, None]
    own = np.hstack([targets, np.where(state.signs[ready] == 0, targets, state.members[ready])])
    entering, lacking = np.zeros(len(ready), dtype=np.intp), np.arange(len(ready))
    if state.pools.size:
        pools = state.pools[ready]
        excess = np.abs(dual.columns.take(pools, axis=0) @ duals[..., None])[..., 0] - (1 + _MARGIN)
        excess *= state.nearness[state.rows[ready]] * (pools != targets)
        entering = pools[lacking, excess.argmax(axis=1)]
        (lacking,) = (excess.max(axis=1) <= 0).nonzero()

    def heights() -> Floats:
        outside: Mask = np.logical_and.reduce(entering != own.T)
        return dots(duals, dual.columns.take(entering, axis=0)) * outside

    # float32 finds most violations in half of the time. Only float64 can show that there is none.
    if len(lacking) * dual.columns.size > _WORTH_ROUGH:
        entering[lacking] = _highest(
            dual, state, ready[lacking], duals[lacking].astype(np.float32), own[lacking], tick
        )
        lacking = lacking[~(np.abs(heights()[lacking]) > 1 + _MARGIN)]
    entering[lacking] = _highest(dual, state, ready[lacking], duals[lacking], own[lacking], tick)
    return entering, heights()


def _highest(
    dual: Dual, state: _Descent, which: Indices, duals: NDArray[np.floating], own: Indices, tick: Tick
) -> Indices:
    """For each dual, the most promising of all the columns but its `own`, in the duals' precision."""
    columns = dual.rough if duals.dtype == np.float32 else dual.transposed
    entering = np.empty(len(which), dtype=np.intp)
    for block in row_blocks(len(which), dual):
        tick()
        table = duals[block] @ columns
        each = np.arange(len(table))[:, None]
        np.abs(table, out=table)
        table[each, own[block]] = 0
        if state.pools.size:
            pools = state.choose_pools(which[block], table, dual)
            table = table[each, pools]
        table -= 1 - _MARGIN
        table *= state.nearness.take(state.rows[which[block]], axis=0)
        best = table.argmax(axis=1)
        entering[block] = pools[each[:, 0], best] if state.pools.size else best
    return entering
