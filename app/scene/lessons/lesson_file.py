"""Lessons as versioned JSON, and the ones that come with conescope."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from ....geometry.counterexample import counterexample
from .. import scene_file
from ..atomic import write_atomically
from ..document import Construction, Scene
from ..readable_json import readable_json
from ..rings import as_built
from ..sources import ASSETS
from ..stage import DRAWINGS, MOST_DRAWINGS, Stage
from .lesson import COURSE, LESSON_SUFFIX, LONGEST_TEXT, LONGEST_TITLE, MOST_STEPS, Lesson, Step, StepError
from .text import paragraphs, split_paragraphs

FORMAT = "conescope-lesson"
VERSION = 1
MOST_COORDINATES = 2_000_000

_SCENE_VERSION = 1  # of the scenes in a lesson of this version
_TOO_LARGE = f"the steps’ scenes have more than {MOST_COORDINATES:,} coordinates in all"


class _Step(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    title: str
    text: list[str] | str = []  # paragraphs
    drawings: tuple[str, ...] = ()
    shown: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] | None = None
    scene: dict[str, Any] = {}


class _File(scene_file.Versioned):
    title: str = ""
    steps: Annotated[list[Any], msgspec.Meta(max_length=MOST_STEPS)] = msgspec.field(default_factory=list)


def encode_lesson(lesson: Lesson) -> bytes:
    earlier = [None, *(step.scene for step in lesson.steps)]
    steps = [
        _Step(
            title=step.title,
            text=split_paragraphs(step.text),
            drawings=step.drawings,
            shown=step.shown,
            scene=_brief(step.scene, before),
        )
        for step, before in zip(lesson.steps, earlier, strict=False)
    ]
    return readable_json(_File(FORMAT, VERSION, lesson.title, steps))


def _fields(scene: Scene) -> dict[str, Any]:
    return dict(msgspec.to_builtins(scene, enc_hook=np.ndarray.tolist, str_keys=True, order="deterministic"))


def _brief(scene: Scene, before: Scene | None) -> dict[str, Any]:
    """Without what the reader fills in: defaults, and points that are built or are the last step's."""
    fields = _fields(scene)
    usual = _fields(Scene(dimension=scene.dimension, points=np.empty(0)))
    fields["style"] = {key: value for key, value in fields["style"].items() if value != usual["style"][key]}
    usual["style"] = {}
    kept = scene.construction is None and before is not None and np.array_equal(scene.points, before.points)
    if not len(scene.points):
        del usual["dimension"], usual["points"]
    elif as_built(scene) or kept:
        del fields["points"]
    return {key: value for key, value in fields.items() if key not in usual or value != usual[key]}


def decode_lesson(content: str) -> Lesson:
    """The steps' texts and drawings are not checked yet."""
    file = scene_file.decode_versioned(content, _File, "lesson", VERSION)
    steps: list[Step] = []
    coordinates = 0
    for place, fields in enumerate(file.steps):
        try:
            step = msgspec.convert(fields, _Step)
            scene = _scene(step.scene, steps[-1].scene if steps else None)
        except (msgspec.ValidationError, ValueError, RecursionError) as error:
            title = fields.get("title") if isinstance(fields, dict) else None
            raise StepError(place, title if isinstance(title, str) else "", error) from error
        if (coordinates := coordinates + scene.points.size) > MOST_COORDINATES:
            raise ValueError(_TOO_LARGE)
        text = step.text if isinstance(step.text, str) else "\n\n".join(step.text)
        steps.append(Step(step.title, text, scene, step.drawings, step.shown))
    return Lesson(file.title, tuple(steps))


def _scene(fields: dict[str, Any], before: Scene | None) -> Scene:
    if unknown := sorted(fields.keys() - (Scene.__dataclass_fields__.keys() - {"stage", "panels"})):
        raise ValueError(f"a step’s scene has no field called “{unknown[0][:40]}”")
    if "points" in fields:
        rows = fields["points"]
    elif fields.get("construction") is not None:
        built = msgspec.convert(fields["construction"], Construction)
        rows = counterexample(built.m, built.delta, built.d).tolist()
    elif before is not None:
        rows, fields = before.points.tolist(), {"dimension": before.dimension, **fields}
    else:
        raise ValueError("its scene has no points")
    if isinstance(rows, list) and rows and isinstance(rows[0], list):
        fields = {"dimension": len(rows[0]), **fields}
    elif "dimension" not in fields:
        raise ValueError("its points must be a list of lists of coordinates")
    file = {"format": scene_file.FORMAT, "version": _SCENE_VERSION, "scene": {**fields, "points": rows}}
    try:
        return scene_file.decode_scene(msgspec.json.encode(file))
    except ValueError as error:
        raise ValueError(f"its scene is not valid: {error.__cause__ or error}") from error


def check_step(step: Step) -> None:
    """Raises ValueError, with the cause as a clause."""
    for what, size, limit in (
        ("characters in its title", len(step.title), LONGEST_TITLE),
        ("characters in its text", len(step.text), LONGEST_TEXT),
        ("drawings", len(step.drawings), MOST_DRAWINGS),
    ):
        if size > limit:
            raise ValueError(f"it has more than {limit:,} {what}")
    count, dimension = step.scene.points.shape
    drawn = Stage((), drawings=step.drawings).terms()
    for term in drawn:
        if dimension not in DRAWINGS[term.form]:
            raise ValueError(f"“{term.form.split()[0]}” cannot be drawn for points in {dimension}D")
    for term in (*drawn, *(term for each in paragraphs(step.text) for term in each.terms())):
        if (highest := max(map(abs, term.points), default=0)) > count:
            raise ValueError(f"it names x{highest}, but the number of points in its scene is {count}")


def check_lesson(lesson: Lesson, check: Callable[[Step], None] = check_step) -> None:
    if not 0 < len(lesson.steps) <= MOST_STEPS:
        raise ValueError(f"a lesson has from 1 to {MOST_STEPS} steps, not {len(lesson.steps)}")
    if len(lesson.title) > LONGEST_TITLE:
        raise ValueError(f"its title has more than {LONGEST_TITLE} characters")
    if sum(step.scene.points.size for step in lesson.steps) > MOST_COORDINATES:
        raise ValueError(_TOO_LARGE)
    for place, step in enumerate(lesson.steps):
        try:
            check(step)
        except ValueError as error:
            raise StepError(place, step.title, error) from error


def course_name(source: str | os.PathLike[str]) -> str | None:
    """The lesson of the course that is meant, unless a file has that name."""
    name = str(source).lower()
    return name if name in COURSE and not os.path.isfile(source) else None


def course_lesson(name: str) -> Lesson:
    return read_lesson(ASSETS / "lessons" / f"{name}{LESSON_SUFFIX}")


def read_lesson(path: Path, check: Callable[[Step], None] = check_step) -> Lesson:
    with scene_file.opened(path):
        lesson = decode_lesson(path.read_text(encoding="utf-8-sig"))
        check_lesson(lesson, check)
    return lesson


def save_lesson(lesson: Lesson, path: Path) -> None:
    write_atomically(path, encode_lesson(lesson))
