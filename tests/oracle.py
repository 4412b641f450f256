"""Independent answers from HiGHS, for small, well-scaled point sets.

HiGHS works to about 1e-9 and knows nothing of rounding, so give it points of moderate size that are either
exact or generic.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog
from scipy.sparse.csgraph import connected_components

_OPTIONS = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


@dataclass(frozen=True)
class Graph:
    signed_neighbours: list[list[int]]  # sorted indices into X±
    neighbours: list[list[int]]
    status: list[str]
    l1_norms: np.ndarray
    labels: list[int]
    n_components: int


def representation(points, i):
    """(status, sorted indices into X± that some optimum uses, least L1 norm) for point i."""
    points = np.asarray(points, dtype=float)
    n = len(points)
    if not points[i].any():
        return "origin", [], np.nan
    others = np.array([j for j in range(2 * n) if j % n != i], dtype=int)
    if not others.size:
        return "unreachable", [], np.nan
    columns = np.vstack([points, -points])[others].T / np.abs(points).max()
    size = np.linalg.norm(points[i]) / np.abs(points).max()
    target = points[i] / np.linalg.norm(points[i])
    best = linprog(np.ones(len(others)), A_eq=columns, b_eq=target, method="highs-ds", options=_OPTIONS)
    if best.status == 2:
        return "unreachable", [], np.nan
    assert best.success, best.message
    used = best.x > 1e-9 * best.fun
    tight = best.eqlin.marginals @ columns > 1 - 1e-9
    if np.linalg.matrix_rank(columns[:, tight], tol=1e-9) < tight.sum():
        used[tight] = _usable(columns[:, tight], target)
    unique = np.linalg.matrix_rank(columns[:, used], tol=1e-9) == used.sum()
    return "ok" if unique else "tie", others[used].tolist(), best.fun * size


def _usable(columns, target):
    """Which columns can have a positive weight in a non-negative combination along the target."""
    d, k = columns.shape
    # Each weight is t + s with t ≤ 1. The combination may be any multiple of the target, so every t that
    # can be positive can be 1.
    result = linprog(
        np.r_[-np.ones(k), np.zeros(k + 1)],
        A_eq=np.c_[columns, columns, -target],
        b_eq=np.zeros(d),
        bounds=[(0, 1)] * k + [(0, None)] * (k + 1),
    )
    assert result.success, result.message
    return result.x[:k] > 0.5


def graph(points):
    """The whole SSC graph, with the all-optima rule for ties."""
    n = len(points)
    status, signed, norms = zip(*(representation(points, i) for i in range(n)), strict=True)
    neighbours = [sorted(j % n for j in row) for row in signed]
    adjacency = np.zeros((n, n))
    for i, row in enumerate(neighbours):
        adjacency[i, row] = 1
    count, labels = connected_components(adjacency, directed=False)
    return Graph(list(signed), neighbours, list(status), np.array(norms), labels.tolist(), count)


def assert_matches(solution):
    """Fail unless the solution's graph is the one that HiGHS finds for its points."""
    expected = graph(solution.points)
    found = [solution.signed_neighbours(i).tolist() for i in range(len(solution.points))]
    assert found == expected.signed_neighbours, f"{found} != {expected.signed_neighbours}"
    assert solution.status.tolist() == expected.status, f"{solution.status} != {expected.status}"
    assert solution.labels.tolist() == expected.labels
    np.testing.assert_allclose(solution.l1_norms, expected.l1_norms, rtol=1e-7)
