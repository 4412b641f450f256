"""The layout of a text table: its separator, its header, and which lines are its rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count, pairwise

from .blocks import WHITESPACE, Block
from .cells import MISSING, NUMBER, as_float, is_value, may_be_point
from .column_names import is_aside, is_axis
from .excerpt import excerpt
from .lines import Rows
from .reading import CellError, Reading, given_rows

MAX_LINE_LENGTH = 2_000_000
MAX_COLUMNS = 100_000
MAX_TITLE_LINES = 1000

_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)
_SAMPLE_ROWS, _SAMPLE_LONG_ROWS = 30, 8
_LONG_ROW = 1000  # characters
_BLOCK_CELLS = 16_000
_NUMBERS_RUN_TOGETHER = re.compile(r"[-−+.,]?\d[-−+\d.eE,;|\s]*")
# Marks that can only be those of thousands: 1,234.5 or 1.234,5 or 1'234.
_GROUPED = re.compile(
    r"\W?[1-9]\d{0,2}(?:(?:(,)\d{3})+\.\d+|(?:(\.)\d{3})+,\d+|(?:(['’\u202f])\d{3})+[.,]?\d*)"
)
_GROUP = re.compile(r"[,.'’\u202f]\d{3}(?:[,.]|(?<![,.]...))")
_NAME_LIKE_COMMENT = re.compile(rb"#(\d+|[\da-fA-F]{6})[,;\t]")
_COMMENT_MARK = re.compile(r"\s*(#+|%+|//) *")


@dataclass(frozen=True)
class Table:
    """Rows of text, not yet read as numbers."""

    rows: Rows
    separator: str
    reading: Reading
    from_sheet: bool  # so its numbers have a decimal point and no other mark
    start: int = 0  # rows before this one are the title and the header
    names: tuple[str, ...] = ()
    names_may_be_title: bool = False

    def cells(self, row: int) -> list[str]:
        try:
            return _split(self.rows[row], self.separator)
        except csv.Error as error:
            raise self.fault(row, None, f"This is not a row of a table ({error}).") from error

    def column(self, column: int) -> list[str]:
        """The cell of every row of the body."""
        return list(chain.from_iterable(self._part_of_column(block, column) for block in self.blocks))

    def _part_of_column(self, block: Block, column: int) -> Iterator[str]:
        if picked := (block.cells([column]) or b"").decode():
            with suppress(csv.Error):  # the slow way says where
                quoted = csv.reader([picked], delimiter=self.separator, skipinitialspace=True)
                return map(str.strip, (next(quoted) if '"' in picked else picked.split(self.separator))[:-1])
        return (row[column] if column < len(row) else "" for row in map(self.cells, block.rows))

    @cached_property
    def blocks(self) -> list[Block]:
        """The body in parts. Only an irregular part is read cell by cell, so faults are found quickly."""
        body, step = range(self.start, len(self.rows)), max(1, _BLOCK_CELLS // self.usual_width)
        parts = (body[first : first + step] for first in range(0, len(body), step))
        return [Block(self.rows, rows, self.separator, self.usual_width) for rows in parts]

    @cached_property
    def usual_width(self) -> int:
        """The cells in most rows, with any empty ones at the end."""
        return commonest(map(len, self.sample))

    @cached_property
    def sample(self) -> list[list[str]]:
        """The cells of a few rows, from all over the body."""
        return [self.cells(row) for row in _spread(self.rows, self.start)]

    def fault(self, row: int, column: int | None, problem: str) -> CellError:
        place = f"line {self.rows.numbers[row]}"
        if column is not None:
            name = self.names[column] if column < len(self.names) and not self.names_may_be_title else ""
            place += f", column {column + 1}" + (f" ({name[:30]})" if name else "")
        around = excerpt(self.rows.numbers.item, self._cells_or_line, len(self.rows), row, column)
        return CellError(f"At {place}: {problem}", around)

    def _cells_or_line(self, row: int) -> list[str]:
        with suppress(csv.Error):
            return _split(self.rows[row], self.separator)
        return [self.rows[row]]


def split_table(text: str, reading: Reading, from_sheet: bool) -> Table:
    """Find the rows of a table and the names of its columns."""
    rows = Rows(text, given_rows(reading.skip))
    if not rows:
        raise ValueError("There are no points: every line is empty or a comment.")
    longest = rows[rows.longest()]
    if len(longest) > MAX_LINE_LENGTH:
        raise ValueError(f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
    table = Table(rows, "\t" if from_sheet else _separator(rows), reading, from_sheet)
    if len(longest) > MAX_COLUMNS and len(table.cells(rows.longest())) > MAX_COLUMNS:
        raise ValueError(f"A table is limited to {MAX_COLUMNS:,} columns. Save it as NPY.")
    typical = _typical_row(table)
    if typical[0] and not NUMBER.fullmatch(typical[0]):
        _refuse_names_like_comments(rows)
    start = _first_point(table, typical)
    if reading.header and not (start and _covers(table.cells(start - 1), typical)) and start + 1 < len(rows):
        start += 1
    return _with_names(replace(table, start=start), typical)


def commonest(widths: Iterable[int]) -> int:
    return Counter(widths).most_common(1)[0][0]


def filled_width(cells: list[str]) -> int:
    """The number of cells, not counting empty ones at the end."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1]), 0)


