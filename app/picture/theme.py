"""Colours. The hues come from the colour-blind-safe sets of Okabe and Ito, and of Paul Tol."""

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Floats


def rgba(code: str) -> Floats:
    """The opaque colour of a code such as #0072b2."""
    return np.array([channel / 255 for channel in (*bytes.fromhex(code[1:]), 255)])


def hex_code(colour: Floats) -> str:
    return "#" + bytes(round(255 * channel) for channel in colour[:3]).hex()


def translucent(colours: Floats, opacity: float | Floats) -> Floats:
    """The colours at an opacity; one colour with many opacities gives a row for each."""
    result = colours * np.ones((*np.shape(opacity), 1))
    result[..., 3] = opacity
    return result


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    background: Floats
    ink: Floats
    focus: Floats  # the selected point's layers
    partner: Floats  # the second of two selected points
    overlap: Floats
    hole: Floats
    free: Floats
    gained: Floats
    lost: Floats
    components: Floats

    def faded(self, colours: Floats, strength: float | Floats) -> Floats:
        """Opaque colours, a share `strength` of the way from the background to `colours`."""
        return self.background + strength * (colours - self.background)

    def grey(self, strength: float) -> Floats:
        return self.faded(self.ink, strength)


def _theme(name: str, components: str, **codes: str) -> Theme:
    palette = np.array([rgba(code) for code in components.split()])
    return Theme(name=name, components=palette, **{role: rgba(code) for role, code in codes.items()})


LIGHT = _theme(
    "light",
    "#0072b2 #d55e00 #009e73 #cc79a7 #56b4e9 #999933 #882255 #332288",
    background="#ffffff",
    ink="#1c2128",
    focus="#e08a00",
    partner="#aa4499",
    overlap="#117733",
    hole="#faed8f",
    free="#009e73",
    gained="#009e73",
    lost="#d55e00",
)

DARK = _theme(
    "dark",
    "#56b4e9 #ff8247 #2fcf9f #e39ac4 #8f9bff #c9c95c #ee6677 #99ddff",
    background="#15181d",
    ink="#e6e9ee",
    focus="#ffb22e",
    partner="#e07bd0",
    overlap="#5fe0a0",
    hole="#9c8f3c",
    free="#2fcf9f",
    gained="#2fcf9f",
    lost="#ff8247",
)

# The first components and the selection differ in lightness, and holes are darker than any pile of
# triangles, so they all stay apart in greyscale.
PRINT = _theme(
    "print",
    "#003366 #e0803c #117755 #b8b0d8 #663344 #77aadd #777722 #000000",
    background="#ffffff",
    ink="#000000",
    focus="#d99000",
    partner="#882255",
    overlap="#0b3d1e",
    hole="#96500f",
    free="#2a9d78",
    gained="#117755",
    lost="#bb5566",
)

THEMES = {theme.name: theme for theme in (LIGHT, DARK)}
FIGURE_THEMES = {theme.name: theme for theme in (LIGHT, PRINT, DARK)}
