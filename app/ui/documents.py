"""Opening, saving and replacing the scene, never at the cost of unsaved work."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ..scene.document import Scene
from ..scene.embedded import FIGURE_SUFFIXES
from ..scene.points_file import POINT_SUFFIXES
from ..scene.scene_file import SCENE_SUFFIX, save_scene
from ..scene.sources import is_scene_file, load_source
from .recovery import Recovery
from .session import Session
from .widgets import complain, message_box
from .worker import Worker, explanation

_Button = QMessageBox.StandardButton


class Documents(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.window, self.session = window, session
        self.recovery = Recovery(self, session)
        self.reader = Worker(self)

    @property
    def name(self) -> str:
        return self.session.path.name if self.session.path else self.session.scene.title or "Untitled"

    def may_discard(self) -> bool:
        """Whether the scene may go: it has no unsaved work, or the user has saved it or let it go."""
        if not self.session.modified:
            return True
        box = message_box(self.window, f"Save the changes to “{self.name}”?", QMessageBox.Icon.Question)
        box.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
        box.setDefaultButton(_Button.Save)
        answer = box.exec()
        box.deleteLater()
        return answer == _Button.Discard or (answer == _Button.Save and self.save())

    def start(self, scene: Scene, path: Path | None = None) -> None:
        if self.may_discard():
            self.session.load(scene, path)

    def open(self, path: Path) -> None:
        self.reader.cancel()
        self.reader.submit(
            lambda _: load_source(path),
            lambda scene: self.start(scene, path if is_scene_file(path) else None),
            lambda error: complain(self.window, explanation(error)),
        )
        self.reader.wait(0.2)
        if self.reader.busy:
            self.session.told.emit(f"Reading {path.name}…")

    def choose_and_open(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (SCENE_SUFFIX, *POINT_SUFFIXES, *FIGURE_SUFFIXES))
        folder = str(self.session.path.parent) if self.session.path else ""
        name, _ = QFileDialog.getOpenFileName(
            self.window, "Open", folder, f"Scenes, points and figures ({patterns});;All files (*)"
        )
        if name:
            self.open(Path(name))

    def save(self) -> bool:
        return self.save_to(self.session.path) if self.session.path else self.save_as()

    def save_as(self) -> bool:
        suggestion = self.session.path or Path(f"scene{SCENE_SUFFIX}")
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
        copies = self.recovery.abandoned()
        if not copies:
            self.session.told.emit("There is no unsaved work to recover.")
        elif self.may_discard():
            try:
                scene = self.recovery.adopt(copies[0])
            except ValueError as error:
                complain(self.window, str(error))
                return
            self.session.load(scene, saved=False)
            more = " File ▸ Recover unsaved work has more." * (len(copies) > 1)
            self.session.told.emit(f"Recovered unsaved work from a window that did not close.{more}")

    def close(self) -> None:
        self.reader.close()
        self.recovery.close()
