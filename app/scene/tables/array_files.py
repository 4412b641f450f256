"""The named arrays in NPY, NPZ and MAT files."""

import io
import math
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np

from .isolated import run_script
from .mat5 import DAMAGE, HEADER_BYTES, Mat5
from .reading import TooLargeError, check_size
from .variables import Array, Variables

_DAMAGE = (*DAMAGE, SyntaxError, TokenError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error)
_HDF5 = b"\x89HDF\r\n\x1a\n"
_HDF5_OFFSETS = (0, 512)  # Octave's and MATLAB's


@contextmanager
def refusing_damage(kind: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except TooLargeError:
        raise
    except _DAMAGE as error:
        raise ValueError(
            f"This is not a whole {kind} file: it is cut short, damaged or of another kind. {remedy}"
        ) from error


def read_npy(file: Path) -> Variables:
    with file.open("rb") as stream, refusing_damage("NPY", "Save it again with numpy.save."):
        return {"": _array(stream)}


def read_npz(file: Path) -> Variables:
    with file.open("rb") as stream, refusing_damage("NPZ", "Save it again with numpy.savez."):
        return _arrays(stream)


def read_mat(file: Path) -> Variables:
    content = file.read_bytes()
    with refusing_damage("MAT", "Save it again with save -v7."):
        if any(content.startswith(_HDF5, offset) for offset in _HDF5_OFFSETS):
            return _arrays(io.BytesIO(run_script("hdf5_script.py", file)))
        if content[126:HEADER_BYTES] in (b"IM", b"MI") and 0 not in content[:4]:
            return Mat5(content).variables()
        return _level4(content)


def check_archive(archive: zipfile.ZipFile) -> None:
    check_size(sum(member.file_size for member in archive.infolist()), "Unpacked, this")


def _level4(content: bytes) -> Variables:
    from scipy.io.matlab import MatReadError, loadmat  # for this level it is plain Python

    if 0 not in content[:4]:
        raise ValueError("no MAT header")
    with warnings.catch_warnings(action="ignore"):
        try:
            found = loadmat(io.BytesIO(content))
        except MatReadError as error:
            raise ValueError(error) from error
    return {name: value if isinstance(value, np.ndarray) else None for name, value in found.items()}


def _arrays(stream: IO[bytes]) -> Variables:
    found: Variables = {}
    with zipfile.ZipFile(stream) as archive:
        check_archive(archive)
        for member in archive.infolist():
            if member.filename.endswith(".npy"):
                with archive.open(member) as packed:
                    found[member.filename.removesuffix(".npy")] = _array(packed) if member.file_size else None
    return found


def _array(stream: IO[bytes]) -> Array | None:
    """The next array, or None if it is pickled. Its header is checked before anything is allocated."""
    old = np.lib.format.read_magic(stream) == (1, 0)
    header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
    shape, fortran, dtype = header(stream)
    if dtype.hasobject:
        return None
    size = math.prod(shape) * dtype.itemsize
    check_size(size, "An array")
    if min(shape, default=0) < 0:
        raise ValueError("a size is negative")
    return np.frombuffer(stream.read(size), dtype).reshape(shape, order="F" if fortran else "C")
