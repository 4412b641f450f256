"""Opening, saving and replacing the scene, never at the cost of unsaved work."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMessageBox

from ..scene.document import Scene
from ..scene.embedded import FIGURE_SUFFIXES
from ..scene.history import History, same_work
from ..scene.lessons.lesson import LESSON_SUFFIX
from ..scene.opening import Opening, try_reading
from ..scene.points_file import POINT_SUFFIXES, Contents
from ..scene.scene_file import SCENE_SUFFIX, load_scene, save_scene
from ..scene.sources import holds_points, is_scene_file, load_source
from ..scene.tables.reading import Dataset, Reading
from .import_dialog import ImportDialog
from .recovery import Recovery, abandoned_copies, read_copy
from .session import Session
from .widgets import ask_to_save, complain, finish_typing
from .worker import Worker, explanation

if TYPE_CHECKING:
    from .window import Window

_Result = TypeVar("_Result")
_Button = QMessageBox.StandardButton


class Documents(QObject):
    def __init__(self, window: "Window", session: Session) -> None:
        super().__init__(window)
        self.window, self.session = window, session
        self._recovery = Recovery(self, SCENE_SUFFIX, self._unsaved, save_scene, same_work)
        self._recovery.failed.connect(session.told)
        session.scene_changed.connect(self._keep_safe)
        self.reader = Worker(self)
        self._opened: tuple[Opening, History] | None = None

    @property
    def opening(self) -> Opening | None:
        """How the scene was read, if it came from a points file or was pasted."""
        return self._opened[0] if self._opened and self._opened[1] is self.session.history else None

    @property
    def name(self) -> str:
        return self.session.path.name if self.session.path else self.session.scene.title or "Untitled"

    @property
    def source(self) -> Path | None:
        """The scene's file, or the points file that it was read from."""
        return self.session.path or (self.opening.contents.path if self.opening else None)

    def suggestion(self, suffix: str) -> Path:
        """A name for something made of the scene: beside its file, or else after its title."""
        title = re.sub(r"\W+", "-", self.session.scene.title.lower()).strip("-")[:40] or "scene"
        return (self.source or Path(title)).with_suffix(suffix)

    def may_discard(self) -> bool:
        """Whether the scene may go: it has no unsaved work, or the user has saved it or let it go."""
        finish_typing(self.window)
        if not self.session.modified:
            return True
        answer = ask_to_save(self.window, f"Save the changes to “{self.name}”?")
        return answer == _Button.Discard or (answer == _Button.Save and self.save())

    def start(self, scene: Scene, path: Path | None = None) -> None:
        if self.may_discard():
            self.session.load(scene, path)

    def open(self, path: Path) -> None:
        if path.suffix.lower() == LESSON_SUFFIX:
            self.window.lessons.open(path)
        elif holds_points(path):
            self.read(lambda: Contents.of_file(path), path.name, self.use)
        else:
            kept = path if is_scene_file(path) else None
            self._fetch(lambda: load_source(path), path.name, lambda scene: self.start(scene, kept))

    def read(self, source: Callable[[], Contents], name: str, then: Callable[[Opening], None]) -> None:
        self._fetch(lambda: try_reading(source(), Reading()), name, then)

    def use(self, opening: Opening) -> None:
        """Open the points, or ask how they are to be read."""
        if opening.hopeless:
            complain(self.window, str(opening.problem))
        elif opening.settled:
            self._start_points(opening)
        else:
            self.ask(opening)

    def ask(self, opening: Opening, add: Callable[[Dataset], None] | None = None) -> None:
        ImportDialog(self.window, opening, self._start_points, add, self.session.scene.dimension).open()

    def read_again(self) -> None:
        if self.opening:
            self.ask(self.opening)

    def remember(self, opening: Opening) -> None:
        """Note that the scene now open is this one's."""
        self._opened = opening, self.session.history
        self.session.scene_changed.emit()
        self.session.told.emit("If that is not what was meant: File ▸ Read the points another way.")

    def _start_points(self, opening: Opening) -> None:
        def start(scene: Scene) -> None:
            if self.may_discard():
                self.session.load(scene)
                self.remember(opening)

        self._fetch(lambda: opening.scene, opening.name, start)

    def _fetch(self, job: Callable[[], _Result], name: str, then: Callable[[_Result], None]) -> None:
        def ended(action: Callable[[], None]) -> None:
            self.session.told.emit("")
            action()

        self.reader.cancel()
        self.reader.submit(
            lambda _: job(),
            lambda result: ended(lambda: then(result)),
            lambda error: ended(lambda: complain(self.window, explanation(error))),
        )
        self.session.told.emit(f"Reading {name}…")

    def choose_and_open(self) -> None:
        suffixes = SCENE_SUFFIX, *POINT_SUFFIXES, *FIGURE_SUFFIXES, LESSON_SUFFIX
        patterns = " ".join(f"*{suffix}" for suffix in suffixes)
        folder = str(self.source.parent) if self.source else ""
        name, _ = QFileDialog.getOpenFileName(
            self.window, "Open", folder, f"Scenes, points, figures and lessons ({patterns});;All files (*)"
        )
        if name:
            self.open(Path(name))

    def save(self) -> bool:
        return self.save_to(self.session.path) if self.session.path else self.save_as()

    def save_as(self) -> bool:
        suggestion = self.session.path or self.suggestion(SCENE_SUFFIX)
        name, _ = QFileDialog.getSaveFileName(
            self.window, "Save scene", str(suggestion), f"Scenes (*{SCENE_SUFFIX})"
        )
        if not name:
            return False
        path = Path(name)
        if not is_scene_file(path):
            path = path.with_name(path.name + SCENE_SUFFIX)
            if path.exists():
                complain(self.window, f"{path.name} already exists. To replace it, give its whole name.")
                return False
        return self.save_to(path)

    def save_to(self, path: Path) -> bool:
        finish_typing(self.window)
        self.session.finish_preview()
        try:
            save_scene(self.session.scene, path)
        except ValueError as error:
            complain(self.window, str(error))
            return False
        self.session.mark_saved(path)
        self.session.told.emit(f"Saved {path}")
        return True

    def recover(self) -> None:
        """Open the newest unsaved work that a window left behind."""
        copies = abandoned_copies(SCENE_SUFFIX)
        if not copies:
            self.session.told.emit("There is no unsaved work to recover.")
        elif self.may_discard():
            try:
                scene = read_copy(copies[0], load_scene)
            except ValueError as error:
                complain(self.window, str(error))
                return
            self._recovery.adopt(copies[0])
            self.session.load(scene, saved=False)
            more = " File ▸ Recover unsaved work has more." * (len(copies) > 1)
            self.session.told.emit(f"Recovered unsaved work from a window that did not close.{more}")

    def close(self) -> None:
        self.reader.close()
        self._recovery.close()

    def _unsaved(self) -> Scene | None:
        return self.session.history.scene if self.session.modified else None

    def _keep_safe(self) -> None:
        if not self.session.previewing:
            self._recovery.schedule()
