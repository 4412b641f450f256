"""Ways to divide a graph into k clusters. The plain spectral step often cuts one subspace in two."""

from collections.abc import Iterator

import numpy as np

from ...geometry.arrays import Floats, Indices, blocks, unit
from ...geometry.progress import Tick
from .flats import Flats
from .merging import merged_to
from .spectral import Graph, assign

EXTRA_PIECES = 2
_MOST_RANKS = 9
_LANDMARKS = 600


def proposals(
    flats: Flats, graph: Graph, modes: Floats, count: int, tick: Tick
) -> Iterator[tuple[str, Indices]]:
    """Divisions into `count` clusters, each with how it was made. `modes` are the graph's eigenvectors."""
    yield "spectral clustering", assign(modes[:, :count])
    for pieces in range(count + 1, min(count + EXTRA_PIECES, modes.shape[1]) + 1):
        labels = merged_to(flats, graph, assign(modes[:, :pieces]), count, tick)
        yield f"spectral clustering into {pieces} pieces, merged to {count}", labels

    axes, values, _ = np.linalg.svd(flats.directions(), full_matrices=False)
    most = min(4 * count, int(np.count_nonzero(values > 1e-9 * values[0])))
    for rank in np.unique(np.linspace(min(count + 1, most), most, _MOST_RANKS).round().astype(int)).tolist():
        tick()
        labels = assign(_interaction_modes(unit(axes[:, :rank]), count))
        if np.bincount(labels, minlength=count).all():
            yield f"spectral clustering of the angles within {rank} principal axes", labels


def _interaction_modes(rows: Floats, count: int) -> Floats:
    """Leading eigenvectors of the shape interaction matrix, sharpened as by Ji, Salzmann and Li (2015).

    It is dense, so it links what a sparse graph leaves apart. A sample of the points stands in for many.
    """
    random = np.random.default_rng(0)
    chosen, others = np.split(random.permutation(len(rows)), [max(_LANDMARKS, 4 * count)])
    landmarks = rows[chosen]

    def interactions(some: Floats) -> Floats:
        products = some @ landmarks.T
        products *= products
        products *= products
        return products

    matrix = interactions(landmarks)
    scales = 1 / np.sqrt(np.maximum(matrix.sum(axis=1), 1e-300))[:, None]
    # A few blocks of a Krylov space hold the leading vectors well enough to assign by.
    powers = [random.normal(size=(len(landmarks), count + 4))]
    for _ in range(6):
        powers.append(scales * (matrix @ (scales * powers[-1])))
    basis = np.linalg.qr(np.hstack(powers[2:]))[0] * scales
    values, vectors = np.linalg.eigh(basis.T @ matrix @ basis)
    weights = basis @ vectors[:, -count:] / np.maximum(values[-count:], 1e-9)
    modes = np.empty((len(rows), count))
    modes[chosen] = matrix @ weights * scales
    for block in blocks(len(others), len(landmarks)):
        near = interactions(rows[others[block]])
        modes[others[block]] = near @ weights / np.sqrt(np.maximum(near.sum(axis=1), 1e-300))[:, None]
    return modes
