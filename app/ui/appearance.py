"""The window's colours, which follow the pictures' theme, and the choice of theme."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QLabel, QWidget

from ...geometry.arrays import Floats
from ..picture.theme import DARK, LIGHT, THEMES, Theme, hex_code

_Role = QPalette.ColorRole


def _settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "conescope", "conescope")


def preferred_theme() -> Theme:
    """The one last chosen, or else the desktop's."""
    desktop = DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    return THEMES.get(str(_settings().value("theme")), desktop)


def remember_theme(theme: Theme) -> None:
    _settings().setValue("theme", theme.name)


def colour_of(colour: Floats) -> QColor:
    return QColor(hex_code(colour))


def dress(window: QWidget, theme: Theme) -> None:
    chrome, rule, accent = theme.grey(0.045), theme.grey(0.16), theme.components[0]
    palette = QPalette(colour_of(theme.grey(0.07)), colour_of(chrome))
    for roles, colour in (
        (
            (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText, _Role.HighlightedText),
            theme.ink,
        ),
        ((_Role.Base, _Role.ToolTipBase), theme.background),
        ((_Role.AlternateBase,), theme.grey(0.03)),
        ((_Role.Highlight,), theme.faded(accent, 0.3)),
        ((_Role.Link, _Role.Accent), accent),
        ((_Role.PlaceholderText,), theme.grey(0.55)),
    ):
        for role in roles:
            palette.setColor(role, colour_of(colour))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour_of(theme.grey(0.38)))
    window.setStyleSheet("")
    QGuiApplication.setPalette(palette)
    window.setPalette(palette)
    for label in window.findChildren(QLabel):
        if "<a " in (text := label.text()):  # a link takes its colour when it is parsed
            label.clear()
            label.setText(text)
    line, quiet = hex_code(rule), hex_code(theme.grey(0.68))
    window.setStyleSheet(f"""
        QToolBar {{ border: none; border-bottom: 1px solid {line}; spacing: 1px; padding: 3px 4px; }}
        QToolBar::separator {{ background: {line}; width: 1px; margin: 4px 6px; }}
        QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 2px 3px; }}
        QToolButton:hover {{ background: {hex_code(theme.grey(0.13))}; }}
        QToolButton:checked {{ background: {hex_code(theme.faded(accent, 0.24))}; }}
        QToolButton::menu-indicator {{ image: none; }}
        QSplitter::handle, QMainWindow::separator {{ background: {line}; width: 1px; height: 1px; }}
        QTabBar::tab {{ border: none; border-bottom: 2px solid {line}; padding: 5px 6px; }}
        QTabBar::tab:selected {{ border-color: {hex_code(accent)}; }}
        QTabBar::tab:hover {{ background: {hex_code(theme.grey(0.13))}; }}
        QStatusBar {{ border-top: 1px solid {line}; }}
        QStatusBar::item {{ border: none; }}
        QRadioButton::indicator:unchecked {{ border-radius: 7px; }}
        QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked {{
            border: 1px solid {hex_code(theme.grey(0.4))}; background: {hex_code(theme.background)};
            width: 12px; height: 12px;
        }}
        QCheckBox::indicator:unchecked:disabled {{ border-color: {line}; background: none; }}
        #heading {{ font-weight: bold; color: {quiet}; }}
        #caption {{ color: {quiet}; padding: 0 4px; }}
        #banner {{
            border-bottom: 1px solid {line}; padding: 6px; background: {hex_code(theme.faded(accent, 0.08))};
        }}
        #legend {{ color: {quiet}; background: {hex_code(theme.background)}; padding: 4px; }}
        #note {{ color: {quiet}; background: #d0{hex_code(theme.background)[1:]}; padding: 3px; }}
    """)
