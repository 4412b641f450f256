"""The live values that a lesson's text can quote."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ....geometry.arrays import Floats, lengths, unit
from ....geometry.counterexample import Interval, disconnected_range, paper_range
from ....geometry.counting import counted
from ....solver.cones import outline_of
from ..rings import bridges
from . import proofs
from .situation import Situation, Unavailable

_MOST_LISTED = 6


@dataclass(frozen=True)
class Value:
    write: Callable[..., str]  # from a situation and the term's arguments
    about: str
    in_words: bool = False  # and so out of place between dollar signs


def number(value: float, digits: int = 3) -> str:
    """As it reads both in a sentence and between dollar signs."""
    figures, _, power = f"{value + 0.0:#.{digits}g}".partition("e")
    figures = figures.rstrip(".").replace("-", "−")
    return rf"${figures}\times 10^{{{int(power)}}}$" if power else figures


def _listed(now: Situation, indices: Iterable[int], letter: str = "x") -> str:
    names = [now.name(index, letter) for index in indices]
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED - 1 :] = [f"{len(names) - _MOST_LISTED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "none"


def _sum(now: Situation, index: int, others: Iterable[int], weights: Floats) -> str:
    terms = [
        rf"{'-' if weight < 0 else '+'}{number(abs(weight))}\,"
        + (now.name(other) if other < now.count else f"({now.name(other)})")
        for other, weight in zip(others, weights[:_MOST_LISTED].tolist(), strict=False)
    ]
    total = "".join(terms).removeprefix("+") + r"+\cdots" * (len(weights) > _MOST_LISTED)
    return "$" + f"{now.name(index)}={total}".replace("$", "") + "$"


def _equation(now: Situation, index: int) -> str:
    neighbours, weights = proofs.own_terms(now, index)
    signs = np.where(neighbours < now.count, 1, -1)
    return _sum(now, index, (neighbours % now.count).tolist(), signs * weights)


def _positive_equation(now: Situation, index: int) -> str:
    neighbours, weights = proofs.own_terms(now, index)
    return _sum(now, index, neighbours.tolist(), weights)


def _cost(now: Situation, index: int) -> float:
    return float(now.solution.l1_norms[now.represented(index)])


def _triangle_area(now: Situation, index: int) -> float:
    now.require_dimension(3)
    proofs.require_regular(now, index)
    a, b, c = corners = unit(outline_of(now.solution, index))
    return float(2 * np.arctan2(abs(np.linalg.det(corners)), 1 + a @ b + b @ c + c @ a))


def _hole_angle(now: Situation) -> str:
    largest = np.degrees(now.hole.angles.max())
    decimals = next((places for places in range(9) if round(largest, places) < 180), 9)
    return f"{largest:.{decimals}f}°"


def _interval(now: Situation, find: Callable[[int], Interval | None]) -> str:
    interval = find(now.construction.m)
    if interval is None:
        raise Unavailable(r"for $m\leq 4$ no $\delta$ splits the graph")
    return rf"${interval[0]:.4f}<\delta<{interval[1]:.4f}$"


def _words(write: Callable[..., str], about: str) -> Value:
    return Value(write, about, in_words=True)


def _number(measure: Callable[..., float], about: str) -> Value:
    return Value(lambda *arguments: number(measure(*arguments)), about)


VALUES = {
    "n": Value(lambda now: str(now.count), "the number of points"),
    "signed-n": Value(lambda now: str(2 * now.count), "the number of points with their negatives"),
    "d": Value(lambda now: str(now.scene.dimension), "the dimension"),
    "edges": _words(lambda now: counted(len(now.graph.edges[0]), "edge"), "the graph’s edges, counted"),
    "components": _words(
        lambda now: counted(now.graph.n_components, "component"), "the graph’s components, counted"
    ),
    "component-rank POINT": Value(
        lambda now, index: str(proofs.component_rank(now, index)),
        "the dimension that the point’s component spans",
    ),
    "neighbours POINT": _words(
        lambda now, index: _listed(now, proofs.own_terms(now, index)[0].tolist()), "its neighbours in X±"
    ),
    "corners POINT": _words(
        lambda now, index: _listed(now, proofs.own_terms(now, index)[0].tolist(), "z"),
        "the same, by their names on the sphere",
    ),
    "equation POINT": Value(_equation, "its optimal representation"),
    "positive-equation POINT": Value(_positive_equation, "the same, with positive weights on X±"),
    "equation POINT POINT POINT": Value(
        lambda now, index, *pair: _sum(now, index, pair, proofs.pair_weights(now, index, *pair)),
        "in 2D, the first point as a combination of the other two",
    ),
    "cost POINT": _number(_cost, "the L1 norm of its optimal representation"),
    "cost POINT POINT POINT": _number(
        lambda *arguments: np.abs(proofs.pair_weights(*arguments)).sum(),
        "in 2D, the L1 norm of that combination",
    ),
    "beta POINT": _number(lambda now, index: 1 / _cost(now, index), "β, where its ray leaves the hull"),
    "height POINT POINT": _number(
        lambda now, index, other: now.dual(index) @ now.points(other)[0],
        "w·x, for the first point’s facet and the second point",
    ),
    "ball-radius POINT": _number(proofs.ball_radius, "the radius of its ball in the “segment” drawing"),
    "near-depth POINT POINT": _number(
        lambda *arguments: lengths(proofs.crossings(*arguments))[0], "the length of p in the “depths” drawing"
    ),
    "far-depth POINT POINT": _number(
        lambda *arguments: lengths(proofs.crossings(*arguments))[1], "the length of q in the “depths” drawing"
    ),
    "left POINT": Value(
        lambda now, index: now.name(proofs.left_of(now, index), "z"), "in 2D, its left-hand neighbour"
    ),
    "shown": Value(
        lambda now: str(len(proofs.counted_drawing(now).shown)), "how much of the walk or growth is drawn"
    ),
    "total": Value(
        lambda now: str(len(proofs.counted_drawing(now).every)), "how many parts it has when complete"
    ),
    "latest": Value(
        lambda now: now.name(proofs.counted_drawing(now).shown[-1], "z"), "the last point drawn of it"
    ),
    "reached": Value(
        lambda now: now.name(proofs.left_of(now, proofs.counted_drawing(now).shown[-1]), "z"),
        "the point that the walk has reached",
    ),
    "triangle-area POINT": _number(_triangle_area, "the area of its triangle on the sphere"),
    "uncovered-area POINT": _number(
        lambda now, index: 4 * np.pi - _triangle_area(now, index), "the area outside that triangle"
    ),
    "bare-corners POINT": _words(
        lambda now, index: _listed(now, proofs.bare_corners(now, index), "z"),
        "the corners that a growth has not covered yet",
    ),
    "holes": _words(lambda now: counted(len(now.holes), "hole"), "the residual holes, counted"),
    "hole-corners": _words(
        lambda now: counted(len(now.hole.corners), "corner"), "the chosen hole’s corners, counted"
    ),
    "hole-angle": Value(_hole_angle, "its largest angle"),
    "hole-turning": _number(lambda now: (np.pi - now.hole.angles).sum(), "the sum of its exterior angles"),
    "hole-area": _number(lambda now: now.hole.area, "its area"),
    "hole-outside": _number(lambda now: 4 * np.pi - now.hole.area, "the area of the rest of the sphere"),
    "added": _words(lambda now: counted(len(now.added), "point"), "the points added in this step, counted"),
    "added-edges": _words(
        lambda now: counted(len(proofs.added_edges(now)[0]), "edge"),
        "the edges between those and the step’s own, counted",
    ),
    "m": Value(lambda now: str(now.construction.m), "the rings’ m"),
    "delta": Value(lambda now: f"{now.construction.delta:.6f}".rstrip("0").rstrip("."), "the rings’ δ"),
    "interval": Value(lambda now: _interval(now, disconnected_range), "the δ that split the rings"),
    "paper-interval": Value(lambda now: _interval(now, paper_range), "the paper’s narrower interval"),
    "bridges": _words(
        lambda now: counted(len(bridges(now.construction, *now.graph.edges)), "edge"),
        "the edges between the rings, counted",
    ),
    "ring-gap": _number(proofs.ring_gap, "the least distance between the rings’ points"),
    "ring-step": _number(proofs.ring_step, "the length of one step along a ring, as built"),
    "jitter": Value(
        lambda now: number(float(np.sqrt(np.mean(now.displacements**2))), 1),
        "how far the rings’ coordinates have been moved: the root mean square",
    ),
}
