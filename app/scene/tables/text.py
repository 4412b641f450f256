"""The layout of a text table: its separator, its header, and which lines are its rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, repeat
from operator import contains

from .column_names import is_aside, is_axis
from .reading import AmbiguousFile, Reading

WHITESPACE = " "
MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 2_000_000
MAX_COLUMNS = 100_000
MAX_TITLE_LINES = 1000

NUMBER = re.compile(r"[-−+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-−+]?\d+)?")
# What programs write where a number is missing.
MISSING = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#n/a|#nv|#[a-z/0]+[!?]", re.IGNORECASE)
# Text that a spreadsheet would take for a formula, or this reader for a number, a comment or a total.
NEEDS_APOSTROPHE = re.compile(
    r"'*([-+=@#%/`]|(grand |total|sum|gesamt|mean|average|median|mittelwert))", re.IGNORECASE
)

_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)
_SAMPLE_ROWS = 30
_NUMBERS_RUN_TOGETHER = re.compile(r"[-−+.,]?\d[-−+\d.eE,;|\s]*")
_DECORATED_DECIMAL = re.compile(r"\W*\d+[.,]\d+(?![\d.])")
_NOT_A_ROW = re.compile(r"""[\s,;:|"=-]*$|\s*"?(```|%|//|#(?!N/A|NV|[A-Z/0]+[!?]|#+[,;\t]))""")
_LITERAL = re.compile(r"\s*+(?:\w++ ?= ?)?(?:[\w.]++\()?\[([-+\d\s.,;eE\[\]]*)\]\)?;?\s*")
_COMMENT_MARK = re.compile(r"\s*(#+|%+|//) *")
_COMMENT_AFTER_ROW = re.compile(r"#(?<=[\d \t][ \t]#)[ a-z][^\"\n]*(\"?)")  # unless a quote closes it


@dataclass(frozen=True)
class Table:
    """Rows of text, not yet read as numbers."""

    lines: list[str]  # the whole text, to number lines in messages
    rows: list[str]  # the lines that are neither blank nor comments
    separator: str
    reading: Reading
    start: int = 0  # rows before this one are the title and the header
    names: tuple[str, ...] = ()
    names_may_be_title: bool = False

    def cells(self, row: int) -> list[str]:
        try:
            return _split(self.rows[row], self.separator)
        except csv.Error as error:
            raise self.fault(row, None, f"This is not a row of a table ({error}).") from error

    def column(self, column: int) -> list[str]:
        """The cell of every row of the body, without the apostrophe that keeps it from being a formula."""
        body, separator = self.rows[self.start :], self.separator
        if separator == WHITESPACE or any(map(contains, body, repeat('"'))):
            rows: Iterator[list[str]] = map(self.cells, range(self.start, len(self.rows)))
        else:
            rows = map(str.split, body, repeat(separator), repeat(column + 1))
        cells = [row[column].strip() if column < len(row) else "" for row in rows]
        if "'" not in "".join(cells):
            return cells
        return [cell[1:] if cell[:1] == "'" and NEEDS_APOSTROPHE.match(cell, 1) else cell for cell in cells]

    @cached_property
    def sample(self) -> list[list[str]]:
        """The cells of a few rows, from all over the body."""
        return [self.cells(row) for row in _spread(self.start, len(self.rows))]

    def fault(self, row: int, column: int | None, problem: str) -> ValueError:
        place = f"line {_line_index(self.lines, row) + 1}"
        if column is not None:
            name = self.names[column] if column < len(self.names) and not self.names_may_be_title else ""
            place += f", column {column + 1}" + (f" ({name[:30]})" if name else "")
        return ValueError(f"At {place}: {problem}")


def split_table(text: str, reading: Reading, separator: str | None = None) -> Table:
    """Find the rows of a table and the names of its columns."""
    lines = _lines(text)
    # Nearly every row starts with a number, which comparing finds much faster than matching.
    rows = [line for line in lines if "0" <= line < ":" or "-0" <= line < "-:" or not _NOT_A_ROW.match(line)]
    if not rows:
        raise ValueError("There are no points: every line is empty or a comment.")
    longest = max(rows, key=len)
    if len(longest) > MAX_LINE_LENGTH:
        raise ValueError(f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
    table = Table(lines, rows, separator or _separator(rows), reading)
    if len(longest) > MAX_COLUMNS and len(table.cells(rows.index(longest))) > MAX_COLUMNS:
        raise ValueError(f"A table is limited to {MAX_COLUMNS:,} columns. Save it as NPY.")
    typical = _typical_row(table)
    start = _first_point(table, typical)
    if reading.header and not (start and _covers(table.cells(start - 1), typical)) and start + 1 < len(rows):
        start += 1
    return _with_names(replace(table, start=start), typical)


def as_float(cell: str) -> float:
    """The value of a cell that matches NUMBER."""
    return float(cell.replace(",", ".").replace("−", "-"))


def filled_width(cells: list[str]) -> int:
    """The number of cells, not counting empty ones at the end."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1]), 0)


def _lines(text: str) -> list[str]:
    for written, meant in (("\r\n", "\n"), ("\r", "\n"), ("\xa0", " "), ("\ufeff", "")):
        if written[0] in text:
            text = text.replace(written, meant)
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"A table is limited to {MAX_LINES:,} lines. Use fewer points.")
    if literal := _LITERAL.fullmatch(text):
        return _literal_rows(literal[1])
    return _COMMENT_AFTER_ROW.sub(lambda found: found[0] * len(found[1]), text).split("\n")


def _literal_rows(inside: str) -> list[str]:
    """The rows of a matrix as Python or MATLAB writes it."""
    rows = (
        inside.replace("\n", " ").split("]", MAX_LINES)
        if "[" in inside
        else inside.replace(";", "\n").split("\n", MAX_LINES)
    )
    return [row.replace("[", " ").replace(",", " ") for row in rows]


def _line_index(lines: list[str], row: int) -> int:
    return next(islice((index for index, line in enumerate(lines) if not _NOT_A_ROW.match(line)), row, None))


def _split(line: str, separator: str) -> list[str]:
    if separator == WHITESPACE:
        line = line.replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _spread(start: int, stop: int) -> range:
    return range(start, stop, max(1, (stop - start) // _SAMPLE_ROWS))


def _numbers(cells: list[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if NUMBER.fullmatch(cell)]


def _separator(rows: list[str]) -> str:
    """The first separator that cuts numbers out of most rows, and leaves fewest stuck together."""
    for separator in _SEPARATORS[:-1]:
        names = _split(rows[0][:2000], separator)
        if len(names) > 1 and all(name.isidentifier() and _is_familiar(name) for name in names[:20]):
            return separator  # a plain header shows it, whatever the names below contain
    sample = [rows[row][:2000] for row in _spread(0, len(rows)) if re.search(r"\d", rows[row])]
    sample = sample[len(sample) // 2 :]  # titles are at the top

    def misfit(separator: str) -> tuple[bool, int]:
        table = [_split(line, separator) for line in sample]
        cut = sum(len(cells) > 1 and bool(_numbers(cells)) for cells in table)
        stuck = sum(
            bool(_NUMBERS_RUN_TOGETHER.fullmatch(cell)) and not NUMBER.fullmatch(cell)
            for cells in table
            for cell in cells
        )
        return 2 * cut <= len(table), stuck

    return min(_SEPARATORS, key=misfit)


def _typical_row(table: Table) -> list[str]:
    """A row with numbers where most rows have them."""
    rows = [cells for cells in reversed(table.sample) if _numbers(cells)]
    if not rows:
        raise table.fault(
            len(table.rows) - 1,
            None,
            f"There are no points: {table.rows[-1][:40]!r} is not plain numbers "
            "separated by commas, semicolons, tabs or spaces.",
        )
    patterns = [tuple(_numbers(cells)) for cells in rows]
    counts = Counter(patterns)
    return rows[patterns.index(max(counts, key=lambda pattern: (counts[pattern], len(pattern))))]


def _first_point(table: Table, typical: list[str]) -> int:
    """The row where the points start. A faulty first point counts, so that it is refused and not skipped."""
    numbers = set(_numbers(typical))
    first_doubtful = None
    for row in range(len(table.rows)):
        if row > MAX_TITLE_LINES:
            raise table.fault(0, None, f"No point is found within the limit of {MAX_TITLE_LINES:,} lines.")
        cells = table.cells(row)
        if table.reading.header is None and _is_numbered_header(table, row, typical):
            return row + 1
        if numbers <= set(_numbers(cells)):
            break
        if not any(map(_is_value, cells)):
            if filled_width(cells) > max(numbers):
                first_doubtful = None  # whatever stands above a header is a title
        elif first_doubtful is None and not _is_title(cells, typical):
            first_doubtful = row
    return row if first_doubtful is None else first_doubtful


def _is_value(cell: str) -> bool:
    """Whether the cell stands for a number, however badly."""
    return bool(NUMBER.fullmatch(cell) or MISSING.fullmatch(cell) or _DECORATED_DECIMAL.match(cell))


def _is_title(cells: list[str], typical: list[str]) -> bool:
    starts_with_word = cells[0][:1].isalpha() and not MISSING.fullmatch(cells[0])
    return starts_with_word and bool(NUMBER.fullmatch(typical[0])) and filled_width(cells) != len(typical)


def _is_numbered_header(table: Table, row: int, typical: list[str]) -> bool:
    """Whether the row is 0, 1, 2 …, as pandas names the columns of an array."""
    cells = table.cells(row)
    cells = cells[: filled_width(cells)]
    counted = [cell for column, cell in enumerate(cells) if (cell or column) and not is_aside(cell)]
    if len(counted) < 2 or not all(
        NUMBER.fullmatch(cell) and as_float(cell) == column for column, cell in enumerate(counted)
    ):
        return False
    below = [table.cells(other) for other in _spread(row + 1, len(table.rows))]
    if len(counted) < len(cells):
        return bool(below) and filled_width(typical) <= len(cells) <= len(typical)
    if not all(map(str.isdigit, cells)):
        return False
    if len(below) < 2 or any(cell.lstrip("-+").isdigit() for other in below for cell in other):
        return False
    if row > 0 and filled_width(table.cells(row - 1)) == len(cells):
        return False  # it has a header of its own
    if len(cells) == 2:
        raise AmbiguousFile(
            str(table.fault(row, None, "This could be the point (0, 1) or the header that pandas writes.")),
            {"a header": {"header": True}, "a point": {"header": False}},
        )
    return True


def _with_names(table: Table, typical: list[str]) -> Table:
    """Take the names from a row above the points or else, as numpy.savetxt writes them, from a comment."""
    spaced = table.separator == WHITESPACE
    # A header may have a second row, of units; the one with more familiar names counts.
    candidates = [row for row in (table.start - 1, table.start - 2) if row >= 0]
    for row in sorted(candidates, key=lambda row: -sum(map(_is_familiar, table.cells(row)))):
        names = table.cells(row)
        quoted = table.rows[row].startswith('"') and table.rows[table.start].startswith('"')
        familiar = all(map(_is_familiar, names[: len(typical)]))
        if len(names) == len(typical) - 1 == filled_width(typical) - 1 and (quoted or familiar):
            names.insert(0, "")  # R leaves out the cell above its row names
        if _covers(names, typical) or (familiar and len(names) > len(typical) and not spaced):
            return _named(table, names, loosely=spaced and not quoted)
    above = table.lines[: _line_index(table.lines, table.start)]
    comment = next((line for line in reversed(above) if line.strip()), "")
    if mark := _COMMENT_MARK.match(comment):
        for separator in (table.separator, ",", WHITESPACE):
            if _covers(names := _split(comment[mark.end() :][:100_000], separator), typical):
                return _named(table, names, loosely=True)
    return table


def _is_familiar(name: str) -> bool:
    return is_axis(name) or is_aside(name)


def _covers(names: list[str], typical: list[str]) -> bool:
    return max(_numbers(typical)) < filled_width(names) <= len(typical)


def _named(table: Table, names: list[str], loosely: bool) -> Table:
    """Words between spaces, or in a comment, may be a title with as many words as there are columns."""
    unsure = loosely and not all(map(_is_familiar, filter(None, names)))
    return replace(table, names=tuple(names), names_may_be_title=unsure)
