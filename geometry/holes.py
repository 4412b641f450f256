"""The residual holes: the parts of the sphere that the neighbourhood cones leave uncovered."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Indices, unit
from .holes_boundary import Stretches, uncovered_stretches
from .holes_cover import Change, Cover
from .holes_loops import IrregularBoundaryError, Loops, join
from .outlines import left_normals
from .polygons import Polygons
from .progress import Progress


@dataclass(frozen=True, eq=False)
class Hole:
    """A convex polygon on the unit sphere."""

    area: float
    corners: Floats  # (k, 3) unit vectors, anticlockwise seen from outside
    angles: Floats  # the interior angle at each corner


@dataclass(frozen=True, eq=False, repr=False)
class Holes(Sequence[Hole]):
    """All the holes. Hole k has rows `offsets[k]` to `offsets[k + 1]` of `corners` and `angles`."""

    corners: Floats
    offsets: Indices
    areas: Floats
    angles: Floats
    recomputed: int  # how many of them were worked out, rather than taken over from earlier holes
    _cover: Cover
    _loops: Loops

    def __post_init__(self) -> None:
        for array in (self.corners, self.offsets, self.areas, self.angles):
            array.setflags(write=False)

    def __repr__(self) -> str:
        return f"Holes(count={len(self)}, area={self.areas.sum():.6g})"

    def __len__(self) -> int:
        return len(self.areas)

    @overload
    def __getitem__(self, index: int) -> Hole: ...

    @overload
    def __getitem__(self, index: slice) -> list[Hole]: ...

    def __getitem__(self, index: int | slice) -> Hole | list[Hole]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[k] for k in chosen]
        rows = slice(self.offsets[chosen], self.offsets[chosen + 1])
        return Hole(float(self.areas[chosen]), self.corners[rows], self.angles[rows])

    @cached_property
    def _inward_normals(self) -> Floats:
        following = self.corners[Polygons(self.corners, self.offsets).successors]
        return left_normals(self.corners, following)

    def containing(self, direction: ArrayLike) -> int | None:
        """The hole that has this direction strictly inside it, if any."""
        vector = np.asarray(direction, dtype=np.float64)
        if vector.shape != (3,) or not np.isfinite(vector).all():
            raise ValueError(f"A direction is 3 finite numbers, not {direction!r}.")
        (inside,) = np.logical_and.reduceat(
            self._inward_normals @ unit(vector) > 0, self.offsets[:-1]
        ).nonzero()
        return int(inside[0]) if inside.size else None


def find_holes(cover: Cover, previous: Holes | None, progress: Progress) -> Holes:
    """The holes of a cover, keeping those of `previous` that nothing has disturbed.

    Raises IrregularBoundaryError unless they are certainly convex polygons.
    """
    _refuse_lone_rays(cover)
    loops = None
    if previous is not None and previous._cover.tolerance == cover.tolerance:
        # At a degenerate corner a new boundary can meet an untouched one. A fresh start sees both.
        with suppress(IrregularBoundaryError):
            loops, recomputed = _updated(cover, previous._cover, previous._loops, progress)
    if loops is None:
        loops = join(cover, uncovered_stretches(cover, None, progress), progress)
        recomputed = len(loops.holes)
    return Holes(loops.corners, loops.offsets, loops.areas, loops.angles, recomputed, cover, loops)


def _updated(cover: Cover, old: Cover, loops: Loops, progress: Progress) -> tuple[Loops, int]:
    """The loops of the new cover, and how many holes are new. A point comes or goes by way of the origin."""
    n = len(cover.points)
    if n > len(old.points):
        old, places = old.padded(cover)
        loops = loops.renumbered(places, n)
    elif n < len(old.points):
        padded, places = cover.padded(old)
        loops, recomputed = _updated(padded, old, loops, progress)
        back = np.zeros(2 * len(old.points), dtype=np.intp)
        back[places] = np.arange(2 * n)
        return loops.renumbered(back, n), recomputed
    change = Change.between(old, cover)
    if not change.altered.any():
        return loops, 0
    outdated = change.affects(loops.stretches.keys[:, 0])
    broken = np.zeros(len(outdated), dtype=np.bool_)
    broken[loops.names[outdated]] = True
    stale = broken[loops.names]
    remains = loops.stretches.take((stale & ~outdated).nonzero()[0])
    new = join(cover, Stretches.joined([remains, uncovered_stretches(cover, change, progress)]), progress)
    return loops.replacing(stale, new), len(new.holes)


def _refuse_lone_rays(cover: Cover) -> None:
    """A vertex whose cone is a ray, and which is no wider cone's corner, punctures a hole."""
    outlines, n = cover.outlines, len(cover.points)
    (rays,) = (cover.outer & (outlines.sizes == 1)).nonzero()
    if rays.size:
        cornered = np.zeros(n, dtype=np.bool_)
        cornered[outlines.values[outlines.sizes[outlines.owners] > 1] % n] = True
        pairs = np.array([rays, outlines.values[outlines.offsets[rays]] % n])
        lone = ~cornered[pairs].any(axis=0)
        if lone.any():
            raise IrregularBoundaryError(np.unique(pairs[:, lone]))
