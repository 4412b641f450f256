"""Small widgets that several panels and dialogs share."""

import html
import math
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QPainter, QPaintEvent, QValidator
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLineEdit,
    QMessageBox,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

_Widget = TypeVar("_Widget", bound=QWidget)


def typed_number(text: str) -> float | None:
    """A finite number as people type it, with a decimal comma or a true minus sign; else None."""
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


class ElidedLabel(QLabel):
    """One line of plain text, which gives way rather than widen the window."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, text: str) -> None:  # noqa: N802
        super().setText(text)
        self.setToolTip(f"<p>{html.escape(text)}</p>" if text else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, int(self.alignment()), text)


class MagnitudeBox(QDoubleSpinBox):
    """A positive number of any size, such as 0.003 or 1e-9. The arrows double and halve it."""

    def __init__(self, value: float, largest: float) -> None:
        super().__init__()
        self.setDecimals(300)
        self.setRange(1e-290, largest)
        self.setValue(value)

    def textFromValue(self, value: float) -> str:  # noqa: N802
        return f"{value:.6g}"

    def valueFromText(self, text: str) -> float:  # noqa: N802
        return typed_number(text) or self.value()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        acceptable = self.minimum() <= (typed_number(text) or 0.0) <= self.maximum()
        return QValidator.State.Acceptable if acceptable else QValidator.State.Intermediate, text, position

    def stepBy(self, steps: int) -> None:  # noqa: N802
        self.setValue(self.value() * 2.0**steps)


class FormDialog(QDialog):
    """Labelled fields over OK and Cancel."""

    def __init__(self, parent: QWidget, title: str, fields: dict[str, QWidget]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for name, widget in fields.items():
            form.addRow(name, widget)
        form.addRow(buttons)
        # As if by Tab, which selects a box's value, so that typing replaces it.
        next(iter(fields.values())).setFocus(Qt.FocusReason.TabFocusReason)


def finish_typing(window: QWidget) -> None:
    """Let a value that is typed, but not yet entered, take effect."""
    box = QApplication.focusWidget()  # which may be in a floating dock
    if isinstance(box, QLineEdit | QAbstractSpinBox):
        box.clearFocus()
        (box if box.isVisible() else box.parentWidget() or window).setFocus()  # a table closes its editor


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def message_box(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> QMessageBox:
    """A box whose text, which may quote the user's, is never taken for markup."""
    box = QMessageBox(icon, "conescope", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def ask_to_save(parent: QWidget, question: str) -> int:
    """Save, Discard or Cancel."""
    button = QMessageBox.StandardButton
    box = message_box(parent, question, QMessageBox.Icon.Question)
    box.setStandardButtons(button.Save | button.Discard | button.Cancel)
    box.button(button.Save).setText("&Save")
    box.button(button.Discard).setText("&Discard")
    box.setDefaultButton(button.Save)
    answer = box.exec()
    box.deleteLater()
    return answer


def complain(parent: QWidget, text: str) -> None:
    box = message_box(parent, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def with_tip(widget: _Widget, tip: str) -> _Widget:
    widget.setToolTip(tip)
    return widget


def styled(widget: _Widget, role: str) -> _Widget:
    """The widget, dressed by the style sheet's rule for the role."""
    widget.setObjectName(role)
    return widget


class LinkLabel(QLabel):
    """Markup of our own making. Tab stops at it while it has links, and then goes through them."""

    def __init__(self, parent: QWidget | None, indent: int = -1) -> None:
        super().__init__(parent, textFormat=Qt.TextFormat.RichText, indent=indent)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def setText(self, text: str) -> None:  # noqa: N802
        super().setText(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._stops_tab(text) else Qt.FocusPolicy.NoFocus)

    def _stops_tab(self, text: str) -> bool:
        return "<a " in text

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if "<a " in self.text() and event.reason() == Qt.FocusReason.TabFocusReason:
            self.setSelection(0, 0)
            self.focusNextPrevChild(True)  # to the first link, so that Enter follows it


def rich_label(parent: QWidget | None = None) -> QLabel:
    """Wrapped markup of our own making, which never widens its parent."""
    label = LinkLabel(parent)
    label.setWordWrap(True)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def tool_button(text: str, tip: str) -> QToolButton:
    button = with_tip(QToolButton(), tip)
    button.setText(text)
    return button


class TextPanel(LinkLabel):
    """A page of our own markup. Tab stops at it, for the arrow keys to scroll it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWordWrap(True)
        self.setMargin(10)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)

    def _stops_tab(self, text: str) -> bool:
        return bool(text)
