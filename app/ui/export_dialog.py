"""The export dialog. It stays open beside the window, and its preview follows every change there."""

import shlex
from collections.abc import Callable
from dataclasses import fields
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSignalBlocker, QSizeF, Qt, QTimer
from PySide6.QtGui import QBrush, QColor, QHideEvent, QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from ...geometry.progress import Progress
from ..export.depth import Hidden
from ..export.figure import Figure, figure_of, for_caption, save_figure, with_views
from ..export.settings import COLUMNS, DEFAULT_DPI, DPI_LIMITS, FORMATS, POINTS_PER, Settings, pixel_size
from ..picture.theme import FIGURE_THEMES
from ..scene.document import MOST_PANELS, Scene
from ..scene.embedded import FIGURE_SUFFIXES
from ..scene.scene_file import SCENE_SUFFIX
from ..scene.viewpoint import View
from .export_jobs import choice_box
from .panel_list import PanelList
from .view_panel import VIEW_NAMES
from .widgets import styled, with_tip
from .worker import Worker, explanation

if TYPE_CHECKING:
    from .figure_actions import FigureActions

_OPEN_VIEWS, _PANELS = "open views", "panels"
_REBUILDING = (
    "Once the scene is saved, this command makes the same figure. For points that have changed, "
    "put “points.csv --like” before the scene’s name."
)
_PAUSE_MS = 60
_PREVIEW_MARGIN = 14