def _refuse_names_like_comments(rows: Rows) -> None:
    for number in rows.starting(_NAME_LIKE_COMMENT):
        raise ValueError(
            f"At line {number}: This could be a comment or a point. "
            "Put a space after the # for a comment, or an apostrophe before it for a point."
        )


def _split(line: str, separator: str) -> list[str]:
    if separator == WHITESPACE:
        line = line.replace("\t", " ").strip()
    cells = list(map(str.strip, next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
    return list(map(_ungrouped, cells)) if _GROUP.search(" ".join(cells)) else cells


def _ungrouped(cell: str) -> str:
    found = _GROUPED.fullmatch(cell)
    return cell.replace(found[1] or found[2] or found[3], "") if found else cell


def _spread(rows: Rows, start: int = 0) -> range:
    """A few of the rows from `start` on, and fewer where they are long."""
    wanted = _SAMPLE_ROWS if len(rows[len(rows) // 2]) < _LONG_ROW else _SAMPLE_LONG_ROWS
    return range(start, len(rows), max(1, (len(rows) - start) // wanted))


def _numbers(cells: list[str]) -> list[int]:
    return list(compress(count(), map(NUMBER.fullmatch, cells)))


def _separator(rows: Rows) -> str:
    """The first separator that cuts numbers out of most rows, and leaves fewest stuck together."""
    for separator in _SEPARATORS[:-1]:
        names = _split(rows[0][:2000], separator)
        if len(names) > 1 and all(name.isidentifier() and _is_familiar(name) for name in names[:20]):
            return separator  # a plain header shows it, whatever the names below contain
    sample = [rows[row][:2000] for row in _spread(rows) if re.search(r"\d", rows[row])]
    sample = sample[len(sample) // 2 :]  # titles are at the top
    text = "".join(sample)
    present = [separator for separator in _SEPARATORS if separator in text] or ["\t"]

    def misfit(separator: str) -> tuple[bool, int]:
        table = [_split(line, separator) for line in sample]
        cut = sum(len(cells) > 1 and bool(_numbers(cells)) for cells in table)
        stuck = sum(
            bool(_NUMBERS_RUN_TOGETHER.fullmatch(cell)) and not NUMBER.fullmatch(cell)
            for cells in table
            for cell in cells
        )
        return 2 * cut <= len(table), stuck

    return min(present, key=misfit) if len(present) > 1 else present[0]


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
        if not any(map(is_value, cells)):
            if _is_worded_point(table, row, numbers):
                return row if first_doubtful is None else first_doubtful
            if filled_width(cells) > max(numbers):
                first_doubtful = None  # whatever stands above a header is a title
        elif first_doubtful is None and not (_is_title(cells, typical) or _is_size(table, row, len(numbers))):
            first_doubtful = row
    return row if first_doubtful is None else first_doubtful


def _is_worded_point(table: Table, row: int, numbers: set[int]) -> bool:
    """Whether a row without plain numbers, such as `pi,e`, is a point all the same."""
    cells = table.cells(row)
    if table.reading.header or len(cells) <= max(numbers) or not may_be_point([cells[at] for at in numbers]):
        return False
    if table.reading.header is False:
        return True
    problem = (
        f"{table.rows[row].strip()[:60]!r} could be a header or a point. Write a point in plain numbers."
    )
    raise table.fault(row, None, problem).asking({"a header": {"header": True}})


def _is_title(cells: list[str], typical: list[str]) -> bool:
    starts_with_word = cells[0][:1].isalpha() and not MISSING.fullmatch(cells[0])
    return starts_with_word and bool(NUMBER.fullmatch(typical[0])) and filled_width(cells) != len(typical)


def _is_size(table: Table, row: int, dimension: int) -> bool:
    """Whether it only tells how many points follow, perhaps after a comment, or also their dimension."""
    below = len(table.rows) - row - 1
    return table.cells(row) in ([str(below)], [str(below - 1)], [str(below), str(dimension)])


def _is_numbered_header(table: Table, row: int, typical: list[str]) -> bool:
    """Whether the row numbers the columns: 0, 1, 2 … as pandas does, or rising as wavelengths do."""
    cells = table.cells(row)
    cells = cells[: filled_width(cells)]
    numbered = _numbers(cells)
    values = [as_float(cells[column]) for column in numbered]
    digits = all(cells[column].isdigit() for column in numbered)
    from_zero = len(values) > 1 and values == list(range(len(values)))
    steps = {after - before for before, after in pairwise(values)}
    if not (from_zero or (digits and len(values) > 2 and min(steps) > 0)):
        return False
    if from_zero and digits and table.separator == WHITESPACE and table.rows[row][0] == " ":
        cells = [""] * (len(cells) == len(typical) - 1) + cells  # as pandas prints a table
        numbered = _numbers(cells)
    if row + 1 == len(table.rows) or not filled_width(typical) <= len(cells) <= len(typical):
        return False
    above = table.cells(row - 1) if row else []
    if filled_width(above) == len(set(above)) == len(cells) and all(map(_is_familiar, above)):
        return False  # a plain header stands above it
    words = [
        (column, cell)
        for column, cell in enumerate(cells)
        if (cell or typical[column]) and not NUMBER.fullmatch(cell)
    ]
    if (
        words
        and len(steps) == 1
        and all(
            is_aside(cell)
            or (not cell and column < numbered[0])
            or (cell == "y" and typical[column].lstrip("-").isdigit())
            for column, cell in words
        )
    ):
        return True
    if not digits or filled_width(above) == len(cells):
        return False  # it has a header of its own
    below = [table.cells(other) for other in _spread(table.rows, row + 1)]
    # The last column may hold labels.
    columns = numbered[: max(2, len(numbered) - 1)]
    whole = any(
        other[column].lstrip("-+").isdigit() for other in below for column in columns if column < len(other)
    )
    if from_zero and len(values) > 2:
        if len(below) > 1 and not whole and not words:
            return True
    elif whole or len(below) < (2 if from_zero else 4):
        return False
    fault = table.fault(row, None, "This could be a point, or a header of numbers such as pandas writes.")
    raise fault.asking({"a header": {"header": True}, "a point": {"header": False}})


def _with_names(table: Table, typical: list[str]) -> Table:
    """Take the names from a row above the points or else, as numpy.savetxt writes them, from a comment."""
    spaced = table.separator == WHITESPACE
    # A header may have a second row, of units; the one with more familiar names counts.
    above = (table.start - 1, table.start - 2)
    candidates = [row for row in above if row >= 0 and not _is_size(table, row, len(typical))]
    for row in sorted(candidates, key=lambda row: -sum(map(_is_familiar, table.cells(row)))):
        names = table.cells(row)
        quoted = table.rows[row].startswith('"') and table.rows[table.start].startswith('"')
        familiar = all(map(_is_familiar, names[: len(typical)]))
        halved = table.separator == "," and 2 * len(names) == len(typical) and (quoted or familiar)
        if halved and all(cell.lstrip("-").isdigit() for cell in typical):
            problem = "The commas below could mark decimals or columns. Name every column, or write 1.5."
            raise table.fault(row, None, problem)
        if len(names) == len(typical) - 1 == filled_width(typical) - 1 and (quoted or familiar):
            names.insert(0, "")  # R leaves out the cell above its row names
        if _covers(names, typical) or (familiar and len(names) > len(typical) and not spaced):
            return _named(table, names, loosely=spaced and not quoted)
    comment = next(filter(str.strip, table.rows.above(table.start)), "")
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
