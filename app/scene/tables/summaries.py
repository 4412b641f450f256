"""Rows that hold the totals or means of the others, told by their names or by their values alone."""

import math
from decimal import Decimal

import numpy as np

from ....geometry.arrays import Floats
from .column_names import is_statistic, is_summary

MOST_SUMMARIES = 8
_FEWEST_POINTS = 4  # among fewer, a sum of the others is likelier to be a point that was made so
_COINCIDENCE = 1e-3
_COLUMNS, _SAMPLE = 16, 200  # enough to tell


def named_summaries(names: list[str]) -> list[int]:
    """The rows with names such as `Total`, at either end or as subtotals, and those after a closing one."""
    closing = range(len(names))[1:][-MOST_SUMMARIES:]
    # A word that repeats, such as `average`, is a class.
    rows = [row for row in (0, *closing) if is_statistic(names[row]) and names.count(names[row]) == 1]
    if len(rows) < 2:
        rows = [row for row in rows if is_summary(names[row])]
    if first := next(filter(None, rows), 0):
        rows += range(first, len(names))
    if "total" in "".join(names).lower():
        rows += [row for row, name in enumerate(names) if "total" in name.lower() and is_summary(name)]
    return sorted(set(rows)) if len(set(rows)) < len(names) else []


def count_summaries(points: Floats, most: int = MOST_SUMMARIES) -> int:
    """The fewest closing rows, up to `most`, of which one is the sum or the mean of all the rows above them.

    It is 0 where a point could match by chance, as among small whole numbers.
    """
    most = min(most, len(points) - _FEWEST_POINTS)
    points = points[:, :: max(1, points.shape[1] // _COLUMNS)]
    # Each guess is the number of closing rows, the one that sums up, and what the total is divided by.
    chances: dict[tuple[int, int, int], list[float]] = {
        (count, row, divisor): []
        for count in range(1, most + 1)
        for row in range(-count, 0)
        for divisor in (1, len(points) - count)
    }
    sample = points[: len(points) - most : max(1, len(points) // _SAMPLE)]
    with np.errstate(all="ignore"):
        for column, others in zip(points.T, sample.T, strict=True):
            if not chances:
                return 0
            _narrow(chances, column, others, most)
        if not chances:
            return 0
        # Columns that depend on each other, as they do in a subspace, match or fail together.
        varied = np.nan_to_num((sample - sample[0]) / np.ptp(sample, axis=0))
    rank = np.linalg.matrix_rank(varied, rtol=0.02)
    for (count, _, _), each in chances.items():
        if math.prod(sorted(each)[:rank]) * count**2 < _COINCIDENCE:
            return count
    return 0


def _narrow(
    chances: dict[tuple[int, int, int], list[float]], column: Floats, others: Floats, most: int
) -> None:
    """Drop the guesses that this column refutes. To the rest, add how likely a point is to match as well."""
    total, last = float(column[:-most].sum()), column[-most - _FEWEST_POINTS :].tolist()
    steps = list(map(_last_digit, last))
    above = min(steps[:_FEWEST_POINTS]) % 1  # whole numbers are exact
    for guess in list(chances):
        count, row, divisor = guess
        # A spreadsheet sums its exact values, but may save them rounded.
        slack = 0.51 * steps[row] + above * math.sqrt(len(column)) / divisor
        if not abs((total + sum(last[-most:-count])) / divisor - last[row]) <= slack:
            del chances[guess]
        elif last[row] and len(np.unique(others)) > 2:
            chances[guess].append(slack / max(slack, float(np.median(np.abs(others - last[row])))))


def _last_digit(value: float) -> float:
    """The unit that the value seems rounded to, and at most 1. A long one may have been a 32-bit float."""
    _, digits, exponent = Decimal(repr(value).removesuffix(".0")).as_tuple()
    return 1e-6 * abs(value) if len(digits) > 12 else 10.0 ** min(int(exponent), 0)
