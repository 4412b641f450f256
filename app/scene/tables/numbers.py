"""The cells of a text table as numbers, or the place and cause of the first one that is not."""

import math
import re
import struct
from typing import NamedTuple

import msgspec
import numpy as np

from ....geometry.arrays import Floats
from .blocks import WHITESPACE, Block
from .cells import MISSING, NUMBER, as_float
from .limits import check_count
from .text import Table, commonest, filled_width

_NUMBERS = msgspec.json.Decoder(list[float])
_MAYBE_THOUSANDS = re.compile(r"[-−+]?[1-9]\d{0,2}[,.]\d{3}")
_HUNDREDS = re.compile(r"[-−+]?[1-9]\d\d")
_COMMA_LIST = re.compile(r"-?\d++,\d++(?:, -?\d++,\d++)+")
_SPLIT_DECIMAL = re.compile(r"0\d+")


class _Layout(NamedTuple):
    columns: list[int]  # the ones to read
    usual_width: int  # cells in most rows, with any empty ones at the end
    least_width: int  # a shorter row has lost a cell
    most_width: int  # only empty cells may lie beyond
    decimal_comma: bool


def read_numbers(table: Table, columns: list[int]) -> Floats:
    """The given columns of every row of the body, all finite."""
    check_count((len(table.rows) - table.start) * len(columns))
    least = max(commonest(map(filled_width, reversed(table.sample))), columns[-1] + 1)
    most = max(least, len(table.names))
    layout = _Layout(columns, table.usual_width, least, most, _has_decimal_commas(table, columns))
    values = np.empty((len(table.rows) - table.start, len(columns)))
    for block in table.blocks:
        rows, found = block.rows, _read_regular(block, layout)
        values[rows.start - table.start : rows.stop - table.start] = (
            [_read_row(table, row, layout) for row in rows] if found is None else found
        )
    return values


def _has_decimal_commas(table: Table, columns: list[int]) -> bool:
    cells = [row[column] for row in table.sample for column in columns if column < len(row)]
    commas = [cell for cell in cells if "," in cell and NUMBER.fullmatch(cell)]
    points = [cell for cell in cells if "." in cell]
    marked = commas + points
    split = any(map(_SPLIT_DECIMAL.fullmatch, cells[1::2])) or _COMMA_LIST.fullmatch(table.rows[table.start])
    if table.separator == "," and not marked and split:
        problem = "Commas seem to mark both decimals and columns. Separate columns with semicolons."
        raise table.fault(table.start, None, problem)
    if marked and all(map(_MAYBE_THOUSANDS.fullmatch, marked)):
        _ask_about_thousands(table, marked[0], only_commas=not points)
    certain = table.reading.decimal_comma or table.separator == ";"
    return (certain or not all(map(_MAYBE_THOUSANDS.fullmatch, commas))) and len(commas) > len(points)


def _ask_about_thousands(table: Table, cell: str, only_commas: bool) -> None:
    """Where every mark has three digits after it. Nobody writes 1.234 and 567 in a column of decimals."""
    column = next(row.index(cell) for row in table.sample if cell in row)
    hundreds = any(
        any(map(_HUNDREDS.fullmatch, cells)) and any(map(_MAYBE_THOUSANDS.fullmatch, cells))
        for cells in zip(*table.sample, strict=False)
    )
    problem = f"The mark in {cell!r} could be one of decimals or thousands. Remove any that mark thousands."
    fault = table.fault(table.start, column, problem)
    # Semicolons are what spreadsheets write where the comma marks decimals.
    if only_commas and not table.reading.decimal_comma and (hundreds or table.separator != ";"):
        raise fault.asking({"decimals": {"decimal_comma": True}})
    if hundreds and not only_commas and table.separator in ";\t" and not table.from_sheet:
        raise fault


def _read_regular(rows: Block, layout: _Layout) -> Floats | None:
    """The rows at a library's speed, or None if any of them is out of the ordinary."""
    separator = rows.separator
    if layout.usual_width < layout.least_width or (layout.decimal_comma and separator == ","):
        return None
    if (plain := _read_plain(rows, layout)) is not None:
        return plain
    lines = _with_decimal_points(rows.text(), layout).decode().split("\n")[:-1]
    unread = set(range(layout.usual_width)).difference(layout.columns)
    try:
        block = np.loadtxt(
            lines,
            delimiter=None if separator == WHITESPACE else separator,
            comments=None,
            quotechar='"',
            converters=dict.fromkeys(unread, len),  # `usecols` would let ragged rows pass
            ndmin=2,
        )
    except ValueError:
        return None
    if block.shape != (len(lines), layout.usual_width) or block[:, layout.most_width :].any():
        return None
    values = block.take(layout.columns, axis=1) if unread else block
    return values if np.isfinite(values).all() else None


def _with_decimal_points(text: bytes, layout: _Layout) -> bytes:
    # A decimal point among decimal commas may separate thousands, so it must not pass.
    return text.replace(b".", b"!").replace(b",", b".") if layout.decimal_comma else text


def _read_plain(rows: Block, layout: _Layout) -> Floats | None:
    """Numbers that are written as in JSON, as most are. msgspec rounds them exactly, and fastest."""
    if layout.usual_width > layout.most_width or (cells := rows.cells(layout.columns)) is None:
        return None
    if rows.separator != ",":
        if b"," in (cells := _with_decimal_points(cells, layout)):
            return None
        cells = cells.replace(rows.separator.encode(), b",")
    try:
        values = _NUMBERS.decode(b"[%b0]" % cells)
    except ValueError:
        return None
    packed = struct.Struct(f"{len(values)}d").pack(*values)  # far faster than numpy's own conversions
    return np.frombuffer(packed)[:-1].reshape(-1, len(layout.columns))


def _read_row(table: Table, row: int, layout: _Layout) -> list[float]:
    cells = table.cells(row)
    if len(cells) < layout.least_width or filled_width(cells) > layout.most_width:
        expected = layout.least_width if len(cells) < layout.least_width else layout.most_width
        raise table.fault(
            row,
            min(len(cells), expected),
            f"{table.rows[row].strip()[:60]!r} should have {expected} cells, not {len(cells)}. "
            "Correct the line or, if it is not a point, skip it or start it with #.",
        )
    for column in layout.columns:
        if problem := _problem(cells[column], layout.decimal_comma):
            raise table.fault(row, column, problem)
    return [as_float(cells[column]) for column in layout.columns]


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
    if math.isinf(as_float(cell)):
        return f"{shown} is too large for a 64-bit float."
    return None
