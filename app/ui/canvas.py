"""The OpenGL widget that shows a picture, and repaints only what has changed."""

import math
import threading
import time
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QWidget

from ...geometry.arrays import Floats
from ...solver.threads import threads_for
from ..picture.damage import damaged_boxes
from ..picture.labels import PlacedLabel, placed_labels
from ..picture.lens import Box, Lens
from ..picture.lettering import Lettering, typeset
from ..picture.page import SCREEN_TOLERANCE, on_page
from ..picture.primitives import Picture
from ..scene.viewpoint import Camera
from .renderer import Renderer, Rows

PIXELS_PER_POINT = 2.0

_TYPESETTING_SECONDS = 0.008  # of each frame
_MOST_REMEMBERED = 4000
# Loading the typesetter takes longer than opening the window, so the first frames go without labels.
_typesetter = threading.Thread(target=typeset, args=(r"$\mathbf{x}_{10}$",))


@dataclass(frozen=True, eq=False)
class _Painted:
    picture: Picture
    lens: Lens
    sprites: Rows


class Canvas(QOpenGLWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setUpdateBehavior(QOpenGLWidget.UpdateBehavior.PartialUpdate)
        self.picture: Picture | None = None
        self.camera = Camera()
        self.pixels_per_point = PIXELS_PER_POINT
        self.labels: list[PlacedLabel] = []
        self.labels_pending = False
        self._renderer: Renderer | None = None
        self._painted: _Painted | None = None
        self._letterings: dict[str, Lettering] = {}
        self._typeset_until = 0.0
        self._label_timer = QTimer(self, singleShot=True, interval=15)
        self._label_timer.timeout.connect(self._continue_labels)

    def lens(self, picture: Picture) -> Lens:
        return Lens.onto(
            picture, self.camera, self.width() / self.pixels_per_point, self.height() / self.pixels_per_point
        )

    def spot(self, position: QPointF) -> Floats:
        """A position in the widget, on the page."""
        return np.array((position / self.pixels_per_point).toTuple())

    def display(self, picture: Picture, camera: Camera) -> None:
        if picture is not self.picture or camera != self.camera:
            self.picture, self.camera = picture, camera
            self.update()

    def repaint_whole(self) -> None:
        self._painted = None
        self.update()

    def initializeGL(self) -> None:
        self._renderer = self._painted = None

    def release(self) -> None:
        """Give back what OpenGL holds. The next paint takes it again."""
        if self._renderer:
            self.makeCurrent()
            self._renderer.release()
            self.doneCurrent()
            self._renderer = self._painted = None

    def resizeGL(self, width: int, height: int) -> None:
        self._painted = None

    def paintGL(self) -> None:
        if self.picture is not None:
            # Idle BLAS threads spin, and would take the cores that a software renderer paints with.
            with threads_for(self.picture.nodes):
                self._paint(self.picture)

    def _paint(self, picture: Picture) -> None:
        self._renderer = self._renderer or Renderer()
        lens, ratio = self.lens(picture), self.devicePixelRatioF()
        scale = self.pixels_per_point * ratio
        size = math.floor(self.width() * ratio + 0.5), math.floor(self.height() * ratio + 0.5)
        self._typeset_until, self.labels_pending = time.perf_counter() + _TYPESETTING_SECONDS, False
        self.labels = placed_labels(picture, lens, self._lettering)
        sprites = self._renderer.atlas.sprites(self.labels, scale)
        boxes, self._painted = self._damage(picture, lens, sprites, scale), None
        tolerance = SCREEN_TOLERANCE * PIXELS_PER_POINT / scale  # as fine in pixels, at any scale
        for box in boxes:
            left, top = (math.floor(edge * scale) for edge in box[:2])
            right, bottom = (math.ceil(edge * scale) for edge in box[2:])
            self._renderer.paint(
                on_page(picture, lens, (left / scale, top / scale, right / scale, bottom / scale), tolerance),
                sprites,
                box=(left, top, right, bottom),
                size=size,
                scale=scale,
                picture=picture,
            )
        self._painted = _Painted(picture, lens, sprites)

    def _damage(self, picture: Picture, lens: Lens, sprites: Rows, scale: float) -> list[Box]:
        painted = self._painted
        if painted is None or painted.lens != lens:
            return [lens.page]
        differing = set(map(tuple, sprites.tolist())) ^ set(map(tuple, painted.sprites.tolist()))
        boxes = np.array([(x, y, x + width, y + height) for x, y, width, height, *_ in differing]).reshape(
            -1, 4
        )
        return damaged_boxes(painted.picture, picture, lens, boxes / scale)

    def _lettering(self, text: str) -> Lettering | None:
        if text not in self._letterings:
            if (
                _typesetter.ident is None
                or _typesetter.is_alive()
                or time.perf_counter() > self._typeset_until
            ):
                self.labels_pending = True
                self._label_timer.start()
                return None
            if len(self._letterings) > _MOST_REMEMBERED:
                self._letterings.clear()
            self._letterings[text] = typeset(text)
        return self._letterings[text]

    def _continue_labels(self) -> None:
        if _typesetter.ident is None:
            _typesetter.start()
        if _typesetter.is_alive():
            self._label_timer.start()
        else:
            self.update()
