"""The neighbourhood cones as a cover of the sphere, and what changes from one cover to the next.

The argument behind Theorem 5 keeps things local. Only three kinds of cone can meet a side of x_a's cone:
those of its two ends, those with x_a as a corner, and one that has the very same side the other way round.

Sides run with the open sphere on their left. The side from entry p of X± to entry q has the key 2n·p + q.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats, Indices, Mask, unit, with_negatives
from .rows import Rows, opposite


def side_keys(tails: Indices, heads: Indices, n: int) -> Indices:
    keys: Indices = tails * (2 * n) + heads
    return keys


@dataclass(frozen=True, eq=False)
class Cover:
    """The neighbourhood cones of n points in 3D."""

    points: Floats
    outlines: Rows
    outer: Mask  # the vertices of the hull of X±
    tolerance: float

    @cached_property
    def directions(self) -> Floats:
        return with_negatives(unit(self.points))

    @cached_property
    def fingerprints(self) -> Indices:
        return self.outlines.fingerprints(len(self.points))

    def ends(self, keys: Indices) -> tuple[Floats, Floats]:
        tails, heads = np.divmod(keys, len(self.directions))
        return self.directions.take(tails, axis=0), self.directions.take(heads, axis=0)

    def reversed(self, keys: Indices) -> Indices:
        tails, heads = np.divmod(keys, len(self.directions))
        return side_keys(heads, tails, len(self.points))

    def mirrored(self, keys: Indices) -> Indices:
        n = len(self.points)
        tails, heads = np.divmod(keys, 2 * n)
        return side_keys(opposite(heads, n), opposite(tails, n), n)

    def padded(self, longer: "Cover") -> tuple["Cover", Indices]:
        """This cover with zero points, which have no cones, where the longer one seems to have gained some.

        Also where each entry of X± now is.
        """
        n, gained = len(self.points), len(longer.points) - len(self.points)
        first = int(np.append((self.points != longer.points[:n]).ravel(), True).argmax()) // 3
        places = np.delete(np.arange(n + gained), slice(first, first + gained))
        places = np.concatenate([places, places + n + gained])
        at = [first] * gained
        outlines = Rows.packed(places[self.outlines.values], np.insert(self.outlines.sizes, at, 0))
        points, outer = np.insert(self.points, at, 0, axis=0), np.insert(self.outer, at, False)
        return Cover(points, outlines, outer, self.tolerance), places


@dataclass(frozen=True, eq=False)
class Change:
    """What differs between two covers, as masks over X±."""

    altered: Mask  # points that moved, or whose cones differ
    near: Mask  # the corners of the cones that those may meet

    @classmethod
    def between(cls, old: Cover, new: Cover) -> "Change":
        n = len(new.points)
        moved = old.outer != new.outer
        moved[(old.points != new.points).ravel().nonzero()[0] // 3] = True
        reshaped = old.fingerprints != new.fingerprints
        reshaped[new.outlines.containing(np.concatenate([moved, moved]))] = True
        # An inner point's position matters only to the cones that have it as a corner.
        altered = reshaped | moved & (old.outer | new.outer)
        near = altered.copy()
        for outlines in (old.outlines, new.outlines):
            near[outlines.values[altered[outlines.owners]] % n] = True
        near[new.outlines.values[near[new.outlines.owners]] % n] = True
        return cls(np.concatenate([altered, altered]), np.concatenate([near, near]))

    def affects(self, keys: Indices) -> Mask:
        tails, heads = np.divmod(keys, len(self.near))
        affected: Mask = self.altered[tails] | self.altered[heads] | self.near[tails] & self.near[heads]
        return affected

    def points_needed(self, cover: Cover) -> Indices:
        """The points whose cones have or can meet an affected side."""
        outlines, n = cover.outlines, len(cover.points)
        needed = self.near[:n].copy()
        needed[outlines.containing(self.near)] = True
        corners = outlines.values[needed[outlines.owners]] % n
        needed[outlines.containing(np.concatenate([needed, needed]))] = True
        needed[corners] = True
        return needed.nonzero()[0]
