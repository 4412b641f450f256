"""Keeping unsaved work on disk, so that it outlives a crash or a kill."""

import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from ..scene.document import Scene
from ..scene.history import same_work
from ..scene.scene_file import SCENE_SUFFIX, load_scene, save_scene
from .session import Session
from .worker import Worker, explanation

_DELAY_MS = 150


def recovery_folder() -> Path:
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(data) / "conescope" / "recovery"


def lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # a lock lasts as long as its process, however old it is
    return lock


def abandoned_copies(suffix: str) -> list[Path]:
    """The copies left by windows that died, newest first."""
    found = []
    for copy in recovery_folder().glob(f"[!.]*{suffix}"):
        lock = lock_for(copy)
        if lock.tryLock(0):
            with suppress(FileNotFoundError):
                found.append((copy.stat().st_mtime, copy))
            lock.unlock()
    return [copy for _, copy in sorted(found, reverse=True)]


class Recovery(QObject):
    """Each window keeps one copy, beside a lock that shows whether the window is still alive."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self._copy = recovery_folder() / f"{uuid.uuid4().hex}{SCENE_SUFFIX}"
        self._lock = lock_for(self._copy)
        self._worker = Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._keep)
        self._kept: Scene | None = None
        session.scene_changed.connect(self._schedule)

    def abandoned(self) -> list[Path]:
        return abandoned_copies(SCENE_SUFFIX)

    def adopt(self, copy: Path) -> Scene:
        """The scene in an abandoned copy, which becomes this window's own."""
        try:
            scene = load_scene(copy)
        except ValueError:
            with suppress(OSError):
                copy.rename(copy.with_suffix(".unreadable"))
            raise
        self._worker.wait(None)
        self._lock.tryLock(0)
        with suppress(OSError):
            copy.replace(self._copy)
        return scene

    def close(self) -> None:
        self._timer.stop()
        self._worker.wait(None)
        self._worker.close()
        self._discard()
        self._lock.unlock()

    def _discard(self) -> None:
        with suppress(OSError):
            self._copy.unlink()

    def _schedule(self) -> None:
        if not self._timer.isActive() and not self.session.previewing:
            self._timer.start()

    def _keep(self) -> None:
        scene = self.session.history.scene if self.session.modified else None
        if scene and self._kept and same_work(scene, self._kept):
            return
        self._kept = scene
        self._worker.submit(
            lambda _: self._write(scene) if scene else self._discard(),
            lambda _: None,
            lambda error: self.session.told.emit(
                f"Unsaved work is not being kept for recovery. {explanation(error)}"
            ),
        )

    def _write(self, scene: Scene) -> None:
        with suppress(OSError):  # saving will fail too, and say why
            self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock.tryLock(0)
        save_scene(scene, self._copy)
