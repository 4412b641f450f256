"""Where scenes come from: presets, files and seeded random points."""

import os
from enum import StrEnum
from pathlib import Path

import numpy as np

from ...geometry.arrays import unit
from .document import Scene
from .embedded import FIGURE_SUFFIXES, load_embedded
from .points_file import read_points
from .scene_file import SCENE_SUFFIX, load_scene

ASSETS = Path(__file__).parents[2] / "assets"
OPENING_PRESET = "welcome"


class Cloud(StrEnum):
    UNIT = "unit vectors"
    GAUSSIAN = "Gaussian points"


def preset_names() -> list[str]:
    return sorted(path.stem for path in (ASSETS / "presets").glob(f"*{SCENE_SUFFIX}"))


def load_preset(name: str) -> Scene:
    return load_scene(ASSETS / "presets" / f"{name}{SCENE_SUFFIX}")


def is_scene_file(path: Path) -> bool:
    return path.suffix.lower() == SCENE_SUFFIX


def load_source(source: str | os.PathLike[str]) -> Scene:
    """The scene in a scene file, a points file or a figure, or the preset of that name."""
    path = Path(source)
    if not os.path.isfile(path):
        if str(source).lower() in preset_names():
            return load_preset(str(source).lower())
        if not path.suffix and not os.path.exists(path):
            raise ValueError(
                f"There is no file or preset called {source}. `conescope presets` lists the presets."
            )
    if path.suffix.lower() in FIGURE_SUFFIXES:
        return load_embedded(path)
    return load_scene(path) if is_scene_file(path) else Scene.of(read_points(path), title=path.stem)


def random_scene(count: int, dimension: int, cloud: Cloud, seed: int) -> Scene:
    points = np.random.default_rng(seed).normal(size=(count, dimension))
    title = f"{count:,} random {cloud} in {dimension}D, seed {seed}"
    return Scene.of(unit(points) if cloud is Cloud.UNIT else points, title)
