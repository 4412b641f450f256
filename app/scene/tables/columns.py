"""Which columns of a text table are coordinates, which holds the names, and which the true labels."""

import re
from dataclasses import replace

import numpy as np

from ....geometry.arrays import Floats
from .column_names import is_aside, is_axis, is_name, label_rank, plain_name
from .labels import as_labels, as_names
from .numbers import read_numbers
from .orientation import either_way, orientation
from .reading import COLUMNS, NO_LABELS, ROWS, AmbiguousFile, Answer, Dataset
from .text import DATE_OR_TIME, MISSING, NUMBER, Table

_XYZ = ("x", "y", "z")
# A number with a unit, a bracket or thousands separators is to be refused, not dropped as a name.
_MEANT_AS_NUMBER = re.compile(r"[^\w']*\d")
_NUMBERED_AXIS = re.compile(r"(x|d|dim|dimension|axis|coord|coordinate|pc|f|feature|v|var) ?\d+")
_SUMMARY = re.compile(r"((grand )?totals?|sum(me)?|gesamt|mean|average|median|mittelwert):?", re.IGNORECASE)
_NO_COORDINATES = "No column holds coordinates: all are names, numbering or labels."


def from_table(table: Table) -> Dataset:
    """The table's points, apart from its row numbers, names and labels."""
    columns = _Columns(table)
    way, guessed = columns.orientation()
    return replace(columns.by_rows() if way == ROWS else columns.by_columns(), guessed=guessed)


