"""Pages as the bytes of a PDF, SVG or PNG file. The same pages give the same bytes."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform
from PIL import Image, PngImagePlugin

from ..picture.labels import HALO
from ..picture.lettering import TYPESETTING, font
from ..picture.primitives import DASH, DASH_GAP
from .marks import DECIMALS, Colour, Dots, Layer, Page, Shape, Text
from .settings import pixel_size

_SETTINGS = {"pdf.fonttype": 42, "pdf.compression": 6, "svg.hashsalt": "conescope", "path.simplify": False}
_CREATOR = "conescope"


def pdf(pages: Sequence[Page], title: str = "", attachment: str = "") -> bytes:
    """`attachment` is ASCII text that the file carries unseen."""
    from matplotlib.backends.backend_pdf import PdfPages

    content = io.BytesIO()
    metadata = {"Creator": _CREATOR, "CreationDate": None, "Title": title or None}
    with (
        TYPESETTING,
        matplotlib.style.context(["default", _SETTINGS]),
        PdfPages(content, metadata=metadata) as file,
    ):
        if attachment:
            file.infodict()["Conescope"] = attachment
        for page in pages:
            file.savefig(_Sheet(page, real_text=True).as_figure())
    return content.getvalue()


def svg(page: Page, attachment: str = "") -> bytes:
    """Text is written as outlines, so it needs no font and cannot be markup."""
    content = io.BytesIO()
    metadata = {"Creator": _CREATOR, "Date": None, "Source": attachment or None}
    with TYPESETTING, matplotlib.style.context(["default", _SETTINGS]):
        _Sheet(page, real_text=False).as_figure().savefig(content, format="svg", metadata=metadata)
    return content.getvalue()


def image(page: Page, dpi: float) -> Image.Image:
    size = pixel_size(page.width, page.height, dpi)
    renderer = RendererAgg(*size, dpi)  # type: ignore[no-untyped-call]
    pixels = np.asarray(renderer.buffer_rgba())  # type: ignore[no-untyped-call]
    if page.background:
        pixels[:] = np.rint(np.multiply(page.background, 255))
    _Sheet(replace(page, height=size[1] * 72 / dpi, background=None), real_text=False).draw(renderer)
    picture = Image.fromarray(pixels)
    return picture.convert("RGB") if page.background else picture.copy()


def png(page: Page, dpi: float, attachment: str = "") -> bytes:
    content, texts = io.BytesIO(), PngImagePlugin.PngInfo()
    if attachment:
        texts.add_text("Conescope", attachment)
    image(page, dpi).save(content, "png", dpi=(dpi, dpi), pnginfo=texts)
    return content.getvalue()


class _Sheet(Artist):
    """Hands a page's marks straight to a matplotlib renderer, at far less cost than an artist for each."""

    def __init__(self, page: Page, real_text: bool) -> None:
        super().__init__()
        self.page, self.real_text = page, real_text

    def as_figure(self) -> Any:
        from matplotlib.figure import Figure

        page = self.page
        inches = round(page.width, 3) / 72, round(page.height, DECIMALS) / 72
        figure = Figure(inches, dpi=72, facecolor=page.background or "none", frameon=bool(page.background))
        figure.add_artist(self)
        return figure

    def draw(self, renderer: RendererBase) -> None:
        self._renderer, self._scale = renderer, float(np.asarray(renderer.points_to_pixels(1.0)))
        top = round(self.page.height, DECIMALS) * self._scale
        self._to_device = Affine2D().scale(self._scale, -self._scale).translate(0, top).frozen()
        for layer in self.page.layers:
            self._layer(layer)

    def _layer(self, layer: Layer) -> None:
        pen = self._renderer.new_gc()
        pen.set_snap(False)
        pen.set_joinstyle("round")
        pen.set_antialiased(True)
        if layer.clip:
            corners = self._to_device.transform(np.reshape(layer.clip, (2, 2)))
            pen.set_clip_rectangle(Bbox(np.sort(corners, axis=0)))
        for mark in layer.marks:
            if isinstance(mark, Shape):
                self._shape(pen, mark)
            elif isinstance(mark, Dots):
                self._dots(pen, mark)
            else:
                self._text(pen, mark)
        pen.restore()

    def _shape(self, pen: GraphicsContextBase, shape: Shape) -> None:
        if not len(shape.codes):
            return
        _ink(pen, shape.colour, shape.width, shape.dashed)
        if shape.width:
            pen.set_capstyle("round" if shape.round_ends else "butt")
        path = Path(shape.vertices, shape.codes)
        path.should_simplify = False
        self._renderer.draw_path(pen, path, self._to_device, None if shape.width else shape.colour)

    def _dots(self, pen: GraphicsContextBase, dots: Dots) -> None:
        _ink(pen, dots.outline or dots.fill or (0, 0, 0, 0), dots.width)
        circle = Path.unit_circle()
        disc = Path(np.round(np.multiply(circle.vertices, dots.radius * self._scale), 3), circle.codes)
        self._renderer.draw_markers(
            pen, disc, IdentityTransform(), Path(dots.centres), self._to_device, dots.fill
        )

    def _text(self, pen: GraphicsContextBase, text: Text) -> None:
        outlines = text.outlines()
        outlines = replace(outlines, vertices=outlines.vertices.round(DECIMALS))
        if text.halo:
            self._shape(pen, replace(outlines, colour=text.halo, width=2 * HALO * text.size))
        if self.real_text:
            _ink(pen, text.colour, 0.0)
            x, y = self._to_device.transform((text.left, text.baseline))
            self._renderer.draw_text(pen, x, y, text.text, font(text.size), 0.0, text.lettering.is_maths)
        else:
            self._shape(pen, outlines)


def _ink(pen: GraphicsContextBase, colour: Colour, width: float, dashed: bool = False) -> None:
    pen.set_foreground(colour, isRGBA=True)
    pen.set_linewidth(round(width, 3))
    pen.set_dashes(0, [DASH, DASH_GAP] if dashed else None)
