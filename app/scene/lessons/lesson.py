"""A lesson and its steps."""

from dataclasses import dataclass, field, replace
from typing import Self

from ..document import Scene
from ..stage import MOST_DRAWINGS, Stage

LESSON_SUFFIX = ".lesson"
MOST_STEPS = 500
LONGEST_TITLE = 120
LONGEST_TEXT = 4000

# The lessons that come with conescope, in the order of the class.
COURSE = {
    "ssc": "Sparse subspace clustering",
    "theorem5": "Theorem 5: edges are overlaps",
    "circle": "Connected in 2D: around the circle",
    "theorem9": "Theorem 9: connected in 3D",
    "counterexample": "Split in 4D: the counterexample",
}


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    text: str
    scene: Scene
    drawings: tuple[str, ...] = ()
    shown: int | None = None  # how many parts of a walk or a growth are drawn at first; None is all
    identity: object = field(default_factory=object, repr=False)  # the same however the step is edited

    def drawable(self) -> tuple[str, ...]:
        """The drawings; none while they are being typed and cannot be read yet."""
        try:
            return Stage((), drawings=self.drawings).drawings[:MOST_DRAWINGS]
        except ValueError:
            return ()

    def staged(self, holding: bool = True) -> Scene:
        """The scene to play. `holding` keeps its selection drawn, whatever the user selects."""
        scene, count = self.scene, len(self.scene.points)
        stage = Stage(tuple(range(count)), drawings=self.drawable(), shown=self.shown)
        if holding:
            held = scene.selection if len(scene.selection) <= 2 else ()
            focus = tuple(index + 1 if index < count else count - index - 1 for index in held)
            stage, scene = replace(stage, focus=focus, hole=scene.hole), replace(scene, hole=None)
            scene = replace(scene, selection=()) if held else scene
        return replace(scene, stage=stage)

    def showing(self, scene: Scene) -> Self:
        """The step, with what a window shows as its scene."""
        return replace(self, scene=unstaged(scene), shown=scene.stage.shown if scene.stage else self.shown)


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    steps: tuple[Step, ...]

    def spliced(self, start: int, stop: int, *steps: Step) -> Self:
        return replace(self, steps=(*self.steps[:start], *steps, *self.steps[stop:]))


class StepError(ValueError):
    """What is wrong with one step, as a clause that names it."""

    def __init__(self, place: int, title: str, cause: object) -> None:
        super().__init__(f"in step {place + 1}{f' (“{title[:LONGEST_TITLE]}”)' * bool(title)}, {cause}")
        self.place = place


def in_focus(scene: Scene) -> Scene:
    """The scene as it is drawn: with what its stage holds on show as the selection."""
    stage = scene.stage
    if stage is None:
        return scene
    held = (stage.index(number, len(scene.points)) for number in stage.focus)
    focus = tuple(dict.fromkeys(index for index in held if index is not None))
    return replace(scene, selection=focus or scene.selection, hole=scene.hole or stage.hole)


def unstaged(scene: Scene) -> Scene:
    """The scene as it is drawn, free of any lesson."""
    return replace(in_focus(scene), stage=None, panels=(), title="", description="")
