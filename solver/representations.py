"""The representations of all the points, as arrays, and solving some of them again."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask
from ..geometry.progress import Progress
from ..geometry.slabs import MAX_LOCAL_RANK
from .frame import Frame
from .search import Search
from .support import widest_supports
from .validation import check_edges

_FIRST_BATCH = 16
_SAMPLE = 256
_BATCH_EDGES = 500_000


@dataclass(frozen=True, eq=False)
class Representations:
    """One entry a point, then one an edge. Edges are sorted by source, then by neighbour."""

    duals: Floats
    l1_norms: Floats
    ties: Mask
    face_ranks: Indices
    sources: Indices
    neighbours: Indices
    coefficients: Floats

    @classmethod
    def blank(cls, count: int, dimension: int) -> Self:
        no_edges = np.empty(0, dtype=np.intp), np.empty(0, dtype=np.intp), np.empty(0)
        ties, face_ranks = np.zeros(count, dtype=np.bool_), np.zeros(count, dtype=np.intp)
        return cls(np.zeros((count, dimension)), np.full(count, np.nan), ties, face_ranks, *no_edges)

    def neighbours_of(self, points: list[int]) -> list[list[int]]:
        starts, ends = self.sources.searchsorted(points), self.sources.searchsorted(points, side="right")
        return [self.neighbours[start:end].tolist() for start, end in zip(starts, ends, strict=True)]


def represent(
    frame: Frame, known: Representations, wanted: Mask, progress: Progress | None
) -> Representations:
    """A copy of `known` in which the `wanted` points are solved afresh."""
    n = len(wanted)
    duals, l1_norms = known.duals.copy(), known.l1_norms.copy()
    ties, face_ranks = known.ties.copy(), known.face_ranks.copy()
    (rows,) = wanted.nonzero()
    duals[rows], l1_norms[rows], ties[rows], face_ranks[rows] = 0, np.nan, False, 0
    stale = wanted.take(known.sources)
    degrees = np.bincount(known.sources, minlength=n) * ~wanted
    done, total = 0, len(rows)

    def tick() -> None:
        if progress is not None:
            progress(done / max(total, 1))

    pieces = []
    for part in frame.parts or (frame,):
        batches = _Batches(part, wanted.take(part.members).nonzero()[0], kept=int(degrees.sum()))
        search = Search(part, tick, known.neighbours[stale])
        for verdict in chain.from_iterable(map(search.run, batches)):
            supports = widest_supports(part, verdict, tick)
            rows = part.members.take(verdict.bases.targets)
            with np.errstate(over="ignore"):
                duals[rows] = (part.transform @ verdict.duals).T / part.scale
            l1_norms[rows] = supports.l1_norms
            ties[rows], face_ranks[rows] = supports.ties, supports.face_ranks
            degrees[rows] = supports.degrees
            pieces.append((rows, part.members.take(supports.members), supports.coefficients))
            batches.record(supports.degrees)
            done += len(rows)

    tick()
    sources, ends = np.arange(n).repeat(degrees), degrees.cumsum()
    neighbours, coefficients = np.empty_like(sources), np.empty(len(sources))
    if not stale.all():
        kept = (~wanted).repeat(degrees)
        for new, old in ((neighbours, known.neighbours), (coefficients, known.coefficients)):
            tick()
            new[kept] = old[~stale]
    while pieces:
        tick()
        rows, members, values = pieces.pop()
        counts = degrees.take(rows)
        places = np.arange(len(members)) + (ends.take(rows) - counts.cumsum()).repeat(counts)
        neighbours[places], coefficients[places] = members, values
    return Representations(duals, l1_norms, ties, face_ranks, sources, neighbours, coefficients)


class _Batches:
    """Deals out the targets in batches of bounded memory, and stops a graph that will have too many edges."""

    def __init__(self, frame: Frame, targets: Indices, kept: int) -> None:
        """`kept` is how many edges the other points have."""
        self._size = max(64, min(2**15, 2**18 // max(len(frame.signed), 1) ** 2))
        self._kept, self._done, self._edges = kept, 0, 0
        # Where ties could multiply the edges, a random order lets the first batches speak for the rest.
        self._at_risk = len(targets) * len(frame.members) > 10 * _BATCH_EDGES
        self._targets = np.random.default_rng(0).permutation(targets) if self._at_risk else targets
        self._sample = len(targets) * self._at_risk
        if self._sample > self._size and len(frame.signed) <= MAX_LOCAL_RANK and frame.spherical:
            # Targets that lie together share their patches' work, so those after the sample go zone by zone.
            self._sample, rest = _SAMPLE, self._targets[_SAMPLE:]
            rest[:] = rest.take(np.abs(frame.signed[0].take(rest)).argsort())
        self._degrees: list[Indices] = []

    def __iter__(self) -> Iterator[Indices]:
        total = len(self._targets)
        while self._done < total:
            size = self._size
            if self._at_risk:
                size = min(size, _BATCH_EDGES * self._done // self._edges + 1 if self._done else _FIRST_BATCH)
            if self._done < self._sample:
                size = min(size, self._sample - self._done)
            yield np.sort(self._targets[self._done : self._done + size])
            # Half of the points have at least the median number of neighbours.
            if 64 <= self._done <= self._sample:
                check_edges(self._kept + float(np.median(np.concatenate(self._degrees))) * total / 2)

    def record(self, degrees: Indices) -> None:
        self._degrees.append(degrees)
        self._done += len(degrees)
        self._edges += int(degrees.sum())
        check_edges(self._kept + self._edges)
