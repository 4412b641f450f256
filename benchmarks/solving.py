"""The solver against SPAMS and warm HiGHS, on one thread.

Usage: python benchmarks/solving.py [cold] [moves] [inputs] [memory]

The peers solve a sample of the points, and their time is scaled up to all of them.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import highspy
import numpy as np
import spams
from common import INPUTS, against, best_time, milliseconds, one_thread, print_table, seconds
from conescope.solver.solution import solve
from scipy.sparse import csc_array

MAIN_INPUTS = ("unit vectors", "Gaussian cloud")
COLD_TARGETS = {(3, 1_000): 5, (3, 10_000): 30}
MOVE_TARGETS = {1_000: 100, 10_000: 1_000}


def spams_time(name, n, d):
    points = INPUTS[name](n, d)
    dictionary = np.asfortranarray(points.T.copy())
    sample = range(min(n, 100))

    def run():
        for i in sample:
            dictionary[:, i] = 0
            target = np.asfortranarray(points[i, :, None])
            spams.lasso(target, D=dictionary, lambda1=0, mode=2, numThreads=1)
            dictionary[:, i] = points[i]

    return best_time(run, budget=0.1) * n / len(sample)


def highs_time(name, n, d):
    """One model, in which only the bounds change from point to point."""
    points = INPUTS[name](n, d)
    model = highspy.Highs()
    model.setOptionValue("output_flag", False)
    model.setOptionValue("threads", 1)
    model.addRows(d, np.zeros(d), np.zeros(d), 0, [], [], [])
    matrix, costs = csc_array(np.vstack([points, -points]).T), np.ones(2 * n)
    bounds = np.zeros(2 * n), np.full(2 * n, np.inf)
    model.addCols(2 * n, costs, *bounds, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)

    def run(sample):
        for i in sample:
            for row, value in enumerate(points[i]):
                model.changeRowBounds(row, value, value)
            for column in (i, i + n):
                model.changeColBounds(column, 0, 0)
            model.run()
            assert model.getModelStatus() == highspy.HighsModelStatus.kOptimal
            for column in (i, i + n):
                model.changeColBounds(column, 0, np.inf)

    run([0])
    sample = range(1, 11 if n > 1_000 else 31)
    return seconds(lambda: run(sample)) * n / len(sample)


def cold_time(name, n, d):
    points = INPUTS[name](n, d)
    return best_time(lambda: solve(points).n_components, least=1 if n * d > 30_000 else 2)


def drag_times(solution, dragged, on_sphere=False, steps=5):
    """Each step moves the point by about 2% of its length, and counts the components."""
    random = np.random.default_rng(1)
    state = [solution]

    def step(i, position):
        state[0] = state[0].moved(i, position)
        return state[0].n_components

    times = []
    for i in dragged:
        for _ in range(steps):
            old = state[0].points[i]
            new = old + 0.02 * np.linalg.norm(old) * random.normal(size=len(old)) / np.sqrt(len(old))
            if on_sphere:
                new /= np.linalg.norm(new)
            times.append(seconds(lambda i=i, new=new: step(i, new)))
    return times


def jump_times(solution, positions):
    """Each jump takes another point to one of the positions, and counts the components."""
    moves = [(i % len(solution.points), position) for i, position in enumerate(positions)]
    return [seconds(lambda move=move: solution.moved(*move).n_components) for move in moves]


def cold():
    def rows():
        for name in MAIN_INPUTS:
            for d in range(2, 11):
                for n in (100, 1_000, 10_000) if d in (2, 3, 4, 10) else (100, 1_000):
                    ours, peer, highs = cold_time(name, n, d), spams_time(name, n, d), highs_time(name, n, d)
                    times = [milliseconds(time) for time in (ours, peer, highs)]
                    ratios = against(peer / ours, COLD_TARGETS.get((d, n), 2)), against(highs / ours)
                    yield name, d, f"{n:,}", *times, *ratios

    header = ["input", "d", "n", "conescope", "SPAMS", "HiGHS, warm", "against SPAMS", "against HiGHS"]
    print_table("A cold solve, with components (ms)", header, rows())


def moves():
    def rows():
        for name in MAIN_INPUTS:
            for n in (50, 1_000, 10_000):
                solution, on_sphere = solve(INPUTS[name](n, 3)), name == "unit vectors"
                busiest = np.bincount(solution.edges[1] % n).argmax()
                # Both sides take turns, and each counts with its best round.
                rounds = [
                    (
                        np.mean(drag_times(solution, range(40), on_sphere)),
                        np.mean(jump_times(solution, INPUTS[name](200, 3, seed=1))),
                        np.mean(drag_times(solution, [busiest], on_sphere, steps=10)),
                        spams_time(name, n, 3),
                    )
                    for _ in range(5)
                ]
                mean, jump, worst, peer = np.min(rounds, axis=0)
                times = [milliseconds(time) for time in (mean, jump, worst, peer)]
                ratios = [against(peer / time, MOVE_TARGETS.get(n)) for time in (mean, jump)]
                yield name, f"{n:,}", *times, *ratios

    header = ["input", "n", "step", "jump", "step of the most used point", "SPAMS again"]
    header += ["step against SPAMS", "jump against SPAMS"]
    print_table("One move in 3D, with components (mean ms)", header, rows())


def inputs():
    def rows():
        for name, make in INPUTS.items():
            for d, n in ((2, 10_000), (3, 1_000), (3, 10_000), (10, 1_000), (50, 300)):
                if name == "integer grid" and d > 10:
                    continue
                ours, peer, solution = cold_time(name, n, d), spams_time(name, n, d), solve(make(n, d))
                move = np.mean(drag_times(solution, range(5), steps=2))
                edges = f"{solution.degrees.sum():,}"
                yield name, d, f"{n:,}", edges, milliseconds(ours), against(peer / ours), milliseconds(move)

    header = ["input", "d", "n", "edges", "cold", "against SPAMS", "mean move"]
    print_table("Other inputs (ms)", header, rows())


def _large_solve(name):
    points = INPUTS[name](100_000, 3)
    with one_thread():
        time = seconds(lambda: solve(points).n_components)
    unit = 1 if sys.platform == "darwin" else 1024
    return time, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def memory():
    def rows():
        # A child of the fork server starts small, whatever this process has held.
        with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
            for name in INPUTS:
                if name != "integer grid":
                    time, peak = pool.submit(_large_solve, name).result()
                    yield name, milliseconds(time), f"{peak:.0f} ({'meets' if peak < 500 else 'MISSES'} 500)"

    print_table("100,000 points in 3D", ["input", "cold (ms)", "peak memory of the process (MB)"], rows())


if __name__ == "__main__":
    sections = {section.__name__: section for section in (cold, moves, inputs, memory)}
    with one_thread():
        for chosen in sys.argv[1:] or sections:
            sections[chosen]()
