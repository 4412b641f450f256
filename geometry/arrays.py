"""Array types, and the small row-wise operations that every layer uses."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def dots(first: Floats, second: Floats) -> Floats:
    """Dot products along the last axis."""
    products: Floats = np.einsum("...i,...i->...", first, second)
    return products


def lengths(vectors: Floats) -> Floats:
    """Euclidean lengths along the last axis, right even where their squares would overflow or vanish."""
    result: Floats = np.sqrt(dots(vectors, vectors))
    if result.size and not (result.min() > 1e-150 and result.max() < 1e150):
        result = np.hypot.reduce(vectors, axis=-1, initial=0.0)
    return result


def unit(vectors: Floats) -> Floats:
    """The vectors scaled to length 1. Zero vectors stay zero."""
    sizes = lengths(vectors)
    return vectors / np.where(sizes > 0, sizes, 1.0)[..., None]


def askew(dimension: int) -> Floats:
    """A fixed vector, with coordinates up to 1, that is in line with nothing."""
    return np.sin(np.arange(1.0, dimension + 1) ** 2)


def with_negatives(points: Floats) -> Floats:
    """X±: row i + n is the negative of row i."""
    return np.concatenate([points, -points])


def sorted_set(keys: Indices) -> Indices:
    """As `np.unique` for keys ≥ 0, which hashes them first and so takes many times as long."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def missing_from(keys: NDArray[np.integer], others: NDArray[np.integer]) -> Indices:
    """Where `keys` holds a value that `others` does not. Quick when there are few."""
    if not len(others):
        return np.arange(len(keys))
    ours, theirs = np.sort(keys), np.sort(others)
    missing = ours[theirs.take(np.searchsorted(theirs, ours), mode="clip") != ours]
    if not len(missing):
        return np.empty(0, dtype=np.intp)
    return np.flatnonzero(missing.take(np.searchsorted(missing, keys), mode="clip") == keys)


def row_by_row(function: Callable[..., Floats], *arrays: Floats) -> Floats:
    """A function of matching rows, in blocks: on long arrays, fresh memory costs more than arithmetic."""
    if len(arrays[0]) <= 2 * block_rows(arrays[0].shape[1]):
        return function(*arrays)
    return np.concatenate([function(*(a[block] for a in arrays)) for block in blocks(*arrays[0].shape)])


def block_rows(width: int) -> int:
    """How many rows of `width` float64 values stay in the processor's cache."""
    return max(2**15 // max(width, 1), 4)


def blocks(count: int, width: int) -> list[slice]:
    """`count` such rows, as slices that each stay in the cache."""
    step = block_rows(width)
    return [slice(start, start + step) for start in range(0, count, step)]
