"""Connectivity measured over many point sets: the phase diagram, and robustness to jitter.

Every count of components comes from the solver. Each point set depends only on the arguments and its place in
the grid, so the results are the same with any executor and any number of workers.

`executor=None` runs in this process. `progress` is called often, from the calling thread, with the fraction
done; an exception that it raises cancels the experiment and whatever the executor has not started.
"""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..geometry.arguments import real_number, whole_number
from ..geometry.arrays import Floats, Indices, unit
from ..geometry.counterexample import MAX_DELTA, check_size, counterexample
from ..geometry.progress import Progress
from .solution import solve
from .validation import MAX_COORDINATES, MAX_POINTS, LimitExceeded, as_points

DEFAULT_M = 9
DEFAULT_DELTA = 0.35
DEFAULT_MS = tuple(range(3, 17))
DEFAULT_DELTAS = tuple(step / 100 for step in range(1, 81))
DEFAULT_JITTERS = (0.001, 0.002, 0.003, 0.004, 0.005, 0.006, 0.007, 0.008, 0.01, 0.015, 0.02, 0.03)
DEFAULT_TRIALS = 40
DEFAULT_SEED = 0

MAX_SOLVES = 1_000_000
MAX_JITTER = 1e200
MAX_SEED = 2**64 - 1

# A job is long enough to hide the cost of sending it to a process, and short enough to cancel promptly.
_POINTS_PER_JOB = 2_000
_JOBS_QUEUED = 512
_SECONDS_BETWEEN_REPORTS = 0.05

_PointsAt = Callable[[int, int], Floats]


@dataclass(frozen=True, eq=False)
class PhaseDiagram:
    ms: Indices
    deltas: Floats
    d: int
    components: Indices  # (len(ms), len(deltas))


@dataclass(frozen=True, eq=False)
class _Trials:
    """Seeded Gaussian jitter of the given points or, without any, of fresh random unit vectors."""

    points: Floats | None
    shape: tuple[int, int]
    jitters: Floats
    seed: int

    def __call__(self, jitter_index: int, trial: int) -> Floats:
        random = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(jitter_index, trial)))
        points = unit(random.normal(size=self.shape)) if self.points is None else self.points
        return points + random.normal(scale=self.jitters[jitter_index], size=self.shape)


@dataclass(frozen=True, eq=False)
class Robustness:
    components: Indices  # (len(jitters), trials)
    _trials: _Trials

    @property
    def jitters(self) -> Floats:
        """Standard deviations of the noise added to each coordinate."""
        return self._trials.jitters

    @property
    def seed(self) -> int:
        return self._trials.seed

    @property
    def disconnected_share(self) -> Floats:
        """For each jitter, the share of trials with more than one component."""
        shares: Floats = (self.components > 1).mean(axis=1)
        return shares

    def trial_points(self, jitter_index: int, trial: int) -> Floats:
        """Exactly the points that gave `components[jitter_index, trial]`."""
        jitters, trials = self.components.shape
        return self._trials(
            whole_number("The jitter's index", jitter_index, 0, jitters - 1),
            whole_number("The trial", trial, 0, trials - 1),
        )


