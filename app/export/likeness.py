"""New points in the figure that was made for older ones."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ...geometry.arrays import Indices
from ..picture.lens import Lens
from ..picture.primitives import Surface, in_space
from ..scene.document import Scene
from ..scene.edits import renumbered
from ..scene.viewpoint import Camera, View
from .drawing import takes_in


def drawn_like(scene: Scene, model: Scene) -> Scene:
    """The scene's data, with the model's panels, cameras, looks and way of solving."""
    if scene.dimension != model.dimension:
        raise ValueError(
            f"These points are in {scene.dimension}D, so they cannot be drawn like a scene "
            f"in {model.dimension}D."
        )
    places = _places(model, scene)
    layout = None
    if model.layout is not None and 0 < len(scene.points) == (places >= 0).sum():
        layout = np.empty((len(scene.points), 2))
        layout[places[places >= 0]] = model.layout[places >= 0]
    return replace(
        renumbered(replace(_unbound(model), stage=None), scene.points, places, layout),
        construction=scene.construction,
        truth=scene.truth,
        classes=scene.classes,
        names=scene.names,
        trajectories=scene.trajectories or model.trajectories,
    )


def _unbound(model: Scene) -> Scene:
    """A camera that took in all the old points will take in all the new ones, however far they reach."""
    surface = Surface.FLAT if model.dimension == 2 else Surface.SPACE

    def freed(view: View, camera: Camera) -> Camera:
        whole = view is View.SPACE and view in model.possible_views
        whole = whole and takes_in(Lens(camera, surface, 1, 1), in_space(model.points))
        return replace(camera, radius=None) if whole else camera

    return replace(
        model,
        cameras={view: freed(view, camera) for view, camera in model.cameras.items()},
        panels=tuple(
            replace(panel, camera=freed(panel.view, panel.camera)) if panel.points is None else panel
            for panel in model.panels
        ),
    )


def _places(old: Scene, new: Scene) -> Indices:
    """Which new row each old one has become, or −1: by its name, else its coordinates, else its turn."""
    places = np.full(len(old.points), -1)
    taken = np.zeros(len(new.points), dtype=bool)

    def match(before: Sequence[Hashable], after: Sequence[Hashable]) -> None:
        waiting = defaultdict(list)
        for row in np.flatnonzero(~taken)[::-1].tolist():
            waiting[after[row]].append(row)
        for row in np.flatnonzero(places < 0).tolist():
            if before[row] and (rows := waiting.get(before[row])):
                places[row] = rows.pop()
                taken[places[row]] = True

    named = bool(old.names and new.names)
    if named:
        match(old.names, new.names)
    match(*([row.tobytes() for row in each.points + 0.0] for each in (old, new)))
    # The rest were edited, if as many went as came. Otherwise a guess could label the wrong point.
    gone, come = np.flatnonzero(places < 0), np.flatnonzero(~taken)
    if len(gone) == len(come) and not (named and any(old.names[row] for row in gone.tolist())):
        places[gone] = come
    return places
