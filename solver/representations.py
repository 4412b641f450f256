"""The representations of all the points, as arrays, and solving some of them again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask
from .frame import Frame
from .search import Search
from .support import widest_supports
from .validation import MAX_EDGES, TOO_MANY_EDGES, LimitExceeded

Progress = Callable[[float], object]

_SAMPLE = 64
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


def represent(
    frame: Frame, known: Representations, wanted: Mask, progress: Progress | None
) -> Representations:
    """A copy of `known` in which the `wanted` points are solved afresh."""
    n = len(wanted)
    duals, l1_norms = known.duals.copy(), known.l1_norms.copy()
    ties, face_ranks = known.ties.copy(), known.face_ranks.copy()
    (rows,) = wanted.nonzero()
    duals[rows], l1_norms[rows], ties[rows], face_ranks[rows] = 0, np.nan, False, 0
    (targets,) = wanted.take(frame.members).nonzero()
    kept = ~wanted.take(known.sources)
    room = MAX_EDGES - np.count_nonzero(kept)
    total, done, edges = len(targets), 0, 0

    def tick() -> None:
        if progress is not None:
            progress(done / total)

    search = Search(frame, tick)
    keys, values = [np.empty(0, dtype=np.intp)], [np.empty(0)]
    while targets.size:
        rank = len(frame.signed)
        if not done and total * n > MAX_EDGES and total > _SAMPLE:
            # Ties could pass the limit. A sample tells that quickly, and how many points fit in a batch.
            places = np.sort(np.random.default_rng(0).choice(total, _SAMPLE, replace=False))
            batch, targets = targets[places], np.delete(targets, places)
        else:
            size = max(
                8, min(2**14, 2**18 // rank**2, _BATCH_EDGES * (done + 1) // (edges + 1) if done else total)
            )
            batch, targets = targets[:size], targets[size:]
        for verdict in search.run(batch):
            supports = widest_supports(frame, verdict, tick)
            rows = frame.members.take(verdict.bases.targets)
            with np.errstate(over="ignore"):
                duals[rows] = (frame.transform @ verdict.duals).T / frame.scale
            l1_norms[rows] = np.bincount(supports.owners, np.abs(supports.coefficients))
            ties[rows], face_ranks[rows] = supports.ties, supports.face_ranks
            keys.append((rows * n).take(supports.owners) + frame.members.take(supports.members))
            values.append(supports.coefficients)
            done, edges = done + len(rows), edges + len(supports.owners)
        if edges > room or edges * total > 2 * room * done:
            raise LimitExceeded(TOO_MANY_EDGES)

    key = np.concatenate([(known.sources * n + known.neighbours)[kept], *keys])
    order = key.argsort(kind="stable")
    key = key.take(order)
    sources = key // n
    coefficients = np.concatenate([known.coefficients[kept], *values]).take(order)
    return Representations(duals, l1_norms, ties, face_ranks, sources, key - sources * n, coefficients)
