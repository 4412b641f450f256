"""Columns cut out of many rows of a table at once."""

from collections.abc import Sequence

import numpy as np

from .lines import NEWLINE

WHITESPACE = " "


def picked_cells(block: bytes, separator: str, width: int, columns: Sequence[int]) -> bytes | None:
    """The cells of these columns, row by row, each with the separator after it.

    None unless every row has `width` cells, and every separator separates.
    """
    codes = np.frombuffer(block, np.uint8)
    breaks = codes == NEWLINE
    ends = np.flatnonzero(breaks | (codes == ord(separator)))
    if len(ends) != width * np.count_nonzero(breaks) or not breaks.take(ends[width - 1 :: width]).all():
        return None
    if b'"' in block:
        quoted = np.searchsorted(ends, np.flatnonzero(codes == ord('"')))
        if not np.array_equal(quoted[::2], quoted[1::2]):
            return None
    if len(columns) < width:
        lengths = ends - np.concatenate([[-1], ends[:-1]])
        if separator == WHITESPACE and (b"\t" in block or lengths.min() == 1):
            return None
        wanted = np.zeros((len(ends) // width, width), bool)
        wanted[:, columns] = True
        block = codes[wanted.repeat(lengths)].tobytes()
    return block.replace(b"\n", separator.encode())
