"""A scene as a figure: its panels in a grid, their captions, and the notes beneath."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from ...geometry.progress import Progress
from ..picture.compose import compose
from ..picture.primitives import Legend, Picture, Surface
from ..picture.theme import FIGURE_THEMES
from ..scene.atomic import replacing
from ..scene.document import MOST_PANELS, Scene
from ..scene.embedded import FIGURE_SUFFIXES, embeddable
from ..scene.study import Study, studied
from ..scene.style import LONGEST_LABEL
from ..scene.viewpoint import Camera, View
from .drawing import Framing, as_seen, drawn, framed, shows_all, with_hidden
from .marks import Layer, Page, colour_of
from .prose import paragraph
from .settings import COLUMNS, FORMATS, Settings, suffix_of, to_points

Notes = tuple[str, ...]

MOST_ELEMENTS = 3_000_000

_GUTTER = 9.0
_CAPTION_GAP = 3.0
_NOTE_SIZE = 0.8  # of the font size
_TALLEST = 1.15  # a picture's height over its width, where the figure's height is free
_SMALLEST_PICTURE = 20.0


@dataclass(frozen=True, eq=False)
class Plate:
    """One panel, ready to draw."""

    picture: Picture
    camera: Camera
    view: View
    caption: str


@dataclass(frozen=True, eq=False)
class Figure:
    scene: Scene
    settings: Settings
    page: Page
    notes: Notes  # those that the page does not print


def with_views(scene: Scene, views: Sequence[View], captions: Sequence[str] = ()) -> Scene:
    """The scene whose figure is these views; or its own panels, or its first view, if none is given."""
    for view in views:
        if view not in scene.possible_views:
            possible = ", ".join(scene.possible_views)
            raise ValueError(
                f"These points in {scene.dimension}D have no {view} view. Choose from {possible}."
            )
    if len(views) > MOST_PANELS:
        raise ValueError(f"A figure has at most {MOST_PANELS} panels.")
    panels = tuple(map(scene.as_panel, views)) or scene.panels or (scene.as_panel(scene.views[0]),)
    if len(captions) > len(panels):
        raise ValueError(f"There are {len(captions)} captions, but the figure has room for {len(panels)}.")
    if any(len(caption) > LONGEST_LABEL for caption in captions):
        raise ValueError(f"A caption has at most {LONGEST_LABEL} characters.")
    captioned = [replace(panel, caption=caption) for panel, caption in zip(panels, captions, strict=False)]
    plain = len(panels) == 1 and not captions and (views or not scene.panels)
    panels = () if plain else (*captioned, *panels[len(captions) :])
    return replace(scene, views=tuple(views) or scene.views, panels=panels)


def plates(
    scene: Scene, settings: Settings, studies: list[Study], progress: Progress | None = None
) -> list[Plate]:
    """`studies` are used where they fit a panel's points, and new ones are added to them."""
    made = []
    for panel, view, caption in scene.figure_panels() or [(scene, scene.views[0], "")]:
        alike = [each for each in studies if each.solution.form == panel.form]
        same = [each for each in alike if np.array_equal(each.solution.points, panel.points)]
        if (study := studied(panel, next(reversed(same or alike), None), progress)) is None:
            raise ValueError("There are no points to draw.")
        if not same:
            studies.append(study)
        picture = compose(panel, study, FIGURE_THEMES[settings.theme], [view]).pictures[view]
        made.append(Plate(with_hidden(picture, settings.hidden), panel.camera(view), view, caption))
    return made


def figure_of(
    scene: Scene, settings: Settings, studies: list[Study] | None = None, progress: Progress | None = None
) -> Figure:
    """The scene's panels, or else its first view."""
    made = plates(scene, settings, [] if studies is None else studies, progress)
    printed, unprinted = divided_notes(made, settings)
    return Figure(scene, settings, laid_out(made, printed, scene.style.font_size, settings), unprinted)


def divided_notes(made: list[Plate], settings: Settings, lettered: bool = True) -> tuple[Notes, Notes]:
    """Those to print and the others: each once, with the letters of its panels unless it is true of all."""
    printed: list[str] = []
    unprinted: dict[str, list[str]] = {}
    for note in dict.fromkeys(note for plate in made for note in plate.picture.notes):
        letters = [f"({ascii_lowercase[at]})" for at, plate in enumerate(made) if note in plate.picture.notes]
        lead = f"{', '.join(letters)} " if lettered and len(letters) < len(made) else ""
        if settings.notes and not isinstance(note, Legend):
            printed.append(lead + note)
        else:
            unprinted.setdefault(lead, []).append(note)
    return tuple(printed), tuple(lead + " ".join(unprinted[lead]) for lead in sorted(unprinted))


def for_caption(notes: Sequence[str]) -> str:
    """What to tell the author of the notes that were not printed; nothing if there are none."""
    return f"For your caption: {' '.join(notes)}" if notes else ""


