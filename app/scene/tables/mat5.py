"""The variables of a MAT file up to version 7. Run it isolated: one damaged byte can crash scipy's reader."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.sparse import issparse

from .limits import check_size
from .stored import Array, Variables, dense, strings


def read(file: Path) -> Variables:
    """Fields of structs are named `struct.field`."""
    listed: Any = whosmat(str(file), appendmat=False)
    check_size(8 * sum(math.prod(shape) for _, shape, kind in listed if kind == "double"), "Unpacked, this")
    found = loadmat(str(file), appendmat=False)
    variables = {
        name: array
        for outer, value in found.items()
        if not outer.startswith("__")
        for name, array in _flattened(outer, value)
    }
    check_size(sum(array.nbytes for array in variables.values() if array is not None), "Unpacked, this")
    return variables


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Array | None]]:
    if issparse(value):
        yield name, dense(value)
    elif type(value) is not np.ndarray:
        yield name, None
    elif value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _flattened(f"{name}.{field}", value[field].item())
    elif value.dtype.kind == "O":
        yield name, strings(list(value.ravel()))
    else:
        yield name, None if value.dtype.names else value
