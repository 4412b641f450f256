"""Labels as small images, packed into one texture."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen

from ..picture.labels import HALO, PlacedLabel
from ..picture.lettering import Lettering

ATLAS_SIZE = 2048

_MOVE, _LINE, _QUADRATIC, _CUBIC = 1, 2, 3, 4
_Pixels = NDArray[np.uint8]


class GlyphAtlas:
    def __init__(self) -> None:
        self._places: dict[tuple[str, float], tuple[int, int, int, int]] = {}
        self._new: list[tuple[int, int, _Pixels]] = []
        self._left = self._top = self._bottom = 0

    def sprites(self, labels: list[PlacedLabel], scale: float) -> NDArray[np.float32]:
        """A row for each label: its box in device pixels, its corner in the atlas, and its colour."""
        if not all(self._place(placed, scale) for placed in labels):
            self._places, self._new = {}, []
            self._left = self._top = self._bottom = 0
            labels = [placed for placed in labels if self._place(placed, scale)]
        rows = []
        for placed in labels:
            pixel_size = placed.label.size * scale
            left, top, width, height = self._places[placed.label.text, pixel_size]
            x, y = (round(value * scale) - _border(pixel_size) for value in placed.box[:2].tolist())
            rows.append((x, y, width, height, left, top, *placed.label.colour.tolist()))
        return np.array(rows, dtype=np.float32).reshape(-1, 10)

    def take_new(self) -> list[tuple[int, int, _Pixels]]:
        """The images that the texture does not hold yet, each with its left and top."""
        new, self._new = self._new, []
        return new

    def _place(self, placed: PlacedLabel, scale: float) -> bool:
        key = placed.label.text, placed.label.size * scale
        if key in self._places:
            return True
        pixels = _rasterised(placed.lettering, key[1])
        height, width, _ = pixels.shape
        if self._left + width > ATLAS_SIZE:
            self._left, self._top = 0, self._bottom
        if self._top + height > ATLAS_SIZE:
            return False
        self._places[key] = self._left, self._top, width, height
        self._new.append((self._left, self._top, pixels))
        self._left, self._bottom = self._left + width, max(self._bottom, self._top + height)
        return True


def _border(pixel_size: float) -> int:
    return math.ceil(HALO * pixel_size) + 1


def _rasterised(lettering: Lettering, pixel_size: float) -> _Pixels:
    """Two channels: the ink, and the halo around it."""
    border = _border(pixel_size)
    extent = np.ceil((lettering.high - lettering.low) * pixel_size) + 2 * border
    width, height = np.minimum(extent, ATLAS_SIZE).astype(int).tolist()
    corner = np.array([lettering.low[0], lettering.high[1]])
    outline = outline_path(
        ((lettering.vertices - corner) * (pixel_size, -pixel_size) + border).tolist(), lettering.codes
    )
    channels = []
    for stroke in (0.012, 2 * HALO):
        image = QImage(width, height, QImage.Format.Format_Alpha8)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(Qt.GlobalColor.black, stroke * pixel_size, j=Qt.PenJoinStyle.RoundJoin))
            painter.setBrush(Qt.GlobalColor.black)
            painter.drawPath(outline)
        channels.append(np.array(image.constBits()).reshape(height, -1)[:, :width])
    return np.stack(channels, axis=2)


def outline_path(vertices: list[list[float]], codes: list[int]) -> QPainterPath:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    steps = zip((QPointF(x, y) for x, y in vertices), codes, strict=True)
    for point, code in steps:
        if code == _MOVE:
            path.moveTo(point)
        elif code == _LINE:
            path.lineTo(point)
        elif code == _QUADRATIC:
            path.quadTo(point, next(steps)[0])
        elif code == _CUBIC:
            path.cubicTo(point, next(steps)[0], next(steps)[0])
        else:
            path.closeSubpath()
    return path
