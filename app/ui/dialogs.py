"""Asking for random points, and for a perturbation."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from ..scene import edits
from ..scene.document import LARGEST_COORDINATE, Scene
from ..scene.sources import Cloud, random_scene
from .session import Session
from .widgets import FormDialog, MagnitudeBox, with_tip

_MOST_RANDOM_POINTS = 100_000
_MOST_RANDOM_DIMENSIONS = 50


def seed_box(seed: int) -> QSpinBox:
    return with_tip(QSpinBox(maximum=2**31 - 1, value=seed), "The same seed always gives the same result")


class RandomDialog(FormDialog):
    def __init__(self, parent: QWidget, dimension: int, use: Callable[[Scene], None]) -> None:
        self.count = QSpinBox(minimum=1, maximum=_MOST_RANDOM_POINTS, value=30)
        self.dimension = QSpinBox(minimum=2, maximum=_MOST_RANDOM_DIMENSIONS, value=dimension)
        self.cloud = QComboBox()
        self.cloud.addItems(list(Cloud))
        self.seed = seed_box(1)
        fields = {
            "&Points": self.count,
            "&Dimension": self.dimension,
            "&Kind": self.cloud,
            "&Seed": self.seed,
        }
        super().__init__(parent, "Random points", fields)
        self.accepted.connect(
            lambda: use(
                random_scene(
                    self.count.value(),
                    self.dimension.value(),
                    Cloud(self.cloud.currentText()),
                    self.seed.value(),
                )
            )
        )


class PerturbDialog(FormDialog):
    """Shows the perturbation while its size and seed are chosen."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        session.finish_preview()
        self._session, self._scene = session, session.scene
        self.magnitude = MagnitudeBox(
            float(f"{0.02 * self._scene.typical_length():.1g}"), LARGEST_COORDINATE / 100
        )
        self.magnitude.setToolTip("The standard deviation of the Gaussian noise on each coordinate")
        self.seed = seed_box(1)
        self.which = QComboBox()
        self.which.addItems(["all points", "the selected points"][: 1 + bool(self._scene.selection)])
        # One selected point is usually only being looked at; several were selected to be worked on.
        self.which.setCurrentIndex(int(len(self._scene.selected_rows()) > 1))
        super().__init__(
            parent, "Perturb", {"Si&ze σ": self.magnitude, "&Seed": self.seed, "&Move": self.which}
        )
        for changed in (self.magnitude.valueChanged, self.seed.valueChanged, self.which.currentIndexChanged):
            changed.connect(self._preview)
        self.accepted.connect(session.finish_preview)
        self.rejected.connect(session.cancel_preview)
        self._preview()

    def _preview(self) -> None:
        scene = self._scene
        rows = scene.selected_rows() if self.which.currentIndex() else np.arange(len(scene.points))
        self._session.preview(
            edits.perturbed(scene, rows, self.magnitude.value(), self.seed.value()), "Perturb"
        )
