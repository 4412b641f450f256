"""What every view draws from, and the points, edges and labels that they all have."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...geometry.arrays import Floats, Indices, lengths, with_negatives
from ..scene.document import Scene
from ..scene.study import Study
from ..scene.style import Layer
from .primitives import Guides, Item, Label, Markers, Picture, Segments, Surface, in_space
from .theme import Theme

MOST_EDGES_DRAWN = 700_000
MOST_POINTS_LABELLED = 60

_MOST_ARROWHEADS = 1200
_MOST_SELECTED_LABELS = 30
_FOG = 0.62


@dataclass(frozen=True, eq=False)
class Subject:
    """A scene and its study, which is None until the scene's points are solved."""

    scene: Scene
    study: Study | None
    theme: Theme

    @property
    def count(self) -> int:
        return len(self.scene.points)

    @cached_property
    def signed(self) -> Floats:
        """X± of a 2D or 3D scene, with three coordinates."""
        return in_space(with_negatives(self.scene.points))

    @cached_property
    def radius(self) -> float:
        return float(lengths(self.scene.points).max(initial=0.0)) or 1.0

    @property
    def marker_size(self) -> float:
        return self.scene.style.point_size * self._crowding(0.25, 0.35)

    @property
    def line_width(self) -> float:
        return self.scene.style.line_width * self._crowding(0.15, 0.55)

    def _crowding(self, power: float, least: float) -> float:
        return round(min(1.0, max(least, float((40 / max(1, self.count)) ** power))), 1)

    def colours(self, indices: Indices) -> Floats:
        """The colours of points of X±; just one where they are all alike."""
        if self.study is None:
            return self.theme.grey(0.6)
        solution, palette = self.study.solution, self.theme.components
        if solution.n_components == 1:
            return np.asarray(palette[0])
        return palette.take(solution.labels.take(indices, mode="wrap"), axis=0, mode="wrap")

    def name(self, index: int, letter: str = "x") -> str:
        negative, row = divmod(index, self.count)
        return rf"${'-' * negative}\mathbf{{{letter}}}_{{{row + 1}}}$"

    def highlights(self) -> list[tuple[int, Floats]]:
        """The one or two selected points of X±, whose cones are shown, each with its colour."""
        chosen = self.scene.selection if len(self.scene.selection) <= 2 and self.study else ()
        return list(zip(chosen, (self.theme.focus, self.theme.partner), strict=False))


