"""A flat drawing: what every file format can write.

Positions are in printer's points, right and down from the page's top left corner. Later marks cover
earlier ones.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...geometry.arrays import Floats
from ..picture.lens import Box
from ..picture.lettering import Lettering, missing_letters, typeset

MOVE, LINE, QUADRATIC, CUBIC, CLOSE = 1, 2, 3, 4, 79  # matplotlib's path codes
DECIMALS = 2  # a hundredth of a point is a third of a dot at 2,400 dpi
HALO_OPACITY = 0.7

Colour = tuple[float, float, float, float]


def colour_of(rgba: Floats) -> Colour:
    red, green, blue, opacity = rgba.round(3).tolist()
    return red, green, blue, opacity


@dataclass(frozen=True, eq=False)
class Shape:
    """A path, stroked if it has a width and otherwise filled."""

    vertices: Floats
    codes: NDArray[np.uint8]
    colour: Colour
    width: float = 0.0
    dashed: bool = False
    round_ends: bool = False


@dataclass(frozen=True, eq=False)
class Dots:
    centres: Floats
    radius: float
    fill: Colour | None
    outline: Colour | None = None
    width: float = 0.0


@dataclass(frozen=True, eq=False)
class Text:
    """One line, with maths between dollar signs, whose baseline starts at (left, baseline)."""

    text: str
    left: float
    baseline: float
    size: float
    colour: Colour
    halo: Colour | None = None
    centred: bool = False  # which part stays in place when TeX sets it in another font

    def __post_init__(self) -> None:
        if not (self.text.isascii() and self.text.isprintable()) and (missing := missing_letters(self.text)):
            raise ValueError(
                f"The fonts have no {missing[0]!r}, so {self.text!r} cannot be written. Change it."
            )

    @property
    def lettering(self) -> Lettering:
        return typeset(self.text)

    def outlines(self) -> Shape:
        vertices = self.lettering.vertices * (self.size, -self.size) + (self.left, self.baseline)
        return Shape(vertices, np.array(self.lettering.codes, dtype=np.uint8), self.colour)


Mark = Shape | Dots | Text


@dataclass(frozen=True, eq=False)
class Layer:
    marks: list[Mark]
    clip: Box | None = None


@dataclass(frozen=True, eq=False)
class Page:
    width: float
    height: float
    layers: list[Layer]
    background: Colour | None = (1.0, 1.0, 1.0, 1.0)
