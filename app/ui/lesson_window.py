"""A lesson in a window of its own, so that the user's scene is never disturbed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent, QResizeEvent
from PySide6.QtWidgets import QDockWidget, QToolBar, QWidget

from ...geometry.holes import Holes
from ..scene.lessons.lesson import COURSE, Lesson, unstaged
from ..scene.lessons.lesson_file import course_lesson
from ..scene.lessons.situation import Unavailable
from .canvas import PIXELS_PER_POINT
from .lesson_editor import LessonEditor
from .lesson_files import LessonFiles, Origin
from .lesson_panel import LessonPanel
from .lesson_player import Player
from .window import Window

_TEXT_WIDTH = 410
_EDITOR_WIDTH = 350
_PRESENTING_TEXT_SHARE = 0.42  # of the screen's width
_PRESENTING_PIXELS_PER_POINT = 3.0  # on a screen of 1280 × 720

_open_windows: list[Window] = []


def open_lesson(lesson: Lesson, origin: Origin) -> "LessonWindow":
    window = LessonWindow(lesson, origin)
    _show(window)
    return window


def _show(window: Window) -> None:
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _open_windows.append(window)
    window.destroyed.connect(lambda: _open_windows.remove(window))
    window.show()


class LessonWindow(Window):
    _presenting = False

    def __init__(self, lesson: Lesson, origin: Origin) -> None:
        super().__init__(lesson.steps[0].staged())
        self.player = Player(self, lesson)
        self.files = LessonFiles(self, self.player)
        self.editor: LessonEditor | None = None
        self._put_away: list[QWidget] = []
        self._state_before = self.windowState()
        self._make_actions()
        self.panel = LessonPanel(
            self,
            self.player,
            [self.present, self.edit],
            [self.fewer, self.more, self.all],
            [self.back, self.reset, self.next],
        )
        self.panel.step_chosen.connect(self.go)
        self._text_dock = self._dock(self.panel, Qt.DockWidgetArea.LeftDockWidgetArea)
        for widget in (self.banner, *self.docks):
            widget.hide()
        self.resizeDocks([self._text_dock], [_TEXT_WIDTH], Qt.Orientation.Horizontal)
        for signal in (self.player.changed, self.files.saved, self.session.scene_changed):
            signal.connect(self._follow_lesson)
        self.player.changed.connect(self._offer_keyboard)
        self.player.situation_changed.connect(self._follow_parts)
        self.files.faulty.connect(self._show_fault)
        self.start(lesson, origin)

    def _dock(self, content: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(self, features=QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        dock.setTitleBarWidget(QWidget(dock))
        dock.toggleViewAction().setVisible(False)
        dock.setWidget(content)
        self.addDockWidget(area, dock)
        return dock

    def _make_actions(self) -> None:
        make, player = self.commands.make, self.player
        self.forward = make("&Forward", lambda: self._click(1), "PgDown")
        self.backward = make("Back&ward", lambda: self._click(-1), "PgUp")
        self.next = make("&Next step", lambda: self._turn(1), "Ctrl+PgDown", tip="PageDown goes forward too")
        self.back = make("&Back a step", lambda: self._turn(-1), "Ctrl+PgUp", tip="PageUp goes back too")
        self.back.setIconText("◂ Back")
        self.reset = make(
            "&Reset the step", self._reset, "Ctrl+Shift+R", tip="Put this step back as it began"
        )
        self.reset.setIconText("Reset")
        self.choose = make("&Go to step…", self._choose, "Ctrl+L")
        self.fewer = make(
            "One fewer", lambda: player.reveal(-1), tip="Take back the last part of the drawing"
        )
        self.more = make("One more", lambda: player.reveal(1), tip="Draw the next part (PageDown)")
        self.all = make("All", lambda: player.reveal(player.parts()[1]), tip="Complete the drawing")
        self.present = make(
            "&Present", self._present, "F5", "Shift+F5", tip="Full screen, with large text", checkable=True
        )
        self._leave = make("Leave the presentation", self._escape, "Esc")
        self._leave.setEnabled(False)
        self.edit = make("&Edit", self._edit, "Ctrl+Shift+L", tip="Write this lesson’s steps", checkable=True)
        self.handout = make(
            "Write the &handout…",
            partial(self._write, self.files.write_handout),
            tip="A PDF with a page for each step",
        )
        self.handout.setIconText("Handout…")
        self.take_away = make("&Copy the scene to a new window", self._take_away)
        # In this window it is the lesson that is saved.
        self.save = self.commands.save
        for action, text, effect in (
            (self.save, "&Save the lesson", self.files.save),
            (self.commands.save_as, "Save the lesson &as…", self.files.save_as),
        ):
            action.setText(text)
            action.triggered.disconnect()
            action.triggered.connect(lambda _=False, effect=effect: self._write(effect))
        menu = self.menuBar().addMenu("&Step")
        self.menuBar().insertMenu(self.lessons.menu.menuAction(), menu)
        groups: list[list[QAction]] = [
            [self.forward, self.backward, self.next, self.back, self.reset, self.choose],
            [self.present, self.edit, self.handout, self.take_away],
        ]
        for group in groups:
            menu.addSeparator()
            menu.addActions(group)

    @property
    def editing(self) -> bool:
        return self.edit.isChecked()

    @property
    def replaceable(self) -> bool:
        """Whether another lesson can take this one's place with nothing lost."""
        return not (self.editing or self.files.modified or self.session.modified)

    def start(self, lesson: Lesson, origin: Origin, place: int = 0) -> None:
        if self.editor:
            self.editor.forget()
        self.files.mark_saved(lesson, origin)
        self.player.go(place, lesson)

    def go(self, place: int) -> None:
        if self._settle_step() and self.documents.may_discard():
            self.player.go(place)
        else:
            self.player.changed.emit()  # the lists go back to the step on show

    def _settle_step(self) -> bool:
        """Offer to put an author's changes to the scene into its step. False if that is cancelled."""
        self.player.arrive()
        return not self.editing or self.editor is None or self.editor.may_leave(self.session.scene)

    def _write(self, write: Callable[[], object]) -> None:
        if self._settle_step():
            write()

    def _reset(self) -> None:
        if self.documents.may_discard():
            self.player.go(self.player.place)

    def _lesson_beyond(self, direction: int) -> str | None:
        """The course carries on from one lesson to the next."""
        names, origin = list(COURSE), self.files.origin
        if isinstance(origin, Path) or origin is None or not self.replaceable:
            return None
        place = names.index(origin) + direction
        return names[place] if 0 <= place < len(names) else None

    def _turn(self, direction: int) -> None:
        place = self.player.place + direction
        if 0 <= place < len(self.player.lesson.steps):
            self.go(place)
        elif name := self._lesson_beyond(direction):
            lesson = course_lesson(name)
            self.start(lesson, name, 0 if direction > 0 else len(lesson.steps) - 1)

    def _click(self, direction: int) -> None:
        """A clicker has two buttons, so they go through a drawing's parts before they leave the step."""
        shown, total = self.player.parts()
        if shown < total if direction > 0 else shown > (self.player.step.shown or total):
            self.player.reveal(direction)
        else:
            self._turn(direction)

    def _choose(self) -> None:
        self.panel.steps.setFocus()
        self.panel.steps.showPopup()

    def holes_on_show(self) -> Holes | None:
        stage = self.session.scene.stage
        if stage is None or not any(term.form == "own-holes" for term in stage.terms()):
            return super().holes_on_show()
        try:
            return self.player.situation.own_holes
        except Unavailable:
            return None

    def _take_away(self) -> None:
        self.player.arrive()
        _show(Window(unstaged(self.session.scene)))

    def _follow_lesson(self) -> None:
        lesson, place = self.player.lesson, self.player.place
        self.setWindowTitle(f"{(lesson.title or 'Untitled').replace('[*]', '[*][*]')}[*] – conescope")
        posed = (
            self.editing
            and self.editor
            and not self.player.gliding
            and self.editor.differs(self.session.scene)
        )
        self.mark_modified(bool(posed) or self.files.modified or self.session.modified)
        last = place + 1 == len(lesson.steps)
        self.next.setEnabled(not last or bool(self._lesson_beyond(1)))
        self.next.setIconText("Next lesson ▸" if last and self.next.isEnabled() else "Next ▸")
        self.back.setEnabled(place > 0 or bool(self._lesson_beyond(-1)))

    def _offer_keyboard(self) -> None:
        """To a view, or the keys that a step names could land in a box beneath it."""
        focus = self.focusWidget()
        if not (self.editing or (focus and self.panel.isAncestorOf(focus))):
            self.active_panel().canvas.setFocus()

    def _follow_parts(self) -> None:
        shown, total = self.player.parts()
        self.panel.reveals.setVisible(self.player.step.shown is not None)
        self.fewer.setEnabled(shown > 1)
        for action in (self.more, self.all):
            action.setEnabled(shown < total)

    def _edit(self) -> None:
        if self.editing and self._presenting:
            self.present.trigger()
        if self.editor is None:
            self.editor = LessonEditor(self)
            self._editor_dock = self._dock(self.editor, Qt.DockWidgetArea.LeftDockWidgetArea)
            self.splitDockWidget(self._editor_dock, self._text_dock, Qt.Orientation.Horizontal)
        if not self.editing and not self.editor.may_leave(self.session.scene):
            self.edit.setChecked(True)
            return
        self._editor_dock.setVisible(self.editing)
        widths = [_EDITOR_WIDTH, _TEXT_WIDTH - 70 * self.editing]
        self.resizeDocks([self._editor_dock, self._text_dock], widths, Qt.Orientation.Horizontal)
        self.player.holding = not self.editing
        if self.editing:
            self.player.let_go()
            self.editor.text.setFocus()
        elif not self.session.modified:
            self.player.go(self.player.place)

    def _show_fault(self, place: int) -> None:
        if not self.editing:
            self.edit.trigger()
        if place != self.player.place:
            self.go(place)

    def _escape(self) -> None:
        if self.session.previewing:
            self.session.cancel_preview()
        else:
            self.present.trigger()

    def _present(self) -> None:
        wanted = self.present.isChecked()
        if wanted and self.editing:
            self.edit.trigger()
            if self.editing:
                self.present.setChecked(False)
                return
        self._presenting = wanted
        self._leave.setEnabled(wanted)
        self.present.setIconText("Leave (Esc)" if wanted else "Present")
        self.commands.select_none.setEnabled(not wanted)
        if wanted:
            chrome = (
                self.menuBar(),
                self.status,
                *self.findChildren(QToolBar),
                *self.docks,
            )
            self._put_away = [widget for widget in chrome if not widget.isHidden()]
            self._state_before = self.windowState()
        for widget in self._put_away:
            widget.setVisible(not wanted)
        self.setWindowState(Qt.WindowState.WindowFullScreen if wanted else self._state_before)
        self._fit_to_room()

    def _fit_to_room(self) -> None:
        scale = min(self.width() / 1280, self.height() / 720) if self._presenting else None
        self.panel.magnify(scale)
        for panel in self.panels.values():
            panel.canvas.pixels_per_point = (
                _PRESENTING_PIXELS_PER_POINT * scale if scale else PIXELS_PER_POINT
            )
            panel.canvas.repaint_whole()
            for label in (panel.notes, panel.legend):
                label.setStyleSheet(f"font-size: {round(17 * scale)}px;" if scale else "")
        width = round(_PRESENTING_TEXT_SHARE * self.width()) if scale else _TEXT_WIDTH
        self.resizeDocks([self._text_dock], [width], Qt.Orientation.Horizontal)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._presenting:
            self._fit_to_room()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._settle_step() and self.files.may_discard()):
            event.ignore()
            return
        super().closeEvent(event)
        if event.isAccepted():
            self.files.close()