class Sketch:
    """A picture being put together."""

    def __init__(self, subject: Subject, surface: Surface, nodes: Floats) -> None:
        self.subject, self.surface, self.nodes = subject, surface, nodes
        self.items: list[Item] = []
        self.labels: list[Label] = []
        self.notes: list[str] = []
        self.has_edges = False
        self.fog = _FOG if surface is Surface.SPACE else 0.0

    def label(self, text: str, position: Floats, colour: Floats, essential: bool = True) -> None:
        clearance = self.subject.marker_size / 2 + 1.6
        size = self.subject.scene.style.font_size
        self.labels.append(Label(text, position, colour, size, clearance, essential=essential))

    def arrows(self, sources: Indices, targets: Indices, width: float, colours: Floats, fog: float) -> None:
        """Edges between points of X±. Where only X is drawn, an edge to a negative is dashed."""
        subject = self.subject
        head = 2.9 + 2.6 * width if len(sources) <= _MOST_ARROWHEADS else 0.0
        ends = self.nodes.take(np.stack([sources, targets], axis=1), axis=0, mode="wrap")
        arrows = Segments(ends, width, head=head, gap=subject.marker_size / 2 + 0.3, colours=colours, fog=fog)
        if len(self.nodes) > subject.count:
            self.items.append(arrows)
            return
        negative = (sources >= subject.count) != (targets >= subject.count)
        self.items.append(arrows.take(np.flatnonzero(~negative)))
        self.items.append(replace(arrows.take(np.flatnonzero(negative)), dashed=True))

    def edges(self, strength: float = 0.8) -> None:
        """The graph, with the edges that leave the selected points in their colours."""
        subject = self.subject
        if subject.study is None:
            return
        sources, targets = subject.study.solution.edges
        if len(sources) * len(self.nodes) > MOST_EDGES_DRAWN * subject.count:
            self.notes.append(f"{len(sources):,} edges are too many to draw. Select a point to see its own.")
        else:
            self.has_edges = True
            if len(self.nodes) > subject.count:
                sources, targets = both_signs(sources, targets, subject.count)
            for index, _ in subject.highlights():
                others = sources != index % len(self.nodes)
                sources, targets = sources[others], targets[others]
            colours = subject.theme.faded(subject.colours(sources), strength)
            self.arrows(sources, targets, subject.line_width, colours, self.fog)
        self.selected_edges()

    def selected_edges(self) -> None:
        subject = self.subject
        for index, colour in subject.highlights():
            assert subject.study is not None
            targets = subject.study.solution.signed_neighbours(index)
            self.arrows(np.full(len(targets), index), targets, 1.7 * subject.line_width, colour, 0.0)

    def points(self, shown: Indices | None = None, letter: str = "x") -> None:
        """Markers and labels for the nodes, or those `shown`: filled for X, hollow for the negatives."""
        subject = self.subject
        shown = np.arange(len(self.nodes)) if shown is None else shown
        for hollow in (True, False):
            indices = shown[(shown >= subject.count) == hollow]
            positions = self.nodes.take(indices, axis=0)
            size = subject.marker_size * (0.9 if hollow else 1.0)
            colours = subject.colours(indices)
            self.items.append(Markers(positions, size, hollow=hollow, colours=colours, fog=0.75 * self.fog))
        selected = np.array(subject.scene.selection, dtype=np.intp) % max(1, len(self.nodes))
        selected = selected[np.isin(selected, shown)]
        tints = [colour for _, colour in subject.highlights()]
        colours = np.array(tints) if len(tints) == len(selected) == 2 else subject.theme.focus
        self.items.append(Markers(self.nodes[selected], subject.marker_size + 4, ring=True, colours=colours))
        if subject.scene.shows(Layer.LABELS):
            self._names(shown, selected, letter)

    def _names(self, shown: Indices, selected: Indices, letter: str) -> None:
        subject = self.subject
        near = [selected]
        for index, _ in subject.highlights():
            assert subject.study is not None
            near.append(subject.study.solution.signed_neighbours(index) % len(self.nodes))
        prominent = dict.fromkeys(np.concatenate(near)[:_MOST_SELECTED_LABELS].tolist())
        for index in prominent:
            if index in shown:
                self.label(
                    subject.name(index, letter), self.nodes[index], subject.theme.ink, index in selected
                )
        # On a sphere half of the points in sight are negatives; elsewhere their labels would only crowd.
        spherical = self.surface in (Surface.GLOBE, Surface.MAP)
        rest = shown if spherical or subject.count <= 8 else shown[shown < subject.count]
        colour = subject.theme.grey(0.68 if prominent else 0.9)
        for index in rest.tolist() if subject.count <= MOST_POINTS_LABELLED else ():
            if index not in prominent:
                self.label(subject.name(index, letter), self.nodes[index], colour, essential=False)

    def finished(self, radius: float, guides: bool = True) -> Picture:
        scene = self.subject.scene
        return Picture(
            self.surface,
            self.subject.theme,
            tuple(item for item in self.items if len(item)),
            tuple(self.labels),
            radius,
            Guides(
                scene.shows(Layer.AXES),
                scene.shows(Layer.GRID),
                scene.style.line_width,
                scene.style.font_size,
            )
            if guides
            else None,
            scene.shows(Layer.FAR_SIDE),
            self.nodes,
            self.has_edges,
            tuple(dict.fromkeys(self.notes)),
        )


def both_signs(sources: Indices, targets: Indices, count: int) -> tuple[Indices, Indices]:
    """The edges of X± that the edges of X stand for."""
    opposite = np.where(targets < count, targets + count, targets - count)
    return np.concatenate([sources, sources + count]), np.concatenate([targets, opposite])
