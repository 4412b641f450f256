"""Run as a script: prints the variables of a MAT 7.3 file as NPZ, with an empty member for each unread one."""

import io
import sys
import zipfile
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

_TOO_LARGE = 3
_DEEPEST = 8
_Array = NDArray[Any]


class _Reader:
    def __init__(self, limit: int) -> None:
        self._left = limit

    def variables(self, group: h5py.Group, prefix: str = "") -> Iterator[tuple[str, _Array | None]]:
        for name in group:
            if name.startswith("#"):  # MATLAB's own stores
                continue
            # Other links may lead to other files.
            item = group[name] if isinstance(group.get(name, getlink=True), h5py.HardLink) else None
            if isinstance(item, h5py.Group) and "MATLAB_sparse" in item.attrs:
                yield prefix + name, self._sparse(item)
            elif isinstance(item, h5py.Group) and prefix.count(".") < _DEEPEST:
                yield from self.variables(item, f"{prefix}{name}.")
            else:
                yield prefix + name, self._value(item)

    def _spend(self, size: int) -> None:
        self._left -= size + 64
        if self._left < 0:
            sys.exit(_TOO_LARGE)

    def _stored(self, item: Any) -> _Array | None:
        if not isinstance(item, h5py.Dataset) or item.external or item.is_virtual or item.shape is None:
            return None
        self._spend(max(item.nbytes, item.dtype.itemsize * int(np.prod(item.chunks or 0))))
        return np.asarray(item[()]).T  # MATLAB's first axis is HDF5's last

    def _value(self, item: Any, in_cell: bool = False) -> _Array | None:
        array = self._stored(item)
        if array is None or "MATLAB_empty" in item.attrs:
            return None if array is None else np.empty((0, 0))
        kind = np.bytes_(item.attrs.get("MATLAB_class", b""))
        if kind == b"char":
            rows = np.atleast_2d(array).astype("<u2")
            return np.array([row.tobytes().decode("utf-16-le", "replace").rstrip() for row in rows])
        if kind == b"cell" and not in_cell:
            return self._strings(item.file, array)
        if array.dtype.names == ("real", "imag"):
            return np.asarray(array["real"] + 1j * array["imag"])
        return array if array.dtype.kind in "fiub" and "MATLAB_object_decode" not in item.attrs else None

    def _strings(self, file: h5py.File, references: _Array) -> _Array | None:
        strings = []
        for reference in references.ravel():
            cell = self._value(file[reference], in_cell=True)
            if cell is None or cell.size > (cell.dtype.kind == "U"):
                return None
            strings.append("".join(cell.ravel()))
        self._spend(4 * len(strings) * max(map(len, strings), default=0))
        return np.array(strings)

    def _sparse(self, group: h5py.Group) -> _Array | None:
        values, rows, starts = (
            self._stored(group[part]) if isinstance(group.get(part, getlink=True), h5py.HardLink) else None
            for part in ("data", "ir", "jc")
        )
        if values is None or rows is None or starts is None:
            return None
        shape = int(group.attrs["MATLAB_sparse"]), len(starts) - 1
        if 8 * shape[0] * shape[1] > self._left or values.dtype.names:
            return None
        self._spend(8 * shape[0] * shape[1])
        dense = np.zeros(shape)
        dense[rows, np.searchsorted(starts, np.arange(len(rows)), "right") - 1] = values
        return dense


def main(path: str, limit: str) -> None:
    packed = io.BytesIO()
    with h5py.File(path, "r", locking=False) as file, zipfile.ZipFile(packed, "w") as archive:
        for name, array in _Reader(int(limit)).variables(file):
            with archive.open(f"{name}.npy", "w") as member:
                if array is not None:
                    np.save(member, array, allow_pickle=False)
    sys.stdout.buffer.write(packed.getbuffer())


if __name__ == "__main__":
    main(*sys.argv[1:])