class _Columns:
    def __init__(self, table: Table) -> None:
        self.table, reading = table, table.reading
        width = max(len(table.names), *map(len, table.sample))
        self.names = [plain_name(name) for name in table.names] + [""] * (width - len(table.names))
        self.keep, self.skip = (
            {self._find(name) for name in given} for given in (reading.keep, reading.skip)
        )
        # A table in a sheet need not start in column A.
        self.first = next((column for column in range(width) if any(self._sample(column))), 0)
        self.labels = None
        if reading.labels not in (None, NO_LABELS) and reading.points_in != COLUMNS:
            self.labels = self._find(str(reading.labels))
        self.numeric = [
            column
            for column in range(width)
            if column not in self.skip and column != self.labels and self._may_be_coordinate(column)
        ]
        if not self.numeric:
            raise table.fault(table.start, None, _NO_COORDINATES)
        self.values = read_numbers(table, self.numeric)
        self.by_column = dict(zip(self.numeric, self.values.T, strict=True))
        self.whole = {column for column in self.numeric if _is_whole(self.by_column[column])}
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
        if (wide or shape[0] <= 4) and self.first in self.aside and not {"x", "y"}.issubset(self.names):
            heads = [plain_name(cell) for cell in table.column(self.first) if not is_aside(cell)]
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
        headed = not table.names_may_be_title and not all(
            self.names[column].isdigit() for column in self.kept
        )
        if (table.names and headed) or self.labels is not None or any(map(self._is_words, self.aside)):
            return ROWS, False
        return orientation(shape)

    def by_rows(self) -> Dataset:
        kept, names = list(self.kept), self.names
        if not self.whole.issuperset(kept):
            for column in sorted(self.whole.intersection((kept[0], kept[-1])) - self.keep):
                if not self._is_surely_axis(column):
                    self._ask_if_doubtful(column)
        if sorted(names[column] for column in kept) == list(_XYZ[: len(kept)]):
            kept.sort(key=names.__getitem__)
        texts = {column: self.table.column(column) for column in self.aside if self._may_be_told(column)}
        tracks = [f"{axis}{frame + 1}" for frame in range(max(2, len(kept) // 2)) for axis in "xy"]
        data = Dataset(
            points=self._coordinates(kept),
            trajectories=[names[column].replace(" ", "") for column in kept] == tracks,
            coordinates=frozenset(kept),
        )
        named = [
            column for column in texts if column != self.labels and self._holds_names(column, texts[column])
        ]
        naming = min(
            named, key=lambda column: (not is_name(names[column]), "name" not in names[column]), default=None
        )
        if naming is not None:
            data = replace(data, names=as_names(texts.pop(naming)))
        self._refuse_summary()
        labelling = None
        for column in self._label_columns(texts):
            if labels := as_labels(texts[column]):
                data = replace(data, truth=labels[0], classes=labels[1], labels=self._called(column))
                labelling = column
                break
            if column == self.labels:
                raise self.table.fault(self.table.start, column, "Labels are whole numbers or words.")
        unused = [column for column in self.aside if names[column] and column not in (naming, labelling)]
        return replace(data, left_out=tuple(map(self._called, unused)))

    def by_columns(self) -> Dataset:
        """The header names the points, and the first column may name the rows."""
        table, wanted = self.table, self.table.reading.labels
        values = self._coordinates(self.kept)
        heads = table.column(self.first) if self.first in self.aside else [""] * len(values)
        rows = [row for row, head in enumerate(heads) if label_rank(head) is not None and wanted is None]
        if wanted is None and not any(heads) and _may_be_labels(values[-1]) and not _is_whole(values[0]):
            last = {"points_in": COLUMNS, "labels": str(len(values))}
            fault = table.fault(len(table.rows) - 1, None, "This row could be labels or a coordinate.")
            raise AmbiguousFile(str(fault), {"true labels": last, "a coordinate": {"labels": NO_LABELS}})
        if wanted and wanted != NO_LABELS:
            rows = [_position(wanted, heads, "row")]
        coordinates = [row for row, head in enumerate(heads) if row not in rows and not is_aside(head)]
        if not coordinates:
            raise table.fault(table.start, None, "No row holds coordinates.")
        data = Dataset(
            points=values[coordinates].T.copy(), points_in=COLUMNS, coordinates=frozenset(self.kept)
        )
        if rows and (labels := as_labels(list(map(str, values[rows[0]].tolist())))):
            data = replace(data, truth=labels[0], classes=labels[1], labels=f"row {rows[0] + 1}")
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

    def _find(self, name: str) -> int:
        return _position(name, [*self.table.names, *self.names[len(self.table.names) :]], "column")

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

    def _refuse_summary(self) -> None:
        table = self.table
        last = len(table.rows) - 1
        for row in range(max(table.start, last - 3), last + 1):
            if summary := next(filter(_SUMMARY.fullmatch, table.cells(row)[:2]), None):
                problem = (
                    f"The row {summary!r} seems to sum up the points, not to be one. Remove or rename it."
                )
                raise table.fault(row, None, problem)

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
        return any(
            NUMBER.fullmatch(cell) or (_MEANT_AS_NUMBER.match(cell) and not DATE_OR_TIME.match(cell))
            for cell in cells
        ) or all(MISSING.fullmatch(cell) or (not cell and is_axis(name)) for cell in cells)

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
            return _counts_rows(self.by_column[column])
        # As in scikit-learn: x1, x2, x3, y.
        return name == "y" and "x" not in names and sum(other[-1:].isdigit() for other in names) > 1

    def _is_surely_axis(self, column: int) -> bool:
        """R calls row numbers X, and MATLAB and pandas number a column of labels like any other."""
        name = self.names[column]
        if name in _XYZ:
            return {"x", "y"}.issubset(self.names) and self.names.count(name) == 1
        return name[:1] in _XYZ and name[1:].isdigit()

    def _ask_if_doubtful(self, column: int) -> None:
        """Whole numbers at one end of rows of decimals are often, but not always, an index or labels."""
        values, start = self.by_column[column], self.table.start
        headless = column == self.first and len(self.table.names) < len(self.names)
        shuffled = headless and len(np.unique(values)) == len(values) >= 6 and values.min() >= 0
        if shuffled or _counts_rows(values):
            raise self._question(start, column, "This column could be row numbers or a coordinate.", False)
        if _may_be_labels(values):
            raise self._question(start, column, "This column could be labels or a coordinate.")

    def _question(self, row: int, column: int, problem: str, labels: bool = True) -> AmbiguousFile:
        number, reading = str(column + 1), self.table.reading
        answers: dict[str, Answer] = {}
        if labels and self.labels is None and column in self.whole:
            answers["true labels"] = {"labels": number}
        answers["a column to leave out"] = {"skip": (*reading.skip, number)}
        answers["a coordinate"] = {"keep": (*reading.keep, number)}
        return AmbiguousFile(str(self.table.fault(row, column, problem)), answers)


def _is_whole(values: Floats) -> bool:
    return bool(values[0].is_integer() and (values == np.rint(values)).all())


def _counts_rows(values: Floats) -> bool:
    return bool(len(values) >= 4 and values[0] in (0, 1) and (np.diff(values) == 1).all())


def _may_be_labels(values: Floats) -> bool:
    if len(values) < 6 or not _is_whole(values):
        return False
    distinct, counts = np.unique(values, return_counts=True)
    return bool(len(distinct) > 1 and counts.min() > 1 and (np.diff(distinct) <= 2).all())


def _position(wanted: str, names: list[str], kind: str) -> int:
    """The place of the row or column with this name, or this number counted from 1."""
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    for same in (str, str.casefold, plain_name):
        if (
            same(wanted)
            and same(wanted) in (known := [same(name) for name in names])
            and not wanted.isdecimal()
        ):
            return known.index(same(wanted))
    raise ValueError(f"There is no {kind} {wanted!r}. Give its name, or a number from 1 to {len(names)}.")
