"""Writing a lesson: capturing views as steps, their text, and their order."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from ..export.lesson_text import check_typesetting
from ..picture.theme import hex_code
from ..scene.document import Scene
from ..scene.history import same_work
from ..scene.lessons.claims import CLAIMS
from ..scene.lessons.lesson import LONGEST_TITLE, MOST_STEPS, Lesson, Step, unstaged
from ..scene.lessons.values import VALUES
from ..scene.stage import DRAWINGS, Stage
from .lesson_files import Button
from .lesson_panel import button_row
from .widgets import ask_to_save

if TYPE_CHECKING:
    from .lesson_window import LessonWindow

_CHECK_DELAY_MS = 300
_HINT = (
    "Write maths between $ signs, a point as [[x1]], and a live value as [[cost x1]]. "
    "An empty line starts a paragraph."
)


class LessonEditor(QWidget):
    def __init__(self, window: "LessonWindow") -> None:
        super().__init__(window)
        self.owner, self.player, self.session = window, window.player, window.session
        self._before: list[tuple[Lesson, int]] = []
        self._listed: list[str] = []
        self._scene = self.session.scene
        self._typing = False
        # With no parent yet, the controls take their places in the order of Tab as the form gets them.
        self.lesson_title, self.title = (QLineEdit(maxLength=LONGEST_TITLE) for _ in range(2))
        self.steps = QListWidget()
        self.steps.setAccessibleName("Steps")
        self.steps.setMaximumHeight(130)
        self.text = QPlainTextEdit(placeholderText=_HINT, tabChangesFocus=True)
        self.text.setAccessibleName("Text")
        self.drawings = QLineEdit(placeholderText="such as: segment x1 x2, span x3")
        self.stepwise = QCheckBox("Reveal a &walk or a growth part by part")
        self.problem = QLabel(self, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.problem.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._make_actions()
        self._check_timer = QTimer(self, singleShot=True, interval=_CHECK_DELAY_MS)
        self._check_timer.timeout.connect(self._check)

        form = QFormLayout(self)
        form.setVerticalSpacing(4)
        form.addRow("Lesso&n", self.lesson_title)
        form.addRow(self.steps)
        form.addRow(button_row([self.capture, self.recapture]))
        form.addRow(button_row([self.earlier, self.later, self.delete, self.take_back]))
        form.addRow("&Title", self.title)
        form.addRow(self.text)
        form.addRow("Dr&awings", self.drawings)
        for widget in (self.stepwise, self._insert_button(), self.problem):
            form.addRow(widget)
        form.addRow(button_row([window.save, window.handout]))

        self.steps.currentRowChanged.connect(window.go)
        self.lesson_title.textEdited.connect(
            lambda title: self._typed(replace(self.player.lesson, title=title))
        )
        self.title.textEdited.connect(
            lambda title: self._typed(self._with(replace(self.player.step, title=title)))
        )
        self.text.textChanged.connect(
            lambda: self._typed(self._with(replace(self.player.step, text=self.text.toPlainText())))
        )
        self.drawings.textEdited.connect(self._set_drawings)
        self.stepwise.clicked.connect(self._set_drawings)
        self.player.changed.connect(self.follow_lesson)
        self.session.scene_changed.connect(self._follow_scene)
        self.follow_lesson()

    def _make_actions(self) -> None:
        def make(text: str, effect: Callable[[], None], key: str, tip: str) -> QAction:
            action = self.owner.commands.make(text, effect, key, tip=tip)
            self.owner.removeAction(action)  # its shortcut works only while its button is on show
            return action

        self.capture = make("Capture as a new step", self._capture, "Ctrl+K", "The view, after this step")
        self.recapture = make(
            "Update this step", self._recapture, "Ctrl+Shift+K", "Make the view this step’s"
        )
        self.earlier = make("Move up", partial(self._move, -1), "Alt+Up", "Make this step earlier")
        self.later = make("Move down", partial(self._move, 1), "Alt+Down", "Make this step later")
        self.delete = make("Delete", self._delete, "Alt+Del", "Delete this step")
        self.take_back = make(
            "Undo", self._take_back, "Alt+Z", "Undo the last capture, update, move or deletion"
        )

    def _insert_button(self) -> QPushButton:
        menu = QMenu(self)
        values, claims, drawings = map(menu.addMenu, ("Live &value", "&Claim, task or condition", "&Drawing"))
        for form, value in VALUES.items():
            tag = f"[[{_example(form)}]]"
            values.addAction(f"{tag}\t{value.about}", partial(self._insert, tag))
        for role, title in (
            ("claim", "Claim that…"),
            ("goal", "Task, met when…"),
            ("when", "Show only when…"),
        ):
            choices = claims.addMenu(title)
            for form, claim in CLAIMS.items():
                tag = f"[[{role} {_example(form)}]]"
                choices.addAction(
                    f"{tag}\t{claim.said(True, *_example(form).split()[1:])}", partial(self._insert, tag)
                )
        for form in DRAWINGS:
            drawings.addAction(_example(form), partial(self._add_drawing, _example(form)))
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        button = QPushButton("&Insert")
        button.setMenu(menu)
        return button

    def _insert(self, tag: str) -> None:
        self.text.insertPlainText(tag)
        self.text.setFocus()

    def _add_drawing(self, drawing: str) -> None:
        self.drawings.setText(", ".join([*self.player.step.drawings, drawing]))
        self.drawings.setFocus()
        self._set_drawings()

    def _with(self, step: Step) -> Lesson:
        return self.player.lesson.spliced(self.player.place, self.player.place + 1, step)

    def _typed(self, lesson: Lesson) -> None:
        self._typing = True
        self.player.revise(lesson)
        self._typing = False

    def _set_drawings(self) -> None:
        drawings = tuple(filter(None, (" ".join(each.split()) for each in self.drawings.text().split(","))))
        shown = (self.player.step.shown or 1) if self.stepwise.isChecked() else None
        self._typed(self._with(replace(self.player.step, drawings=drawings, shown=shown)))
        scene = self.session.scene
        if scene.stage:
            stage = replace(scene.stage, drawings=self.player.step.drawable(), shown=shown)
            self.session.look(replace(scene, stage=stage))

    def _rearrange(self, lesson: Lesson, place: int) -> None:
        self._before.append((self.player.lesson, self.player.place))
        self.player.go(place, lesson)

    def _capture(self) -> None:
        self.session.finish_preview()
        place, scene = self.player.place + 1, self.session.scene
        stage = scene.stage or Stage(())
        step = Step(f"Step {place + 1}", "", unstaged(scene), stage.drawings, stage.shown)
        self._rearrange(self.player.lesson.spliced(place, place, step), place)
        self.title.setFocus()
        self.title.selectAll()

    def _recapture(self) -> None:
        self.session.finish_preview()
        self._rearrange(self._with(self.player.step.showing(self.session.scene)), self.player.place)

    def _move(self, by: int) -> None:
        lesson, place = self.player.lesson, self.player.place
        self._before.append((lesson, place))
        moved = lesson.spliced(place, place + 1).spliced(place + by, place + by, self.player.step)
        self.player.revise(moved, place + by)

    def _delete(self) -> None:
        lesson, place = self.player.lesson, self.player.place
        self._rearrange(lesson.spliced(place, place + 1), min(place, len(lesson.steps) - 2))

    def _take_back(self) -> None:
        """What has been typed since stays with its step."""
        lesson, place = self._before.pop()
        written = {step.identity: step for step in self.player.lesson.steps}
        steps = tuple(replace(written.get(step.identity, step), scene=step.scene) for step in lesson.steps)
        self.player.go(place, replace(self.player.lesson, steps=steps))

    def forget(self) -> None:
        """Another lesson is coming, to which Undo must not bring this one's steps."""
        self._before.clear()

    def differs(self, scene: Scene) -> bool:
        """Whether the scene has changes that its step has not."""
        return scene.stage is not None and not same_work(scene, self.player.step.scene)

    def may_leave(self, scene: Scene) -> bool:
        """Whether the scene may go: its changes are in the step, or the user has let them go."""
        step = self.player.step
        if not self.differs(scene):
            return True
        answer = ask_to_save(self, f"Keep the changes to the scene of “{step.title}” in that step?")
        if answer == Button.Save:
            self._before.append((self.player.lesson, self.player.place))
            self.player.revise(self._with(step.showing(scene)))
        return answer in (Button.Save, Button.Discard)

    def _follow_scene(self) -> None:
        """A preset or a file takes the scene's place unasked, since a step's scene is usually only play."""
        before, self._scene = self._scene, self.session.scene
        if self.isVisible() and self._scene.stage is None and not self.may_leave(before):
            self.session.load(before)

    def follow_lesson(self) -> None:
        lesson, place, step = self.player.lesson, self.player.place, self.player.step
        with QSignalBlocker(self.steps), QSignalBlocker(self.text):
            titles = [f"{at}. {each.title}" for at, each in enumerate(lesson.steps, 1)]
            if titles != self._listed:  # not for a click, whose item would vanish beneath it
                self._listed = titles
                self.steps.clear()
                self.steps.addItems(titles)
            self.steps.setCurrentRow(place)
            if not self._typing:
                self.lesson_title.setText(lesson.title)
                self.title.setText(step.title)
                self.text.setPlainText(step.text)
                self.drawings.setText(", ".join(step.drawings))
                self.stepwise.setChecked(step.shown is not None)
        for action, possible in (
            (self.capture, len(lesson.steps) < MOST_STEPS),
            (self.earlier, place > 0),
            (self.later, place + 1 < len(lesson.steps)),
            (self.delete, len(lesson.steps) > 1),
            (self.take_back, bool(self._before)),
        ):
            action.setEnabled(possible)
        self._check_timer.start()

    def _check(self) -> None:
        try:
            check_typesetting(self.player.step)
            self.problem.clear()
        except ValueError as error:
            self.problem.setText(f"In this step, {error}.")
        self.problem.setStyleSheet(f"color: {hex_code(self.session.theme.lost)};")


def _example(form: str) -> str:
    for number in (1, 2, 3):
        form = form.replace("POINT", f"x{number}", 1)
    return form.replace("COUNT", "2")
