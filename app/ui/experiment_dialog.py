"""What the experiments share: a chart to click, measured in the background."""

import html
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ...geometry.arrays import Floats
from ...geometry.progress import Progress
from ..export.settings import FORMATS, suffix_of
from ..scene.atomic import write_atomically
from .appearance import colour_of
from .documents import Documents
from .export_jobs import ExportProgress, chosen_path
from .gestures import ARROWS
from .widgets import rich_label, with_tip
from .worker import Worker, explanation

_Result = TypeVar("_Result")


class ExperimentDialog(QDialog, Generic[_Result]):
    """A chart over its controls. It measures when it is first shown, in the background."""

    def __init__(self, parent: QWidget, documents: Documents, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(720, 560)
        self.documents, self.session = documents, documents.session
        self.measured: _Result | None = None
        self.worker = Worker(self)
        self.chart = pg.PlotWidget()
        self.chart.setMenuEnabled(False)
        self.chart.setMouseEnabled(False, False)
        self.chart.hideButtons()
        self.chart.setAntialiasing(True)
        self.chart.scene().sigMouseClicked.connect(self._clicked)
        self.chart.installEventFilter(self)
        self._cursor, self._cell = pg.ScatterPlotItem(size=15, symbol="s", brush=None), np.zeros(2, np.intp)
        self.caption = rich_label()
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        policy = self.progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(policy)
        self.run = QPushButton("Measure")
        self.run.clicked.connect(lambda: self._stop() if self.worker.busy else self.measure())
        self.export = with_tip(QPushButton("E&xport…", autoDefault=False), "The chart as PDF, SVG or PNG")
        self.export.clicked.connect(self._export)
        self.export.setEnabled(False)
        self._writer = ExportProgress(self)
        self.controls = QHBoxLayout()
        self.controls.addWidget(self.progress, 1)
        self.controls.addWidget(self.run)
        self.controls.addWidget(self.export)
        self.column = QVBoxLayout(self)
        self.column.addWidget(self.chart, 1)
        self.column.addWidget(self.caption)
        self.column.addLayout(self.controls)
        self._poll = QTimer(self, interval=100)
        self._poll.timeout.connect(lambda: self.progress.setValue(round(1000 * (self.worker.fraction or 0))))
        self._theme = self.session.theme
        self.session.frame_changed.connect(self._follow_theme)

    def job(self) -> Callable[[Progress], _Result]:
        raise NotImplementedError

    def draw(self, result: _Result) -> None:
        raise NotImplementedError

    def cells(self, result: _Result) -> tuple[Floats, Floats]:
        """Where on the chart the columns and the rows of measurements are."""
        raise NotImplementedError

    def open_cell(self, result: _Result, column: int, row: int) -> None:
        raise NotImplementedError

    def printed(self, result: _Result, suffix: str) -> bytes:
        """The chart that `conescope sweep` would draw."""
        raise NotImplementedError

    def outdated(self) -> bool:
        return self.measured is None

    def pen(self, colour: Floats, width: float = 1.5, dashed: bool = False) -> Any:
        return pg.mkPen(
            colour_of(colour), width=width, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        )

    def measure(self) -> None:
        self.worker.cancel()
        self.worker.submit(self.job(), self._finished, self._failed)
        self.run.setText("Cancel")
        self.progress.show()
        self._poll.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()
        if self.outdated():
            self.measure()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _stop(self) -> None:
        self.worker.cancel()
        self._poll.stop()
        self.progress.reset()
        self.progress.hide()  # an empty bar looks like a box to type in
        self.run.setText("Measure")

    def _finished(self, result: _Result) -> None:
        self._stop()
        self.measured = result
        self.export.setEnabled(True)
        self._redraw()

    def _export(self) -> None:
        from ..export.charts import SUFFIXES

        suggestion = self.documents.suggestion(".pdf").with_stem(self.windowTitle().lower().replace(" ", "-"))
        result, path = self.measured, chosen_path(self, suggestion, FORMATS)
        if result is not None and path:
            self._writer.run(
                lambda _: write_atomically(path, self.printed(result, suffix_of(path, SUFFIXES))),
                lambda _: self.session.told.emit(f"Wrote {path}."),
            )

    def _failed(self, error: Exception) -> None:
        self._stop()
        self.caption.setText(html.escape(explanation(error)))

    def _follow_theme(self) -> None:
        if self._theme is not self.session.theme:
            self._redraw()

    def _redraw(self) -> None:
        theme = self._theme = self.session.theme
        self.chart.clear()
        self.chart.setBackground(colour_of(theme.background))
        for side in ("left", "bottom"):
            axis = self.chart.getAxis(side)
            axis.setPen(self.pen(theme.grey(0.6), 1))
            axis.setTextPen(self.pen(theme.ink))
            axis.enableAutoSIPrefix(False)
        if self.measured is not None:
            self.draw(self.measured)
            self._cursor.clear()
            self.chart.addItem(self._cursor)

    def _clicked(self, click: Any) -> None:
        plot = self.chart.getViewBox()
        if self.measured is not None and plot.sceneBoundingRect().contains(click.scenePos()):
            spot = plot.mapSceneToView(click.scenePos())
            places = zip(self.cells(self.measured), spot.toTuple(), strict=True)
            self._cell = np.array([np.abs(axis - place).argmin() for axis, place in places])
            self.open_cell(self.measured, *self._cell.tolist())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The arrow keys move a cursor over the cells, and Enter opens the one under it."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self.measured):
            return False
        key, (columns, rows) = Qt.Key(event.key()), self.cells(self.measured)
        if key not in (*ARROWS, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        right, down = ARROWS.get(key, (0, 0))
        self._cell = np.clip(self._cell + np.array([right, -down]), 0, (len(columns) - 1, len(rows) - 1))
        column, row = self._cell.tolist()
        self._cursor.setData(pos=[(columns[column], rows[row])], pen=self.pen(self.session.theme.ink))
        if key not in ARROWS:
            self.open_cell(self.measured, column, row)
        return True


def swatch(colour: Floats, name: str) -> str:
    return f'<span style="color: {colour_of(colour).name()}">■</span>&nbsp;{name}'
