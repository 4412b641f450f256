"""One view of the scene: its title bar, its canvas and the notes laid over it."""

import html
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from ..picture.lens import fitted
from ..picture.primitives import Item, Legend, Markers, Picture
from ..scene.viewpoint import View
from .canvas import Canvas
from .gestures import Gestures
from .session import Session
from .widgets import rich_label, styled

VIEW_NAMES = {
    View.SPACE: "Space",
    View.SPHERE: "Sphere",
    View.PROJECTION: "Projection",
    View.MOTION: "Motion",
    View.GRAPH: "Graph",
    View.MATRIX: "Matrix",
    View.CLUSTERS: "Clusters",
}


class ViewPanel(QWidget):
    perturb_requested = Signal()

    def __init__(self, parent: QWidget, session: Session, view: View, actions: list[QAction]) -> None:
        super().__init__(parent)
        self.session, self.view = session, view
        self.canvas = Canvas(self)
        self.canvas.setAccessibleName(f"{VIEW_NAMES[view]} view")
        self.canvas.setMinimumSize(160, 160)
        self.gestures = Gestures(self.canvas, session, view)
        self.notes = styled(rich_label(self.canvas), "note")
        self.notes.linkActivated.connect(self.perturb_requested)
        self._title = styled(QLabel(self), "heading")
        self.legend = styled(rich_label(self), "legend")
        fit = QAction("Fit", self, toolTip="Bring the whole picture into view")
        fit.triggered.connect(self.fit)
        self._buttons = {action: QToolButton(self, autoRaise=True) for action in (*actions, fit)}

        bar = QHBoxLayout()
        bar.setContentsMargins(10, 2, 4, 2)
        bar.setSpacing(2)
        bar.addWidget(self._title, 1)
        for action, button in self._buttons.items():
            button.setDefaultAction(action)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            action.visibleChanged.connect(
                lambda action=action, button=button: button.setVisible(action.isVisible())
            )
            button.setVisible(action.isVisible())
            bar.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(bar)
        column.addWidget(self.canvas, 1)
        column.addWidget(self.legend)
        overlay = QVBoxLayout(self.canvas)
        overlay.setContentsMargins(6, 6, 6, 6)
        overlay.addStretch(1)
        overlay.addWidget(self.notes)

        session.frame_changed.connect(self.refresh)
        session.camera_changed.connect(self.refresh)
        session.emphasis_faded.connect(self.refresh)
        self.gestures.hover_changed.connect(self.refresh)

    def fit(self) -> None:
        if picture := self.session.frame.pictures.get(self.view):
            self.session.set_camera(self.view, fitted(self.session.scene.camera(self.view), picture))

    def refresh(self) -> None:
        session = self.session
        picture = session.frame.pictures.get(self.view)
        if picture is None:
            return
        camera = session.scene.camera(self.view)
        if camera.radius is None and session.frame.scene.points is session.scene.points:
            # From here on the camera holds still, however far a point is dragged.
            self.fit()
            return
        passing = [*session.emphasis.items(picture), *self._hover_ring(picture)]
        self.canvas.display(
            replace(picture, items=(*picture.items, *passing)) if passing else picture, camera
        )
        circle = self.view is View.SPHERE and session.frame.scene.dimension == 2
        self._title.setText("Circle" if circle else VIEW_NAMES[self.view])
        # Notes come and go during a drag, so they lie over the canvas and never resize it.
        self.legend.setText(html.escape(" ".join(note for note in picture.notes if isinstance(note, Legend))))
        self.legend.setVisible(bool(self.legend.text()))
        self._show_notes(tuple(note for note in picture.notes if not isinstance(note, Legend)))

    def _hover_ring(self, picture: Picture) -> list[Item]:
        node = self.gestures.hovered
        if node is None or node >= len(picture.nodes):
            return []
        return [Markers(picture.nodes[node][None], 10.5, ring=True, colours=picture.theme.grey(0.5))]

    def _show_notes(self, notes: tuple[str, ...]) -> None:
        count, dimension = self.session.frame.scene.points.shape
        # No perturbation lets the others make a point until there are more points than dimensions.
        remedy = ' <a href="perturb">Perturb the points…</a>' if count > dimension else " Add more points."
        offer = remedy * any("Assumption" in note for note in notes)
        self.notes.setText("<br>".join(map(html.escape, notes)) + offer)
        self.notes.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, "<a " not in offer)
        self.notes.setVisible(bool(notes))
