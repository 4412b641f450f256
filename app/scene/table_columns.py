"""Which columns of a text table are coordinates."""

import re

import numpy as np

from ...geometry.arrays import Floats
from .column_names import is_aside, is_axis, plain_name
from .table_numbers import read_numbers
from .table_text import MISSING, NUMBER, Table

_XYZ = ("x", "y", "z")
# A number with a unit, a bracket or thousands separators is to be refused, not dropped as a name.
_MEANT_AS_NUMBER = re.compile(r"\W*\d")
_DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}($|[ T])|\d+:\d\d")
_SUMMARY = re.compile(r"((grand )?totals?|sum(me)?|gesamt|mean|average|median|mittelwert):?", re.IGNORECASE)
_NO_COORDINATES = "No column holds coordinates: all are names, numbering or labels."
_SAY_WHICH = "Say which in a header row: a coordinate is named like x or x1, and other columns id or label."


def coordinates(table: Table) -> Floats:
    """The table's numbers, without its row numbers, names and labels."""
    width = max(len(table.names), *map(len, table.sample))
    names = [plain_name(name) for name in table.names] + [""] * (width - len(table.names))
    columns = [column for column in range(width) if _may_be_coordinate(table, names, column)]
    if not columns:
        raise table.fault(table.start, None, _NO_COORDINATES)
    _refuse_summary(table)
    values = read_numbers(table, columns)
    by_column = dict(zip(columns, values.T, strict=True))
    whole = {column for column in columns if _is_whole(by_column[column])}
    kept = [column for column in columns if not _is_index_or_label(table, names, column, by_column, whole)]
    if not kept:
        raise table.fault(table.start, None, _NO_COORDINATES)
    if not whole.issuperset(kept):
        for column in sorted(whole.intersection((kept[0], kept[-1]))):
            if not is_axis(names[column]):
                _refuse_if_ambiguous(table, column, by_column[column])
    if sorted(names[column] for column in kept) == list(_XYZ[: len(kept)]):
        kept.sort(key=names.__getitem__)
    return values if kept == columns else np.column_stack([by_column[column] for column in kept])


def _is_whole(values: Floats) -> bool:
    return bool(values[0].is_integer() and (values == np.rint(values)).all())


def _refuse_summary(table: Table) -> None:
    last = len(table.rows) - 1
    for row in range(max(table.start, last - 3), last + 1):
        if summary := next(filter(_SUMMARY.fullmatch, table.cells(row)[:2]), None):
            raise table.fault(
                row,
                None,
                f"The row {summary!r} seems to sum up the points, not to be one. Remove or rename it.",
            )


def _may_be_coordinate(table: Table, names: list[str], column: int) -> bool:
    name = names[column]
    if not table.names_may_be_title:
        if is_aside(name) or (name and not is_axis(name) and all(axis in names for axis in _XYZ)):
            return False
        if name in _XYZ and "x" in names:
            return True
    cells = [row[column] for row in table.sample if column < len(row)]
    if not cells or (column >= len(table.names) and 2 * len(cells) <= len(table.sample)):
        return False  # cells that stick out are refused with their own line
    return any(
        NUMBER.fullmatch(cell) or (_MEANT_AS_NUMBER.match(cell) and not _DATE_OR_TIME.match(cell))
        for cell in cells
    ) or all(MISSING.fullmatch(cell) or (not cell and is_axis(name)) for cell in cells)


def _is_index_or_label(
    table: Table, names: list[str], column: int, by_column: dict[int, Floats], whole: set[int]
) -> bool:
    """Whether a column of numbers is no coordinate, where its name alone does not settle it."""
    name = names[column]
    only_whole = len(whole) == len(by_column)
    if column == 0 and table.names and not name:
        # In a grid, a column that repeats itself is likelier to be a coordinate that lost its first cell.
        if column not in whole or (only_whole and len(np.unique(by_column[0])) < len(by_column[0])):
            raise table.fault(
                max(table.start - 1, 0),
                0,
                "This cell is empty, but the column below does not number the rows.",
            )
        return True
    if column not in whole:
        return False
    if is_aside(name):
        if only_whole:
            raise table.fault(table.start, column, f"{name!r} above could be a name or a title. {_SAY_WHICH}")
        return True
    # As in scikit-learn: x1, x2, x3, y.
    return name == "y" and "x" not in names and sum(other[-1:].isdigit() for other in names) > 1


def _refuse_if_ambiguous(table: Table, column: int, values: Floats) -> None:
    """Whole numbers at one end of rows of decimals are often, but not always, an index or labels."""
    if len(values) >= 4 and values[0] in (0, 1) and (np.diff(values) == 1).all():
        raise table.fault(
            table.start, column, f"This column could be row numbers or a coordinate. {_SAY_WHICH}"
        )
    distinct, counts = np.unique(values, return_counts=True)
    if len(values) >= 6 and len(distinct) > 1 and counts.min() > 1 and (np.diff(distinct) <= 2).all():
        raise table.fault(table.start, column, f"This column could be labels or a coordinate. {_SAY_WHICH}")
