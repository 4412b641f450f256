"""Where scenes come from: presets, files and seeded random points."""

import os
from enum import StrEnum
from pathlib import Path

import numpy as np

from ...geometry.arrays import unit
from .document import Scene
from .embedded import FIGURE_SUFFIXES, load_embedded
from .points_file import Contents
from .scene_file import SCENE_SUFFIX, load_scene
from .tables.reading import Dataset, Reading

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


def holds_points(source: str | os.PathLike[str]) -> bool:
    """Whether the source is to be read as a points file: it is no scene, figure or preset."""
    path = Path(source)
    if not os.path.isfile(path) and str(source).lower() in preset_names():
        return False
    return not is_scene_file(path) and path.suffix.lower() not in FIGURE_SUFFIXES


def contents_of(path: Path) -> Contents:
    if not path.suffix and not os.path.exists(path):
        raise ValueError(f"There is no file or preset called {path}. `conescope presets` lists the presets.")
    return Contents.of_file(path)


def load_source(source: str | os.PathLike[str]) -> Scene:
    """The scene in a scene file, a points file or a figure, or the preset of that name."""
    return open_source(source, Reading())[0]


def open_source(source: str | os.PathLike[str], reading: Reading) -> tuple[Scene, Dataset | None]:
    """The source's scene and, for a points file, how it was read."""
    path = Path(source)
    if holds_points(source):
        data = contents_of(path).read(reading)
        return data.scene(path.stem), data
    if reading != Reading():
        raise ValueError(f"{source} is a scene, so the options for reading a points file do not apply.")
    if path.suffix.lower() in FIGURE_SUFFIXES:
        return load_embedded(path), None
    return load_scene(path) if is_scene_file(path) else load_preset(str(source).lower()), None


def spare_source(source: str | os.PathLike[str], output: str | os.PathLike[str], what: str) -> None:
    if os.path.isfile(source) and os.path.isfile(output) and os.path.samefile(source, output):
        raise ValueError(f"Writing the {what} to {output} would overwrite the points. Choose another file.")


def random_scene(count: int, dimension: int, cloud: Cloud, seed: int) -> Scene:
    points = np.random.default_rng(seed).normal(size=(count, dimension))
    title = f"{count:,} random {cloud} in {dimension}D, seed {seed}"
    return Scene.of(unit(points) if cloud is Cloud.UNIT else points, title)
