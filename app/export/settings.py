"""The size and look of a figure, checked."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..picture.theme import FIGURE_THEMES
from .depth import Hidden

POINTS_PER = {"mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72.0, "pt": 1.0}
COLUMNS = {"one-column": "85mm", "two-column": "175mm"}
FORMATS = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG", ".tex": "TikZ document", ".tikz": "TikZ picture"}
ANIMATION_FORMATS = {".gif": "GIF", ".mp4": "MP4"}
DEFAULT_DPI = 300.0
DPI_LIMITS = (10.0, 9600.0)
ASPECT_LIMITS = (0.1, 10.0)
SIZE_LIMITS = (10 * POINTS_PER["mm"], 2000 * POINTS_PER["mm"])
MOST_PIXELS = 150_000_000
LONGEST_SIDE = 32_000  # in pixels

_LENGTH = re.compile(r"\s*(\d*[.]?\d+)\s*(mm|cm|in|pt|px)\s*", re.IGNORECASE)


def to_points(length: str, dpi: float, name: str = "size") -> float:
    """A length such as 85mm, 3.3in, 240pt, 2000px or one-column."""
    found = _LENGTH.fullmatch(COLUMNS.get(str(length).lower(), str(length)))
    if not found:
        raise ValueError(
            f"The {name} {length!r} needs a number and a unit, such as 85mm, 3.3in, 240pt or 2000px; "
            f"or one of {', '.join(COLUMNS)}."
        )
    points = float(found[1]) * POINTS_PER.get(found[2].lower(), 72 / dpi)
    if not SIZE_LIMITS[0] - 1e-9 <= points <= SIZE_LIMITS[1] + 1e-9:
        printed = f", which prints as {points / POINTS_PER['mm']:.4g} mm at {dpi:g} dpi," * (
            found[2].lower() == "px"
        )
        raise ValueError(f"The {name} {length}{printed} is not between 10 mm and 2,000 mm.")
    return points


@dataclass(frozen=True, kw_only=True)
class Settings:
    width: str | None = None  # None: one column for one picture, and two for pictures side by side
    height: str | None = None  # None: what the pictures need
    dpi: float = DEFAULT_DPI
    theme: str = "light"
    transparent: bool = False
    hidden: Hidden | None = None  # None: as on the screen
    columns: int | None = None
    notes: bool = True  # whether the pictures' notes are printed beneath them
    embed_scene: bool = False
    aspect: float = 1.0  # height over width, of a picture that is zoomed in

    def __post_init__(self) -> None:
        if not (isinstance(self.dpi, int | float) and DPI_LIMITS[0] <= self.dpi <= DPI_LIMITS[1]):
            raise ValueError(f"The dpi must be a number from {DPI_LIMITS[0]:g} to {DPI_LIMITS[1]:,g}.")
        if not ASPECT_LIMITS[0] <= self.aspect <= ASPECT_LIMITS[1]:
            raise ValueError(f"The aspect must be from {ASPECT_LIMITS[0]:g} to {ASPECT_LIMITS[1]:g}.")
        if self.theme not in FIGURE_THEMES:
            raise ValueError(f"There is no theme {self.theme!r}. Choose from {', '.join(FIGURE_THEMES)}.")
        if self.columns is not None and not (isinstance(self.columns, int) and self.columns > 0):
            raise ValueError("The number of columns must be a whole number, 1 or more.")
        for name, length in (("width", self.width), ("height", self.height)):
            if length is not None:
                to_points(length, self.dpi, name)


def pixel_size(width: float, height: float, dpi: float) -> tuple[int, int]:
    across, down = max(1, round(width * dpi / 72)), max(1, round(height * dpi / 72))
    if across * down > MOST_PIXELS or max(across, down) > LONGEST_SIDE:
        raise ValueError(
            f"An image of {across:,} × {down:,} pixels is past the limit of {MOST_PIXELS // 10**6} million "
            f"pixels and {LONGEST_SIDE:,} a side. Lower the size or the dpi, or write a PDF."
        )
    return across, down


def suffix_of(path: Path, known: tuple[str, ...]) -> str:
    if path.suffix.lower() not in known:
        raise ValueError(f"Cannot write {path}: the name must end in {', '.join(known[:-1])} or {known[-1]}.")
    return path.suffix.lower()