class _Preview(QWidget):
    """The page on a grey desk, chequered where it is transparent."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.image = QImage()
        self.setMinimumSize(420, 360)
        self.setAccessibleName("Preview")

    @property
    def room(self) -> QSizeF:
        return QSizeF(self.size()) - QSizeF(2 * _PREVIEW_MARGIN, 2 * _PREVIEW_MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        sheet = QRectF()
        sheet.setSize(QSizeF(self.image.size()).scaled(self.room, Qt.AspectRatioMode.KeepAspectRatio))
        sheet.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(128, 132, 138))
            if not self.image.isNull():
                chequer = QImage(
                    bytes([255, 225, 0, 0, 225, 255, 0, 0]), 2, 2, QImage.Format.Format_Grayscale8
                )
                painter.fillRect(sheet.toRect(), QBrush(chequer.scaled(16, 16)))
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(sheet.toRect(), self.image)


class ExportDialog(QDialog):
    def __init__(self, figures: "FigureActions") -> None:
        super().__init__(figures.window)
        self.figures, self.session = figures, figures.session
        self.setWindowTitle("Export figure")
        self.worker = Worker(self)
        self.preview = _Preview(self)
        self.report = styled(QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText), "caption")
        self.report.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.command = QLineEdit(readOnly=True)
        self.command.setAccessibleName("Command")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.copy = buttons.addButton("Cop&y", QDialogButtonBox.ButtonRole.ActionRole)
        self.export = buttons.addButton("E&xport…", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(lambda: self._with_wanted(figures.copy_figure))
        self.export.clicked.connect(lambda: self._with_wanted(self._export))
        buttons.rejected.connect(self.reject)

        left, right, row = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        left.addWidget(self.preview, 1)
        left.addWidget(self.report)
        left.addWidget(styled(QLabel(_REBUILDING, wordWrap=True), "caption"))
        left.addWidget(self.command)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(lambda: self._with_wanted(self._draw_preview))
        right.addLayout(self._form())
        right.addStretch(1)
        right.addWidget(buttons)
        row.addLayout(left, 1)
        row.addLayout(right)
        self.export.setDefault(True)
        self.session.scene_changed.connect(self._follow_scene)
        self.session.camera_changed.connect(self._outdate)
        self.resize(1000, 620)

    def _form(self) -> QFormLayout:
        self.subject = QComboBox()
        self.panels = PanelList(self, self.session, self.figures.as_panel)
        self.panels.edited.connect(lambda: self._choose(_PANELS))
        self.columns = QSpinBox(maximum=MOST_PANELS)
        self.columns.setSpecialValueText("automatic")
        self.format = choice_box({f"{name} ({suffix})": suffix for suffix, name in FORMATS.items()})
        self.figure_width = choice_box(dict.fromkeys(["", *COLUMNS, "120mm", "3.25in", "2000px"]))
        self.figure_width.setEditable(True)
        self.figure_width.setToolTip(", ".join(f"{name} is {size}" for name, size in COLUMNS.items()))
        if typed := self.figure_width.lineEdit():
            typed.setPlaceholderText("automatic")
        self.figure_height = QLineEdit(placeholderText="automatic")
        self.dpi = QSpinBox(minimum=int(DPI_LIMITS[0]), maximum=int(DPI_LIMITS[1]), singleStep=50)
        self.dpi.setValue(int(DEFAULT_DPI))
        self.theme = choice_box({name: name for name in FIGURE_THEMES})
        self.theme.setToolTip("The print theme stays readable in greyscale")
        self.hidden = choice_box({"as on the screen": None, **{str(style): style for style in Hidden}})
        self.transparent = QCheckBox("T&ransparent background")
        self.notes = with_tip(
            QCheckBox("Print the &notes beneath"), "What a reader must know of the pictures"
        )
        self.notes.setChecked(True)
        self.embed = with_tip(
            QCheckBox("&Embed the scene (publishes the points)"), "The file then opens as the live scene"
        )
        form = QFormLayout()
        for name, widget in {
            "&Draw": self.subject,
            "Panels": self.panels,
            "Col&umns": self.columns,
            "&Format": self.format,
            "&Width": self.figure_width,
            "&Height": self.figure_height,
            "d&pi": self.dpi,
            "&Theme": self.theme,
            "Hidden &lines": self.hidden,
        }.items():
            form.addRow(name, widget)
        for switch in (self.transparent, self.notes, self.embed):
            form.addRow("", switch)
            switch.toggled.connect(self._outdate)
        for box in (self.subject, self.format, self.figure_width, self.theme, self.hidden):
            box.currentTextChanged.connect(self._outdate)
        for changed in (self.columns.valueChanged, self.dpi.valueChanged, self.figure_height.textChanged):
            changed.connect(self._outdate)
        return form

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.embed.setChecked(False)  # publishing the points is chosen afresh each time
            self._show(QImage(), "Drawing the preview…", True)
            self._follow_scene()
            self._choose(_PANELS if self.session.scene.panels else self.figures.window.active_panel().view)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._timer.stop()
            self.worker.cancel()  # a preview may have many points to solve first

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._outdate()

    def _choose(self, subject: str) -> None:
        self.subject.setCurrentIndex(max(0, self.subject.findData(str(subject))))

    def _follow_scene(self) -> None:
        scene = self.session.scene
        entries = {f"The {VIEW_NAMES[view].lower()} view": str(view) for view in scene.possible_views}
        entries["The open views"] = _OPEN_VIEWS
        if scene.panels:
            entries["The panels below"] = _PANELS
        if list(entries) != [self.subject.itemText(row) for row in range(self.subject.count())]:
            chosen = self.subject.currentData()
            with QSignalBlocker(self.subject):
                self.subject.clear()
                for text, subject in entries.items():
                    self.subject.addItem(text, subject)
                self._choose(chosen)
        self._outdate()

    def _views(self) -> tuple[View, ...]:
        subject = self.subject.currentData()
        return (
            ()
            if subject == _PANELS
            else self.session.scene.views
            if subject == _OPEN_VIEWS
            else (View(subject),)
        )

    def _wanted(self) -> tuple[Scene, Settings]:
        scene, views, hidden = self.session.scene, self._views(), self.hidden.currentData()
        return with_views(scene, views), Settings(
            width=self.figure_width.currentText().strip() or None,
            height=self.figure_height.text().strip() or None,
            dpi=self.dpi.value(),
            theme=self.theme.currentData(),
            transparent=self.transparent.isChecked(),
            hidden=Hidden(hidden) if hidden else None,
            columns=self.columns.value() or None,
            notes=self.notes.isChecked(),
            embed_scene=self.embed.isChecked() and self.embed.isEnabled(),
            aspect=self.figures.aspect(views),
        )

    def _outdate(self) -> None:
        self.embed.setEnabled(self.format.currentData() in FIGURE_SUFFIXES)
        if self.isVisible():
            self._timer.start()

    def _with_wanted(self, use: Callable[[Scene, Settings], None]) -> None:
        try:
            wanted = self._wanted()
        except ValueError as error:
            self.worker.cancel()
            self._refuse(error)
        else:
            use(*wanted)

    def _draw_preview(self, scene: Scene, settings: Settings) -> None:
        room, studies = self.preview.room * self.devicePixelRatioF(), self.figures.studies()
        in_pixels = self.format.currentData() == ".png"
        source = (self.session.path or self.figures.window.documents.suggestion(SCENE_SUFFIX)).name
        self.command.setText(_command(source, f"figure{self.format.currentData()}", self._views(), settings))
        self.command.setCursorPosition(0)

        def job(progress: Progress) -> tuple[QImage, str]:
            from ..export.writers import image

            figure = figure_of(scene, settings, studies, progress)
            page = figure.page
            report = _description(figure, in_pixels)
            dpi = 72 * min(room.width() / page.width, room.height() / page.height)
            return image(page, dpi, progress).toqimage().copy(), report

        self.worker.submit(job, lambda result: self._show(*result, True), self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._show(QImage(), explanation(error), False)

    def _show(self, image: QImage, report: str, possible: bool) -> None:
        self.preview.image = image
        self.preview.update()
        self.report.setText(report)
        for button in (self.copy, self.export):
            button.setEnabled(possible)

    def _export(self, scene: Scene, settings: Settings) -> None:
        studies = self.figures.studies()
        self.figures.export(
            self,
            self.format.currentData(),
            FORMATS,
            lambda path, progress: save_figure(scene, path, settings, studies, progress).notes,
        )


def _command(source: str, output: str, views: tuple[View, ...], settings: Settings) -> str:
    words = ["conescope", "render", source, "-o", output, *["--view", ",".join(views)] * bool(views)]
    for setting in fields(settings):
        flag, value = setting.name.replace("_", "-"), getattr(settings, setting.name)
        if isinstance(value, bool):
            words += [f"--{flag}" if value else f"--no-{flag}"] * (value != setting.default)
        elif value != setting.default:
            words += [f"--{flag}", str(value)]
    return shlex.join(words)


def _description(figure: Figure, in_pixels: bool) -> str:
    page = figure.page
    size = f"{page.width / POINTS_PER['mm']:.1f} × {page.height / POINTS_PER['mm']:.1f} mm"
    if in_pixels:
        size += ", {:,} × {:,} pixels".format(*pixel_size(page.width, page.height, figure.settings.dpi))
    return f"{size}\n{for_caption(figure.notes)}".strip()
