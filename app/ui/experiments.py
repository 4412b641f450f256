"""The phase diagram and the robustness experiment, as charts to click."""

import html
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from ...geometry.arrays import Floats, Indices
from ...geometry.counterexample import disconnected_range, paper_range
from ...geometry.progress import Progress
from ...solver import experiments
from ...solver.experiments import PhaseDiagram, Robustness
from ..export.settings import FORMATS, suffix_of
from ..scene.atomic import write_atomically
from ..scene.document import Construction, Scene
from ..scene.rings import rings_scene, with_rings
from .appearance import colour_of
from .dialogs import seed_box
from .documents import Documents
from .export_jobs import ExportProgress, chosen_path
from .gestures import ARROWS
from .widgets import MagnitudeBox, rich_label, with_tip
from .worker import Worker, explanation

_Result = TypeVar("_Result")


class _Experiment(QDialog, Generic[_Result]):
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


class PhaseDiagramDialog(_Experiment[PhaseDiagram]):
    def __init__(self, parent: QWidget, documents: Documents) -> None:
        super().__init__(parent, documents, "Phase diagram")
        built = self.session.scene.construction
        self.d = QSpinBox(prefix="d = ", minimum=4, maximum=7, value=built.d if built else 4)
        self.d.valueChanged.connect(self.measure)
        self.controls.insertWidget(0, self.d)
        self.chart.setLabels(bottom="δ", left="m")
        self._marker = pg.ScatterPlotItem(size=11, brush=None)
        self.session.scene_changed.connect(self._mark_scene)

    def job(self) -> Callable[[Progress], PhaseDiagram]:
        d = self.d.value()
        return lambda progress: experiments.phase_diagram(d=d, progress=progress)

    def draw(self, result: PhaseDiagram) -> None:
        theme = self.session.theme
        tints = theme.faded(theme.components[:3], 0.42)[np.minimum(result.components, 3) - 1]
        step = result.deltas[1] - result.deltas[0]
        area = QRectF(
            result.deltas[0] - step / 2, result.ms[0] - 0.5, step * len(result.deltas), len(result.ms)
        )
        self.chart.addItem(pg.ImageItem(tints, levels=(0, 1), axisOrder="row-major", rect=area))
        for interval_of, pen in (
            (disconnected_range, self.pen(theme.ink)),
            (paper_range, self.pen(theme.ink, 1, True)),
        ):
            known = [(m, interval) for m in result.ms.tolist() if (interval := interval_of(m))]
            for end in (0, 1):
                heights = [m + side for m, _ in known for side in (-0.5, 0.5)]
                self.chart.plot(np.repeat([interval[end] for _, interval in known], 2), heights, pen=pen)
        self.chart.getAxis("left").setTicks([[(m, str(m)) for m in result.ms.tolist()]])
        self.chart.setRange(area, padding=0)
        self.chart.addItem(self._marker)
        self._mark_scene()
        names = ("one component", "two", "more")[: min(3, int(result.components.max()))]
        key = ", ".join(
            _swatch(theme.faded(tint, 0.6), name) for tint, name in zip(theme.components, names, strict=False)
        )
        self.caption.setText(
            f"Measured by the solver in {result.d}D: {key}. The solid line is the sharp interval, "
            "and the dashed line the paper’s. "
            "Open a cell with a click, or the arrow keys and Enter."
        )

    def printed(self, result: PhaseDiagram, suffix: str) -> bytes:
        from ..export.charts import phase_chart

        return phase_chart([result], suffix)

    def _mark_scene(self) -> None:
        built = self.session.scene.construction
        if self.isVisible() and self.measured:
            shown = [(built.delta, built.m)] if built and built.d == self.measured.d else []
            self._marker.setData(pos=shown, pen=self.pen(self.session.theme.ink, 2))

    def cells(self, result: PhaseDiagram) -> tuple[Floats, Floats]:
        return result.deltas, result.ms.astype(np.float64)

    def open_cell(self, result: PhaseDiagram, column: int, row: int) -> None:
        construction = Construction(int(result.ms[row]), float(result.deltas[column]), result.d)
        if self.session.scene.construction:
            self.session.commit(with_rings(self.session.scene, construction), "Change the rings")
        else:
            self.documents.start(rings_scene(construction))


