"""Trajectories as the camera saw them: the points in one frame, each with a short trail."""

import numpy as np

from ..scene.viewpoint import View
from .primitives import Legend, Picture, Segments, Surface, in_space
from .sketch import Sketch, tiles
from .subject import Subject

_TRAIL_FRAMES = 6
_MOST_TRAIL_SEGMENTS = 60_000
_BORDER = 1.04


def motion_picture(subject: Subject) -> Picture:
    scene, theme = subject.scene, subject.theme
    if not subject.count:
        return Picture(Surface.FLAT, theme)
    # An image's y axis points down.
    tracks = scene.points.reshape(subject.count, -1, 2) * (1, -1)
    low, high = tracks.min(axis=(0, 1)), tracks.max(axis=(0, 1))
    half = float((high - low).max()) / 2 or 1.0
    tracks = in_space((tracks - (low + high) / 2) / half)
    frames = tracks.shape[1]
    moment = min(scene.moment, frames - 1)
    sketch = Sketch(subject, Surface.FLAT, tracks[:, moment], View.MOTION)

    border = tiles(np.zeros((1, 2)), (high - low) / (2 * half) + _BORDER - 1)
    sketch.items.append(Segments(border.sides(), 0.7 * subject.line_width, colours=theme.grey(0.3)))
    colours = subject.colours(np.arange(subject.count))
    for age in range(min(moment, _TRAIL_FRAMES, _MOST_TRAIL_SEGMENTS // subject.count), 0, -1):
        faded = theme.faded(colours, 0.6 * (1 - age / (_TRAIL_FRAMES + 2)))
        steps = np.ascontiguousarray(tracks[:, moment - age : moment - age + 2])
        sketch.items.append(Segments(steps, subject.line_width, colours=faded))
    for index, colour in subject.highlights():
        track = tracks[index % subject.count]
        whole = np.stack([track[:-1], track[1:]], axis=1)
        sketch.items.append(Segments(whole, scene.style.line_width, colours=theme.grey(0.7)))
        sketch.selected_edges(index, colour)
    sketch.notes.append(Legend(f"Each point is one feature, tracked through {frames:,} frames."))
    sketch.points()
    return sketch.finished(_BORDER / 1.1, guides=False)
