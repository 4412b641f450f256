"""The points as a table, for typing coordinates."""

from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHBoxLayout,
    QHeaderView,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...solver.assumptions import point_name
from ..picture.guides import number_text
from ..scene import edits
from ..scene.document import LARGEST_COORDINATE
from .session import Session
from .widgets import typed_number

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_LONGEST_NAME = 12


class _PointsModel(QAbstractTableModel):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self.points, self.names = session.scene.points, session.scene.names

    def refresh(self) -> None:
        points, names = self.session.scene.points, self.session.scene.names
        if points.shape != self.points.shape or names is not self.names:
            self.beginResetModel()
            self.points, self.names = points, names
            self.endResetModel()
        elif points is not self.points and len(points):
            self.points = points
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.points)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else int(self.points.shape[1])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role != _Role.DisplayRole or not self.points.shape[orientation == Qt.Orientation.Horizontal]:
            return None
        if orientation == Qt.Orientation.Vertical:
            name = self.names[section][:_LONGEST_NAME] if self.names else ""
            return f"{point_name(section, len(self.points))}  {name}".rstrip()
        return "xyz"[section] if self.columnCount() <= 3 else str(section + 1)

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role not in (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole):
            return None
        value = float(self.points[index.row(), index.column()])
        return number_text(value, 5) if role == _Role.DisplayRole else repr(value)

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        scene, number = self.session.scene, typed_number(str(value))
        if number is None or abs(number) > LARGEST_COORDINATE:
            self.session.told.emit(
                f"“{value}” is not a number up to {LARGEST_COORDINATE:g}, so the point has not moved."
            )
            return False
        if scene.points.shape != self.points.shape:
            return False
        position = scene.points[index.row()].copy()
        position[index.column()] = number
        self.session.commit(edits.moved(scene, np.array([index.row()]), position), "Type coordinate")
        return True


class PointsTable(QWidget):
    def __init__(self, parent: QWidget, session: Session, actions: list[QAction]) -> None:
        super().__init__(parent)
        self.session = session
        self.model = _PointsModel(self, session)
        self.table = QTableView(self, showGrid=False)
        self.table.setAlternatingRowColors(True)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName("Coordinates of the points")
        self.table.setModel(self.model)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.table.horizontalHeader().setHighlightSections(False)
        self.table.horizontalHeader().setMinimumSectionSize(64)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        buttons = QHBoxLayout()
        for action in actions:
            button = QToolButton(self)
            button.setDefaultAction(action)
            buttons.addWidget(button)
        buttons.addStretch(1)
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 4, 4, 4)
        column.addWidget(self.table)
        column.addLayout(buttons)
        self._following = False
        self.table.selectionModel().selectionChanged.connect(self._select_in_scene)
        session.scene_changed.connect(self._follow_scene)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_scene()

    def _chosen_rows(self) -> list[int]:
        ranges = self.table.selectionModel().selection().toList()
        return sorted({row for run in ranges for row in range(run.top(), run.bottom() + 1)})

    def _select_in_scene(self) -> None:
        if not self._following:
            self.session.look(edits.selected(self.session.scene, tuple(self._chosen_rows())))

    def _follow_scene(self) -> None:
        if not self.isVisible():
            return
        self._following = True
        self.model.refresh()
        rows = self.session.scene.selected_rows()
        if rows.tolist() != self._chosen_rows():
            selection = QItemSelection()
            for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else ():
                selection.select(
                    self.model.index(run[0], 0), self.model.index(run[-1], self.model.columnCount() - 1)
                )
            flags = QItemSelectionModel.SelectionFlag
            self.table.selectionModel().select(selection, flags.ClearAndSelect)
            if len(rows):
                self.table.selectionModel().setCurrentIndex(self.model.index(rows[0], 0), flags.NoUpdate)
        self._following = False
