"""Columns cut out of many rows of a table at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .lines import NEWLINE, Rows

WHITESPACE = " "


class Block:
    """Some of the rows, which should each have `width` cells."""

    def __init__(self, source: Rows, rows: range, separator: str, width: int) -> None:
        self.rows, self.separator = rows, separator
        self._source, self._width = source, width

    def text(self) -> bytes:
        return self._source.block(self.rows)

    def cells(self, columns: Sequence[int]) -> bytes | None:
        """The cells of these columns, row by row, each with the separator after it; or None if irregular."""
        text, ends = self.text(), self._ends
        if ends is None or max(columns) >= self._width:
            return None
        if len(columns) < self._width:
            if self.separator == WHITESPACE and (
                b"\t" in text or np.diff(ends.ravel(), prepend=-1).min() == 1
            ):
                return None
            wanted = np.zeros(self._width, bool)
            wanted[list(columns)] = True
            # Neighbouring columns are taken or left together.
            last = np.flatnonzero(np.append(wanted[1:] != wanted[:-1], True))
            lengths = np.diff(ends.take(last, axis=1).ravel(), prepend=-1)
            text = np.frombuffer(text, np.uint8)[np.tile(wanted[last], len(ends)).repeat(lengths)].tobytes()
        return text.replace(b"\n", self.separator.encode())

    @cached_property
    def _ends(self) -> NDArray[np.int32] | None:
        """Where each cell ends, if all rows have their width and no separator is quoted."""
        text, width = self.text(), self._width
        codes = np.frombuffer(text, np.uint8)
        breaks = codes == NEWLINE
        ends = np.flatnonzero(breaks | (codes == ord(self.separator)))
        if len(ends) != width * len(self.rows) or not breaks.take(ends[width - 1 :: width]).all():
            return None
        if b'"' in text:
            quoted = np.searchsorted(ends, np.flatnonzero(codes == ord('"')))
            if not np.array_equal(quoted[::2], quoted[1::2]):
                return None
        return ends.astype(np.int32).reshape(-1, width)
