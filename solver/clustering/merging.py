"""Repairing over-segmentation: joining pieces of the graph that belong to one subspace."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from ...geometry.arrays import Floats, Indices, blocks
from ...geometry.progress import Tick
from .flats import Flat, Flats
from .spectral import Graph, links_between, members_of, renumbered, undirected

# The price of cutting the graph, in nats per point for each unit of normalised cut. Any division into more
# clusters cuts more, so the price is lower where it decides how many there are.
_CUT_PRICE = 10.0
_COUNTING_PRICE = 1.5
# Slicing one subspace shortens its code by about what the labels add, which must not be enough.
_COUNTING_SURCHARGE = 0.5
_MOST_HOSTS = 200


def agreeing(flats: Flats, components: Indices, tick: Tick) -> Indices:
    """Labels that join components whose subspaces agree (Wang, Wang and Singh, 2016).

    A component too small to show a subspace of its own joins the least one that holds it.
    """
    pieces = members_of(components)
    labels = np.arange(len(pieces))
    hosts: list[tuple[int, Flat]] = []
    for piece in sorted(range(len(pieces)), key=lambda each: -len(pieces[each])):
        tick()
        points = flats.points[pieces[piece]]
        own = flats.fit(pieces[piece])
        slight = len(points) <= len(own.axes) + 1 + flats.affine
        matches = [
            (len(flat.axes), host)
            for host, flat in hosts
            if flat.holds(points) and (slight or own.holds(flats.points[pieces[host]]))
        ]
        if matches:
            labels[piece] = min(matches)[1]
        elif len(hosts) < _MOST_HOSTS and len(points) > 1:
            hosts.append((piece, own))
    return renumbered(labels[components])


def bridged(flats: Flats, graph: Graph, components: Indices, groups: Indices) -> Graph:
    """The graph with an edge from each point of a merged component to the nearest in its group's largest."""
    directions, sources, targets = flats.directions(), [], []
    for members in members_of(groups):
        inside = components[members] == np.bincount(components[members]).argmax()
        hosts, guests = members[inside], members[~inside]
        for block in blocks(len(guests), len(hosts)):
            sources.append(guests[block])
            targets.append(hosts[np.abs(directions[guests[block]] @ directions[hosts].T).argmax(axis=1)])
    if not sources:
        return graph
    starts = np.concatenate(sources)
    return graph + undirected(len(groups), starts, np.concatenate(targets), np.ones(len(starts)))


def _cuts(inner: Floats, volumes: Floats) -> Floats:
    return (volumes - inner) / np.where(volumes > 0, volumes, 1)


class Score(NamedTuple):
    """The clusters' code length plus the price of their normalised cut. Lower is better."""

    among_counts: float
    within_count: float

    @classmethod
    def of(cls, code_length: float, links: Floats, labels: Indices) -> Self:
        cut, shares = (
            float(_cuts(links.diagonal(), links.sum(axis=1)).sum()),
            np.bincount(labels) / len(labels),
        )
        surcharge = -_COUNTING_SURCHARGE * float(shares @ np.log(shares))
        return cls(code_length + _COUNTING_PRICE * cut + surcharge, code_length + _CUT_PRICE * cut)


def score(flats: Flats, graph: Graph, labels: Indices) -> Score:
    links = links_between(graph, labels)
    return Score.of(sum(map(flats.code_length, members_of(labels))), links, labels)


def agglomerations(
    flats: Flats, graph: Graph, labels: Indices, tick: Tick
) -> Iterator[tuple[Score, Indices]]:
    """The labels with their score, then again after each best merging of two groups."""
    pieces, links = members_of(labels), links_between(graph, labels)
    joint = np.zeros(links.shape)  # the code length of each two groups together, and of each alone

    def measure(one: int, others: range) -> None:
        tick()
        for other in others:
            both = pieces[one] if one == other else np.concatenate([pieces[one], pieces[other]])
            joint[one, other] = joint[other, one] = flats.code_length(both)

    for piece in range(len(pieces)):
        measure(piece, range(piece + 1))
    while True:
        inner, volumes = links.diagonal(), links.sum(axis=1)
        alone = joint.diagonal() + _CUT_PRICE * _cuts(inner, volumes)
        yield Score.of(float(joint.trace()), links, labels), labels
        if len(pieces) == 1:
            return
        together = joint + _CUT_PRICE * _cuts(inner[:, None] + inner + 2 * links, volumes[:, None] + volumes)
        changes = together - alone[:, None] - alone
        np.fill_diagonal(changes, np.inf)
        kept, gone = sorted(divmod(int(changes.argmin()), len(pieces)))
        labels = np.where(labels == gone, kept, labels - (labels > gone))
        pieces, links = members_of(labels), links_between(graph, labels)
        joint = np.delete(np.delete(joint, gone, axis=0), gone, axis=1)
        measure(kept, range(len(pieces)))


def merged_to(flats: Flats, graph: Graph, labels: Indices, count: int, tick: Tick) -> Indices:
    """Exactly `count` groups from at least as many. Of very many, the small join the nearest at the end."""
    most = count + 30
    large = np.bincount(labels).argsort(kind="stable")[::-1][:most]
    fitted = np.isin(labels, large)
    (members,) = fitted.nonzero()
    levels = agglomerations(
        flats.only(members), graph[members][:, members], renumbered(labels[members]), tick
    )
    merged = np.zeros(len(labels), dtype=np.intp)
    merged[members] = next(level for _, level in levels if level.max() < count)
    return flats.completed(merged, fitted)
