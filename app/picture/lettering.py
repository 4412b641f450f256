"""Text and maths as outlines, with no TeX installed."""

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

    return FontProperties(family=["STIXGeneral", "DejaVu Sans"], math_fontfamily="stix", size=size)


@lru_cache(maxsize=4096)
def typeset(text: str) -> Lettering:
    """Maths that does not parse is set letter for letter, as it was typed."""
    from matplotlib.cbook import is_math_text
    from matplotlib.path import Path
    from matplotlib.textpath import text_to_path

    is_maths = is_math_text(text)
    with TYPESETTING:
        try:
            points, codes = text_to_path.get_text_path(font(1), text, ismath=is_maths)
        except ValueError:
            is_maths = False
            points, codes = text_to_path.get_text_path(font(1), text, ismath=False)
    vertices = np.reshape(points, (-1, 2)) / text_to_path.FONT_SCALE
    inked = vertices[np.asarray(codes) != Path.CLOSEPOLY] if len(vertices) else np.zeros((1, 2))
    return Lettering(
        vertices, [int(code) for code in np.ravel(codes)], inked.min(axis=0), inked.max(axis=0), is_maths
    )
