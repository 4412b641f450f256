"""Which points lie outside each of many slabs |w · x| < level, without trying every pair."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from .arrays import Floats, Indices, Mask, blocks, lengths, sorted_set
from .progress import Tick, unwatched

# Boxes rule out few points in more dimensions than this.
MAX_LOCAL_RANK = 4

# Building the tree takes about as long as trying this many slabs on every point, or fewer past the cache.
_SLABS_PER_TREE = 600
_SLABS_PER_LARGE_TREE, _LARGE = 150, 30_000
_FEW_POINTS = 2_000
_FEW_PAIRS = 2**18
_SLABS_IN_GROUP = 128
_LEAF = 40
_SPLITS_PER_LEVEL = 3
_SLABS_AT_ONCE = 1024
_VISITS_AT_ONCE = 4096

# Positions among the slabs, points, and their heights |w · x|.
_Hits = tuple[Indices, Indices, Floats]


class SlabSearch:
    """Tries every pair at first, and builds a tree of boxes once that would have paid for it."""

    def __init__(self, coordinates: Floats, check_size: Callable[[int], object] = unwatched) -> None:
        """`coordinates` is (d, n). `check_size` hears how many pairs an answer has so far, and may raise."""
        self._coordinates, self._check_size = coordinates, check_size
        self._slabs_tried = 0

    def outside(
        self,
        normals: Floats,
        levels: Floats,
        ignored: Indices,
        tick: Tick,
        decisive: Floats | None = None,
    ) -> tuple[Indices, Indices]:
        """The sorted pairs (slab, point) with |w · x| ≥ level, for (m, d) `normals`.

        Each slab passes over its column of the (k, m) `ignored` points. One with a point past its `decisive`
        level gets only the furthest.
        """
        dimension, count = self._coordinates.shape
        decisive = np.full(len(levels), np.inf) if decisive is None else decisive
        self._slabs_tried += len(levels)
        search = partial(_scan, self._coordinates)
        paid = self._slabs_tried > (_SLABS_PER_TREE if count < _LARGE else _SLABS_PER_LARGE_TREE)
        if count > _FEW_POINTS and len(levels) * count > _FEW_PAIRS and paid:
            search = partial(self._descend if dimension <= MAX_LOCAL_RANK else self._scan_longest)
        found, total = [np.empty(0, dtype=np.intp)], 0
        for keys in search(normals, levels, ignored, decisive):
            found.append(keys)
            total += len(keys)
            self._check_size(total)
            tick()
        return np.divmod(np.concatenate(found), count)

    def _scan_longest(
        self, normals: Floats, levels: Floats, ignored: Indices, decisive: Floats
    ) -> Iterator[Indices]:
        """Each group of slabs tries only the points that are long enough to leave one of them."""
        count = len(self._lengths)
        for start in range(0, len(levels), _SLABS_IN_GROUP):
            group = slice(start, start + _SLABS_IN_GROUP)
            reach = (1 + 1e-9) * (lengths(normals[group]) / levels[group]).max()
            wanted = ~(self._lengths * reach < 1)
            wanted[ignored[:, group]] = True
            (long,) = wanted.nonzero()
            places = long.searchsorted(ignored[:, group])
            for keys in _scan(
                self._coordinates.take(long, axis=1), normals[group], levels[group], places, decisive[group]
            ):
                slabs, points = np.divmod(keys, len(long))
                yield (slabs + start) * count + long.take(points)

    def _descend(
        self, normals: Floats, levels: Floats, ignored: Indices, decisive: Floats
    ) -> Iterator[Indices]:
        count = self._coordinates.shape[1]
        for start in range(0, len(levels), _SLABS_AT_ONCE):
            block = slice(start, start + _SLABS_AT_ONCE)
            floors = levels[block].copy()
            hits, total = [], 0
            for hit in self._tree.visit(normals[block], floors, ignored[:, block], decisive[block]):
                hits.append(hit)
                total += len(hit[0])
                self._check_size(total)
            slabs, points, heights = (np.concatenate(column) for column in zip(*hits, strict=True))
            yield sorted_set(((slabs + start) * count + points)[heights >= floors.take(slabs)])

    @cached_property
    def _lengths(self) -> Floats:
        return lengths(self._coordinates.T)

    @cached_property
    def _tree(self) -> "_BoxTree":
        return _BoxTree(self._coordinates)


def _scan(
    coordinates: Floats, normals: Floats, levels: Floats, ignored: Indices, decisive: Floats
) -> Iterator[Indices]:
    """Keys slab · n + point, from trying every pair."""
    count = coordinates.shape[1]
    for block in blocks(len(levels), count // 2):
        heights = normals[block] @ coordinates
        np.abs(heights, out=heights)
        rows = np.arange(len(heights))
        heights[rows, ignored[:, block]] = 0
        tops = heights[rows, heights.argmax(axis=1)]
        (close,) = (tops >= levels[block]).nonzero()
        if close.size:
            floors = np.where(tops > decisive[block], tops, levels[block])
            slabs, points = np.divmod(np.flatnonzero(heights[close] >= floors[close, None]), count)
            close = (close.take(slabs) + block.start) * count + points
        yield close


class _BoxTree:
    """Nested boxes, each along the principal axes of its points, so thin wherever those form a surface."""

    def __init__(self, coordinates: Floats) -> None:
        dimension, count = coordinates.shape
        splits = math.ceil(math.log2(count / _LEAF))
        points, order = halved(coordinates, splits)

        # For each level: (parents, d, vectors, children), and which point is each child's first vector.
        self._levels: list[tuple[Floats, Indices]] = []
        parents = 1
        for depth in range(splits % _SPLITS_PER_LEVEL + _SPLITS_PER_LEVEL, splits + 1, _SPLITS_PER_LEVEL):
            vectors, longest = _boxes(points.reshape(dimension, 2**depth, -1).swapaxes(0, 1))
            table = vectors.reshape(parents, -1, *vectors.shape[1:]).transpose(0, 2, 3, 1)
            self._levels.append((table.copy(), order.reshape(2**depth, -1)[np.arange(2**depth), longest]))
            parents = 2**depth
        self._levels.append((points.reshape(dimension, parents, 1, -1).swapaxes(0, 1).copy(), order))

    def visit(self, normals: Floats, floors: Floats, ignored: Indices, decisive: Floats) -> Iterator[_Hits]:
        """Every point at or past its slab's floor. Floors rise to the decisive heights that are met."""
        pending = [(0, np.arange(len(normals)), np.zeros(len(normals), dtype=np.intp))]
        while pending:
            depth, slabs, nodes = pending.pop()
            table, members = self._levels[depth]
            width, is_leaf = table.shape[-1], depth == len(self._levels) - 1
            flat = table.reshape(*table.shape[:2], -1)
            if depth:
                products = np.einsum("pc,pck->pk", normals.take(slabs, axis=0), flat.take(nodes, axis=0))
            else:
                products = normals @ flat[0]
            products = np.abs(products, out=products).reshape(len(slabs), -1, width)

            rows, slots = _places(products[:, 0] >= (floors if is_leaf else decisive).take(slabs)[:, None])
            owners, points = slabs.take(rows), members.take(nodes.take(rows) * width + slots)
            (kept,) = np.logical_and.reduce(ignored.take(owners, axis=1) != points).nonzero()
            owners, heights = owners.take(kept), products[rows.take(kept), 0, slots.take(kept)]
            np.maximum.at(floors, owners, heights * (heights >= decisive.take(owners)))
            yield owners, points.take(kept), heights

            if not is_leaf:
                rows, slots = _places(np.einsum("pvk->pk", products[:, 1:]) >= floors.take(slabs)[:, None])
                slabs, nodes = slabs.take(rows), nodes.take(rows) * width + slots
                for start in range(0, len(slabs), _VISITS_AT_ONCE):
                    part = slice(start, start + _VISITS_AT_ONCE)
                    pending.append((depth + 1, slabs[part], nodes[part]))


