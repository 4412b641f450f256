"""Writing a GIF a frame at a time. Each frame holds only the pixels that changed."""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

_EXACT = 40  # a frame's commonest colours are kept as they are, or whatever moves would leave a trail
_UNCHANGED = 127  # the palette's last entry, which is transparent
_COARSE, _MIDWAY = np.uint32(0xF8F8F8F8), np.uint32(0x04040404)  # the rest are first binned, for speed
_LEAVE_IN_PLACE = 1
_OVERLAY = {"transparency": _UNCHANGED, "include_color_table": True}


def write_gif(file: BinaryIO, frames: Iterable[Image.Image], fps: float) -> None:
    previous = None
    for number, frame in enumerate(frames):
        pixels = np.asarray(frame.convert("RGBA")).view(np.uint32)[..., 0]
        changed = pixels != (0 if previous is None else previous)
        left, top, right, bottom = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
        patch = _indexed(pixels[top:bottom, left:right], changed[top:bottom, left:right])
        if previous is None:
            file.writelines(GifImagePlugin.getheader(patch, info={"loop": 0})[0])
        # A GIF counts in hundredths of a second, so the roundings are spread to keep the whole length right.
        hundredths = round((number + 1) * 100 / fps) - round(number * 100 / fps)
        file.writelines(
            GifImagePlugin.getdata(
                patch,
                (left, top),
                duration=10 * hundredths,
                disposal=_LEAVE_IN_PLACE,
                **({} if previous is None else _OVERLAY),
            )
        )
        previous = pixels
    file.write(b";")


def _indexed(pixels: NDArray[np.uint32], changed: NDArray[np.bool_]) -> Image.Image:
    colours, kinds, counts = np.unique(pixels[changed], return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    common, rare = order[:_EXACT], order[_EXACT:]
    palette, entries = np.zeros((_UNCHANGED + 1, 3), dtype=np.uint8), np.empty(len(colours), dtype=np.uint8)
    palette[: len(common)], entries[common] = _channels(colours[common]), np.arange(len(common))
    if len(rare):
        coarse, alike = np.unique(colours[rare] & _COARSE | _MIDWAY, return_inverse=True)
        rounded = Image.fromarray(_channels(coarse)[None]).quantize(
            _UNCHANGED - _EXACT, Image.Quantize.MAXCOVERAGE
        )
        shades = np.reshape(rounded.getpalette() or [], (-1, 3))[: _UNCHANGED - _EXACT]
        palette[_EXACT : _EXACT + len(shades)], entries[rare] = shades, _EXACT + np.asarray(rounded)[0, alike]
    indices = np.full(pixels.shape, _UNCHANGED, dtype=np.uint8)
    indices[changed] = entries[kinds]
    patch = Image.fromarray(indices)
    patch.putpalette(palette.tobytes())
    return patch


def _channels(colours: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return colours.view(np.uint8).reshape(-1, 4)[:, :3]
