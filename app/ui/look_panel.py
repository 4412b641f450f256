"""The selected points' own colour, label and layers, or their components'."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QComboBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from ..picture.lettering import has_bad_maths
from ..picture.subject import MOST_PINNED
from ..scene import edits
from ..scene.style import LONGEST_LABEL, Layer, Look
from .appearance import colour_of
from .session import Session
from .widgets import rich_label, styled, with_tip

_LOW, _HIGH, _ALL = range(2, 4), range(4, 10**9), range(10**9)
_LAYERS = {
    Layer.LABELS: ("Label", _ALL),
    Layer.EDGES: ("Edges", _LOW),
    Layer.CONE: ("Cone", _LOW),
    Layer.RAY: ("Ray", _LOW),
    Layer.FACET: ("Facet", _LOW),
    Layer.EXIT_POINT: ("Exit point", _LOW),
    Layer.PLANE: ("Facet’s plane", _LOW),
    Layer.POLYTOPE: ("Polytope", _LOW),
    Layer.FREE_REGION: ("Free region", _LOW),
    Layer.TRIANGLES: ("Triangle or arc", _LOW),
    Layer.SKELETON: ("Skeleton", _HIGH),
    Layer.SOLIDS: ("Solid", _HIGH),
}
_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked, None: Qt.CheckState.PartiallyChecked}


class LookPanel(QWidget):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self.scope = QComboBox()
        self.scope.addItems(["The selected points", "Their whole components"])
        self.scope.activated.connect(self._follow_scene)
        self.colour = QPushButton("Colour…")
        self.colour.clicked.connect(self._ask_colour)
        self.reset = with_tip(QPushButton("Reset"), "Go back to the scene’s colours, labels and layers")
        self.reset.clicked.connect(lambda: self._change(lambda _: Look(), "Reset look"))
        self.label = QLineEdit(maxLength=LONGEST_LABEL, placeholderText=r"Label, such as $\mathbf{x}_i$")
        self.label.textEdited.connect(self._relabel)
        self.label.editingFinished.connect(session.finish_preview)
        self.advice = styled(rich_label(), "caption")
        grid = QGridLayout(self)
        grid.setVerticalSpacing(4)
        grid.addWidget(self.scope, 0, 0, 1, 2)
        grid.addWidget(self.colour, 1, 0)
        grid.addWidget(self.reset, 1, 1)
        grid.addWidget(self.label, 2, 0, 1, 2)
        grid.addWidget(self.advice, 3, 0, 1, 2)
        grid.addWidget(styled(QLabel("Layers: always, never, or as the scene"), "heading"), 4, 0, 1, 2)
        self.boxes = {layer: QCheckBox(name, tristate=True) for layer, (name, _) in _LAYERS.items()}
        for place, (layer, box) in enumerate(self.boxes.items()):
            box.clicked.connect(partial(self._switch, layer))
            grid.addWidget(box, 5 + place // 2, place % 2)
        grid.setRowStretch(grid.rowCount(), 1)
        session.frame_changed.connect(self._follow_scene)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_scene()

    def _rows(self) -> list[int]:
        """The rows under which the looks are kept. For a component, that is wherever it has one already."""
        scene, study = self.session.scene, self.session.frame.study
        rows = scene.selected_rows()
        if not self.scope.currentIndex():
            return list(rows.tolist())
        if study is None or study.solution.points.shape != scene.points.shape:
            return []
        labels = study.solution.labels
        chosen = {
            int(labels[row]): [int(row)]
            for row in rows[np.unique(labels[rows], return_index=True)[1]][:MOST_PINNED]
        }
        for label in chosen:
            chosen[label] = [row for row in scene.style.components if labels[row] == label] or chosen[label]
        return [row for kept in chosen.values() for row in kept]

    def _look(self) -> Look:
        style, rows = self.session.scene.style, self._rows()
        looks = style.components if self.scope.currentIndex() else style.points
        return looks.get(rows[-1], Look()) if rows else Look()

    def _change(self, change: Callable[[Look], Look], name: str) -> None:
        self.session.commit(
            edits.restyled(self.session.scene, self._rows(), change, bool(self.scope.currentIndex())), name
        )

    def _ask_colour(self) -> None:
        dialog = QColorDialog(
            QColor(self._look().colour or colour_of(self.session.theme.components[0])), self
        )
        for place, colour in enumerate(self.session.theme.components):
            dialog.setCustomColor(place, colour_of(colour))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(
            lambda colour: self._change(partial(replace, colour=colour.name()), "Colour")
        )
        dialog.open()

    def _relabel(self, text: str) -> None:
        self.session.preview(
            edits.restyled(self.session.scene, self._rows(), partial(replace, label=text or None)), "Label"
        )

    def _switch(self, layer: Layer) -> None:
        state = next(value for value, shown in _STATES.items() if shown == self.boxes[layer].checkState())

        def change(look: Look) -> Look:
            others = {each: shown for each, shown in look.layers.items() if each is not layer}
            return replace(look, layers=others if state is None else others | {layer: state})

        self._change(change, "Change layer")

    def _follow_scene(self) -> None:
        if not self.isVisible():
            return
        rows, look = self._rows(), self._look()
        for widget in (self.colour, self.reset, *self.boxes.values()):
            widget.setEnabled(bool(rows))
        self.label.setEnabled(len(rows) == 1 and not self.scope.currentIndex())
        if self.label.text() != (look.label or ""):
            self.label.setText(look.label or "")
        for layer, box in self.boxes.items():
            box.setVisible(self.session.scene.dimension in _LAYERS[layer][1])
            box.setCheckState(_STATES[look.layers.get(layer)])
        if not rows:
            self.advice.setText("Select points to give them a look of their own.")
        elif has_bad_maths(look.label or ""):
            self.advice.setText("This maths cannot be typeset, so it is shown as typed.")
        else:
            self.advice.setText("Drag a label in a view to move it.")
