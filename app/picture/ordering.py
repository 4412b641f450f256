"""Putting translucent faces in an order that is right at every pixel."""

import numpy as np

from ...geometry.arrays import Floats, Indices, lengths
from .primitives import Faces

_COPLANAR = 1e-4  # in points
_MOST_CUTS = 160


def back_to_front(batches: list[Faces]) -> list[Faces]:
    """Faces on the page, cut where they cross and ordered from the farthest.

    Films of one hue give the same colour in any order, whatever their opacities, so only faces of
    different hues are cut apart. Past a budget of cuts, the rest go by the nearness of their centres.
    """
    if not batches:
        return []
    ordered: list[Faces] = []
    pending = [(Faces.joined(batches), False)]
    cuts = 0
    while pending:
        faces, settled = pending.pop()
        if not len(faces):
            continue
        rare = np.empty(0, dtype=np.intp) if settled else of_rarer_hues(faces)
        if not len(rare):
            ordered.append(faces)
        elif cuts + len(rare) > _MOST_CUTS:
            ordered.append(faces.take(np.argsort(faces.polygons.centres()[:, 2], kind="stable")))
        else:
            cuts += 1
            behind, level, ahead = _cut(faces, rare)
            pending += [(ahead, False), (level, True), (behind, False)]
    return ordered


def of_rarer_hues(faces: Faces) -> Indices:
    hues = faces.colours[:, :3] @ (1.0, 256.0, 65536.0)
    if hues.min() == hues.max():
        return np.empty(0, dtype=np.intp)
    distinct, counts = np.unique(hues, return_counts=True)
    return np.flatnonzero(hues != distinct[counts.argmax()])


def _cut(faces: Faces, candidates: Indices) -> tuple[Faces, Faces, Faces]:
    """What is behind, in and ahead of the plane of the largest candidate."""
    normals = faces.polygons.take(candidates).normals()
    areas = lengths(normals)
    largest = areas.argmax()
    if areas[largest] < _COPLANAR:
        nothing = faces.take(candidates[:0])
        return nothing, faces, nothing
    normal = normals[largest] / np.copysign(areas[largest], normals[largest, 2])
    heights: Floats = (faces.vertices - faces.vertices[faces.polygons.offsets[candidates[largest]]]) @ normal
    heights[(np.abs(heights) < _COPLANAR) | (faces.polygons.owners == candidates[largest])] = 0.0
    level = np.flatnonzero(faces.reduced(np.maximum, np.abs(heights)) == 0)
    return faces.clipped(-heights), faces.take(level), faces.clipped(heights)
