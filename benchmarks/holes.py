"""Residual holes against one Qhull call, and the sphere view's work on each step of a drag.

Run `python benchmarks/holes.py [fresh] [drags] [inputs] [checks]`.
"""

import sys
from contextlib import suppress

import numpy as np
from common import INPUTS, best_time, milliseconds, one_thread, print_table
from conescope.geometry.arrays import lengths, with_negatives
from conescope.solver.checks import run_checks
from conescope.solver.regions import AssumptionFails, cone_outlines, free_region, residual_holes
from conescope.solver.solution import solve
from scipy.spatial import ConvexHull

_MAIN_INPUTS = ("unit vectors", "Gaussian cloud")
_MOST_QHULL_CALLS = 3


def _fresh_row(name, n):
    solution = solve(INPUTS[name](n, 3))
    signed = with_negatives(solution.points)
    hull = best_time(lambda: ConvexHull(signed))
    ours = best_time(lambda: residual_holes(solution))
    calls = (
        f"{ours / hull:.2f} ({'meets' if ours <= _MOST_QHULL_CALLS * hull else 'MISSES'} {_MOST_QHULL_CALLS})"
    )
    return name, f"{n:,}", f"{len(residual_holes(solution)):,}", milliseconds(ours), milliseconds(hull), calls


def fresh():
    rows = (_fresh_row(name, n) for name in _MAIN_INPUTS for n in (1_000, 10_000, 100_000))
    print_table("All holes (ms)", ["input", "n", "holes", "ours", "Qhull on X±", "Qhull calls"], rows)


def _free_region_or_refusal(solution, k):
    with suppress(AssumptionFails):
        free_region(solution, k, 1.5 * np.abs(solution.points).max())


def _drag_row(name, n, steps=6):
    """Mean costs while a vertex of the hull is dragged: a move of an inner point changes no hole."""
    solution, rng = solve(INPUTS[name](n, 3)), np.random.default_rng(0)
    k = int(np.nanargmax(solution.l1_norms))
    length = lengths(solution.points[k : k + 1])[0]
    holes, figures = residual_holes(solution), []
    for _ in range(steps):
        position = solution.points[k] + 0.01 * length * rng.normal(size=3)
        solution = solution.moved(k, position * length / np.linalg.norm(position))
        actions = (
            lambda s=solution, before=holes: residual_holes(s, before),
            lambda s=solution: residual_holes(s),
            lambda s=solution: cone_outlines(s),
            lambda s=solution: _free_region_or_refusal(s, k),
        )
        holes = actions[0]()
        figures.append([holes.recomputed, *(best_time(action, budget=0.02) for action in actions)])
    recomputed, *times = np.mean(figures, axis=0)
    return name, f"{n:,}", f"{recomputed:.0f} of {len(holes):,}", *map(milliseconds, times)


_DRAG_HEADER = ["input", "n", "holes recomputed", "holes", "holes afresh", "outlines", "free region"]


def drags():
    rows = (_drag_row(name, n) for name in _MAIN_INPUTS for n in (50, 1_000, 10_000))
    print_table("One step of a drag (ms)", _DRAG_HEADER, rows)


def inputs():
    rows = (_drag_row(name, 10_000, steps=2) for name in INPUTS if name not in _MAIN_INPUTS)
    print_table("One step of a drag, other inputs (ms)", _DRAG_HEADER, rows)


def checks():
    def rows():
        for name in _MAIN_INPUTS:
            for d, n in (
                (2, 10_000),
                (3, 1_000),
                (3, 10_000),
                (3, 100_000),
                (4, 10_000),
                (10, 2_000),
                (50, 500),
            ):
                solution = solve(INPUTS[name](n, d))
                yield name, d, f"{n:,}", milliseconds(best_time(lambda s=solution: run_checks(s), least=1))

    print_table("All the checks (ms)", ["input", "d", "n", "time"], rows())


if __name__ == "__main__":
    sections = {section.__name__: section for section in (fresh, drags, inputs, checks)}
    with one_thread():
        for chosen in sys.argv[1:] or sections:
            sections[chosen]()