def laid_out(
    made: list[Plate], notes: Notes, font_size: float, settings: Settings, reel: Collection[Notes] = ()
) -> Page:
    """For a frame of an animation, `reel` holds the notes of all frames: nothing may shift between them."""
    if (elements := sum(len(item) for plate in made for item in plate.picture.items)) > MOST_ELEMENTS:
        raise ValueError(
            f"This figure has {elements:,} points, lines and faces, past the limit of {MOST_ELEMENTS:,}. "
            "Show fewer layers or panels."
        )
    theme, count = FIGURE_THEMES[settings.theme], len(made)
    columns = min(count, settings.columns or (count if count < 4 else math.ceil(math.sqrt(count))))
    rows = [range(first, min(count, first + columns)) for first in range(0, count, columns)]
    width = to_points(settings.width or list(COLUMNS)[columns > 1], settings.dpi)
    cell = (width - _GUTTER * (columns - 1)) / columns
    if cell < _SMALLEST_PICTURE:
        raise ValueError(f"The figure is too narrow for {columns} panels side by side.")

    def caption(index: int, left: float = 0.0, top: float = 0.0) -> tuple[Layer, float]:
        text = (f"({ascii_lowercase[index]}) " * (count > 1 and not reel) + made[index].caption).strip()
        layer, height = paragraph(text, left, top + _CAPTION_GAP, cell, font_size, theme.ink, centred=True)
        return layer, height and height + _CAPTION_GAP

    def footnote(lines: Notes, top: float = 0.0) -> tuple[Layer, float]:
        size, colour = _NOTE_SIZE * font_size, theme.grey(0.8)
        layer, height = paragraph("\n".join(lines), 0, top + _CAPTION_GAP, width, size, colour, centred=True)
        return layer, height and height + _CAPTION_GAP

    beneath = [max(caption(index)[1] for index in row) for row in rows]
    at_foot = max(footnote(lines)[1] for lines in reel or [notes])
    fixed = None
    if settings.height is not None:
        spare = to_points(settings.height, settings.dpi) - sum(beneath) - at_foot
        fixed = (spare - _GUTTER * (len(rows) - 1)) / len(rows)
        if fixed < _SMALLEST_PICTURE:
            raise ValueError(
                f"A height of {settings.height} leaves no room for the pictures above their text."
            )
    framings = _framings(made, cell, fixed, settings.aspect, steady=bool(reel))
    layers, top = [], 0.0
    for row, text_height in zip(rows, beneath, strict=True):
        height = fixed or max(framings[index].size[1] for index in row)
        for column, index in enumerate(row):
            left = (column + (columns - len(row)) / 2) * (cell + _GUTTER)
            centre = left + cell / 2, top + height / 2
            layers.append(
                drawn(made[index].picture, framings[index], centre, settings.hidden, settings.transparent)
            )
            layers.append(caption(index, left, top + height)[0])
        top += height + text_height + _GUTTER
    layers.append(footnote(notes, top - _GUTTER)[0])
    background = None if settings.transparent else colour_of(theme.background)
    return Page(width, top - _GUTTER + at_foot, layers, background)


def _framings(
    made: list[Plate], width: float, height: float | None, aspect: float, steady: bool
) -> list[Framing]:
    """Panels that show the same view of equally large things share a scale, so that they can be compared."""

    def frame(plate: Plate, largest: float = np.inf) -> Framing:
        if not steady and shows_all(plate.camera, plate.picture):
            return framed(plate.picture, plate.camera, width, height or _TALLEST * width, largest)
        squash = 0.55 if plate.picture.surface is Surface.MAP and aspect == 1 else aspect
        return as_seen(plate.picture, plate.camera, width, height or squash * width, steady)

    framings = [frame(plate) for plate in made]
    kinds = [(plate.view, plate.picture.surface, plate.picture.radius) for plate in made]
    smallest: dict[object, float] = {}
    for kind, framing in zip(kinds, framings, strict=True):
        if framing.whole:
            smallest[kind] = min(smallest.get(kind, np.inf), framing.lens.width)
    return [
        frame(plate, smallest[kind]) if framing.whole and framing.lens.width > smallest[kind] else framing
        for plate, kind, framing in zip(made, kinds, framings, strict=True)
    ]


def check_format(suffix: str, settings: Settings) -> None:
    if settings.embed_scene and suffix not in FIGURE_SUFFIXES:
        raise ValueError(f"Only a PDF, SVG or PNG file can carry its scene, not {suffix}.")


def encoded(figure: Figure, suffix: str, progress: Progress | None = None) -> bytes:
    from . import tikz, writers

    check_format(suffix, figure.settings)
    attachment = embeddable(figure.scene) if figure.settings.embed_scene else ""
    if suffix == ".pdf":
        return writers.pdf([figure.page], attachment=attachment, progress=progress)
    if suffix == ".svg":
        return writers.svg(figure.page, attachment, progress)
    if suffix == ".png":
        return writers.png(figure.page, figure.settings.dpi, attachment, progress)
    return (tikz.document if suffix == ".tex" else tikz.picture)(figure.page).encode()


def save_figure(
    scene: Scene,
    path: Path,
    settings: Settings,
    studies: list[Study] | None = None,
    progress: Progress | None = None,
) -> Figure:
    suffix = suffix_of(path, tuple(FORMATS))
    check_format(suffix, settings)
    report = progress or (lambda _: None)
    with replacing(path) as scratch:
        figure = figure_of(scene, settings, studies, lambda done: report(done / 2))
        scratch.write_bytes(encoded(figure, suffix, lambda done: report((1 + done) / 2)))
        report(1.0)  # the last chance to cancel
    return figure
