"""Opening, giving and writing lessons from the window."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

if TYPE_CHECKING:
    from .window import Window


class LessonActions(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.menu = QMenu("Less&ons", window)
