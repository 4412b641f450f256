"""Which columns of a text table are coordinates, which holds the names, and which the true labels."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from ....geometry.arrays import Floats, Indices
from .cells import DATE_OR_TIME, MISSING, NUMBER, as_float, is_formula, is_meant_as_number, unmarked
from .column_names import is_aside, is_axis, is_name, is_summary, label_rank, may_be_measured, plain_name
from .doubts import Matrix, counts_up, is_whole, question
from .labels import as_labels, as_names
from .numbers import read_numbers
from .orientation import either_way, orientation
from .reading import (
    COLUMN,
    COLUMNS,
    NO_LABELS,
    ROW,
    ROWS,
    AmbiguousFile,
    CellError,
    Dataset,
    Place,
    places,
    position,
)
from .summaries import named_summaries
from .text import Table

_XYZ = ("x", "y", "z")
_XYZ_OR_NUMBERED = re.compile(r"[xyz]\d*")
_NUMBERED_AXIS = re.compile(r"(x|d|dim|dimension|axis|coord|coordinate|pc|f|feature|v|var) ?\d+")
_NOT_LABELS = "Labels are whole numbers or words."
_NO_COORDINATES = "No column holds coordinates: all are names, numbering or labels."


def from_table(table: Table) -> Dataset:
    """The table's points, apart from its row numbers, names and labels."""
    columns = _Columns(table)
    way, guessed = columns.orientation()
    return replace(columns.by_rows() if way == ROWS else columns.by_columns(), guessed=guessed)


