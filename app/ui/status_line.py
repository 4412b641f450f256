"""The counts, any assumption that fails, and the progress of a long solve."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from ...geometry.counting import counted
from ..picture.theme import hex_code
from ..scene import edits, wording
from .help import ASSUMPTIONS
from .session import Session
from .widgets import ElidedLabel, LinkLabel, styled, tool_button

_MESSAGE_MS = 8000


class StatusLine(QStatusBar):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, sizeGripEnabled=False)
        self.session = session
        self.counts = LinkLabel(self, indent=6)
        self.counts.linkActivated.connect(self._select_offenders)
        self.message = styled(ElidedLabel(self), "caption")
        self.counts.setContentsMargins(0, 0, 14, 0)
        self.progress = QProgressBar(self, textVisible=False, maximum=1000)
        self.progress.setMaximumSize(160, 14)
        self.cancel = tool_button("Cancel", "Stop solving. The points stay as they are")
        self.cancel.clicked.connect(session.cancel_solve)
        self.solve = tool_button("Solve", "Solve the points")
        self.solve.clicked.connect(session.solve_again)
        self.addPermanentWidget(self.counts)
        self.addPermanentWidget(self.message, 1)
        for widget in (self.progress, self.cancel, self.solve):
            self.addPermanentWidget(widget)
        # A bar that grew for its buttons would resize the views in the middle of a drag.
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        self._told = ""
        self._forget = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._forget.timeout.connect(lambda: self._tell(""))
        self._poll = QTimer(self, singleShot=True, interval=100)
        self._poll.timeout.connect(self._show_activity)
        session.told.connect(self._tell)
        session.frame_changed.connect(self._show_counts)
        session.activity_changed.connect(self._show_activity)

    def _tell(self, text: str) -> None:
        self._told = text
        if text:
            self._forget.start()
        self._show_activity()

    def _show_counts(self) -> None:
        frame = self.session.frame
        failures = wording.failed_assumptions(frame.study.solution) if frame.study else {}
        if frame.study is None:
            parts = [f"{counted(len(frame.scene.points), 'point')} in {frame.scene.dimension}D"]
        else:
            colour = hex_code(self.session.theme.lost)
            parts = wording.sizes(frame.study.solution)
            parts += [wording.form_name(frame.scene.form)] * (not frame.scene.form.is_plain)
            parts += [
                f'<a href="{number}" style="color: {colour}">{text}</a>' for number, text in failures.items()
            ]
        self.counts.setText("&nbsp; · &nbsp;".join(parts))
        self.counts.setToolTip("\n".join(f"Assumption {each}: {ASSUMPTIONS[each]}" for each in failures))
        self._show_activity()

    def _show_activity(self) -> None:
        session = self.session
        slow, fraction = session.slow, session.worker.fraction
        self.message.setText(session.problem or ("Solving…" if slow else self._told))
        self.progress.setVisible(slow)
        self.cancel.setVisible(slow)
        self.solve.setVisible(bool(session.problem))
        if slow:
            # Never Qt's moving "busy" bar: it repaints the window all the time, which starves the solver.
            self.progress.setValue(round(1000 * (fraction or 0)))
            self._poll.start()

    def _select_offenders(self, number: str) -> None:
        scene, study = self.session.scene, self.session.frame.study
        if study and study.solution.points.shape == scene.points.shape:
            failing = study.solution.fails_assumption1 if number == "1" else study.solution.fails_assumption2
            self.session.look(edits.selected(scene, tuple(failing.nonzero()[0].tolist())))
