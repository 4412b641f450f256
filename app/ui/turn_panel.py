"""Controls for the projection from four or more dimensions."""

import time
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QLabel, QPushButton, QSlider, QWidget

from ...geometry.projections import PLANES, toured
from ..scene.method import principal_turn
from ..scene.style import Layer
from ..scene.viewpoint import Camera, Turn, View, turn_onto
from .session import Session
from .widgets import styled, with_tip

_STEPS = 2  # of a slider, for each degree
_TOUR_INTERVAL_MS = 16
_LONGEST_TOUR_STEP = 0.25  # seconds
_PLANE_NAMES = [f"{first + 1}–{second + 1}" for first, second in PLANES]
_DRAGGED_PLANES = (None, (2, 4), (5, 0), (1, 3))
_MOST_AXES_OFFERED = 50


@dataclass(frozen=True)
class _Projection:
    """What Copy puts on the clipboard."""

    turn: Turn
    camera: Camera
    stereographic: bool


class TurnPanel(QWidget):
    def __init__(self, parent: QWidget, session: Session, tour: QAction) -> None:
        super().__init__(parent)
        self.session, self.tour = session, tour
        self.sliders = [QSlider(Qt.Orientation.Horizontal) for _ in PLANES]
        self._readouts = [QLabel(alignment=Qt.AlignmentFlag.AlignRight) for _ in PLANES]
        self.axes = with_tip(
            QComboBox(), "Which axes are seen before any turn. Axis 4 of the sliders is the dropped one"
        )
        self.axes.activated.connect(self._choose_axes)
        self.dragging = with_tip(
            QComboBox(),
            "What dragging the background turns. With Ctrl, it always turns through the dropped axis",
        )
        self.dragging.addItem("the camera")
        self.dragging.addItems(
            [
                f"planes {_PLANE_NAMES[pair[0]]} and {_PLANE_NAMES[pair[1]]}"
                for pair in _DRAGGED_PLANES
                if pair
            ]
        )
        self.dragging.activated.connect(self._choose_dragging)
        grid = QGridLayout(self)
        grid.setVerticalSpacing(4)
        for row, (name, box) in enumerate((("Axes", self.axes), ("Drag turns", self.dragging))):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            grid.addWidget(QLabel(name), row, 0)
            grid.addWidget(box, row, 1, 1, 2)
        grid.addWidget(styled(QLabel("Turn in each plane"), "heading"), 2, 0, 1, 3)
        for plane, (slider, readout) in enumerate(zip(self.sliders, self._readouts, strict=True)):
            slider.setRange(-180 * _STEPS, 180 * _STEPS)
            slider.setPageStep(15 * _STEPS)
            slider.setAccessibleName(f"Plane {_PLANE_NAMES[plane]}")
            slider.valueChanged.connect(partial(self._slide, plane))
            readout.setMinimumWidth(self.fontMetrics().horizontalAdvance("−180°"))
            for column, widget in enumerate((QLabel(f"Axes {_PLANE_NAMES[plane]}"), slider, readout)):
                grid.addWidget(widget, 3 + plane, column)
        grid.addLayout(self._buttons(), 9, 0, 1, 3)
        grid.setRowStretch(10, 1)
        self._dimension = 0
        self._toured_at = 0.0
        self._timer = QTimer(self, interval=_TOUR_INTERVAL_MS)
        self._timer.timeout.connect(self._advance_tour)
        tour.toggled.connect(self._play)
        session.scene_changed.connect(self._follow_scene)

    def _buttons(self) -> QHBoxLayout:
        row = QHBoxLayout()
        self.buttons = {}
        for name, effect, tip in (
            (
                "Reset",
                lambda: self._set(replace(self.session.scene.turn, angles=Turn().angles)),
                "Set all six angles to 0",
            ),
            ("Copy", self._copy, "Copy the exact projection and camera, as text"),
            ("Paste", self._paste, "Restore a projection that was copied"),
        ):
            button = self.buttons[name] = with_tip(QPushButton(name), tip)
            button.setMinimumWidth(50)
            button.clicked.connect(effect)
            row.addWidget(button)
        return row

    def _set(self, turn: Turn) -> None:
        self.session.animate(replace(self.session.scene, turn=turn))

    def _slide(self, plane: int, steps: int) -> None:
        turn = self.session.scene.turn
        self._set(replace(turn, angles=(*turn.angles[:plane], steps / _STEPS, *turn.angles[plane + 1 :])))

    def _coordinate_axes(self, dropped: int) -> Turn:
        """Seen are the others of the first four axes or, from the fifth on, the three before it."""
        seen = [axis for axis in range(max(0, dropped - 3), max(4, dropped + 1)) if axis != dropped]
        axes = np.zeros((4, self._dimension))
        axes[range(4), [*seen, dropped]] = 1
        return Turn() if dropped == 3 else turn_onto(axes)

    def _choose_axes(self, entry: int) -> None:
        scene = self.session.scene
        if entry < self.axes.count() - 1:
            self._set(self._coordinate_axes(entry))
        elif len(scene.points):
            self._set(principal_turn(scene))

    def _choose_dragging(self, entry: int) -> None:
        self.session.handling = replace(self.session.handling, turning_planes=_DRAGGED_PLANES[entry])

    def _play(self, playing: bool) -> None:
        self.tour.setIconText("❚❚ Pause" if playing else "▶ Tour")
        self._toured_at = time.monotonic()
        (self._timer.start if playing else self._timer.stop)()

    def _advance_tour(self) -> None:
        if not self.session.worker.busy:
            last, self._toured_at = self._toured_at, time.monotonic()
            turn = self.session.scene.turn
            self._set(
                replace(turn, angles=toured(turn.angles, min(self._toured_at - last, _LONGEST_TOUR_STEP)))
            )

    def _copy(self) -> None:
        scene = self.session.scene
        projection = _Projection(scene.turn, scene.camera(View.PROJECTION), scene.shows(Layer.STEREOGRAPHIC))
        QGuiApplication.clipboard().setText(msgspec.json.encode(projection).decode())
        self.session.told.emit("Copied the projection.")

    def _paste(self) -> None:
        try:
            projection = msgspec.json.decode(QGuiApplication.clipboard().text(), type=_Projection)
            scene = replace(self.session.scene, turn=projection.turn).with_camera(
                View.PROJECTION, projection.camera
            )
        except (ValueError, msgspec.DecodeError) as error:
            self.session.told.emit(f"The clipboard holds no projection for these points: {error}.")
            return
        self.tour.setChecked(False)
        self.session.commit(
            scene.with_layer(Layer.STEREOGRAPHIC, projection.stereographic), "Paste projection"
        )

    def _follow_scene(self) -> None:
        scene = self.session.scene
        if View.PROJECTION not in scene.views:
            self.tour.setChecked(False)
        if scene.dimension < 4:
            return
        if scene.dimension != self._dimension:
            self._dimension = scene.dimension
            self.axes.clear()
            for axis in range(min(scene.dimension, _MOST_AXES_OFFERED)):
                seen = f"Show {axis - 2}, {axis - 1}, {axis}; drop" if axis > 3 else "Drop axis"
                self.axes.addItem(f"{seen} {axis + 1}")
            self.axes.addItem("Principal axes")
        dropped = scene.turn.axes[3].index(1.0) if scene.turn.axes and 1.0 in scene.turn.axes[3] else 3
        plain = dropped < self.axes.count() - 1 and self._coordinate_axes(dropped).axes == scene.turn.axes
        self.axes.setCurrentIndex(dropped if plain else self.axes.count() - 1)
        for slider, readout, angle in zip(self.sliders, self._readouts, scene.turn.angles, strict=True):
            with QSignalBlocker(slider):
                slider.setValue(round(angle * _STEPS))
            readout.setText(f"{round(angle)}°".replace("-", "−"))
