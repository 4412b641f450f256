"""Asking how an animation should move, and how large it should be."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QSpinBox

from ...geometry.counterexample import MAX_DELTA
from ...geometry.progress import Progress
from ..export.animation import ANIMATION_DPI, LONGEST_FRAME, PIXELS_A_VIEW, save_animation
from ..export.motions import (
    DEFAULT_DELTAS,
    DEFAULT_FPS,
    DEFAULT_SECONDS,
    FPS_LIMITS,
    MOST_FRAMES,
    Motion,
    hindrance,
    moving,
)
from ..export.settings import ANIMATION_FORMATS, Settings
from ..picture.theme import FIGURE_THEMES
from ..scene.document import Scene
from ..scene.viewpoint import View
from .export_jobs import choice_box
from .view_panel import VIEW_NAMES
from .widgets import FormDialog

if TYPE_CHECKING:
    from .figure_actions import FigureActions

_MOTIONS = {
    Motion.ORBIT: "An orbit",
    Motion.TOUR: "A 4D tour",
    Motion.DELTA: "A sweep of δ",
    Motion.PLAY: "The trajectories",
}


def possible_motions(scene: Scene, recording: Sequence[Scene]) -> dict[str, Motion]:
    recorded = {f"The recording ({len(recording) / DEFAULT_FPS:.1f} s)": Motion.DRAG} if recording else {}
    return recorded | {name: motion for motion, name in _MOTIONS.items() if not hindrance(motion, scene)}


class AnimationDialog(FormDialog):
    def __init__(self, figures: "FigureActions", recording: Sequence[Scene]) -> None:
        self.figures, self.scene, self.recording = figures, figures.session.scene, recording
        self.motion = choice_box(possible_motions(self.scene, recording))
        self.views = choice_box({})
        self._choices: list[tuple[View, ...]] = []
        self.seconds = QDoubleSpinBox(decimals=1, minimum=1, maximum=MOST_FRAMES / FPS_LIMITS[1], suffix=" s")
        self.seconds.setValue(DEFAULT_SECONDS)
        self.fps = QSpinBox(minimum=2, maximum=int(FPS_LIMITS[1]), value=int(DEFAULT_FPS))
        self.deltas = [QDoubleSpinBox(decimals=4, maximum=MAX_DELTA, singleStep=0.01) for _ in range(2)]
        for box, delta in zip(self.deltas, DEFAULT_DELTAS, strict=True):
            box.setValue(delta)
        self.pixels = QSpinBox(minimum=200, maximum=LONGEST_FRAME, singleStep=80, suffix=" px")
        self.theme = choice_box({name: name for name in FIGURE_THEMES})
        self.theme.setCurrentText(figures.session.theme.name)
        self.format = choice_box({name: suffix for suffix, name in ANIMATION_FORMATS.items()})
        fields = {
            "&Motion": self.motion,
            "&Views": self.views,
            "&Length": self.seconds,
            "Frames a &second": self.fps,
            "&From δ": self.deltas[0],
            "&To δ": self.deltas[1],
            "&Width": self.pixels,
            "T&heme": self.theme,
            "F&ormat": self.format,
        }
        super().__init__(figures.window, "Export animation", dict(fields))
        self.motion.currentIndexChanged.connect(self._follow_motion)
        self.views.currentIndexChanged.connect(
            lambda: self.pixels.setValue(
                PIXELS_A_VIEW * min(2, len(self._choices[self.views.currentIndex()]))
            )
        )
        self._follow_motion()

    def _follow_motion(self) -> None:
        motion = Motion(self.motion.currentData())
        recorded = motion is Motion.DRAG
        scene = self.recording[0] if recorded else self.scene
        self._choices = [
            views
            for views in dict.fromkeys([scene.views, *((view,) for view in scene.views)])
            if recorded or not hindrance(motion, replace(scene, views=views))
        ]
        self.views.clear()
        self.views.addItems([" and ".join(VIEW_NAMES[view] for view in views) for views in self._choices])
        form = self.layout()
        assert isinstance(form, QFormLayout)
        for box in self.deltas:
            form.setRowVisible(box, motion is Motion.DELTA)
        for timing in (self.seconds, self.fps):
            form.setRowVisible(timing, not recorded)
        self.adjustSize()

    def accept(self) -> None:
        motion, views = Motion(self.motion.currentData()), self._choices[self.views.currentIndex()]
        scene, recording = replace(self.scene, views=views), self.recording
        seconds, deltas = self.seconds.value(), [box.value() for box in self.deltas]
        fps = DEFAULT_FPS if motion is Motion.DRAG else self.fps.value()
        settings = Settings(
            width=f"{self.pixels.value()}px", dpi=ANIMATION_DPI, theme=self.theme.currentData()
        )
        study = self.figures.session.frame.study

        def write(path: Path, progress: Progress) -> tuple[str, ...]:
            if motion is Motion.DRAG:
                scenes = [replace(each, views=views) for each in recording]
            else:
                scenes = moving(scene, motion, seconds, fps, deltas)
            return save_animation(scenes, path, settings, fps, study, progress)

        if self.figures.export(self.figures.window, self.format.currentData(), ANIMATION_FORMATS, write):
            super().accept()
