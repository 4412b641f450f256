"""True labels as whole numbers, however the file writes them."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....geometry.arrays import Indices
from ..document import LONGEST_NAME, UNLABELLED
from .cells import MISSING, NUMBER, as_float

Labels = tuple[Indices, tuple[str, ...]]  # a number for each point, and the classes' names if they have any


def as_labels(cells: Sequence[str]) -> Labels | None:
    """Whole numbers from −1 up stay as they are, and words are numbered. Fractions are no labels."""
    distinct = [cell for cell in dict.fromkeys(cells) if cell and not MISSING.fullmatch(cell)]
    if not distinct:
        return None
    codes, classes = {cell: code for code, cell in enumerate(distinct)}, as_names(distinct)
    if all(map(NUMBER.fullmatch, distinct)):
        values = {cell: as_float(cell) for cell in distinct}
        if not all(value.is_integer() for value in values.values()):
            return None
        used = sorted(set(values.values()))
        # Beside +1 alone, −1 is a class. Elsewhere it marks outliers, which belong to none.
        if used[0] >= UNLABELLED and used[-1] < 2**31 and used != [-1, 1]:
            codes, classes = {cell: int(value) for cell, value in values.items()}, ()
        else:
            ranks = {value: rank for rank, value in enumerate(used)}
            codes = {cell: ranks[value] for cell, value in values.items()}
            classes = as_names([f"{value:.0f}" for value in used])
    return np.fromiter(map(codes.get, cells, repeat(UNLABELLED)), np.intp, len(cells)), classes


def as_names(cells: Sequence[str]) -> tuple[str, ...]:
    """Each on one printable line, of a length that a picture can show."""
    if not "".join(cells).isprintable():
        cells = ["".join(each if each.isprintable() else " " for each in cell) for cell in cells]
    if max(map(len, cells), default=0) > LONGEST_NAME:
        cells = [cell[:LONGEST_NAME] for cell in cells]
    return tuple(map(str.strip, cells))


def cells_of(vector: NDArray[Any]) -> list[str]:
    if vector.dtype.kind == "S":
        return [cell.decode(errors="replace").strip() for cell in vector.tolist()]
    return [
        str(cell).strip() for cell in (vector.astype(int) if vector.dtype.kind == "b" else vector).tolist()
    ]
