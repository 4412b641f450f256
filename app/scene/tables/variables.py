"""Which of a file's named arrays are the points, their true labels and their names."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....geometry.arrays import Floats
from .column_names import is_name, label_rank, plain_name
from .isolated import MAX_BYTES
from .labels import Labels, as_labels, as_names, cells_of
from .orientation import orientation
from .reading import (
    COLUMNS,
    NO_LABELS,
    OWN_MARK,
    ROWS,
    AmbiguousFile,
    Dataset,
    Reading,
    check_count,
    listed,
)

Array = NDArray[Any]
Variables = dict[str, Array | None]  # None for what is neither numbers nor text

_POINTS_NAMES = ("x", "points", "data", "fea", "features")
_SHORT_LABEL_NAMES = ("s", "y")  # Hopkins 155's, and scikit-learn's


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


def matrices(variables: Variables) -> dict[str, Array]:
    """The variables that could be points."""
    return {
        name: array
        for name, array in variables.items()
        if array is not None and array.dtype.kind in "fiubc" and array.ndim > 1 and not _is_vector(array)
    }


def vectors(variables: Variables) -> dict[str, Array]:
    """The variables that could be labels or names."""
    return {
        name: array.ravel()
        for name, array in variables.items()
        if array is not None and array.dtype.kind in "fiubUSO" and array.size and _is_vector(array)
    }


def from_variables(variables: Variables, reading: Reading, matlab: bool = False) -> Dataset:
    if reading.keep or reading.skip or reading.header is not None or reading.decimal_comma:
        raise ValueError("Headers, decimal commas and columns to keep or skip are options for tables only.")
    own = OWN_MARK in variables and reading.variable in (None, "points")
    if own:
        labels = reading.labels or ("truth" if "truth" in variables else NO_LABELS)
        reading = replace(reading, variable="points", points_in=reading.points_in or ROWS, labels=labels)
    name = reading.variable or _points_variable(variables)
    matrix, tracked = _matrix(name, _variable(variables, name))
    others = {other: vector for other, vector in vectors(variables).items() if other != name}
    way, guessed = ROWS if tracked else reading.points_in, False
    labelled = _labels(variables, others, reading, matrix.shape if way is None else [_count(matrix, way)])
    named = [vector for other, vector in others.items() if is_name(other) and vector.dtype.kind in "USO"]
    lengths = [len(labelled[1][0])] if labelled else [len(vector) for vector in named]
    fitting = [each for each in (ROWS, COLUMNS) if _count(matrix, each) in lengths]
    if way is None:
        way, guessed = (fitting[0], False) if len(fitting) == 1 else orientation(matrix.shape, matlab)
    points = np.array(matrix if way == ROWS else matrix.T, dtype=np.float64, order="C")
    source, (truth, classes) = labelled or ("", (None, ()))
    if own and source == "truth":
        truth, classes = _own_truth(others)
    return Dataset(
        points=points,
        truth=truth,
        classes=classes,
        names=next((as_names(cells_of(vector)) for vector in named if len(vector) == len(points)), ()),
        trajectories=tracked or (own and way == ROWS and "frames" in variables and not points.shape[1] % 2),
        points_in=way,
        guessed=guessed,
        variable=name,
        labels=source,
        left_out=() if own else tuple(_left_out(variables, name, source)),
    )


def _own_truth(found: dict[str, Array]) -> Labels:
    """In our own files the numbers stand as they are."""
    classes = as_names(cells_of(found["classes"])) if "classes" in found else ()
    return found["truth"].astype(np.intp), classes


def _is_vector(array: Array) -> bool:
    return array.size == max(array.shape, default=1) or not array.size


def _count(matrix: Array, way: str) -> int:
    return int(matrix.shape[way == COLUMNS])


def shape_text(array: Array) -> str:
    return "×".join(map(str, array.shape))


def _field(name: str) -> str:
    """A variable's name without the structs around it."""
    return plain_name(name.rpartition(".")[2])


