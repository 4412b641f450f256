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

from ...geometry.progress import Progress
from ..picture.labels import HALO
from ..picture.lettering import TYPESETTING, font
from ..picture.primitives import DASH, DASH_GAP
from .marks import DECIMALS, Colour, Dots, Layer, Page, Shape, Text
from .settings import pixel_size

_SETTINGS = {"pdf.fonttype": 42, "pdf.compression": 6, "svg.hashsalt": "conescope", "path.simplify": False}
_CREATOR = "conescope"
_MARKS_A_REPORT = 200
_CIRCLE = Path.arc(0, 360, 4)
_LARGE = 100.0  # a font size
_MOST_PLACED_EXACTLY = 300  # Agg stamps markers on whole pixels, which shows except in a crowd


def pdf(
    pages: Sequence[Page], title: str = "", attachment: str = "", progress: Progress | None = None
) -> bytes:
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
            file.savefig(_Sheet(page, progress, real_text=True).as_figure())
    return content.getvalue()


def svg(page: Page, attachment: str = "", progress: Progress | None = None) -> bytes:
    """Text is written as outlines, so it needs no font and cannot be markup."""
    content = io.BytesIO()
    metadata = {"Creator": _CREATOR, "Date": None, "Source": attachment or None}
    with TYPESETTING, matplotlib.style.context(["default", _SETTINGS]):
        _Sheet(page, progress, real_text=False).as_figure().savefig(content, format="svg", metadata=metadata)
    return content.getvalue()


def image(page: Page, dpi: float, progress: Progress | None = None) -> Image.Image:
    size = pixel_size(page.width, page.height, dpi)
    renderer = RendererAgg(*size, dpi)  # type: ignore[no-untyped-call]
    pixels = np.asarray(renderer.buffer_rgba())  # type: ignore[no-untyped-call]
    if page.background:
        pixels[:] = np.rint(np.multiply(page.background, 255))
    _Sheet(replace(page, height=size[1] * 72 / dpi, background=None), progress, real_text=False).draw(
        renderer
    )
    picture = Image.fromarray(pixels)
    return picture.convert("RGB") if page.background else picture.copy()


def png(page: Page, dpi: float, attachment: str = "", progress: Progress | None = None) -> bytes:
    content, texts = io.BytesIO(), PngImagePlugin.PngInfo()
    if attachment:
        texts.add_text("Conescope", attachment)
    image(page, dpi, progress).save(content, "png", dpi=(dpi, dpi), pnginfo=texts, compress_level=4)
    return content.getvalue()


class _Sheet(Artist):
    """Hands a page's marks straight to a matplotlib renderer, at far less cost than an artist for each."""

    def __init__(self, page: Page, progress: Progress | None, real_text: bool) -> None:
        super().__init__()
        self.page, self.progress, self.real_text = page, progress, real_text
        self._done, self._total = 0, sum(len(layer.marks) for layer in page.layers)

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
            self._done += 1
            if self.progress and not self._done % _MARKS_A_REPORT:
                self.progress(self._done / self._total)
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
        disc = Path(np.round(np.multiply(_CIRCLE.vertices, dots.radius * self._scale), 3), _CIRCLE.codes)
        in_pixels = isinstance(self._renderer, RendererAgg)
        if in_pixels and len(dots.centres) <= _MOST_PLACED_EXACTLY:
            for x, y in self._to_device.transform(dots.centres).tolist():
                self._renderer.draw_path(pen, disc, Affine2D.from_values(1, 0, 0, 1, x, y), dots.fill)
        else:
            self._renderer.draw_markers(
                pen, disc, IdentityTransform(), Path(dots.centres), self._to_device, dots.fill
            )

    def _text(self, pen: GraphicsContextBase, text: Text) -> None:
        outlines = text.outlines()
        outlines = replace(outlines, vertices=outlines.vertices.round(DECIMALS))
        if text.halo:
            self._shape(pen, replace(outlines, colour=text.halo, width=2 * HALO * text.size))
        if self.real_text:
            self._real_text(pen, text)
        else:
            self._shape(pen, outlines)

    def _real_text(self, pen: GraphicsContextBase, text: Text) -> None:
        """Set large and then shrunk, as the outlines are: matplotlib rounds maths to whole points."""
        from matplotlib.backends.backend_pdf import Op

        renderer: Any = self._renderer
        _ink(pen, text.colour, 0.0)
        renderer.check_gc(pen, text.colour)
        scale, origin = text.size / _LARGE, self._to_device.transform((text.left, text.baseline)).tolist()
        renderer.file.output(Op.gsave, scale, 0, 0, scale, *origin, Op.concat_matrix)
        for run in text.lettering.runs:
            renderer.draw_text(pen, run.left * _LARGE, 0, run.text, font(_LARGE), 0.0, run.is_maths)
        renderer.file.output(Op.grestore)


def _ink(pen: GraphicsContextBase, colour: Colour, width: float, dashed: bool = False) -> None:
    pen.set_foreground(colour, isRGBA=True)
    pen.set_linewidth(round(width, 3))
    pen.set_dashes(0, [DASH, DASH_GAP] if dashed else None)
