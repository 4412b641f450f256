"""The share of jittered trials that stay disconnected, as a chart to click."""

import html
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QSpinBox,
    QWidget,
)

from ...geometry.arrays import Floats, Indices
from ...geometry.progress import Progress
from ...solver import experiments
from ...solver.experiments import Robustness
from ..scene.document import Scene
from .appearance import colour_of
from .dialogs import seed_box
from .documents import Documents
from .experiment_dialog import ExperimentDialog, swatch
from .widgets import MagnitudeBox, with_tip


class RobustnessDialog(ExperimentDialog[Robustness]):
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
            f"{swatch(theme.components[1], 'disconnected')} or "
            f"{swatch(theme.components[0], 'connected')}. "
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
