"""Putting a picture together: the points, edges and labels that the views have in common."""

from dataclasses import replace

import numpy as np

from ...geometry.arrays import Floats, Indices, Mask, dots, unit
from ...geometry.polygons import Polygons
from ...geometry.rows import opposite
from ..scene.rings import bridges
from ..scene.style import Colouring, Layer
from ..scene.viewpoint import View
from ..scene.wording import GROUP_NOUNS
from .primitives import Faces, Guides, Item, Label, Legend, Markers, Picture, Segments, Surface, in_space
from .subject import MOST_PINNED, Subject
from .theme import translucent

MOST_EDGES_DRAWN = 700_000

_MOST_POINTS_LABELLED = 60
_MOST_ARROWHEADS = 1200
_MOST_BACKDROP_EDGES = 4000
_MOST_SELECTED_LABELS = 30
_FOG = 0.62
_FAINTEST = 0.13


class Sketch:
    """`nodes` says where X, or all of X±, is drawn. `place` names the view, for labels that were moved."""

    def __init__(self, subject: Subject, surface: Surface, nodes: Floats, place: str) -> None:
        self.subject, self.surface, self.nodes, self.place = subject, surface, nodes, place
        self.items: list[Item] = []
        self.labels: list[Label] = []
        self.notes: list[str] = []
        self.has_edges = False
        self._lettering = subject.scene.style.font_size, subject.marker_size / 2 + 1.6
        self._selected = np.array(subject.scene.selection, dtype=np.intp) % max(1, len(nodes))
        self._ringed = set(self._selected.tolist())
        self.fog = _FOG if surface is Surface.SPACE else 0.0

    def label(self, text: str, position: Floats, colour: Floats, essential: bool = True) -> None:
        self.labels.append(Label(text, position, colour, *self._lettering, essential=essential))

    def caption(self, text: str, position: tuple[float, float], side: tuple[float, float]) -> None:
        """Small text on one side of a place in a flat picture."""
        size, colour = 0.78 * self.subject.scene.style.font_size, self.subject.theme.grey(0.8)
        self.labels.append(Label(text, in_space(np.array(position)), colour, size, 3.0, side))

    def name(self, index: int, letter: str, position: Floats, colour: Floats, essential: bool = True) -> None:
        """A label for a point of X±, which the user can move."""
        if text := self.subject.name(index, letter):
            negative, row = divmod(index, self.subject.count)
            key = f"{self.place} {'-' * negative}{letter}"
            offset = self.subject.look(row).label_offsets.get(key)
            essential = essential or offset is not None
            size, clearance = self._lettering
            ringed = letter != "y" and index in self._ringed
            self.labels.append(
                Label(
                    text, position, colour, size, clearance + 2 * ringed, None, essential, offset, (row, key)
                )
            )

    def joins(self, pairs: Indices, width: float, colours: Floats, fog: float, head: float = 0.0) -> Segments:
        """A line for each pair of points of X±."""
        ends = self.nodes.take(pairs, axis=0, mode="wrap")
        gap = self.subject.marker_size / 2 + 0.3
        return Segments(ends, width, head=head, gap=gap, colours=colours, fog=fog)

    def _arrows(
        self,
        sources: Indices,
        targets: Indices,
        width: float,
        colours: Floats,
        fog: float,
        backdrop: bool = False,
    ) -> None:
        """Where only X is drawn, an edge to a negative is dashed."""
        count = self.subject.count
        head = 2.9 + 2.6 * width if len(sources) <= _MOST_ARROWHEADS else 0.0
        arrows = self.joins(
            np.stack([sources, targets], axis=1), width, colours, fog, 0.0 if backdrop else head
        )
        arrows = replace(arrows, backdrop=True) if backdrop else arrows
        if len(self.nodes) > count:
            self.items.append(arrows)
            return
        negative = (sources >= count) != (targets >= count)
        self.items.append(arrows.take(np.flatnonzero(~negative)))
        self.items.append(replace(arrows.take(np.flatnonzero(negative)), dashed=True))

    def edges(self, layer: Layer | None = None, strength: float = 0.8, backdrop: bool = False) -> None:
        """The edges of the points that show the layer, or of all; the selected points' in their colours."""
        subject = self.subject
        shown = subject.showing(layer) if layer else np.ones(subject.count, dtype=np.bool_)
        if subject.study is None or not shown.any():
            return
        sources, targets = subject.study.solution.edges
        plain, whole = shown.copy(), bool(shown.all())
        total = len(sources) if whole else int(subject.study.solution.degrees[shown].sum())
        # In steps that a drag seldom changes.
        if backdrop and (stride := 1 << (total // _MOST_BACKDROP_EDGES).bit_length()) > 1:
            plain[np.arange(subject.count) % stride > 0] = False
            sources, targets, total = sources[plain[sources]], targets[plain[sources]], total // stride
            self.notes.append(
                f"One point in {stride:,} has its edges drawn, since all would make a solid blot."
            )
        if total * len(self.nodes) > MOST_EDGES_DRAWN * subject.count:
            self.notes.append(f"{total:,} edges are too many to draw. Select a point to see its own.")
        else:
            self.has_edges = whole
            if len(self.nodes) > subject.count:
                sources, targets = both_signs(sources, targets, subject.count)
            plain = np.resize(plain, len(self.nodes))
            plain[[index % len(plain) for index, _ in subject.highlights()]] = False
            drawn = np.flatnonzero(plain[sources])
            strengths: float | Floats = strength
            if subject.scene.form.weight is not None and not backdrop:
                shares = subject.study.edge_strengths.take(drawn, mode="wrap")
                drawn = drawn[shares.argsort()]  # so that the strong lie on top
                strengths = _FAINTEST + (strength - _FAINTEST) * np.sort(shares)[:, None]
            colours = subject.theme.faded(subject.colours(sources[drawn]), strengths)
            self._arrows(sources[drawn], targets[drawn], subject.line_width, colours, self.fog, backdrop)
        for index, colour in subject.highlights():
            if shown[index % subject.count]:
                self.selected_edges(index, colour)

    def bridging_edges(self) -> None:
        """In the counterexample, the edges that join its two rings."""
        subject = self.subject
        if subject.study is None or subject.scene.construction is None:
            return
        joining = bridges(subject.scene.construction, *subject.study.solution.edges)
        if len(joining):
            sources, targets = (ends[joining] for ends in subject.study.solution.edges)
            if len(self.nodes) > subject.count:
                sources, targets = both_signs(sources, targets, subject.count)
            width = subject.scene.style.line_width * (3.0 if 2 * len(joining) <= subject.count else 1.5)
            self.items.append(
                self.joins(np.stack([sources, targets], axis=1), width, subject.theme.partner, 0.0)
            )
            self.notes.append(f"The heavy lines are the {len(joining):,} edges that join the two rings.")

    def selected_edges(self, index: int, colour: Floats) -> None:
        assert self.subject.study is not None
        targets = self.subject.study.solution.signed_neighbours(index)
        self._arrows(np.full(len(targets), index), targets, 1.7 * self.subject.line_width, colour, 0.0)

    def with_direction(self, directions: Floats) -> Indices:
        """The points of X± that have a place on the sphere: all but those at the origin."""
        present = np.flatnonzero(dots(directions, directions))
        if len(present) < len(directions):
            self.notes.append("A point at the origin has no direction, so it is not shown here.")
        return present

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
        present = np.zeros(len(self.nodes), dtype=np.bool_)
        present[shown] = True
        firsts = np.unique(self._selected, return_index=True)[1]  # x and −x may be one node
        selected = self._selected[np.sort(firsts)]
        selected = selected[present[selected]]
        tints = [colour for _, colour in subject.highlights()]
        colours = np.array(tints) if len(tints) == len(selected) == 2 else subject.theme.focus
        self.items.append(Markers(self.nodes[selected], subject.marker_size + 4, ring=True, colours=colours))
        self.explain_colours()
        self._names(present & np.resize(subject.showing(Layer.LABELS), len(present)), selected, letter)

    def _names(self, allowed: Mask, selected: Indices, letter: str) -> None:
        """In order of importance: the selected points, their neighbours, those named by hand, the rest."""
        subject, style = self.subject, self.subject.scene.style
        near = [selected]
        for index, _ in subject.highlights():
            assert subject.study is not None
            near.append(subject.study.solution.signed_neighbours(index) % len(self.nodes))
        by_hand = [row for row, look in style.points.items() if look.label or look.label_offsets]
        wanted = [*by_hand, *np.flatnonzero(subject.showing(Layer.LABELS, False)).tolist()][:MOST_PINNED]
        prominent = dict.fromkeys([*np.concatenate(near)[:_MOST_SELECTED_LABELS].tolist(), *wanted])
        insisted = {*wanted, *(selected.tolist() if len(selected) <= 2 else ())}
        for index in prominent:
            if allowed[index]:
                self.name(index, letter, self.nodes[index], subject.theme.ink, index in insisted)
        if subject.count > _MOST_POINTS_LABELLED or (self.place == View.PROJECTION and subject.count > 20):
            return
        # On a sphere half of the points in sight are negatives; elsewhere their labels would only crowd.
        both = self.surface in (Surface.GLOBE, Surface.MAP) or subject.count <= 8
        colour = subject.theme.grey(0.68 if len(selected) else 1.0)
        for index in np.flatnonzero(allowed if both else allowed[: subject.count]).tolist():
            if index not in prominent:
                self.name(index, letter, self.nodes[index], colour, essential=False)

    def explain_arrows(self) -> None:
        dashed = ["dashed where the coefficient is negative"] * (0 < len(self.nodes) <= self.subject.count)
        faint = ["faint where it is near zero" if dashed else "faint where the coefficient is near zero"]
        clauses = dashed + faint * (self.subject.scene.form.weight is not None)
        self.notes.append(Legend(f"Arrows lead to neighbours{'; ' * bool(clauses)}{', and '.join(clauses)}."))

    def explain_colours(self) -> None:
        if self.subject.study is None:
            return
        colouring, groups = self.subject.grouped
        if colouring is not Colouring.COMPONENTS:
            self.notes.append(Legend(f"Coloured by {GROUP_NOUNS[colouring]}."))
        if groups.max() >= (hues := len(self.subject.theme.components)):
            self.notes.append(f"There are {groups.max() + 1:,} groups and {hues} colours, so colours repeat.")

    def explain_form(self, missing: str) -> None:
        if not self.subject.scene.form.is_plain:
            self.notes.append(Legend(f"{missing} belong to the exact LP, and are not drawn in this form."))

    def finished(self, radius: float, guides: bool = True) -> Picture:
        scene = self.subject.scene
        style = scene.style
        axes = Guides(scene.shows(Layer.AXES), scene.shows(Layer.GRID), style.line_width, style.font_size)
        return Picture(
            self.surface,
            self.subject.theme,
            items=tuple(item for item in self.items if len(item)),
            labels=tuple(self.labels),
            radius=radius,
            guides=axes if guides else None,
            far_side=scene.shows(Layer.FAR_SIDE),
            nodes=self.nodes,
            has_edges=self.has_edges,
            notes=tuple(dict.fromkeys(self.notes)),
        )


def both_signs(sources: Indices, targets: Indices, count: int) -> tuple[Indices, Indices]:
    """The edges of X± that the edges of X stand for."""
    return np.concatenate([sources, sources + count]), np.concatenate([targets, opposite(targets, count)])


def film(polygons: Polygons, colours: Floats, opacity: float) -> Faces:
    """Translucent faces, shaded through their opacity so that faces of one hue still need no sorting."""
    size = np.abs(polygons.vertices).max(initial=0.0) or 1.0
    normals = unit(polygons.with_vertices(polygons.vertices / size).normals())
    shade = 1.25 - 0.5 * np.abs(normals @ (0.36, -0.48, 0.8))
    return Faces(polygons, colours=translucent(colours, opacity * shade.round(3)))


def cone_sides(rims: Floats) -> Polygons:
    """The triangles from the origin to each of a (k, 2, 3) array of segments."""
    return Polygons.stacked(np.concatenate([np.zeros((len(rims), 1, 3)), rims], axis=1))


def tiles(centres: Floats, halves: Floats | tuple[float, float]) -> Polygons:
    """Upright rectangles in the plane."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * np.reshape(halves, (-1, 1, 2))
    return Polygons.stacked(in_space(centres[:, None] + corners))
