"""Lists of indices of differing lengths, packed flat."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from .arrays import Indices, Mask
from .polygons import ranks_within


def opposite(indices: Indices, n: int) -> Indices:
    """The indices into X± of the negatives."""
    return np.where(indices < n, indices + n, indices - n)


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """start … start + size − 1 for each start and size in turn."""
    return starts.repeat(sizes) + ranks_within(sizes)


def matches(values: Indices, queries: Indices) -> tuple[Indices, Indices]:
    """Every pair (position in `queries`, position in `values`) that holds the same number."""
    order, asking = values.argsort(), queries.argsort()
    # Sorted queries keep the search in the cache.
    ordered, asked = values.take(order), queries.take(asking)
    starts, sizes = np.empty_like(asking), np.empty_like(asking)
    starts[asking] = firsts = ordered.searchsorted(asked)
    sizes[asking] = ordered.searchsorted(asked, side="right") - firsts
    return np.arange(len(queries)).repeat(sizes), order[ranges(starts, sizes)]


@lru_cache(maxsize=2)
def _random_weights(n: int) -> Indices:
    weights = np.random.default_rng(0).integers(1, np.iinfo(np.intp).max, n, dtype=np.intp)
    return np.concatenate([weights, -weights])


@dataclass(frozen=True, eq=False)
class Rows:
    """Row k is `values[offsets[k]:offsets[k + 1]]`, and may be empty."""

    values: Indices
    offsets: Indices

    @classmethod
    def packed(cls, values: Indices, sizes: Indices) -> Self:
        offsets = np.zeros(len(sizes) + 1, dtype=np.intp)
        sizes.cumsum(out=offsets[1:])
        return cls(values, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sizes(self) -> Indices:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def owners(self) -> Indices:
        """The row that each value belongs to."""
        return np.arange(len(self)).repeat(self.sizes)

    @cached_property
    def following(self) -> Indices:
        """The value after each one, going round its row."""
        positions = np.arange(1, len(self.values) + 1)
        filled = self.sizes > 0
        positions[self.offsets[1:][filled] - 1] = self.offsets[:-1][filled]
        return self.values[positions]

    def take(self, chosen: Indices) -> "Rows":
        sizes = self.sizes[chosen]
        return Rows.packed(self.values[ranges(self.offsets[chosen], sizes)], sizes)

    def fingerprints(self, n: int) -> Indices:
        """A hash of each row as a set of indices into X±. The opposite set has the negated hash."""
        hashes, filled = np.zeros(len(self), dtype=np.intp), self.sizes > 0
        hashes[filled] = np.add.reduceat(_random_weights(n).take(self.values), self.offsets[:-1][filled])
        return hashes

    def containing(self, marked: Mask) -> Indices:
        """The rows that hold a marked value, with repeats."""
        return self.owners[marked[self.values]]


def distinct_rows(fingerprints: Indices, chosen: Indices) -> tuple[Indices, Indices]:
    """One of the chosen rows for each set among them, counting a set and its opposite once.

    With m such rows, also which of them each chosen row is: k for the k-th, and k + m for its opposite.
    """
    hashes = fingerprints[chosen]
    _, which = np.unique(np.abs(hashes), return_inverse=True)
    first = np.full(which.max(initial=-1) + 1, len(chosen))
    np.minimum.at(first, which, np.arange(len(chosen)))
    return chosen[first], which + len(first) * (hashes != hashes[first][which])
