"""What every view draws from: a scene with its study, and each point's colour, name and layers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.arrays import Floats, Indices, Mask, lengths, with_negatives
from ..scene.document import UNLABELLED, Scene
from ..scene.study import Study
from ..scene.style import Colouring, Layer, Look
from .primitives import in_space
from .theme import Theme, rgba

MOST_PINNED = 200
_PLAIN = Look()


@dataclass(frozen=True, eq=False)
class Subject:
    """The study is None until the scene's points are solved."""

    scene: Scene
    study: Study | None
    theme: Theme

    @cached_property
    def count(self) -> int:
        return len(self.scene.points)

    @cached_property
    def signed(self) -> Floats:
        """X± of a 2D or 3D scene, with three coordinates."""
        return in_space(with_negatives(self.scene.points))

    @cached_property
    def radius(self) -> float:
        return max(float(lengths(self.scene.points).max(initial=0.0)) or 1.0, 1e-280)

    @cached_property
    def marker_size(self) -> float:
        return (
            self.scene.style.point_size
            * self._crowding(0.25, 0.35)
            * (0.8 if self.scene.dimension > 3 else 1.0)
        )

    @cached_property
    def line_width(self) -> float:
        return self.scene.style.line_width * self._crowding(0.15, 0.55)

    def _crowding(self, power: float, least: float) -> float:
        return round(min(1.0, max(least, float((40 / max(1, self.count)) ** power))), 1)

    def look(self, row: int) -> Look:
        return self.scene.style.points.get(row, _PLAIN)

    def _looks(self) -> Iterator[tuple[int | Mask, Look]]:
        """Each look with the rows that it applies to. A point's own comes last, and so prevails."""
        if self.study:
            labels = self.study.solution.labels
            yield from ((labels == labels[row], look) for row, look in self.scene.style.components.items())
        yield from self.scene.style.points.items()

    @cached_property
    def grouped(self) -> tuple[Colouring, Indices]:
        """What the colours stand for, and each point's group. Components stand in for what is missing."""
        assert self.study is not None
        colouring = self.scene.grouping.colouring
        if colouring is Colouring.CLASSES and self.scene.truth is not None:
            return colouring, self.scene.classes_by_rank()
        if colouring in (Colouring.CLUSTERS, Colouring.BEFORE_MERGING):
            found = self.study.clustering(self.scene)
            if not isinstance(found, ValueError):
                return (
                    colouring,
                    found.labels if colouring is Colouring.CLUSTERS else found.labels_before_merging,
                )
        return Colouring.COMPONENTS, self.study.solution.labels

    def group_colours(self, groups: Indices) -> Floats:
        colours = self.theme.components.take(groups, axis=0, mode="wrap")
        colours[groups == UNLABELLED] = self.theme.grey(0.6)
        return colours

    @cached_property
    def _row_colours(self) -> Floats:
        """One colour if all points share it, or else a row for each."""
        if self.study is None:
            return self.theme.grey(0.6)
        tinted = [(rows, look.colour) for rows, look in self._looks() if look.colour]
        groups = self.grouped[1]
        if not (tinted or groups.any()):
            return np.asarray(self.theme.components[0])
        colours = self.group_colours(groups)
        for rows, code in tinted:
            colours[rows] = rgba(code)
        return colours

    def colours(self, indices: Indices) -> Floats:
        """The colours of points of X±; just one where they are all alike."""
        colours = self._row_colours
        return colours if colours.ndim == 1 else colours.take(indices, axis=0, mode="wrap")

    def showing(self, layer: Layer, otherwise: bool | None = None) -> Mask:
        """For each row, whether the layer is drawn: as its look says, or else as the scene does."""
        shown = np.full(self.count, self.scene.shows(layer) if otherwise is None else otherwise)
        for rows, look in self._looks():
            if layer in look.layers and self.scene.allows(layer):
                shown[rows] = look.layers[layer]
        return shown

    def rows_showing(self, layer: Layer) -> Indices:
        return np.flatnonzero(self.showing(layer))

    def highlights(self) -> list[tuple[int, Floats]]:
        """The one or two selected points of X±, each with its colour."""
        chosen = self.scene.selection if len(self.scene.selection) <= 2 and self.study else ()
        return list(zip(chosen, (self.theme.focus, self.theme.partner), strict=False))

    def featured(self, layer: Layer) -> list[tuple[int, Floats]]:
        """The points of X± for which a one-point layer is drawn: those that pin it, and the selected.

        A selected pair shows only its rays and its cones, which Theorem 5 is about.
        """
        if self.study is None or not self.scene.allows(layer):
            return []
        highlights = self.highlights()
        pair = len(highlights) == 2
        wanted = layer is Layer.CONE if pair and layer is not Layer.RAY else self.scene.shows(layer)
        if not (self.scene.style.points or self.scene.style.components):
            return highlights if wanted else []
        shown = self.showing(layer, wanted)
        pinned = np.flatnonzero(self.showing(layer, False))[:MOST_PINNED]
        colours = np.broadcast_to(self.colours(pinned), (len(pinned), 4))
        featured = dict(zip(pinned.tolist(), colours, strict=True))
        return list(
            (featured | {index: tint for index, tint in highlights if shown[index % self.count]}).items()
        )

    def name(self, index: int, letter: str = "x") -> str:
        negative, row = divmod(index, self.count)
        own = self.look(row).label
        if own is None and self.scene.names:
            own = self.scene.names[row].replace("$", r"\$") or None  # a file's text is never maths
        if own is not None and letter != "y":
            return own and "−" * negative + own
        return rf"${'-' * negative}\mathbf{{{letter}}}_{{{row + 1}}}$"
