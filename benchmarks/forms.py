"""How the forms and `cluster` scale, against HiGHS and SPAMS on the same problems.

python benchmarks/forms.py [N ...]
"""

import sys
from functools import partial

import conescope
import numpy as np
import spams
from common import against, best_time, gaussian_cloud, milliseconds, one_thread, print_table, seconds
from conescope.geometry.synthetic import rigid_bodies, subspaces
from conescope.solver.clustering.pipeline import cluster_solution
from scipy.optimize import linprog

SIZES = 10, 1000, 10_000, 100_000
MOST_IN_MANY_DIMENSIONS = 10_000
INPUTS = {
    "Gaussian cloud, 3D": lambda n: gaussian_cloud(n, 3),
    "noisy subspaces, 20D": lambda n: subspaces(each=-(-n // 3), noise=0.1)[0][:n],
    "rigid bodies, 40D": lambda n: rigid_bodies(3, -(-n // 3), 20, noise=0.5)[0][:n],
}


def highs(solution, i):
    points, form = solution.points, solution.form
    columns, goal, costs = np.delete(points, i, axis=0).T, points[i], np.ones(len(points) - 1)
    if form.affine:
        columns, goal = np.vstack([columns, costs]), np.append(goal, 1)
    else:
        columns, costs = (
            np.hstack([columns, np.eye(len(goal))]),
            np.append(costs, [form.outliers] * len(goal)),
        )
    linprog(np.tile(costs, 2), A_eq=np.hstack([columns, -columns]), b_eq=goal)


def peer_seconds(solution):
    """The peer's name and its time for all the points, from a few. SPAMS is told the lasso's penalty."""
    points, form = solution.points, solution.form
    if form.noise is None:
        some = range(3 if len(points) > 1000 else 10)
        return "HiGHS", seconds(lambda: [highs(solution, i) for i in some]) * len(points) / len(some)
    some, columns = range(10), points.T.copy("F")

    def lasso(i):
        columns[:, i], penalty = 0, np.linalg.norm(solution.residuals[i]) / form.noise
        spams.lasso(points[i : i + 1].T.copy("F"), columns, lambda1=penalty, mode=2, numThreads=1)
        columns[:, i] = points[i]

    return "SPAMS", best_time(lambda: [lasso(i) for i in some], least=1) * len(points) / len(some)


def timed(action):
    found = []
    return best_time(lambda: found.append(action()), least=1), found[0]


def cases(sizes):
    for name, make in INPUTS.items():
        yield from ((name, make(n)) for n in sizes if n <= MOST_IN_MANY_DIMENSIONS or name.endswith("3D"))


def form_rows(sizes):
    for name, points in cases(sizes):
        forms = {kind: conescope.default_lambda(points, kind) for kind in ("noise", "outliers")}
        for kind, value in (forms | ({"affine": True} if points.shape[1] == 3 else {})).items():
            ours, solution = timed(partial(conescope.solve, points, **{kind: value}))
            move = best_time(partial(solution.moved, 0, 0.99 * points[0]), least=1)
            peer, theirs = peer_seconds(solution)
            times = map(milliseconds, (ours, move, theirs))
            yield [name, f"{len(points):,}", kind, *times, f"{against(theirs / ours, 2)} {peer}"]


def cluster_rows(sizes):
    for name, points in cases(sizes):
        whole, found = timed(partial(conescope.cluster, points, 3))
        stages = [timed(partial(cluster_solution, found.solution, count))[0] for count in (3, None)]
        yield [name, f"{len(points):,}", *map(milliseconds, (whole, *stages))]


if __name__ == "__main__":
    chosen = [int(word) for word in sys.argv[1:]] or SIZES
    conescope.cluster(subspaces(noise=0.1)[0])  # Loads what it imports.
    with one_thread():
        header = ["Points", "n", "Form", "Solve", "One move", "Peer", "Speed-up"]
        print_table("The forms, in milliseconds", header, form_rows(chosen))
        header = ["Points", "n", "cluster, k = 3", "After the solve, k = 3", "After the solve, k estimated"]
        print_table("Clustering, in milliseconds", header, cluster_rows(chosen))
