"""Live controls for the counterexample, under the views."""

from functools import partial

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QSlider,
    QSpinBox,
    QStyle,
    QToolButton,
    QWidget,
)

from ...geometry.counterexample import MAX_DELTA, MAX_DIMENSION, disconnected_range, paper_range
from ..scene.document import Construction
from ..scene.rings import as_built, figure7_panel, linked_rings, with_rings
from .appearance import colour_of
from .session import Session
from .widgets import ElidedLabel, styled, tool_button, with_tip

LARGEST_DELTA = 0.8
_STEPS = 10_000  # of the slider, for each unit of δ
_LARGEST_M = 100
_PANEL_TIPS = {
    "a": "Just inside the lower end: two thin rings",
    "b": "The same points, turned before they are projected",
    "c": "Just inside the upper end: the rings nearly touch, but share no edge",
    "d": "Just past the upper end: one component",
}


class _Intervals(QWidget):
    """Under the slider, a band for each interval of δ in which the graph splits."""

    def __init__(self, slider: QSlider, session: Session) -> None:
        super().__init__()
        self.slider, self.session = slider, session
        self.m = 0
        self.setFixedHeight(2 * self.fontMetrics().height() + 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, height = self.session.theme, self.fontMetrics().height()
        handle = self.slider.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self.slider)
        per_unit = (self.width() - handle) / LARGEST_DELTA
        sharp, paper = (disconnected_range(self.m), paper_range(self.m)) if self.m else (None, None)
        bands = (
            ("Splits exactly for", sharp, theme.components[1]),
            ("The paper’s interval:", paper, theme.ink),
        )
        with QPainter(self) as painter:
            if sharp is None:
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignHCenter, "For m ≤ 4 no δ splits the graph."
                )
            for row, (name, interval, colour) in enumerate(bands):
                if interval is not None:
                    low, high = interval
                    band = QRectF(
                        handle / 2 + low * per_unit, row * (height + 1), (high - low) * per_unit, height
                    )
                    painter.fillRect(band, colour_of(theme.faded(colour, 0.2 if row else 0.34)))
                    text = f"{name} {low:.5f} < δ < {high:.5f}"
                    painter.drawText(band.adjusted(-400, 0, 400, 0), Qt.AlignmentFlag.AlignCenter, text)


class RingsBar(QWidget):
    def __init__(self, parent: QWidget, session: Session, actions: list[QAction]) -> None:
        super().__init__(parent)
        self.session = session
        self.m = with_tip(QSpinBox(prefix="m = ", minimum=1, maximum=_LARGEST_M), "Each ring has 2m steps")
        self.d = with_tip(QSpinBox(prefix="d = ", minimum=4, maximum=MAX_DIMENSION), "The dimension")
        self.delta = QDoubleSpinBox(prefix="δ = ", decimals=6, maximum=MAX_DELTA, singleStep=0.005)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, round(LARGEST_DELTA * _STEPS))
        self.slider.setSingleStep(10)
        self.slider.setPageStep(250)
        self.slider.setAccessibleName("δ")
        for control in (self.delta, self.slider):
            control.setToolTip("How far the points stand off their great circles")
        self._intervals = _Intervals(self.slider, session)
        self._state = styled(ElidedLabel(self), "caption")
        for box in (self.m, self.d, self.delta):
            box.setKeyboardTracking(False)
            box.valueChanged.connect(lambda: self._build(self.delta.value()))
        self.slider.valueChanged.connect(lambda steps: self._build(steps / _STEPS))
        self.slider.sliderReleased.connect(session.finish_preview)

        grid = QGridLayout(self)
        grid.setContentsMargins(8, 6, 8, 2)
        grid.setVerticalSpacing(2)
        grid.addWidget(self.delta, 0, 0, 1, 2)
        grid.addWidget(self.m, 1, 0)
        grid.addWidget(self.d, 1, 1)
        grid.addWidget(self.slider, 0, 2)
        grid.addWidget(self._intervals, 1, 2)
        grid.addLayout(self._buttons(actions), 2, 0, 1, 3)
        grid.setColumnStretch(2, 1)
        session.scene_changed.connect(self._follow_scene)

    def _buttons(self, actions: list[QAction]) -> QHBoxLayout:
        row = QHBoxLayout()
        row.setSpacing(2)
        row.addWidget(styled(QLabel("Figure 7:"), "caption"))
        self.poses = {letter: tool_button(f"({letter})", tip) for letter, tip in _PANEL_TIPS.items()}
        self.poses["linked"] = tool_button(
            "Linked rings", "The stereographic projection, in which the rings are seen to link"
        )
        for name, button in self.poses.items():
            button.clicked.connect(partial(self._pose, name))
            row.addWidget(button)
        row.addWidget(self._state, 1)
        for action in actions:
            button = QToolButton()
            button.setDefaultAction(action)
            row.addWidget(button)
        return row

    def _pose(self, name: str) -> None:
        scene = self.session.scene
        self.session.commit(
            linked_rings(scene) if name == "linked" else figure7_panel(name, scene), "Change the rings"
        )

    def _build(self, delta: float) -> None:
        try:
            scene = with_rings(self.session.scene, Construction(self.m.value(), delta, self.d.value()))
        except ValueError as error:
            self.session.told.emit(str(error))
            self._follow_scene()
            return
        (self.session.preview if self.slider.isSliderDown() else self.session.commit)(
            scene, "Change the rings"
        )

    def _follow_scene(self) -> None:
        scene = self.session.scene
        built = scene.construction
        self.setVisible(built is not None)
        if built is None:
            return
        with (
            QSignalBlocker(self.m),
            QSignalBlocker(self.d),
            QSignalBlocker(self.delta),
            QSignalBlocker(self.slider),
        ):
            for box, value in (
                (self.m, built.m),
                (self.d, built.d),
                (self.slider, round(built.delta * _STEPS)),
            ):
                if box.value() != value:
                    box.setValue(value)
            if self.delta.value() != round(built.delta, self.delta.decimals()):
                self.delta.setValue(built.delta)
        self._state.setText(
            "" if as_built(scene) else "Points have been moved. These controls put them back."
        )
        if built.m != self._intervals.m:
            self._intervals.m = built.m
            self._intervals.update()
