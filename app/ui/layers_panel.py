"""Switches for what the views draw, and the sizes that they draw it in."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QLabel, QVBoxLayout, QWidget

from ..scene.style import Layer
from .session import Session
from .widgets import rich_label, styled, with_tip

_LOW = (2, 3)
_HIGH = range(4, 10**9)
_ANY = None


@dataclass(frozen=True)
class _Switch:
    layer: Layer
    name: str
    tip: str
    dimensions: tuple[int, ...] | range | None = _LOW


_GROUPS = {
    "All points": (
        _Switch(Layer.EDGES, "Edges", "An arrow from each point to each of its neighbours"),
        _Switch(
            Layer.NEGATIVES,
            "Negatives, X±",
            "Show −x, hollow, beside each x. Without them an edge to a negative is dashed",
        ),
        _Switch(
            Layer.LABELS,
            "Labels",
            "Name the points; in a large scene, only the selected ones and their neighbours",
            _ANY,
        ),
        _Switch(Layer.ALL_CONES, "All cones", "The neighbourhood cone of every point"),
        _Switch(Layer.AXES, "Axes", "The coordinate axes, with a scale"),
        _Switch(Layer.GRID, "Grid", "The grid that points snap to, and the sphere’s graticule"),
    ),
    "Selected point": (
        _Switch(Layer.POLYTOPE, "Polytope", "The convex hull of all the other points of X±"),
        _Switch(Layer.RAY, "Ray", "From the origin through the point"),
        _Switch(Layer.EXIT_POINT, "Exit point", "y = βx, where the ray leaves the polytope"),
        _Switch(Layer.FACET, "Facet", "The face that the ray leaves through. Its corners are the neighbours"),
        _Switch(
            Layer.PLANE, "Facet’s plane", "w·x = 1. No other point lies beyond it, which proves the optimum"
        ),
        _Switch(Layer.CONE, "Cone", "The cone that the neighbours span"),
        _Switch(
            Layer.FREE_REGION, "Free region", "Where the point can go without changing any point’s neighbours"
        ),
    ),
    "On the sphere": (
        _Switch(
            Layer.TRIANGLES, "Triangles", "Where each neighbourhood cone meets the sphere; in 2D, its arc"
        ),
        _Switch(Layer.HOLES, "Residual holes", "The parts of the sphere that no triangle covers", (3,)),
        _Switch(Layer.SPHERE_EDGES, "Edges", "The graph, drawn on the sphere"),
        _Switch(Layer.FAR_SIDE, "Far side", "Let the far side show through, faintly", (3,)),
    ),
    "In the projection": (
        _Switch(
            Layer.SKELETON, "Skeleton", "The edges of each neighbourhood tetrahedron, as in the paper", _HIGH
        ),
        _Switch(Layer.SOLIDS, "Solids", "The tetrahedra, translucent", _HIGH),
        _Switch(Layer.SPHERE_EDGES, "Graph edges", "A line from each point to each of its neighbours", _HIGH),
        _Switch(
            Layer.GEODESIC,
            "Geodesic",
            "Draw edges as the great-circle arcs that they are on the sphere",
            _HIGH,
        ),
    ),
}

_SIZES = {"point_size": ("Points", 0.5), "line_width": ("Lines", 0.1), "font_size": ("Text", 1.0)}


class LayersPanel(QWidget):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self._boxes: dict[_Switch, QCheckBox] = {}
        self._groups: dict[QWidget, tuple[_Switch, ...]] = {}
        self._sizes: dict[str, QDoubleSpinBox] = {}
        self._headings: dict[str, QLabel] = {}
        self._shown: object = None
        column = QVBoxLayout(self)
        column.setSpacing(8)
        self._exact_only = rich_label(self)
        self._exact_only.setText("The grey layers describe the exact LP, and do not hold in this form.")
        column.addWidget(self._exact_only)
        for title, switches in _GROUPS.items():
            group, grid = self._group(title, column)
            self._groups[group] = switches
            for place, switch in enumerate(switches):
                box = self._boxes[switch] = with_tip(QCheckBox(switch.name), switch.tip)
                box.clicked.connect(partial(self._switch, switch))
                grid.addWidget(box, 1 + place // 2, place % 2)
        _, grid = self._group("Sizes, in points", column)
        for place, (setting, (name, step)) in enumerate(_SIZES.items()):
            spin = self._sizes[setting] = QDoubleSpinBox(
                minimum=step, maximum=40, singleStep=step, decimals=1
            )
            spin.setPrefix(f"{name} ")
            spin.setKeyboardTracking(False)
            spin.setAccessibleName(f"Size of {name.lower()}")
            spin.valueChanged.connect(partial(self._resize, setting))
            grid.addWidget(spin, 1 + place // 2, place % 2)
        column.addStretch(1)
        session.scene_changed.connect(self._follow_scene)

    def box(self, layer: Layer) -> QCheckBox:
        """The switch for a layer in the open scene."""
        return next(box for switch, box in self._boxes.items() if switch.layer is layer and box.isEnabled())

    def _group(self, title: str, column: QVBoxLayout) -> tuple[QWidget, QGridLayout]:
        group = QWidget(self)
        grid = QGridLayout(group)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        self._headings[title] = styled(QLabel(title), "heading")
        grid.addWidget(self._headings[title], 0, 0, 1, 2)
        for place in (0, 1):
            grid.setColumnStretch(place, 1)
        column.addWidget(group)
        return group, grid

    def _switch(self, switch: _Switch) -> None:
        shown = self._boxes[switch].isChecked()
        name = f"{'Show' if shown else 'Hide'} {switch.name[0].lower()}{switch.name[1:]}"
        self.session.commit(self.session.scene.with_layer(switch.layer, shown), name)

    def _resize(self, setting: str, size: float) -> None:
        scene = self.session.scene
        self.session.commit(replace(scene, style=replace(scene.style, **{setting: size})), "Change size")  # type: ignore[arg-type]

    def _follow_scene(self) -> None:
        scene = self.session.scene
        shown = scene.style, scene.dimension, scene.form.is_plain, scene.form.affine
        if self._shown == shown:
            return
        self._shown = shown
        self._exact_only.setVisible(not scene.form.is_plain)
        for group, switches in self._groups.items():
            possible = [
                switch.dimensions is _ANY or scene.dimension in switch.dimensions for switch in switches
            ]
            group.setVisible(any(possible))
            for switch, enabled in zip(switches, possible, strict=True):
                self._boxes[switch].setVisible(enabled)
                self._boxes[switch].setEnabled(enabled and scene.allows(switch.layer))
                self._boxes[switch].setChecked(enabled and scene.shows(switch.layer))
        triangles = self._boxes[_GROUPS["On the sphere"][0]]
        triangles.setText("Arcs" if scene.dimension == 2 else "Triangles")
        self._headings["On the sphere"].setText("On the circle" if scene.dimension == 2 else "On the sphere")
        for setting, spin in self._sizes.items():
            with QSignalBlocker(spin):
                spin.setValue(getattr(scene.style, setting))
