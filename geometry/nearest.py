"""Many nearest-neighbour queries to one k-d tree, arranged to stay in the processor's cache."""

import numpy as np

from .arrays import Floats, Indices

_FITS_IN_CACHE = 50_000


class NearestSearch:
    def __init__(self, points: Floats) -> None:
        from scipy.spatial import cKDTree

        self._rows = np.arange(len(points))
        self._tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
        if len(points) > _FITS_IN_CACHE:
            # The tree leaves its points where they are, so it is built again on them in its own order.
            self._rows = self._tree.indices
            self._tree = cKDTree(points.take(self._rows, axis=0), balanced_tree=False, compact_nodes=False)
        self._places = np.empty(len(points), dtype=np.intp)
        self._places[self._rows.take(self._tree.indices)] = np.arange(len(points))

    def nearest(self, queries: Floats, near: Indices, count: int) -> tuple[Floats, Indices]:
        """(m, count) distances and points. `near` names a point close to each query."""
        order = self._places.take(near).argsort()
        distances, found = np.empty((len(order), count)), np.empty((len(order), count), dtype=np.intp)
        distances[order], found[order] = self._tree.query(queries.take(order, axis=0), count)
        return distances, self._rows.take(found)
