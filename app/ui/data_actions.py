"""Bringing data into the window, and taking the graph out of it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QLabel, QMenu

from ...geometry.counting import counted
from ...geometry.progress import Progress
from ..export.data import DATA_FORMATS, points_text, write_data
from ..scene import edits
from ..scene.history import same_problem
from ..scene.opening import Opening
from ..scene.points_file import Contents
from ..scene.tables.labels import as_labels
from ..scene.tables.reading import Dataset
from .export_jobs import chosen_path
from .widgets import complain
from .worker import Worker, explanation

if TYPE_CHECKING:
    from .window import Window

_OUR_POINTS = "application/x-conescope-points"
_EXPORTS = {
    "&Points as CSV…": (".csv", "points"),
    "&Edges as CSV…": (".csv", "edges"),
    "&Coefficients as CSV…": (".csv", "coefficients"),
    "&Labels as CSV…": (".csv", "labels"),
    "Everything for &NumPy (NPZ)…": (".npz", None),
    "Everything for &MATLAB (MAT)…": (".mat", None),
    "The graph as &GraphML…": (".graphml", None),
}


class DataActions(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.window, self.session, self.documents = window, window.session, window.documents
        self._writer = Worker(self)
        self._folder: Path | None = None
        make, key = window.commands.make, QKeySequence.StandardKey
        self.reread = make("Read the points another &way…", self.documents.read_again, "Ctrl+Shift+O")
        self.copy = make("Cop&y points", self._copy, key.Copy, tip="Copy the selected points, as a table")
        self.paste = make("Past&e points", self._paste, key.Paste, tip="Paste a table of points, or a file")
        self.exports = QMenu("Export &data", window)
        for text, (suffix, table) in _EXPORTS.items():
            self.exports.addAction(text, partial(self._export, suffix, table))
        self.file_entries = (None, self.reread, self.exports)
        self.edit_entries = (self.copy, self.paste, None)
        self.session.scene_changed.connect(self._follow_scene)

    def _follow_scene(self) -> None:
        self.reread.setEnabled(self.documents.opening is not None)
        self.exports.setEnabled(bool(len(self.session.scene.points)))

    @staticmethod
    def accepts(offer: QMimeData) -> bool:
        return any(url.isLocalFile() for url in offer.urls()) or (offer.hasText() and not offer.hasUrls())

    def take(self, offer: QMimeData) -> None:
        """Open a file, or read a table, that was dropped or pasted."""
        if files := [Path(url.toLocalFile()) for url in offer.urls() if url.isLocalFile()]:
            self.documents.open(files[0])
        elif text := offer.text():
            use = partial(self._use_pasted, offer.hasFormat(_OUR_POINTS))
            self.documents.read(lambda: Contents.of_text(text), "the pasted text", use)
        else:
            self.session.told.emit("There is nothing to paste. Copy a table of points first.")

    def _paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData())

    def _use_pasted(self, ours: bool, opening: Opening) -> None:
        scene, data = self.session.scene, opening.data
        fits = data is not None and data.points.shape[1] == scene.dimension
        if data and fits and ours:
            self._add(data)
        elif len(scene.points) and (fits or not (opening.settled or opening.hopeless)):
            self.documents.ask(opening, self._add)
        else:
            self.documents.use(opening)

    def _add(self, data: Dataset) -> None:
        old = self.session.scene
        try:
            new, scene = data.scene(), edits.added(old, data.points)
        except ValueError as error:
            complain(self.window, f"The points cannot be added: {error}.")
            return
        if new.names:
            scene = replace(scene, names=(old.names or ("",) * len(old.points)) + new.names)
        if new.truth is not None:
            labels = as_labels([each.class_of(row) for each in (old, new) for row in range(len(each.points))])
            scene = replace(scene, truth=labels[0], classes=labels[1]) if labels else scene
        self.session.commit(scene, "Paste")
        self.session.told.emit(f"Added {data}")

    def _copy(self) -> None:
        scene, focus = self.session.scene, self.window.focusWidget()
        if isinstance(focus, QLabel) and focus.hasSelectedText():
            QGuiApplication.clipboard().setText(focus.selectedText())
        elif len(rows := scene.selected_rows()):
            offer = QMimeData()
            offer.setText(points_text(edits.removed(scene, np.delete(np.arange(len(scene.points)), rows))))
            offer.setData(_OUR_POINTS, b"")
            QGuiApplication.clipboard().setMimeData(offer)
            self.session.told.emit(f"Copied {counted(len(rows), 'point')}.")
        else:
            self.session.told.emit("Select the points to copy. Ctrl+A selects them all.")

    def _export(self, suffix: str, table: str | None) -> None:
        self.session.finish_preview()
        scene, frame = self.session.scene, self.session.frame
        study = frame.study if table != "points" and same_problem(frame.scene, scene) else None
        if self._writer.busy:
            complain(self.window, "The last export is still being written.")
            return
        if study is None and table != "points":
            complain(self.window, "The points are not solved yet, so only they can be exported.")
            return
        beside = self.documents.suggestion(suffix)
        name = f"{beside.stem}-{table or 'graph'}{suffix}"
        path = chosen_path(self.window, (self._folder or beside.parent) / name, DATA_FORMATS)
        if path is None:
            return
        self._folder = path.parent

        def job(progress: Progress) -> None:
            wanted = scene.wants_clusters and table in (None, "labels")
            found = study.clustering(scene, progress) if study and wanted else None
            if isinstance(found, ValueError):
                raise found
            chosen = table if path.suffix.lower() == ".csv" else None
            write_data(
                path, scene, study.solution if study else None, found.labels if found else None, chosen
            )

        self.session.told.emit(f"Writing {path}…")
        self._writer.submit(
            job,
            lambda _: self.session.told.emit(f"Wrote {path}."),
            lambda error: complain(self.window, explanation(error)),
        )
