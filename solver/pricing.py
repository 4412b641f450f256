"""Finding the columns with the largest |w · x|, which is where the simplex method spends its time."""

from collections.abc import Callable, Iterator

import numpy as np

from ..geometry.arrays import Floats, Indices
from .frame import Frame

# Products are formed in blocks that stay in the processor's cache.
_BLOCK = 2**16


def _blocks(count: int, width: int) -> Iterator[slice]:
    step = max(_BLOCK // width, 4)
    return (slice(start, start + step) for start in range(0, count, step))


class Scan:
    """Prices every column."""

    def __init__(self, frame: Frame, tick: Callable[[], None]) -> None:
        self._columns = np.ascontiguousarray(frame.coordinates.T)
        self._tick = tick

    def _products(self, duals: Floats, excluded: Indices) -> Floats:
        self._tick()
        products = duals.T @ self._columns
        np.abs(products, out=products)
        products[np.arange(len(products)), excluded] = -1
        return products

    def __call__(self, targets: Indices, duals: Floats) -> Indices:
        best = np.empty_like(targets)
        for block in _blocks(len(targets), self._columns.shape[1]):
            best[block] = self._products(duals[:, block], targets[block]).argmax(axis=1)
        return best

    def rivals(self, excluded: Indices, duals: Floats, bands: Floats) -> tuple[Indices, Indices]:
        """Pairs (dual, column), sorted by dual, where |w · x| ≥ 1 − band, leaving out `excluded` (k, m).

        A dual with a column beyond 1 + band is not optimal, and gets only its best column.
        """
        owners, columns = [], []
        for block in _blocks(len(bands), self._columns.shape[1]):
            products = self._products(duals[:, block], excluded[:, block])
            tops, band = products.max(axis=1), bands[block]
            (close,) = (tops >= 1 - band).nonzero()
            tops, band = tops[close], band[close]
            hits = products[close] >= np.where(tops > 1 + band, tops, 1 - band)[:, None]
            rows, found = np.divmod(np.flatnonzero(hits), hits.shape[1])
            owners.append(close[rows] + block.start)
            columns.append(found)
        return np.concatenate(owners), np.concatenate(columns)