def phase_diagram(
    ms: Iterable[int] = DEFAULT_MS,
    deltas: Iterable[float] = DEFAULT_DELTAS,
    d: int = 4,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> PhaseDiagram:
    """How many components the counterexample has for each m and δ."""
    listed = _listed("m", ms)
    sizes = [check_size(m, d) for m in listed]
    rows = np.array(listed, dtype=np.intp)
    columns = np.array([real_number("δ", delta, MAX_DELTA) for delta in _listed("δ", deltas)])
    rings = partial(_rings, rows, columns, int(d))
    return PhaseDiagram(rows, columns, int(d), _measure(rings, sizes, len(columns), executor, progress))


def robustness(
    points: ArrayLike,
    jitters: Iterable[float] = DEFAULT_JITTERS,
    trials: int = DEFAULT_TRIALS,
    seed: int = DEFAULT_SEED,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Robustness:
    """Components after adding Gaussian noise to every coordinate; `jitters` are its standard deviations."""
    checked = as_points(points)
    n, d = checked.shape
    return _run_trials(checked, (n, d), jitters, trials, seed, executor, progress)


def random_robustness(
    n: int,
    d: int,
    jitters: Iterable[float] = DEFAULT_JITTERS,
    trials: int = DEFAULT_TRIALS,
    seed: int = DEFAULT_SEED,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Robustness:
    """As `robustness`, but each trial starts from n fresh random unit vectors in d dimensions."""
    return _run_trials(None, check_random_size(n, d), jitters, trials, seed, executor, progress)


def check_random_size(n: int, d: int) -> tuple[int, int]:
    n = whole_number("The number of points", n, 1, MAX_POINTS)
    return n, whole_number("The dimension d", d, 1, MAX_COORDINATES // n)


def check_trials(jitters: Iterable[float], trials: int, seed: int) -> tuple[Floats, int, int]:
    return (
        np.array([real_number("A jitter", jitter, MAX_JITTER) for jitter in _listed("jitter", jitters)]),
        whole_number("The number of trials", trials, 1, MAX_SOLVES),
        whole_number("The seed", seed, 0, MAX_SEED),
    )


def _run_trials(
    points: Floats | None,
    shape: tuple[int, int],
    jitters: Iterable[float],
    trials: int,
    seed: int,
    executor: Executor | None,
    progress: Progress | None,
) -> Robustness:
    levels, trials, seed = check_trials(jitters, trials, seed)
    source = _Trials(points, shape, levels, seed)
    return Robustness(_measure(source, [shape[0]] * len(levels), trials, executor, progress), source)


def _listed(name: str, values: Iterable[float]) -> list[Any]:
    try:
        listed = list(islice(values, MAX_SOLVES + 1))
    except TypeError:
        raise ValueError(f"The values of {name} must be a list of numbers.") from None
    if not listed:
        raise ValueError(f"At least one value of {name} is needed.")
    check_solves(len(listed))
    return listed


def check_solves(count: int) -> None:
    if count > MAX_SOLVES:
        raise LimitExceeded(f"This experiment is past the limit of {MAX_SOLVES:,} point sets.")


def _rings(ms: Indices, deltas: Floats, d: int, row: int, column: int) -> Floats:
    return counterexample(ms[row], deltas[column], d)


def _count_components(
    points_at: _PointsAt, row: int, columns: range, progress: Progress | None = None
) -> list[int]:
    return [solve(points_at(row, column), progress=progress).n_components for column in columns]


def _measure(
    points_at: _PointsAt, sizes: list[int], width: int, executor: Executor | None, progress: Progress | None
) -> Indices:
    """Components over a grid, `width` cells across, whose point sets in row k have sizes[k] points."""
    check_solves(len(sizes) * width)
    components = np.zeros((len(sizes), width), dtype=np.intp)
    jobs = (
        (row, range(width)[start : start + step])
        for row, step in enumerate(max(1, _POINTS_PER_JOB // size) for size in sizes)
        for start in range(0, width, step)
    )
    done, total = 0, sum(sizes) * width

    def report(*_: object) -> None:
        if progress:
            progress(done / total)

    def record(row: int, columns: range, counts: list[int]) -> None:
        nonlocal done
        components[row, columns] = counts
        done += sizes[row] * len(columns)
        report()

    report()
    if executor is None:
        for job in jobs:
            record(*job, _count_components(points_at, *job, report))
        return components
    queued: deque[tuple[tuple[int, range], Future[list[int]]]] = deque()
    try:
        while True:
            for job in islice(jobs, _JOBS_QUEUED - len(queued)):
                queued.append((job, executor.submit(_count_components, points_at, *job)))
            if not queued:
                return components
            job, future = queued[0]
            if future.done():
                record(*job, future.result())
                queued.popleft()
            else:
                wait([future], _SECONDS_BETWEEN_REPORTS)
                report()
    finally:
        for _, future in reversed(queued):
            future.cancel()
