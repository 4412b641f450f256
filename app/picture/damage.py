"""Which parts of the page differ between two pictures, so that a drag repaints only those."""

from collections import defaultdict
from itertools import zip_longest
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...geometry.arrays import Floats, Indices, dots, missing_from, sorted_set
from .lens import Box, Lens
from .ordering import of_rarer_hues
from .page import overhang
from .primitives import Faces, Item, Picture, Segments, Surface

_Prints = NDArray[np.uint64]
_WEIGHTS = np.random.default_rng(0).integers(2**64, size=7, dtype=np.uint64)
_FINGERPRINTS: WeakKeyDictionary[Item, _Prints] = WeakKeyDictionary()
_FEW_FACES = 12
_SMALL = 1500  # with more changed coordinates than this, the elements have probably only shifted along
_MOST_BOUNDED = 20_000  # so many changes leave little of the page alone


def damaged_boxes(before: Picture, after: Picture, lens: Lens, also: Floats) -> list[Box]:
    """Boxes that hold every difference between the pictures' items, and the (k, 4) boxes `also`."""
    if _setting(before) != _setting(after) or lens.surface is Surface.MAP or _hard_to_order(after):
        return [lens.page]
    batches: defaultdict[tuple[object, ...], tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
    for which, picture in enumerate((before, after)):
        for item in picture.items:
            batches[_pen(item)][which].append(item)
    pairs = (pair for old, new in batches.values() for pair in zip_longest(old, new))
    differing = [item for pair in pairs for item in _differences(*pair) if len(item)]
    if sum(map(len, differing)) > _MOST_BOUNDED:
        return [lens.page]
    return _covering(np.concatenate([also, *(_bounds(item, after, lens) for item in differing)]), lens)


def _setting(picture: Picture) -> tuple[object, ...]:
    fog_radius = picture.fog_radius if picture.surface is Surface.SPACE else None
    return picture.surface, picture.theme, picture.guides, picture.far_side, fog_radius


def _hard_to_order(picture: Picture) -> bool:
    """Many faces of mixed hues are ordered only roughly, and a patch would not match what is around it."""
    batches = [item for item in picture.items if isinstance(item, Faces)]
    if picture.surface is not Surface.SPACE or len(batches) == 0:
        return False
    return len(of_rarer_hues(Faces.joined(batches))) > _FEW_FACES


def _pen(item: Item) -> tuple[object, ...]:
    return type(item), *(value for value in vars(item).values() if isinstance(value, float | int))


def _fingerprints(item: Item) -> _Prints:
    if item not in _FINGERPRINTS:
        colours = item.colours[:1] if item.one_colour else item.colours
        shape = _hashed(item.vertices, _WEIGHTS[:3])
        shape *= shape >> np.uint64(29) | np.uint64(1)
        if isinstance(item, Segments):
            shape[1::2] *= np.uint64(3)  # an arrow is not its reverse
        _FINGERPRINTS[item] = item.reduced(np.add, shape) + _hashed(colours, _WEIGHTS[3:])
    return _FINGERPRINTS[item]


def _hashed(rows: Floats, weights: _Prints) -> _Prints:
    bits = np.ascontiguousarray(rows).view(np.uint64)
    mixed = bits >> np.uint64(32)  # or two changes of sign would cancel
    mixed ^= bits
    return mixed @ weights


def _sizes(item: Item) -> Indices | int:
    """How many vertices the elements have."""
    return item.polygons.sizes if isinstance(item, Faces) else 1 + isinstance(item, Segments)


def _changed_in_place(first: Item, second: Item) -> Indices | None:
    """The elements that differ, if the two are laid out alike and few do. This needs no hashing."""
    if len(first) != len(second) or not np.array_equal(_sizes(first), _sizes(second)):
        return None
    differs = first.vertices != second.vertices
    if np.count_nonzero(differs) > _SMALL:
        return None
    moved = np.flatnonzero(differs) // 3
    owners = first.polygons.owners[moved] if isinstance(first, Faces) else moved // _sizes(first)
    if first.one_colour and second.one_colour:
        return sorted_set(owners) if np.array_equal(first.colours[0], second.colours[0]) else None
    return sorted_set(np.concatenate([owners, np.flatnonzero(first.colours != second.colours) // 4]))


def _differences(first: Item | None, second: Item | None) -> list[Item]:
    if first is second:
        return []
    if first is None or second is None:
        return [item for item in (first, second) if item is not None]
    if (changed := _changed_in_place(first, second)) is not None:
        return [first.take(changed), second.take(changed)] if len(changed) else []
    old, new = _fingerprints(first), _fingerprints(second)
    gone, come = _unmatched(old, new), _unmatched(new, old)
    # What is drawn twice is darker, so the rest must also match in how often each thing comes.
    if np.delete(old, gone).sum() != np.delete(new, come).sum():
        return [first, second]
    return [first.take(gone), second.take(come)]


def _unmatched(prints: _Prints, others: _Prints) -> Indices:
    """Those that `others` lacks. A hash table settles most, far quicker than a search for each."""
    bits = len(others).bit_length() + 1
    shift, table = np.uint64(64 - bits), np.zeros(1 << bits, np.uint64)
    table[(others >> shift).view(np.int64)] = others
    unsettled = np.flatnonzero((table.take((prints >> shift).view(np.int64)) != prints) | (prints == 0))
    return unsettled[missing_from(prints[unsettled], others)]


def _bounds(item: Item, picture: Picture, lens: Lens) -> Floats:
    page = lens.project(item.vertices)
    low, high = item.reduced(np.minimum, page), item.reduced(np.maximum, page)
    reach = overhang(item)
    if lens.surface is Surface.GLOBE:
        # A patch is its corners' hull, pushed out from the centre. If the corners lie within r of
        # some point, no part of that hull is nearer the centre than √(1 − r²).
        centre = lens.project(np.zeros(3))
        push = np.maximum(1 - dots(high - low, high - low) / (2 * lens.scale) ** 2, 1e-12)[:, None] ** -0.5
        low = np.minimum(low, centre + np.maximum((low - centre) * push, -lens.scale))
        high = np.maximum(high, centre + np.minimum((high - centre) * push, lens.scale))
    elif not lens.visible(item.vertices).all():
        return np.array([lens.page])
    boxes = np.hstack([low[:, :2] - reach, high[:, :2] + reach])
    return boxes[high[:, 2] >= -1e-6] if lens.surface is Surface.GLOBE and not picture.far_side else boxes


def _covering(boxes: Floats, lens: Lens) -> list[Box]:
    """One box or, since x and −x change together, two."""
    boxes = np.clip(boxes, 0, (lens.width, lens.height) * 2)
    boxes = boxes[(boxes[:, 2] > boxes[:, 0]) & (boxes[:, 3] > boxes[:, 1])]
    if not len(boxes):
        return []
    whole = _union(boxes)
    axis = int(whole[3] - whole[1] > whole[2] - whole[0])
    early = boxes[:, axis] + boxes[:, axis + 2] < whole[axis] + whole[axis + 2]
    if early.any() and not early.all():
        halves = [_union(boxes[early]), _union(boxes[~early])]
        if _area(halves[0]) + _area(halves[1]) < _area(whole) / 2:
            return halves
    return [whole]


def _union(boxes: Floats) -> Box:
    left, top = boxes[:, :2].min(axis=0).tolist()
    right, bottom = boxes[:, 2:].max(axis=0).tolist()
    return left, top, right, bottom


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
