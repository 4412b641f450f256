"""The cells of a text table as numbers, or the place and cause of the first one that is not."""

import math
import re
from collections import Counter

import numpy as np

from ...geometry.arrays import Floats
from .table_text import MISSING, NUMBER, WHITESPACE, Table, filled_width

# Only a block that numpy cannot read is read cell by cell, so a fault late in a file is found quickly.
_BLOCK_ROWS = 4096
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_SPLIT_DECIMAL = re.compile(r"0\d+")


def read_numbers(table: Table, columns: list[int]) -> Floats:
    """The given columns of every row of the body, all finite."""
    width = Counter(map(len, table.sample)).most_common(1)[0][0]
    used = max(
        len(table.names), Counter(map(filled_width, table.sample)).most_common(1)[0][0], columns[-1] + 1
    )
    comma = _has_decimal_commas(table, columns)
    values = np.empty((len(table.rows) - table.start, len(columns)))
    for first in range(table.start, len(table.rows), _BLOCK_ROWS):
        rows = range(first, min(first + _BLOCK_ROWS, len(table.rows)))
        block = _read_regular(table, rows, columns, used, width, comma)
        values[first - table.start : rows.stop - table.start] = (
            [_read_row(table, row, columns, used, comma) for row in rows] if block is None else block
        )
    return values


def _has_decimal_commas(table: Table, columns: list[int]) -> bool:
    cells = [row[column] for row in table.sample for column in columns if column < len(row)]
    commas = [cell for cell in cells if "," in cell and NUMBER.fullmatch(cell)]
    points = sum("." in cell for cell in cells)
    if (
        table.separator == ","
        and not points
        and not commas
        and any(map(_SPLIT_DECIMAL.fullmatch, cells[1::2]))
    ):
        raise table.fault(
            table.start,
            None,
            "Commas seem to mark both decimals and columns. Separate columns with semicolons.",
        )
    # Semicolons are what spreadsheets write where the comma marks decimals.
    certain = table.separator == ";" or not all(map(_MAYBE_THOUSANDS.fullmatch, commas))
    return certain and len(commas) > points


def _read_regular(
    table: Table, rows: range, columns: list[int], used: int, width: int, comma: bool
) -> Floats | None:
    """The rows at numpy's speed, or None if any of them is out of the ordinary."""
    lines = table.rows[rows.start : rows.stop]
    if comma:
        if table.separator == ",":
            return None
        # A decimal point among decimal commas may separate thousands, so it must not pass.
        lines = "\n".join(lines).replace(".", "!").replace(",", ".").split("\n")
    try:
        block = np.loadtxt(
            lines,
            delimiter=None if table.separator == WHITESPACE else table.separator,
            comments=None,
            quotechar='"',
            converters=dict.fromkeys(set(range(width)).difference(columns), len),
            ndmin=2,
        )
    except ValueError:
        return None
    if block.shape != (len(rows), width) or width < used or block[:, used:].any():
        return None
    values = block if len(columns) == width else block[:, columns]
    return values if np.isfinite(values).all() else None


def _read_row(table: Table, row: int, columns: list[int], used: int, comma: bool) -> list[float]:
    cells = table.cells(row)
    # Between spaces an empty cell leaves no trace, and the cells after it would shift into its place.
    needed = used if table.separator == WHITESPACE else columns[-1] + 1
    if len(cells) < needed or filled_width(cells) > used:
        raise table.fault(
            row,
            min(len(cells), used),
            f"{table.rows[row].strip()[:60]!r} has {len(cells)} cells where {used} are expected. "
            "Correct the line, or start it with # if it is not a point.",
        )
    numbers = []
    for column in columns:
        cell = cells[column]
        if problem := _problem(cell, comma):
            raise table.fault(row, column, problem)
        numbers.append(float(cell.replace(",", ".")))
    return numbers


def _problem(cell: str, comma: bool) -> str | None:
    """Why the cell is not a coordinate, and what to do."""
    if not cell:
        return "The cell is empty. Fill it in, or remove the row."
    shown = repr(cell[:40])
    if MISSING.fullmatch(cell):
        return f"{shown} is not a finite number. Fill it in, or remove the row."
    if not NUMBER.fullmatch(cell):
        return (
            f"{shown} is not a number. Write coordinates without units or thousands separators, "
            "start other lines with #, and head other columns with name or label."
        )
    if ("." if comma else ",") in cell:
        return (
            f"The {'point' if comma else 'comma'} in {shown} could mark decimals or thousands. "
            "Write every number with a decimal point and no thousands separator."
        )
    if math.isinf(float(cell.replace(",", "."))):
        return f"{shown} is too large for a 64-bit float."
    return None
