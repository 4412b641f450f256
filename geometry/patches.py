"""Unit vectors in small patches, each with a list of all the vectors, of either sign, in a ball around it.

The vectors of a patch share its list, so their work is one small matrix product, and no tree is queried.
"""

import math
from copy import copy
from functools import cached_property

import numpy as np

from .arrays import Floats, Indices, Mask, blocks, dots, lengths, unit
from .polygons import ranks_within
from .slabs import halved

_LARGEST = 16
_SPLITS_PER_LEVEL = 3
_LONGEST_KEPT = 2_000
# A ball reaches this many times as far as a round patch would, and further for its rim's neighbours.
_STRETCH, _STRETCH_ABOVE = 1.3, 1.7
_ROOM = {2: 7.0, 3: 4.0, 4: 3.2}  # by dimension, as the radius of a ball that holds one vector
# More than rounding can take from the distances that are worked out from cosines.
_MARGIN = 2e-7


class Seating:
    """Vectors in the seats of a table, whose every row belongs to one patch."""

    def __init__(self, homes: Indices, lists: Indices) -> None:
        """`homes` names each vector's patch, and is sorted."""
        ranks = ranks_within(np.bincount(homes - homes[0]))
        width = -(-len(homes) // np.count_nonzero(ranks == 0))
        ranks %= width
        opens_row = ranks == 0
        self.lists = lists.take(homes[opens_row], axis=0)  # for each row
        self.rows = opens_row.cumsum() - 1  # for each vector
        self.seats = self.rows * width + ranks  # counted through the table
        self.shape = len(self.lists), width
        self.blocks = blocks(len(self.lists), width * lists.shape[1])  # of rows, whose products stay in cache

    def table(self, values: Floats) -> Floats:
        """(rows, width, c), from (c, m). An empty seat repeats the values before it."""
        return values.T.take(self._sitters, axis=0).reshape(*self.shape, -1)

    @cached_property
    def _sitters(self) -> Indices:
        sitters: Indices = np.bincount(self.seats, minlength=self.shape[0] * self.shape[1]).cumsum() - 1
        return sitters


class Patches:
    """Index i + n stands for the negative of vector i. Uneven density makes balls small, but never wrong."""

    def __init__(self, directions: Floats) -> None:
        """`directions` is (d, n), with d from 2 to 4."""
        dimension, count = directions.shape
        splits = max(math.ceil(math.log2(count / _LARGEST)), 0)
        folded, order = halved(directions, splits)
        finest = np.empty(count, dtype=np.intp)
        finest[order] = np.arange(len(order)) // (len(order) >> splits)
        self.homes = np.zeros(count, dtype=np.intp)  # each vector's patch
        self.signs = np.copysign(1.0, directions[0])  # with which it lies there

        self.wider: Patches | None = (
            None  # the larger patches that these were cut from, if their lists are short
        )
        self.lists = np.arange(2 * count)[None]
        self._centres, self._radii = np.zeros((1, dimension)), np.full(1, np.inf)
        signed = np.concatenate([directions, -directions], axis=1)
        for depth in reversed(range(splits, -1, -_SPLITS_PER_LEVEL)):
            centres = unit(np.einsum("cps->pc", folded.reshape(dimension, 2**depth, -1)))
            reach = (count / 2**depth) ** (1 / (dimension - 1))
            reach *= _STRETCH if depth == splits else _STRETCH_ABOVE
            width = round((reach + _ROOM[dimension]) ** (dimension - 1))
            if width < self.lists.shape[1] * (1 if depth == splits else 0.5):
                self.wider = copy(self) if self.lists.shape[1] <= min(_LONGEST_KEPT, count // 2) else None
                self._narrow(signed, centres, width)
                self.homes = finest >> (splits - depth)

    def _narrow(self, signed: Floats, centres: Floats, width: int) -> None:
        """Cut a ball of `width` vectors about each centre from the ball of the larger patch that it is in."""
        parents, before = self.lists.shape
        families = centres.reshape(parents, -1, len(signed))
        lists, left_out = np.empty((*families.shape[:2], width), dtype=np.intp), np.empty(families.shape[:2])
        for block in blocks(parents, families.shape[1] * before):
            known = self.lists[block]
            vectors, starts = signed.take(known, axis=1).swapaxes(0, 1), before * np.arange(len(known))
            for some in blocks(families.shape[1], before):
                cosines = families[block, some] @ vectors
                places = cosines.argpartition(-width - 1)[..., -width - 1 :]
                lists[block, some] = known.take(places[..., 1:] + starts[:, None, None])
                left_out[block, some] = np.take_along_axis(cosines, places[..., :1], axis=2)[..., 0]
        inside = self._radii[:, None] - lengths(families - self._centres[:, None])
        self._radii = np.minimum(inside, _chords(left_out)).ravel()
        self.lists, self._centres = lists.reshape(-1, width), centres

    @cached_property
    def own_places(self) -> Indices:
        """Where each vector is in the list of its patch; 0 if it is not there."""
        vectors = (self.lists % len(self.homes)).ravel()
        (own,) = (
            self.homes.take(vectors) == np.arange(len(self.lists)).repeat(self.lists.shape[1])
        ).nonzero()
        places = np.zeros(len(self.homes), dtype=np.intp)
        places[vectors.take(own)] = own % self.lists.shape[1]
        return places

    def order(self, vectors: Indices) -> Indices:
        """The order that puts the vectors of each patch together."""
        return self.homes.take(vectors).argsort()

    def seating(self, vectors: Indices) -> Seating:
        """For vectors that are in `order`."""
        return Seating(self.homes.take(vectors), self.lists)

    def list_caps(self, vectors: Indices, axes: Floats, cosines: Floats) -> Mask:
        """Whether each vector's patch lists, with some sign, all that have such a cosine with a unit axis."""
        homes = self.homes.take(vectors)
        offsets = _chords(np.abs(dots(axes, self._centres.take(homes, axis=0))))
        return offsets + _chords(cosines) + _MARGIN < self._radii.take(homes)


def _chords(cosines: Floats) -> Floats:
    chords: Floats = np.sqrt(np.abs(2 - 2 * cosines))
    return chords
