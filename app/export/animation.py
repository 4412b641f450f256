"""A run of scenes as a GIF or an MP4, with a frame and a scale that hold still."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...geometry.counting import counted
from ...geometry.progress import Progress
from ..picture.compose import compose
from ..picture.lens import Lens, fitted
from ..picture.theme import FIGURE_THEMES, hex_code
from ..scene.atomic import replacing
from ..scene.document import Scene
from ..scene.study import Study, studied
from ..scene.viewpoint import View
from .drawing import FARTHEST, shows_all, with_hidden
from .figure import Plate, divided_notes, laid_out
from .settings import ANIMATION_FORMATS, Settings, suffix_of

if TYPE_CHECKING:
    from PIL.Image import Image

ANIMATION_DPI = 144.0  # as on the screen
PIXELS_A_VIEW = 560
LONGEST_FRAME = 4096  # in pixels

_SURVEY_SHARE = 0.15  # of the time


def save_animation(
    scenes: Sequence[Scene],
    path: Path,
    settings: Settings,
    fps: float,
    study: Study | None = None,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """The first scene's views, side by side. Returns the notes that the frames do not print."""
    suffix = suffix_of(path, tuple(ANIMATION_FORMATS))
    if settings.transparent or settings.embed_scene:
        raise ValueError("An animation can neither be transparent nor carry its scene.")
    encoder = _ffmpeg() if suffix == ".mp4" else None
    reel = _Reel(scenes, settings, study, progress or (lambda _: None))
    with replacing(path) as scratch:
        frames = reel.frames()
        first = next(frames)
        if max(first.size) > LONGEST_FRAME:
            raise ValueError(
                f"Frames of {first.width:,} × {first.height:,} pixels are past the limit of "
                f"{LONGEST_FRAME:,} a side."
            )
        if encoder:
            _write_mp4(encoder, first, frames, scratch, fps, hex_code(reel.theme.background))
        else:
            from .gif import write_gif

            with scratch.open("wb") as file:
                write_gif(file, chain([first], frames), fps)
        reel.progress(1.0)
    return tuple(reel.unprinted)


class _Reel:
    def __init__(
        self, scenes: Sequence[Scene], settings: Settings, study: Study | None, progress: Progress
    ) -> None:
        self.scenes, self.study, self.progress = scenes, study, progress
        self.views, self.theme = scenes[0].views, FIGURE_THEMES[settings.theme]
        columns = min(len(self.views), settings.columns or (2 if len(self.views) == 4 else 3))
        width = settings.width or f"{columns * PIXELS_A_VIEW * settings.dpi / ANIMATION_DPI:.0f}px"
        self.settings = replace(settings, width=width, columns=columns)
        self.sweeps = len({scene.construction for scene in scenes} - {None}) > 1
        self.done = 0.0
        self.unprinted: dict[str, None] = {}

    def frames(self) -> Iterator["Image"]:
        from .writers import image

        radii = dict.fromkeys(self.views, 0.0)
        zoomed: set[View] = set()
        all_notes: set[tuple[str, ...]] = set()
        for made in self._plates(0.0, _SURVEY_SHARE):
            radii = {plate.view: max(radii[plate.view], _needed_radius(plate)) for plate in made}
            zoomed |= {plate.view for plate in made if not shows_all(plate.camera, plate.picture)}
            printed, unprinted = divided_notes(made, self.settings, lettered=False)
            all_notes.add(printed)
            self.unprinted |= dict.fromkeys(unprinted)
        font_size = self.scenes[0].style.font_size
        for made in self._plates(_SURVEY_SHARE, 0.97):
            steady = [
                replace(plate, camera=replace(plate.camera, radius=radii[plate.view]))
                if plate.camera.radius is None or plate.view not in zoomed
                else plate
                for plate in made
            ]
            notes = divided_notes(made, self.settings, lettered=False)[0]
            yield image(laid_out(steady, notes, font_size, self.settings, all_notes), self.settings.dpi)

    def _plates(self, start: float, stop: float) -> Iterator[list[Plate]]:
        study, layout = self.study, None
        for number, scene in enumerate(self.scenes):
            self.done = start + (stop - start) * number / len(self.scenes)
            self.progress(self.done)
            study = studied(scene, study, lambda _: self.progress(self.done))
            if study is None:
                raise ValueError("There are no points to draw.")
            if scene.layout is None and layout is not None and len(layout) == len(scene.points):
                scene = replace(scene, layout=layout)
            frame = compose(scene, study, self.theme, self.views)
            layout = frame.scene.layout
            caption = ""
            if self.sweeps and scene.construction:
                components = counted(study.solution.n_components, "component")
                caption = rf"$\delta$ = {scene.construction.delta:.4f}: {components}"
            captions = {self.views[0]: caption}
            yield [
                Plate(
                    with_hidden(picture, self.settings.hidden),
                    scene.camera(view),
                    view,
                    captions.get(view, ""),
                )
                for view, picture in frame.pictures.items()
            ]


def _needed_radius(plate: Plate) -> float:
    """Of a camera that takes in the whole picture."""
    picture, camera = plate.picture, fitted(plate.camera, plate.picture)
    lens = Lens.onto(picture, camera, 2.0, 2.0)
    if plate.view not in (View.SPACE, View.GRAPH):
        return camera.radius or 1.0
    reaches = [np.abs(lens.project(item.vertices)[:, :2] - 1).max(initial=0.0) for item in picture.items]
    return float(np.clip(1.03 * max(reaches, default=0.0), 1.0, FARTHEST)) * (camera.radius or 1.0)


def _ffmpeg() -> str:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        return str(get_ffmpeg_exe())
    except (ImportError, RuntimeError):
        raise ValueError(
            "MP4 needs conescope's mp4 extra: pip install imageio-ffmpeg. A GIF needs nothing more."
        ) from None


def _write_mp4(
    encoder: str, first: "Image", rest: Iterator["Image"], path: Path, fps: float, paper: str
) -> None:
    raw = f"-loglevel fatal -y -f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -r {fps} -i -"
    even = f"-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color={paper},scale=out_color_matrix=bt709 -colorspace bt709"
    codec = "-c:v libx264 -crf 18 -preset veryfast -threads 2 -pix_fmt yuv420p -movflags +faststart"
    command = [encoder, *f"{raw} {even} {codec}".split(), f"file:{path}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdin is not None
        with suppress(BrokenPipeError):
            for frame in chain([first], rest):
                process.stdin.write(frame.tobytes())
        complaint = process.communicate()[1].decode(errors="replace").strip()
    if process.returncode:
        raise OSError(f"ffmpeg failed: {complaint or process.returncode}")
