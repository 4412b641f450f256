"""Going through a lesson: the step on show, and the glide from one step to the next."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEasingCurve, QEvent, QObject, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from ..picture.compose import compose
from ..picture.lens import fitted
from ..scene.document import Scene
from ..scene.lessons.lesson import Lesson, Step, in_focus
from ..scene.lessons.proofs import parts_to_reveal
from ..scene.lessons.situation import Situation
from ..scene.lessons.transition import between
from ..scene.study import studied

if TYPE_CHECKING:
    from .window import Window

_GLIDE_MS = 700
_FADE_SHARE = 0.35  # of the glide
_MOST_COORDINATES_GLIDED = 1500  # more would take too long to solve at every frame
_INTERRUPTIONS = (QEvent.Type.MouseButtonPress, QEvent.Type.Wheel, QEvent.Type.ShortcutOverride)


def _application() -> QCoreApplication:
    running = QCoreApplication.instance()
    assert running is not None
    return running


class _Veil(QWidget):
    """The last picture of the step before, fading."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._covered, self.picture, self.opacity = parent, QPixmap(), 0.0
        self.hide()

    def cover(self) -> None:
        self.picture = self._covered.grab()
        self.setGeometry(self._covered.rect())
        self.raise_()
        self.fade_to(1.0)

    def fade_to(self, opacity: float) -> None:
        self.opacity = opacity
        self.setVisible(opacity > 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(self.opacity)
            painter.drawPixmap(0, 0, self.picture)


class Player(QObject):
    changed = Signal()  # the lesson, or the place in it
    situation_changed = Signal()

    def __init__(self, window: "Window", lesson: Lesson) -> None:
        super().__init__(window)
        self.window, self.session = window, window.session
        self.lesson, self.place = lesson, 0
        self.holding = True  # whether a step's selection stays drawn, whatever the user selects
        self._start: Scene | None = None  # of the glide, while it lasts
        self._goal: Situation | None = None
        self._generation = 0
        self._veil = _Veil(window.centralWidget() or window)
        self._clock = QVariantAnimation(self, duration=_GLIDE_MS, startValue=0.0, endValue=1.0)
        self._clock.valueChanged.connect(self._advance)
        self._clock.finished.connect(self.arrive)
        self.session.frame_changed.connect(self.situation_changed)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.place]

    @property
    def gliding(self) -> bool:
        return self._start is not None

    @property
    def situation(self) -> Situation:
        """What the text is about: the points on show or, until they get there, those on their way."""
        frame, goal = self.session.frame, self._goal
        if goal and (self.gliding or self.session.scene is goal.scene):
            return goal
        return Situation(frame.scene, frame.study)

    def go(self, place: int, lesson: Lesson | None = None) -> None:
        """Show a step as it was written, whatever has been done to the scene."""
        self.arrive()
        self.window.commands.animation.stop()
        self.window.commands.tour.setChecked(False)
        self.lesson, self.place = lesson or self.lesson, place
        scene = replace(self.step.staged(self.holding), title=self.lesson.title)
        self._goal = self._destination(scene) if scene.points.size <= _MOST_COORDINATES_GLIDED else None
        scene = self._goal.scene if self._goal else scene
        if self._goal and self.window.isVisible():
            self._veil.cover()
            self._start = self.session.scene
            scene = between(self._start, scene, 0.0)
        self.session.load(scene)
        self._generation = self.session.generation
        if self.gliding:
            _application().installEventFilter(self)
            self._clock.start()
        self.changed.emit()

    def _destination(self, scene: Scene) -> Situation:
        """Solved, laid out and fitted, so that the glide knows where it ends."""
        try:
            frame = compose(scene, studied(scene), self.session.theme)
        except ValueError:  # the session will meet this too, and say why
            return Situation(scene, None)
        unfitted = {
            view: picture for view, picture in frame.pictures.items() if scene.camera(view).radius is None
        }
        cameras = {view: fitted(scene.camera(view), picture) for view, picture in unfitted.items()}
        return Situation(replace(frame.scene, cameras=scene.cameras | cameras), frame.study)

    def _advance(self, time: float) -> None:
        if self._start and self._goal and not self._overtaken():
            share = QEasingCurve(QEasingCurve.Type.InOutSine).valueForProgress(time)
            self.session.animate(between(self._start, self._goal.scene, share))
            self._veil.fade_to(1 - time / _FADE_SHARE)
        else:
            self.arrive()

    def _overtaken(self) -> bool:
        return self.session.generation != self._generation or self.session.previewing

    def arrive(self) -> None:
        """End the glide now."""
        if self._start is None or self._goal is None:
            return
        self._start = None
        self._clock.stop()
        self._veil.fade_to(0.0)
        _application().removeEventFilter(self)
        if not self._overtaken():
            self.session.look(self._goal.scene)
        self.situation_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Any input ends the glide first, so that nothing acts on points in mid-flight."""
        if event.type() in _INTERRUPTIONS:
            self.arrive()
        return False

    def revise(self, lesson: Lesson, place: int | None = None) -> None:
        """Take an edited lesson, leaving the scene as it is."""
        self.arrive()
        self.lesson, self.place = lesson, self.place if place is None else place
        self.changed.emit()

    def parts(self) -> tuple[int, int]:
        """How many parts of a walk or a growth are drawn, and how many there are to reveal."""
        total, stage = parts_to_reveal(self.situation), self.session.scene.stage
        return (min(total, stage.shown), total) if stage and stage.shown else (0, 0)

    def reveal(self, more: int) -> None:
        self.arrive()
        (shown, total), scene = self.parts(), self.session.scene
        if scene.stage and total:
            stage = replace(scene.stage, shown=max(1, min(total, shown + more)))
            self.session.look(replace(scene, stage=stage))

    def let_go(self) -> None:
        """Make what the step holds on show an ordinary selection, which the user can change."""
        self.arrive()
        scene = in_focus(self.session.scene)
        self.session.look(replace(scene, stage=scene.stage and replace(scene.stage, focus=(), hole=None)))
