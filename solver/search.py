"""Choosing where to look for each target's facet: few likely columns first, all of them last."""

from collections.abc import Callable, Generator, Iterator
from functools import partial

import numpy as np

from ..geometry.arrays import Indices, blocks, sorted_set
from ..geometry.patches import Patches
from ..geometry.progress import Tick
from ..geometry.slabs import MAX_LOCAL_RANK
from .arcs import arc_bases
from .bases import Bases, apply
from .candidates import (
    LENDERS_EACH,
    Borrowed,
    Candidates,
    Nearby,
    Shared,
    closest_columns,
    nearest_columns,
    nearest_pools,
)
from .certify import Verdict, judge
from .dual_simplex import ascend, ascend_unguarded
from .frame import Frame, column_lengths
from .general_position import HIGH_RANK
from .primal_simplex import descend

# With fewer targets, or fewer pairs of a target and a member, trying every pair is quicker than choosing.
_FEW_TARGETS = 12
_FEW_PAIRS = 100_000
# With more members, or more pairs, primal pivots from a close basis are quicker than trying every pair.
_MANY_MEMBERS = 20_000
_MANY_WHEN_STARTED = 2_500
_MANY_PAIRS = 1_500_000
_LONG_SHORTLIST = 500
_SEEDS = 48
_TRIAL = 256
_ARC_WIDTH = 10
_UNGUARDED_BLOCK = 128

# Yields what it proves, and returns the targets that remain.
_Stage = Generator[Verdict, None, Indices]
# The same columns for all targets, or a function from targets to their own.
_Offer = Shared | Callable[[Indices], Candidates]


