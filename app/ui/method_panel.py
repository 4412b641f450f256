"""The form that is solved, its λ, and how the graph is divided into clusters."""

import html
import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLabel,
    QPushButton,
    QSlider,
    QSpinBox,
    QWidget,
)

from ...geometry.counting import counted
from ...solver.form import Form
from ..picture.guides import number_text
from ..scene.document import UNLABELLED, Scene
from ..scene.history import same_points
from ..scene.method import with_chosen_form, with_form
from ..scene.style import Colouring, Grouping
from ..scene.wording import GROUP_NOUNS
from .session import Session
from .widgets import MagnitudeBox, TextPanel, with_tip
from .worker import Worker, explanation

if TYPE_CHECKING:
    from ...solver.clustering.pipeline import Clustering

_Kind = Literal["noise", "outliers"]
_KINDS: dict[str, _Kind | None] = {"Exact": None, "With noise": "noise", "With outliers": "outliers"}
_STEPS = 50  # of the slider, for each factor of 10
_DECADES = 2  # either side of the λ that the slider was centred on
_MOST_CLASSES = 12
_UNBREAKABLE = re.compile(r"(?<=[=+Σ]) | (?=[=+])")  # the spaces within a formula


class MethodPanel(QWidget):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.session, self.worker = session, Worker(self)
        self._middle = 1.0
        self.automatic = with_tip(
            QPushButton("Cluster automatically"),
            "Choose the form and λ from the points, and colour by cluster",
        )
        self.automatic.clicked.connect(lambda: self._work_out(with_chosen_form, "Choose form"))
        self.kind = with_tip(QComboBox(), "Whether a residual e may remain, and how it is measured")
        self.kind.addItems(list(_KINDS))
        self.kind.activated.connect(self._choose_form)
        self.affine = with_tip(QCheckBox("Affine"), "The coefficients must sum to 1")
        self.affine.clicked.connect(self._choose_form)
        self.weight = MagnitudeBox(1.0, 1e290)
        self.weight.setKeyboardTracking(False)
        self.weight.valueChanged.connect(self._weigh)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(-_DECADES * _STEPS, _DECADES * _STEPS)
        self.slider.valueChanged.connect(lambda steps: self._weigh(self._weight_at(steps)))
        self.slider.sliderReleased.connect(session.finish_preview)
        for control in (self.weight, self.slider):
            control.setAccessibleName("λ")
            control.setToolTip(
                "What a residual costs. A larger λ leaves less of it, and takes more neighbours"
            )
        self.colouring = QComboBox()
        self.colouring.activated.connect(lambda: self._group(Colouring(self.colouring.currentData())))
        self.count = with_tip(QSpinBox(), "How many clusters to make")
        self.count.setSpecialValueText("Estimate")
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(self._count)
        self.objective, self.report = TextPanel(self), TextPanel(self)
        self._lay_out()
        session.scene_changed.connect(self._follow_scene)
        session.frame_changed.connect(self._follow_frame)

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.setVerticalSpacing(5)
        grid.addWidget(self.automatic, 0, 0, 1, 3)
        rows: dict[int, tuple[str, QWidget, QWidget | None]] = {
            1: ("Form", self.kind, self.affine),
            2: ("λ", self.slider, self.weight),
            4: ("Colour by", self.colouring, None),
            5: ("Clusters", self.count, None),
        }
        for row, (name, first, second) in rows.items():
            grid.addWidget(QLabel(name), row, 0)
            grid.addWidget(first, row, 1, 1, 1 if second else 2)
            if second:
                grid.addWidget(second, row, 2)
        for row, text in ((3, self.objective), (6, self.report)):
            text.setMargin(0)
            grid.addWidget(text, row, 0, 1, 3)
        self.weight.setFixedWidth(self.fontMetrics().horizontalAdvance("0.000000000"))
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(7, 1)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_scene()
        self._follow_frame()

    def _work_out(self, edit: Callable[[Scene], Scene], name: str) -> None:
        """Make an edit that must look at every point, unless they have changed by the time it is ready."""
        start = self.session.scene

        def finished(edited: Scene) -> None:
            if same_points(start, self.session.scene):
                self._middle = edited.form.weight or self._middle
                scene = replace(with_form(self.session.scene, edited.form), grouping=edited.grouping)
                self.session.commit(scene, name)
            self._follow_scene()

        def failed(error: Exception) -> None:
            self.session.told.emit(explanation(error))
            self._follow_scene()

        self.worker.submit(lambda _: edit(start), finished, failed)
        self.worker.wait(0.1)

    def _choose_form(self) -> None:
        kind, affine = _KINDS[self.kind.currentText()], self.affine.isChecked()

        def edit(scene: Scene) -> Scene:
            from ...solver.clustering.choice import default_lambda  # slow to load

            weights = {kind: default_lambda(scene.points, kind, affine)} if kind else {}
            return replace(scene, form=Form(**weights, affine=affine))

        self._work_out(edit, "Change form")

    def _weight_at(self, steps: int) -> float:
        return float(f"{self._middle * 10 ** (steps / _STEPS):.3g}")

    def _weigh(self, weight: float) -> None:
        form = self.session.scene.form
        form = replace(form, outliers=weight) if form.noise is None else replace(form, noise=weight)
        change = self.session.preview if self.slider.isSliderDown() else self.session.commit
        change(with_form(self.session.scene, form), "Change λ")

    def _group(self, colouring: Colouring) -> None:
        grouping = Grouping(colouring, self.count.value() or None)
        self.session.commit(replace(self.session.scene, grouping=grouping), "Change clusters")

    def _count(self) -> None:
        scene = self.session.scene
        self._group(scene.grouping.colouring if scene.wants_clusters else Colouring.CLUSTERS)

    def _follow_scene(self) -> None:
        if not self.isVisible():
            return
        scene = self.session.scene
        form = scene.form
        self.setEnabled(bool(len(scene.points)))
        self.kind.setCurrentIndex(0 if form.weight is None else 1 + (form.noise is None))
        self.affine.setChecked(form.affine)
        self.objective.setText(f"For each point, {_UNBREAKABLE.sub('&nbsp;', html.escape(form.objective))}.")
        for control in (self.weight, self.slider):
            control.setEnabled(form.weight is not None)
        with QSignalBlocker(self.weight), QSignalBlocker(self.slider), QSignalBlocker(self.count):
            if form.weight is not None:
                if abs(math.log10(form.weight) - math.log10(self._middle)) > _DECADES + 0.01:
                    self._middle = form.weight
                self.slider.setValue(round(_STEPS * math.log10(form.weight / self._middle)))
                if self.weight.value() != form.weight:
                    self.weight.setValue(form.weight)
            wanted = min(scene.grouping.count or 0, 10**6)
            self.count.setMaximum(max(len(scene.points), wanted))
            if self.count.value() != wanted:
                self.count.setValue(wanted)
        offered = [each for each in Colouring if each is not Colouring.CLASSES or scene.truth is not None]
        if self.colouring.count() != len(offered):
            self.colouring.clear()
            for each in offered:
                self.colouring.addItem(GROUP_NOUNS[each].capitalize(), str(each))
        self.colouring.setCurrentIndex(max(0, self.colouring.findData(str(scene.grouping.colouring))))

    def _follow_frame(self) -> None:
        if not self.isVisible():
            return
        scene, study = self.session.frame.scene, self.session.frame.study
        if study is None or not scene.wants_clusters:
            self.report.setText("" if study is None else "Colour by cluster to see how they are found.")
        elif isinstance(found := study.clustering(scene), ValueError):
            self.report.setText(html.escape(str(found)))
        else:
            self.report.setText(_report(found, scene))


def _report(found: "Clustering", scene: Scene) -> str:
    headline = counted(found.n_clusters, "cluster")
    steps = " ".join(html.escape(step) for step in found.steps if scene.form.objective not in step)
    if found.error_percent is None or found.class_connectivity is None or scene.truth is None:
        return f"<b>{headline}.</b> {steps}"
    labels, members = np.unique(scene.truth, return_index=True)
    classes = [
        f"Class {html.escape(scene.class_of(row))}: "
        + ("one point" if np.isnan(value) else number_text(value, 2))
        + ", so it is <b>split</b>" * bool(value == 0)
        for row, value in zip(
            members[labels != UNLABELLED][:_MOST_CLASSES], found.class_connectivity, strict=False
        )
    ]
    rest = found.class_connectivity[_MOST_CLASSES:]
    classes += [f"{len(rest):,} more, {np.sum(rest == 0):,} of them split"] * bool(len(rest))
    return (
        f"<b>{headline}, with {found.error_percent:.2f}% of the points wrong.</b> "
        f"{found.foreign_mass:.1%} of the L1 mass lies on other classes."
        f"<p>Connectivity λ₂ of each class, 0 if it is in pieces:<br>{'<br>'.join(classes)}</p><p>{steps}</p>"
    )
