"""How far one corner of a facet can go before the facet's plane, hinged on the others, meets a point."""

import numpy as np

from .arrays import Floats, Indices, blocks, dots
from .progress import idle
from .slabs import SlabSearch

_JUST_UNDER_ONE = np.nextafter(1.0, 0.0)
_PAIRS_TRIED_FIRST = 1_000_000
_FEWEST_TRIED_FIRST = 16


def swing_walls(points: Floats, planes: Floats, pivots: Floats, exempt: Indices) -> Floats:
    """Rows (a, b), two a facet, that ask a · corner < b, so that no point or its negative crosses a plane.

    Each facet has a plane w · x = 1, a pivot form that is 1 at the corner and 0 on the hinge, and a column of
    `exempt` points. The plane swings as w + pivot / rate, and first meets the point with the greatest rate.
    """
    stride = max(1, len(points) // max(_FEWEST_TRIED_FIRST, _PAIRS_TRIED_FIRST // len(planes)))
    sample = points[::stride].T.copy()
    rates = np.zeros((2, len(planes)))
    for block in blocks(len(planes), sample.shape[1]):
        sideways = pivots[block] @ sample
        slots, facets = (exempt[:, block] % stride == 0).nonzero()
        sideways[facets, exempt[:, block][slots, facets] // stride] = 0
        ahead, behind = _rates(sideways, planes[block] @ sample)
        rates[0, block] = np.maximum(ahead.max(axis=1), behind.max(axis=1))
        rates[1, block] = -np.minimum(ahead.min(axis=1), behind.min(axis=1))

    # Swinging back is swinging forward with the pivot negated.
    planes, pivots, greatest = np.tile(planes, (2, 1)), np.concatenate([pivots, -pivots]), rates.ravel()
    if stride > 1:
        _raise_to_greatest(greatest, points, planes, pivots, np.tile(exempt, 2))
    walls: Floats = -np.column_stack([greatest[:, None] * planes + pivots, greatest]) / (
        1 + greatest[:, None]
    )
    walls[len(walls) // 2 :] *= -1
    return walls


def _rates(sideways: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """For points and for their negatives."""
    heights = heights.clip(-_JUST_UNDER_ONE, _JUST_UNDER_ONE)
    return sideways / (1 - heights), sideways / (-1 - heights)


def _raise_to_greatest(
    rates: Floats, points: Floats, planes: Floats, pivots: Floats, exempt: Indices
) -> None:
    """Dinkelbach's method: the point furthest past a swung plane gives the next rate, until none is past."""
    search, live = SlabSearch(points.T.copy()), np.arange(len(rates))
    while live.size:
        before = rates[live]
        normals, levels = pivots[live] + before[:, None] * planes[live], np.maximum(before, 1e-300)
        slabs, met = search.outside(normals, levels, exempt[:, live], idle, levels)
        facets, met_points = live[slabs], points[met]
        found = _rates(dots(pivots[facets], met_points), dots(planes[facets], met_points))
        np.maximum.at(rates, facets, np.maximum(*found))
        live = live[rates[live] > before]