class Search:
    """Finds optimal bases for batches of targets, learning from each batch which columns matter."""

    def __init__(self, frame: Frame, tick: Tick, likely: Indices) -> None:
        """`likely` lists points that served the same targets before an edit."""
        self._frame, self._tick, self._likely = frame, tick, likely
        self._rank, self._count = len(frame.signed), len(frame.members)
        self._shortlist = np.empty(0, dtype=np.intp)
        self._seeds_added = self._shortlist_works = False
        self._arcs_work: bool | None = None
        self._rough_works, self._least_length = True, 0.0
        # Those in which the unguarded method has not failed yet, and those in which it has worked.
        self._precisions: list[type[np.floating]] = (
            [np.float32, np.float64] if self._rank >= HIGH_RANK else []
        )
        self._trusted: set[type[np.floating]] = set()
        self._latest = np.full((self._rank, self._count), -1)  # each target's best columns so far
        self._lenders = np.empty(0, dtype=np.intp)

    def run(self, targets: Indices) -> Iterator[Verdict]:
        """Proofs for all of the sorted `targets`, in the groups in which they are found."""
        frame, tick = self._frame, self._tick
        if self._rank <= MAX_LOCAL_RANK:
            targets = yield from self._among_closest(targets)
            targets = yield from self._on_arcs(targets)
            targets = yield from self._in_patches(targets)
            # The few that the patches leave are close to their optima, and do not pay for a tree.
            nearly_done = frame.has_patches and len(targets) <= _TRIAL
            if not nearly_done:
                targets = yield from self._among_nearest(targets)
                targets = yield from self._among_shortlist(targets)
            started = (self._latest[0, targets] >= 0).all()
            if (
                self._count > (_MANY_WHEN_STARTED if started else _MANY_MEMBERS)
                or len(targets) * self._count > _MANY_PAIRS
            ):
                yield from (self._descend if nearly_done else self._borrowing)(targets)
                return
        elif len(targets) * self._count > 2000:
            for precision in tuple(self._precisions):
                targets = yield from self._unguarded(targets, precision)
            if not self._precisions:
                targets = yield from self._roughly(targets)
        if targets.size:
            targets = yield from self._try(targets, Shared(frame, tick))
        yield from self._descend(targets)

    def _unguarded(self, targets: Indices, precision: type[np.floating]) -> _Stage:
        """As if there were no ties, for as long as that mostly works. float32 tries the long members only."""
        frame, start, failed = self._frame, 0, []
        while start < len(targets) and precision in self._precisions:
            wary = precision not in self._trusted and len(targets) > _UNGUARDED_BLOCK
            size = min(2 * _FEW_TARGETS if wary else _UNGUARDED_BLOCK, 2**22 // self._count)
            part, start = targets[start : start + size], start + size
            long = self._long_members() if precision is np.float32 else None
            members = np.arange(self._count) if long is None else long
            bases, left = ascend_unguarded(frame, part, members, precision, self._tick), part
            if bases is not None:
                self._latest[:, bases.targets] = bases.columns
                verdict = judge(frame, bases, self._tick)
                self._learn_length(verdict)
                left = yield from _accept(verdict, part)
            failed.append(left)
            if len(left) < len(part) / 3:
                self._trusted.add(precision)
            elif len(part) > _FEW_TARGETS:
                self._precisions.remove(precision)
        return np.concatenate([*failed, targets[start:]])

    def _roughly(self, targets: Indices) -> _Stage:
        """In float32, and first among the long members."""
        frame = self._frame
        if (long := self._long_members()) is not None:
            targets = yield from self._try(targets, Shared(frame, self._tick, long, rough=True))
        if self._rough_works and targets.size:
            verdict = self._judged(targets, Shared(frame, self._tick, rough=True))
            self._rough_works = len(targets) < _TRIAL or bool(verdict.optimal.sum() > len(targets) / 4)
            self._learn_length(verdict)
            targets = yield from _accept(verdict, targets)
        return targets

    def _long_members(self) -> Indices | None:
        """Those that are long enough to reach the first planes found, if that leaves out many."""
        (long,) = (self._frame.sizes[: self._count] > self._least_length).nonzero()
        return long if 2 * self._rank < len(long) < 0.7 * self._count else None

    def _learn_length(self, verdict: Verdict) -> None:
        if not self._least_length and verdict.optimal.any():
            self._least_length = 0.9 / column_lengths(verdict.duals[:, verdict.optimal]).max()

    def _are_many(self, targets: Indices) -> bool:
        return len(targets) > _FEW_TARGETS and len(targets) * self._count > _FEW_PAIRS

    def _among_closest(self, targets: Indices) -> _Stage:
        """A few targets among very many members do not pay for a tree: one pass finds each one's nearest."""
        frame, count = self._frame, self._count
        if not (0 < len(targets) <= _FEW_TARGETS and count > _MANY_WHEN_STARTED):
            return targets
        likely = np.isin(frame.members, self._likely, kind="table").nonzero()[0][:_LONG_SHORTLIST]
        close = np.concatenate([likely, targets, closest_columns(frame, targets, _SEEDS).ravel() % count])
        return (yield from self._try(targets, Shared(frame, self._tick, sorted_set(close))))

    def _on_arcs(self, targets: Indices) -> _Stage:
        """Unit vectors in a plane have their neighbours next to them, one on either side."""
        frame = self._frame
        if self._rank < 3 or frame.level.detected or not (frame.spherical and self._are_many(targets)):
            return targets
        if self._arcs_work is None:
            probes = targets[:: len(targets) // _FEW_TARGETS]
            found = arc_bases(frame, probes, closest_columns(frame, probes, _ARC_WIDTH))
            self._arcs_work = bool(found.targets.size)
        if not self._arcs_work:
            return targets
        bases = arc_bases(frame, targets, nearest_columns(frame, targets, _ARC_WIDTH))
        verdict = judge(frame, bases, self._tick)
        verdict.optimal[verdict.owners] = False  # ties need a full basis
        return (yield from _accept(verdict, targets))

    def _in_patches(self, targets: Indices) -> _Stage:
        """Equally long points have their neighbours in the ball around their patch."""
        frame = self._frame
        if self._rank < 2 or not (frame.spherical and self._are_many(targets)):
            return targets
        if (
            (self._likely.size or self._arcs_work)
            and len(targets) < self._count / 20
            and not frame.has_patches
        ):
            return targets  # The few of an edit, or that arcs leave, are quicker with a k-d tree.
        targets = yield from self._try_patches(targets, frame.patches)
        if frame.patches.wider and len(targets) <= _TRIAL and len(targets) * self._count > _FEW_PAIRS:
            targets = yield from self._try_patches(targets, frame.patches.wider)
        return targets

    def _try_patches(self, targets: Indices, patches: Patches) -> _Stage:
        verdict = self._judged(targets.take(patches.order(targets)), partial(Nearby, self._frame, patches))
        return (yield from _accept(verdict, targets))

    def _among_nearest(self, targets: Indices) -> _Stage:
        """Where most points are on the hull, most find their neighbours in nearly their own direction."""
        frame, narrowest = self._frame, self._rank * 2 ** (self._rank - 1) + 1
        for width in (narrowest, 4 * narrowest):
            if not (self._are_many(targets) and width < self._count // 8 and self._are_outer(targets)):
                break
            offer = partial(nearest_pools, frame, width=width)
            trial = _some(targets)
            failed, rest = (yield from self._try(trial, offer)), _without(targets, trial)
            if rest.size and len(failed) < len(trial) * 2 / 3:
                rest = yield from self._try(rest, offer)
            targets = np.sort(np.concatenate([failed, rest]))
        return targets

    def _among_shortlist(self, targets: Indices) -> _Stage:
        """Points inside the hull share a shortlist of outer points, which every failure adds to."""
        longest = min(self._count // 2, _LONG_SHORTLIST)
        while self._are_many(targets) and len(self._seeded(targets)) <= longest:
            trial = targets if self._shortlist_works else _some(targets)
            verdict = self._judged(trial, Shared(self._frame, self._tick, self._shortlist))
            known = len(self._shortlist)
            self._shortlist = np.union1d(self._shortlist, verdict.rivals[verdict.beyond] % self._count)
            self._shortlist_works |= bool(np.count_nonzero(verdict.optimal) > 0.7 * len(trial))
            stalled = len(self._shortlist) == known and (trial is targets or not self._shortlist_works)
            targets = yield from _accept(verdict, targets)
            if stalled:
                break
        return targets

    def _borrowing(self, targets: Indices) -> Iterator[Verdict]:
        """Solve ever finer samples, each from the bases of the nearest targets in the samples before."""
        while targets.size:
            part = hard = targets[:: 1 + len(targets) // max(_TRIAL // 2, 5 * len(self._lenders))]
            if len(self._lenders) >= LENDERS_EACH and len(part) > _TRIAL / 8:
                hard = yield from self._try(part, Borrowed(self._frame, self._lenders, self._latest))
            yield from self._descend(hard)
            self._lenders, targets = np.concatenate([self._lenders, part]), _without(targets, part)

    def _descend(self, targets: Indices) -> Iterator[Verdict]:
        if targets.size:
            for verdict in descend(self._frame, targets, self._latest[:, targets], self._tick):
                self._latest[:, verdict.bases.targets] = verdict.bases.columns
                yield verdict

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

    def _try(self, targets: Indices, offer: _Offer) -> _Stage:
        return (yield from _accept(self._judged(targets, offer), targets))

    def _judged(self, targets: Indices, offer: _Offer) -> Verdict:
        """Judge the bases that are best among the columns on offer."""
        pieces = []
        for block in blocks(len(targets), min(self._rank**2 + 4, 400)):
            self._tick()
            part = targets[block]
            candidates = offer if isinstance(offer, Shared) else offer(part)
            bases, found = ascend(self._frame, part, candidates)
            pieces.append(bases if found.all() else bases.take(found.nonzero()[0]))
        bases = Bases.joined(pieces)
        self._latest[:, bases.targets] = bases.columns
        return judge(self._frame, bases, self._tick)


def _some(targets: Indices) -> Indices:
    """A spread of the targets to try a method on, or all of them if they are few."""
    return targets if len(targets) < 4 * _TRIAL else targets[:: len(targets) // _TRIAL]


def _without(targets: Indices, some: Indices) -> Indices:
    return (
        targets[:0] if len(some) == len(targets) else np.delete(targets, targets.searchsorted(np.sort(some)))
    )


def _accept(verdict: Verdict, targets: Indices) -> _Stage:
    (proved,) = verdict.optimal.nonzero()
    if proved.size:
        yield verdict if len(proved) == len(verdict.optimal) else verdict.take(proved)
    return _without(targets, verdict.bases.targets[proved])
