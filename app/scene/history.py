"""Undo and redo, as a list of frozen scenes."""

from dataclasses import dataclass, replace

import numpy as np

from .document import Scene
from .style import Layer

MOST_STEPS = 1000
MOST_BYTES = 256 * 2**20


def same_work(first: Scene, second: Scene) -> bool:
    """Whether two scenes differ only in how they are looked at: views, cameras and selection."""
    return (
        (first.style, first.panels, first.grouping) == (second.style, second.panels, second.grouping)
        and first.truth is second.truth
        and same_problem(first, second)
    )


def same_problem(first: Scene, second: Scene) -> bool:
    return first.form == second.form and same_points(first, second)


def same_points(first: Scene, second: Scene) -> bool:
    return first.points is second.points or np.array_equal(first.points, second.points)


@dataclass(frozen=True)
class _Step:
    name: str
    scene: Scene


class History:
    def __init__(self, scene: Scene) -> None:
        self._steps = [_Step("", scene)]
        self._position = 0

    @property
    def scene(self) -> Scene:
        return self._steps[self._position].scene

    @property
    def undo_name(self) -> str | None:
        return self._steps[self._position].name if self._position else None

    @property
    def redo_name(self) -> str | None:
        return self._steps[self._position + 1].name if self._position + 1 < len(self._steps) else None

    def amend(self, scene: Scene) -> None:
        """Change the current scene without making a step."""
        self._steps[self._position] = replace(self._steps[self._position], scene=scene)

    def commit(self, scene: Scene, name: str) -> None:
        self._steps[self._position + 1 :] = [_Step(name, scene)]
        sizes = np.cumsum([step.scene.points.nbytes for step in reversed(self._steps)])
        affordable = int(np.searchsorted(sizes, MOST_BYTES))
        del self._steps[: -max(2, min(MOST_STEPS + 1, affordable))]
        self._position = len(self._steps) - 1

    def undo(self) -> None:
        if self.undo_name is not None:
            self._go(-1)

    def redo(self) -> None:
        if self.redo_name is not None:
            self._go(1)

    def _go(self, steps: int) -> None:
        left = self.scene
        self._position += steps
        # Stepping back should not also swing the camera, unless the step itself was a change of scenery.
        if _scenery(self.scene) == _scenery(left):
            self.amend(replace(self.scene, views=left.views, cameras=left.cameras, turn=left.turn))


def _scenery(scene: Scene) -> tuple[int, bool, bool]:
    return scene.dimension, scene.shows(Layer.STEREOGRAPHIC), scene.form.affine
