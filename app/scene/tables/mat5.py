"""The variables of a level 5 MAT file, which MATLAB writes as -v6 and -v7.

scipy.io.loadmat trusts a file's type codes and sizes, so that one damaged byte can crash the process.
"""

import math
import struct
import zlib
from collections.abc import Iterator

import numpy as np

from .reading import MAX_BYTES, check_size
from .variables import Array, Variables

HEADER_BYTES = 128

_MATRIX, _COMPRESSED, _UTF8 = 14, 15, 16
_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_TYPES |= {17: "u2", 18: "u4"}  # UTF-16 and UTF-32
_CELL, _STRUCT, _CHAR, _SPARSE, _OPAQUE = 1, 2, 4, 5, 17
_NUMERIC = range(6, 16)
_COMPLEX_FLAG = 0x800
_DEEPEST = 8

_Elements = Iterator[tuple[int, memoryview]]
DAMAGE = (struct.error, zlib.error, LookupError, StopIteration, OverflowError, TypeError, ValueError)


class Mat5:
    def __init__(self, content: bytes) -> None:
        self._order = "<" if content[126:HEADER_BYTES] == b"IM" else ">"
        self._body = memoryview(content)[HEADER_BYTES:]
        self._unpacked = 0

    def variables(self) -> Variables:
        """Fields of structs are named `struct.field`. A damaged file raises one of DAMAGE."""
        stored = list(self._elements(self._body, padded=False))
        sizes = [self._size(data) if kind == _COMPRESSED else len(data) for kind, data in stored]
        self._unpacked = sum(sizes)
        check_size(self._unpacked, "Unpacked, this")
        found: Variables = {}
        for (kind, data), size in zip(stored, sizes, strict=True):
            if kind == _COMPRESSED:
                kind, data = next(self._elements(_inflated(data, size)))
            if kind != _MATRIX:
                raise ValueError("an element is not a variable")
            found |= self._matrix(data, None, 0)
        found.pop("", None)  # the workspace of MATLAB's objects
        return found

    def _size(self, packed: memoryview) -> int:
        tag = zlib.decompressobj().decompress(packed[:4096], 8)
        return 8 + int(struct.unpack(f"{self._order}II", tag)[1])

    def _elements(self, data: memoryview, padded: bool = True) -> _Elements:
        at = 0
        while at < len(data):
            kind, size = struct.unpack_from(f"{self._order}II", data, at)
            start, at = at + 8, at + 8 + size + (-size % 8) * padded
            if kind >> 16:  # up to four bytes share their tag's eight
                kind, size, start, at = kind & 0xFFFF, kind >> 16, start - 4, start
            if not kind or start + size > len(data):
                raise ValueError("an element runs past the end")
            yield kind, data[start : start + size]

    def _numbers(self, parts: _Elements) -> Array:
        kind, data = next(parts)
        return np.frombuffer(data, self._order + _TYPES[kind])

    def _matrix(self, data: memoryview, name: str | None, depth: int) -> Variables:
        if not data:
            return {name or "": np.empty((0, 0))}
        parts = self._elements(data)
        flags = int(self._numbers(parts)[0])
        kind = flags & 0xFF
        shape = () if kind == _OPAQUE else tuple(self._numbers(parts)[:32].tolist())
        own_name = str(next(parts)[1], "utf-8", "replace")
        name = own_name if name is None else name
        if min(shape, default=0) < 0:
            raise ValueError("a size is negative")
        if kind == _STRUCT and math.prod(shape) == 1 and depth < _DEEPEST:
            return self._fields(parts, name, depth)
        if kind == _CELL and not math.prod(shape) > max(shape) and depth < _DEEPEST:
            return {name: self._strings(parts, depth)}
        if kind == _CHAR and len(shape) == 2:
            return {name: self._text(parts, shape)}
        if kind not in (_SPARSE, *_NUMERIC):
            return {name: None}
        array = (
            self._sparse(parts, shape) if kind == _SPARSE else self._numbers(parts).reshape(shape, order="F")
        )
        # Complex numbers are only ever refused, so their type will do.
        return {name: np.broadcast_to(0j, shape) if flags & _COMPLEX_FLAG else array}

    def _fields(self, parts: _Elements, name: str, depth: int) -> Variables:
        width, names = int(self._numbers(parts)[0]), bytes(next(parts)[1])
        found: Variables = {}
        for start, (_, data) in zip(range(0, len(names), width), parts, strict=True):
            field = names[start : start + width].partition(b"\0")[0].decode(errors="replace")
            found |= self._matrix(data, f"{name}.{field}", depth + 1)
        return found

    def _strings(self, parts: _Elements, depth: int) -> Array | None:
        """A cell array's texts, if it holds nothing else."""
        strings = []
        for _, data in parts:
            cell = self._matrix(data, "", depth + 1).get("")
            if cell is None or cell.size > (cell.dtype == object):
                return None
            strings.append("".join(cell.ravel()))
        return np.array(strings, dtype=object)

    def _text(self, parts: _Elements, shape: tuple[int, ...]) -> Array:
        """One string for each row of characters."""
        kind, data = next(parts)
        if kind == _UTF8:
            text = str(data, "utf-8", "replace")
        else:
            codes = np.frombuffer(data, self._order + _TYPES[kind])
            text = codes.astype("<u2").tobytes().decode("utf-16-le", "replace")
        return np.array(
            [text[row :: shape[0]].rstrip() for row in range(min(shape[0], len(text)))], dtype=object
        )

    def _sparse(self, parts: _Elements, shape: tuple[int, ...]) -> Array | None:
        rows, starts = self._numbers(parts), self._numbers(parts)
        size = 8 * math.prod(shape)
        if self._unpacked + size > MAX_BYTES:
            return None  # such as the coefficients of many points, which must not keep those from opening
        self._unpacked += size
        rows, values = rows[: starts[-1]], self._numbers(parts)[: starts[-1]]
        dense = np.zeros(shape)
        dense[rows, np.searchsorted(starts, np.arange(len(rows)), "right") - 1] = values
        return dense


def _inflated(packed: memoryview, size: int) -> memoryview:
    stream = zlib.decompressobj()
    data = stream.decompress(packed, size + 8)
    if not stream.eof:  # only there is the checksum tested
        raise ValueError("a compressed variable does not end where it should")
    return memoryview(data)
