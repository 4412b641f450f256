"""The representations of all the points, as arrays, and solving some of them again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..geometry.arrays import Floats, Indices, Mask
from .certify import optimise
from .frame import Frame
from .pricing import Scan
from .simplex import first_bases
from .support import widest_supports
from .validation import MAX_EDGES, LimitExceeded

Progress = Callable[[float], object]


@dataclass(frozen=True, eq=False)
class Representations:
    """One row a point. `columns` and `coefficients` list the rows' neighbours in turn, each row sorted."""

    degrees: Indices
    columns: Indices
    coefficients: Floats
    duals: Floats
    l1_norms: Floats
    ties: Mask
    face_ranks: Indices
    bases: Indices  # (n, r): where to resume after an edit

    @classmethod
    def blank(cls, count: int, dimension: int, rank: int) -> Self:
        return cls(
            degrees=np.zeros(count, dtype=np.intp),
            columns=np.empty(0, dtype=np.intp),
            coefficients=np.empty(0),
            duals=np.zeros((count, dimension)),
            l1_norms=np.full(count, np.nan),
            ties=np.zeros(count, dtype=np.bool_),
            face_ranks=np.zeros(count, dtype=np.intp),
            bases=np.full((count, rank), -1),
        )


def represent(frame: Frame, progress: Progress | None) -> Representations:
    n = len(frame.origin)
    dimension, rank = frame.transform.shape
    result = Representations.blank(n, dimension, rank)
    targets = np.arange(len(frame.members))
    if not targets.size:
        return result
    done = 0

    def tick() -> None:
        if progress is not None:
            progress(done / len(targets))

    search = Scan(frame, tick)
    keys, values = [], []
    step = max(8, min(2048, 2**17 // rank**2))
    for done in range(0, len(targets), step):
        bases = first_bases(frame, targets[done : done + step])
        for vertices in optimise(frame, bases, search, tick):
            supports = widest_supports(frame, vertices, tick)
            rows = frame.members[vertices.bases.targets]
            result.degrees[rows] = np.bincount(supports.owners, minlength=len(rows))
            result.duals[rows] = (frame.transform @ vertices.duals).T / frame.scale
            result.l1_norms[rows] = np.bincount(supports.owners, np.abs(supports.coefficients), len(rows))
            result.ties[rows] = supports.ties
            result.face_ranks[rows] = supports.face_ranks
            result.bases[rows] = frame.members[vertices.bases.columns.T]
            keys.append(rows[supports.owners] * n + frame.members[supports.columns])
            values.append(supports.coefficients)
            if result.degrees.sum() > MAX_EDGES:
                raise LimitExceeded(
                    f"Ties among these points give more than the limit of {MAX_EDGES:,} edges."
                )
    key = np.concatenate(keys)
    order = key.argsort(kind="stable")
    return replace(result, columns=key[order] % n, coefficients=np.concatenate(values)[order])