class _Columns:
    def __init__(self, table: Table) -> None:
        self.table, reading = table, table.reading
        self._text = cache(table.column)
        width = max(len(table.names), *map(len, table.sample))
        self.names = [plain_name(name) for name in table.names] + [""] * (width - len(table.names))
        heads = [*table.names, *self.names[len(table.names) :]]
        self.sure, self.skipped = (places(given, heads) for given in (reading.keep, reading.skip))
        self.keep, self.skip = (
            {number - 1 for kind, number in given if kind == COLUMN} for given in (self.sure, self.skipped)
        )
        # A table in a sheet need not start in column A.
        self.first = next((column for column in range(width) if any(self._sample(column))), 0)
        self.labels = None
        if reading.labels not in (None, NO_LABELS) and reading.points_in != COLUMNS:
            self.labels = position(str(reading.labels), heads, COLUMN)
            self.skip.discard(self.labels)  # labels are left out of the coordinates anyway
        self.numeric = [
            column
            for column in range(width)
            if column not in self.skip and column != self.labels and self._may_be_coordinate(column)
        ]
        if not self.numeric:
            raise table.fault(table.start, None, _NO_COORDINATES)
        self.values = read_numbers(table, self.numeric)
        self.by_column = dict(zip(self.numeric, self.values.T, strict=True))
        self.whole = {column for column in self.numeric if is_whole(self.by_column[column])}
        self.kept = [column for column in self.numeric if not self._is_index_or_label(column)]
        if not self.kept:
            raise table.fault(table.start, None, _NO_COORDINATES)
        self.aside = sorted(set(range(width)).difference(self.kept, self.skip))

    def orientation(self) -> tuple[str, bool]:
        table = self.table
        if table.reading.points_in:
            return table.reading.points_in, False
        shape = len(self.values), len(self.kept)
        wide = shape[0] < shape[1]
        headed = (
            bool(table.names)
            and not table.names_may_be_title
            and not all(self.names[column].isdigit() for column in self.kept)
        )
        if (wide or shape[0] <= 4) and self.first in self.aside and not {"x", "y"}.issubset(self.names):
            heads = [plain_name(cell) for cell in self._text(self.first) if not is_aside(cell)]
            if len(heads) > 1 and heads == list("xyzw"[: len(heads)]):
                if not wide:
                    raise either_way(shape)
                return COLUMNS, False
            if (
                wide
                and heads
                and all(map(_NUMBERED_AXIS.fullmatch, heads))
                and not is_name(self.names[self.first])
            ):
                return orientation(shape)
            if (
                self._is_words(self.first)
                and not headed
                and 1 < shape[0] <= 4
                and shape[1] >= max(8, 2 * shape[0])
            ):
                raise either_way(shape)  # the words may name the coordinates
        if headed or self.labels is not None or any(map(self._is_words, self.aside)):
            return ROWS, False
        return orientation(shape)

    def by_rows(self) -> Dataset:
        kept, names = self.kept, self.names
        self._ask_about_gaps_and_names()
        sure = {Place(COLUMN, column + 1) for column in self.whole if self._is_surely_axis(column)}
        points = self._coordinates(kept)
        if names[0] == "point" and self.table.cells(len(self.table.rows) - 1)[0] == str(len(points) - 1):
            sure.add(Place(ROW, self.table.rows.numbers.item(-1)))  # it is numbered as a point
        self._ask_if_doubtful(points, ROWS, self.table.rows.numbers[self.table.start :], sure)
        if kept != (ordered := sorted(kept, key=names.__getitem__)) and [
            names[column] for column in ordered
        ] == list(_XYZ[: len(kept)]):
            points = self._coordinates(ordered)
        texts = {column: self._text(column) for column in self.aside if self._may_be_told(column)}
        tracks = [f"{axis}{frame + 1}" for frame in range(max(2, len(kept) // 2)) for axis in "xy"]
        data = Dataset(
            points=points,
            trajectories=[names[column].replace(" ", "") for column in kept] == tracks,
            unused=self._unused(),
        )
        named = [
            column for column in texts if column != self.labels and self._holds_names(column, texts[column])
        ]
        naming = min(
            named, key=lambda column: (not is_name(names[column]), "name" not in names[column]), default=None
        )
        if naming is not None:
            data = replace(data, names=as_names(unmarked(texts.pop(naming))))
        labelling = None
        for column in self._label_columns(texts):
            if labels := as_labels(unmarked(texts[column])):
                data = replace(data, truth=labels[0], classes=labels[1], labels=self._called(column))
                labelling = column
                break
            if column == self.labels:
                raise self.table.fault(self.table.start, column, _NOT_LABELS)
        told = [column for column in self.aside if names[column] or self._is_words(column)]
        left_out = [self._called(column) for column in told if column not in (naming, labelling)]
        return replace(data, left_out=tuple(left_out))

    def by_columns(self) -> Dataset:
        """The header names the points, and the first column may name the rows."""
        table, wanted = self.table, self.table.reading.labels
        values = self._coordinates(self.kept)
        heads = self._text(self.first) if self.first in self.aside else [""] * len(values)
        lines = table.rows.numbers[table.start :]
        rows = [row for row, head in enumerate(heads) if label_rank(head) is not None and wanted is None]
        if wanted and wanted != NO_LABELS:
            rows = [self._row(wanted, heads, lines)]
        every = [Place(ROW, line) for line in lines.tolist()]
        coordinates = [
            row
            for row, head in enumerate(heads)
            if row not in rows and (every[row] in self.sure or not is_aside(head))
        ]
        if not coordinates:
            raise table.fault(table.start, None, "No row holds coordinates.")
        points = values[coordinates].T.copy()
        axes = {every[row] for row in coordinates if _XYZ_OR_NUMBERED.fullmatch(plain_name(heads[row]))}
        self._ask_if_doubtful(points, COLUMNS, lines[coordinates], axes)
        aside = set(every).difference(map(every.__getitem__, coordinates))
        data = Dataset(points=points, points_in=COLUMNS, unused=self._unused() | aside)
        if rows and (labels := as_labels(list(map(str, values[rows[0]].tolist())))):
            data = replace(data, truth=labels[0], classes=labels[1], labels=str(every[rows[0]]))
        elif rows and wanted:
            raise self._fault(every[rows[0]], _NOT_LABELS)
        header = [table.names[column] for column in self.kept if column < len(table.names)]
        if (
            len(header) == len(self.kept)
            and not table.names_may_be_title
            and not all(map(str.isdigit, header))
        ):
            data = replace(data, names=as_names(header))
        return data

    def _coordinates(self, kept: list[int]) -> Floats:
        return (
            self.values if kept == self.numeric else np.column_stack([self.by_column[each] for each in kept])
        )

    def _row(self, wanted: str, heads: list[str], lines: Indices) -> int:
        """The row of the body with this name, or on this line."""
        if wanted.isdecimal() and int(wanted) in lines:
            return int(lines.searchsorted(int(wanted)))
        if wanted.isdecimal() or not any(heads):
            raise ValueError(f"There is no row {wanted!r}. Give a line from {lines[0]} to {lines[-1]}.")
        return position(wanted, heads, ROW)

    def _unused(self) -> frozenset[Place]:
        return frozenset(self.skipped.union(Place(COLUMN, column + 1) for column in self.aside))

    def _called(self, column: int) -> str:
        name = self.table.names[column] if self.names[column] and not self.table.names_may_be_title else ""
        return f"column {column + 1}" + f" ({name[:30]})" * bool(name)

    def _sample(self, column: int) -> list[str]:
        return [row[column] for row in self.table.sample if column < len(row)]

    def _is_words(self, column: int) -> bool:
        return any(
            cell and not (NUMBER.fullmatch(cell) or DATE_OR_TIME.match(cell)) for cell in self._sample(column)
        )

    def _label_rank(self, column: int) -> int | None:
        return 1 if self.names[column] == "y" else label_rank(self.names[column])

    def _may_be_told(self, column: int) -> bool:
        """Whether the column could hold names or labels, and so is worth reading whole."""
        named = self._label_rank(column) is not None or self.names[column] == "name"
        return column == self.labels or named or self._is_words(column)

    def _holds_names(self, column: int, cells: list[str]) -> bool:
        name = self.names[column]
        if is_name(name):
            return any(cells)
        distinct = len(set(cells)) == len(cells) and all(cells) and self._is_words(column)
        # To many people a point's label is its name.
        return distinct and (not is_aside(name) or (name == "label" and "name" not in self.names))

    def _label_columns(self, texts: dict[int, list[str]]) -> list[int]:
        """The likeliest first."""
        if self.table.reading.labels:
            return [] if self.labels is None else [self.labels]
        ranks = {column: rank for column in texts if (rank := self._label_rank(column)) is not None}
        unnamed = [
            column
            for column, cells in texts.items()
            if not self.names[column] and all(cells) and 1 < len(set(cells)) <= len(cells) // 2
        ]
        return sorted(ranks, key=ranks.__getitem__) + unnamed * (len(unnamed) == 1)

    def _may_be_coordinate(self, column: int) -> bool:
        table, names, name = self.table, self.names, self.names[column]
        if column in self.keep:
            return True
        if not table.names_may_be_title:
            # Where the points are columns, the header holds their names, whatever those look like.
            if column > self.first and table.reading.points_in == COLUMNS:
                name = ""
            if is_aside(name) or (name and not is_axis(name) and all(axis in names for axis in _XYZ)):
                return False
            if name in _XYZ and "x" in names:
                return True
        cells = self._sample(column)
        if not cells or (column >= len(table.names) and 2 * len(cells) <= len(table.sample)):
            return False  # cells that stick out are refused with their own line
        return any(map(is_meant_as_number, cells)) or all(
            MISSING.fullmatch(cell) or is_formula(cell) or (not cell and is_axis(name)) for cell in cells
        )

    def _is_index_or_label(self, column: int) -> bool:
        """Whether a column of numbers is no coordinate, where its name alone does not settle it."""
        table, names, name = self.table, self.names, self.names[column]
        only_whole = len(self.whole) == len(self.numeric)
        if column in self.keep:
            return False
        if column == self.first and table.names and not name:
            # In a grid, a column that repeats itself is likelier to be a coordinate that lost its first cell.
            if column not in self.whole or (
                only_whole and len(np.unique(self.by_column[column])) < len(self.values)
            ):
                problem = "This cell is empty, but the column below does not number the rows."
                raise self._question(max(table.start - 1, 0), column, problem)
            return True
        if column not in self.whole or table.reading.points_in == COLUMNS:
            return False
        if is_aside(name):
            if only_whole:
                raise self._question(table.start, column, f"{name!r} above could be a name or a title.")
            return True
        if column == self.first and name not in _XYZ and {"x", "y"}.issubset(names) and not only_whole:
            return counts_up(self.by_column[column]) and self.by_column[column][0] <= 1
        # As in scikit-learn: x1, x2, x3, y.
        return name == "y" and "x" not in names and sum(other[-1:].isdigit() for other in names) > 1

    def _is_surely_axis(self, column: int) -> bool:
        """R calls row numbers X, and MATLAB and pandas number a column of labels like any other."""
        name = self.names[column]
        if name in _XYZ:
            return {"x", "y"}.issubset(self.names) and self.names.count(name) == 1
        return name[:1] in _XYZ and name[1:].isdigit()

    def _ask_about_gaps_and_names(self) -> None:
        """What is left out of the coordinates for its name, or divides them, must look the part."""
        table, names = self.table, self.names
        for column in self.aside:
            cells = self._sample(column)
            if not any(cells) and not names[column] and self.kept[0] < column < self.kept[-1]:
                problem = "This column is empty, so what is right of it could be another table."
                right = [str(other + 1) for other in range(column + 1, len(names))]
                answers = {
                    meaning: {"skip": (*table.reading.skip, *skipped)}
                    for meaning, skipped in (("one table", [str(column + 1)]), ("only the left one", right))
                }
                raise table.fault(table.start, column, problem).asking(answers)
            doubtful = (
                may_be_measured(names[column]) and not {"x", "y"}.issubset(names) and column != self.labels
            )
            if (
                doubtful
                and all(map(NUMBER.fullmatch, cells))
                and not all(as_float(cell).is_integer() for cell in cells)
            ):
                raise self._question(
                    table.start, column, "This column is named as no coordinate, but holds decimals."
                )

    def _ask_if_doubtful(self, points: Floats, way: str, lines: Indices, sure: set[Place]) -> None:
        table, columns = self.table, [column + 1 for column in self.kept]
        named = way == ROWS and bool(self.names[self.kept[0]]) and not table.names_may_be_title
        matrix = Matrix(points, way, lines, columns, self.sure | sure, table.reading, self._fault, named)
        self._ask_about_named_summaries(matrix)
        matrix.ask_if_doubtful()

    def _ask_about_named_summaries(self, matrix: Matrix) -> None:
        table = self.table
        lines = table.rows.numbers[table.start :]
        for column in self.aside[:2]:
            if self._is_words(column):
                rows = named_summaries(cells := self._text(column))
                found = [Place(ROW, line) for line in lines[rows].tolist()]
                if self.sure.isdisjoint(found) and found:
                    matrix.ask_about_summaries(found, cells[rows[0]])
        last = self.kept[-1]  # among other columns, a mean may well be one more feature
        if is_summary(self.names[last]) and not table.names_may_be_title and matrix.closing(COLUMN):
            matrix.ask_about_summaries([matrix.place(COLUMN, -1)], table.names[last])

    def _fault(self, place: Place, problem: str) -> CellError:
        table = self.table
        if place.kind == COLUMN:
            return table.fault(table.start, place.number - 1, problem)
        return table.fault(int(table.rows.numbers.searchsorted(place.number)), None, problem)

    def _question(self, row: int, column: int, problem: str) -> AmbiguousFile:
        fault, place = self.table.fault(row, column, problem), Place(COLUMN, column + 1)
        return question(fault, place, self.table.reading, column in self.whole)
