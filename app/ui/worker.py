"""Slow work, off the window's thread."""

import threading
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from ...geometry.progress import Progress

_Result = TypeVar("_Result")


@dataclass(eq=False)
class _Task:
    on_result: Callable[[Any], None]
    on_error: Callable[[Exception], None]
    future: "futures.Future[Any]" = field(init=False)
    cancelled: threading.Event = field(default_factory=threading.Event)
    fraction: float | None = None

    def report(self, fraction: float) -> None:
        if self.cancelled.is_set():
            raise futures.CancelledError
        self.fraction = fraction


class Worker(QObject):
    """One thread, with one job running and at most one waiting: a newer job replaces the waiting one.

    Results and errors are handed over on the window's thread, in order.
    """

    _ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = futures.ThreadPoolExecutor(max_workers=1)
        self._tasks: list[_Task] = []
        self._closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    @property
    def fraction(self) -> float | None:
        """How much of the running job is done, if it says."""
        return self._tasks[0].fraction if self._tasks else None

    def submit(
        self,
        job: Callable[[Progress], _Result],
        on_result: Callable[[_Result], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        if self._closed:
            return
        self._tasks = [task for task in self._tasks if not task.future.cancel()]
        task = _Task(on_result, on_error)
        task.future = self._executor.submit(job, task.report)
        self._tasks.append(task)
        task.future.add_done_callback(self._announce)

    def wait(self, seconds: float | None) -> None:
        """Give the jobs this long, and hand over at once whatever has ended."""
        futures.wait([task.future for task in self._tasks], seconds)
        self._deliver()

    def cancel(self) -> None:
        """Nothing submitted so far will be handed over. The running job stops at its next report."""
        for task in self._tasks:
            task.cancelled.set()
            task.future.cancel()
        self._tasks = []

    def close(self) -> None:
        self._closed = True
        self.cancel()
        self._executor.shutdown(wait=False)

    def _announce(self, _: object) -> None:
        if not self._closed:
            self._ended.emit()

    def _deliver(self) -> None:
        while self._tasks and self._tasks[0].future.done():
            task = self._tasks.pop(0)
            error = task.future.exception()
            if error is None:
                task.on_result(task.future.result())
            elif isinstance(error, Exception):
                task.on_error(error)
            else:
                raise error


def explanation(error: Exception) -> str:
    """What to tell the user about a failed job. Any other error is a fault, and is raised."""
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, ValueError):
        return str(error)
    raise error
