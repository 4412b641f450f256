"""Finding the columns on or beyond each plane w · x = 1, without trying every pair."""

from collections.abc import Iterator

import numpy as np

from ..geometry.arrays import Floats, Indices
from .bases import Bases, Tick, blocks
from .frame import Frame, column_lengths
from .validation import MAX_EDGES, TOO_MANY_EDGES, LimitExceeded

# Geometry rules few columns out in more dimensions than this.
MAX_LOCAL_RANK = 4
_SMALL_TABLE = 2**18
_MANY_PLANES = 100


def find_rivals(
    frame: Frame, bases: Bases, duals: Floats, bands: Floats, tick: Tick
) -> tuple[Indices, Indices]:
    """Pairs (position in the batch, member) with |w · x| ≥ 1 − band, other than the basis and the target.

    They are sorted by position. A plane with a member beyond 1 + band is not optimal, and gets only the
    furthest one.
    """
    count = len(frame.members)
    excluded = np.concatenate([bases.columns % count, bases.targets[None]])
    coordinates = frame.signed[:, :count]
    if len(duals) > MAX_LOCAL_RANK or len(bands) * count <= _SMALL_TABLE or len(bands) < 16:
        return _scan(coordinates, duals, bands, excluded, tick)
    keys, total = [np.empty(0, dtype=np.intp)], 0
    places = np.empty(count, dtype=np.intp)
    for group, members in _groups(frame, bases, duals, _unsettled(frame, bases, duals, bands), bands.max()):
        tick()
        # Excluded members that were ruled out point to a spare column at the end.
        places[excluded[:, group]] = len(members)
        places[members] = np.arange(len(members))
        near = coordinates.take(np.append(members, 0), axis=1)
        near[:, -1] = 0
        owners, found = _scan(near, duals[:, group], bands[group], places[excluded[:, group]], tick)
        keys.append(group.take(owners) * count + members.take(found))
        total += len(owners)
        if total > MAX_EDGES:
            raise LimitExceeded(TOO_MANY_EDGES)
    return np.divmod(np.sort(np.concatenate(keys)), count)


def _unsettled(frame: Frame, bases: Bases, duals: Floats, bands: Floats) -> Indices:
    """The planes that may have rivals. Those of equally long points seldom do, as their tree shows."""
    if not frame.spherical or len(bands) < _MANY_PLANES:
        return np.arange(len(bands))
    # A plane cuts off a cap, which holds its basis and usually its target. Look for one point more.
    normals = duals / column_lengths(duals)
    inside = len(duals) + (np.add.reduce(duals * frame.signed.take(bases.targets, axis=1)) >= 1)
    chords = np.asarray(frame.tree.query(normals.T, len(duals) + 2)[0])[np.arange(len(bands)), inside]
    return np.flatnonzero((1 - chords**2 / 2) * frame.sizes.max() * column_lengths(duals) >= 1 - 2 * bands)


def _groups(
    frame: Frame, bases: Bases, duals: Floats, wanted: Indices, band: float
) -> Iterator[tuple[Indices, Indices]]:
    """Groups of similar planes, each with all the members that could reach one of them."""
    count = len(frame.members)
    flips = np.copysign(1.0, duals[0])
    duals = duals * flips
    anchors = frame.signed.take(bases.columns[0], axis=1) * flips
    (long_enough,) = (frame.sizes * column_lengths(duals).max() >= 1 - 2 * band).nonzero()
    pending = [(wanted, long_enough)] if wanted.size else []
    while pending:
        group, columns = pending.pop()
        planes = duals.take(group, axis=1)
        low, high = planes.min(axis=1), planes.max(axis=1)
        centre, radii = (low + high) / 2, (high - low) / 2
        # w · x = w · a + centre · (x − a) + (w − centre) · (x − a), which is tight for x near a point a.
        anchor = anchors.take(group, axis=1).sum(axis=1) / len(group)
        offsets = frame.signed.take(columns, axis=1)
        offsets -= anchor[:, None]
        reach = centre @ offsets
        reach += radii @ np.abs(offsets, out=offsets)
        columns = columns[reach >= 1 - 2 * band - (anchor @ planes).max()]
        axis = radii.argmax()
        if len(group) * len(columns) <= _SMALL_TABLE or radii[axis] <= 1e-9 * np.abs(centre).max():
            members = np.zeros(count, dtype=np.bool_)
            members.put(columns, True, mode="wrap")
            yield group, members.nonzero()[0]
        else:
            below = planes[axis] < centre[axis]
            pending += [(group[below], columns), (group[~below], columns)]


def _scan(
    vectors: Floats, duals: Floats, bands: Floats, excluded: Indices, tick: Tick
) -> tuple[Indices, Indices]:
    width = vectors.shape[1]
    hits, total = [np.empty(0, dtype=np.intp)], 0
    for block in blocks(len(bands), width // 2):
        tick()
        products = duals[:, block].T @ vectors
        np.abs(products, out=products)
        rows = np.arange(len(products))
        products[rows, excluded[:, block]] = 0
        tops, band = products[rows, products.argmax(axis=1)], bands[block]
        (close,) = (tops >= 1 - band).nonzero()
        if close.size:
            floors = np.where(tops > 1 + band, tops, 1 - band)
            owners, found = np.divmod(np.flatnonzero(products[close] >= floors[close, None]), width)
            hits.append((close.take(owners) + block.start) * width + found)
            total += len(found)
            if total > MAX_EDGES:
                raise LimitExceeded(TOO_MANY_EDGES)
    return np.divmod(np.concatenate(hits), width)
