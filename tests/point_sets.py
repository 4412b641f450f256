"""Awkward point sets, and checks of a solution that need no other solver."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

RANDOM = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def quick(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def on_sphere(points):
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def subspaces(random, d, ranks, each):
    """`each` points in turn from random subspaces of the given ranks."""
    axes = [np.linalg.qr(random.normal(size=(d, rank)))[0].T for rank in ranks]
    return np.vstack([random.normal(size=(each, len(basis))) @ basis for basis in axes])


def well_conditioned(random, d, out=None):
    """A (d, out) linear map with singular values from 1 to 10."""
    left, right = (np.linalg.qr(random.normal(size=(size, d)))[0] for size in (d, out or d))
    return left * random.uniform(1, 10, d) @ right.T


def small_integers(random, n, d):
    """Integer points full of ties, repeats, zeros, lower faces and missing dimensions."""
    kind = random.integers(5)
    if kind == 0:
        points = random.integers(-1, 2, (n, d))
    elif kind == 1:
        points = random.integers(-3, 4, (n, d)) * (random.random((n, d)) < 0.5)
    elif kind == 2:
        rank = random.integers(1, d + 1)
        points = random.integers(-2, 3, (n, rank)) @ random.integers(-1, 2, (rank, d))
    elif kind == 3:
        lines = random.integers(-2, 3, (d + 2, d))
        points = lines[random.integers(d + 2, size=n)] * random.integers(-2, 3, (n, 1))
    else:
        points = random.integers(-2, 3, (n, d))
    return points.astype(float)


def graph_of(solution):
    """Everything about a solution that must not depend on how it was reached."""
    fields = (*solution.edges, solution.status, solution.labels, solution.fails_assumption1)
    return [field.tolist() for field in fields], solution.rank


def assert_certified(solution, within=1e-9):
    """Primal and dual feasibility and complementary slackness, which together prove every optimum."""
    points, matrix = solution.points, solution.coefficients
    solved = solution.degrees > 0
    sizes = np.linalg.norm(points, axis=1)
    misses = np.linalg.norm(matrix @ points - points, axis=1)
    assert (misses <= within * (sizes + abs(matrix) @ sizes))[solved].all()
    assert not matrix.diagonal().any()
    np.testing.assert_allclose(solution.l1_norms[solved], abs(matrix).sum(axis=1)[solved])
    sources, targets = solution.edges
    heights = np.einsum("ij,ij->i", solution.duals[sources], np.vstack([points, -points])[targets])
    assert np.abs(heights - 1).max(initial=0) <= within
    for start in range(0, len(points), 200):
        products = np.abs(solution.duals[start : start + 200] @ points.T)
        np.fill_diagonal(products[:, start:], 0)
        assert products.max() <= 1 + within
    assert not solution.duals[~solved].any()
    assert np.isnan(solution.l1_norms[~solved]).all()


def exact_neighbours(points, i):
    """The members of X± that some optimum uses, by trying every support in rational arithmetic."""
    n, d = points.shape
    rows = [[Fraction(value) for value in row] for row in points.tolist()]
    least, used = None, set()
    for size in range(1, d + 1):
        for support in combinations([j for j in range(n) if j != i], size):
            weights = _exact_weights([rows[j] for j in support], rows[i])
            if weights is not None and all(weights):
                norm = sum(map(abs, weights))
                if least is None or norm < least:
                    least, used = norm, set()
                if norm == least:
                    used |= {j + n * (weight < 0) for j, weight in zip(support, weights, strict=True)}
    return sorted(used)


def _exact_weights(vectors, target):
    table = [list(row) for row in zip(*vectors, target, strict=True)]
    for k in range(len(vectors)):
        table[k:] = sorted(table[k:], key=lambda row, k=k: row[k] == 0)
        if table[k][k] == 0:
            return None
        pivot = [value / table[k][k] for value in table[k]]
        table = [[value - row[k] * unit for value, unit in zip(row, pivot, strict=True)] for row in table]
        table[k] = pivot
    weights = [row[-1] for row in table]
    return None if any(weights[len(vectors) :]) else weights[: len(vectors)]
