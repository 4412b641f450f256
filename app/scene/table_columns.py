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
_SAY_WHICH = "Say which in a header row: a coordinate is named like x or x1, and other columns id or label."


def coordinates(table: Table) -> Floats:
    """The table's numbers, without its row numbers, names and labels."""
    width = max(map(len, table.sample))
    names = [plain_name(name) for name in table.names] + [""] * (width - len(table.names))
    columns = [column for column in range(width) if _may_be_coordinate(table, names, column)]
    if not columns:
        raise table.fault(
            table.start, None, "No column holds coordinates; all are names, numbering or labels."
        )
    values = read_numbers(table, columns)
    whole = dict(zip(columns, (values == np.rint(values)).all(axis=0).tolist(), strict=True))
    beside_decimals = not all(whole.values())
    kept = [
        place
        for place, column in enumerate(columns)
        if not _is_index_or_label(table, names, column, values[:, place], whole[column], beside_decimals)
    ]
    if not kept:
        raise table.fault(
            table.start, None, "No column holds coordinates; all are names, numbering or labels."
        )
    for place in {kept[0], kept[-1]}:
        alone = len(kept) > 1 and sum(whole[columns[other]] for other in kept) == 1
        if alone and whole[columns[place]] and not is_axis(names[columns[place]]):
            _refuse_if_ambiguous(table, columns[place], values[:, place])
    if sorted(names[columns[place]] for place in kept) == list(_XYZ[: len(kept)]):
        kept.sort(key=lambda place: names[columns[place]])
    return values if kept == list(range(len(columns))) else values.take(kept, axis=1)


def _may_be_coordinate(table: Table, names: list[str], column: int) -> bool:
    name = names[column]
    if not table.names_may_be_title:
        if is_aside(name) or (name and not is_axis(name) and all(axis in names for axis in _XYZ)):
            return False
        if name in _XYZ and "x" in names:
            return True
    cells = [row[column] for row in table.sample if column < len(row)]
    if column >= len(table.names) and 2 * len(cells) <= len(table.sample):
        return False  # cells that stick out are refused with their own line
    return any(
        NUMBER.fullmatch(cell) or (_MEANT_AS_NUMBER.match(cell) and not _DATE_OR_TIME.match(cell))
        for cell in cells
    ) or all(MISSING.fullmatch(cell) or (not cell and is_axis(name)) for cell in cells)


def _is_index_or_label(
    table: Table, names: list[str], column: int, values: Floats, whole: bool, beside_decimals: bool
) -> bool:
    """Whether a column of numbers is no coordinate, where its name alone does not settle it."""
    name = names[column]
    if column == 0 and table.names and not name:
        if not whole:
            raise table.fault(
                max(table.start - 1, 0),
                0,
                "This cell is empty, but the column below does not number the rows.",
            )
        return True
    if whole and is_aside(name):
        if not beside_decimals:
            raise table.fault(table.start, column, f"{name!r} above could be a name or a title. {_SAY_WHICH}")
        return True
    # As in scikit-learn: x1, x2, x3, y.
    return whole and name == "y" and "x" not in names and sum(other[-1:].isdigit() for other in names) > 1


def _refuse_if_ambiguous(table: Table, column: int, values: Floats) -> None:
    """Whole numbers at one end of rows of decimals are often, but not always, an index or labels."""
    if len(values) >= 4 and values[0] in (0, 1) and (np.diff(values) == 1).all():
        raise table.fault(
            table.start, column, f"This column could be row numbers or a coordinate. {_SAY_WHICH}"
        )
    distinct, counts = np.unique(values, return_counts=True)
    if len(values) >= 6 and len(distinct) > 1 and counts.min() > 1 and (np.diff(distinct) <= 2).all():
        raise table.fault(table.start, column, f"This column could be labels or a coordinate. {_SAY_WHICH}")
