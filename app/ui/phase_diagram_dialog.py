"""The components over m and δ, as a chart to click."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import (
    QSpinBox,
    QWidget,
)

from ...geometry.arrays import Floats
from ...geometry.counterexample import disconnected_range, paper_range
from ...geometry.progress import Progress
from ...solver import experiments
from ...solver.experiments import PhaseDiagram
from ..scene.document import Construction
from ..scene.rings import rings_scene, with_rings
from .documents import Documents
from .experiment_dialog import ExperimentDialog, swatch


class PhaseDiagramDialog(ExperimentDialog[PhaseDiagram]):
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
            swatch(theme.faded(tint, 0.6), name) for tint, name in zip(theme.components, names, strict=False)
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
