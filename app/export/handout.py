"""A lesson as a PDF, with a page for each step."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...geometry.progress import Progress
from ..picture.compose import compose
from ..picture.lens import Box
from ..picture.theme import LIGHT
from ..scene.atomic import replacing
from ..scene.document import Scene
from ..scene.lessons.lesson import Lesson, Step, StepError
from ..scene.lessons.proofs import parts_to_reveal
from ..scene.lessons.situation import Situation
from ..scene.lessons.text import Passage, Tone, read
from ..scene.study import Study, studied
from .drawing import draw_picture
from .marks import LINE, MOVE, Layer, Page, Shape, colour_of
from .prose import paragraph

_WIDTH, _HEIGHT = 595.28, 841.89  # A4, with margins that leave room to print on Letter
_MARGIN = 58.0
_COLUMN = _WIDTH - 2 * _MARGIN
_TEXT_SIZE = 13.0
_PICTURE_HEIGHTS = (170.0, 400.0)
_MAGNIFIED = 1.45  # a style's sizes suit a figure one column wide
_GAP = 14.0
_INDENT = 12.0


def save_handout(lesson: Lesson, path: Path, progress: Progress | None = None) -> None:
    from .writers import pdf

    if path.suffix.lower() != ".pdf":
        raise ValueError(f"Cannot write {path}: a handout’s name must end in .pdf.")
    pages: list[Page] = []

    def report(_: float) -> None:
        """Also the chance to cancel."""
        if progress:
            progress(len(pages) / (len(lesson.steps) + 1))

    with replacing(path) as scratch:
        study = None
        for place, step in enumerate(lesson.steps):
            report(0)
            try:
                study = studied(step.scene, study, report)
                pages.append(
                    _page(step, study, f"{lesson.title}  ·  step {place + 1} of {len(lesson.steps)}")
                )
            except ValueError as error:
                raise ValueError(f"Cannot write {path}: {StepError(place, step.title, error)}") from error
        scratch.write_bytes(pdf(pages, lesson.title))
        report(0)


def _page(step: Step, study: Study | None, header: str) -> Page:
    scenes = _moments(step.staged(), study)
    layers, top = [], _MARGIN
    for text, size, colour in ((header, 9.5, LIGHT.grey(0.65)), (step.title, 21.0, LIGHT.ink)):
        layer, height = paragraph(
            " ".join(text.split()).replace("$", r"\$"), _MARGIN, top, _COLUMN, size, colour
        )
        layers.append(layer)
        top += height + 6
    top += _GAP
    frames = [
        compose(_magnified(scene, len(scenes) * len(scene.views) == 1), study, LIGHT) for scene in scenes
    ]
    plates = [
        (picture, frame.scene.camera(view)) for frame in frames for view, picture in frame.pictures.items()
    ]
    notes = " ".join(dict.fromkeys(note for picture, _ in plates for note in picture.notes))

    def footnote(at: float) -> tuple[Layer, float]:
        return paragraph(notes.replace("$", r"\$"), _MARGIN, at, _COLUMN, 9.5, LIGHT.grey(0.72), centred=True)

    passages = read(step.text, Situation(scenes[-1], study))
    room, size = _HEIGHT - _MARGIN - top - footnote(0)[1] - 2 * _GAP, _TEXT_SIZE
    while (spare := room - _text(passages, 0, size)[1]) < _PICTURE_HEIGHTS[0] and size > 1:
        size *= 0.9
    height = min(spare, _PICTURE_HEIGHTS[1] if len(plates) != 2 else _COLUMN / 2 + 2 * _GAP)
    for (picture, camera), box in zip(plates, _boxes(len(plates), top, height), strict=True):
        layers.append(draw_picture(picture, camera, box))
    note, note_height = footnote(top + height + _GAP / 2)
    return Page(
        _WIDTH, _HEIGHT, [*layers, note, *_text(passages, top + height + note_height + 2 * _GAP, size)[0]]
    )


def _moments(scene: Scene, study: Study | None) -> list[Scene]:
    """A drawing that the window reveals part by part is printed at four stages, the last complete."""
    stage, total = scene.stage, parts_to_reveal(Situation(scene, study))
    if stage is None or stage.shown is None or stage.shown >= total:
        return [scene]
    counts = dict.fromkeys(np.linspace(stage.shown, total, 4).round().astype(int).tolist())
    return [replace(scene, views=scene.views[:1], stage=replace(stage, shown=count)) for count in counts]


def _magnified(scene: Scene, wanted: bool) -> Scene:
    style, factor = scene.style, _MAGNIFIED if wanted else 1.0
    sizes = {name: factor * getattr(style, name) for name in ("point_size", "line_width", "font_size")}
    return replace(scene, style=replace(style, **sizes))


def _boxes(count: int, top: float, height: float) -> list[Box]:
    columns, rows = min(count, 2), (count + 1) // 2
    width, height = (_COLUMN + _GAP) / columns, (height + _GAP) / rows
    corners = [(_MARGIN + width * (place % 2), top + height * (place // 2)) for place in range(count)]
    return [(left, upper, left + width - _GAP, upper + height - _GAP) for left, upper in corners]


def _text(passages: list[Passage], top: float, size: float) -> tuple[list[Layer], float]:
    """The passages one below another, and where they end."""
    layers = []
    for passage in passages:
        task = passage.tone in (Tone.TASK, Tone.DONE)
        indent = _INDENT * (passage.tone is not Tone.PLAIN)
        text = "Try it in conescope: " * task + passage.text
        layer, height = paragraph(text, _MARGIN + indent, top, _COLUMN - indent, size, LIGHT.ink)
        layers.append(layer)
        if indent:
            ends = np.array([(_MARGIN + 1, top), (_MARGIN + 1, top + height)])
            colour = colour_of(LIGHT.focus if task else LIGHT.components[0])
            layers.append(Layer([Shape(ends, np.array([MOVE, LINE], dtype=np.uint8), colour, 2.0)]))
        top += height + 0.7 * size
    return layers, top
