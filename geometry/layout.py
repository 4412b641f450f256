"""Drawing an abstract graph in the plane, so that distances follow path lengths."""

from typing import TYPE_CHECKING

import numpy as np

from .arrays import Floats, Indices, lengths
from .polygons import ranks_within

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_RING_SIZE = 4  # components up to this size are simply drawn as rings
_MOST_EDGES = 100_000
_MOST_EDGES_EACH = 12
_PIVOTS = 12
_MOST_RELAXED = 400
_RELAXATIONS = 80
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def graph_layout(sources: Indices, targets: Indices, labels: Indices) -> Floats:
    """(n, 2) positions within the unit square about the origin, each component in a place of its own."""
    from scipy.sparse import csr_array

    sources, targets = _thinned(sources, targets, len(labels))
    order = np.argsort(labels, kind="stable")
    place = np.argsort(order)
    sizes = np.bincount(labels)
    graph = csr_array((np.ones(len(sources)), (place[sources], place[targets])), shape=(len(labels),) * 2)
    turn = 2 * np.pi * ranks_within(sizes) / np.repeat(sizes, sizes)
    local = np.column_stack([np.cos(turn), np.sin(turn)]) * np.repeat(sizes > 1, sizes)[:, None]
    ends = np.cumsum(sizes)
    for component in np.flatnonzero(sizes > _RING_SIZE):
        members = slice(ends[component] - sizes[component], ends[component])
        local[members] = _connected_layout(graph[members, members])
    radii = np.sqrt(sizes)
    positions = (local * radii[labels[order], None] + _packed(radii + 0.15 * radii.max())[labels[order]])[
        place
    ]
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    return np.asarray(positions / (np.abs(positions).max() or 1.0))


def _thinned(sources: Indices, targets: Indices, count: int) -> tuple[Indices, Indices]:
    """Where edges are very many, a sample that has the same components."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = max(_MOST_EDGES, _MOST_EDGES_EACH * count)
    if len(sources) <= 2 * size:
        return sources, targets
    sample = np.random.default_rng(0).integers(len(sources), size=size)
    graph = coo_array((np.ones(size), (sources[sample], targets[sample])), shape=(count, count))
    parts = connected_components(graph, directed=False)[1]
    kept = np.concatenate([sample, np.flatnonzero(parts.take(sources) != parts.take(targets))])
    return sources[kept], targets[kept]


def _packed(radii: Floats) -> Floats:
    """Centres for discs set in rows, the largest first."""
    centres = np.empty((len(radii), 2))
    row_width = 2 * np.sqrt(np.sum(radii**2))
    left = top = height = 0.0
    for disc in np.argsort(-radii, kind="stable").tolist():
        if left >= row_width:
            left, top, height = 0.0, top - height, 0.0
        height = height or 2 * radii[disc]
        centres[disc] = left + radii[disc], top - height / 2
        left += 2 * radii[disc]
    return centres


def _connected_layout(graph: "csr_array[np.float64]") -> Floats:
    """Pivot scaling (Brandes and Pich), then stress majorisation if the graph is small; in the unit disc."""
    from scipy.sparse.csgraph import breadth_first_order, dijkstra

    count = graph.shape[0]
    both_ways = (graph + graph.T).tocsr()
    order = np.arange(count)
    if count > _MOST_RELAXED:
        # In this order linked nodes lie close together in memory.
        order[:] = breadth_first_order(both_ways, 0, return_predecessors=False)
        both_ways = both_ways[order][:, order]
    rows: list[Floats] = []
    nearest = np.full(count, np.inf)
    for _ in range(min(_PIVOTS, count)):
        rows.append(np.ravel(dijkstra(both_ways, unweighted=True, indices=[int(nearest.argmax())])))
        nearest = np.minimum(nearest, rows[-1])
    squared = np.array(rows).T ** 2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1)[:, None] + squared.mean()
    axes, spreads, _ = np.linalg.svd(centred, full_matrices=False)
    positions = axes[:, :2] * np.sqrt(spreads[:2])
    positions *= np.sqrt(squared.max()) / 2 / lengths(positions).max()
    # Nodes with the same neighbours would otherwise coincide.
    turn = _GOLDEN_ANGLE * np.arange(count)
    positions += (
        0.5 * np.sqrt(turn * _GOLDEN_ANGLE % 1)[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    )
    if count <= _MOST_RELAXED:
        positions = _relaxed(positions, dijkstra(both_ways, unweighted=True))
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    scaled: Floats = np.empty_like(positions)
    scaled[order] = positions / lengths(positions).max()
    return scaled


def _relaxed(positions: Floats, wanted: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    spread = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / len(wanted))
    for _ in range(_RELAXATIONS):
        pull = weights * wanted / np.maximum(cdist(positions, positions), 1e-9)
        positions = spread @ (pull.sum(axis=1)[:, None] * positions - pull @ positions)
    return positions
