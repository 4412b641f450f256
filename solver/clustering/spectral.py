"""The graph as affinities, its normalised Laplacian's lowest modes, and the clusters that they show."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from ...geometry.arrays import Floats, Indices, dots, unit
from ...geometry.progress import Tick
from ..components import component_labels

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Graph: TypeAlias = "csr_array[np.float64]"

_MOST_FOR_DENSE = 700


def affinities(coefficients: Graph) -> Graph:
    """|a| as a share of its row's largest, added to its transpose."""
    entries = abs(coefficients).tocoo()
    largest = np.zeros(entries.shape[0])
    np.maximum.at(largest, entries.row, entries.data)
    return undirected(entries.shape[0], entries.row, entries.col, entries.data / largest[entries.row])


def undirected(n: int, sources: NDArray[np.integer], targets: NDArray[np.integer], weights: Floats) -> Graph:
    one_way: Graph = coo_array((weights, (sources, targets)), shape=(n, n)).tocsr()
    return one_way + one_way.T


def members_of(labels: Indices) -> list[Indices]:
    return np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum()[:-1])


def renumbered(labels: Indices) -> Indices:
    """The same groups, numbered in order of first appearance."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def lowest_modes(graph: Graph, count: int, tick: Tick) -> tuple[Floats, Floats]:
    """The Laplacian's smallest eigenvalues, with a 0 for each component, and its eigenvectors (n, count)."""
    n = graph.shape[0]
    count = min(count, n)
    pieces = sorted(members_of(_components(graph)), key=len, reverse=True)[:count]
    modes = []
    for piece in pieces:
        tick()
        inner = graph if len(piece) == n else graph[piece][:, piece]
        values, vectors = _connected_modes(inner, min(count - len(pieces) + 1, len(piece)))
        modes += [(value, piece, vector) for value, vector in zip(values.tolist(), vectors.T, strict=True)]
    modes = sorted(modes, key=lambda mode: mode[0])[:count]
    vectors = np.zeros((n, count))
    for column, (_, piece, vector) in enumerate(modes):
        vectors[piece, column] = vector
    return np.array([mode[0] for mode in modes]), vectors


def connectivity(graph: Graph, tick: Tick) -> float:
    """The Laplacian's second eigenvalue, which is 0 where the graph is split."""
    if graph.shape[0] > _MOST_FOR_DENSE or _components(graph).any():
        return float(lowest_modes(graph, 2, tick)[0][1])
    return float(max(1 - np.linalg.eigvalsh(_normalised(graph).toarray())[-2], np.finfo(float).eps))


def _components(graph: Graph) -> Indices:
    return component_labels(graph.shape[0], *(ends.astype(np.intp) for ends in graph.nonzero()))


def _normalised(graph: Graph) -> Graph:
    roots, scaled = np.sqrt(graph.sum(axis=1)), graph.copy()
    scaled.data /= roots.repeat(np.diff(graph.indptr)) * roots[graph.indices]
    return scaled


def _connected_modes(graph: Graph, count: int) -> tuple[Floats, Floats]:
    n = graph.shape[0]
    if count == 1:
        return np.zeros(1), unit(np.sqrt(graph.sum(axis=1) + (n == 1)))[:, None]
    scaled = _normalised(graph)
    if n <= max(_MOST_FOR_DENSE, 4 * count):
        values, vectors = np.linalg.eigh(scaled.toarray())
    else:
        from scipy.sparse.linalg import ArpackNoConvergence, eigsh

        start = np.random.default_rng(0).normal(size=n)
        try:
            values, vectors = eigsh(
                scaled, count, which="LA", v0=start, tol=1e-7, maxiter=60, ncv=2 * count + 20
            )
        except ArpackNoConvergence:
            # Only a graph like a chain or a mesh is that slow, and those factorise with little fill.
            values, vectors = eigsh(scaled.tocsc(), count, sigma=1 + 1e-9, v0=start)
    order = values.argsort()[::-1][:count]
    values = np.maximum(1 - values[order], np.finfo(float).eps)
    values[0] = 0
    return values, vectors[:, order]


def assign(vectors: Floats) -> Indices:
    """As many clusters as there are eigenvectors: k-means on the directions of their rows.

    It starts from the rows that a pivoted QR picks (Damle, Minden and Ying, 2019), so nothing is random.
    """
    count = vectors.shape[1]
    rest, pivots = vectors.copy(), []
    for _ in range(count):
        pivots.append(int(dots(rest, rest).argmax()))
        axis = unit(rest[pivots[-1]])
        rest -= np.outer(rest @ axis, axis)
    left, _, right = np.linalg.svd(vectors[pivots])
    labels: Indices = np.abs(vectors @ (left @ right).T).argmax(axis=1)
    if not np.bincount(labels, minlength=count).all():
        labels[pivots] = np.arange(count)
    rows = unit(vectors)
    for _ in range(100):
        sums = np.column_stack([np.bincount(labels, column, count) for column in rows.T])
        centres = sums / np.maximum(np.bincount(labels, minlength=count), 1)[:, None]
        nearest = (dots(centres, centres) - 2 * rows @ centres.T).argmin(axis=1)
        if (nearest == labels).all() or not np.bincount(nearest, minlength=count).all():
            break
        labels = nearest
    return labels


def links_between(graph: Graph, labels: Indices) -> Floats:
    """The total affinity between each two groups."""
    count, sources = labels.max() + 1, np.repeat(labels, np.diff(graph.indptr))
    totals = np.bincount(sources * count + labels[graph.indices], graph.data, count**2)
    return np.asarray(totals, dtype=np.float64).reshape(count, count)
