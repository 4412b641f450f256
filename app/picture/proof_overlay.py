"""What the drawings of a proof have in common: how they join a picture."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ...geometry.arrays import Floats
from ..scene.lessons.situation import Situation, Unavailable
from ..scene.stage import DRAWINGS
from .primitives import Item, Label, Legend, Markers, Picture, Segments, in_space
from .subject import Subject

_LEFT_OUT = "A drawing of this step does not apply to the points as they are now, and is left out."


class Overlay:
    def __init__(self, picture: Picture, subject: Subject) -> None:
        self.picture, self.subject, self.theme = picture, subject, subject.theme
        self.now = Situation(subject.scene, subject.study)
        self.style = subject.scene.style
        self.beneath: list[Item] = []
        self.above: list[Item] = []  # but still beneath the points
        self.labels: list[Label] = []
        self.notes: list[str] = []

    def drawings(self) -> Mapping[str, Callable[..., None]]:
        """For the first word of each drawing that belongs in this view, what draws it from its points."""
        raise NotImplementedError

    def finished(self) -> Picture:
        known, picture = self.drawings(), self.picture
        for term in self.now.stage.terms():
            if draw := known.get(term.form.split()[0]):
                try:
                    self.now.require_dimension(*DRAWINGS[term.form])
                    draw(*self.now.arguments(term))
                except Unavailable:
                    self.notes.append(_LEFT_OUT)
        items = picture.items
        first_marker = next((at for at, item in enumerate(items) if isinstance(item, Markers)), len(items))
        items = (*self.beneath, *items[:first_marker], *self.above, *items[first_marker:])
        # A step's text says how to read its picture, whose arrows need not be edges.
        notes = [note for note in picture.notes if not isinstance(note, Legend)]
        return replace(
            picture,
            items=tuple(item for item in items if len(item)),
            labels=(*self.labels, *picture.labels),
            notes=tuple(dict.fromkeys([*notes, *self.notes])),
        )

    def lines(self, ends: Floats, weight: float, colour: Floats, dashed: bool = False) -> Segments:
        return Segments(in_space(ends), weight * self.style.line_width, dashed=dashed, colours=colour)

    def arrows(self, ends: Floats, weight: float, colour: Floats) -> Segments:
        lines = self.lines(ends, weight, colour)
        return replace(lines, head=3.5 + 2.4 * lines.width)

    def label(
        self, text: str, position: Floats, colour: Floats, side: tuple[float, float] | None = None
    ) -> None:
        clearance = self.subject.marker_size / 2 + 1.6
        self.labels.append(
            Label(text, in_space(position), colour, self.style.font_size, clearance, side, True)
        )

    def dots(self, positions: Floats, colour: Floats) -> Markers:
        return Markers(in_space(positions), 0.8 * self.subject.marker_size, colours=colour)


def path(corners: Floats) -> Floats:
    """The segments from each corner to the next."""
    return np.stack([corners[:-1], corners[1:]], axis=1)


def circle(axes: Floats, start: float = 0.0, end: float = 2 * np.pi) -> Floats:
    """Points close together on an arc about the origin, from `axes[0]` towards `axes[1]`."""
    angles = np.linspace(start, end, 2 + int(abs(end - start) / 0.05))
    return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) @ axes)
