"""Text and maths as outlines, with no TeX installed."""

import re
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ...geometry.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties

# matplotlib shares one parser and one object for each font between threads.
TYPESETTING = threading.RLock()

_CLOSE = 79  # the path code whose vertex means nothing
_POINT_NAME = re.compile(r"\$(?P<letter>-?\\mathbf\{[xyz]\})_\{(?P<number>[0-9]+)\}\$")
_FAMILIES = ["STIXGeneral", "DejaVu Sans"]


@dataclass(frozen=True, eq=False)
class Lettering:
    """Outlines at font size 1, with y up and the origin on the baseline, as matplotlib's path codes."""

    vertices: Floats
    codes: list[int]
    low: Floats
    high: Floats
    is_maths: bool


def font(size: float) -> "FontProperties":
    from matplotlib.font_manager import FontProperties

    return FontProperties(family=_FAMILIES, math_fontfamily="stix", size=size)


@lru_cache(maxsize=4096)
def typeset(text: str) -> Lettering:
    """Maths that does not parse is set letter for letter, as it was typed."""
    if (name := _POINT_NAME.fullmatch(text)) and len(name["number"]) > 1:
        return _spliced(name["letter"], name["number"])
    return _parsed(text)


def _spliced(letter: str, number: str) -> Lettering:
    """A point's name from those with one digit. Parsing each afresh would hold up a drag."""
    skip = len(_parsed(f"${letter}$").vertices)
    advance = (_parsed(f"${letter}_{{00}}$").high - _parsed(f"${letter}_{{0}}$").high) * (1, 0)
    first, *others = (_parsed(f"${letter}_{{{digit}}}$") for digit in number)
    digits = [each.vertices[skip:] + place * advance for place, each in enumerate(others, start=1)]
    codes = first.codes + [code for each in others for code in each.codes[skip:]]
    return _lettering(np.concatenate([first.vertices, *digits]), codes, True)


def _lettering(vertices: Floats, codes: list[int], is_maths: bool) -> Lettering:
    inked = vertices[np.array(codes) != _CLOSE] if codes else np.zeros((1, 2))
    return Lettering(vertices, codes, inked.min(axis=0), inked.max(axis=0), is_maths)


@lru_cache(maxsize=512)
def _parsed(text: str) -> Lettering:
    from matplotlib.cbook import is_math_text
    from matplotlib.textpath import text_to_path

    is_maths = is_math_text(text)
    with TYPESETTING:
        try:
            points, codes = text_to_path.get_text_path(font(1), text, ismath=is_maths)
        except (ValueError, RecursionError):
            is_maths = False
            points, codes = text_to_path.get_text_path(font(1), text, ismath=False)
    vertices = np.reshape(points, (-1, 2)) / text_to_path.FONT_SCALE
    return _lettering(vertices, [int(code) for code in np.ravel(codes)], is_maths)


def missing_letters(text: str) -> str:
    """The characters that the fonts do not have, and would show as boxes."""
    from matplotlib.font_manager import findfont, get_font

    with TYPESETTING:
        faces = [get_font(findfont(family)) for family in _FAMILIES]
        return "".join(sign for sign in text if not any(face.get_char_index(ord(sign)) for face in faces))
