"""The variables of a MAT 7.3 file, which is HDF5. Run it isolated."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from .limits import check_size
from .stored import Array, Variables, dense, strings


def read(file: Path) -> Variables:
    """Fields of structs are named `struct.field`."""
    with file.open("rb") as stream, h5py.File(stream) as root:
        sizes: list[int] = []
        root.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
        check_size(sum(sizes), "Unpacked, this")
        return dict(_flattened(root, ""))


def _member(group: h5py.Group, name: str) -> Any:
    """Other links may lead to other files."""
    return group[name] if isinstance(group.get(name, getlink=True), h5py.HardLink) else None


def _flattened(group: h5py.Group, prefix: str) -> Iterator[tuple[str, Array | None]]:
    for name in group:
        if name.startswith("#"):  # MATLAB's own stores
            continue
        item = _member(group, name)
        if not isinstance(item, h5py.Group):
            yield prefix + name, _value(item)
        elif "MATLAB_sparse" in item.attrs:
            yield prefix + name, _sparse(item)
        else:
            yield from _flattened(item, f"{prefix}{name}.")


def _value(item: Any) -> Array | None:
    if not isinstance(item, h5py.Dataset) or item.external or item.is_virtual or item.shape is None:
        return None
    if "MATLAB_empty" in item.attrs:
        return np.empty((0, 0))
    array = np.asarray(item[()]).T  # MATLAB's first axis is HDF5's last
    kind = np.bytes_(item.attrs.get("MATLAB_class", b""))
    if kind == b"char":
        rows = np.atleast_2d(array).astype("<u2")
        return np.array([row.tobytes().decode("utf-16-le", "replace") for row in rows])
    if kind == b"cell":
        return strings([_value(item.file[reference]) for reference in array.ravel()])
    if array.dtype.names == ("real", "imag"):
        return np.asarray(array["real"] + 1j * array["imag"])
    return array if array.dtype.kind in "fiubc" and "MATLAB_object_decode" not in item.attrs else None


def _sparse(group: h5py.Group) -> Array | None:
    from scipy.sparse import csc_array

    values, rows, starts = (_value(_member(group, part)) for part in ("data", "ir", "jc"))
    if values is None or rows is None or starts is None:
        return None
    return dense(csc_array((values, rows, starts), (int(group.attrs["MATLAB_sparse"]), len(starts) - 1)))
