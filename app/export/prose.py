"""Paragraphs of text and maths, broken into lines."""

import re
from collections.abc import Iterator

from ...geometry.arrays import Floats
from ..picture.lettering import typeset
from .marks import Layer, Mark, Text, colour_of

LEADING = 1.22  # from one baseline to the next, in font sizes

_ASCENT = 0.9
_SPACE = 0.28
WORD = re.compile(r"(?:\\\$|\$(?:\\.|[^$\\])*\$|\S)+")


def paragraph(
    text: str, left: float, top: float, width: float, size: float, colour: Floats, centred: bool = False
) -> tuple[Layer, float]:
    """The text set in a column, and the height that it takes. A line break in the text is kept."""
    marks: list[Mark] = []
    lines = [line for given in text.splitlines() for line in _broken(given, width / size)]
    for row, line in enumerate(lines):
        if line:
            extent = float(typeset(line).high[0])
            fitting = min(size, width / max(extent, 1e-9))  # a word too long for the column shrinks
            indent = centred * (width - fitting * extent) / 2
            baseline = top + size * (_ASCENT + LEADING * row)
            marks.append(Text(line, left + indent, baseline, fitting, colour_of(colour), centred=centred))
    return Layer(marks), size * LEADING * len(lines)


def _broken(text: str, width: float) -> Iterator[str]:
    line: list[str] = []
    used = 0.0
    for word in WORD.findall(text):
        extent = float(typeset(word).high[0])
        if line and used + extent > width:
            yield " ".join(line)
            line, used = [], 0.0
        line.append(word)
        used += extent + _SPACE
    yield " ".join(line)
