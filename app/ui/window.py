"""The main window: the views, the panels beside them, and the scene that they all show."""

import html
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QHideEvent, QIcon
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QSplitter,
    QTabBar,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ...geometry.holes import Holes
from ..picture.theme import DARK, Theme
from ..scene.document import Scene
from ..scene.lessons.lesson import COURSE
from ..scene.sources import ASSETS
from ..scene.style import Layer
from ..scene.viewpoint import View
from .actions import Actions
from .appearance import dress, preferred_theme, remember_theme
from .checks_panel import ChecksPanel
from .data_actions import DataActions
from .documents import Documents
from .figure_actions import FigureActions
from .focus_ring import focus_by_keyboard
from .inspector import Inspector
from .layers_panel import LayersPanel
from .lesson_actions import LessonActions
from .look_panel import LookPanel
from .menus import build_menus
from .method_panel import MethodPanel
from .motion_bar import MotionBar
from .points_table import PointsTable
from .rings_bar import RingsBar
from .session import Session
from .status_line import StatusLine
from .turn_panel import TurnPanel
from .typing_keys import TypingKeys
from .view_panel import ViewPanel
from .widgets import rich_label, scrolling, styled
from .worker import Worker

_HINT = "Drag a point and watch the graph follow; click empty space to add one. Or take a lesson: "
_LESSON_LINKS = " · ".join(
    f'<a href="{name}">{text}</a>'
    for name, text in zip(COURSE, ("SSC", "Theorem 5", "2D", "Theorem 9", "4D"), strict=True)
)
_TITLE_BAR = QSize(0, 40)  # its height is not known until the window is shown
_PANEL_WIDTH = 336


