"""What the readers of binary files give. A child process imports this, so it needs nothing but numpy."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .limits import MAX_BYTES

Array = NDArray[Any]
Variables = dict[str, Array | None]  # None for what is neither numbers nor text


def dense(matrix: Any) -> Array | None:
    """None if it is too large, as the coefficients of many points are: the points must still open."""
    if 8 * math.prod(matrix.shape) > MAX_BYTES // 2:
        return None
    matrix = matrix.tocsc()
    matrix.check_format()
    return np.asarray(matrix.toarray())


def strings(cells: list[Any]) -> Array | None:
    """The texts of a cell array, if it holds nothing else."""
    if not all(isinstance(cell, np.ndarray) and cell.size <= (cell.dtype.kind == "U") for cell in cells):
        return None
    return np.array(["".join(cell.ravel()) for cell in cells], dtype=object)
