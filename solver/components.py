"""Connected components. scipy's take longer to import than a window takes to solve its first scene."""

from collections.abc import Callable

import numpy as np

from ..geometry.arrays import Indices

_DENSE = 40
_MAX_CHANGED = 20
_MANY_NODES = 5_000

Neighbours = Callable[[list[int]], list[list[int]]]  # lists those of each of some nodes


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


def still_joined(labels: Indices, moved: int, changed: list[int], old: Neighbours, new: Neighbours) -> bool:
    """Whether the edges nearby show that `labels` still hold.

    Only the `changed` nodes have new neighbours. They include `moved`, and all that had it as one.
    """
    if len(changed) > _MAX_CHANGED:
        return False
    before, after = old(changed), new(changed)
    if before == after:
        return True
    label = labels.item
    if any(label(other) != label(node) for node, row in zip(changed, after, strict=True) for other in row):
        return False
    # The moved node has joined its component anew, wherever it went. What it held together must hold.
    around: set[int] = set()
    needs = [around]
    for node, row in zip(changed, before, strict=True):
        if node == moved or moved in row:
            around.update(row, (node,))
        else:
            needs.append({node, *row})
    around.remove(moved)
    groups = _merged([], changed, after)
    for rows in (before, after):
        if not (needs := [need for need in needs if not any(map(need.issubset, groups))]):
            return True
        nearby = list(set[int]().union(*rows).difference(changed))
        groups = _merged(groups, nearby, new(nearby))
    return all(any(map(need.issubset, groups)) for need in needs)


def _merged(groups: list[set[int]], nodes: list[int], rows: list[list[int]]) -> list[set[int]]:
    """The disjoint `groups`, with each of the `nodes` joined to its row."""
    for node, row in zip(nodes, rows, strict=True):
        star, home = (node, *row), None
        for group in groups:
            if group.isdisjoint(star):
                continue
            if home is None:
                home = group
            else:
                home |= group
                group.clear()
        if home is None:
            groups.append(set(star))
        else:
            home.update(star)
    return groups
