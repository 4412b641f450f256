"""Keeping unsaved work on disk, so that it outlives a crash or a kill."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Signal

from .worker import Worker, explanation

_DELAY_MS = 150
_Work = TypeVar("_Work")


def recovery_folder() -> Path:
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(data) / "conescope" / "recovery"


def _lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # a lock lasts as long as its process, however old it is
    return lock


def abandoned_copies(suffix: str) -> list[Path]:
    """The copies left by windows that died, newest first."""
    found = []
    for copy in recovery_folder().glob(f"[!.]*{suffix}"):
        lock = _lock_for(copy)
        if lock.tryLock(0):
            with suppress(FileNotFoundError):
                found.append((copy.stat().st_mtime, copy))
            lock.unlock()
    return [copy for _, copy in sorted(found, reverse=True)]


def read_copy(copy: Path, load: Callable[[Path], _Work]) -> _Work:
    """An unreadable copy is set aside, so that it hides no older one."""
    try:
        return load(copy)
    except ValueError:
        with suppress(OSError):
            copy.rename(copy.with_suffix(".unreadable"))
        raise


class Recovery(QObject, Generic[_Work]):
    """One copy of a window's work, beside a lock that shows whether the window is still alive."""

    failed = Signal(str)

    def __init__(
        self,
        parent: QObject,
        suffix: str,
        unsaved: Callable[[], _Work | None],
        save: Callable[[_Work, Path], None],
        same: Callable[[_Work, _Work], bool],
    ) -> None:
        super().__init__(parent)
        self._unsaved, self._save, self._same = unsaved, save, same
        self._copy = recovery_folder() / f"{uuid.uuid4().hex}{suffix}"
        self._lock = _lock_for(self._copy)
        self._worker = Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._keep)
        self._kept: _Work | None = None

    def schedule(self) -> None:
        """The work may have changed."""
        if not self._timer.isActive():
            self._timer.start()

    def adopt(self, copy: Path) -> None:
        """Make an abandoned copy this window's own."""
        self._worker.wait(None)
        self._lock.tryLock(0)
        with suppress(OSError):
            copy.replace(self._copy)

    def close(self) -> None:
        self._timer.stop()
        self._worker.wait(None)
        self._worker.close()
        self._discard()
        self._lock.unlock()

    def _discard(self) -> None:
        with suppress(OSError):
            self._copy.unlink()

    def _keep(self) -> None:
        work = self._unsaved()
        if work is not None and self._kept is not None and self._same(work, self._kept):
            return
        self._kept = work
        self._worker.submit(
            lambda _: self._discard() if work is None else self._write(work), lambda _: None, self._not_kept
        )

    def _not_kept(self, error: Exception) -> None:
        self._kept = None
        self.failed.emit(f"Unsaved work is not being kept for recovery. {explanation(error)}")

    def _write(self, work: _Work) -> None:
        with suppress(OSError):  # saving will fail too, and say why
            self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock.tryLock(0)
        self._save(work, self._copy)
