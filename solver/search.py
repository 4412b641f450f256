"""Choosing where to look for each target's facet: few likely columns first, all of them last."""

from collections.abc import Generator, Iterator

import numpy as np

from ..geometry.arrays import Indices
from .bases import Bases, Tick, apply, blocks
from .candidates import Candidates, Nearby, Shared
from .certify import Verdict, judge
from .dual_simplex import ascend
from .frame import Frame
from .primal_simplex import descend
from .rivals import MAX_LOCAL_RANK

# With fewer targets, or fewer pairs of a target and a member, trying every pair is quicker than choosing.
_FEW_TARGETS = 12
_FEW_PAIRS = 100_000
_LONG_SHORTLIST = 1200
_MAX_NEARBY = 1000
_SEEDS = 48
_TRIAL = 256


class Search:
    """Finds optimal bases for batches of targets, learning from each batch which columns matter."""

    def __init__(self, frame: Frame, tick: Tick, likely: Indices) -> None:
        """`likely` lists points that served the same targets before an edit."""
        self._frame, self._tick, self._likely = frame, tick, likely
        self._rank, self._count = len(frame.signed), len(frame.members)
        self._shortlist = np.empty(0, dtype=np.intp)
        self._seeds_added = self._shortlist_works = False

    def run(self, targets: Indices) -> Iterator[Verdict]:
        """Proofs for all of the sorted `targets`, in the groups in which they are found."""
        frame, tick = self._frame, self._tick
        if self._rank <= MAX_LOCAL_RANK:
            targets = yield from self._narrow(targets)
        elif len(targets) * self._count > 2000:
            verdict = self._try(targets, Shared(frame, tick, rough=True))
            targets = yield from _accept(verdict, targets)
        if targets.size:
            verdict = self._try(targets, Shared(frame, tick))
            targets = yield from _accept(verdict, targets)
            if targets.size:
                yield from descend(frame, targets, verdict.bases.take((~verdict.optimal).nonzero()[0]), tick)

    def _narrow(self, targets: Indices) -> Generator[Verdict, None, Indices]:
        """Solve what a few columns each can solve, and return the other targets.

        Points inside the hull share a shortlist of outer points, which every failure adds to. Where most
        points are on the hull, each finds its neighbours in nearly its own direction.
        """
        narrowest = width = self._rank * 2 ** (self._rank - 1) + 1
        stalled = False
        while len(targets) > _FEW_TARGETS and len(targets) * self._count > _FEW_PAIRS:
            # Each round widens the nearby columns, lengthens the shortlist, or solves some targets.
            stuck = stalled or len(self._shortlist) > _LONG_SHORTLIST
            if width < min(self._count // 8, _MAX_NEARBY) and (
                stuck or (width <= 4 * narrowest and self._are_outer(targets))
            ):
                trial = targets if self._frame.spherical and not stuck else _some(targets)
                verdict = self._try(trial, width)
                if len(trial) < len(targets) and np.count_nonzero(verdict.optimal) > len(trial) / 3:
                    verdict = self._try(targets, width)
                width *= 4
            elif stalled or len(self._seeded(targets)) > self._count // 2:
                break
            else:
                trial = targets if self._shortlist_works else _some(targets)
                verdict = self._try(trial, Shared(self._frame, self._tick, self._shortlist))
                known = len(self._shortlist)
                self._shortlist = np.union1d(self._shortlist, verdict.rivals[verdict.beyond] % self._count)
                self._shortlist_works |= bool(np.count_nonzero(verdict.optimal) > 0.7 * len(trial))
                stalled = len(self._shortlist) == known and (trial is targets or not self._shortlist_works)
            targets = yield from _accept(verdict, targets)
        return targets

    def _are_outer(self, targets: Indices) -> bool:
        """Whether many of the targets lie outside the hull of the shortlist."""
        frame = self._frame
        if frame.spherical:
            return True
        probes = targets[:: len(targets) // _FEW_TARGETS]
        bases, found = ascend(frame, probes, Shared(frame, self._tick, self._seeded(targets)))
        bases = bases.take(found.nonzero()[0])
        weights = apply(bases.inverses, frame.signed.take(bases.targets, axis=1))
        l1_norms = np.add.reduce(weights / frame.sizes.take(bases.columns))
        return bool(np.count_nonzero(l1_norms <= 1 + 1e-12) < 0.6 * len(probes))

    def _seeded(self, targets: Indices) -> Indices:
        """The shortlist, which starts with the longest members and the furthest along some of the targets."""
        if not self._seeds_added:
            frame, count = self._frame, self._count
            likely = np.isin(frame.members, self._likely, kind="table").nonzero()[0]
            probes = frame.signed[:, targets[:: 1 + len(targets) // _SEEDS]].T
            seeds = [
                (probes[block] @ frame.signed).argmax(axis=1) for block in blocks(len(probes), 2 * count)
            ]
            seeds.append(frame.sizes[:count].argpartition(-_SEEDS)[-_SEEDS:])
            seeds.append(likely[:: 1 + len(likely) // (_LONG_SHORTLIST // 2)])
            self._shortlist = np.union1d(self._shortlist, np.concatenate(seeds) % count)
            self._seeds_added = True
        return self._shortlist

    def _try(self, targets: Indices, candidates: Candidates | int) -> Verdict:
        """Judge the bases that are best among the candidates, or among this many nearest columns."""
        width = candidates if isinstance(candidates, int) else 0
        pieces = []
        for block in blocks(len(targets), min(max(self._rank**2 // 2, width), 400)):
            self._tick()
            part = targets[block]
            offered = Nearby(self._frame, part, candidates) if isinstance(candidates, int) else candidates
            bases, found = ascend(self._frame, part, offered)
            pieces.append(bases if found.all() else bases.take(found.nonzero()[0]))
        return judge(self._frame, Bases.joined(pieces), self._tick)


def _some(targets: Indices) -> Indices:
    """A spread of the targets to try a method on, or all of them if they are few."""
    return targets if len(targets) < 4 * _TRIAL else targets[:: len(targets) // _TRIAL]


def _accept(verdict: Verdict, targets: Indices) -> Generator[Verdict, None, Indices]:
    """Yield the part of the verdict that is proved, and return the targets that remain."""
    (proved,) = verdict.optimal.nonzero()
    if proved.size:
        yield verdict if len(proved) == len(verdict.optimal) else verdict.take(proved)
    if len(proved) == len(targets):
        return targets[:0]
    return np.delete(targets, targets.searchsorted(verdict.bases.targets[proved]))
