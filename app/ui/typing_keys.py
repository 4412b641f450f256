"""Who gets a key that is both a shortcut and of use to the focused control."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

_Pressed = QAbstractButton | QComboBox
_TextBox = QLineEdit | QAbstractSpinBox | QPlainTextEdit
# With Ctrl these are our commands, but on Linux a text box would take them, and delete text.
_EMACS_KEYS = (Qt.Key.Key_D, Qt.Key.Key_E, Qt.Key.Key_K)


class TypingKeys(QObject):
    """Watches the controls themselves, since their keys do not reach the window from a floating dock.

    An `event` method on the window would also hold the GIL through every repaint, and slow the solver.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        running = QApplication.instance()
        assert isinstance(running, QApplication)
        running.focusChanged.connect(self._watch)

    def _watch(self, _: QWidget | None, control: QWidget | None) -> None:
        if isinstance(control, QAbstractItemView | _Pressed | _TextBox):
            control.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
            return False
        if _is_typing(watched, event):
            event.accept()
            return True
        return event.modifiers() == Qt.KeyboardModifier.ControlModifier and event.key() in _EMACS_KEYS


def _is_typing(control: QObject, key: QKeyEvent) -> bool:
    """Whether the control needs the key, as the table needs "-"."""
    if key.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
        return False
    if isinstance(control, QAbstractItemView):
        return bool(key.text()) and key.text().isprintable()
    return key.key() == Qt.Key.Key_Space and isinstance(control, _Pressed)
