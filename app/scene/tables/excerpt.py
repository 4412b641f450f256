"""The cells around a fault or a question, for the user to look at."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

_ROWS, _COLUMNS, _CHARACTERS = 20, 16, 40


class Excerpt(NamedTuple):
    """Rows and columns have their numbers in the file. It is about one row, one column, or their one cell."""

    cells: dict[int, dict[int, str]]  # by row and then by column
    row: int | None
    column: int | None

    def is_about(self, row: int, column: int) -> bool:
        return self.row in (None, row) and self.column in (None, column)


def excerpt(
    numbers: Callable[[int], int],
    cells: Callable[[int], Sequence[object]],
    count: int,
    row: int | None,
    column: int | None,
) -> Excerpt:
    """From `count` rows, which give their `numbers` and their `cells`. The arguments count from 0."""
    rows = {numbers(each): cells(each) for each in _around(row, count, _ROWS)}
    columns = _around(column, max(map(len, rows.values())), _COLUMNS)
    shown = {
        number: {each + 1: _text(line[each]) if each < len(line) else "" for each in columns}
        for number, line in rows.items()
    }
    return Excerpt(shown, None if row is None else numbers(row), None if column is None else column + 1)


def _text(cell: object) -> str:
    return cell[:_CHARACTERS] if isinstance(cell, str) else f"{cell:.6g}"


def _around(centre: int | None, count: int, most: int) -> range:
    first = max(0, min((centre or 0) - most // 2, count - most))
    return range(count)[first : first + most]
