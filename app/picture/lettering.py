"""Text and maths as outlines, with no TeX installed."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

import numpy as np

from ...geometry.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties

# matplotlib shares one parser and one object for each font between threads.
TYPESETTING = threading.RLock()

_CLOSE = 79  # the path code whose vertex means nothing
_POINT_NAME = re.compile(r"\$(?P<letter>-?\\mathbf\{[xyz]\})_\{(?P<number>[0-9]+)\}\$")
_FORMULA = re.compile(r"((?<!\\)\$(?:\\.|[^$\\])+\$)")
_LONGEST_FORMULA = 1000.0  # in font sizes: \hspace can ask for any length
_TEXT_SETTINGS = ("font.", "text.", "mathtext.")
_SUBSCRIPTS = frozenset("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₘₙ")
_FAMILIES = ["STIXGeneral", "DejaVu Sans"]


class Run(NamedTuple):
    """A stretch of words, or one formula with its dollar signs."""

    text: str
    is_maths: bool
    left: float = 0.0


@dataclass(frozen=True, eq=False)
class Lettering:
    """Outlines at font size 1, with y up and the origin on the baseline, as matplotlib's path codes."""

    vertices: Floats
    codes: list[int]
    low: Floats
    high: Floats
    runs: tuple[Run, ...]


@contextmanager
def _typesetting() -> Iterator[None]:
    """Whatever the user's matplotlibrc says."""
    from matplotlib import rc_context, rcParamsDefault

    defaults = {key: value for key, value in rcParamsDefault.items() if key.startswith(_TEXT_SETTINGS)}
    with TYPESETTING, rc_context(defaults):
        yield


def font(size: float) -> "FontProperties":
    from matplotlib.font_manager import FontProperties

    return FontProperties(family=_FAMILIES, math_fontfamily="stix", size=size)


@lru_cache(maxsize=4096)
def typeset(text: str) -> Lettering:
    """Maths that does not parse is set letter for letter, as it was typed. `\\$` is a dollar sign.

    Words and formulas are set apart, since only words can borrow a letter from another font.
    """
    if (name := _POINT_NAME.fullmatch(text)) and len(name["number"]) > 1:
        return _spliced(text, name["letter"], name["number"])
    parts = list(_parts(text))
    if len(parts) < 2:
        return parts[0] if parts else _words("")
    lefts = list(accumulate((_advance(part) for part in parts[:-1]), initial=0.0))
    return _lettering(
        np.concatenate(
            [part.vertices + np.array([left, 0]) for part, left in zip(parts, lefts, strict=True)]
        ),
        [code for part in parts for code in part.codes],
        *(part.runs[0]._replace(left=left) for part, left in zip(parts, lefts, strict=True)),
    )


def _parts(text: str) -> Iterator[Lettering]:
    for place, piece in enumerate(_FORMULA.split(text)):
        if place % 2:
            yield _formula(piece)
            continue
        # The main font has no subscripts of its own, as in x₁.
        for lowered, words in groupby(piece.replace(r"\$", "$"), _SUBSCRIPTS.__contains__):
            run = "".join(words)
            yield _formula(f"$_{{{normalize('NFKC', run)}}}$") if lowered else _words(run)


def has_bad_maths(text: str) -> bool:
    return not all(_formula(piece).runs[0].is_maths for piece in _FORMULA.findall(text))


def _advance(part: Lettering) -> float:
    """Where the next run starts."""
    from matplotlib.textpath import text_to_path

    text, is_maths, _ = part.runs[0]
    if not is_maths:
        return float(_words(text + "|").high[0] - _words("|").high[0])
    with _typesetting():
        width: float = text_to_path.get_text_width_height_descent(text, font(1), ismath=True)[0]
    return width


def _spliced(text: str, letter: str, number: str) -> Lettering:
    """A point's name from those with one digit. Parsing each afresh would hold up a drag."""
    skip = len(_formula(f"${letter}$").vertices)
    advance = (_formula(f"${letter}_{{00}}$").high - _formula(f"${letter}_{{0}}$").high) * (1, 0)
    first, *others = (_formula(f"${letter}_{{{digit}}}$") for digit in number)
    digits = [each.vertices[skip:] + place * advance for place, each in enumerate(others, start=1)]
    codes = first.codes + [code for each in others for code in each.codes[skip:]]
    return _lettering(np.concatenate([first.vertices, *digits]), codes, Run(text, True))


def _lettering(vertices: Floats, codes: list[int], *runs: Run) -> Lettering:
    inked = vertices[np.array(codes) != _CLOSE] if codes else np.zeros((1, 2))
    return Lettering(vertices, codes, inked.min(axis=0), inked.max(axis=0), runs)


@lru_cache(maxsize=512)
def _formula(text: str) -> Lettering:
    if text.isascii() or not missing_letters(text, _FAMILIES[:1]):
        with suppress(ValueError, RuntimeError, OverflowError):
            formula = _outlined(Run(text, True))
            if np.abs(formula.vertices).max(initial=0.0) < _LONGEST_FORMULA:
                return formula
    return _words(text)


@lru_cache(maxsize=512)
def _words(text: str) -> Lettering:
    return _outlined(Run(text, False))


def _outlined(run: Run) -> Lettering:
    from matplotlib.textpath import text_to_path

    if not run.text.strip():
        return _lettering(np.empty((0, 2)), [], run)
    with _typesetting():
        points, codes = text_to_path.get_text_path(font(1), run.text, run.is_maths)
    vertices = np.reshape(points, (-1, 2)) / text_to_path.FONT_SCALE
    return _lettering(vertices, [int(code) for code in np.ravel(codes)], run)


def missing_letters(text: str, families: Sequence[str] = _FAMILIES) -> str:
    """The characters that the fonts do not have, and would show as boxes."""
    from matplotlib.font_manager import findfont, get_font

    with _typesetting():
        faces = [get_font(findfont(family)) for family in families]
        return "".join(sign for sign in text if not any(face.get_char_index(ord(sign)) for face in faces))
