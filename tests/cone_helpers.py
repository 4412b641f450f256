"""Point sets for the tests of cones and holes, and slow independent answers about them."""

import itertools

import numpy as np
from conescope.geometry.arrays import unit, with_negatives
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

_GOLDEN = (1 + 5**0.5) / 2

CUBE = np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]], dtype=float)
ICOSAHEDRON = np.array([np.roll([0, 1, s * _GOLDEN], k) for k in range(3) for s in (1, -1)])
DODECAHEDRON = np.vstack([CUBE, [np.roll([0, _GOLDEN, s / _GOLDEN], k) for k in range(3) for s in (1, -1)]])


def grid(reach, d=3):
    return np.array(list(itertools.product(range(-reach, reach + 1), repeat=d)), dtype=float)


# Integer points near a sphere, no two of them parallel.
_LATTICE_SHELL = np.array([point for point in grid(5)[:665] if 4.4 < np.linalg.norm(point) < 5.4])


def random_points(kind, n, seed, d=3):
    rng = np.random.default_rng(seed)
    cloud = rng.normal(size=(n, d))
    return {
        "unit": lambda: unit(cloud),
        "shell": lambda: unit(cloud) * rng.uniform(0.85, 1, (n, 1)),
        "gaussian": lambda: cloud,
        "wide": lambda: unit(cloud) * 10 ** rng.uniform(-3, 3, (n, 1)),
        "integers": lambda: rng.integers(-2, 3, (n, d)).astype(float),
        "snapped": lambda: np.rint(4 * unit(cloud)),
        "lattice": lambda: rng.permutation(_LATTICE_SHELL)[:n],
    }[kind]()


def generators(s, i):
    return with_negatives(s.points)[s.signed_neighbours(i)]


def covered(s, directions):
    """Which directions lie in some neighbourhood cone, by Qhull on each cone's generators."""
    inside = np.zeros(len(directions), dtype=bool)
    for i in range(len(s.points)):
        rays = unit(generators(s, i))
        if len(rays) >= 3 and np.linalg.matrix_rank(rays, tol=1e-9) == 3:
            planes = ConvexHull(np.vstack([rays, np.zeros(3)])).equations
            heights = directions @ planes[np.abs(planes[:, 3]) < 1e-10, :3].T
            inside |= (heights <= 0).all(axis=1) | (heights >= 0).all(axis=1)
    return inside


def overlap_by_lp(s, i, j):
    """Whether both cones span the data, and some point is a strictly positive combination in each."""
    first, second = unit(generators(s, i)), unit(generators(s, j))
    if any(not len(rays) or np.linalg.matrix_rank(rays, tol=1e-9) < s.rank for rays in (first, second)):
        return False
    columns = np.vstack([first, -second]).T
    count = columns.shape[1]
    # Each weight is a common margin plus a surplus; the weights sum to 1.
    equalities = np.vstack([np.column_stack([columns.sum(axis=1), columns]), [count, *[1] * count]])
    result = linprog([-1, *[0] * count], A_eq=equalities, b_eq=[*[0] * len(columns), 1])
    return result.status == 0 and result.x[0] > 1e-8


def signed_graph(s):
    return [s.signed_neighbours(i).tolist() for i in range(len(s.points))]


class Doctored:
    """A solution with some attributes replaced, to show that a check can fail."""

    def __init__(self, solution, **replacements):
        vars(self).update(replacements, solution=solution)

    def __getattr__(self, name):
        return getattr(self.solution, name)
