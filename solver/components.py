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


def still_joined(labels: Indices, changed: Indices, old: Indices, new: Indices) -> bool:
    """Whether the edges nearby show that `labels` still hold. `old` and `new` list each node's neighbours."""
    before, after = old.take(changed, axis=0), new.take(changed, axis=0)
    if before.tobytes() == after.tobytes():
        return True
    if len(changed) > 20 or (labels.take(after) != labels.take(changed)[:, None]).any():
        return False
    sources, lost = changed.tolist(), before.tolist()
    nearby = list(set(sources).union(*lost, *after.tolist()))
    groups: list[set[int]] = []
    for node, neighbours in zip(nearby, new.take(nearby, axis=0).tolist(), strict=True):
        group = {node, *neighbours}
        apart = [other for other in groups if group.isdisjoint(other)]
        groups = [*apart, group.union(*(other for other in groups if not group.isdisjoint(other)))]
    return all(
        any(node in group and group.issuperset(row) for group in groups)
        for node, row in zip(sources, lost, strict=True)
    )
