"""Saving the lesson in a window, and keeping unsaved changes to it safe."""

import operator
import re
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from ..export.lesson_text import check_typesetting
from ..scene.lessons.lesson import LESSON_SUFFIX, Lesson, StepError
from ..scene.lessons.lesson_file import check_lesson, save_lesson
from .export_jobs import ExportProgress, chosen_path
from .lesson_player import Player
from .recovery import Recovery
from .widgets import ask_to_save, complain

Origin = Path | str | None  # a lesson's file, its name in the course, or nothing while it is new
Button = QMessageBox.StandardButton


class LessonFiles(QObject):
    saved = Signal()
    faulty = Signal(int)  # the place of a step that keeps the lesson from being saved

    def __init__(self, window: QWidget, player: Player) -> None:
        super().__init__(window)
        self.window, self.player = window, player
        self.origin: Origin = None
        self._on_disk: Lesson | None = None
        self._recovery = Recovery(self, LESSON_SUFFIX, self._unsaved, save_lesson, operator.is_)
        self._recovery.failed.connect(player.session.told)
        self._progress: ExportProgress | None = None
        player.changed.connect(self._recovery.schedule)
        self.saved.connect(self._recovery.schedule)

    @property
    def modified(self) -> bool:
        return self.player.lesson is not self._on_disk

    def mark_saved(self, lesson: Lesson, origin: Origin) -> None:
        self._on_disk, self.origin = lesson, origin
        self.saved.emit()

    def adopt(self, copy: Path) -> None:
        """Make the copy that another window left this one's own."""
        self._on_disk = None
        self._recovery.adopt(copy)
        self.saved.emit()

    def may_discard(self) -> bool:
        if not self.modified:
            return True
        answer = ask_to_save(self.window, f"Save the changes to the lesson “{self.player.lesson.title}”?")
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def save(self) -> bool:
        return self.save_to(self.origin) if isinstance(self.origin, Path) else self.save_as()

    def save_as(self) -> bool:
        path = chosen_path(
            self.window, self._suggestion(LESSON_SUFFIX), {LESSON_SUFFIX: "Lessons"}, "Save lesson"
        )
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
        self._recovery.close()

    def _unsaved(self) -> Lesson | None:
        return self.player.lesson if self.modified else None
