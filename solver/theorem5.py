"""Theorem 5, as corrected, over all pairs of X± at once."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Indices
from ..geometry.cones import overlapping_pairs, pair_keys
from ..geometry.progress import Progress
from ..geometry.rows import distinct_rows, matches, opposite
from .cones import neighbour_rows
from .solution import Solution


@dataclass(frozen=True, eq=False)
class Census:
    """Counts of pairs from X±."""

    pairs: int
    neighbours: int
    same_cone: int
    contradictions: int
    offenders: Indices  # the points in those


def take_census(s: Solution, passing: Indices, progress: Progress) -> Census:
    """Compare overlap with adjacency among the points that pass both assumptions, and their negatives.

    Points that share a cone are handled as a group, so the work follows the edges and not the pairs.
    """
    n = len(s.points)
    rows = neighbour_rows(s)
    chosen, which = distinct_rows(rows.fingerprints(n), passing)
    cones = rows.take(chosen).values.reshape(len(chosen), s.rank)
    group = np.full(2 * n, -1)
    group[passing], group[passing + n] = which, opposite(which, len(chosen))
    sizes = np.bincount(group[group >= 0])

    overlaps = overlapping_pairs(s.points @ s.span.T, cones, progress)
    overlap_keys = pair_keys(overlaps[:, 0], overlaps[:, 1], len(sizes))

    progress(1.0)
    targets = rows.take(passing).values
    ends = np.array([passing.repeat(s.rank), targets])[:, group[targets] >= 0]
    ends = np.concatenate([ends, opposite(ends, n)], axis=1)
    # Mutual neighbours are one pair.
    ends = ends[:, np.unique(pair_keys(ends[0], ends[1], 2 * n), return_index=True)[1]]
    progress(1.0)
    edges, pairs = matches(overlap_keys, pair_keys(group[ends[0]], group[ends[1]], len(sizes)))

    apart = np.bincount(edges, minlength=ends.shape[1]) == 0
    joined = np.bincount(pairs, minlength=len(overlaps))
    unjoined = sizes[overlaps].prod(axis=1) - joined
    offenders = np.union1d(ends[:, apart] % n, np.isin(group, overlaps[unjoined > 0]).nonzero()[0] % n)
    return Census(
        pairs=len(passing) * (2 * len(passing) - 1),
        neighbours=ends.shape[1],
        same_cone=int((sizes * (sizes - 1) // 2).sum()),
        contradictions=int(apart.sum() + unjoined.sum()),
        offenders=offenders,
    )
