"""The fast search for optimal bases. What it finds is proved separately.

The dual w starts at zero and moves towards the target until its plane w · x = 1 touches a column. It then
turns about the columns it has touched, until there are r of them. That facet is usually the one that the
target's ray hits, or a few dual simplex pivots from it.
"""

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask, askew
from ..geometry.progress import Tick
from .bases import Bases, apply, row_lengths
from .candidates import Candidates
from .frame import Frame, column_lengths
from .general_position import LEAST_HEIGHT, likely_bases

_SMALLEST_PIVOT = 1e-10


class _Planes:
    """The moving planes. Each is (−w, margin, 1), whose product with a column is that column's slack."""

    def __init__(self, candidates: Candidates, rank: int, count: int) -> None:
        self._candidates = candidates
        self._slacks = np.zeros((rank + 2, count))
        self._slacks[-1] = 1
        self._travelled = np.zeros(count)

    @property
    def are_held(self) -> Mask:
        """Which have met a column at every step."""
        return np.isfinite(self._travelled)

    def keep(self, which: Indices) -> None:
        self._slacks, self._travelled = self._slacks.take(which, axis=1), self._travelled.take(which)

    def advance(self, targets: Indices, directions: Floats) -> Indices:
        """Move each w along its unit direction until it meets a column, and return those columns."""
        noise = self._candidates.noise
        speeds = np.zeros(self._slacks.shape)
        speeds[:-2], speeds[-2] = directions, -noise
        columns, ratios = self._candidates.first_hit(targets, speeds, self._slacks)
        distances = 1 / ratios
        self._slacks -= distances * speeds
        # The margin outgrows the arithmetic error, so slacks stay positive, and ties cannot stall the search.
        self._travelled += distances
        self._slacks[-2] += noise * self._travelled
        return columns


def ascend(frame: Frame, targets: Indices, candidates: Candidates) -> tuple[Bases, Mask]:
    """Bases that seem optimal among the candidates, and for which of the targets there is one."""
    rank = len(frame.signed)
    planes = _Planes(candidates, rank, len(targets))
    goals = frame.directions(targets)
    # A target whose candidates do not surround it runs into infinities, and is reported as not found.
    with np.errstate(all="ignore"):
        bases = _first_facets(frame, targets, goals, candidates, planes)
        live, places = bases, np.arange(len(targets))
        found = np.zeros(len(targets), dtype=np.bool_)
        for _ in range(20 + 6 * rank):
            norms = row_lengths(live.inverses)
            heights = apply(live.inverses, goals) / norms
            sound = np.maximum.reduce(norms) < 1 / _SMALLEST_PIVOT
            sound &= planes.are_held
            outside = np.minimum.reduce(heights) < LEAST_HEIGHT
            (going,) = (sound & outside).nonzero()
            if len(going) < len(places):
                found[places] = sound > outside
                if live is not bases:
                    bases.columns[:, places], bases.inverses[:, :, places] = live.columns, live.inverses
                if not going.size:
                    break
                live, places = live.take(going), places.take(going)
                goals, heights = goals.take(going, axis=1), heights.take(going, axis=1)
                planes.keep(going)
            leaving = heights.argmin(axis=0)
            normals = live.inverses[leaving, :, np.arange(len(leaving))].T
            entering = planes.advance(live.targets, normals / -column_lengths(normals))
            live.exchange(leaving, entering, apply(live.inverses, frame.directions(entering)))
    return bases, found & _are_distinct(frame, bases)


def ascend_unguarded(
    frame: Frame, targets: Indices, members: Indices, precision: type[np.floating], tick: Tick
) -> Bases | None:
    """The bases that the method for general position finds among the sorted `members`, if ties allow it."""
    count, goals = len(frame.members), frame.directions(targets).T.copy()
    with np.errstate(all="ignore"):
        try:
            columns, inverses, _, heights = likely_bases(
                frame.signed[:, :count], targets, goals, members, precision, tick
            )
        except np.linalg.LinAlgError:
            return None
        columns = np.concatenate([members, members + count]).take(columns.T)
        bases = Bases(targets, columns, inverses.transpose(1, 2, 0) * frame.sizes.take(columns)[:, None])
        sound = np.maximum.reduce(row_lengths(bases.inverses)) < 1 / _SMALLEST_PIVOT
    (found,) = (sound & (heights >= LEAST_HEIGHT) & _are_distinct(frame, bases)).nonzero()
    return bases.take(found) if found.size else None


def _are_distinct(frame: Frame, bases: Bases) -> Mask:
    """Having met nothing, the ratio test may answer with a point in use, or with the target itself."""
    members = np.concatenate([bases.columns % len(frame.members), bases.targets[None]])
    members.sort(axis=0)
    distinct: Mask = np.logical_and.reduce(members[1:] != members[:-1])
    return distinct


def _first_facets(
    frame: Frame, targets: Indices, goals: Floats, candidates: Candidates, planes: _Planes
) -> Bases:
    rank, count = goals.shape
    columns = np.empty((rank, count), dtype=np.intp)
    # The projector onto what the columns so far leave free, above their pseudo-inverse: one update fits both.
    stack = np.zeros((2 * rank, rank, count))
    stack.reshape(-1, count)[: rank * rank : rank + 1] = 1
    projectors = stack[:rank]

    def polish(projected: Floats) -> Floats:
        """A second projection removes what cancellation left of the first."""
        return projected if candidates.noise > 1e-10 else apply(projectors, projected)

    # Where a few columns already span the target, this gives the plane some other way to turn.
    nudge = 1e-7 * askew(rank)[:, None]
    leftover = goals
    for slot in range(rank):
        if slot:
            leftover = polish(apply(projectors, leftover + nudge))
            leftover /= column_lengths(leftover)
        columns[slot] = planes.advance(targets, leftover if slot else candidates.first_directions(goals))
        used = stack[: rank + slot]
        parts = apply(used, frame.directions(columns[slot]))
        parts[:rank] = free = polish(parts[:rank])
        stack[rank + slot] = row = free / np.add.reduce(free * free)
        used -= parts[:, None] * row
    return Bases(targets, columns, stack[rank:])