class RobustnessDialog(_Experiment[Robustness]):
    def __init__(self, parent: QWidget, documents: Documents) -> None:
        super().__init__(parent, documents, "Robustness")
        self.subject = QComboBox()
        self.subject.addItems(["This scene", "Random unit vectors"])
        self.count = QSpinBox(prefix="n = ", minimum=2, maximum=10_000, value=12)
        self.dimension = QSpinBox(prefix="d = ", minimum=2, maximum=50, value=4)
        self.trials = QSpinBox(suffix=" trials", minimum=1, maximum=1000, value=experiments.DEFAULT_TRIALS)
        self.seed = seed_box(experiments.DEFAULT_SEED)
        self.seed.setPrefix("seed ")
        self.largest = with_tip(MagnitudeBox(max(experiments.DEFAULT_JITTERS), 1e190), "The largest jitter")
        settings = QHBoxLayout()
        for widget in (
            self.subject,
            self.count,
            self.dimension,
            self.trials,
            self.seed,
            QLabel("σ up to"),
            self.largest,
        ):
            settings.addWidget(widget)
        self.largest.setMaximumWidth(100)
        self.column.insertLayout(2, settings)
        self.subject.currentIndexChanged.connect(self._follow_subject)
        self.subject.setCurrentIndex(int(not len(self.session.scene.points)))
        self._follow_subject()
        self.chart.setLabels(bottom="jitter σ", left="share of trials that are disconnected")
        self._origin: Scene | None = None
        self._asked_of: Scene | None = None
        self._opened_trial = np.empty(0)

    def outdated(self) -> bool:
        """What was measured of "this scene" says nothing of the next one."""
        points = self.session.scene.points
        if self.subject.currentIndex() or self._origin is None or not len(points):
            return super().outdated()
        return not any(np.array_equal(points, each) for each in (self._origin.points, self._opened_trial))

    def _follow_subject(self) -> None:
        for box in (self.count, self.dimension):
            box.setEnabled(bool(self.subject.currentIndex()))

    def job(self) -> Callable[[Progress], Robustness]:
        jitters = (
            np.array(experiments.DEFAULT_JITTERS) * self.largest.value() / max(experiments.DEFAULT_JITTERS)
        )
        settings = jitters.tolist(), self.trials.value(), self.seed.value()
        count, dimension, scene = self.count.value(), self.dimension.value(), self.session.scene
        self._asked_of = None if self.subject.currentIndex() else scene
        if self._asked_of is None:
            return lambda progress: experiments.random_robustness(
                count, dimension, *settings, progress=progress
            )
        return lambda progress: experiments.robustness(scene.points, *settings, progress=progress)

    def _finished(self, result: Robustness) -> None:
        self._origin = self._asked_of
        super()._finished(result)

    def cells(self, result: Robustness) -> tuple[Floats, Floats]:
        trials = result.components.shape[1]
        return np.log10(result.jitters), (np.arange(trials, dtype=np.float64) + 0.5) / trials

    def _stacked(self, result: Robustness) -> Indices:
        """The trials of each column from the bottom up, the disconnected ones first."""
        return np.argsort(result.components == 1, axis=1, kind="stable")

    def draw(self, result: Robustness) -> None:
        theme, (places, heights), order = self.session.theme, self.cells(result), self._stacked(result)
        split = np.take_along_axis(result.components, order, axis=1) > 1
        x, y = np.meshgrid(places, heights, indexing="ij")
        for chosen, colour in ((~split, theme.faded(theme.components[0], 0.5)), (split, theme.components[1])):
            self.chart.addItem(
                pg.ScatterPlotItem(x[chosen], y[chosen], size=7, pen=None, brush=colour_of(colour))
            )
        self.chart.plot(places, result.disconnected_share, pen=self.pen(theme.ink, 2))
        ticks = [(place, f"{jitter:.2g}") for place, jitter in zip(places, result.jitters, strict=True)]
        self.chart.getAxis("bottom").setTicks([[ticks[index] for index in (0, 1, 2, 4, 8, 10, 11)]])
        self.chart.setRange(xRange=(places[0], places[-1]), yRange=(0, 1), padding=0.03)
        count, dimension = result.trial_points(0, 0).shape
        what = (
            f"“{html.escape(self._origin.title or 'Untitled')}”"
            if self._origin
            else f"{count:,} random unit vectors in {dimension}D"
        )
        self.caption.setText(
            f"Gaussian jitter on each coordinate of {what}. Each dot is a trial: "
            f"{_swatch(theme.components[1], 'disconnected')} or "
            f"{_swatch(theme.components[0], 'connected')}. "
            "Open one with a click, or the arrow keys and Enter."
        )

    def printed(self, result: Robustness, suffix: str) -> bytes:
        from ..export.charts import robustness_chart

        count, dimension = result.trial_points(0, 0).shape
        return robustness_chart({f"$n = {count}$, $d = {dimension}$": result}, suffix)

    def open_cell(self, result: Robustness, column: int, row: int) -> None:
        trial = int(self._stacked(result)[column, row])
        points = self._opened_trial = result.trial_points(column, trial)
        title = f"Trial {trial + 1} at σ = {result.jitters[column]:.2g}, seed {result.seed}"
        self.documents.start(
            replace(self._origin, points=points, title=title, description=title)
            if self._origin
            else Scene.of(points, title)
        )


def _swatch(colour: Floats, name: str) -> str:
    return f'<span style="color: {colour_of(colour).name()}">■</span>&nbsp;{name}'
