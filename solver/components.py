"""Connected components. scipy's take longer to import than a window takes to solve its first scene."""

import numpy as np

from ..geometry.arrays import Indices

_DENSE = 40
_MAX_CHANGED = 20
_MANY_NODES = 5_000


def component_labels(count: int, first: Indices, second: Indices) -> Indices:
    """Labels for the undirected graph with edges (first, second), numbered in order of first appearance."""
    if len(first) > _DENSE * (count + 1000):
        # A sample of the edges joins nearly everything, and leaves the others with nothing to do.
        step = len(first) // (4 * count) | 1
        parts = component_labels(count, first[::step], second[::step])
        small = parts.astype(np.int32)
        (apart,) = (small.take(first) != small.take(second)).nonzero()
        if len(apart) < len(first) / 2:
            return component_labels(int(parts.max()) + 1, parts[first[apart]], parts[second[apart]]).take(
                parts
            )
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
        if count > _MANY_NODES:
            break
    labels: Indices = (roots == nodes).cumsum().take(roots) - 1
    if first.size:
        # A long chain takes many rounds, so the later ones are on the roots alone.
        return component_labels(int(labels.max()) + 1, labels.take(first), labels.take(second)).take(labels)
    return labels


def still_joined(labels: Indices, moved: int, changed: Indices, old: Indices, new: Indices) -> bool:
    """Whether the edges nearby show that `labels` still hold. `old` and `new` list each node's neighbours.

    Only the `changed` nodes have new neighbours. They include `moved`, and all that had it as one.
    """
    before, after = old.take(changed, axis=0), new.take(changed, axis=0)
    if before.tobytes() == after.tobytes():
        return True
    if len(changed) > _MAX_CHANGED or np.count_nonzero(labels.take(after.T) != labels.take(changed)):
        return False
    lost = [{node, *row} for node, row in zip(changed.tolist(), before.tolist(), strict=True)]
    nearby = list(set(after.ravel().tolist()).union(*lost))
    stars = [{node, *row} for node, row in zip(nearby, new.take(nearby, axis=0).tolist(), strict=True)]
    # The moved node has joined its component anew, wherever it went. What it held together must hold.
    around = set[int]().union(*(star for star in lost if moved in star)) - {moved}
    reached = set[int]()
    for needed in [around, *(star for star in lost if moved not in star)]:
        if not needed <= reached:
            reached = _flood(needed, stars)
            if not needed <= reached:
                return False
    return True


def _flood(needed: set[int], stars: list[set[int]]) -> set[int]:
    """What the stars join to one of the `needed` nodes, or enough of it to hold them all."""
    reached, size = {min(needed)}, 0
    while size < len(reached) and not needed <= reached:
        size = len(reached)
        for star in stars:
            if not reached.isdisjoint(star):
                reached |= star
    return reached