def halved(coordinates: Floats, splits: int) -> tuple[Floats, Indices]:
    """The (d, n) points and their numbers, in an order where each half, quarter and so on is compact.

    Those with a negative first coordinate are negated. A few are repeated, to make the parts equal.
    """
    dimension, count = coordinates.shape
    order = np.arange(-(-count >> splits) << splits) % count
    points = (coordinates * np.copysign(1.0, coordinates[0])).take(order, axis=1)
    for split in range(splits):
        nodes = points.reshape(dimension, 2**split, -1)
        size = nodes.shape[2]
        sample = nodes[:, :, :: 1 + size // 64]
        widest = nodes[(sample.max(axis=2) - sample.min(axis=2)).argmax(axis=0), np.arange(2**split)]
        halves = (widest.argpartition(size // 2) + np.arange(0, len(order), size)[:, None]).ravel()
        points, order = points.take(halves, axis=1), order.take(halves)
    return points, order


def _places(table: Mask) -> tuple[Indices, Indices]:
    """As `nonzero`, which is several times slower on two axes."""
    return np.divmod(np.flatnonzero(table), table.shape[1])


def _boxes(groups: Floats) -> tuple[Floats, Indices]:
    """For (m, d, size) points: the longest, the box's centre and its half axes; and which is the longest."""
    means = groups.mean(axis=2, keepdims=True)
    offsets = groups - means
    axes = np.linalg.eigh(offsets @ offsets.mT)[1]
    along = axes.mT @ offsets
    low, high = along.min(axis=2), along.max(axis=2)
    squares = np.einsum("mcs,mcs->ms", groups, groups)
    each, longest = np.arange(len(groups)), squares.argmax(axis=1)
    # More than skewed axes or rounding, here or in a later product, can take from a box. Proofs rely on it.
    skew = np.abs(axes @ axes.mT - np.eye(axes.shape[1])).sum(axis=(1, 2))
    margins = (3e-14 + 4 * skew) * np.sqrt(squares[each, longest])
    half_axes = axes * ((high - low) / 2 + margins[:, None])[:, None]
    centres = means + axes @ ((low + high) / 2)[..., None]
    return np.concatenate([groups[each, :, longest, None], centres, half_axes], axis=2), longest
