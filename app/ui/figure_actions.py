"""Getting pictures out of the window: figures, the clipboard, screenshots and animations.

The exporters are loaded only when they are first used, which keeps the window quick to open.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject, QStandardPaths, QTimer
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QWidget

from ...geometry.progress import Progress
from ..export.motions import DEFAULT_FPS, MOST_FRAMES
from ..scene.atomic import replacing
from ..scene.document import Panel, Scene
from ..scene.history import MOST_BYTES
from ..scene.study import Study
from ..scene.viewpoint import View
from .appearance import colour_of
from .export_jobs import ExportProgress, chosen_path
from .widgets import complain

if TYPE_CHECKING:
    from ..export.settings import Settings
    from .window import Window

_LONGEST_PAUSE = 10  # frames of a recording in which nothing moves


class FigureActions(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.window, self.session = window, window.session
        self.recording: list[Scene] = []
        self._earlier: list[Scene] = []
        self._exported: Path | None = None
        self._sampler = QTimer(self, interval=round(1000 / DEFAULT_FPS))
        self._sampler.timeout.connect(self._sample)
        make = window.commands.make
        self.figure = make("&Export figure…", self._open_export, "Ctrl+E", tip="PDF, SVG, TikZ or PNG")
        self.figure.setIconText("Export…")
        self.copy = make("&Copy view as a figure", self._copy_view, "Ctrl+Shift+C")
        self.screenshot = make("Screens&hot", self._take_screenshot, "F12")
        self.animation = make("Export a&nimation…", self._open_animation, "Ctrl+Shift+E")
        self.record = make("Record a dra&g", self._toggle_recording, "F9", checkable=True)
        self.entries = (self.figure, self.copy, self.screenshot, self.animation, self.record)

    def studies(self) -> list[Study]:
        return [study] if (study := self.session.frame.study) else []

    def aspect(self, views: Sequence[View]) -> float:
        """The shape of the view on the screen, so that a zoomed figure shows what the screen does."""
        from ..export.drawing import shows_all
        from ..export.settings import ASPECT_LIMITS

        pictures, camera = self.session.frame.pictures, self.session.scene.camera
        zoomed = [view for view in views if view in pictures and not shows_all(camera(view), pictures[view])]
        canvas = self.window.panels[zoomed[0]].canvas if zoomed else None
        if canvas is None or not canvas.isVisible():
            return 1.0
        return round(min(max(canvas.height() / canvas.width(), ASPECT_LIMITS[0]), ASPECT_LIMITS[1]), 3)

    def as_panel(self, view: View, caption: str, own_points: bool) -> Panel:
        """A panel is square, and must not cut off points that a wider view shows."""
        from ..export.drawing import takes_in

        panel = self.session.scene.as_panel(view, caption, own_points)
        picture, canvas = self.session.frame.pictures.get(view), self.window.panels[view].canvas
        if view is View.SPACE and picture and takes_in(canvas.lens(picture), picture.nodes):
            return replace(panel, camera=replace(panel.camera, radius=None))
        return panel

    def progress(self, parent: QWidget) -> ExportProgress:
        own = [child for child in parent.children() if isinstance(child, ExportProgress)]
        return own[0] if own else ExportProgress(parent)

    def export(
        self,
        parent: QWidget,
        suffix: str,
        formats: Mapping[str, str],
        write: Callable[[Path, Progress], Sequence[str]],
    ) -> bool:
        """Ask for a file and start to write it; False if none was chosen."""
        suggestion = self._exported or self.window.documents.suggestion(suffix)
        path = chosen_path(parent, suggestion.with_suffix(suffix), formats)
        if path is None:
            return False

        def finished(notes: Sequence[str]) -> None:
            self._exported = path
            self._tell(f"Wrote {path}.", notes)

        self.progress(parent).run(lambda progress: write(path, progress), finished)
        return True

    def copy_figure(self, scene: Scene, settings: "Settings") -> None:
        """As an image, and as SVG and PDF for the programs that paste those."""
        from ..export.figure import encoded, figure_of

        studies = self.studies()

        def job(progress: Progress) -> tuple[list[bytes], Sequence[str]]:
            figure = figure_of(scene, settings, studies, progress)
            return [encoded(figure, suffix, progress) for suffix in (".png", ".svg", ".pdf")], figure.notes

        def finished(result: tuple[list[bytes], Sequence[str]]) -> None:
            (png, svg, pdf), notes = result
            offer = QMimeData()
            offer.setImageData(QImage.fromData(png))
            for kind, content in (("image/png", png), ("image/svg+xml", svg), ("application/pdf", pdf)):
                offer.setData(kind, content)
            QGuiApplication.clipboard().setMimeData(offer)
            self._tell("Copied the figure.", notes)

        self.progress(self.window).run(job, finished)

    def _tell(self, news: str, notes: Sequence[str]) -> None:
        from ..export.figure import for_caption

        self.session.told.emit(f"{news} {for_caption(notes)}".strip())

    def _copy_view(self) -> None:
        from ..export.figure import with_views
        from ..export.settings import Settings

        views = [self.window.active_panel().view]
        settings = Settings(theme=self.session.theme.name, aspect=self.aspect(views))
        self.copy_figure(with_views(self.session.scene, views), settings)

    def _pause(self) -> None:
        """A preview waits for the scene to hold still, and a playing view would slow the export."""
        self.window.commands.tour.setChecked(False)
        self.window.motion.play.setChecked(False)

    def _open_export(self) -> None:
        from .export_dialog import ExportDialog

        self._pause()
        dialog = self.window.findChild(ExportDialog) or ExportDialog(self)
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()

    def _open_animation(self) -> None:
        from .animation_dialog import AnimationDialog, possible_motions

        if self.record.isChecked():
            self.record.trigger()
        elif possible_motions(self.session.scene, self.recording):
            self._pause()
            AnimationDialog(self, self.recording).open()
        else:
            complain(self.window, "These views cannot turn. Record a drag instead: F9 starts and stops it.")

    def _take_screenshot(self) -> None:
        """The open views, just as they are, side by side in a new file."""
        shots = [panel.canvas.grab().toImage() for panel in self.window.open_panels()]
        width, height = sum(shot.width() for shot in shots), max(shot.height() for shot in shots)
        sheet = QImage(width, height, QImage.Format.Format_RGB32)
        sheet.fill(colour_of(self.session.theme.background))
        with QPainter(sheet) as painter:
            left = 0
            for shot in shots:
                shot.setDevicePixelRatio(1.0)
                painter.drawImage(left, 0, shot)
                left += shot.width()
        pictures = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation))
        folder = pictures if pictures.is_dir() else Path.home()
        path = next(each for number in count(1) if not (each := folder / f"conescope-{number}.png").exists())
        try:
            with replacing(path) as scratch:
                if not sheet.save(str(scratch)):
                    raise OSError("the image could not be saved")
        except ValueError as error:
            complain(self.window, str(error))
        else:
            self.session.told.emit(f"Saved the screenshot as {path}")

    def _toggle_recording(self) -> None:
        self.record.setText("Stop recordin&g" if self.record.isChecked() else "Record a dra&g")
        if self.record.isChecked():
            self._earlier, self.recording = self.recording, []
            self._sampler.start()
            self.session.told.emit("Recording. Drag points or turn the view, then press F9.")
            return
        self._sampler.stop()
        if len(set(self.recording)) > 1:
            self.session.told.emit("")
            self._open_animation()
        else:
            self.recording = self._earlier
            self.session.told.emit("Nothing moved, so nothing was recorded.")

    def _sample(self) -> None:
        scene, recording = self.session.scene, self.recording
        full = len(recording) >= min(MOST_FRAMES, MOST_BYTES / max(1, scene.points.nbytes))
        if not self.window.isVisible():
            self._sampler.stop()
        elif full or (recording and scene.dimension != recording[0].dimension):
            self.record.trigger()
        elif len(scene.points) and recording[-_LONGEST_PAUSE:] != [scene] * _LONGEST_PAUSE:
            recording.append(scene)
