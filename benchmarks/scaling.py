"""How the solver and the geometry grow with the number of points, on awkward inputs and one thread.

Usage: python benchmarks/scaling.py [growth] [subspaces] [dimensions] [commands]

Edits and regions are those of the point that the most others use, which is the worst case.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import scipy.optimize
import scipy.sparse.csgraph
import scipy.spatial  # noqa: F401 (imported here, so that no timing includes it)
from common import INPUTS, milliseconds, one_thread, print_table
from conescope import cones_overlap, free_region, residual_holes, solve, verify
from conescope.geometry import synthetic
from conescope.geometry.layout import graph_layout
from conescope.solver.checks import run_checks

NAMES = ("unit vectors", "Gaussian cloud", "integer grid", "tight clusters", "near-parallel", "wide lengths")
SUBSPACES = {
    "three planes of unit vectors in 3D": lambda n: synthetic.subspaces((2, 2, 2), 3, n // 3)[0],
    "three planes in 3D": lambda n: synthetic.lines_and_planes(0, 3, per_plane=n // 3)[0],
    "two lines and two planes in 3D": lambda n: synthetic.lines_and_planes(2, 2, n // 4, n // 4)[0],
    "ranks 2, 3 and 4 in 20D": lambda n: synthetic.subspaces((2, 3, 4), 20, n // 3)[0],
    "the same, with 6 decimals": lambda n: synthetic.subspaces((2, 3, 4), 20, n // 3)[0].round(6),
}
SIZES = (10, 1_000, 10_000, 100_000)
MOST_GROWTH = 15
# Growth from less than these is mostly noise.
LEAST_SECONDS, LEAST_BYTES = 1e-3, 1e5

# Each takes a solution, its busiest point and a progress function, and has the dimensions that it needs.
FEATURES = {
    "solve": (lambda s, k, p: solve(s.points, progress=p), None),
    "moved": (lambda s, k, p: s.moved(k, 0.99 * s.points[k] + 0.01 * s.points[k - 1], progress=p), None),
    "added": (lambda s, k, p: s.added(0.5 * s.points[k] + 0.4 * s.points[k - 1], progress=p), None),
    "removed": (lambda s, k, p: s.removed(k, progress=p), None),
    "holes": (lambda s, k, p: residual_holes(s, progress=p), (3,)),
    "overlap": (lambda s, k, p: cones_overlap(s, k, 0), None),
    "free region": (lambda s, k, p: free_region(s, k, 2 * np.abs(s.points).max()), (2, 3)),
    "checks": (lambda s, k, p: run_checks(s, p), None),
    "verify": (lambda s, k, p: verify(s, progress=p), None),
    "layout": (lambda s, k, p: graph_layout(s.edges[0], s.edges[1] % len(s.points), s.labels), None),
}


class Run:
    """The processor time of an action, its longest time without progress, and whether it was refused."""

    def __init__(self, action, *arguments):
        marks = [time.process_time()]
        try:
            self.result, self.refused = action(*arguments, lambda _: marks.append(time.process_time())), False
        except ValueError:
            self.result, self.refused = None, True
        marks.append(time.process_time())
        self.seconds, self.silence = marks[-1] - marks[0], np.diff(marks).max()

    def __str__(self):
        return milliseconds(self.seconds) + " (refused)" * self.refused


def best_run(action, *arguments):
    runs = [Run(action, *arguments)]
    while len(runs) < 3 and sum(run.seconds for run in runs) < 1.5:
        runs.append(Run(action, *arguments))
    return min(runs, key=lambda run: run.seconds)


def peak_bytes(action, *arguments):
    tracemalloc.start()
    Run(action, *arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure(name, n, d, with_memory=False):
    """The edges, and each feature's run and peak memory. A set that is refused has only that run."""
    points = INPUTS[name](n, d)
    first = Run(lambda progress: solve(points, progress=progress))
    if first.refused:
        return None, {"solve": first}, {}
    solution = first.result
    edges, busiest = len(solution.edges[1]), int(np.bincount(solution.edges[1] % n, minlength=1).argmax())
    actions = {feature: action for feature, (action, needs) in FEATURES.items() if d in (needs or (d,))}
    runs = {feature: best_run(action, solution, busiest) for feature, action in actions.items()}
    traced = actions if with_memory and edges <= 10 * n else {}
    return edges, runs, {feature: peak_bytes(action, solution, busiest) for feature, action in traced.items()}


