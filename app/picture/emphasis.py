"""Edges that have just appeared or vanished, marked for a moment."""

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Indices, missing_from
from ...solver.solution import Solution
from .primitives import Item, Picture, Segments
from .sketch import both_signs
from .theme import translucent

SECONDS = 0.7
_MOST_MARKED = 400  # past this the whole graph has changed, and marks would only hide it
_MOST_COMPARED = 400_000
_SPREAD = 2**31


@dataclass(frozen=True)
class _Change:
    time: float
    gained: bool


class Emphasis:
    def __init__(self) -> None:
        self._changes: dict[int, _Change] = {}
        self._count = 0
        self._time = 0.0

    def __bool__(self) -> bool:
        return bool(self._changes)

    def note(self, before: Solution | None, after: Solution | None) -> None:
        """Record the differences, where the points have kept their indices."""
        if before is after:
            return
        if before is None or after is None or not _comparable(before, after):
            self._changes.clear()
            return
        self._count = len(after.points)
        old, new = _keys(before), _keys(after)
        if len(old) == len(new):
            differing = np.flatnonzero(old != new)
            old, new = old[differing], new[differing]
        gained, lost = new[missing_from(new, old)], old[missing_from(old, new)]
        if len(gained) + len(lost) > _MOST_MARKED:
            self._changes.clear()
            return
        self._changes |= dict.fromkeys(gained.tolist(), _Change(self._time, True))
        self._changes |= dict.fromkeys(lost.tolist(), _Change(self._time, False))

    def advance(self, time: float) -> None:
        self._time = time
        self._changes = {key: change for key, change in self._changes.items() if time - change.time < SECONDS}

    def items(self, picture: Picture) -> list[Item]:
        """Gained edges thick and solid, lost ones dashed; both fading."""
        items: list[Item] = []
        for gained in (False, True) if picture.has_edges else ():
            marked = {key: change.time for key, change in self._changes.items() if change.gained == gained}
            if not marked:
                continue
            sources, signed = np.divmod(np.array(list(marked)), _SPREAD)
            targets = signed // 2 + self._count * (signed % 2)
            ages = self._time - np.array(list(marked.values()))
            # In a few steps, so that most frames of a drag find an older mark unchanged.
            opacity = np.ceil(4 * (1 - ages / SECONDS)) / 4.5
            if len(picture.nodes) > self._count:
                sources, targets = both_signs(sources, targets, self._count)
                opacity = np.tile(opacity, 2)
            ends = picture.nodes.take(np.stack([sources, targets], axis=1), axis=0, mode="wrap")
            colours = translucent(picture.theme.gained if gained else picture.theme.lost, opacity)
            items.append(Segments(ends, 2.0 if gained else 1.0, dashed=not gained, colours=colours))
        return items


def _comparable(before: Solution, after: Solution) -> bool:
    (count, dimension), (new_count, new_dimension) = before.points.shape, after.points.shape
    if dimension != new_dimension or max(len(before.edges[0]), len(after.edges[0])) > _MOST_COMPARED:
        return False
    return count == new_count or np.array_equal(before.points, after.points[:count])


def _keys(solution: Solution) -> Indices:
    """One number an edge, which does not depend on how many points there are."""
    sources, targets = solution.edges
    count = len(solution.points)
    return sources * _SPREAD + np.where(targets < count, 2 * targets, 2 * (targets - count) + 1)
