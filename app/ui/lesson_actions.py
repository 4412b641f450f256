"""The Lessons menu. The lessons' own code is loaded only when one is opened."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu

from ..scene.lessons.lesson import COURSE, LESSON_SUFFIX, Lesson, Step, unstaged
from .recovery import abandoned_copies, read_copy
from .widgets import complain, with_tip
from .worker import Worker, explanation

if TYPE_CHECKING:
    from .lesson_window import LessonWindow
    from .window import Window


class LessonActions(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.window = window
        self._reader = Worker(self)
        self.menu = with_tip(
            QMenu("Less&ons", window), "A guided class on the theorems, in a window of its own"
        )
        for number, (name, title) in enumerate(COURSE.items(), start=1):
            self.menu.addAction(f"&{number}. {title}", partial(self.open, name))
        self.menu.addSeparator()
        self.menu.addAction("&Open a lesson…", self._choose)
        self.menu.addAction("&New lesson from this view", self._begin)
        self._recover = self.menu.addAction("&Recover an unsaved lesson", self._reopen)
        self.menu.aboutToShow.connect(lambda: self._recover.setVisible(bool(abandoned_copies(LESSON_SUFFIX))))

    def open(self, source: str | os.PathLike[str]) -> None:
        """A lesson of the course, by its name, or a lesson file."""
        from ..export.lesson_text import load_lesson
        from ..scene.lessons.lesson_file import course_lesson

        if isinstance(source, str) and source in COURSE:
            self._give(course_lesson(source), source)
            return
        path = Path(source).absolute()
        self._reader.cancel()
        self._reader.submit(
            lambda _: load_lesson(path),
            lambda lesson: self._give(lesson, path),
            lambda error: complain(self.window, explanation(error)),
        )
        self.window.session.told.emit(f"Reading {path.name}…")

    def _give(self, lesson: Lesson, origin: Path | str) -> None:
        from .lesson_window import LessonWindow, open_lesson

        self.window.session.told.emit("")
        if isinstance(self.window, LessonWindow) and self.window.replaceable:
            self.window.start(lesson, origin)
        else:
            open_lesson(lesson, origin)

    def _choose(self) -> None:
        kinds = f"Lessons (*{LESSON_SUFFIX});;All files (*)"
        if name := QFileDialog.getOpenFileName(self.window, "Open a lesson", "", kinds)[0]:
            self.open(Path(name))

    def _begin(self) -> None:
        _edited(Lesson("My lesson", (Step("Step 1", "", unstaged(self.window.session.scene)),)))

    def _reopen(self) -> None:
        for copy in abandoned_copies(LESSON_SUFFIX)[:1]:
            try:
                lesson = read_copy(copy, _unchecked)
            except ValueError as error:
                complain(self.window, str(error))
            else:
                _edited(lesson).files.adopt(copy)


def _unchecked(copy: Path) -> Lesson:
    """The lesson as it was left, with its text perhaps half typed."""
    from ..scene.lessons.lesson_file import decode_lesson
    from ..scene.scene_file import opened

    with opened(copy):
        return decode_lesson(copy.read_text(encoding="utf-8"))


def _edited(lesson: Lesson) -> "LessonWindow":
    from .lesson_window import open_lesson

    window = open_lesson(lesson, None)
    window.edit.trigger()
    return window
