"""Which of a file's named arrays are the points, their true labels and their names."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ....geometry.arrays import Floats
from .arrays import from_array, not_finite
from .column_names import is_name, label_rank, plain_name
from .labels import Labels, as_labels, as_names, cells_of
from .limits import check_count
from .orientation import DRAWN_DIMENSIONS, either_way, orientation
from .reading import (
    COLUMN,
    COLUMNS,
    NO_LABELS,
    OWN_MARK,
    ROW,
    ROWS,
    AmbiguousFile,
    Dataset,
    Reading,
    listed,
)
from .stored import Array, Variables

_POINTS_NAMES = ("x", "points", "data", "fea", "features")
_SHORT_LABEL_NAMES = ("s", "y")  # Hopkins 155's, and scikit-learn's


def with_axes_joined(variables: Variables) -> Variables:
    """Where there is no matrix, vectors called x, y and perhaps z make one."""
    found = vectors(variables)
    axes = {name.lower(): name for name in found if name.lower() in ("x", "y", "z")}
    if matrices(variables) or not {"x", "y"}.issubset(axes):
        return variables
    parts = {name: found[name] for _, name in sorted(axes.items())}
    if any(part.dtype.kind not in "fiu" for part in parts.values()) or len(set(map(len, parts.values()))) > 1:
        return variables
    others = {name: array for name, array in variables.items() if name not in parts}
    return {", ".join(parts): np.column_stack(list(parts.values()))} | others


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
    if reading.header is not None or reading.decimal_comma:
        raise ValueError("Headers and decimal commas are options for tables only.")
    own = OWN_MARK in variables and reading.variable in (None, "points")
    if own:
        labels = reading.labels or ("truth" if "truth" in variables else NO_LABELS)
        reading = replace(reading, variable="points", points_in=reading.points_in or ROWS, labels=labels)
    name = reading.variable or points_variable(variables)
    matrix, tracked = _matrix(name, _variable(variables, name))
    others = {other: vector for other, vector in vectors(variables).items() if other != name}
    inside = (
        reading.labels if (reading.labels or "").isdecimal() and reading.labels not in variables else None
    )
    labels_for = partial(_labels, variables, others, NO_LABELS if inside else reading.labels)
    named = [vector for other, vector in others.items() if is_name(other) and vector.dtype.kind in "USO"]
    way, guessed = ROWS if tracked else reading.points_in, False
    if way is None:
        way, guessed = _orientation(matrix, labels_for(matrix.shape), named, matlab, bool(reading.labels))
    labelled = labels_for([_count(matrix, way)])
    data = from_array(matrix, name, way, reading, inside, ask=not (own or tracked))
    count, along = _count(matrix, way), COLUMN if way == COLUMNS else ROW
    gone = [place.number - 1 for place in data.unused if place.kind == along]
    if labelled:
        source, (truth, classes) = labelled
        if own and source == "truth":
            truth, classes = _own_truth(others)
        data = replace(data, truth=np.delete(truth, gone), classes=classes, labels=source)
    names = next((np.delete(vector, gone) for vector in named if len(vector) == count), None)
    framed = own and way == ROWS and "frames" in variables
    return replace(
        data,
        names=() if names is None else as_names(cells_of(names)),
        trajectories=(tracked or framed)
        and data.points.shape[1] == matrix.shape[1]
        and not matrix.shape[1] % 2,
        points_in=way,
        guessed=guessed,
        variable=name,
        left_out=() if own else tuple(_left_out(variables, name, data.labels)),
    )


def _orientation(
    matrix: Array, labelled: tuple[str, Labels] | None, named: list[Array], matlab: bool, chosen: bool
) -> tuple[str, bool]:
    """By the length of the labels or the names, where those cannot as well belong to the coordinates."""
    lengths = [len(labelled[1][0])] if labelled else [len(vector) for vector in named]
    fitting = [way for way in (ROWS, COLUMNS) if _count(matrix, way) in lengths]
    if len(fitting) != 1:
        return orientation(matrix.shape, matlab)
    way, count = fitting[0], _count(matrix, fitting[0])
    sure = labelled and (chosen or (_label_rank(labelled[0]) is not None and _repeats(labelled[1])))
    if sure or count == max(matrix.shape) or (way == ROWS and not matlab):
        return way, False
    if count <= DRAWN_DIMENSIONS:
        return orientation(matrix.shape, matlab)
    raise either_way(matrix.shape)


def _label_rank(name: str) -> int | None:
    return 1 if _field(name) in _SHORT_LABEL_NAMES else label_rank(_field(name))


def _repeats(labels: Labels) -> bool:
    return len(np.unique(labels[0])) < len(labels[0])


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


def points_variable(variables: Variables) -> str:
    found = matrices(variables)
    if len(variables) == 1 and not found:
        return next(iter(variables))  # reading it says what is wrong with it
    if not found:
        unread = [name for name, array in variables.items() if array is None]
        objects = f" Tables, cells and pickled objects are never loaded: {listed(unread)}." * bool(unread)
        raise ValueError(f"No variable is a matrix of numbers.{objects}")
    usual = [name for name in found if _field(name) in _POINTS_NAMES]
    usual = usual or [name for name in variables if variables[name] is None and _field(name) in _POINTS_NAMES]
    if len(usual or found) == 1:
        return next(iter(usual or found))
    raise AmbiguousFile(
        "Several variables could be the points.",
        {f"{name} ({shape_text(array)})": {"variable": name} for name, array in found.items()},
    )


def _matrix(name: str, array: Array) -> tuple[Array, bool]:
    """The array as real numbers in two axes, and whether it held trajectories, which are then its rows."""
    called = name or "The array"
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{called} holds {array.dtype}, but coordinates are real numbers.")
    check_count(array.size)
    if array.ndim == 3 and not (finite := np.isfinite(array)).all():
        place = np.unravel_index(finite.argmin(), array.shape)
        raise ValueError(not_finite(array[place], name, *(int(at) + 1 for at in place)))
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
    variables: Variables, others: dict[str, Array], given: str | None, counts: Sequence[int]
) -> tuple[str, Labels] | None:
    """The variable that holds a true label for each point; their number is one of `counts`."""
    if given == NO_LABELS:
        return None
    if given:
        array = _variable(variables, given)
        if not _is_vector(array) or array.size not in counts:
            wanted = " or ".join(f"{count:,}" for count in dict.fromkeys(counts))
            raise ValueError(f"{given} is {shape_text(array)}, but the points need {wanted} labels.")
        if (labels := as_labels(cells_of(array.ravel()))) is None:
            raise ValueError(f"{given} holds no labels, which are whole numbers or words.")
        return given, labels
    ranked: dict[tuple[bool, int], dict[str, Labels]] = {}
    for name, vector in others.items():
        if len(vector) in counts and not is_name(name) and (labels := as_labels(cells_of(vector))):
            rank = _label_rank(name)
            if rank is not None or 2 * len(np.unique(labels[0])) <= len(vector):
                listing = len(vector) < max(counts) and not _repeats(
                    labels
                )  # perhaps of the classes themselves
                ranked.setdefault((listing, 9 if rank is None else rank), {})[name] = labels
    best = ranked[min(ranked)] if ranked else {}
    if len(best) > 1:
        answers = {f"the labels in {name}": {"labels": name} for name in best}
        raise AmbiguousFile(
            "Several variables could be the true labels.", answers | {"no labels": {"labels": NO_LABELS}}
        )
    return next(iter(best.items()), None)