def _left_out(variables: Variables, *used: str) -> list[str]:
    """What the user might have expected to be read."""
    rivals = matrices(variables)
    return [
        name
        for name, array in variables.items()
        if name not in used and (array is None or name in rivals or label_rank(_field(name)) is not None)
    ]


def _variable(variables: Variables, name: str) -> Array:
    if name not in variables:
        raise ValueError(f"There is no variable called {name!r}. It holds {listed(filter(None, variables))}.")
    array = variables[name]
    if array is None:
        raise ValueError(
            f"{name or 'It'} holds objects, such as a table, cells or pickled Python objects, which are "
            "never loaded. Save it as a plain array of numbers."
        )
    return array


def _points_variable(variables: Variables) -> str:
    found = matrices(variables)
    if len(variables) == 1 and not found:
        return next(iter(variables))  # reading it says what is wrong with it
    if not found:
        unread = [name for name, array in variables.items() if array is None]
        objects = f" Tables, cells and pickled objects are never loaded: {listed(unread)}." * bool(unread)
        raise ValueError(f"No variable is a matrix of numbers.{objects}")
    usual = [name for name in found if _field(name) in _POINTS_NAMES]
    if len(usual or found) == 1:
        return next(iter(usual or found))
    raise AmbiguousFile(
        "Several variables could be the points.",
        {f"{name} ({shape_text(array)})": {"variable": name} for name, array in found.items()},
    )


def _matrix(name: str, array: Array) -> tuple[Array, bool]:
    """The array as finite numbers in two axes, and whether it held trajectories, which are then its rows."""
    called = name or "The array"
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{called} holds {array.dtype}, but coordinates are real numbers.")
    check_count(array.size)
    finite = np.isfinite(array)
    if array.ndim > 1 and not finite.all():
        place = np.unravel_index(finite.argmin(), array.shape)
        where = ", ".join(
            f"{axis} {at + 1}" for axis, at in zip(("row", "column", "page"), place, strict=False)
        )
        raise ValueError(f"In {where}{f' of {name}' * bool(name)}, {array[place]} is not a finite number.")
    if array.ndim == 3 and array.size and (len(array) == 2 or (len(array) == 3 and (array[2] == 1).all())):
        return _trajectories(array), True
    if array.ndim != 2 or not array.size:
        raise ValueError(
            f"{called} has shape {array.shape}, but points are a matrix, or 2×P×F or homogeneous 3×P×F image "
            "points. Reshape it to one point a row."
        )
    return array, False


def _trajectories(images: Array) -> Floats:
    return images[:2].transpose(1, 2, 0).reshape(images.shape[1], -1)


def _labels(
    variables: Variables, others: dict[str, Array], reading: Reading, counts: tuple[int, ...] | list[int]
) -> tuple[str, Labels] | None:
    """The variable that holds a true label for each point; their number is one of `counts`."""
    if reading.labels == NO_LABELS:
        return None
    if reading.labels:
        array = _variable(variables, reading.labels)
        if not _is_vector(array) or array.size not in counts:
            wanted = " or ".join(f"{count:,}" for count in dict.fromkeys(counts))
            raise ValueError(f"{reading.labels} is {shape_text(array)}, but the points need {wanted} labels.")
        if (labels := as_labels(cells_of(array.ravel()))) is None:
            raise ValueError(f"{reading.labels} holds no labels, which are whole numbers or words.")
        return reading.labels, labels
    ranked: dict[int, dict[str, Labels]] = {}
    for name, vector in others.items():
        if len(vector) in counts and not is_name(name) and (labels := as_labels(cells_of(vector))):
            rank = 1 if _field(name) in _SHORT_LABEL_NAMES else label_rank(_field(name))
            if rank is not None or 2 * len(np.unique(labels[0])) <= len(vector):
                ranked.setdefault(9 if rank is None else rank, {})[name] = labels
    best = ranked[min(ranked)] if ranked else {}
    if len(best) > 1:
        answers = {f"the labels in {name}": {"labels": name} for name in best}
        raise AmbiguousFile(
            "Several variables could be the true labels.", answers | {"no labels": {"labels": NO_LABELS}}
        )
    return next(iter(best.items()), None)
