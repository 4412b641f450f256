"""Points from a file or from pasted text, one point a row."""

import os
from pathlib import Path
from tokenize import TokenError

import numpy as np

from ...geometry.arrays import Floats
from .table_columns import coordinates
from .table_text import split_table

POINT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xyz", ".npy")
MAX_MEGABYTES = 200

_UNREAD_SUFFIXES = (".mat", ".npz", ".xlsx", ".xls", ".ods")


def read_points(path: str | os.PathLike[str]) -> Floats:
    """The (n, d) points of an NPY file, or of a text table with any other extension.

    Raises ValueError, naming the file and the cause, for a file that cannot be read without guessing.
    """
    file = Path(path)
    try:
        return _read(file)
    except OSError as error:
        raise ValueError(f"{file}: {error.strerror}.") from error
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error


def parse_points(text: str) -> Floats:
    """The (n, d) points of a text table. Titles, headers, row numbers, names and labels are left out."""
    _check_size(len(text))
    if "\0" in text:
        raise ValueError("This is binary data or UTF-16, not UTF-8 text. Save it as CSV (UTF-8) or NPY.")
    return coordinates(split_table(text))


def _read(file: Path) -> Floats:
    size = file.stat().st_size
    suffix = file.suffix.lower()
    if not file.is_file():
        raise ValueError("This is a folder or a device, not a file.")
    if suffix in _UNREAD_SUFFIXES:
        raise ValueError(f"{suffix[1:].upper()} files cannot be opened. Save it as CSV or NPY.")
    if size == 0:
        raise ValueError("The file is empty.")
    _check_size(size)
    if suffix == ".npy":
        return _read_npy(file)
    # Only the numbers matter, so a title in another code page may lose its accents.
    return parse_points(file.read_text(encoding="utf-8-sig", errors="replace"))


def _check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise ValueError(f"This is larger than the limit of {MAX_MEGABYTES} MB. Use fewer points.")


def _read_npy(file: Path) -> Floats:
    try:
        # Mapping never unpickles, and allocates nothing for a header that promises more than the file holds.
        array = np.lib.format.open_memmap(file, mode="r")
    except (ValueError, OverflowError, SyntaxError, TypeError, TokenError) as error:
        raise ValueError(
            "This is not a whole NPY file of numbers: it is cut short, damaged or holds Python objects "
            f"({error}). Save it again with numpy.save."
        ) from error
    if array.dtype.kind not in "fiu":
        raise ValueError(f"The array holds {array.dtype}, but coordinates are real numbers.")
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"The array has shape {array.shape}, but points are n ≥ 1 rows of d ≥ 1 coordinates."
        )
    points = np.array(array, dtype=np.float64, order="C")
    finite = np.isfinite(points)
    if not finite.all():
        row, column = divmod(int(finite.argmin()), points.shape[1])
        raise ValueError(
            f"In row {row + 1}, column {column + 1}, {points[row, column]} is not a finite number."
        )
    return points