class Window(QMainWindow):
    def __init__(self, scene: Scene, path: Path | None = None) -> None:
        super().__init__()
        self.session = Session(self, scene, preferred_theme())
        self.documents = Documents(self, self.session)
        self.commands = Actions(self)
        self.figures = FigureActions(self)
        self.data = DataActions(self)
        self.lessons = LessonActions(self)
        self.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
        self.setAcceptDrops(True)
        TypingKeys(self)
        self.status = StatusLine(self, self.session)
        self.setStatusBar(self.status)
        self._build_views()
        self._build_docks()
        build_menus(self)
        dress(self, self.session.theme)
        self.resize((self.screen().availableSize() - _TITLE_BAR).boundedTo(QSize(1360, 820)))
        self.resizeDocks(self.docks, [_PANEL_WIDTH] * 2, Qt.Orientation.Horizontal)
        self.resizeDocks(self.docks, [38, 62], Qt.Orientation.Vertical)
        self.session.scene_changed.connect(self._follow_scene)
        self.session.load(scene, path)
        self.active_panel().canvas.setFocus()

    def _build_views(self) -> None:
        do = self.commands
        own_actions = {
            View.SPACE: [do.perspective],
            View.SPHERE: [do.transition, do.flat_map],
            View.PROJECTION: [do.tour, do.stereographic, do.perspective],
            View.GRAPH: [do.lay_out],
        }
        self.banner = styled(rich_label(self), "banner")
        self._described = self.session.history, self.session.scene.points
        self.banner.linkActivated.connect(self.lessons.open)
        self._rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._upper, self._lower = (QSplitter(self._rows, childrenCollapsible=False) for _ in range(2))
        self.panels = {
            view: ViewPanel(self._upper, self.session, view, own_actions.get(view, [])) for view in View
        }
        for panel in self.panels.values():
            panel.perturb_requested.connect(do.perturb.trigger)
            panel.gestures.label_opened.connect(self.edit_label)
        self._arranged: tuple[View, ...] = ()
        centre = QWidget(self)
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banner)
        column.addWidget(self._rows, 1)
        self.rings = RingsBar(self, self.session, [do.phase_diagram, do.robustness])
        column.addWidget(self.rings)
        self.motion = MotionBar(self, self.session)
        column.addWidget(self.motion)
        self.setCentralWidget(centre)

    def _build_docks(self) -> None:
        """Tab goes through the controls in the order in which they are put in place."""
        self.inspector = Inspector(self, self.session)
        self.docks = [self._side_dock("Inspector", scrolling(self.inspector))]
        self.tabs = QTabWidget(self, documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().installEventFilter(self)
        self.docks.append(self._side_dock("Scene", self.tabs))
        self.layers = LayersPanel(self, self.session)
        self.tabs.addTab(scrolling(self.layers), "&Layers")
        self.points = PointsTable(self, self.session, [self.commands.add, self.commands.delete])
        self.tabs.addTab(self.points, "&Points")
        self.checks = ChecksPanel(self, self.session)
        self.tabs.addTab(scrolling(self.checks), "&Checks")
        self.method = MethodPanel(self, self.session)
        self.tabs.addTab(scrolling(self.method), "&Method")
        self.look = LookPanel(self, self.session)
        self._look_tab = self.tabs.addTab(scrolling(self.look), "Loo&k")
        self.turn = TurnPanel(self, self.session, self.commands.tour)
        self._turn_tab = self.tabs.addTab(scrolling(self.turn), "&4D")

    def _side_dock(self, title: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setWidget(content)
        dock.setMinimumWidth(240)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
        return dock

    def open_panels(self) -> list[ViewPanel]:
        return [self.panels[view] for view in self.session.scene.views]

    def active_panel(self) -> ViewPanel:
        """The view that has the keyboard, or else the first."""
        panels = self.open_panels()
        return next((panel for panel in panels if panel.canvas is self.focusWidget()), panels[0])

    def holes_on_show(self) -> Holes | None:
        scene, study = self.session.frame.scene, self.session.frame.study
        drawn = scene.dimension == 3 and View.SPHERE in scene.views and scene.shows(Layer.HOLES)
        return study.holes if drawn and study and isinstance(study.holes, Holes) else None

    def focus_next_view(self) -> None:
        canvases = [panel.canvas for panel in self.open_panels()]
        place = next((at + 1 for at, canvas in enumerate(canvases) if canvas is self.focusWidget()), 0)
        self.activateWindow()
        focus_by_keyboard(canvases[place % len(canvases)])

    def edit_label(self) -> None:
        self.docks[-1].show()
        self.look.scope.setCurrentIndex(0)
        self.tabs.setCurrentIndex(self._look_tab)
        self.look.label.setFocus()
        self.look.label.selectAll()

    def fit_views(self) -> None:
        for panel in self.open_panels():
            panel.fit()

    def set_theme(self, theme: Theme) -> None:
        """For every window, since they share the palette of their menus and dialogs."""
        remember_theme(theme)
        for window in QApplication.topLevelWidgets():
            if isinstance(window, Window) and (window is self or window.isVisible()):
                dress(window, theme)
                window.session.set_theme(theme)
                window.commands.dark.setChecked(theme is DARK)

    def _follow_scene(self) -> None:
        scene = self.session.scene
        self.setWindowTitle(f"{self.documents.name.replace('[*]', '[*][*]')}[*] – conescope")
        self.mark_modified(self.session.modified)
        self._describe(scene)
        if scene.dimension <= 3 and self.tabs.currentIndex() == self._turn_tab:
            self.tabs.setCurrentIndex(0)
        self.tabs.setTabVisible(self._turn_tab, scene.dimension > 3)
        if scene.views != self._arranged:
            self._arrange(scene.views)

    def mark_modified(self, modified: bool) -> None:
        if modified != self.isWindowModified():  # each call costs a round trip to the display
            self.setWindowModified(modified)

    def _describe(self, scene: Scene) -> None:
        """A description is of the points as they were opened, and an edit may have made it false."""
        if self._described[0] is not self.session.history:
            self._described = self.session.history, scene.points
        if not self.session.previewing:  # a longer line could wrap, and resize the views under the pointer
            edited = "<i>As opened:</i> " * (scene.points is not self._described[1])
            text = edited + html.escape(scene.description) if scene.description else _HINT + _LESSON_LINKS
            self.banner.setText(text)

    def _arrange(self, views: tuple[View, ...]) -> None:
        """Side by side, or in two rows from three views up."""
        self._arranged = views
        focus = self.focusWidget()
        holder = next((panel for panel in self.panels.values() if focus and panel.isAncestorOf(focus)), None)
        for view, panel in self.panels.items():
            row = self._lower if view in views[2:] else self._upper
            if view in views:
                row.addWidget(panel)
            panel.setVisible(view in views)
        self._lower.setVisible(len(views) > 2)
        for splitter in (self._rows, self._upper, self._lower):
            splitter.setSizes([10_000] * splitter.count())
        if holder:  # or the keyboard would pass to the next box, and the next key would be typed into it
            (holder if holder.view in views else self.panels[views[0]]).canvas.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QTabBar) and event.type() == QEvent.Type.Shortcut:
            focus_by_keyboard(watched)  # so that Tab leads on from a tab's mnemonic into its page
        return False

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.data.accepts(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.data.take(event.mimeData())

    def hideEvent(self, event: QHideEvent) -> None:
        for panel in self.panels.values():
            panel.canvas.release()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.documents.may_discard():
            event.ignore()
            return
        self.commands.animation.stop()
        self.commands.tour.setChecked(False)
        self.documents.close()
        for worker in self.findChildren(Worker):
            worker.close()
