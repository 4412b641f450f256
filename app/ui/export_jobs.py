"""What the figure and animation dialogs share: asking for a file, and writing it with progress and cancel."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QFileDialog, QProgressDialog, QWidget

from ...geometry.progress import Progress
from .widgets import complain
from .worker import Worker, explanation

_Result = TypeVar("_Result")
_STEPS = 1000


def choice_box(entries: Mapping[str, object]) -> QComboBox:
    box = QComboBox()
    for text, value in entries.items():
        box.addItem(text, value)
    return box


def chosen_path(
    parent: QWidget, suggestion: Path, formats: Mapping[str, str], title: str = "Export"
) -> Path | None:
    """A name that ends in one of the formats' suffixes; the suggestion's, if none is typed."""
    kind = f"{formats[suggestion.suffix]} (*{suggestion.suffix})"
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), kind)
    if not name:
        return None
    path = Path(name)
    if not path.suffix[1:].isalnum() or path.suffix[1].isdigit():
        path = path.with_name(path.name + suggestion.suffix)
        if path.exists():
            complain(parent, f"{path.name} already exists. To replace it, give its whole name.")
            return None
    return path


class ExportProgress(QProgressDialog):
    """Runs one job at a time off the window's thread, and shows itself if that takes long."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__("Drawing…", "Cancel", 0, _STEPS, parent, minimumDuration=300)
        self.setWindowTitle("Export")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAutoReset(False)
        self.reset()
        self.worker = Worker(self)
        self._owner = parent
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)
        self.canceled.connect(self._stop)

    def run(self, job: Callable[[Progress], _Result], finished: Callable[[_Result], None]) -> None:
        def succeeded(result: _Result) -> None:
            self._stop()
            finished(result)

        def failed(error: Exception) -> None:
            self._stop()
            complain(self._owner, explanation(error))

        if not self.worker.busy:
            self.reset()
            self.worker.submit(job, succeeded, failed)
            self._timer.start()
            self.setValue(0)

    def _follow(self) -> None:
        self.setValue(int(_STEPS * (self.worker.fraction or 0.0)))

    def _stop(self) -> None:
        self._timer.stop()
        self.worker.cancel()
        self.reset()
