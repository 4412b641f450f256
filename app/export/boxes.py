"""Finding which of many boxes meet, through a grid. A box is a row: left, top, right, bottom."""

from collections.abc import Iterator

import numpy as np

from ...geometry.arrays import Floats, Indices
from ...geometry.polygons import ranks_within
from .tracing import runs

_PAIRS_AT_ONCE = 400_000
_FINEST_GRID = 512


def boxes_of(ends: Floats, margin: float | Floats = 0.0) -> Floats:
    return np.concatenate([ends[..., :2].min(axis=1) - margin, ends[..., :2].max(axis=1) + margin], axis=1)


def overlapping(boxes: Floats, others: Floats) -> Iterator[tuple[Indices, Indices]]:
    """The pairs of rows whose boxes meet, a few of `boxes` at a time and in their order."""
    if not (len(boxes) and len(others)):
        return
    both = np.concatenate([boxes, others])
    # Cells of the boxes' own size leave each in only a few.
    cell = max(np.sqrt(np.mean((both[:, 2:] - both[:, :2]) ** 2)), np.ptp(both) / (_FINEST_GRID - 1), 1e-9)
    ours, theirs = (((each - both.min()) // cell).astype(np.intp) for each in (boxes, others))
    (rows, cells), (members, homes) = _cells(ours), _cells(theirs)
    order = np.argsort(homes, kind="stable")
    members, homes = members[order], homes[order]
    first = np.searchsorted(homes, cells)
    counts = np.searchsorted(homes, cells, side="right") - first
    batches = (np.cumsum(np.bincount(rows, counts)) // _PAIRS_AT_ONCE)[rows]
    for start, stop in runs(batches):
        entries = np.repeat(np.arange(start, stop), counts[start:stop])
        row, column = rows[entries], members[first[entries] + ranks_within(counts[start:stop])]
        # A pair may share several cells, and counts only in the first of them.
        corner = np.maximum(ours[row, 0], theirs[column, 0]) * _FINEST_GRID
        once = corner + np.maximum(ours[row, 1], theirs[column, 1]) == cells[entries]
        row, column = row[once], column[once]
        box, other = boxes[row], others[column]
        meet = ((box[:, :2] <= other[:, 2:]) & (box[:, 2:] >= other[:, :2])).all(axis=1)
        yield row[meet], column[meet]


def _cells(spans: Indices) -> tuple[Indices, Indices]:
    """Each row, once for each cell that it reaches; and that cell's number."""
    widths, heights = (spans[:, 2:] - spans[:, :2] + 1).T
    rows = np.repeat(np.arange(len(spans)), widths * heights)
    across, down = np.divmod(ranks_within(widths * heights), heights[rows])
    return rows, (spans[rows, 0] + across) * _FINEST_GRID + spans[rows, 1] + down
