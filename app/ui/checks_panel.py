"""The paper's assumptions, lemmas and theorems, checked on the points on show."""

import html
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ...solver.checks import Check, run_checks
from ...solver.solution import Solution
from ..picture.theme import hex_code
from ..scene import edits
from .session import Session
from .widgets import TextPanel
from .worker import Worker, explanation

_LIVE_POINTS = 200  # larger scenes are checked when a drag pauses, so that checking does not slow it
_PAUSE_MS = 200


class ChecksPanel(TextPanel):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self.checks: list[Check] = []
        self.worker = Worker(self)
        self._checked: Solution | None = None
        self._asked: Solution | None = None
        self.linkActivated.connect(self._select_offenders)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._start)
        session.frame_changed.connect(self._follow_frame)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_frame()

    def _solution(self) -> Solution | None:
        return self.session.frame.study.solution if self.session.frame.study else None

    def _follow_frame(self) -> None:
        if not self.isVisible():
            return
        solution = self._solution()
        if solution is not self._asked:
            self._asked = solution
            self.worker.cancel()
            if solution is not None and len(solution.points) <= _LIVE_POINTS:
                self._start()
                self.worker.wait(0.04)
            else:
                self._pause.start()
        self._show()

    def _start(self) -> None:
        if (solution := self._asked) is None:
            return

        def finished(checks: list[Check]) -> None:
            self.checks, self._checked = checks, solution
            self._show()

        self.worker.submit(
            partial(run_checks, solution),
            finished,
            lambda error: self.setText(html.escape(explanation(error))),
        )

    def _show(self) -> None:
        solution = self._solution()
        if solution is None:
            self.setText("There is no graph to check.")
        elif solution is not self._checked:
            self.setText("Checking…")
        else:
            # On a small screen it is those that do not apply that are out of sight.
            listed = sorted(enumerate(self.checks), key=lambda each: each[1].verdict == "does not apply")
            self.setText("".join(self._paragraph(place, check) for place, check in listed))

    def _paragraph(self, place: int, check: Check) -> str:
        theme = self.session.theme
        marks = {"holds": ("✓", theme.gained), "fails": ("✗", theme.lost)}
        mark, colour = marks.get(check.verdict, ("–", theme.grey(0.6)))
        link = f' <a href="{place}">Select&nbsp;them</a>' * bool(len(check.points))
        return (
            f'<p style="margin: 0 0 8px 0"><b>{html.escape(check.title)}</b>&nbsp; '
            f'<b style="color: {hex_code(colour)}">{mark}&nbsp;{check.verdict.replace(" ", "&nbsp;")}</b><br>'
            f"{html.escape(check.detail)}{link}</p>"
        )

    def _select_offenders(self, place: str) -> None:
        scene = self.session.scene
        if self._checked is not None and self._checked.points.shape == scene.points.shape:
            self.session.look(
                edits.selected(scene, tuple(int(row) for row in self.checks[int(place)].points))
            )
