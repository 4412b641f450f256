"""Editing the panels of the scene's figure. Each change is a step of undo, and is saved with the scene."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from string import ascii_lowercase

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QMenu,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..scene.document import MOST_PANELS, Panel
from ..scene.style import LONGEST_LABEL
from ..scene.viewpoint import View
from .session import Session
from .view_panel import VIEW_NAMES
from .widgets import tool_button, with_tip


class PanelList(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, session: Session, take: Callable[[View, str, bool], Panel]) -> None:
        super().__init__(parent)
        self.session, self._take = session, take
        self.list = QListWidget()
        self.list.setAccessibleName("Panels")
        self.list.setMaximumHeight(5 * self.fontMetrics().height() + 12)
        self.caption = QLineEdit(placeholderText="Caption, with $maths$", maxLength=LONGEST_LABEL)
        self.frozen = with_tip(
            QCheckBox("&Keeps its own points"), "The panel stays as it is when the scene's points are moved"
        )
        self.add = tool_button("Add ▾", "Add a view, as it is in the window now")
        self.add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.add.setMenu(QMenu(self.add))
        self.retake = tool_button("Retake", "Give this panel the window's camera, layers and selection")
        self.earlier, self.later = tool_button("↑", "Move up"), tool_button("↓", "Move down")
        self.remove = tool_button("Remove", "Remove this panel")

        buttons = QHBoxLayout()
        buttons.setSpacing(2)
        for button in (self.add, self.retake, self.earlier, self.later, self.remove):
            buttons.addWidget(button)
        buttons.addStretch(1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addLayout(buttons)
        for widget in (self.list, self.caption, self.frozen):
            column.addWidget(widget)

        self.list.currentRowChanged.connect(self._follow_row)
        self.caption.textEdited.connect(self._set_caption)
        self.caption.editingFinished.connect(session.finish_preview)
        self.frozen.clicked.connect(self._freeze)
        self.retake.clicked.connect(self._retake)
        self.earlier.clicked.connect(partial(self._move, -1))
        self.later.clicked.connect(partial(self._move, 1))
        self.remove.clicked.connect(lambda: self._commit(self._with_current(), "Remove panel"))
        self._shown: object = None
        session.scene_changed.connect(self._follow_scene)
        self._follow_scene()

    @property
    def _current(self) -> Panel:
        return self.session.scene.panels[self.list.currentRow()]

    def _with_current(self, *instead: Panel) -> tuple[Panel, ...]:
        panels, row = self.session.scene.panels, self.list.currentRow()
        return (*panels[:row], *instead, *panels[row + 1 :])

    def _commit(self, panels: tuple[Panel, ...], name: str) -> None:
        self.session.commit(replace(self.session.scene, panels=panels), name)
        self.edited.emit()

    def _add(self, view: View) -> None:
        scene = self.session.scene
        self._commit((*scene.panels, self._take(view, "", self.frozen.isChecked())), "Add panel")
        self.list.setCurrentRow(len(scene.panels))

    def _retake(self) -> None:
        panel = self._current
        retaken = self._take(panel.view, panel.caption, panel.points is not None)
        self._commit(self._with_current(retaken), "Retake panel")

    def _freeze(self, frozen: bool) -> None:
        fresh = self.session.scene.as_panel(self._current.view, own_points=frozen)
        panel = replace(self._current, points=fresh.points, construction=fresh.construction)
        if self._current.points is not None and self._current.points.shape != self.session.scene.points.shape:
            panel = replace(panel, selection=fresh.selection, turn=fresh.turn)
        self._commit(self._with_current(panel), "Change panel")

    def _move(self, step: int) -> None:
        panels, row = list(self.session.scene.panels), self.list.currentRow()
        panels.insert(row + step, panels.pop(row))
        self._commit(tuple(panels), "Move panel")
        self.list.setCurrentRow(row + step)

    def _set_caption(self, text: str) -> None:
        panels = self._with_current(replace(self._current, caption=text))
        self.session.preview(replace(self.session.scene, panels=panels), "Edit caption")
        self.edited.emit()

    def _follow_scene(self) -> None:
        scene = self.session.scene
        if self._shown == (scene.panels, scene.possible_views):
            return
        self._shown = scene.panels, scene.possible_views
        self.add.menu().clear()
        for view in scene.possible_views:
            self.add.menu().addAction(VIEW_NAMES[view], partial(self._add, view))
        self.add.setEnabled(len(scene.panels) < MOST_PANELS)
        row = min(max(0, self.list.currentRow()), len(scene.panels) - 1)
        with QSignalBlocker(self.list):
            self.list.clear()
            for letter, panel in zip(ascii_lowercase, scene.panels, strict=False):
                self.list.addItem(f"({letter}) {VIEW_NAMES[panel.view]}  {panel.caption}")
            self.list.setCurrentRow(row)
        self._follow_row()

    def _follow_row(self) -> None:
        scene, row = self.session.scene, self.list.currentRow()
        panel = self._current if row >= 0 else None
        fits = panel is not None and panel.view in scene.possible_views
        for widget, enabled in (
            (self.caption, row >= 0),
            (self.remove, row >= 0),
            (self.retake, fits),
            (self.frozen, fits),
            (self.earlier, row > 0),
            (self.later, 0 <= row < len(scene.panels) - 1),
        ):
            widget.setEnabled(enabled)
        if self.caption.text() != (text := panel.caption if panel else ""):
            self.caption.setText(text)
        self.frozen.setChecked(panel is not None and panel.points is not None)
