"""What a lesson can claim, ask for or wait for. Each is decided from the solver's answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....geometry.arrays import Indices, lengths, unit
from ....geometry.cones import interiors_meet
from ....solver.cones import cones_overlap
from ..choices import chosen_optimum
from ..rings import as_built, bridges
from . import proofs
from .situation import Situation, Unavailable

_ROUNDING = 1e-9
_EITHER = re.compile(r"\[(.*?)\|(.*?)\]")


@dataclass(frozen=True)
class Claim:
    """In `sentence`, {0} is the first argument, and [this|that] reads as the claim holds or does not."""

    decide: Callable[..., object]  # from a situation and the term's arguments
    sentence: str

    def said(self, holding: bool, *arguments: object) -> str:
        return _EITHER.sub(r"\1" if holding else r"\2", self.sentence).format(*arguments)


def _uses(now: Situation, index: int, other: int) -> bool:
    return other in now.graph.signed_neighbours(index)


def _same_cone(now: Situation, first: int, second: int) -> bool:
    now.represented(first)
    return np.array_equal(now.solution.signed_neighbours(first), now.solution.signed_neighbours(second))


def _assumptions(now: Situation) -> bool:
    solution = now.solution
    failing = solution.fails_assumption1 | solution.fails_assumption2
    return solution.rank == now.scene.dimension and not failing.any()


def _regular(now: Situation, index: int) -> bool:
    return not _flat(now, index) and not now.solution.fails_assumption2[index % now.count]


def _flat(now: Situation, index: int) -> bool:
    return now.solution.rank < now.scene.dimension or bool(now.solution.fails_assumption1[index % now.count])


def _dearer(now: Situation, index: int, first: int, second: int) -> bool:
    cost = np.abs(proofs.pair_weights(now, index, first, second)).sum()
    return bool(cost > now.solution.l1_norms[now.represented(index)] * (1 + _ROUNDING))


def _on_spans(now: Situation) -> bool:
    directions, spans = unit(now.solution.points), proofs.spans(now)
    homes = np.array([lengths(directions - directions @ span.T @ span) <= _ROUNDING for span in spans])
    if not spans or not (homes.sum(axis=0) == 1).all():
        return False
    return len(proofs.span_of(np.concatenate(spans))) == sum(map(len, spans))


def _choice(now: Situation, index: int) -> Indices:
    if (choice := chosen_optimum(now.scene, now.solution, index)) is None:
        raise Unavailable(f"{now.name(index)} has no tie in which the chosen points are an optimum")
    return choice


def _choices_clash(now: Situation, first: int, second: int) -> bool:
    ours, theirs = _choice(now, first), _choice(now, second)
    if second in ours or first in theirs or set(ours.tolist()) == set(theirs.tolist()):
        return False
    return interiors_meet(now.points(*ours.tolist()), now.points(*theirs.tolist()))


def _in_holes(now: Situation, least: int) -> bool:
    added = now.solution.points[now.added]
    return (
        len(added) >= least and sum(now.own_holes.containing(point) is not None for point in added) >= least
    )


CLAIMS = {
    "neighbour POINT POINT": Claim(_uses, "{1} [is|is not] a neighbour of {0}"),
    "joined POINT POINT": Claim(
        lambda now, first, second: _uses(now, first, second) or _uses(now, second, first),
        "[an|no] edge joins {0} and {1}",
    ),
    "overlap POINT POINT": Claim(
        lambda now, first, second: cones_overlap(now.solution, first, second),
        "the cones of {0} and {1} [overlap|do not overlap]",
    ),
    "same-cone POINT POINT": Claim(_same_cone, "{0} and {1} have [the same cone|different cones]"),
    "uses-negative POINT": Claim(
        lambda now, index: (now.solution.signed_neighbours(index) >= now.count).any(),
        "{0} has [a|no] negative coefficient",
    ),
    "inside POINT": Claim(
        lambda now, index: now.solution.l1_norms[now.represented(index)] < 1 - _ROUNDING,
        "{0} [is|is not] strictly inside the hull of the others",
    ),
    "dearer POINT POINT POINT": Claim(_dearer, "{1} and {2} [are not|are] a cheapest way to make {0}"),
    "flat POINT": Claim(_flat, "Assumption 1 [fails|holds] for {0}"),
    "tie POINT": Claim(
        lambda now, index: now.solution.fails_assumption2[index % now.count],
        "Assumption 2 [fails|holds] for {0}",
    ),
    "regular POINT": Claim(_regular, "[both assumptions hold|an assumption fails] for {0}"),
    "assumptions": Claim(
        _assumptions, "[both assumptions hold for every|an assumption fails for some] point"
    ),
    "components COUNT": Claim(
        lambda now, count: now.graph.n_components == count, "the number of components [is|is not] {0}"
    ),
    "on-spans": Claim(_on_spans, "the points [all|do not all] lie on independent subspaces as drawn"),
    "choices-clash POINT POINT": Claim(
        _choices_clash, "the chosen cones of {0} and {1} [overlap|do not overlap] without an edge"
    ),
    "finished": Claim(
        lambda now: proofs.counted_drawing(now).finished, "the drawing [is|is not yet] complete"
    ),
    "shown COUNT": Claim(
        lambda now, count: len(proofs.counted_drawing(now).shown) == count,
        "the number of parts drawn [is|is not] {0}",
    ),
    "bare-corners POINT": Claim(proofs.bare_corners, "[some|no] corner of the growth from {0} is bare"),
    "hole": Claim(lambda now: now.chosen_hole is not None, "[a|no] hole is chosen"),
    "added COUNT": Claim(
        lambda now, least: len(now.added) >= least, "[at least|fewer than] {0} points have been added"
    ),
    "in-holes COUNT": Claim(_in_holes, "[at least|fewer than] {0} added points lie in the step’s holes"),
    "as-built": Claim(
        lambda now: as_built(now.scene), "the points [are|are not] exactly the rings of the formula"
    ),
    "rings-apart": Claim(
        lambda now: not len(bridges(now.construction, *now.graph.edges)),
        "the rings share [no edge|edges]",
    ),
    "rings-close": Claim(
        lambda now: proofs.ring_gap(now) < proofs.ring_step(now),
        "the rings [are|are not] closer than one step along a ring",
    ),
    "rank POINT COUNT": Claim(
        lambda now, index, rank: proofs.component_rank(now, index) == rank,
        "the component of {0} [spans|does not span] {1} dimensions",
    ),
    "dimension COUNT": Claim(
        lambda now, dimension: now.scene.dimension == dimension, "the dimension [is|is not] {0}"
    ),
}
