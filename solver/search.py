"""Choosing where to look for each target's facet: few likely columns first, all of them last."""

from collections.abc import Generator, Iterator
from functools import cached_property

import numpy as np

from ..geometry.arrays import Indices
from .bases import Bases, Tick, blocks
from .candidates import Candidates, Nearby, Shared
from .certify import Verdict, judge
from .dual_simplex import ascend
from .frame import Frame
from .primal_simplex import descend, spread_columns
from .rivals import MAX_LOCAL_RANK

# Below this many pairs of a target and a member, trying them all is quicker than choosing.
_FEW_PAIRS = 100_000
_FEW_TARGETS = 12
_MAX_SHORTLIST = 600
_SEEDS = 48


class Search:
    """Finds optimal bases for batches of targets, learning from each batch which columns matter."""

    def __init__(self, frame: Frame, tick: Tick) -> None:
        self._frame, self._tick = frame, tick
        self._rank, self._count = len(frame.signed), len(frame.members)
        self._shortlist = np.empty(0, dtype=np.intp)

    def run(self, targets: Indices) -> Iterator[Verdict]:
        """Proofs for all of the sorted `targets`, in the groups in which they are found."""
        frame, tick = self._frame, self._tick
        if self._rank <= MAX_LOCAL_RANK:
            # Usually a few outer points serve everybody. Each failure names one that the list lacks.
            while (
                self._is_large(targets) and not self._all_on_hull and len(self._shortlist) <= _MAX_SHORTLIST
            ):
                if not self._shortlist.size:
                    self._shortlist = self._seeds(targets)
                targets, verdict = yield from self._attempt(targets, Shared(frame, tick, self._shortlist))
                known = len(self._shortlist)
                self._shortlist = np.union1d(self._shortlist, verdict.rivals[verdict.beyond] % self._count)
                if len(self._shortlist) == known:
                    break
            # Where most points are on the hull, a point's neighbours lie in nearly its own direction.
            width = self._rank * 2 ** (self._rank - 1) + 2
            while self._is_large(targets) and 8 * width < min(self._count, 8000):
                targets, _ = yield from self._attempt(targets, width)
                width *= 4
        elif len(targets) * self._count > 2000:
            targets, _ = yield from self._attempt(targets, Shared(frame, tick, rough=True))
        if targets.size:
            targets, verdict = yield from self._attempt(targets, Shared(frame, tick))
            if targets.size:
                columns = spread_columns(frame, targets)
                matrices = frame.directions(verdict.bases.columns).T
                near = ~verdict.optimal & (np.linalg.svd(matrices, compute_uv=False)[:, -1] > 1e-12)
                columns[:, targets.searchsorted(verdict.bases.targets[near])] = verdict.bases.columns[:, near]
                yield from descend(frame, targets, columns, tick)

    def _is_large(self, targets: Indices) -> bool:
        return len(targets) > _FEW_TARGETS and len(targets) * self._count > _FEW_PAIRS

    @cached_property
    def _all_on_hull(self) -> bool:
        """Whether nearly all the points are as long as the longest, a few stray ones aside."""
        places = [self._count // 4, self._count * 99 // 100]
        shorter, longer = np.partition(self._frame.true_sizes, places)[places]
        return bool(shorter > 0.999 * longer)

    def _seeds(self, targets: Indices) -> Indices:
        """The longest members, and the furthest along some of the targets."""
        frame, count = self._frame, self._count
        probes = frame.signed[:, targets[:: 1 + len(targets) // _SEEDS]].T
        furthest = [(probes[block] @ frame.signed).argmax(axis=1) for block in blocks(len(probes), 2 * count)]
        longest = frame.sizes[:count].argpartition(-_SEEDS)[-_SEEDS:]
        return np.union1d(longest, np.concatenate(furthest) % count)

    def _nearby(self, targets: Indices, width: int) -> Nearby:
        self._tick()
        columns = self._frame.tree.query(self._frame.directions(targets).T, width)[1]
        # A target is its own nearest, unless it is repeated.
        columns = np.where(columns == targets[:, None], columns[:, :1], columns)[:, 1:]
        return Nearby(self._frame, targets, columns)

    def _attempt(
        self, targets: Indices, candidates: Candidates | int
    ) -> Generator[Verdict, None, tuple[Indices, Verdict]]:
        """Yield what is proved with these candidates, or this many nearest; return the other targets."""
        width = candidates if isinstance(candidates, int) else 0
        pieces = []
        for block in blocks(len(targets), max(self._rank**2 // 2, width)):
            part = targets[block]
            offered = self._nearby(part, candidates) if isinstance(candidates, int) else candidates
            bases, found = ascend(self._frame, part, offered)
            pieces.append(bases if found.all() else bases.take(found.nonzero()[0]))
        verdict = judge(self._frame, Bases.joined(pieces), self._tick)
        (proved,) = verdict.optimal.nonzero()
        if len(proved) == len(targets):
            yield verdict
            return targets[:0], verdict
        if proved.size:
            yield verdict.take(proved)
        return np.delete(targets, targets.searchsorted(verdict.bases.targets[proved])), verdict
