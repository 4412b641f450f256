"""Playing trajectories, under the views."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSlider, QWidget

from ..scene.viewpoint import View
from .session import Session
from .widgets import tool_button

_FRAME_MS = 66


class MotionBar(QWidget):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self.play = tool_button("❚❚ Pause", "Play or pause the trajectories")
        self.play.setFixedWidth(self.play.sizeHint().width() + 8)
        self.play.setCheckable(True)
        self.play.toggled.connect(self._play)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Frame")
        self.slider.valueChanged.connect(self._show)
        self.slider.actionTriggered.connect(lambda: self.play.setChecked(False))
        self._readout = QLabel(alignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._readout.setMinimumWidth(self.fontMetrics().horizontalAdvance("Frame 000 of 000"))
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 4, 8, 4)
        for widget in (self.play, self.slider, self._readout):
            row.addWidget(widget)
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._advance)
        session.scene_changed.connect(self._follow_scene)

    def showEvent(self, event: QShowEvent) -> None:
        self.play.setChecked(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.play.setChecked(False)

    def _play(self, playing: bool) -> None:
        self.play.setText("❚❚ Pause" if playing else "▶ Play")
        (self._timer.start if playing else self._timer.stop)()

    def _advance(self) -> None:
        if not self.session.worker.busy:
            self._show((self.session.scene.moment + 1) % (self.slider.maximum() + 1))

    def _show(self, moment: int) -> None:
        self.session.animate(replace(self.session.scene, moment=moment))

    def _follow_scene(self) -> None:
        scene = self.session.scene
        self.setVisible(View.MOTION in scene.views)
        if View.MOTION in scene.views:
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(scene.dimension // 2 - 1)
                self.slider.setValue(min(scene.moment, self.slider.maximum()))
            self._readout.setText(f"Frame {self.slider.value() + 1} of {self.slider.maximum() + 1}")