def _row(name, n, d, edges, runs):
    silence = milliseconds(max(run.silence for run in runs.values()))
    return (
        name,
        d,
        f"{n:,}",
        "–" if edges is None else f"{edges:,}",
        *(runs.get(f, "–") for f in FEATURES),
        silence,
    )


def _growths(small, large, least):
    ratios = [large[f] / max(small[f], least) if f in small and f in large else None for f in FEATURES]
    return ["–" if ratio is None else _growth(ratio) for ratio in ratios]


def _growth(ratio):
    return f"{ratio:.1f}" + " MISSES" * (ratio > MOST_GROWTH)


_HEADER = ["input", "d", "n", "edges", *FEATURES, "longest without progress"]


def growth():
    times, memories = [], []

    def rows():
        for name in NAMES:
            for d in (2, 3):
                seconds, peaks = [], []
                for n in SIZES:
                    edges, runs, peak = measure(name, n, d, with_memory=n >= SIZES[-2])
                    seconds.append({feature: run.seconds for feature, run in runs.items() if not run.refused})
                    peaks.append(peak)
                    yield _row(name, n, d, edges, runs)
                if edges is not None:
                    times.append((name, d, *_growths(*seconds[-2:], LEAST_SECONDS)))
                    most = f"{max(peak.values()) / 1e6:.0f}"
                    memories.append((name, d, *_growths(*peaks[-2:], LEAST_BYTES), most))

    print_table("In 2D and 3D (ms)", _HEADER, rows())
    step = f"from {SIZES[-2]:,} to {SIZES[-1]:,} points (at most {MOST_GROWTH}×)"
    print_table(f"Growth in time {step}", ["input", "d", *FEATURES], times)
    print_table(f"Growth in memory {step}", ["input", "d", *FEATURES, "greatest (MB)"], memories)


def subspaces():
    def rows():
        for name, generate in SUBSPACES.items():
            runs = [best_run(lambda x, p: solve(x, progress=p), generate(n)) for n in SIZES[1:]]
            ratio = runs[-1].seconds / runs[-2].seconds
            yield name, *runs, _growth(ratio) if name.endswith("3D") else f"{ratio:.1f}"

    header = ["input", *(f"n = {n:,}" for n in SIZES[1:]), f"last growth (at most {MOST_GROWTH}× in 3D)"]
    print_table("Solving points in subspaces (ms)", header, rows())


def dimensions():
    def rows():
        for name in NAMES:
            for d, n in ((4, 3_000), (10, 10), (10, 1_000), (50, 10), (50, 300)):
                if not (name == "integer grid" and d > 10):
                    yield _row(name, n, d, *measure(name, n, d)[:2])

    print_table("In more dimensions (ms)", _HEADER, rows())


def _command_time(*words):
    before = sum(os.times()[2:4])
    command = [shutil.which("conescope", path=sysconfig.get_path("scripts")), *words]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert not done.returncode or "past the limit" in done.stderr, done.stderr
    return milliseconds(sum(os.times()[2:4]) - before) + " (refused)" * bool(done.returncode)


def commands():
    def rows():
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "points.csv")
            for name in ("unit vectors", "Gaussian cloud", "integer grid"):
                for n in SIZES:
                    np.savetxt(file, INPUTS[name](n, 3), delimiter=",")
                    yield (
                        name,
                        f"{n:,}",
                        _command_time("solve", file, "--json"),
                        _command_time("verify", file),
                    )

    print_table("Whole commands on a 3D CSV file (ms)", ["input", "n", "solve --json", "verify"], rows())


if __name__ == "__main__":
    sections = {section.__name__: section for section in (growth, subspaces, dimensions, commands)}
    with one_thread():
        for chosen in sys.argv[1:] or sections:
            sections[chosen]()
