"""The named arrays in NPY, NPZ and MAT files, and the sheets of a workbook."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np

from .isolated import read_isolated
from .limits import TooLargeError, check_size
from .stored import Array, Variables

_BAD_HEADER = (ValueError, TypeError, LookupError, OverflowError, SyntaxError, TokenError)
_BAD_ARCHIVE = (EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error)
_HDF5 = b"\x89HDF\r\n\x1a\n"
_HDF5_OFFSETS = (0, 512)  # Octave's and MATLAB's


@contextmanager
def _refusing_damage(file: Path, kind: str, remedy: str) -> Iterator[IO[bytes]]:
    with file.open("rb") as stream:
        try:
            yield stream
        except TooLargeError:
            raise
        except (*_BAD_HEADER, *_BAD_ARCHIVE) as error:
            raise ValueError(
                f"This is not a whole {kind} file: it is cut short, damaged or of another kind. {remedy}"
            ) from error


def read_variables(file: Path) -> Variables:
    return {".npy": _read_npy, ".npz": _read_npz, ".mat": _read_mat}[file.suffix.lower()](file)


def _read_npy(file: Path) -> Variables:
    with _refusing_damage(file, "NPY", "Save it again with numpy.save.") as stream:
        return {"": _array(stream)}


def _read_npz(file: Path) -> Variables:
    with _refusing_damage(file, "NPZ", "Save it again with numpy.savez.") as stream:
        archive, found = _archive(stream), {}
        for name in archive.namelist():
            if name.endswith(".npy"):
                with archive.open(name) as member:
                    found[name.removesuffix(".npy")] = _array(member)
        return found


def _read_mat(file: Path) -> Variables:
    with _refusing_damage(file, "MAT", "Save it again with save -v7, in Octave too.") as stream:
        start = stream.read(1024)
        hdf5 = any(start.startswith(_HDF5, offset) for offset in _HDF5_OFFSETS)
        return dict(read_isolated("mat73" if hdf5 else "mat5", file))


def read_sheets(file: Path) -> dict[str, str]:
    remedy = "Save it again, without a password or stray cells far from the table."
    with _refusing_damage(file, "spreadsheet", remedy) as stream:
        if zipfile.is_zipfile(stream):
            _archive(stream)
        return dict(read_isolated("workbook", file))


def _archive(stream: IO[bytes]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(stream)
    check_size(sum(member.file_size for member in archive.infolist()), "Unpacked, this")
    return archive


def _array(stream: IO[bytes]) -> Array | None:
    """The array, or None if it is pickled. Its header is checked before anything is allocated."""
    old = np.lib.format.read_magic(stream) == (1, 0)
    header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
    shape, _, dtype = header(stream)
    if dtype.hasobject:
        return None
    check_size(math.prod(shape) * dtype.itemsize, "An array")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)
