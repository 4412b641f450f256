"""Connected components. scipy's take longer to import than a window takes to solve its first scene."""

import numpy as np

from ..geometry.arrays import Indices


def component_labels(count: int, first: Indices, second: Indices) -> Indices:
    """Labels for the undirected graph with edges (first, second), numbered in order of first appearance."""
    nodes = np.arange(count)
    roots = nodes.copy()
    while first.size:
        # Each root joins a lower one that it shares an edge with, and every node then finds its new root.
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while True:
            above = roots.take(roots)
            if above.tobytes() == roots.tobytes():
                break
            roots = above.take(above)
        first, second = roots.take(first), roots.take(second)
        (apart,) = (first != second).nonzero()
        first, second = first.take(apart), second.take(apart)
    labels: Indices = (roots == nodes).cumsum().take(roots) - 1
    return labels
