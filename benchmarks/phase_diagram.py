"""The counterexample's phase diagram against scipy.optimize.linprog, and the cost of an exact proof.

Run `python benchmarks/phase_diagram.py [phases] [proofs]`.
"""

import sys

import numpy as np
from common import INPUTS, against, best_time, milliseconds, one_thread, print_table, seconds
from conescope import counterexample, phase_diagram, solve, verify
from conescope.solver.experiments import DEFAULT_MS
from scipy.optimize import linprog
from scipy.sparse.csgraph import connected_components

_TARGET = 20


def _components_by_linprog(points):
    n = len(points)
    adjacency = np.zeros((n, n))
    for i in range(n):
        others = np.delete(np.arange(n), i)
        columns = np.vstack([points[others], -points[others]]).T
        weights = linprog(np.ones(2 * n - 2), A_eq=columns, b_eq=points[i]).x
        adjacency[i, others] = weights.reshape(2, -1).sum(axis=0) > 1e-9
    return connected_components(adjacency, directed=False)[0]


def _phase_row(ms, count, d):
    deltas, theirs = np.linspace(0.01, 0.8, count), []
    peer = seconds(
        lambda: theirs.extend(
            _components_by_linprog(counterexample(m, delta, d)) for m in ms for delta in deltas
        )
    )
    ours = best_time(lambda: phase_diagram(ms, deltas, d))
    agreeing = (phase_diagram(ms, deltas, d).components.ravel() == theirs).sum()
    grid = f"d = {d}, m = {ms[0]} to {ms[-1]}, {count} values of δ"
    return (
        grid,
        milliseconds(ours),
        milliseconds(peer),
        against(peer / ours, _TARGET),
        f"{agreeing} of {len(theirs)}",
    )


def phases():
    rows = (_phase_row(*grid) for grid in [(DEFAULT_MS, 8, 4), (range(5, 9), 4, 5), (range(5, 7), 4, 6)])
    print_table(
        "Phase diagram, one core (ms)", ["grid", "ours", "linprog", "speed-up", "cells that agree"], rows
    )


def _proof_row(name, n, d):
    points = INPUTS[name](n, d)
    solution, results = solve(points), []
    proof = best_time(lambda: results.append(verify(solution)), least=1)
    solving = best_time(lambda: solve(points), least=1)
    return name, f"{n:,}", d, milliseconds(solving), milliseconds(proof), len(results[0].failures)


def proofs():
    cases = [
        *((name, 1_000, 3) for name in INPUTS),
        *((name, 10_000, 3) for name in ("unit vectors", "integer grid")),
        ("unit vectors", 1_000, 10),
        ("unit vectors", 100, 20),
    ]
    rows = (_proof_row(*case) for case in cases)
    print_table("Exact proof (ms)", ["input", "n", "d", "solve", "verify", "points unproved"], rows)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (phases, proofs)}
    with one_thread():
        for chosen in sys.argv[1:] or sections:
            sections[chosen]()
