"""Bringing data into the window, and taking the graph out of it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

if TYPE_CHECKING:
    from .window import Window


class DataActions(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.file_entries: tuple[QAction, ...] = ()
        self.edit_entries: tuple[QAction, ...] = ()
