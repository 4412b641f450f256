"""A ring around whichever control the keyboard has moved to. The style's own mark is faint, or missing."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar, QWidget

_BY_KEYBOARD = Qt.WidgetAttribute.WA_KeyboardFocusChange  # Qt sets it on a window at Tab or a mnemonic


class FocusRing(QWidget):
    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(control.size())
        control.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QWidget) and event.type() == QEvent.Type.Resize:
            self.resize(watched.size())
        elif event.type() in (QEvent.Type.FocusOut, QEvent.Type.MouseButtonPress):
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QApplication.palette().accent(), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 3, 3)


def ring_the_focus(_: QWidget | None, control: QWidget | None) -> None:
    """For the application's focusChanged. Those who use the pointer see no ring."""
    if control is None or isinstance(control, QMenu | QMenuBar):
        return
    if QApplication.mouseButtons():
        control.window().setAttribute(_BY_KEYBOARD, False)
    elif control.window().testAttribute(_BY_KEYBOARD):
        # Not at once: a filter that is installed while an event passes makes Qt run the others again.
        QTimer.singleShot(0, control, lambda: _ring(control))


def _ring(control: QWidget) -> None:
    if control.hasFocus() and not any(ring.isVisible() for ring in control.findChildren(FocusRing)):
        FocusRing(control)


def focus_by_keyboard(control: QWidget) -> None:
    control.window().setAttribute(_BY_KEYBOARD)
    control.clearFocus()
    control.setFocus(Qt.FocusReason.ShortcutFocusReason)
