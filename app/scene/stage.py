"""What a step of a lesson adds to its scene: the points that it names, and the drawings of a proof."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Self

from msgspec import Meta

from ...geometry.arrays import Indices
from .viewpoint import Vector

# Each drawing as it is written, with the dimensions that it can be drawn in.
DRAWINGS = {
    "span POINT": (2, 3),
    "span POINT POINT": (2, 3),
    "combination POINT": (2, 3),
    "combination POINT POINT POINT": (2,),
    "cones POINT": (2, 3),
    "cones POINT POINT": (2,),
    "segment POINT POINT": (2, 3),
    "depths POINT POINT": (2, 3),
    "left-walk POINT": (2,),
    "growth POINT": (3,),
    "bare-corners POINT": (3,),
    "exterior-angles": (3,),
    "hypothetical": (2, 3),
    "hypothetical-hole": (3,),
    "own-holes": (3,),
    "added-edges": (3,),
}
MOST_DRAWINGS = 20

_POINT = re.compile(r"([-−]?)x([1-9][0-9]{0,6})")
_COUNT = re.compile(r"[0-9]{1,7}")


@dataclass(frozen=True)
class Term:
    """A phrase of the lessons' vocabulary. `neighbours -x3` has the form "neighbours POINT" and point −3."""

    form: str
    points: tuple[int, ...]  # numbered as the pictures label them when the step begins
    counts: tuple[int, ...] = ()


def parse_term(phrase: str, forms: Iterable[str], kind: str) -> Term:
    word, *arguments = phrase.split() or [""]
    shape, points, counts = [word], [], []
    for argument in arguments:
        if point := _POINT.fullmatch(argument):
            shape.append("POINT")
            points.append(int(point[2]) * (-1 if point[1] else 1))
        elif _COUNT.fullmatch(argument):
            shape.append("COUNT")
            counts.append(int(argument))
        else:
            shape.append("?")
    usages = [form for form in forms if form.split()[0] == word]
    if not usages:
        raise ValueError(f"there is no {kind} called “{word[:40]}”")
    if " ".join(shape) not in usages:
        raise ValueError(
            f"“{phrase[:60]}” must be written as “{'” or “'.join(usages)}”, with points such as x3 or -x3"
        )
    if len(set(points)) < len(points):
        raise ValueError(f"“{phrase[:60]}” names a point twice")
    return Term(" ".join(shape), tuple(points), tuple(counts))


@dataclass(frozen=True)
class Stage:
    """`focus` and `hole` are drawn as if selected, and stay so while other points are dragged."""

    places: tuple[int, ...]  # the row that each of the step's points has now, or −1 once it is deleted
    focus: Annotated[tuple[int, ...], Meta(max_length=2)] = ()  # numbered as in a Term
    hole: Vector | None = None
    drawings: Annotated[tuple[str, ...], Meta(max_length=MOST_DRAWINGS)] = ()
    shown: Annotated[int, Meta(ge=1)] | None = None  # how many parts of a walk or a growth; None is all

    def __post_init__(self) -> None:
        self.terms()

    def terms(self) -> list[Term]:
        return [parse_term(drawing, DRAWINGS, "drawing") for drawing in self.drawings]

    def index(self, number: int, count: int) -> int | None:
        """Where a numbered point now is in X± of `count` points, if it is still there."""
        row = self.places[abs(number) - 1] if 0 < abs(number) <= len(self.places) else -1
        return row + count * (number < 0) if 0 <= row < count else None

    def renumbered(self, places: Indices) -> Self:
        """Once old row i has become `places[i]`."""
        rows = places.tolist()
        return replace(self, places=tuple(rows[row] if 0 <= row < len(rows) else -1 for row in self.places))
