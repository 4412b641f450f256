"""Timing, inputs and tables shared by the benchmarks."""

import time

import numpy as np
from threadpoolctl import threadpool_limits


def one_thread():
    """A context in which BLAS and OpenMP use one thread. Import the peers before entering it."""
    return threadpool_limits(limits=1)


def seconds(action):
    """Processor time of one call, which other programs disturb less than they do the clock."""
    start = time.process_time()
    action()
    return time.process_time() - start


def best_time(action, budget=0.3, least=2):
    """The shortest of at least `least` runs, repeating until `budget` seconds are spent."""
    times = []
    while len(times) < least or sum(times) < budget:
        times.append(seconds(action))
    return min(times)


def gaussian_cloud(n, d, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def unit_vectors(n, d, seed=0):
    points = gaussian_cloud(n, d, seed)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def uniform_cube(n, d, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (n, d))


def integer_grid(n, d, seed=0):
    """n nodes of the smallest centred grid that has as many: full of ties."""
    side = int(np.ceil(n ** (1 / d) - 1e-9))
    nodes = np.random.default_rng(seed).choice(side**d, n, replace=False)
    return np.column_stack(np.unravel_index(nodes, (side,) * d)).astype(float) - side // 2


def tight_clusters(n, d, seed=0):
    centres = unit_vectors(2 * d, d, seed + 1)
    return centres[np.arange(n) % len(centres)] + 1e-3 * gaussian_cloud(n, d, seed)


def near_parallel(n, d, seed=0):
    return unit_vectors(1, d, seed + 1) + 1e-6 * gaussian_cloud(n, d, seed)


def wide_lengths(n, d, seed=0):
    """Lengths spread over six orders of magnitude."""
    return unit_vectors(n, d, seed) * 10 ** np.random.default_rng(seed + 1).uniform(-3, 3, (n, 1))


def ellipsoid(n, d, seed=0):
    """Every point on the hull, with unequal lengths."""
    return unit_vectors(n, d, seed) * np.linspace(1, 3, d)


INPUTS = {
    "unit vectors": unit_vectors,
    "Gaussian cloud": gaussian_cloud,
    "uniform cube": uniform_cube,
    "integer grid": integer_grid,
    "tight clusters": tight_clusters,
    "near-parallel": near_parallel,
    "wide lengths": wide_lengths,
    "ellipsoid": ellipsoid,
}


def milliseconds(duration):
    value = 1000 * duration
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def against(ratio, target=None):
    """A speed-up, and how it stands against its target."""
    text = f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.1f}×"
    if target is None:
        return text
    return f"{text} ({'meets' if ratio >= target else 'MISSES'} {target:,g}×)"


def print_table(title, header, rows):
    """Print a Markdown table, a row at a time as `rows` yields them."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(str(cell) for cell in row)} |", flush=True)
