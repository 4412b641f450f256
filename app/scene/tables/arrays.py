"""The points in one array, apart from any rows and columns that are no part of them."""

from functools import partial

import numpy as np

from .doubts import Matrix
from .excerpt import Excerpt, excerpt
from .labels import as_labels, cells_of
from .reading import (
    COLUMN,
    COLUMNS,
    ROW,
    CellError,
    Dataset,
    Place,
    Reading,
    check_rows,
    given_rows,
    places,
    position,
)
from .stored import Array


def from_array(array: Array, name: str, way: str, reading: Reading, labels: str | None, ask: bool) -> Dataset:
    """`labels` is the number of the column, or else the row, of true labels."""
    check_rows(given_rows((*reading.keep, *reading.skip)), len(array))
    sure, unused = (places(given, [""] * array.shape[1]) for given in (reading.keep, reading.skip))
    across = ROW if way == COLUMNS else COLUMN
    labelling = None
    if labels:
        labelling = Place(across, position(labels, [""] * array.shape[across == COLUMN], across) + 1)
        unused.add(labelling)
    rows, columns = (
        np.delete(np.arange(1, count + 1), [place.number - 1 for place in unused if place.kind == kind])
        if unused
        else range(1, count + 1)
        for kind, count in zip((ROW, COLUMN), array.shape, strict=True)
    )
    used = array[np.ix_(np.subtract(rows, 1), np.subtract(columns, 1))] if unused else array
    if not used.size:
        raise ValueError("Every row or every column is left out.")
    if not (finite := np.isfinite(used)).all():
        row, column = np.unravel_index(finite.argmin(), used.shape)
        numbers = int(rows[row]), int(columns[column])
        raise CellError(not_finite(used[row, column], name, *numbers), _excerpt(array, *numbers))
    points = np.array(used.T if way == COLUMNS else used, dtype=np.float64, order="C")
    if ask:
        Matrix(points, way, rows, columns, sure, reading, partial(_fault, array, name)).ask_if_doubtful()
    if labelling is None:
        return Dataset(points=points, unused=frozenset(unused))
    vector = (array if across == ROW else array.T)[labelling.number - 1]
    if (found := as_labels(cells_of(vector[np.subtract(columns if across == ROW else rows, 1)]))) is None:
        raise _fault(array, name, labelling, "Labels are whole numbers.")
    return Dataset(
        points=points, unused=frozenset(unused), truth=found[0], classes=found[1], labels=str(labelling)
    )


def not_finite(value: float, name: str, *numbers: int) -> str:
    where = ", ".join(f"{axis} {at}" for axis, at in zip((ROW, COLUMN, "page"), numbers, strict=False))
    return f"In {_within(where, name)}, {value} is not a finite number."


def _fault(array: Array, name: str, place: Place, problem: str) -> CellError:
    row, column = (place.number if place.kind == kind else None for kind in (ROW, COLUMN))
    return CellError(f"In {_within(str(place), name)}: {problem}", _excerpt(array, row, column))


def _excerpt(array: Array, row: int | None, column: int | None) -> Excerpt:
    return excerpt(lambda at: at + 1, array.__getitem__, len(array), row and row - 1, column and column - 1)


def _within(where: str, name: str) -> str:
    return where + f" of {name}" * bool(name)
