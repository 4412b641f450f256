"""Saving the lesson in a window, and keeping unsaved changes to it safe."""

import re
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from ..export.lesson_text import check_typesetting
from ..scene.lessons.lesson import LESSON_SUFFIX, Lesson, StepError
from ..scene.lessons.lesson_file import check_lesson, save_lesson
from .export_jobs import ExportProgress, chosen_path
from .lesson_player import Player
from .recovery import lock_for, recovery_folder
from .widgets import complain, message_box
from .worker import Worker, explanation

Origin = Path | str | None  # a lesson's file, its name in the course, or nothing while it is new
Button = QMessageBox.StandardButton

_DELAY_MS = 300


def asked(parent: QWidget, question: str) -> int:
    """Save, Discard or Cancel."""
    box = message_box(parent, question, QMessageBox.Icon.Question)
    box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
    box.setDefaultButton(Button.Save)
    answer = box.exec()
    box.deleteLater()
    return answer


class LessonFiles(QObject):
    saved = Signal()
    faulty = Signal(int)  # the place of a step that keeps the lesson from being saved

    def __init__(self, window: QWidget, player: Player) -> None:
        super().__init__(window)
        self.window, self.player = window, player
        self.origin: Origin = None
        self._on_disk: Lesson | None = None
        self._copy = recovery_folder() / f"{uuid.uuid4().hex}{LESSON_SUFFIX}"
        self._lock = lock_for(self._copy)
        self._worker = Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._keep)
        self._progress: ExportProgress | None = None
        player.changed.connect(self._schedule)
        self.saved.connect(self._schedule)

    @property
    def modified(self) -> bool:
        return self.player.lesson is not self._on_disk

    def mark_saved(self, lesson: Lesson, origin: Origin) -> None:
        self._on_disk, self.origin = lesson, origin
        self.saved.emit()

    def adopt(self, copy: Path) -> None:
        """Make the copy that another window left this one's own."""
        self._on_disk = None
        self._lock.tryLock(0)
        with suppress(OSError):
            copy.replace(self._copy)
        self.saved.emit()

    def may_discard(self) -> bool:
        if not self.modified:
            return True
        answer = asked(self.window, f"Save the changes to the lesson “{self.player.lesson.title}”?")
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def save(self) -> bool:
        return self.save_to(self.origin) if isinstance(self.origin, Path) else self.save_as()

    def save_as(self) -> bool:
        path = chosen_path(self.window, self._suggestion(LESSON_SUFFIX), {LESSON_SUFFIX: "Lessons"})
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        lesson = self.player.lesson
        if path.suffix.lower() != LESSON_SUFFIX:
            complain(self.window, f"Cannot write {path}: a lesson’s name must end in {LESSON_SUFFIX}.")
            return False
        if not self._sound("saved"):
            return False
        try:
            save_lesson(lesson, path)
        except ValueError as error:
            complain(self.window, str(error))
            return False
        self.mark_saved(lesson, path)
        self.player.session.told.emit(f"Saved {path}")
        return True

    def write_handout(self) -> None:
        from ..export.handout import save_handout

        lesson, told = self.player.lesson, self.player.session.told
        if self._sound("printed") and (
            path := chosen_path(self.window, self._suggestion(".pdf"), {".pdf": "PDF"})
        ):
            self._progress = self._progress or ExportProgress(self.window)
            self._progress.run(
                lambda progress: save_handout(lesson, path, progress), lambda _: told.emit(f"Wrote {path}.")
            )

    def _sound(self, purpose: str) -> bool:
        try:
            check_lesson(self.player.lesson, check_typesetting)
        except ValueError as error:
            if isinstance(error, StepError):
                self.faulty.emit(error.place)
            complain(self.window, f"The lesson cannot be {purpose} yet: {error}.")
            return False
        return True

    def _suggestion(self, suffix: str) -> Path:
        title = re.sub(r"\W+", "-", self.player.lesson.title.lower()).strip("-")[:40]
        return Path(self.origin or title or "lesson").with_suffix(suffix)

    def close(self) -> None:
        self._timer.stop()
        self._worker.wait(None)
        self._write(None)
        self._lock.unlock()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep(self) -> None:
        lesson, told = self.player.lesson if self.modified else None, self.player.session.told
        self._worker.submit(
            lambda _: self._write(lesson),
            lambda _: None,
            lambda error: told.emit(f"The lesson is not being kept for recovery. {explanation(error)}"),
        )

    def _write(self, lesson: Lesson | None) -> None:
        with suppress(OSError):  # saving will fail too, and say why
            if lesson is None:
                self._copy.unlink()
            else:
                self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if lesson is not None:
            self._lock.tryLock(0)
            save_lesson(lesson, self._copy)
