"""What the solver accepts, and its limits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..geometry.arrays import Floats

MAX_POINTS = 200_000
MAX_COORDINATES = 20_000_000
MAX_EDGES = 20_000_000
MAX_LENGTH_RATIO = 1e100
_RAGGED = "The points are ragged: every row needs the same number of coordinates."

UNLABELLED = -1  # the true label of a point that has none


class LimitExceeded(ValueError):  # noqa: N818
    """The input is valid, but past one of the stated limits."""


def check_edges(count: float) -> None:
    if count > MAX_EDGES:
        raise LimitExceeded(
            f"These points have so many ties that their graph is past the limit of {MAX_EDGES:,} edges."
        )


def as_array(value: ArrayLike) -> NDArray[Any]:
    """The value as an array of any type and shape, or a ValueError if it is ragged or has gaps."""
    if hasattr(value, "mask") and np.ma.is_masked(value):
        raise ValueError("The points have masked values: every coordinate is needed.")
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(_RAGGED) from None


def as_points(value: ArrayLike) -> Floats:
    """A new (n, d) array of finite float64 values, or a ValueError that names what is wrong."""
    array = as_array(value)
    if array.size == 0:
        raise ValueError("The points are empty: at least one point with one coordinate is needed.")
    if array.dtype.kind == "O" and array.ndim == 1 and len({np.shape(row) for row in array}) > 1:
        raise ValueError(_RAGGED)
    if array.dtype.kind in "SUT":
        raise ValueError("The points contain text: coordinates must be numbers.")
    if array.dtype.kind == "c":
        raise ValueError("The points are complex: coordinates must be real numbers.")
    if array.ndim != 2:
        raise ValueError(f"The points need 2 axes, one row a point, but their shape is {array.shape}.")
    if len(array) > MAX_POINTS:
        raise LimitExceeded(f"{len(array):,} points are past the limit of {MAX_POINTS:,}.")
    if array.size > MAX_COORDINATES:
        raise LimitExceeded(f"{array.size:,} coordinates are past the limit of {MAX_COORDINATES:,}.")
    if array.dtype.kind not in "biufO":
        raise ValueError(f"Coordinates must be real numbers, not {array.dtype}.")
    try:
        points = np.array(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"The points contain text or other values that are not real numbers: {error}"
        ) from None
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0]
        cause = "NaN" if np.isnan(points[row, column]) else "infinity"
        raise ValueError(f"The points contain {cause} at row {row}, column {column} (counting from 0).")
    return points
