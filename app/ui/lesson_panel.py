"""Beside the views: the list of steps, the step's text, and the buttons that move through the lesson."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ..scene.lessons.lesson_file import check_step
from ..scene.lessons.text import Passage, Tone, read
from .lesson_player import Player
from .lesson_prose import Prose, Typeset, typeset_words
from .widgets import ElidedLabel, styled, with_tip
from .worker import Worker, explanation

_REPLACED = "Another scene has taken the place of this step’s. Reset restores the step."
_DRAG_INTERVAL_MS = 120
_READING_SIZES = range(15, 20)
_PRESENTING_SIZES = (20, 26)  # on a screen 720 pixels high


def button_row(actions: Sequence[QAction]) -> QWidget:
    """Buttons that share the width."""
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(4)
    for action in actions:
        button = styled(QToolButton(), "step")
        button.setDefaultAction(action)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        row.addWidget(button)
    holder.setStyleSheet("#step { border-color: #70808080; padding: 4px; }")
    return holder


class LessonPanel(QWidget):
    step_chosen = Signal(int)

    def __init__(
        self,
        parent: QWidget,
        player: Player,
        tools: Sequence[QAction],
        reveals: Sequence[QAction],
        moves: Sequence[QAction],
    ) -> None:
        super().__init__(parent)
        self.player = player
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._worker = Worker(self)
        self._lesson_title = styled(ElidedLabel(self), "heading")
        self.steps = with_tip(QComboBox(self, maxVisibleItems=20), "Go to any step (Ctrl+L)")
        self.steps.setAccessibleName("Steps")
        self.steps.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.steps.activated.connect(self.step_chosen)
        self.title = QLabel(self, wordWrap=True, indent=0, textFormat=Qt.TextFormat.PlainText)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.prose = Prose(self, player.session)
        self.prose.viewport().setBackgroundRole(QPalette.ColorRole.Base)
        self.tools, self.reveals, self.moves = map(button_row, (tools, reveals, moves))
        header = QHBoxLayout()
        header.addWidget(self._lesson_title, 1)
        header.addWidget(self.tools)
        self.tools.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 8, 14, 10)
        column.addLayout(header)
        for widget in (self.steps, self.title, self.prose, self.reveals, self.moves):
            column.addWidget(widget, widget is self.prose)
        self.magnify(None)
        player.changed.connect(self.follow_lesson)
        # New numbers take as long to typeset as a frame to draw, so a drag does not wait for each.
        self._pause = QTimer(self, singleShot=True, interval=_DRAG_INTERVAL_MS)
        self._pause.timeout.connect(self._read)
        player.situation_changed.connect(self._follow_points)

    def magnify(self, scale: float | None) -> None:
        """For a screen `scale` times 720 pixels high, seen from the back of a room; None is for a desk."""
        least, most = (round(size * (scale or 1)) for size in _PRESENTING_SIZES)
        self.prose.sizes = _READING_SIZES if scale is None else range(least, most + 1)
        self.title.setStyleSheet(
            f"font-size: {self.prose.sizes[-1] - 1}px; font-weight: bold; margin: 5px 0 2px;"
        )
        self.prose.lay_out()

    def follow_lesson(self) -> None:
        lesson = self.player.lesson
        self._lesson_title.setText(lesson.title)
        with QSignalBlocker(self.steps):
            self.steps.clear()
            count = len(lesson.steps)
            self.steps.addItems(
                [f"{at} of {count}:  {step.title}" for at, step in enumerate(lesson.steps, 1)]
            )
            self.steps.setCurrentIndex(self.player.place)
        self._worker.cancel()
        self._read()

    def _follow_points(self) -> None:
        if self.player.session.previewing:
            if not self._pause.isActive():
                self._pause.start()
        elif not self.player.gliding:
            self._read()

    def _read(self) -> None:
        step, now = self.player.step, self.player.situation

        def job(_: object) -> Typeset:
            if now.scene.stage is None:
                return typeset_words([Passage(Tone.WITHDRAWN, _REPLACED)])
            check_step(step)
            return typeset_words(read(step.text, now))

        def show(text: Typeset) -> None:
            if self.title.text() != step.title:
                self.title.setText(step.title)
                self.prose.verticalScrollBar().setValue(0)
            self.prose.show_text(text)

        def failed(error: Exception) -> None:
            cause = explanation(error).replace("$", r"\$")
            show(typeset_words([Passage(Tone.WITHDRAWN, f"The text cannot be shown: {cause}.")]))

        self._worker.submit(job, show, failed)
