"""A run of scenes as a GIF or an MP4, with a frame and a scale that hold still."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...geometry.arrays import lengths
from ...solver.representations import Progress
from ..picture.compose import compose
from ..picture.lens import fitted
from ..picture.primitives import Surface
from ..picture.theme import FIGURE_THEMES, hex_code
from ..scene.atomic import replacing
from ..scene.document import Scene
from ..scene.study import Study, studied
from ..scene.viewpoint import View
from ..scene.wording import counted
from .drawing import FARTHEST, shows_all, with_hidden
from .figure import Plate, divided_notes, laid_out
from .settings import ANIMATION_FORMATS, Settings, suffix_of

if TYPE_CHECKING:
    from PIL.Image import Image

ANIMATION_DPI = 144.0  # as on the screen
PIXELS_A_VIEW = 560

_SURVEY_SHARE = 0.15  # of the time
_MOST_GIF_PIXELS = 1_000_000_000  # a GIF's frames are all in memory at once
_MOST_MP4_PIXELS = 4096 * 4096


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
        if first.width * first.height > (_MOST_MP4_PIXELS if encoder else _MOST_GIF_PIXELS / len(scenes)):
            raise ValueError(
                f"{len(scenes):,} frames of {first.width:,} × {first.height:,} pixels are too much for one "
                f"{ANIMATION_FORMATS[suffix]}. Make it smaller{'' if encoder else ' or shorter'}."
            )
        if encoder:
            _write_mp4(encoder, first, frames, scratch, fps, hex_code(reel.theme.background))
        else:
            _write_gif(first, frames, scratch, fps, len(scenes))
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
            zoomed |= {plate.view for plate in made if not shows_all(plate.picture, plate.camera)}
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
            study = studied(scene.points, study, lambda _: self.progress(self.done))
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
    """Of a camera that takes in the picture from every side."""
    picture = plate.picture
    reaches = [float(lengths(item.vertices).max(initial=0.0)) for item in picture.items]
    reach = max(reaches, default=0.0) if plate.view in (View.SPACE, View.GRAPH) else 0.0
    least = fitted(plate.camera, picture).radius or 1.0
    return max(
        least, (1.08 if picture.surface is Surface.SPACE else 1.03) * min(reach, FARTHEST * picture.radius)
    )


def _write_gif(first: "Image", rest: Iterator["Image"], path: Path, fps: float, count: int) -> None:
    # A GIF counts in hundredths of a second, so the roundings are spread to keep the whole length right.
    durations = np.diff(np.rint(np.arange(count + 1) * 100 / fps).astype(int)) * 10
    first.quantize().save(
        path,
        "gif",
        save_all=True,
        append_images=(frame.quantize() for frame in rest),
        duration=durations.tolist(),
        loop=0,
    )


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
