"""`conescope.render`: one call for a figure or an animation."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, get_type_hints

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.progress import Progress
from ...solver.solution import Solution
from ...solver.validation import as_points
from ..scene.document import Panel, Scene
from ..scene.method import first_look
from ..scene.sources import holds_points, load_source, spare_source
from ..scene.study import Study
from ..scene.style import Layer, Style
from ..scene.tables.reading import Dataset
from ..scene.viewpoint import Camera, View
from .animation import ANIMATION_DPI, save_animation
from .depth import Hidden
from .figure import save_figure, with_views
from .likeness import drawn_like
from .motions import DEFAULT_DELTAS, DEFAULT_FPS, DEFAULT_SECONDS, Motion, moving
from .settings import ANIMATION_FORMATS, DEFAULT_DPI, FORMATS, Settings, suffix_of

Source: TypeAlias = ArrayLike | Solution | Dataset | Scene | str | os.PathLike[str]

_Choice = TypeVar("_Choice", bound=StrEnum)


def render(
    source: Source,
    path: str | os.PathLike[str],
    *,
    like: Scene | str | os.PathLike[str] | None = None,
    view: str | Sequence[str] = (),
    caption: str | Sequence[str] = (),
    select: int | Sequence[int] | None = None,
    show: str | Sequence[str] = (),
    hide: str | Sequence[str] = (),
    azimuth: float | None = None,
    elevation: float | None = None,
    font_size: float | None = None,
    line_width: float | None = None,
    point_size: float | None = None,
    width: str | None = None,
    height: str | None = None,
    aspect: float = 1.0,
    dpi: float | None = None,
    columns: int | None = None,
    theme: str = "light",
    hidden: str | None = None,
    transparent: bool = False,
    notes: bool = True,
    embed_scene: bool = False,
    animate: str | None = None,
    seconds: float = DEFAULT_SECONDS,
    fps: float = DEFAULT_FPS,
    delta: Sequence[float] | None = None,
    to: ArrayLike | None = None,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """Draw an (n, d) array, a Solution, a file or a preset into a .pdf, .svg, .png, .tex or .tikz file.

    Bare points are solved as the window would open them; a Solution is drawn as it was solved.
    Several views make panels (a), (b), …; with none, the scene's own panels or its first view are drawn.
    `like` is a scene, or a figure that carries one, whose panels, cameras and looks these points take on.
    `select` holds indices into X±, `show` and `hide` name layers, angles are in degrees, and the font, line
    and point sizes are in points. `width` and `height` carry a unit: "85mm", "3.3in", "2000px".

    A .gif or .mp4 file is an animation. `animate` is "orbit" (the default), "tour", "delta" (over the range
    `delta`), "drag" (of the selected point, `to` one or more positions and back) or "play" (of trajectories).

    Returns the notes on the pictures that the file does not print, for your caption.
    """
    path = Path(path)
    animated = suffix_of(path, (*FORMATS, *ANIMATION_FORMATS)) in ANIMATION_FORMATS
    if not animated and (animate or delta is not None or to is not None):
        raise ValueError(f"Cannot write {path}: an animation's name must end in .gif or .mp4.")
    if animated and caption:
        raise ValueError("An animation has no captions.")
    settings = Settings(
        width=width,
        height=height,
        aspect=aspect,
        dpi=(ANIMATION_DPI if animated else DEFAULT_DPI) if dpi is None else dpi,
        theme=theme,
        transparent=transparent,
        hidden=None if hidden is None else _members(Hidden, hidden, "style of hidden lines")[0],
        columns=columns,
        notes=notes,
        embed_scene=embed_scene,
    )
    scene, bare = _scene_of(source, path, embed_scene)
    studies = [Study(source)] if isinstance(source, Solution) else []
    if like is not None:
        scene = drawn_like(scene, _scene_of(like, path, embed_scene)[0])
    elif bare:
        scene = first_look(scene)
    captions = [caption] if isinstance(caption, str) else list(caption)
    scene = with_views(scene, _members(View, view, "view"), captions)
    scene = _posed(
        scene,
        None if select is None else _selection(select, len(scene.points)),
        set(_members(Layer, show, "layer")),
        set(_members(Layer, hide, "layer")),
        _given(Camera, azimuth=azimuth, elevation=elevation),
    )
    sizes = _given(Style, font_size=font_size, line_width=line_width, point_size=point_size)
    scene = replace(scene, style=replace(scene.style, **sizes))
    if not animated:
        return save_figure(scene, path, settings, studies, progress).notes
    scene = replace(scene, views=scene.views if view else scene.views[:1])
    motion = _members(Motion, animate or _implied_motion(scene, delta, to), "animation")[0]
    scenes = moving(
        scene,
        motion,
        seconds,
        fps,
        DEFAULT_DELTAS if delta is None else delta,
        None if to is None else as_points(np.atleast_2d(to)),
    )
    return save_animation(scenes, path, settings, fps, next(iter(studies), None), progress)


def _implied_motion(scene: Scene, delta: object, to: object) -> Motion:
    if delta is not None or to is not None:
        return Motion.DRAG if delta is None else Motion.DELTA
    return Motion.PLAY if View.MOTION in scene.views else Motion.ORBIT


def _scene_of(source: Source, path: Path, embedding: bool) -> tuple[Scene, bool]:
    """And whether it is bare points, about which nothing has been chosen yet."""
    if isinstance(source, Scene):
        return source, False
    if isinstance(source, Solution):
        return replace(Scene.of(source.points), form=source.form), False
    if not isinstance(source, str | os.PathLike):
        return source.scene() if isinstance(source, Dataset) else Scene.of(as_points(source)), True
    if not embedding:
        spare_source(source, path, "figure")
    return load_source(source), holds_points(source)


def _members(kind: type[_Choice], names: str | Iterable[str], what: str) -> list[_Choice]:
    members = []
    for name in [names] if isinstance(names, str) else names:
        try:
            members += [kind(word.strip().lower()) for word in str(name).split(",")]
        except ValueError:
            raise ValueError(f"There is no {what} called {name!r}. Choose from {', '.join(kind)}.") from None
    return members


def _given(owner: type, **numbers: float | None) -> dict[str, Any]:
    """The numbers that are not None, held to the limits that a scene file has for them."""
    given = {name: float(number) for name, number in numbers.items() if number is not None}
    for name, number in given.items():
        limits = get_type_hints(owner, include_extras=True)[name].__metadata__[0]
        if not limits.ge <= number <= limits.le:
            raise ValueError(f"The {name.replace('_', ' ')} must be from {limits.ge:g} to {limits.le:g}.")
    return given


def _selection(select: int | Sequence[int], count: int) -> tuple[int, ...]:
    indices = np.ravel(select)
    if len(indices) and not (indices.dtype.kind in "iu" and 0 <= indices.min() <= indices.max() < 2 * count):
        raise ValueError(
            f"Cannot select {' '.join(map(str, indices))}: the points are 0 to {count - 1}, "
            f"and their negatives {count} to {2 * count - 1}."
        )
    return tuple(dict.fromkeys(indices.tolist()))


def _posed(
    scene: Scene,
    selection: tuple[int, ...] | None,
    show: set[Layer],
    hide: set[Layer],
    angles: dict[str, Any],
) -> Scene:
    """The scene and each of its panels, with these changes."""

    def turned(camera: Camera) -> Camera:
        return replace(camera, **angles)

    def posed(panel: Panel) -> Panel:
        chosen = panel.selection if selection is None else selection
        return replace(
            panel, camera=turned(panel.camera), layers=(panel.layers | show) - hide, selection=chosen
        )

    return replace(
        scene,
        style=replace(scene.style, layers=(scene.style.layers | show) - hide),
        cameras={view: turned(scene.camera(view)) for view in scene.possible_views}
        if angles
        else scene.cameras,
        selection=scene.selection if selection is None else selection,
        panels=tuple(map(posed, scene.panels)),
    )
