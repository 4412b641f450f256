"""The preview of a points file, where the user settles how it is read."""

from collections.abc import Callable, Container
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QRadioButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...solver.assumptions import point_name
from ..picture.guides import number_text
from ..scene.document import Scene
from ..scene.opening import Opening, try_reading
from ..scene.tables.excerpt import Excerpt
from ..scene.tables.reading import COLUMNS, NO_LABELS, ROW, ROWS, AmbiguousFile, Dataset, Reading
from .widgets import complain, scrolling
from .worker import Worker, explanation

_SHOWN_POINTS, _SHOWN_AXES = 100, 40
_MOST_ANSWERS = 12
_MARKED = QColor("#ffe08a")
_Button = QDialogButtonBox.StandardButton
_Check = Qt.CheckState


class ImportDialog(QDialog):
    """`on_add` is offered beside `on_open` whenever the points have as many coordinates as `dimension`."""

    def __init__(
        self,
        parent: QWidget,
        opening: Opening,
        on_open: Callable[[Opening], None],
        on_add: Callable[[Dataset], None] | None,
        dimension: int,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Read {opening.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.opening, self._reading, self._dimension = opening, opening.reading, dimension
        self._worker = Worker(self)
        self.finished.connect(self._worker.close)
        self.summary, self.detail = (
            QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText) for _ in range(2)
        )
        self.summary.setStyleSheet("font-size: 13pt; font-weight: bold")
        self.table = QTableWidget()
        self.table.setShowGrid(False)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setAlternatingRowColors(True)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName("Preview")
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.answers: list[QPushButton] = []
        self._answers_page = scrolling(QWidget())
        preview = QVBoxLayout()
        preview.addWidget(self.table, 1)
        preview.addWidget(self._answers_page)

        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel | _Button.Reset)
        self.open_button, self.reset_button = buttons.button(_Button.Ok), buttons.button(_Button.Reset)
        self.open_button.setText("&Open" if on_add is None else "&Open as a new scene")
        self.add_button = buttons.addButton("&Add to the scene", QDialogButtonBox.ButtonRole.ActionRole)
        self.add_button.setVisible(on_add is not None)
        self.open_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.reset_button.clicked.connect(lambda: self._read(Reading()))
        self.accepted.connect(lambda: on_open(self.opening))
        self.add_button.clicked.connect(lambda: self._add(on_add))

        middle = QHBoxLayout()
        middle.addWidget(self._choices())
        middle.addLayout(preview, 1)
        column = QVBoxLayout(self)
        column.addWidget(self.summary)
        column.addWidget(self.detail)
        column.addSpacing(6)
        column.addLayout(middle, 1)
        column.addWidget(buttons)
        self.resize(820, 460)
        self._show(opening)

    def _choices(self) -> QWidget:
        self.variable, self.labels, self.columns = QComboBox(), QComboBox(), QListWidget()
        self.ways = {ROWS: QRadioButton("a &row"), COLUMNS: QRadioButton("a &column")}
        ways = QHBoxLayout()
        for way, button in self.ways.items():
            button.setAutoExclusive(False)  # neither is checked while it is in question
            button.clicked.connect(partial(self._choose_way, way))
            ways.addWidget(button)
        self.variable.activated.connect(lambda: self._read(Reading(variable=self.variable.currentData())))
        self.labels.activated.connect(self._choose_labels)
        self.columns.itemChanged.connect(self._choose_column)
        panel = QWidget()
        panel.setFixedWidth(290)
        self._form = QFormLayout(panel)
        self._form.setContentsMargins(0, 0, 6, 0)
        self._form.addRow("&Sheet" if self.opening.contents.tables else "&Variable", self.variable)
        self._form.addRow("A point is", ways)
        self._form.addRow("True &labels", self.labels)
        self._form.addRow("&Use", self.columns)
        return panel

    def _add(self, on_add: Callable[[Dataset], None] | None) -> None:
        if on_add and self.opening.data:
            self.close()
            on_add(self.opening.data)

    def _choose_way(self, way: str, _: bool = True) -> None:
        # In a table, labels that were a column would now be a row.
        chosen = self._reading.labels
        kept = chosen if chosen == NO_LABELS or way == self._way() else None
        self._read(replace(self._reading, points_in=way, labels=kept))

    def _way(self) -> str | None:
        return self.opening.data.points_in if self.opening.data else self.opening.reading.points_in

    def _choose_labels(self) -> None:
        chosen = self.labels.currentData()
        # A variable's length can settle the way; the rows or columns were listed for this way.
        way = self._reading.points_in if chosen in self.opening.contents.variables else self._way()
        self._read(replace(self._reading, labels=chosen, points_in=way))

    def _choose_column(self, item: QListWidgetItem) -> None:
        place, reading = self.opening.parts[item.text()], self._reading
        option, used = place.option, item.checkState() == _Check.Checked
        keep, skip = (
            tuple(each for each in given if each != option) for given in (reading.keep, reading.skip)
        )
        labelling = reading.labels == str(place.number) and (place.kind == ROW) == (self._way() == COLUMNS)
        keep, skip = ((*keep, option), skip) if used else (keep, (*skip, option))
        self._read(replace(reading, keep=keep, skip=skip, labels=None if labelling else reading.labels))

    def _answer(self, answer: dict[str, Any], _: bool = False) -> None:
        self._read(replace(self._reading, **answer))

    def _read(self, reading: Reading) -> None:
        self._reading, contents = reading, self.opening.contents
        self.open_button.setEnabled(False)
        self.add_button.setEnabled(False)
        self._worker.cancel()
        self._worker.submit(
            lambda _: try_reading(contents, reading),
            self._show,
            lambda error: complain(self, explanation(error)),
        )

    def _show(self, opening: Opening) -> None:
        self.opening, data, problem = opening, opening.data, opening.problem
        self._show_choices(opening)
        self.open_button.setEnabled(data is not None)
        self.add_button.setEnabled(data is not None and data.points.shape[1] == self._dimension)
        self.reset_button.setEnabled(opening.reading != Reading())
        self.table.setVisible(bool(data or opening.excerpt))
        self._answers_page.setVisible(isinstance(problem, AmbiguousFile) or not (data or opening.excerpt))
        if data:
            self.summary.setText(data.size)
            self.detail.setText(data.origin[0].upper() + data.origin[1:])
            self._show_points(data)
            if not self.focusWidget() or self.focusWidget() in self.answers:
                self.open_button.setFocus()
            return
        asking = isinstance(problem, AmbiguousFile)
        self.summary.setText("Which is meant?" if asking else "The points cannot be read this way")
        message = problem.question if isinstance(problem, AmbiguousFile) else str(problem)
        self.detail.setText(message.removeprefix(f"{opening.contents.path}: "))
        self._show_answers(
            problem.answers if isinstance(problem, AmbiguousFile) else {}, bool(opening.excerpt)
        )
        if opening.excerpt:
            self._show_excerpt(opening.excerpt)

    def _show_choices(self, opening: Opening) -> None:
        data, reading = opening.data, opening.reading
        _fill(self.variable, opening.variables, data.variable if data else reading.variable)
        if len(opening.variables) == 1:
            self.variable.setCurrentIndex(0)
        self._form.setRowVisible(self.variable, any(opening.variables.values()))
        found = f"Found: {data.labels or 'none'}" if data and reading.labels is None else "Find them"
        _fill(self.labels, {found: None, "None": NO_LABELS} | opening.labels, reading.labels)
        for way, button in self.ways.items():
            button.setChecked(way == self._way())
            button.setEnabled(not (data and data.trajectories and opening.contents.variables))
        self._form.setRowVisible(self.columns, bool(opening.parts))
        with QSignalBlocker(self.columns):
            if [self.columns.item(row).text() for row in range(self.columns.count())] != list(opening.parts):
                self.columns.clear()
                self.columns.addItems(list(opening.parts))
            for row, place in enumerate(opening.parts.values()):
                unused = place in data.unused if data else place.option in reading.skip
                self.columns.item(row).setCheckState(_Check.Unchecked if unused else _Check.Checked)

    def _show_answers(self, answers: dict[str, dict[str, Any]], in_a_row: bool) -> None:
        page = QWidget()
        box = QHBoxLayout(page) if in_a_row else QVBoxLayout(page)
        box.setContentsMargins(0, 0, 0, 0)
        self.answers = []
        for meaning, answer in list(answers.items())[:_MOST_ANSWERS]:
            button = QPushButton(meaning.replace("&", "&&"))
            button.setMinimumHeight(36)
            button.clicked.connect(partial(self._answer, answer))
            box.addWidget(button)
            self.answers.append(button)
        if not in_a_row:
            box.addStretch(1)
        self._answers_page.setMaximumHeight(page.sizeHint().height() if in_a_row else self.maximumHeight())
        self._answers_page.setWidget(page)
        if self.answers:
            self.answers[0].setFocus()

    def _show_excerpt(self, excerpt: Excerpt) -> None:
        numbers = list(next(iter(excerpt.cells.values())))
        columns = {str(number): [cells[number] for cells in excerpt.cells.values()] for number in numbers}
        self._show_cells(list(map(str, excerpt.cells)), columns, ())
        marked = [
            item
            for row, line in enumerate(excerpt.cells)
            for column, number in enumerate(numbers)
            if excerpt.is_about(line, number) and (item := self.table.item(row, column))
        ]
        for item in marked:
            item.setBackground(_MARKED)
            item.setForeground(Qt.GlobalColor.black)
        if marked:  # once the table has its size
            QTimer.singleShot(
                0, self.table, partial(self.table.scrollTo, self.table.indexFromItem(marked[0]))
            )

    def _show_points(self, data: Dataset) -> None:
        count, dimension = data.points.shape
        shown = data.points[:_SHOWN_POINTS, :_SHOWN_AXES]
        first = Scene(
            points=shown,
            dimension=shown.shape[1],
            classes=data.classes,
            truth=None if data.truth is None else data.truth[:_SHOWN_POINTS],
        )
        words: dict[str, list[str]] = {}
        if data.names:
            words["name"] = list(data.names[:_SHOWN_POINTS])
        if data.truth is not None:
            words["true label"] = [first.class_of(row) for row in range(len(shown))]
        numbers = {
            "xyz"[axis] if dimension <= 3 else str(axis + 1): [number_text(value, 6) for value in values]
            for axis, values in enumerate(shown.T.tolist())
        }
        columns = words | numbers | ({"…": ["…"] * len(shown)} if dimension > _SHOWN_AXES else {})
        rows = [point_name(row, count) for row in range(len(shown))] + ["…"] * (count > _SHOWN_POINTS)
        self._show_cells(rows, columns, words)

    def _show_cells(self, rows: list[str], columns: dict[str, list[str]], words: Container[str]) -> None:
        self.table.clear()
        self.table.setRowCount(len(rows))
        self.table.setColumnCount(len(columns))
        self.table.setHorizontalHeaderLabels(list(columns))
        self.table.setVerticalHeaderLabels(rows)
        for column, (title, cells) in enumerate(columns.items()):
            side = Qt.AlignmentFlag.AlignHCenter if title in words else Qt.AlignmentFlag.AlignRight
            for row, cell in enumerate(cells):
                item = QTableWidgetItem(cell)
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                self.table.setItem(row, column, item)
        self.table.horizontalHeader().setDefaultSectionSize(90)


def _fill(box: QComboBox, entries: dict[str, Any], current: str | None) -> None:
    box.clear()
    for text, value in entries.items():
        box.addItem(text, value)
    values = list(entries.values())
    box.setCurrentIndex(values.index(current) if current in values else -1)
